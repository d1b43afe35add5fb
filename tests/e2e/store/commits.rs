//! The store's own guarantees: commits, schema versions, retention and backups.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::*;

on_both_databases!(
    a_form_that_is_removed_keeps_its_own_retention,
    one_bad_row_gets_503_is_not_marked_as_seen_and_fails_no_neighbour,
    a_newer_schema_is_refused_and_left_untouched,
    retention_spares_unfinished_leads_and_remembers_ids_for_the_ttl,
    a_store_written_in_format_1_opens_whole,
    a_store_written_in_format_2_opens_whole,
    a_store_written_in_format_3_opens_whole,
    a_store_written_in_format_4_opens_whole,
);

async fn one_bad_row_gets_503_is_not_marked_as_seen_and_fails_no_neighbour(db: Db) {
    let site = Site::with_form(db, &["log"], "")
        .with_variable("RUST_LOG", "trace")
        .with("STORAGE__SPOOL", "off");
    let _server = site.start().await;
    site.refuse_id("13").await;
    // The writer is held up until all are waiting, so the bad row shares its batch.
    let lock = site.lock_leads().await;
    let waiting = async |count| {
        let logged = || site.log().matches("waiting for a commit").count();
        eventually("the leads are waiting", async || logged() >= count).await;
    };
    let first = lead("0");
    let others = async {
        waiting(1).await;
        join_all((1..40).map(async |id| site.post(&lead(&id.to_string())).await.0)).await
    };
    let release = async {
        waiting(40).await;
        drop(lock);
    };
    let ((), statuses, ()) = tokio::join!(site.accept(&first), others, release);
    assert_eq!(
        statuses,
        (1..40)
            .map(|id| if id == 13 { 503 } else { 200 })
            .collect::<Vec<_>>()
    );
    // A try can outlast its 503. Leads are written in order, so it has ended once this is stored.
    site.accept(&lead("later")).await;
    site.stop_refusing().await;
    site.accept(&lead("13")).await;
    site.deliveries_reach("delivered", 41).await;
    assert_lacks(&site.log(), &["Kowalski"]);
}

async fn a_newer_schema_is_refused_and_left_untouched(db: Db) {
    let site = Site::with_form(db, &[], "");
    site.start().await.stop().await;
    site.claim_format(999).await;
    site.set_store_check(7).await;
    for command in ["serve", "status"] {
        assert_has(
            &site.cli_error(command).await,
            &["version 999", "is newer than this program", "upgrade"],
        );
    }
    assert_eq!(site.store_checks_at(7).await, 1);
}

async fn retention_spares_unfinished_leads_and_remembers_ids_for_the_ttl(db: Db) {
    let crm = Mock::start(|seen| reply(seen.json()["id"].as_str()?.parse().ok()?, "")).await;
    let rest = "retention = '1s'".to_owned()
        + &crm.as_destination("crm")
        + "[forms.kept]\nsecret = 'kept'";
    let site = Site::with_form(db, &["crm"], &rest);
    let server = site.start().await;
    site.post_as("kept", "kept", now(), &lead("old")).await;
    for status in ["500", "400", "200"] {
        site.accept(&lead(status)).await;
    }
    eventually("one lead is removed", async || {
        site.json("leads list").await.len() == 3
    })
    .await;
    assert_eq!(site.attempts_of_removed_leads().await, 0);
    assert_has(&site.cli_error("leads show 200").await, &["no lead"]);

    server.stop().await;
    let server = site.start().await;
    assert_eq!(site.post(&lead("200")).await.1["status"], "duplicate");
    server.stop().await;
    let site = site.with("STORAGE__DEDUPE_TTL", "1s");
    let _server = site.start().await;
    eventually("the id is forgotten", async || {
        site.post(&lead("200")).await.1["status"] == "accepted"
    })
    .await;
}

async fn a_store_written_in_format_1_opens_whole(db: Db) {
    opens_whole(db, 1).await;
}

/// Its form `junk` has a held lead, a cancelled one and one that no destination took.
async fn a_store_written_in_format_2_opens_whole(db: Db) {
    let (site, _server) = opens_whole(db, 2).await;
    for state in ["held", "cancelled", "skipped"] {
        let leads = site.json(&format!("leads list --state {state}")).await;
        assert_eq!((leads.len(), &leads[0]["id"]), (1, &json!(state)));
    }
    let junk = site.json("leads list --junk").await;
    assert_eq!((junk.len(), &junk[0]["id"]), (1, &json!("cancelled")));
    assert_eq!(site.json("leads list --search zolc").await.len(), 3);
    assert_has(&site.problem("lead_unrouted").await, &["junk"]);
    assert_has(&site.problem("requests_refused").await, &["junk"]);
}

async fn a_store_written_in_format_3_opens_whole(db: Db) {
    let (site, _server) = opens_whole(db, 3).await;
    has_the_hotels_leads(&site).await;
}

/// It is the store of format 3 after an upgrade, with one lead that a person added.
async fn a_store_written_in_format_4_opens_whole(db: Db) {
    let (site, _server) = opens_whole(db, 4).await;
    has_the_hotels_leads(&site).await;
    assert_eq!(
        site.json("leads show added").await[0]["meta"]["added"],
        true
    );
}

/// The form `junk` was the client `hotel`'s, and also has a skipped lead that was marked as junk.
async fn has_the_hotels_leads(site: &Site) {
    let leads = site.json("leads list --client hotel").await;
    let verdicts = leads.iter().map(|lead| [&lead["id"], &lead["verdict"]]);
    assert_eq!(
        json!(verdicts.collect::<Vec<_>>()),
        json!([
            ["marked", "junk"],
            ["skipped", "real"],
            ["cancelled", "junk"],
            ["held", "held"]
        ])
    );
    assert_has(
        &site.cli("history").await,
        &["Erased 1 lead", "The report of hotel for 2026-11 was sent"],
    );
    assert_eq!(site.reports_sent_to("hotel", "2026-11").await, 1);
    assert_has(
        &site.problem("lead_unrouted").await,
        &["1 lead of form junk"],
    );
    assert_has(&site.problem("requests_refused").await, &["junk"]);
}

/// The fixtures are dumps of real stores. They are never edited: a new format adds its own.
async fn opens_whole(db: Db, format: u32) -> (Site, Server) {
    let crm = Mock::answering(200).await;
    let rest =
        crm.as_destination("crm") + "give_up_after = '36000d'\n[storage]\nkeep_rejected = '36000d'";
    let site = Site::new(
        db,
        &format!(
            "[forms.contact]\nsecret = ['{SECRET}', 'rotated']\ndeliver_to = ['crm']\n\
             [forms.junk]\nsecret = 'junk'\ndeliver_to = ['crm']\n{rest}"
        ),
    );
    site.load_format(format).await;
    let server = site.start().await;
    crm.wait_for(2).await;
    eventually("all is delivered", async || {
        site.deliveries_to_in("crm", "delivered").await == 3
    })
    .await;

    let mut sent: Vec<String> = crm
        .seen()
        .iter()
        .map(|seen| seen.json()["id"].to_string())
        .collect();
    sent.sort();
    assert_eq!(sent, ["\"pending\"", "\"refused\""]);
    let failed = site.json("leads show failed").await.remove(0);
    assert_eq!(
        json!([
            failed["fields"]["name"],
            failed["deliveries"][0]["state"],
            failed["attempts"][0]["summary"]
        ]),
        json!(["Łucja", "failed", "HTTP 400 Bad Request"])
    );
    // The destination's last error is the pending delivery's 500.
    assert_has(&site.problem("delivery_failed").await, &["HTTP 400"]);
    assert_eq!(site.json("leads list --search łucja").await.len(), 4);
    for id in ["delivered", "erased"] {
        assert_eq!(site.post(&lead(id)).await.1["status"], "duplicate");
    }
    site.accept(&lead("new")).await;
    (site, server)
}

#[tokio::test]
async fn without_a_spool_a_locked_database_gives_503_and_an_alert_that_needs_no_store() {
    let ops = Mock::answering(200).await;
    let site = Site::with_form(Db::Sqlite, &[], &ops.as_alerts()).with("STORAGE__SPOOL", "off");
    let _server = site.start().await;
    site.accept(&lead("before")).await;
    let locker = site.lock_leads().await;

    let body = lead("during");
    let request = CLIENT
        .post(site.url("/webhooks/contact"))
        .header("x-octaforms-signature", sign(SECRET, now(), &body));
    let response = request.body(body.clone()).send().await.unwrap();
    assert_eq!(
        (
            response.status().as_u16(),
            response.headers().contains_key("retry-after")
        ),
        (503, true)
    );
    assert_eq!(
        site.post(&lead("before")).await.1["status"],
        "duplicate",
        "a repeat needs no disk"
    );
    eventually("it is not ready", async || !site.is_ready().await).await;
    assert_has(&site.cli_error("health").await, &["cannot store"]);
    assert_has(
        &ops.alert("store_unavailable").await,
        &["cannot write", "locked"],
    );
    drop(locker);
    site.accept(&body).await;
}

#[tokio::test]
async fn a_backup_made_while_running_serves_when_restored() {
    let crm = Mock::answering(200).await;
    let site = Site::with_form(
        Db::Sqlite,
        &["crm"],
        "[destinations.crm]\ntype = 'command'\nrun = 'false'",
    );
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.cli("backup copy.db").await;
    assert_has(
        &site.cli_error("backup copy.db").await,
        &["name a new file"],
    );

    let restored = Site::with_form(
        Db::Sqlite,
        &["crm"],
        &(crm.as_destination("crm") + "timeout = '2s'"),
    );
    restored.write(
        "data/leads.db",
        std::fs::read(site.path("copy.db")).unwrap(),
    );
    let _restored = restored.start().await;
    assert_eq!(restored.post(&lead("1")).await.1["status"], "duplicate");
    assert_eq!(crm.wait_for(1).await[0].body, lead("1"));
}

#[tokio::test]
async fn a_backup_to_standard_output_is_whole_and_leaves_no_file() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.write("data/leads.db.outgoing", "from a backup that was killed");
    let (first, second) =
        tokio::join!(site.output(&["backup", "-"]), site.output(&["backup", "-"]));
    for output in [first, second] {
        assert!(output.status.success());
        let restored = Site::with_form(Db::Sqlite, &[], "");
        restored.write("data/leads.db", output.stdout);
        assert_eq!(restored.json("leads list").await[0]["id"], "1");
    }
    assert!(!site.path("-").exists());
    assert!(!site.path("data/leads.db.outgoing").exists());

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let cut_short = site.binary().args(["backup", "-"]).stdout(writer).output();
    assert_eq!(cut_short.unwrap().status.code(), Some(1));
}

async fn a_form_that_is_removed_keeps_its_own_retention(db: Db) {
    let site = Site::with_form(db, &[], "[forms.long]\nsecret = 'long'\nretention = '9d'")
        .with("STORAGE__RETENTION", "1s");
    let server = site.start().await;
    site.post_as("long", "long", now(), &lead("kept")).await;
    eventually("the forms are noted", async || {
        site.forms_noted().await == 2
    })
    .await;
    site.configure_form(&[], "");
    site.reload(&server).await;
    for id in ["younger", "younger still"] {
        site.accept(&lead(id)).await;
        eventually("it is removed", async || {
            site.json("leads list --form contact").await.is_empty()
        })
        .await;
    }
    assert_eq!(site.json("leads list --form long").await.len(), 1);
}
