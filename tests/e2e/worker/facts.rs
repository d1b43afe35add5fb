//! What the store says of a delivery is what happened to it.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Bytes;
use axum::http::StatusCode;
use futures_util::{StreamExt, stream};
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;

use crate::console::pages::page;
use crate::support::*;

on_both_databases!(
    the_console_status_and_the_metrics_count_each_waiting_delivery_once,
    a_kill_repeats_at_most_as_many_deliveries_as_run_at_once,
    a_success_after_junk_is_recorded_and_undoing_sends_nothing,
    a_success_after_a_cancellation_is_recorded_and_undoing_sends_nothing,
    a_failure_after_junk_is_recorded_and_revives_nothing,
    a_failure_after_a_cancellation_is_recorded_and_revives_nothing,
    junk_that_is_undone_while_its_attempt_runs_is_sent_once,
    a_cancellation_that_is_undone_while_its_attempt_runs_is_sent_once,
    a_lead_that_is_erased_while_its_attempt_runs_gets_no_record,
    an_outage_that_outlived_its_backlog_gives_up_no_later_delivery,
    a_lead_that_one_destination_took_is_not_listed_as_unrouted,
    a_stored_error_reads_in_polish_after_its_english_is_reworded,
);

fn site_for(db: Db, crm: &Mock, keys: &str) -> Site {
    Site::with_form(db, &["crm"], &(crm.as_destination("crm") + keys))
        .with("ADMIN__PASSWORD", "sesame")
}

/// The number of deliveries in `state`, by `status`.
async fn counted(site: &Site, state: &str) -> i64 {
    let status = site.json("status").await;
    let destinations = status.iter().filter(|line| line["type"] == "destination");
    destinations.map(|line| line[state].as_i64().unwrap()).sum()
}

async fn count_reaches(site: &Site, state: &str, count: i64) {
    eventually(&format!("{count} deliveries are {state}"), async || {
        counted(site, state).await == count
    })
    .await;
}

/// The state of a lead's only delivery, and the outcome of each of its attempts.
async fn story(site: &Site, id: &str) -> Value {
    let delivery = site.json(&format!("leads show {id}")).await.remove(0);
    let attempts = delivery["attempts"].as_array().unwrap().iter();
    let outcomes: Vec<&Value> = attempts.map(|attempt| &attempt["outcome"]).collect();
    json!({"state": state_of(site, id).await, "attempts": outcomes})
}

async fn state_of(site: &Site, id: &str) -> Value {
    let deliveries = site.json("deliveries list").await;
    let delivery = deliveries.iter().find(|delivery| delivery["lead"] == id);
    delivery.map_or(Value::Null, |delivery| delivery["state"].clone())
}

async fn first_attempt_is_recorded(site: &Site, id: &str) {
    eventually("an attempt is recorded", async || {
        story(site, id).await["attempts"] != json!([])
    })
    .await;
}

/// The number of waiting deliveries by the console, by `status` and by the metrics.
async fn waiting_counts(site: &Site) -> [i64; 3] {
    let mut console = None;
    // A page that cannot count in time has no number, which is no wrong one.
    eventually("the console shows a count", async || {
        let first_page = page(site, "/").await;
        console = first_page.split("<li>").find_map(|rest| {
            let (count, words) = rest.split_once("</li>")?.0.split_once(' ')?;
            let is_wanted = matches!(words, "delivery waiting" | "deliveries waiting");
            count.parse().ok().filter(|_| is_wanted)
        });
        console.is_some()
    })
    .await;
    let metrics = site.metrics().await;
    let gauge = metrics
        .lines()
        .find_map(|line| line.split_once("deliveries_pending{destination=\"crm\"} "));
    [
        console.unwrap(),
        counted(site, "pending").await,
        gauge.unwrap().1.parse().unwrap(),
    ]
}

async fn the_console_status_and_the_metrics_count_each_waiting_delivery_once(db: Db) {
    let crm = Mock::answering(503).await;
    let site = site_for(db, &crm, "").with_fast_retries();
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.accept(&lead("2")).await;
    count_reaches(&site, "pending", 2).await;
    // Each retry moves a delivery to a later place in the queue.
    let mut counts = Vec::new();
    for _ in 0..6 {
        crm.wait_for(crm.count() + 2).await;
        counts.push(waiting_counts(&site).await);
    }
    assert_eq!(counts, [[2; 3]; 6]);
    site.cli("deliveries cancel --id 1 --yes").await;
    assert_eq!(waiting_counts(&site).await, [1; 3]);
    site.accept(&lead("3")).await;
    assert_eq!(waiting_counts(&site).await, [2; 3]);
}

async fn a_kill_repeats_at_most_as_many_deliveries_as_run_at_once(db: Db) {
    const CONCURRENCY: usize = 2;
    const KILLS: usize = 3;
    const SENT_BEFORE_A_KILL: usize = 150;
    const LEADS: usize = 600;

    let crm = Mock::answering(200).await;
    let site = site_for(db, &crm, "paused = true");
    let server = site.start().await;
    stream::iter(0..LEADS)
        .for_each_concurrent(32, async |id| site.accept(&lead(&id.to_string())).await)
        .await;
    count_reaches(&site, "pending", LEADS as i64).await;
    server.stop().await;

    let keys = format!("concurrency = {CONCURRENCY}\ntimeout = '5s'");
    site.configure_form(&["crm"], &(crm.as_destination("crm") + &keys));
    for _ in 0..KILLS {
        let mut server = site.spawn(&mut site.binary());
        let pid = Pid::from_child(&server.0.child);
        let mut sent = 0;
        // The destination does the killing, so that no machine is fast enough to end the backlog first.
        crm.behave(move |_| {
            sent += 1;
            if sent == SENT_BEFORE_A_KILL {
                kill_process(pid, Signal::KILL).unwrap();
            }
            reply(200, "")
        });
        assert_eq!(server.0.exit_code().await, None);
    }
    crm.answer(200);
    let _server = site.start().await;
    count_reaches(&site, "delivered", LEADS as i64).await;

    let seen = crm.seen();
    let ids: HashSet<String> = seen.iter().map(|it| it.json()["id"].to_string()).collect();
    assert_eq!(ids.len(), LEADS);
    let repeats = seen.len() - LEADS;
    assert!(repeats <= KILLS * CONCURRENCY, "{repeats} repeats");
}

/// A command that stops the delivery of the lead `slow`, and the one that undoes it.
struct Stopping {
    stop: &'static str,
    undo: &'static str,
}

const JUNK: Stopping = Stopping {
    stop: "leads junk --id slow --yes",
    undo: "leads release --id slow --yes",
};

const CANCELLATION: Stopping = Stopping {
    stop: "deliveries cancel --id slow --yes",
    undo: "deliveries retry --id slow",
};

/// A server whose attempt at the lead `slow` runs until the test ends it. Other leads get a 200 at once.
struct RunningAttempt {
    _server: Server,
    site: Site,
    answer: watch::Sender<Option<StatusCode>>,
    ids_seen: Arc<Mutex<Vec<Value>>>,
}

impl RunningAttempt {
    async fn start(db: Db, concurrency: usize) -> Self {
        let (answer, answers) = watch::channel(None);
        let ids_seen = Arc::new(Mutex::new(Vec::new()));
        let ids = ids_seen.clone();
        let handler = async move |body: Bytes| {
            let id = serde_json::from_slice::<Value>(&body).unwrap()["id"].take();
            ids.lock().unwrap().push(id.clone());
            if id != "slow" {
                return StatusCode::OK;
            }
            let mut answers = answers.clone();
            let answer = answers.wait_for(Option::is_some).await;
            answer.ok().and_then(|status| *status).unwrap_or_default()
        };
        let service = TowerToHyperService::new(Router::new().fallback(handler));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let stream = TokioIo::new(stream);
                tokio::spawn(http1::Builder::new().serve_connection(stream, service.clone()));
            }
        });

        let crm = format!(
            "[destinations.crm]\ntype = 'http'\nurl = 'http://{address}'
             timeout = '2m'\nconcurrency = {concurrency}"
        );
        let site = Site::with_form(db, &["crm"], &crm).with_fast_retries();
        let running = Self {
            _server: site.start().await,
            site,
            answer,
            ids_seen,
        };
        running.site.accept(&lead("slow")).await;
        eventually("the attempt runs", async || running.times_sent() == 1).await;
        running
    }

    fn times_sent(&self) -> usize {
        let ids = self.ids_seen.lock().unwrap();
        ids.iter().filter(|id| *id == "slow").count()
    }

    fn end_with(&self, status: StatusCode) {
        self.answer.send_replace(Some(status));
    }

    /// Shows that the lane has taken up what was due earlier. With a concurrency of 1, it has also
    /// recorded how those attempts ended.
    async fn deliver_another(&self, id: &str) {
        self.site.accept(&lead(id)).await;
        eventually("a later lead is delivered", async || {
            state_of(&self.site, id).await == "delivered"
        })
        .await;
    }
}

async fn a_success_after_junk_is_recorded_and_undoing_sends_nothing(db: Db) {
    succeeds_after(JUNK, db).await;
}

async fn a_success_after_a_cancellation_is_recorded_and_undoing_sends_nothing(db: Db) {
    succeeds_after(CANCELLATION, db).await;
}

async fn succeeds_after(stopping: Stopping, db: Db) {
    let running = RunningAttempt::start(db, 1).await;
    let site = &running.site;
    site.cli(stopping.stop).await;
    running.end_with(StatusCode::OK);
    running.deliver_another("second").await;
    let before_undoing = story(site, "slow").await;

    site.cli(stopping.undo).await;
    running.deliver_another("third").await;
    let delivered = json!({"state": "delivered", "attempts": ["delivered"]});
    assert_eq!((&before_undoing, running.times_sent()), (&delivered, 1));
    assert_eq!(story(site, "slow").await, delivered);
    assert!(site.json("leads list --junk").await.is_empty());
}

async fn a_failure_after_junk_is_recorded_and_revives_nothing(db: Db) {
    fails_after(JUNK, db).await;
}

async fn a_failure_after_a_cancellation_is_recorded_and_revives_nothing(db: Db) {
    fails_after(CANCELLATION, db).await;
}

async fn fails_after(stopping: Stopping, db: Db) {
    // The first is worth a retry, and the second is final.
    for status in [StatusCode::SERVICE_UNAVAILABLE, StatusCode::BAD_REQUEST] {
        let running = RunningAttempt::start(db, 1).await;
        let site = &running.site;
        site.cli(stopping.stop).await;
        running.end_with(status);
        running.deliver_another("second").await;
        let story = story(site, "slow").await;
        let recorded = story["attempts"].as_array().unwrap().len();
        assert_eq!(
            (&story["state"], recorded, running.times_sent()),
            (&json!("cancelled"), 1, 1),
            "{status}"
        );
        assert_has(
            &site.cli("leads show slow").await,
            &[&format!("HTTP {status}")],
        );

        running.end_with(StatusCode::OK);
        site.cli(stopping.undo).await;
        count_reaches(site, "delivered", 2).await;
        assert_eq!(running.times_sent(), 2);
    }
}

async fn junk_that_is_undone_while_its_attempt_runs_is_sent_once(db: Db) {
    is_undone_meanwhile(JUNK, db).await;
}

async fn a_cancellation_that_is_undone_while_its_attempt_runs_is_sent_once(db: Db) {
    is_undone_meanwhile(CANCELLATION, db).await;
}

async fn is_undone_meanwhile(stopping: Stopping, db: Db) {
    // With free slots, in which a second attempt could start.
    let running = RunningAttempt::start(db, 4).await;
    let site = &running.site;
    site.cli(stopping.stop).await;
    site.cli(stopping.undo).await;
    running.deliver_another("second").await;
    running.end_with(StatusCode::OK);
    count_reaches(site, "delivered", 2).await;
    assert_eq!(running.times_sent(), 1);
    assert_eq!(story(site, "slow").await["attempts"], json!(["delivered"]));
}

async fn a_lead_that_is_erased_while_its_attempt_runs_gets_no_record(db: Db) {
    let running = RunningAttempt::start(db, 1).await;
    let site = &running.site;
    site.cli("leads erase --id slow --yes").await;
    running.end_with(StatusCode::OK);
    running.deliver_another("second").await;
    assert_eq!(state_of(site, "slow").await, Value::Null);
    assert_eq!(counted(site, "delivered").await, 1);
    assert_eq!(site.attempts().await, 1);
}

async fn an_outage_that_outlived_its_backlog_gives_up_no_later_delivery(db: Db) {
    const GIVE_UP_AFTER: Duration = Duration::from_secs(4);

    let crm = Mock::answering(503).await;
    let keys = format!("concurrency = 1\ngive_up_after = '{GIVE_UP_AFTER:?}'");
    let site = site_for(db, &crm, &keys).with_fast_retries();
    let server = site.start().await;
    site.accept(&lead("old")).await;
    first_attempt_is_recorded(&site, "old").await;
    site.cli("deliveries cancel --id old --yes").await;
    server.stop().await;

    // Later leads grow old in the spool, through no fault of the destination.
    let away = format!("postgres://nobody@127.0.0.1:{}/away", free_port());
    let server = site.spawn(site.binary().env("OCTAFORMS_STORAGE__URL", away));
    let server = site.ready(server).await;
    for id in ["1", "2", "3"] {
        site.accept(&lead(id)).await;
    }
    let spooled = Instant::now();
    server.stop().await;
    eventually("they are older than give_up_after", async || {
        spooled.elapsed() > GIVE_UP_AFTER
    })
    .await;

    let mut statuses = [503].into_iter();
    crm.behave(move |_| reply(statuses.next().unwrap_or(200), ""));
    let _server = site.start().await;
    eventually("all three have ended", async || {
        counted(&site, "delivered").await + counted(&site, "failed").await == 3
    })
    .await;
    let failed = site.json("deliveries list --state failed").await;
    assert!(failed.is_empty(), "{}", json!(failed));
}

async fn a_lead_that_one_destination_took_is_not_listed_as_unrouted(db: Db) {
    let cities = "[destinations.north]\ntype = 'log'\nwhen = 'fields.north'
                  [destinations.south]\ntype = 'log'\nwhen = 'fields.south'";
    let site = Site::with_form(db, &["north", "south"], cities).with("ADMIN__PASSWORD", "sesame");
    let _server = site.start().await;
    site.accept(&lead_with(
        "1",
        json!({"name": "Anna Taken", "north": true}),
    ))
    .await;
    site.accept(&lead_with("2", json!({"name": "Jan Unwanted"})))
        .await;
    count_reaches(&site, "pending", 0).await;
    assert_eq!(counted(&site, "skipped").await, 3);

    let listed = page(&site, "/leads?unrouted=true").await;
    let is_listed = ["Anna Taken", "Jan Unwanted"].map(|name| listed.contains(name));
    assert_eq!(is_listed, [false, true]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_cancellation_waits_for_locked_rows_and_cancels_them() {
    let crm = Mock::answering(200).await;
    let site = site_for(Db::Postgres, &crm, "paused = true");
    let server = site.start().await;
    site.accept(&lead("1")).await;
    site.accept(&lead("2")).await;
    count_reaches(&site, "pending", 2).await;
    server.stop().await;

    let lock = site.lock_one_delivery().await;
    let cancel = site.cli("deliveries cancel --destination crm --yes");
    tokio::pin!(cancel);
    tokio::select! {
        said = &mut cancel => panic!("it did not wait, and said: {said}"),
        () = eventually("it waits", async || site.locks_awaited().await > 0) => drop(lock),
    }
    assert_has(&cancel.await, &["2 deliveries"]);
    assert_eq!(counted(&site, "cancelled").await, 2);
}

async fn a_stored_error_reads_in_polish_after_its_english_is_reworded(db: Db) {
    let crm = Mock::answering(401).await;
    let site = site_for(db, &crm, "retry_first = '1h'\nretry_max = '1h'").with("LANGUAGE", "pl");
    // Stands for an earlier release: this binary, with other words of the same length in its catalogue.
    let earlier = site.path("earlier");
    let reword = "s/advice-token = check the token/advice-token = mend your token/";
    run(site
        .command("cp")
        .arg(env!("CARGO_BIN_EXE_octaforms-receiver"))
        .arg(&earlier));
    run(site.command("sed").args(["-i", reword]).arg(&earlier));
    let server = site.spawn(&mut site.command(earlier.to_str().unwrap()));
    let server = site.ready(server).await;
    site.accept(&lead("1")).await;
    first_attempt_is_recorded(&site, "1").await;
    site.logs("mend your token").await;
    server.stop().await;

    // Paused, so that no new attempt writes the error afresh.
    site.configure_form(&["crm"], &(crm.as_destination("crm") + "paused = true"));
    let _server = site.start().await;
    let shown = page(&site, "/leads/1").await;
    let has_words = ["sprawdź token", "mend your token"].map(|words| shown.contains(words));
    assert_eq!(has_words, [true, false]);
    assert_has(&site.cli("leads show 1").await, &["check the token"]);
}
