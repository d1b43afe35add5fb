//! The history says how each problem ended, how long it lasted and whose it was.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::console::pages::page;
use crate::support::*;

on_both_databases!(
    refused_requests_that_were_recovered_deleted_or_expired_read_differently,
    a_destination_that_was_paused_or_given_up_on_has_not_recovered,
    leads_that_were_sent_on_read_differently_from_those_that_were_not,
);

/// Waits for the `number`th entry of this kind, and returns it.
async fn entry(site: &Site, kind: &str, number: usize) -> Value {
    let entries = async || {
        let mut entries = site.json("history").await;
        entries.retain(|entry| entry["kind"] == kind);
        entries.sort_by_key(|entry| time(&entry["since"]));
        entries
    };
    eventually(&format!("entry {number} of {kind}"), async || {
        entries().await.len() == number
    })
    .await;
    entries().await.pop().unwrap()
}

fn time(json: &Value) -> Timestamp {
    json.as_str().unwrap().parse().unwrap()
}

fn assert_ended(entry: &Value, outcome: &str, words: &[&str]) {
    assert_eq!(entry["outcome"], outcome, "{entry}");
    assert_has(entry["message"].as_str().unwrap(), words);
}

/// Waits until the server follows this problem for the `number`th time.
async fn begins(site: &Site, kind: &str, number: usize) {
    eventually(&format!("{kind} begins"), async || {
        site.log().matches(&format!("alert=\"{kind}\"")).count() >= number
    })
    .await;
}

async fn refused_requests_that_were_recovered_deleted_or_expired_read_differently(db: Db) {
    let site = Site::new(db, "timezone = 'Asia/Tokyo'");
    let configure = |secret: &str| {
        let form = format!("[forms.rooms]\nsecret = '{secret}'\ntitle = 'Pokoje'");
        site.write(
            "config/clients/hotel.toml",
            format!("title = 'Hotel Pod Różą'\n{form}"),
        );
    };
    configure("old");
    let server = site.start().await;
    let kind = "requests_refused";

    site.post_as("rooms", "new", now(), &lead("1")).await;
    begins(&site, kind, 1).await;
    configure("new");
    let recovered = entry(&site, kind, 1).await;
    let words = ["form Pokoje from", "JST to", "Client: Hotel Pod Różą."];
    assert_ended(&recovered, "recovered", &words);
    assert_eq!(recovered["client"], "hotel");
    assert_lacks(recovered["message"].as_str().unwrap(), &["rooms", "hotel"]);

    site.post_as("rooms", "guess", now(), &lead("2")).await;
    begins(&site, kind, 2).await;
    site.cli("rejected clear --yes").await;
    assert_ended(&entry(&site, kind, 2).await, "removed", &["were deleted"]);

    // One that is recovered does not hide one that is deleted.
    site.post_as("rooms", "guess", now(), &lead("3")).await;
    site.post_as("rooms", "newer", now(), &lead("4")).await;
    begins(&site, kind, 3).await;
    configure("newer");
    site.deliveries_reach("delivered", 2).await;
    site.cli("rejected clear --yes").await;
    assert_ended(&entry(&site, kind, 3).await, "removed", &[]);

    site.post_as("rooms", "guess", now(), &lead("5")).await;
    begins(&site, kind, 4).await;
    server.stop().await;
    let site = site.with("STORAGE__KEEP_REJECTED", "1s");
    let server = site.start().await;
    eventually("it expires", async || {
        site.reload(&server).await;
        site.cli("status --json").await.contains("rejected_expired")
    })
    .await;
    assert_ended(&entry(&site, kind, 4).await, "expired", &["expired"]);
    assert_eq!(site.json("history").await.len(), 4);
}

async fn a_destination_that_was_paused_or_given_up_on_has_not_recovered(db: Db) {
    let crm = Mock::answering(500).await;
    let ops = Mock::answering(200).await;
    let site = Site::new(db, "")
        .with_fast_retries()
        .with("ALERTS__FAILING_FOR", "1ms")
        .with("ADMIN__PASSWORD", "sesame");
    let configure = |keys: &str| {
        let rest = crm.as_destination("crm") + keys + &ops.as_alerts();
        site.configure_form(&["crm"], &rest);
    };
    configure("");
    let _server = site.start().await;
    let kind = "destination_failing";

    site.accept(&lead("1")).await;
    begins(&site, kind, 1).await;
    configure("paused = true");
    assert_ended(&entry(&site, kind, 1).await, "paused", &["1 delivery"]);

    configure("give_up_after = '4s'");
    assert_ended(&entry(&site, kind, 2).await, "gave_up", &["did not arrive"]);
    assert!(ops.alerts("destination_recovered").is_empty());

    configure("");
    eventually("the limit is gone", async || {
        site.log().matches("reloaded").count() >= 3
    })
    .await;
    site.cli("deliveries retry").await;
    assert_ended(
        &entry(&site, "delivery_failed", 1).await,
        "fixed",
        &["queued again"],
    );
    begins(&site, kind, 3).await;
    crm.answer(200);
    let recovered = entry(&site, kind, 3).await;
    assert_ended(&recovered, "recovered", &[]);
    let words = [recovered["message"].as_str().unwrap()];
    assert_has(&ops.alert("destination_recovered").await, &words);
    assert_has(&page(&site, "/history").await, &words);
    assert_lacks(&site.cli("history --json").await, &["destination_backlog"]);
}

async fn leads_that_were_sent_on_read_differently_from_those_that_were_not(db: Db) {
    let crm = Mock::answering(400).await;
    let rest = crm.as_destination("crm") + "when = \"id != 'skipped'\"";
    let site = Site::with_form(db, &["crm"], &rest);
    let _server = site.start().await;
    let ways = [
        ("deliveries cancel --destination crm --yes", "gave_up"),
        ("leads junk --id lead-2 --yes", "removed"),
        ("leads erase --id lead-3 --yes", "removed"),
    ];
    for (number, (command, outcome)) in (1..).zip(ways) {
        site.accept(&lead(&format!("lead-{number}"))).await;
        begins(&site, "delivery_failed", number).await;
        site.cli(command).await;
        assert_ended(&entry(&site, "delivery_failed", number).await, outcome, &[]);
    }
    site.accept(&lead("skipped")).await;
    begins(&site, "lead_unrouted", 1).await;
    site.cli("dismiss lead_unrouted").await;
    assert_ended(&entry(&site, "lead_unrouted", 1).await, "dismissed", &[]);
}

#[tokio::test]
async fn each_rotation_lasts_from_its_own_first_lead_until_the_secret_is_changed() {
    let site = Site::new(Db::Sqlite, "");
    let configure = |secret: &str| {
        let form = format!("[forms.contact]\nsecret = '{secret}'");
        site.write("config/receiver.toml", form);
    };
    configure("first");
    let _server = site.start().await;
    for (number, (old, new)) in (1..).zip([("first", "second"), ("second", "third")]) {
        let (body, at) = (lead(new), now());
        let header = format!("{}, {}", sign(new, at, &body), sign(old, at, &body));
        let began = Timestamp::now() - SignedDuration::from_millis(1);
        let answer = post(&site.url("/webhooks/contact"), Some(header), &body).await;
        assert_eq!(answer.unwrap().0, 200);
        begins(&site, "secret_rotation", number).await;
        let changed = Timestamp::now() - SignedDuration::from_millis(1);
        configure(new);
        let rotation = entry(&site, "secret_rotation", number).await;
        assert_ended(&rotation, "fixed", &[]);
        assert!(began <= time(&rotation["since"]), "{rotation}");
        assert!(changed <= time(&rotation["at"]), "{rotation}");
    }
}

#[tokio::test]
async fn a_failing_backup_is_dated_from_its_first_failure() {
    let site = Site::with_form(Db::Sqlite, &[], "[backup]\nurl = 'copies'\nevery = '1s'");
    let server = site.start().await;
    eventually("there is a copy", async || {
        !site.cli("status").await.contains("There are no backups")
    })
    .await;
    server.stop().await;
    site.problem("backup_failing").await;
    std::fs::rename(site.path("copies"), site.path("away")).unwrap();
    site.write("copies", "a file where the folder should be");
    let broken = Timestamp::now();
    let _server = site.start().await;
    begins(&site, "backup_failing", 1).await;
    site.remove("copies");
    let failure = entry(&site, "backup_failing", 1).await;
    assert_ended(&failure, "fixed", &["Backups failed from"]);
    assert!(broken <= time(&failure["since"]), "{failure}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn an_outage_that_two_replicas_saw_is_one_entry_with_the_leads_of_both() {
    let first = Site::with_form(Db::Postgres, &[], "");
    let second = first.replica();
    let _servers = [first.start().await, second.start().await];
    let lock = first.lock_commits().await;
    for (site, id) in [(&first, "1"), (&second, "2")] {
        site.accept(&lead(id)).await;
        begins(site, "store_unavailable", 1).await;
    }
    drop(lock);
    eventually("both have told of it", async || {
        let history = first.cli("history").await;
        history.contains("2 leads waited and were stored")
    })
    .await;
    assert_eq!(first.json("history").await.len(), 1);
}
