//! Retries, probing, giving up and leases.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use crate::support::*;

on_both_databases!(
    a_status_is_retried_only_if_time_or_an_operator_can_cure_it,
    a_destination_that_is_down_is_probed_and_then_drained_at_once,
    leads_that_always_fail_do_not_block_those_behind_them,
    junk_does_not_delay_a_good_lead,
    errors_are_shown_in_polish_unless_an_earlier_release_wrote_them,
    retry_after_is_obeyed_beyond_retry_max_and_across_a_restart,
    a_backlog_fails_at_give_up_after_and_one_command_brings_it_back,
    a_corrected_token_applies_to_the_backlog_at_once,
    deliveries_for_a_removed_destination_wait_and_are_reported,
    a_delivery_cut_off_by_a_kill_is_claimed_again_when_its_lease_ends,
    a_kill_counts_only_the_attempts_that_began,
    a_stop_leaves_untouched_what_had_not_begun,
);

fn site_for(db: Db, crm: &Mock, keys: &str) -> Site {
    Site::with_form(db, &["crm"], &(crm.as_destination("crm") + keys))
}

async fn accept_many(site: &Site, count: usize) {
    stream::iter(0..count)
        .for_each_concurrent(32, async |id| site.accept(&lead(&id.to_string())).await)
        .await;
}

async fn a_status_is_retried_only_if_time_or_an_operator_can_cure_it(db: Db) {
    let elsewhere = Mock::answering(200).await;
    let mut answered = Vec::new();
    let location = elsewhere.url.clone();
    let crm = Mock::start(move |seen| {
        let status: u16 = seen.json()["id"].as_str().unwrap().parse().unwrap();
        let status = if answered.contains(&status) {
            200
        } else {
            status
        };
        answered.push(status);
        Some(
            (
                StatusCode::from_u16(status).unwrap(),
                [("location", location.clone())],
            )
                .into_response(),
        )
    })
    .await;
    let site = site_for(db, &crm, "").with_fast_retries();
    let _server = site.start().await;
    let retried = [302, 307, 401, 403, 404, 408, 429, 500, 503];
    let hopeless = [400, 410, 413, 422];
    for status in retried.iter().chain(&hopeless) {
        site.accept(&lead(&status.to_string())).await;
    }
    site.deliveries_reach("pending", 0).await;
    for delivery in site.json("deliveries list").await {
        let is_retried = retried.contains(&delivery["lead"].as_str().unwrap().parse().unwrap());
        let expected = if is_retried {
            json!(["delivered", 2])
        } else {
            json!(["failed", 1])
        };
        assert_eq!(
            json!([delivery["state"], delivery["attempts"]]),
            expected,
            "{delivery}"
        );
    }
    assert_eq!((site.attempts().await, elsewhere.count()), (22, 0));
}

async fn a_destination_that_is_down_is_probed_and_then_drained_at_once(db: Db) {
    let crm = Mock::answering(503).await;
    let site = site_for(db, &crm, "retry_first = '1h'\nretry_max = '1h'");
    let _server = site.start().await;
    accept_many(&site, 1000).await;
    let while_down = crm.wait_for(crm.count() + 1).await.len();
    assert!(while_down < 30, "{while_down} requests");
    crm.answer(200);
    site.deliveries_reach("delivered", 1000).await;
}

async fn leads_that_always_fail_do_not_block_those_behind_them(db: Db) {
    let crm =
        Mock::start(|seen| reply(if seen.body.contains("good") { 200 } else { 500 }, "")).await;
    let site = site_for(db, &crm, "concurrency = 1");
    let _server = site.start().await;
    accept_many(&site, 40).await;
    crm.wait_for(3).await;
    site.accept(&lead("good")).await;
    site.deliveries_reach("delivered", 1).await;
}

async fn junk_does_not_delay_a_good_lead(db: Db) {
    let crm = Mock::start(|seen| {
        if seen.body.contains("good") {
            return reply(200, "");
        }
        Some((StatusCode::UNPROCESSABLE_ENTITY, [("retry-after", "3600")]).into_response())
    })
    .await;
    let site = site_for(db, &crm, "retry_first = '1h'\nretry_max = '1h'");
    let _server = site.start().await;
    // Enough that probes, each twice as late as the last, would take many minutes.
    accept_many(&site, 20).await;
    eventually("all are tried", async || site.attempts().await == 20).await;
    site.deliveries_reach("failed", 3).await;
    site.accept(&lead("good")).await;
    site.deliveries_reach("delivered", 1).await;
    site.deliveries_reach("failed", 20).await;
}

async fn errors_are_shown_in_polish_unless_an_earlier_release_wrote_them(db: Db) {
    let crm = Mock::answering(401).await;
    let site = site_for(db, &crm, "retry_first = '1h'\nretry_max = '1h'")
        .with("ADMIN__PASSWORD", "sesame")
        .with("LANGUAGE", "pl");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    eventually("it is tried", async || site.attempts().await == 1).await;
    let page = async |path: &str| crate::console::pages::page(&site, path).await;
    let list = page("/leads").await;
    let links = list.split("href=\"/leads/").skip(1);
    let mut references = links.filter_map(|rest| rest.split(['"', '?']).next());
    let reference = references.find(|link| link.starts_with(char::is_numeric));
    let its_page = format!("/leads/{}", reference.unwrap());

    assert_has(&page("/").await, &["sprawdź token"]);
    let shown = page(&its_page).await;
    assert_eq!(shown.matches("sprawdź token").count(), 2, "{shown}");
    let story = site.json("leads show 1").await.remove(0);
    let english = story["attempts"][0]["summary"].as_str().unwrap();
    assert_has(english, &["HTTP 401", "check the token"]);
    assert_eq!(site.json("deliveries list").await[0]["error"], english);

    site.store_errors_as_text("old words").await;
    assert_has(&page("/").await, &["„old words”"]);
    let shown = page(&its_page).await;
    assert_eq!(shown.matches("„old words”").count(), 2, "{shown}");
    assert_lacks(&shown, &["sprawdź token"]);
}

async fn retry_after_is_obeyed_beyond_retry_max_and_across_a_restart(db: Db) {
    let crm = Mock::start(|_| {
        Some((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "3")]).into_response())
    })
    .await;
    let site = site_for(db, &crm, "").with_fast_retries();
    let server = site.start().await;
    site.accept(&lead("1")).await;
    crm.wait_for(1).await;
    crm.answer(200);
    server.stop().await;
    let _server = site.start().await;
    site.accept(&lead("2")).await;
    let seen = crm.wait_for(3).await;
    assert!(seen[1].at - seen[0].at >= Duration::from_millis(2990));

    crm.behave(|_| {
        Some(
            (
                StatusCode::SERVICE_UNAVAILABLE,
                [("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")],
            )
                .into_response(),
        )
    });
    site.accept(&lead("3")).await;
    let is_a_day = async || site.destinations_paused_for(86_000_000, 86_400_000).await == 1;
    eventually("the pause is a day", is_a_day).await;
    crm.answer(200);
    site.cli("deliveries retry").await;
    site.deliveries_reach("delivered", 3).await;
}

async fn a_backlog_fails_at_give_up_after_and_one_command_brings_it_back(db: Db) {
    let crm = Mock::answering(401).await;
    let site = site_for(
        db,
        &crm,
        "give_up_after = '2s'\nretry_first = '1h'\nretry_max = '1h'",
    );
    let _server = site.start().await;
    accept_many(&site, 30).await;
    site.deliveries_reach("failed", 30).await;
    assert_has(
        &site.cli("status").await,
        &["30 failed deliveries", "HTTP 401"],
    );
    crm.answer(200);
    assert_has(
        &site
            .cli("deliveries retry --form contact --destination CRM")
            .await,
        &["30 deliveries"],
    );
    site.deliveries_reach("delivered", 30).await;
}

async fn a_corrected_token_applies_to_the_backlog_at_once(db: Db) {
    let crm = Mock::start(|seen| {
        reply(
            if seen.header("authorization") == "Bearer monday" {
                200
            } else {
                401
            },
            "",
        )
    })
    .await;
    let ops = Mock::answering(200).await;
    let keys = "retry_first = '1h'\nretry_max = '1h'\nheaders = { Authorization_file = 'token' }"
        .to_owned()
        + &ops.as_alerts();
    let site = site_for(db, &crm, &keys).with("ALERTS__FAILING_FOR", "1s");
    site.write("token", "Bearer friday");
    let _server = site.start().await;
    accept_many(&site, 20).await;
    assert_has(
        &ops.alert("destination_failing").await,
        &["crm", "HTTP 401", "check the token"],
    );
    site.write("token", "Bearer monday\n");
    site.deliveries_reach("delivered", 20).await;
    assert_has(&ops.alert("destination_recovered").await, &["crm"]);
    assert_has(&site.cli("status").await, &["All is well"]);
}

async fn deliveries_for_a_removed_destination_wait_and_are_reported(db: Db) {
    let crm = Mock::answering(500).await;
    let site = site_for(db, &crm, "").with_fast_retries();
    let server = site.start().await;
    site.accept(&lead("1")).await;
    site.configure_form(&[], "");
    site.reload(&server).await;
    site.logs("Destination crm is not configured but has 1 pending delivery")
        .await;
    assert_has(&site.cli("status").await, &["crm is not configured"]);
    crm.answer(200);
    site.configure_form(&[], &crm.as_destination("CRM"));
    site.deliveries_reach("delivered", 1).await;
}

async fn a_delivery_cut_off_by_a_kill_is_claimed_again_when_its_lease_ends(db: Db) {
    let crm = Mock::start(|_| None).await;
    let site = site_for(db, &crm, "timeout = '2s'");
    let server = site.start().await;
    site.accept(&lead("1")).await;
    crm.wait_for(1).await;
    drop(server);
    crm.answer(200);
    let _server = site.start().await;
    site.deliveries_reach("delivered", 1).await;
    let seen = crm.seen();
    let delivery: Value = site
        .json("deliveries list --state delivered")
        .await
        .remove(0);
    assert_has(
        &site.cli("leads show 1").await,
        &["retry: the attempt was cut off"],
    );
    assert_has(&site.log(), &["attempt{lead=\"1\"}: attempt failed"]);
    assert_eq!(
        (seen[0].header("webhook-id"), &delivery["attempts"]),
        (seen[1].header("webhook-id"), &json!(2))
    );
}

/// A backlog of 300, of which the first 200 are answered at once and the rest never.
async fn stalled_backlog(db: Db, keys: &str) -> (Site, Server, Mock) {
    let mut answered = 0;
    let crm = Mock::start(move |_| {
        answered += 1;
        reply(200, "").filter(|_| answered <= 200)
    })
    .await;
    let site = site_for(db, &crm, "paused = true");
    let server = site.start().await;
    accept_many(&site, 300).await;
    site.configure_form(&["crm"], &(crm.as_destination("crm") + keys));
    crm.wait_for(208).await;
    (site, server, crm)
}

async fn a_kill_counts_only_the_attempts_that_began(db: Db) {
    let (site, server, crm) = stalled_backlog(db, "timeout = '4s'").await;
    eventually("only what runs is claimed", async || {
        site.deliveries_claimed().await == 8 && site.deliveries_tried_once().await == 208
    })
    .await;
    drop(server);
    crm.answer(200);
    let _server = site.start().await;
    site.deliveries_reach("delivered", 300).await;
    assert_eq!((crm.count(), site.attempts().await), (308, 308));
    assert_eq!(site.deliveries_tried_once().await, 292);
}

async fn a_stop_leaves_untouched_what_had_not_begun(db: Db) {
    let (site, server, crm) = stalled_backlog(db, "").await;
    server.stop().await;
    assert_eq!((crm.count(), site.deliveries_untouched().await), (208, 92));
    assert_eq!(site.attempts().await, 208);
}

#[tokio::test]
async fn a_lead_that_kills_the_server_does_not_do_so_for_ever() {
    let killer = "[destinations.run]\ntype = 'command'\nrun = ['sh', '-c', 'kill -9 $PPID']
                  timeout = '1s'\ngive_up_after = '2s'";
    let site = Site::with_form(Db::Sqlite, &[], killer);
    let mut server = site.start().await;
    site.accept(&lead("1")).await;
    site.cli("leads resend --form contact --to run --yes").await;
    assert_eq!(server.0.exit_code().await, None);
    eventually("it has been given up", async || {
        if server.0.child.try_wait().unwrap().is_some() {
            server = site.spawn(&mut site.binary());
        }
        site.deliveries_in("failed").await == 1
    })
    .await;
}
