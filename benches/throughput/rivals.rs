//! The receivers that store nothing.

use std::process::Command;

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use jiff::Timestamp;
use octaforms_receiver::signature::{HEADER, Match, Signature};
use serde_json::{Value, json};

use crate::support::{Db, SECRET, Server, Site, port_opens, project_file, run};

async fn start(site: Site, command: &mut Command) -> (Site, Server) {
    let server = site.spawn(command);
    port_opens(site.port).await;
    (site, server)
}

pub async fn express() -> (Site, Server) {
    let site = Site::new(Db::Sqlite, "");
    run(Command::new("npm")
        .args(["install", "--silent", "--prefix", ".", "express@5"])
        .current_dir(site.folder.path()));
    std::fs::copy(
        project_file("benches/throughput/express.mjs"),
        site.path("express.mjs"),
    )
    .unwrap();
    let mut node = site.command("node");
    node.args(["express.mjs", &site.port.to_string(), SECRET])
        .env("NODE_ENV", "production");
    start(site, &mut node).await
}

pub async fn webhook() -> (Site, Server) {
    let site = Site::new(Db::Sqlite, "");
    let signed = json!({
        "type": "payload-hmac-sha256",
        "secret": SECRET,
        "parameter": {"source": "header", "name": HEADER},
    });
    let hook = json!({
        "id": "contact",
        "execute-command": "/bin/true",
        "include-command-output-in-response": true,
        "trigger-rule": {"match": signed},
        "trigger-rule-mismatch-http-response-code": 400,
    });
    site.write("hooks.json", json!([hook]).to_string());
    let mut webhook = site.command("webhook");
    webhook.args([
        "-hooks",
        "hooks.json",
        "-urlprefix",
        "webhooks",
        "-ip",
        "127.0.0.1",
        "-port",
        &site.port.to_string(),
    ]);
    start(site, &mut webhook).await
}

/// This program again, as a process of its own like the others.
pub async fn ceiling() -> (Site, Server) {
    let site = Site::new(Db::Sqlite, "");
    let mut this = Command::new(std::env::current_exe().unwrap());
    this.env("CEILING_PORT", site.port.to_string());
    start(site, &mut this).await
}

#[tokio::main]
pub async fn serve_ceiling(port: u16) {
    let verify = async |headers: HeaderMap, body: Bytes| {
        let is_signed = Signature::parse(headers.get(HEADER).map(|value| value.as_bytes()))
            .is_some_and(|signature| {
                signature.age(Timestamp::now()).abs() <= 300
                    && signature.matches(&[SECRET.into()], &body) != Match::Mismatch
            });
        if is_signed && serde_json::from_slice::<Value>(&body).is_ok() {
            StatusCode::OK
        } else {
            StatusCode::BAD_REQUEST
        }
    };
    let service = TowerToHyperService::new(
        Router::new()
            .route("/webhooks/{form}", post(verify))
            .with_state(()),
    );
    let listener = tokio::net::TcpListener::bind(("127.0.0.1", port))
        .await
        .unwrap();
    while let Ok((stream, _)) = listener.accept().await {
        stream.set_nodelay(true).unwrap();
        tokio::spawn(
            hyper::server::conn::http1::Builder::new()
                .serve_connection(TokioIo::new(stream), service.clone()),
        );
    }
}
