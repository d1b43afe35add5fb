//! E-mail, through a real SMTP server.

use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::*;

const LOGIN: &str = "forms%40example.com:p%40ss%2F1@";

/// `url` has `PORT` for the server's port.
async fn site_with_server(mode: &str, url: &str, keys: &str) -> (Site, Process) {
    let config = "[smtp]\nurl_file = 'url'\nfrom = 'Formularze <forms@example.com>'
                  [destinations.sales]\ntype = 'email'\nto = ['sales@example.com', 'Szef \
                  <boss@example.com>']\n";
    let site = Site::with_form(Db::Sqlite, &["sales"], &(config.to_owned() + keys))
        .with_fast_retries()
        .with_variable("SSL_CERT_FILE", "ca.pem");
    let port = free_port();
    site.write("url", url.replace("PORT", &port.to_string()));
    make_certificates(site.folder.path());
    let mut python = site.command("/usr/bin/python3");
    python
        .arg(project_file("tests/e2e/support/smtp_server.py"))
        .args([&port.to_string(), mode])
        .stderr(Stdio::null());
    let server = Process::spawn(&mut python, Signal::KILL);
    port_opens(port).await;
    (site, server)
}

fn mail(site: &Site) -> Vec<Value> {
    json_lines(&site.read("mail.jsonl"))
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_hostile_lead_adds_no_header_and_no_markup_over_starttls() {
    let (site, _smtp) = site_with_server(
        "starttls",
        &format!("smtp://{LOGIN}localhost:PORT?tls=required"),
        "",
    )
    .await;
    let _server = site.start().await;
    site.accept(&hostile_lead("1")).await;
    site.deliveries_reach("delivered", 1).await;
    site.accept(&lead_with(
        "2",
        json!({"email": "a@example.com\r\nBcc: evil@example.com"}),
    ))
    .await;
    site.deliveries_reach("delivered", 2).await;

    let [first, second] = &mail(&site)[..] else {
        panic!("two messages")
    };
    assert_eq!(
        json!([first["login"], first["sender"], first["recipients"]]),
        json!([
            true,
            "forms@example.com",
            ["sales@example.com", "boss@example.com"]
        ])
    );
    let mut names: Vec<&String> = first["headers"].as_object().unwrap().keys().collect();
    names.sort();
    assert_eq!(
        names,
        [
            "Auto-Submitted",
            "Content-Type",
            "Date",
            "From",
            "MIME-Version",
            "Message-ID",
            "Reply-To",
            "Subject",
            "To"
        ]
    );
    assert_eq!(
        json!([first["headers"]["Reply-To"], second["headers"]["Reply-To"]]),
        json!(["jan@example.com", null])
    );
    assert_has(
        first["text"].as_str().unwrap(),
        &[
            "<script>",
            "{{ 7*7 }}",
            &"😀".repeat(9000),
            "https://panel.octaforms.pl/leads/1",
        ],
    );
    assert_has(
        first["html"].as_str().unwrap(),
        &["&lt;script&gt;", "{{ 7*7 }}"],
    );
    assert_lacks(first["html"].as_str().unwrap(), &["<script"]);
    assert_eq!(first["peer"], second["peer"], "the connection is reused");
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_long_polish_subject_survives_over_implicit_tls() {
    let keys = "subject = 'Zapytanie: {{ fields.temat }}'\ntext = '<{{ id }}>'";
    let (site, _smtp) =
        site_with_server("tls", &format!("smtps://{LOGIN}localhost:PORT"), keys).await;
    let _server = site.start().await;
    let topic = "Zażółć gęślą jaźń i źdźbło ".repeat(12);
    site.accept(&lead_with("1", json!({"temat": topic}))).await;
    site.deliveries_reach("delivered", 1).await;
    let mail = mail(&site).remove(0);
    assert_eq!(
        (
            mail["headers"]["Subject"].as_str().unwrap(),
            mail["text"].as_str().unwrap().trim()
        ),
        (format!("Zapytanie: {}", topic.trim()).as_str(), "<1>")
    );
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_timeout_and_a_4xx_are_retried_under_one_message_id_and_a_5xx_fails() {
    let (site, _smtp) = site_with_server("plain", "smtp://127.0.0.1:PORT", "timeout = '3s'").await;
    site.write(
        "replies",
        "hang\n451 later\n250 OK\n554 no mail from jan@example.com",
    );
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("delivered", 1).await;
    site.accept(&lead("2")).await;
    site.deliveries_reach("failed", 1).await;
    let mail = mail(&site);
    let same_as_first = |key: &str| {
        mail.iter()
            .map(|other| other.pointer(key) == mail[0].pointer(key))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        same_as_first("/headers/Message-ID"),
        [true, true, true, false]
    );
    assert_eq!(
        same_as_first("/peer"),
        [true, false, false, false],
        "a connection that timed out is not used again"
    );
    assert_lacks(&site.log(), &["jan@"]);
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_wrong_login_is_retried_until_the_password_is_corrected() {
    let (site, _smtp) = site_with_server(
        "starttls",
        "smtp://forms:wrong@localhost:PORT?tls=required",
        "",
    )
    .await;
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.logs("SMTP 535; check the login").await;
    site.write("url", site.read("url").replace("forms:wrong@", LOGIN));
    site.deliveries_reach("delivered", 1).await;
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn nothing_is_sent_to_a_server_without_starttls_or_with_an_unknown_certificate() {
    for (mode, roots, cause) in [
        ("plain", "ca.pem", "STARTTLS"),
        ("starttls", "/dev/null", "certificate"),
    ] {
        let (site, _smtp) = site_with_server(
            mode,
            &format!("smtp://{LOGIN}localhost:PORT?tls=required"),
            "",
        )
        .await;
        let site = site.with_variable("SSL_CERT_FILE", roots);
        assert_has(&site.cli_error("check --destination sales").await, &[cause]);
        assert!(mail(&site).is_empty());
    }
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn the_heaviest_leads_are_mailed_whole() {
    let (site, _smtp) = site_with_server("plain", "smtp://127.0.0.1:PORT", "").await;
    let _server = site.start().await;
    site.accept(&heavy_lead("fields")).await;
    site.deliveries_reach("delivered", 1).await;
    site.accept(&lead_with(
        "lines",
        json!({"text": "\n".repeat(500_000) + "the end"}),
    ))
    .await;
    site.deliveries_reach("delivered", 2).await;
    let mail = mail(&site);
    assert_has(mail[0]["text"].as_str().unwrap(), &["field 9979"]);
    assert_has(mail[1]["text"].as_str().unwrap(), &["the end"]);
}
