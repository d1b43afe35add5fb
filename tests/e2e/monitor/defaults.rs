//! With one form, one mailbox and no other setting, nothing is lost unheard.

use std::io::Read;
use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::console::pages::page;
use crate::destination::email::{mail, mail_server};
use crate::support::*;

const DAY: i64 = 86_400_000;

async fn mail_with(site: &Site, words: &str) -> Value {
    let find = || {
        mail(site)
            .into_iter()
            .find(|it| it["text"].as_str().unwrap().contains(words))
    };
    eventually(&format!("a mail has {words:?}"), async || find().is_some()).await;
    find().unwrap()
}

#[tokio::test]
#[ignore = "needs aiosmtpd and faketime"]
async fn with_the_readmes_configuration_each_lead_arrives_or_the_mailbox_is_told() {
    let readme = std::fs::read_to_string(project_file("README.md")).unwrap();
    let smallest = readme.split("```toml").nth(1).unwrap().split("```").next();
    let port = free_port();
    let site = Site::new(Db::Sqlite, smallest.unwrap())
        .with("WEBHOOK_SECRET_FILE", "secret")
        .with("SMTP__URL", &format!("smtp://localhost:{port}"))
        .with("SMTP__PASSWORD", "p@ss/1")
        .with_movable_clock();
    let from = |name: &str| lead_with(name, json!({"name": name}));
    site.write("secret", "mistyped");
    let smtp = mail_server(&site, port, "plain").await;
    let server = site.start().await;

    assert_eq!(
        site.post_as("octaforms", SECRET, now(), &from("Anna"))
            .await
            .0,
        400
    );
    let alert = mail_with(&site, "was turned away").await;
    assert_has(
        alert["headers"]["Subject"].as_str().unwrap(),
        &["This is not a lead"],
    );
    assert_has(
        alert["text"].as_str().unwrap(),
        &["kept for now", "pass this message to", "secret"],
    );
    site.write("secret", SECRET);
    mail_with(&site, "Anna").await;
    site.deliveries_reach("delivered", 1).await;

    drop(smtp);
    assert_eq!(
        site.post_as("octaforms", SECRET, now(), &from("Ewa"))
            .await
            .0,
        200
    );
    let failures = async || site.attempts_ending_in("retry").await;
    eventually("it has failed", async || failures().await > 0).await;
    site.keep_failing_for(7).await;
    eventually("it has been tried after a week", async || {
        site.json("leads show Ewa").await[0]["attempts"][0]["number"].as_i64() > Some(1000)
    })
    .await;
    assert_eq!(site.deliveries_in("failed").await, 0);
    let _smtp = mail_server(&site, port, "plain").await;
    site.make_pending_due().await;
    mail_with(&site, "Ewa").await;

    server.stop().await;
    site.move_clock("+60");
    let _server = site.start().await;
    let alert = mail_with(&site, "was not receiving").await;
    assert_has(
        alert["text"].as_str().unwrap(),
        &["OctaForms panel", "leads add"],
    );
    site.cli("leads add --form octaforms --field name=Olga --at 30s")
        .await;
    assert_has(
        mail_with(&site, "Olga").await["text"].as_str().unwrap(),
        &["Added by hand"],
    );
}

#[tokio::test]
async fn alerts_go_by_default_to_the_first_mailbox_or_chat_that_gets_every_lead() {
    let chat = |name: &str, keys: &str| {
        format!("[destinations.{name}]\ntype = 'slack'\nurl = 'http://localhost:1'\n{keys}\n")
    };
    let two = chat("a", "") + &chat("b", "");
    let other = |keys: &str| format!("{two}[forms.other]\nsecret = 'other'\n{keys}");
    for (rest, says) in [
        (two.clone(), "go to a, which gets every lead"),
        (chat("a", "when = 'fields.x'") + &chat("b", ""), "go to b,"),
        (chat("a", "paused = true") + &chat("b", ""), "go to b,"),
        (chat("b", "") + "[destinations.a]\ntype = 'log'", "go to b,"),
        (other("deliver_to = ['b']"), "go to b,"),
        (other("deliver_to = ['b']\nmisspelt = 1"), "go to b,"),
        (other(""), "go to nobody"),
        (two.clone() + "[alerts]\ndeliver_to = []", "go to nobody"),
        (
            two.clone() + "[alerts]\nheartbeat_url = 'http://localhost:1'",
            "Trouble stops the heartbeat",
        ),
    ] {
        let site =
            Site::with_form(Db::Memory, &["a", "b"], &rest).with("ADMIN__PASSWORD", "sesame");
        let _server = site.start().await;
        let calm = [says, "Backups are off", "No probe"];
        assert_has(&site.cli("status").await, &calm);
        assert_has(&page(&site, "/").await, &calm);
        if !rest.contains("misspelt") {
            assert_has(&site.cli("check").await, &calm);
            assert!(site.is_well().await, "{rest}");
        }
    }
}

#[tokio::test]
async fn a_kept_request_expires_only_once_there_is_somebody_to_tell_and_then_has_its_week() {
    let site = Site::with_form(Db::Sqlite, &["log"], "").with("STORAGE__DEDUPE_TTL", "1s");
    let server = site.start().await;
    site.post_as("contact", "guess", now(), &lead("1")).await;
    site.age_kept_requests(30 * DAY).await;
    eventually("its life begins anew", async || {
        site.requests_renewed().await == 1
    })
    .await;

    let ops = Mock::answering(200).await;
    site.configure_form(&["log"], &ops.as_alerts());
    site.reload(&server).await;
    ops.alert("requests_refused").await;
    assert_lacks(&site.cli("status --json").await, &["rejected_expir"]);
    assert_has(
        &site.cli("rejected clear").await,
        &["would remove 1 kept request"],
    );
    assert_eq!(site.requests_kept().await, 1);
}

#[tokio::test]
async fn a_retention_in_bare_m_is_a_mistake_that_keeps_its_leads_and_stops_nothing() {
    let rest = "retention = '24m'\n[forms.brief]\nsecret = 'brief'\n[storage]\nretention = '2s'";
    let site = Site::with_form(Db::Sqlite, &["log"], rest);
    assert_has(
        &site.cli_error("check").await,
        &["forms.contact.retention", "`min` or `months`"],
    );
    let _server = site.start().await;
    site.problem("config_mistake").await;
    site.accept(&lead("kept")).await;
    site.deliveries_reach("delivered", 1).await;
    site.age_lead("kept", DAY).await;
    site.post_as("brief", "brief", now(), &lead("gone")).await;
    eventually("the other form's lead is removed", async || {
        site.leads_removed().await == 1
    })
    .await;
    assert_eq!(site.json("leads list").await[0]["id"], "kept");
}

#[tokio::test]
async fn an_unset_variable_of_compose_neither_stops_delivery_nor_empties_a_list() {
    let site = Site::with_form(Db::Sqlite, &["log"], "aliases = ['old']")
        .with("FORMS__CONTACT__DELIVER_TO", "")
        .with("FORMS__CONTACT__ALIASES", "")
        .with("FORMS__QUIET__SECRET", "first\r\n second \n")
        .with("FORMS__QUIET__DELIVER_TO", "[]");
    assert_has(
        &site.cli_error("check").await,
        &["DELIVER_TO", "is empty", "1 mistake"],
    );
    let _server = site.start().await;
    for (form, secret) in [("old", SECRET), ("quiet", "first"), ("quiet", "second")] {
        assert_eq!(
            site.post_as(form, secret, now(), &lead(secret)).await.0,
            200
        );
    }
    assert_eq!(
        [site.deliveries().await, site.deliveries_in("pending").await],
        [1, 1]
    );
}

#[tokio::test]
async fn the_log_has_a_line_for_each_step_and_nothing_that_a_visitor_typed() {
    let crm = Mock::answering(200).await;
    let form = format!("[forms.Our-Form]\nsecret = '{SECRET}'\ndeliver_to = ['crm']");
    let site = Site::new(Db::Sqlite, &(form + &crm.as_destination("crm")));
    let _server = site.start().await;
    for _ in 0..2 {
        site.post_as("our-form", SECRET, now(), &lead("a1")).await;
    }
    site.logs("accepted form=Our-Form id=\"a1\"").await;
    site.logs("duplicate form=Our-Form id=\"a1\"").await;
    site.logs("delivered form=Our-Form id=\"a1\" destination=crm")
        .await;
    assert_lacks(&site.log(), &["Kowalski", "jan@", "500600700"]);
}

#[tokio::test]
async fn a_log_that_nobody_reads_delays_no_answer() {
    let site = Site::with_form(Db::Memory, &[], "");
    let server = Server(Process::spawn(
        site.binary().stderr(Stdio::piped()),
        Signal::KILL,
    ));
    let mut server = site.ready(server).await;
    let count = 600;
    for id in 0..count {
        site.accept(&lead(&format!("{id:0250}"))).await;
    }
    let mut pipe = server.0.child.stderr.take().unwrap();
    drop(server);
    let mut log = String::new();
    pipe.read_to_string(&mut log).unwrap();
    assert!(
        (1..count).contains(&log.matches("accepted").count()),
        "the pipe never filled"
    );
}

#[tokio::test]
async fn in_memory_mode_status_asks_the_running_server() {
    let site = Site::with_form(Db::Memory, &["log"], "");
    assert_has(&site.cli_error("status").await, &["no server answers"]);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    assert_eq!(site.json("status").await[0]["leads"], 1);
    assert_has(&site.cli_error("status --client nobody").await, &["nobody"]);
    site.post_as("contact", "guess", now(), &lead("2")).await;
    site.problem("requests_refused").await;
    assert!(!site.is_well().await);
}

#[tokio::test]
async fn a_delivery_keeps_its_newest_twenty_attempts() {
    let crm = Mock::answering(500).await;
    let rest = crm.as_destination("crm") + "retry_first = '1ms'\nretry_max = '5ms'";
    let site = Site::with_form(Db::Sqlite, &["crm"], &rest);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    crm.wait_for(25).await;
    crm.answer(200);
    site.deliveries_reach("delivered", 1).await;
    let story = site.json("leads show 1").await.remove(0);
    assert_eq!(story["attempts"].as_array().unwrap().len(), 20);
    assert_eq!(story["attempts"][19]["number"], crm.count());
}
