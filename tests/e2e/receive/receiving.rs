//! Answers, deduplication and shutdown.

use futures_util::future::join_all;
use rustix::process::Signal;
use serde_json::json;

use crate::support::*;

on_both_databases!(
    one_id_sent_fifty_times_at_once_is_accepted_and_delivered_once,
    a_blocked_destination_holds_up_neither_the_answer_nor_another_destination,
    sigterm_goes_on_receiving_while_a_delivery_runs_and_then_hands_it_back,
);

async fn one_id_sent_fifty_times_at_once_is_accepted_and_delivered_once(db: Db) {
    let crm = Mock::answering(200).await;
    let site = Site::with_form(
        db,
        &["crm"],
        &(crm.as_destination("crm") + "[forms.other]\nsecret = 'other'"),
    );
    let server = site.start().await;
    let body = lead("one");
    let answers = join_all((0..50).map(|_| site.post(&body))).await;
    let count = |status: &str| {
        answers
            .iter()
            .filter(|answer| **answer == (200, json!({"status": status, "id": "one"})))
            .count()
    };
    assert_eq!((count("accepted"), count("duplicate")), (1, 49));
    site.deliveries_reach("delivered", 1).await;

    server.stop().await;
    let _server = site.start().await;
    assert_eq!(site.post(&body).await.1["status"], "duplicate");
    assert_eq!(
        site.post_as("other", "other", now(), &body).await.1["status"],
        "accepted"
    );
    site.deliveries_reach("delivered", 2).await;
    assert_eq!(crm.count(), 1);
}

async fn a_blocked_destination_holds_up_neither_the_answer_nor_another_destination(db: Db) {
    let stuck = Mock::start(|_| None).await;
    let fine = Mock::answering(200).await;
    let site = Site::with_form(
        db,
        &["stuck", "fine"],
        &(stuck.as_destination("stuck")
            + "timeout = '1h'\nconcurrency = 3"
            + &fine.as_destination("fine")),
    );
    let _server = site.start().await;
    for id in 0..20 {
        site.accept(&lead(&id.to_string())).await;
    }
    site.deliveries_reach("delivered", 20).await;
    assert_eq!((stuck.wait_for(3).await.len(), fine.count()), (3, 20));
}

async fn sigterm_goes_on_receiving_while_a_delivery_runs_and_then_hands_it_back(db: Db) {
    let crm = Mock::start(|_| None).await;
    let site = Site::with_form(
        db,
        &["crm"],
        &(crm.as_destination("crm") + "timeout = '1h'"),
    );
    let mut server = site.start().await;
    site.accept(&lead("running")).await;
    crm.wait_for(1).await;
    server.0.signal(Signal::TERM);
    site.logs("stopping").await;
    site.accept(&lead("late")).await;
    assert_eq!((server.0.exit_code().await, crm.count()), (Some(0), 1));

    crm.answer(200);
    let _server = site.start().await;
    site.deliveries_reach("delivered", 2).await;
}

#[tokio::test]
async fn each_refusal_has_its_status_and_code_and_marks_nothing_as_seen() {
    let site = Site::with_form(
        Db::Sqlite,
        &[],
        "form_id = '7C2E1A9D-0000-4000-8000-000000000001'\n[server]\nmax_body = '2KiB'",
    );
    let _server = site.start().await;
    let body = lead("1");
    let refusal = |status, code: &str| (status, json!({"error": code}));
    assert_eq!(
        post(&site.url("/webhooks/contact"), None, &body)
            .await
            .unwrap(),
        refusal(400, "missing_signature")
    );
    assert_eq!(
        site.post_as("contact", SECRET, now() - 999, &body).await,
        refusal(400, "stale_timestamp")
    );
    assert_eq!(
        site.post_as("contact", "guess", now(), &body).await,
        refusal(400, "invalid_signature")
    );
    assert_eq!(site.post("{}").await, refusal(400, "invalid_payload"));
    assert_eq!(
        site.post(&body.replace("7c2e", "0000")).await,
        refusal(400, "wrong_form")
    );
    assert_eq!(site.post(r#"{"id":"1"}"#).await, refusal(400, "wrong_form"));
    for form in ["nope", "%ff", "contact/more", ""] {
        assert_eq!(
            site.post_as(form, SECRET, now(), &body).await,
            refusal(404, "unknown_form")
        );
    }
    assert_eq!(
        site.post(&format!("{body:2049}")).await,
        refusal(413, "body_too_large")
    );
    for (path, status) in [
        ("/webhooks/contact", 405),
        ("/metrics", 404),
        ("/", 404),
        ("/healthz", 200),
    ] {
        let response = CLIENT.get(site.url(path)).send().await.unwrap();
        assert_eq!(
            (
                response.status().as_u16(),
                &response.headers()["content-type"]
            ),
            (status, &"application/json".parse().unwrap())
        );
    }
    assert_eq!(
        site.post_as("CONTACT/?x=1", SECRET, now(), &format!("{body:2048}"))
            .await
            .1["status"],
        "accepted"
    );
}

#[tokio::test]
async fn in_memory_an_id_is_new_again_after_its_ttl_and_no_file_is_made() {
    let site = Site::with_form(Db::Memory, &["log"], "[storage]\ndedupe_ttl = '2s'");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    assert_eq!(site.post(&lead("1")).await.1["status"], "duplicate");
    eventually("the id is new", async || {
        site.post(&lead("1")).await.1["status"] == "accepted"
    })
    .await;
    assert_has(&site.log(), &["loses the queue", "could be replayed"]);
    assert_has(&site.cli_error("leads list").await, &["memory"]);
    assert!(!site.path("data").exists());
}

#[tokio::test]
async fn in_memory_finished_leads_make_room_and_pending_ones_are_never_dropped() {
    let stuck = Mock::start(|_| None).await;
    let site = Site::with_form(
        Db::Memory,
        &["stuck"],
        &(stuck.as_destination("stuck") + "[forms.done]\nsecret = 'done'\ndeliver_to = []"),
    );
    let _server = site.start().await;
    let large = |id: usize| lead(&id.to_string()) + &" ".repeat(1_000_000);
    for id in 0..80 {
        assert_eq!(site.post_as("done", "done", now(), &large(id)).await.0, 200);
    }
    let mut statuses = Vec::new();
    while statuses.len() < 70 && statuses.last() != Some(&503) {
        statuses.push(site.post(&large(statuses.len())).await.0);
    }
    let more = join_all((70..80).map(async |id| site.post(&large(id)).await.0));
    statuses.extend(more.await);
    assert!(
        statuses.starts_with(&[200; 60]) && statuses.ends_with(&[503; 11]),
        "{statuses:?}"
    );
    eventually("the server says that it is not ready", async || {
        !site.is_ready().await
    })
    .await;
    assert_eq!(
        site.post_as("done", "done", now(), &large(0)).await.1["status"],
        "duplicate"
    );
}

#[tokio::test]
async fn send_and_health_reach_the_local_server_with_only_a_secret_set() {
    let site = Site::new(Db::Sqlite, "")
        .with("WEBHOOK_SECRET", "007,x")
        .with("RECEIVER_PORT", "tcp://injected");
    assert_has(&site.cli_error("health").await, &["no server answers"]);
    let early = site.cli("send --id 7 --field name=Ewa --field zgoda=true");
    let (printed, _server) = tokio::join!(early, site.start());
    assert_has(&printed, &[r#"200 {"status":"accepted","id":"7"}"#]);
    assert_eq!(
        site.json("leads list").await[0]["fields"],
        json!({"name": "Ewa", "zgoda": true})
    );
    assert_eq!(
        site.post_as("octaforms", "007,x", now(), &lead("8"))
            .await
            .0,
        200
    );

    site.write(
        "config/receiver.toml",
        format!(
            "broken = \n[server]\nlisten = '127.0.0.1:{}'\n[also broken",
            site.port
        ),
    );
    let mut site = site;
    site.env
        .retain(|(name, _)| name != "OCTAFORMS_SERVER__LISTEN");
    assert_eq!(site.cli("health").await, "ready\n");
}

#[tokio::test]
async fn no_level_of_the_log_has_a_value_or_a_secret_and_refusals_are_rationed() {
    let echo = Mock::start(|seen| reply(500, format!("{} {}", seen.uri, seen.body))).await;
    let destination = format!(
        "[destinations.crm]\ntype = 'http'\nurl = '{}/hook/URL-TOKEN-1234?key=QUERY-TOKEN'",
        echo.url
    );
    let site = Site::with_form(Db::Sqlite, &["log", "crm"], &destination)
        .with("LOG__FORMAT", "JSON")
        .with_variable("RUST_LOG", "trace");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    for _ in 0..100 {
        site.post_as("contact", "guess", now(), &lead("2")).await;
    }
    site.logs("attempt failed").await;
    site.deliveries_reach("delivered", 1).await;

    let log = site.log();
    assert_lacks(
        &log,
        &["Kowalski", "jan@", "500600700", "kontakt", SECRET, "TOKEN"],
    );
    let lines = json_lines(&log[..log.rfind('\n').unwrap()]);
    assert!(lines.iter().any(
        |line| line["id"] == "1" && line["fields"] == r#"["name", "email", "phone", "zgoda"]"#
    ));
    let refusals = lines
        .iter()
        .filter(|line| line["form"] == "contact" && line["reason"] == "invalid_signature")
        .count();
    assert!((1..20).contains(&refusals), "{refusals}");
    eventually("the attempt is recorded", async || {
        site.attempts().await >= 2
    })
    .await;
    let shown = site.cli("leads show 1").await;
    assert_has(&shown, &["HTTP 500", "[hidden]"]);
    assert_lacks(&shown, &["TOKEN"]);
}
