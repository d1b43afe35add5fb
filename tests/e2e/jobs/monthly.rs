//! The report that mails itself.

use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::*;

/// It is the middle of November, and the mail server is at `port`.
fn agency(site: Site, port: u16) -> Site {
    let main = format!(
        "timezone = 'Europe/Warsaw'\nlanguage = 'pl'\n[forms.own]\nsecret = 'own'
         [smtp]\nurl = 'smtp://127.0.0.1:{port}'\nfrom = 'agency@example.com'"
    );
    site.write("config/receiver.toml", main);
    let site = site.with_movable_clock().with_fast_retries();
    site.move_clock(&format!("@{AT_FIRST}"));
    site
}

/// Posts a lead that was signed at this time, by UTC.
async fn post_at(site: &Site, form: &str, time: &str) {
    let at: jiff::Timestamp = format!("{time}Z").parse().unwrap();
    let body = lead(&fastrand::u64(..).to_string());
    assert_eq!(site.post_as(form, form, at.as_second(), &body).await.0, 200);
}

/// Moves the clock, and has a lead of nobody's client confirm it.
async fn pass_to(site: &Site, time: &str) {
    site.move_clock(&format!("@{time}"));
    post_at(site, "own", time).await;
}

const AT_FIRST: &str = "2031-11-15 12:00:00";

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
    for form in ["hotel", "hotel", "late"] {
        post_at(&site, form, AT_FIRST).await;
    }
    planned_reach(&site, "2031-11", 1).await;
    server.stop().await;

    // 07:00 in Warsaw.
    site.move_clock("@2031-12-01 06:00:00");
    write_client(&site, "late", "report_to = ['late@example.com']");
    let server = site.start().await;
    post_at(&site, "own", "2031-12-01 06:00:00").await;
    planned_reach(&site, "2031-12", 2).await;
    assert_eq!(mail(&site).len(), 0);
    pass_to(&site, "2031-12-01 07:00:00").await;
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
    assert_has(
        first["text"].as_str().unwrap(),
        &["Liczba zgłoszeń: 2", "Brak porównania"],
    );
    assert_has(first["html"].as_str().unwrap(), &["Pokoje &lt;hotel&gt;"]);
    assert_has(&site.cli("history --json").await, &["report_sent"]);
    server.stop().await;

    // A broken file does not make the store forget that a report is wanted.
    write_client(&site, "late", "report_to = ['late@example.com'");
    site.move_clock("@2032-02-03 12:00:00");
    let server = site.start().await;
    post_at(&site, "own", "2032-02-03 12:00:00").await;
    sent_reach(&site, 2).await;
    write_client(&site, "late", "report_to = ['late@example.com']");
    site.reload(&server).await;
    sent_reach(&site, 3).await;
    let names: Vec<Value> = mail(&site)
        .iter()
        .map(|mail| mail["attachments"][0][0].clone())
        .collect();
    // No server ran in January.
    let expected = ["hotel-2031-11", "hotel-2031-12", "late-2031-12"];
    assert_eq!(names, expected.map(|name| json!(format!("{name}.xlsx"))));

    let again = site
        .cli("reports send --client Hotel --month 2031-11")
        .await;
    assert_has(&again, &["2031-11", "2 leads", "boss@example.com"]);
    let id = |index: usize| mail(&site)[index]["headers"]["Message-ID"].clone();
    assert_ne!(id(0), id(3));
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
    post_at(site, "own", AT_FIRST).await;
    eventually("the time is stored", async || {
        site.clocks_proven().await == 1
    })
    .await;
    for site in &sites {
        pass_to(site, "2031-12-01 07:00:00").await;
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
    post_at(&site, "hotel", AT_FIRST).await;
    planned_reach(&site, "2031-11", 1).await;
    server.stop().await;
    std::fs::rename(site.path("data/leads.db"), site.path("old.db")).unwrap();

    site.move_clock("@2031-11-30 12:00:00");
    let server = site.start().await;
    site.problem("store_replaced").await;
    planned_reach(&site, "2031-11", 1).await;
    pass_to(&site, "2031-12-01 07:00:00").await;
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

fn attachments(site: &Site) -> Vec<Value> {
    let mail = mail(site).into_iter();
    mail.map(|mail| mail["attachments"][0][0].clone()).collect()
}

#[tokio::test]
#[ignore = "needs aiosmtpd and faketime"]
async fn a_clock_that_jumps_either_way_mails_nothing_and_the_real_report_still_goes() {
    let port = free_port();
    let site = agency(Site::new(Db::Sqlite, ""), port);
    let _smtp = mail_server(&site, port).await;
    write_client(&site, "hotel", "report_to = ['boss@example.com']");
    let _server = site.start().await;
    post_at(&site, "hotel", AT_FIRST).await;
    planned_reach(&site, "2031-11", 1).await;
    for wrong in ["@2032-03-15 12:00:00", "@2030-03-15 12:00:00"] {
        site.move_clock(wrong);
        // Nothing is to happen, so there is no condition: this outlasts the settling and a look.
        tokio::time::sleep(std::time::Duration::from_millis(4500)).await;
        assert_eq!(mail(&site).len(), 0);
        assert_has(&site.problem("clock_untrusted").await, &["2031-11-15"]);
        let error = site.cli_error("reports send --client hotel").await;
        assert_has(&error, &["clock is not trusted"]);
    }
    pass_to(&site, "2031-12-01 07:00:00").await;
    sent_reach(&site, 1).await;
    assert_eq!(attachments(&site), ["hotel-2031-11.xlsx"]);
}

#[tokio::test]
#[ignore = "needs aiosmtpd and faketime"]
async fn a_new_store_that_began_behind_mails_nothing_for_that_time() {
    let port = free_port();
    let site = agency(Site::new(Db::Sqlite, ""), port);
    let _smtp = mail_server(&site, port).await;
    write_client(&site, "hotel", "report_to = ['boss@example.com']");
    site.move_clock("@2030-10-15 12:00:00");
    let server = site.start().await;
    planned_reach(&site, "2030-10", 1).await;
    server.stop().await;
    site.move_clock(&format!("@{AT_FIRST}"));
    let _server = site.start().await;
    post_at(&site, "hotel", AT_FIRST).await;
    planned_reach(&site, "2031-11", 1).await;
    pass_to(&site, "2031-12-01 07:00:00").await;
    eventually("November's is sent", async || {
        site.reports_sent_to("hotel", "2031-11").await == 1
    })
    .await;
    assert_eq!(attachments(&site), ["hotel-2031-11.xlsx"]);
}

#[tokio::test]
#[ignore = "needs aiosmtpd and faketime"]
async fn a_report_is_cancelled_only_if_its_client_is_gone_when_it_is_due() {
    let port = free_port();
    let site = agency(Site::new(Db::Sqlite, ""), port);
    let _smtp = mail_server(&site, port).await;
    let wanted = "report_to = ['boss@example.com']";
    for client in ["back", "gone"] {
        write_client(&site, client, wanted);
    }
    let server = site.start().await;
    post_at(&site, "back", AT_FIRST).await;
    planned_reach(&site, "2031-11", 2).await;
    server.stop().await;
    for client in ["back", "gone"] {
        site.remove(&format!("config/clients/{client}.toml"));
    }
    write_client(&site, "new", wanted);
    site.move_clock("@2031-12-01 06:00:00");
    let server = site.start().await;
    post_at(&site, "own", "2031-12-01 06:00:00").await;
    planned_reach(&site, "2031-12", 1).await;
    write_client(&site, "back", wanted);
    site.reload(&server).await;
    assert_eq!(site.reports_planned_for("2031-11").await, 2);
    pass_to(&site, "2031-12-01 07:00:00").await;
    sent_reach(&site, 1).await;
    planned_reach(&site, "2031-11", 1).await;
    assert_eq!(attachments(&site), ["back-2031-11.xlsx"]);
}

#[tokio::test]
#[ignore = "needs aiosmtpd and faketime"]
async fn a_renamed_clients_report_waits_for_formerly_and_then_has_all_its_leads() {
    let port = free_port();
    let site = agency(Site::new(Db::Sqlite, ""), port);
    let _smtp = mail_server(&site, port).await;
    let file = |keys: &str| {
        format!("report_to = ['boss@example.com']\n{keys}\n[forms.rooms]\nsecret = 'rooms'")
    };
    site.write("config/clients/hotel.toml", file(""));
    write_client(&site, "other", "report_to = ['other@example.com']");
    let _server = site.start().await;
    post_at(&site, "rooms", AT_FIRST).await;
    planned_reach(&site, "2031-11", 2).await;
    site.remove("config/clients/hotel.toml");
    site.write("config/clients/resort.toml", file(""));
    assert_has(
        &site.problem("client_changed").await,
        &["formerly = [\"hotel\"]"],
    );
    post_at(&site, "rooms", AT_FIRST).await;
    planned_reach(&site, "2031-11", 3).await;
    pass_to(&site, "2031-12-01 07:00:00").await;
    sent_reach(&site, 1).await;
    let refusal = site
        .cli_error("reports send --client resort --month 2031-11")
        .await;
    assert_has(&refusal, &["earlier client"]);
    assert_eq!(mail(&site).len(), 1);

    site.write("config/clients/resort.toml", file("formerly = ['hotel']"));
    sent_reach(&site, 2).await;
    let report = mail(&site)[1].to_string();
    assert_has(
        &report,
        &["boss@example.com", "Liczba zgłoszeń: 2", "Brak porównania"],
    );
}
