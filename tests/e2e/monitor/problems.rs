//! Each problem appears, is alerted, outlasts a restart, and ends when it is mended or dismissed.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use futures_util::future::join_all;
use serde_json::json;

use crate::support::*;

on_both_databases!(
    leads_that_every_destination_skipped_are_a_problem,
    a_backlog_is_a_problem_unless_paused_and_survives_a_blip,
    requests_refused_for_good_stand_until_dismissed,
    a_time_when_nobody_received_is_named,
    kept_requests_are_warned_of_and_leave_a_trace,
    a_failed_delivery_can_be_cancelled_and_a_second_failure_is_told_too,
);

/// Checks the alert, `status` and the gauge, then again after a reload and a restart.
async fn stands(site: &Site, server: Server, ops: &Mock, kind: &str, says: &[&str]) -> Server {
    ops.alert(kind).await;
    let gauge = format!("octaforms_problems{{kind=\"{kind}\"}} 1");
    eventually("the gauge shows it", async || {
        site.metrics().await.contains(&gauge)
    })
    .await;
    site.reload(&server).await;
    server.stop().await;
    let server = site.start().await;
    assert_has(&site.problem(kind).await, says);
    assert!(!site.is_well().await);
    eventually("the gauge shows it", async || {
        site.metrics().await.contains(&gauge)
    })
    .await;
    assert_eq!(ops.alerts(kind).len(), 1);
    server
}

async fn leads_that_every_destination_skipped_are_a_problem(db: Db) {
    let crm = Mock::answering(200).await;
    let ops = Mock::answering(200).await;
    let rest = |when: &str| {
        let tables = ["a", "b"].map(|name| crm.as_destination(name) + "when = '" + when + "'");
        tables.concat() + &ops.as_alerts() + "[forms.stored]\nsecret = 'stored'\ndeliver_to = []"
    };
    let site = Site::with_form(db, &["a", "b"], &rest("fields.Zgoda"));
    let server = site.start().await;
    site.post_as("stored", "stored", now(), &lead("0")).await;
    for id in ["1", "2", "3"] {
        site.accept(&lead(id)).await;
    }
    site.deliveries_reach("skipped", 6).await;
    let server = stands(
        &site,
        server,
        &ops,
        "lead_unrouted",
        &["3 leads", "contact", "`log`"],
    )
    .await;

    site.configure_form(&["a", "b"], &rest("fields.zgoda"));
    site.reload(&server).await;
    site.cli("leads resend --form contact --id 1 --to a --yes")
        .await;
    assert_has(&site.problem("lead_unrouted").await, &["2 leads"]);
    site.configure_form(&["a", "b", "log"], &rest("fields.zgoda"));
    site.becomes_well().await;
}

#[tokio::test]
async fn a_final_failure_pauses_nothing_and_a_pause_is_a_problem() {
    let crm = Mock::start(|seen| {
        let status: StatusCode = seen.json()["id"].as_str()?.parse().ok()?;
        Some((status, [("retry-after", "3600")]).into_response())
    })
    .await;
    let site = Site::with_form(Db::Sqlite, &["crm"], &crm.as_destination("crm"));
    let _server = site.start().await;
    site.accept(&lead("413")).await;
    site.deliveries_reach("failed", 1).await;
    site.accept(&lead("200")).await;
    site.deliveries_reach("delivered", 1).await;
    site.accept(&lead("429")).await;
    assert_has(
        &site.problem("destination_failing").await,
        &["HTTP 429", "Form: contact"],
    );
    site.accept(&lead("201")).await;
    assert_has(
        &site.cli("leads show 201").await,
        &["is failing: HTTP 429", "Next try at"],
    );
}

async fn a_backlog_is_a_problem_unless_paused_and_survives_a_blip(db: Db) {
    let crm = Mock::start(|_| None).await;
    let ops = Mock::answering(200).await;
    let rest =
        |keys: &str| crm.as_destination("crm") + "concurrency = 1\n" + keys + &ops.as_alerts();
    let site = Site::with_form(db, &["crm"], &rest("paused = true"))
        .with("ALERTS__REVIEW_AFTER", "off")
        .with_fast_retries();
    let server = site.start().await;
    join_all((0..30).map(async |id| site.accept(&lead(&id.to_string())).await)).await;
    site.age_deliveries(4 * 86_400_000).await;
    assert_has(&site.cli("status --check").await, &["crm (paused)"]);
    assert_eq!(crm.count(), 0);

    site.configure_form(&["crm"], &rest(""));
    let says = ["30 deliveries", "4 days", "Form: contact"];
    let server = stands(&site, server, &ops, "destination_backlog", &says).await;
    crm.answer(503);
    server.stop().await;
    let _server = site.start().await;
    crm.wait_for(crm.count() + 8).await;
    crm.answer(200);
    site.deliveries_reach("delivered", 30).await;
    site.becomes_well().await;
}

async fn requests_refused_for_good_stand_until_dismissed(db: Db) {
    let ops = Mock::answering(200).await;
    let rest = |other: &str| {
        format!("[server]\nmax_body = '2KiB'\n[forms.other]\nsecret = '{other}'") + &ops.as_alerts()
    };
    let site = Site::with_form(db, &[], &rest("one"));
    let server = site.start().await;
    let url = site.url("/webhooks/contact");
    post(&url, None, &lead("bare")).await.unwrap();
    site.post(&format!("{:3000}", lead("large"))).await;

    let body = lead("rotating");
    let both = format!(
        "{}, {}",
        sign(SECRET, now(), &body),
        sign("next", now(), &body)
    );
    post(&url, Some(both), &body).await.unwrap();

    site.configure_form(&[], &rest("two"));
    let says = [
        "stripped by a proxy",
        "server.max_body",
        "dismiss requests_refused contact",
    ];
    let server = stands(&site, server, &ops, "requests_refused", &says).await;
    let _server = stands(&site, server, &ops, "secret_rotation", &["contact"]).await;
    site.cli("dismiss requests_refused CONTACT").await;
    let with_next = site
        .read("config/receiver.toml")
        .replace("'current-secret'", "['current-secret', 'next']");
    site.write("config/receiver.toml", with_next);
    site.becomes_well().await;
}

#[tokio::test]
async fn a_lead_that_got_only_503s_is_a_loss_until_a_later_try_is_stored() {
    let site = Site::with_form(Db::Sqlite, &[], "").with("STORAGE__SPOOL", "off");
    let _server = site.start().await;
    site.refuse_id("13").await;
    assert_eq!(site.post(&lead("13")).await.0, 503);
    // Another lead ends no loss. It also waits out a try that outlasted the 503.
    site.accept(&lead("14")).await;
    assert_has(
        &site.problem("requests_refused").await,
        &["could not store 1 lead"],
    );
    site.stop_refusing().await;
    site.accept(&lead("13")).await;
    site.becomes_well().await;
}

async fn a_time_when_nobody_received_is_named(db: Db) {
    let ops = Mock::answering(200).await;
    let site = Site::with_form(db, &[], &ops.as_alerts());
    site.start().await.stop().await;
    site.set_uptime(1_784_111_000_000, 1_784_111_400_000).await;
    let server = site.start().await;
    let says = ["from 2026-07-15 10:30:00 UTC to", "OctaForms panel"];
    let _server = stands(&site, server, &ops, "receiver_was_down", &says).await;
    site.cli("dismiss receiver_was_down").await;
    site.becomes_well().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_server_that_returns_while_status_runs_does_not_hide_its_absence() {
    let site = Site::with_form(Db::Postgres, &[], "");
    site.start().await.stop().await;
    site.set_uptime(1000, 2000).await;
    site.set_store_check(2000).await;
    // This holds `status` after it has looked for gaps.
    let lock = site.lock_problems().await;
    let first_write = async {
        eventually("status waits", async || site.locks_awaited().await > 0).await;
        site.begin_uptime(now() * 1000).await;
        drop(lock);
    };
    let (status, ()) = tokio::join!(site.cli("status"), first_write);
    assert_has(&status, &["No server"]);
}

#[tokio::test]
async fn time_spent_spooling_is_no_gap_even_across_a_kill() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let server = site.start().await;
    let lock = site.lock_leads().await;
    let since = std::time::Instant::now();
    eventually("a gap would be reported", async || {
        since.elapsed() > Duration::from_secs(17)
    })
    .await;
    drop(server);
    drop(lock);
    let _server = site.start().await;
    site.becomes_well().await;
}

#[tokio::test]
async fn alerts_that_fail_are_a_problem_and_stop_the_heartbeat() {
    let ops = Mock::answering(401).await;
    let monitor = Mock::answering(200).await;
    let site = Site::with_form(Db::Sqlite, &[], &ops.as_alerts()).with(
        "ALERTS__HEARTBEAT_URL",
        &format!("{}/ping/TOKEN", monitor.url),
    );
    let server = site.start().await;
    assert_eq!(monitor.wait_for(1).await[0].method, "GET");
    site.post_as("contact", "guess", now(), &lead("1")).await;
    assert_has(&site.problem("alerts_failing").await, &["ops", "HTTP 401"]);
    server.stop().await;
    let server = site.start().await;
    ops.wait_for(ops.count() + 1).await;
    site.problem("alerts_failing").await;
    assert_eq!(monitor.count(), 1);

    ops.answer(200);
    eventually("it is mended", async || {
        site.reload(&server).await;
        !site.cli("status").await.contains("Alerts to ops")
    })
    .await;
    monitor.wait_for(2).await;
    assert_lacks(&site.log(), &["TOKEN"]);
}

async fn kept_requests_are_warned_of_and_leave_a_trace(db: Db) {
    let ops = Mock::answering(200).await;
    let site = Site::with_form(db, &[], &ops.as_alerts());
    let server = site.start().await;
    // A genuine one is aged from its signature too, which cannot be changed afterwards.
    site.post_as("contact", SECRET, now() - 8 * 86_400, &lead("genuine"))
        .await;
    site.post_as("contact", "guess", now(), &lead("unverified"))
        .await;
    site.age_kept_requests(6 * 86_400_000).await;
    let server = stands(&site, server, &ops, "rejected_expiring", &["2 requests"]).await;
    assert_has(
        &site.cli_error("dismiss rejected_expiring").await,
        &["only what is over"],
    );

    site.age_kept_requests(2 * 86_400_000).await;
    site.reload(&server).await;
    let says = [
        "1 request with a genuine signature",
        "1 request, unverified",
    ];
    let _server = stands(&site, server, &ops, "rejected_expired", &says).await;
    site.cli("dismiss rejected_expired contact").await;
    site.becomes_well().await;
}

async fn a_failed_delivery_can_be_cancelled_and_a_second_failure_is_told_too(db: Db) {
    let crm = Mock::answering(400).await;
    let ops = Mock::answering(200).await;
    let site = Site::with_form(
        db,
        &["crm"],
        &(crm.as_destination("crm") + &ops.as_alerts()),
    );
    let _server = site.start().await;
    for (count, id) in (1..).zip(["spam", "second"]) {
        site.accept(&lead(id)).await;
        eventually("it is told", async || {
            ops.alerts("delivery_failed").len() == count
        })
        .await;
        assert_has(
            &site.cli("deliveries cancel").await,
            &[id, "would cancel 1 delivery"],
        );
        site.cli(&format!("deliveries cancel --id {id} --yes"))
            .await;
        let gauge = r#"octaforms_problems{kind="delivery_failed"} 0"#;
        eventually("it has ended", async || {
            site.metrics().await.contains(gauge)
        })
        .await;
    }
    assert!(site.is_well().await);
    crm.answer(200);
    assert_has(&site.cli("deliveries retry").await, &["0 deliveries"]);
    site.cli("deliveries retry --id second").await;
    site.deliveries_reach("delivered", 1).await;
    assert_has(
        &site.cli_error("deliveries cancel --id nobody").await,
        &["no lead"],
    );
}

#[tokio::test]
async fn an_alias_recovers_the_leads_of_a_mistyped_url() {
    let site = Site::with_form(Db::Sqlite, &["log"], "");
    let _server = site.start().await;
    site.post_as("kontakt", SECRET, now(), &lead("1")).await;
    assert_has(&site.cli("rejected list").await, &["`aliases`"]);
    site.configure_form(&["log"], "aliases = ['Kontakt']");
    site.becomes_well().await;
    assert_eq!(site.json("leads list").await[0]["form"], "contact");
    let again = site.post_as("kontakt", SECRET, now(), &lead("1")).await;
    assert_eq!(again.1, json!({"status": "duplicate", "id": "1"}));
    for other in [
        "[forms.kontakt]\nsecret = 'x'",
        "[forms.b]\nsecret = 'x'\naliases = 'kontakt'",
    ] {
        site.configure_form(&["log"], &format!("aliases = ['Kontakt']\n{other}"));
        assert_has(
            &site.cli_error("check").await,
            &["forms.contact.aliases", "also another"],
        );
    }
}

#[tokio::test]
async fn many_problems_make_one_chat_message_in_polish() {
    let chat = Mock::answering(200).await;
    let form = |number| format!("[forms.f{number}]\nsecret = 's{number}'\nexpect_every = '1s'\n");
    let forms: String = (0..299).map(form).collect();
    let rest = format!(
        "{forms}[destinations.chat]\ntype = 'slack'\nurl = '{}'\n[alerts]\ndeliver_to = 'chat'",
        chat.url
    );
    let site = Site::with_form(Db::Sqlite, &["chat"], &rest).with("LANGUAGE", "pl");
    assert_has(&site.cli("check").await, &["only one way out"]);
    let server = site.start().await;
    assert_has(
        &chat.wait_for(1).await[0].body,
        &["299 alarmów", "Formularz f0"],
    );
    assert_has(&site.cli("status").await, &["Form f298 has had no lead"]);
    server.stop().await;
    assert_eq!(chat.count(), 1);
}

#[tokio::test]
async fn a_second_configuration_error_has_its_own_text() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    let status = async || site.cli("status --config /dev/null").await;
    for (mistake, key) in [
        ("[server]\nfirst = 1", "server.first"),
        ("[log]\nsecond = 1", "log.second"),
    ] {
        site.configure_form(&[], mistake);
        eventually("status names it", async || status().await.contains(key)).await;
    }
    assert_lacks(&status().await, &["server.first"]);
    site.configure_form(&[], "");
    site.becomes_well().await;
}
