//! The report that mails itself.

use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::*;

/// It is the middle of November, and the mail server is at `port`.
fn agency(site: Site, port: u16) -> Site {
    let main = format!(
        "timezone = 'Europe/Warsaw'\nlanguage = 'pl'\n[server]\ntolerance = '36500d'
         [smtp]\nurl = 'smtp://127.0.0.1:{port}'\nfrom = 'agency@example.com'"
    );
    site.write("config/receiver.toml", main);
    let site = site.with_movable_clock().with_fast_retries();
    site.move_clock("@2031-11-15 12:00:00");
    site
}

fn write_client(site: &Site, name: &str, keys: &str) {
    let form = format!("[forms.{name}]\nsecret = '{name}'\ntitle = 'Pokoje <{name}>'");
    site.write(
        &format!("config/clients/{name}.toml"),
        format!("{keys}\n{form}"),
    );
}

async fn mail_server(site: &Site, port: u16) -> Process {
    make_certificates(site.folder.path());
    let mut python = site.command("/usr/bin/python3");
    python
        .env_remove("LD_PRELOAD")
        .arg(project_file("tests/e2e/support/smtp_server.py"))
        .args([&port.to_string(), "plain"])
        .stderr(Stdio::null());
    let server = Process::spawn(&mut python, Signal::KILL);
    port_opens(port).await;
    server
}

fn mail(site: &Site) -> Vec<Value> {
    json_lines(&site.read("mail.jsonl"))
}

async fn planned_reach(site: &Site, month: &str, count: i64) {
    eventually(
        &format!("{count} reports are planned for {month}"),
        async || site.reports_planned_for(month).await == count,
    )
    .await;
}

async fn sent_reach(site: &Site, count: i64) {
    eventually(&format!("{count} reports are sent"), async || {
        site.reports_sent().await == count
    })
    .await;
}

#[tokio::test]
#[ignore = "needs aiosmtpd and faketime"]
async fn a_report_goes_once_on_the_first_and_never_for_an_earlier_month() {
    let port = free_port();
    let site = agency(Site::new(Db::Sqlite, ""), port);
    let _smtp = mail_server(&site, port).await;
    write_client(
        &site,
        "hotel",
        "title = 'Hotel Pod Różą'\nreport_to = ['boss@example.com']",
    );
    write_client(&site, "late", "");
    let server = site.start().await;
    for (form, id) in [("hotel", "1"), ("hotel", "2"), ("late", "3")] {
        assert_eq!(site.post_as(form, form, now(), &lead(id)).await.0, 200);
    }
    planned_reach(&site, "2031-11", 1).await;
    server.stop().await;

    // 07:00 in Warsaw.
    site.move_clock("@2031-12-01 06:00:00");
    write_client(&site, "late", "report_to = ['late@example.com']");
    let server = site.start().await;
    planned_reach(&site, "2031-12", 2).await;
    assert_eq!(mail(&site).len(), 0);
    site.move_clock("@2031-12-01 07:00:00");
    sent_reach(&site, 1).await;
    let first = &mail(&site)[0];
    assert_eq!(
        json!([
            first["recipients"],
            first["headers"]["Subject"],
            first["attachments"]
        ]),
        json!([
            ["boss@example.com"],
            "Hotel Pod Różą: raport zgłoszeń, listopad 2031",
            [["hotel-2031-11.xlsx", "PK"]]
        ])
    );
    assert_has(first["text"].as_str().unwrap(), &["Liczba zgłoszeń: 2 ("]);
    assert_has(first["html"].as_str().unwrap(), &["Pokoje &lt;hotel&gt;"]);
    assert_has(&site.cli("history --json").await, &["report_sent"]);
    server.stop().await;

    // A broken file does not make the store forget that a report is wanted.
    write_client(&site, "late", "report_to = ['late@example.com'");
    site.move_clock("@2032-02-03 12:00:00");
    let server = site.start().await;
    sent_reach(&site, 3).await;
    write_client(&site, "late", "report_to = ['late@example.com']");
    site.reload(&server).await;
    sent_reach(&site, 5).await;
    let names: Vec<Value> = mail(&site)
        .iter()
        .map(|mail| mail["attachments"][0][0].clone())
        .collect();
    let expected = [
        "hotel-2031-11",
        "hotel-2031-12",
        "hotel-2032-01",
        "late-2031-12",
        "late-2032-01",
    ];
    assert_eq!(names, expected.map(|name| json!(format!("{name}.xlsx"))));

    let again = site
        .cli("reports send --client Hotel --month 2031-11")
        .await;
    assert_has(&again, &["2031-11", "2 leads", "boss@example.com"]);
    let id = |index: usize| mail(&site)[index]["headers"]["Message-ID"].clone();
    assert_ne!(id(0), id(5));
    assert_has(
        &site.cli_error("reports send --client nobody").await,
        &["`nobody`"],
    );
}

#[tokio::test]
#[ignore = "needs aiosmtpd, faketime and PostgreSQL"]
async fn replicas_retry_a_report_until_each_recipient_has_it_once() {
    let port = free_port();
    let site = Site::new(Db::Postgres, "");
    let sites = [agency(site.replica(), port), agency(site, port)];
    let mut servers = Vec::new();
    for site in &sites {
        write_client(
            site,
            "hotel",
            "report_to = ['boss@example.com', 'dead@example.com']",
        );
        servers.push(site.start().await);
    }
    let site = &sites[0];
    planned_reach(site, "2031-11", 1).await;
    for site in &sites {
        site.move_clock("@2031-12-01 07:00:00");
    }
    assert_has(&site.problem("report_failing").await, &["hotel", "2031-11"]);
    let _smtp = mail_server(site, port).await;
    eventually("the report has failed", async || {
        site.reports_failing_with("%dead@example.com%").await == 1
    })
    .await;
    for site in &sites {
        write_client(
            site,
            "hotel",
            "report_to = ['boss@example.com', 'new@example.com']",
        );
    }
    sent_reach(site, 1).await;
    let recipients: Vec<Value> = mail(site)
        .iter()
        .map(|mail| mail["recipients"].clone())
        .collect();
    assert_eq!(
        recipients,
        [json!(["boss@example.com"]), json!(["new@example.com"])]
    );
    assert_lacks(&site.cli("status --json").await, &["report_failing"]);
}

#[tokio::test]
#[ignore = "needs aiosmtpd and faketime"]
async fn a_report_waits_for_a_replaced_store_to_be_restored() {
    let port = free_port();
    let site = agency(Site::new(Db::Sqlite, ""), port);
    let _smtp = mail_server(&site, port).await;
    write_client(&site, "hotel", "report_to = ['boss@example.com']");
    let server = site.start().await;
    assert_eq!(
        site.post_as("hotel", "hotel", now(), &lead("1")).await.0,
        200
    );
    planned_reach(&site, "2031-11", 1).await;
    server.stop().await;
    std::fs::rename(site.path("data/leads.db"), site.path("old.db")).unwrap();

    site.move_clock("@2031-11-30 12:00:00");
    let server = site.start().await;
    site.problem("store_replaced").await;
    site.move_clock("@2031-12-01 07:00:00");
    site.logs("reports wait").await;
    site.cli("restore old.db --yes").await;
    // The restore may have ended the problem already.
    site.output(&["dismiss", "store_replaced"]).await;
    sent_reach(&site, 1).await;
    server.stop().await;
    let [only] = &mail(&site)[..] else {
        panic!("one message")
    };
    assert_has(only["text"].as_str().unwrap(), &["Liczba zgłoszeń: 1"]);
}
