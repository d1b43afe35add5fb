//! HTTP as clients and proxies really speak it, and clients that stall.

use std::time::Duration;

use futures_util::future::join_all;
use rustix::process::Signal;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::*;

const START: &str = "POST /webhooks/contact HTTP/1.1\r\nHost: x\r\n";

async fn open(site: &Site, bytes: &str) -> TcpStream {
    let mut stream = TcpStream::connect(("127.0.0.1", site.port)).await.unwrap();
    stream.write_all(bytes.as_bytes()).await.unwrap();
    stream
}

/// Reads until an answer with a JSON body has ended, or the connection has.
async fn answer(stream: &mut TcpStream) -> String {
    let mut bytes = Vec::new();
    let read = async {
        while !bytes.ends_with(b"}") && matches!(stream.read_buf(&mut bytes).await, Ok(1..)) {}
    };
    tokio::time::timeout(Duration::from_secs(60), read)
        .await
        .unwrap();
    String::from_utf8(bytes).unwrap()
}

fn request(id: &str) -> String {
    let body = lead(id);
    format!(
        "{START}X-OctaForms-Signature: {}\r\nContent-Length: {}\r\n\r\n{body}",
        sign(SECRET, now(), &body),
        body.len()
    )
}

#[tokio::test]
async fn a_request_works_in_every_form_that_a_client_may_give_it() {
    let site = Site::with_form(Db::Memory, &[], "");
    let _server = site.start().await;
    let chunked = |request: &str| {
        let (head, _) = request.split_once("Content-Length").unwrap();
        let (_, body) = request.split_once("\r\n\r\n").unwrap();
        format!(
            "{head}Transfer-Encoding: chunked\r\n\r\n5\r\n{}\r\n{:x}\r\n{}\r\n0\r\n\r\n",
            &body[..5],
            body.len() - 5,
            &body[5..]
        )
    };
    let with =
        |header: &str, request: String| request.replace("Host: x", &format!("Host: x\r\n{header}"));
    for request in [
        request("lines").replace(
            ", v1=",
            "\r\nx-octaforms-signature: v1=00\r\nX-OCTAFORMS-SIGNATURE:\tv1=",
        ),
        chunked(&request("chunked")),
        request("old").replace("HTTP/1.1", "HTTP/1.0"),
        request("absolute").replace("POST /", "POST http://example.com/"),
        with("Expect: 100-continue", request("expect")),
        with("Content-Type: text/plain; charset=latin2", request("type")),
        with("Connection: Upgrade\r\nUpgrade: h2c", request("upgrade")),
        with(
            &format!("Cookie: {}", "x".repeat(31_000)),
            request("cookie"),
        ),
    ] {
        let mut stream = open(&site, &request).await;
        stream.shutdown().await.unwrap();
        assert_has(&answer(&mut stream).await, &["200 OK", "accepted"]);
    }
}

#[tokio::test]
async fn input_past_a_limit_is_refused_without_being_waited_for() {
    let site = Site::with_form(Db::Memory, &[], "");
    let _server = site.start().await;
    for (request, status) in [
        (format!("{START}Content-Length: 99999999999\r\n\r\n"), "413"),
        (
            format!(
                "{START}Transfer-Encoding: chunked\r\n\r\n200000\r\n{}",
                "x".repeat(0x110000)
            ),
            "413",
        ),
        (
            format!("{START}Cookie: {}\r\n\r\n", "x".repeat(33_000)),
            "431",
        ),
    ] {
        assert_has(&answer(&mut open(&site, &request).await).await, &[status]);
    }
    assert_eq!(site.post(&"x".repeat(8 << 20)).await.0, 413);
}

#[tokio::test]
async fn stalled_connections_are_closed_at_the_deadline_while_leads_and_idle_ones_pass() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    let mut kept_by_a_proxy = open(&site, &request("first")).await;
    assert_has(&answer(&mut kept_by_a_proxy).await, &["accepted"]);

    let in_body = format!("{START}Content-Length: 900000\r\n\r\n{{");
    let in_second_head = request("first");
    let mut stalled = Vec::new();
    for start in ["", START, &in_body, &in_second_head].repeat(75) {
        let mut stream = open(&site, start).await;
        if start == in_second_head {
            answer(&mut stream).await;
            stream.write_all(START.as_bytes()).await.unwrap();
        }
        stalled.push((stream, start == in_body, !start.is_empty()));
    }
    site.accept(&lead("real")).await;
    assert!(
        stalled
            .iter()
            .all(|(stream, ..)| stream.try_read(&mut [0]).is_err()),
        "all are still open"
    );

    join_all(
        stalled
            .into_iter()
            .map(async |(mut stream, expects_408, drips)| {
                eventually("the server acts", async || {
                    // The server may have closed it.
                    let _ = stream.write_all(if drips { b"x" } else { b"" }).await;
                    tokio::time::timeout(Duration::from_millis(700), stream.peek(&mut [0]))
                        .await
                        .is_ok()
                })
                .await;
                assert_eq!(answer(&mut stream).await.contains("408"), expects_408);
            }),
    )
    .await;
    kept_by_a_proxy
        .write_all(request("second").as_bytes())
        .await
        .unwrap();
    assert_has(&answer(&mut kept_by_a_proxy).await, &["accepted"]);
}

#[tokio::test]
async fn a_request_in_flight_is_answered_after_the_port_has_closed() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let mut server = site.start().await;
    let request = request("1");
    let (start, end) = request.split_at(request.len() - 10);
    let mut stream = open(&site, start).await;
    server.0.signal(Signal::TERM);
    eventually("the port is closed", async || {
        TcpStream::connect(("127.0.0.1", site.port)).await.is_err()
    })
    .await;
    stream.write_all(end.as_bytes()).await.unwrap();
    assert_has(&answer(&mut stream).await, &["accepted"]);
    assert_eq!(server.0.exit_code().await, Some(0));
}

#[tokio::test]
async fn a_client_that_hangs_up_cancels_nothing() {
    let site = Site::with_form(Db::Sqlite, &["log"], "");
    let _server = site.start().await;
    drop(open(&site, &request("gone")).await);
    site.deliveries_reach("delivered", 1).await;
}
