//! Someone asks to be erased.

use futures_util::{StreamExt, stream};
use serde_json::json;

use crate::console::pages::{form_of, page};
use crate::support::*;

on_both_databases!(
    an_erased_request_makes_no_lead_when_it_comes_again_and_a_cleared_one_does,
    an_erased_genuine_request_stays_a_duplicate_and_a_forged_one_blocks_no_id,
    a_person_is_erased_everywhere_and_nobody_else_is,
    a_request_that_is_sent_again_is_kept_if_it_was_cleared_and_not_if_it_was_erased,
    an_erased_lead_leaves_nothing_when_its_running_delivery_ends
);

/// SQLite's files whole. Of PostgreSQL the rows, since its own files are beyond an erasure.
fn stored_text(site: &Site) -> String {
    let text = match &site.postgres {
        Some(postgres) => postgres.dump(),
        None => site.read("data/leads.db") + &site.read("data/leads.db-wal"),
    };
    text.to_lowercase()
}

async fn a_person_is_erased_everywhere_and_nobody_else_is(db: Db) {
    let crm = Mock::start(|seen| {
        reply(
            if seen.body.contains("waiting") {
                500
            } else {
                200
            },
            &seen.body,
        )
    })
    .await;
    let site = Site::with_form(
        db,
        &["crm"],
        &(crm.as_destination("crm") + "[storage]\ndedupe_ttl = '1s'"),
    );
    let server = site.start().await;
    let hers = |id| {
        lead_with(
            id,
            json!({
                "name": "Zenobia Unikalna",
                "E-mail": "ZEN@example.com",
                "tel": "+48 601 202 303",
            }),
        )
    };
    site.accept(&hers("sent")).await;
    site.accept(&hers("waiting")).await;
    site.accept(&lead_with(
        "other",
        json!({"email": "rozen@example.com", "tel": "1601202303"}),
    ))
    .await;
    site.post_as("mistyped", SECRET, now(), &hers("refused"))
        .await;
    site.post(&hers("torn")[..260]).await;
    site.deliveries_reach("delivered", 2).await;

    for person in ["zen@example.com", "601-202-303"] {
        assert_has(
            &site.cli(&format!("leads erase --person {person}")).await,
            &[
                "crm: delivered",
                "crm: pending",
                "would erase 2 leads and 2 refused requests",
            ],
        );
    }
    assert_has(
        &site.cli_error("leads erase --person zen --yes").await,
        &["whole e-mail address"],
    );
    assert!(stored_text(&site).contains("zenobia"));
    site.cli("leads erase --person zen@example.com --yes").await;
    site.post_as("contact", SECRET, now() - 900, &hers("sent"))
        .await;
    assert_lacks(
        &stored_text(&site),
        &["zenobia", "601 202 303", "48601202303"],
    );
    assert_eq!(
        [
            site.deliveries().await,
            site.attempts().await,
            site.requests_kept().await
        ],
        [1, 1, 0]
    );

    server.stop().await;
    site.put_retention_in_force(1000).await;
    let site = site.with("STORAGE__RETENTION", "1s");
    let _server = site.start().await;
    eventually("the other id is forgotten", async || {
        site.ids_remembered().await == 2
    })
    .await;
    assert_eq!(site.post(&hers("sent")).await.1["status"], "duplicate");
}

async fn an_erased_lead_leaves_nothing_when_its_running_delivery_ends(db: Db) {
    let echo_later = "[destinations.run]\ntype = 'command'\nrun = ['sh', '-c', 'touch started; \
                      until [ -e go ]; do sleep 0.05; done; cat']";
    let site = Site::with_form(db, &["run"], echo_later);
    let server = site.start().await;
    site.accept(&lead("1")).await;
    eventually("the delivery runs", async || site.path("started").exists()).await;
    assert_has(&stored_text(&site), &["kowalski"]);
    site.cli("leads erase --id 1 --yes").await;
    site.write("go", "");
    server.stop().await;
    assert_eq!(site.attempts().await, 0);
    assert_lacks(&stored_text(&site), &["kowalski"]);
}

#[tokio::test]
async fn the_next_rebuild_leaves_no_byte_of_cleared_requests() {
    let site = Site::with_form(Db::Sqlite, &[], "").with("STORAGE__RETENTION", "1s");
    let _server = site.start().await;
    site.post_as("contact", "wrong", now(), &lead("1")).await;
    site.problem("requests_refused").await;
    assert_has(&stored_text(&site), &["kowalski"]);
    site.cli("rejected clear --form contact --yes").await;
    eventually("its text is gone", async || {
        !stored_text(&site).contains("kowalski")
    })
    .await;
}

#[tokio::test]
async fn no_byte_remains_of_leads_that_sqlite_has_moved_between_pages() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    let mut random = fastrand::Rng::with_seed(1);
    let address = |person: usize| format!("person-{person}@example.com");
    let bodies: Vec<String> = (0..1500)
        .map(|id| {
            lead_with(
                &id.to_string(),
                json!({
                    "text": "x".repeat(random.usize(..600)),
                    "email": address(random.usize(..5)),
                }),
            )
        })
        .collect();
    stream::iter(&bodies)
        .for_each_concurrent(32, |body| site.accept(body))
        .await;
    for person in 0..5 {
        assert!(stored_text(&site).contains(&address(person)));
        site.cli(&format!("leads erase --person {} --yes", address(person)))
            .await;
        assert!(!stored_text(&site).contains(&address(person)));
    }
}

#[tokio::test]
#[ignore = "needs Python"]
async fn an_erasure_outwaits_the_long_checkpoint_of_a_large_store() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    site.accept(&lead_with("1", json!({"email": "gone@example.com"})))
        .await;
    // Byte 121 of the log's index is the lock that a checkpoint holds.
    let checkpoint = "import fcntl, time; index = open('data/leads.db-shm', 'r+'); \
                      fcntl.lockf(index, fcntl.LOCK_EX, 1, 121); open('held', 'w'); time.sleep(3)";
    let _python = site.spawn(site.command("/usr/bin/python3").args(["-c", checkpoint]));
    eventually("the lock is held", async || site.path("held").exists()).await;
    site.cli("leads erase --id 1 --yes").await;
    assert!(!stored_text(&site).contains("gone@example.com"));
}

async fn an_erased_genuine_request_stays_a_duplicate_and_a_forged_one_blocks_no_id(db: Db) {
    let site = Site::with_form(db, &[], "");
    let _server = site.start().await;
    for (secret, id, status) in [
        (SECRET, "genuine", "duplicate"),
        ("guess", "forged", "accepted"),
    ] {
        let same_id = lead_with(id, json!({"name": "Ola"}));
        site.post_as("contact", secret, now() - 900, &same_id).await;
        assert_has(
            &site.cli(&format!("leads erase --id {id} --yes")).await,
            &["1 refused request"],
        );
        assert_eq!(site.post(&lead(id)).await.1["status"], status);
    }
}

#[tokio::test]
async fn an_erasure_that_waits_for_a_reader_holds_up_no_lead() {
    let site = Site::with_form(Db::Sqlite, &[], "")
        .with("ADMIN__PASSWORD", "sesame")
        .with("STORAGE__SPOOL", "off");
    let _server = site.start().await;
    site.accept(&lead_with("1", json!({"email": "gone@example.com"})))
        .await;
    let erasure = form_of(&page(&site, "/erase?id=1").await, "Erase for good");
    let reader = site.file().keep_reading();
    let cookie = sign_in(&site.admin_url("/"), "sesame").await.unwrap();
    let erase = CLIENT
        .post(site.admin_url("/erase"))
        .header("cookie", cookie);
    let erase = erase
        .header("content-type", "application/x-www-form-urlencoded")
        .body(erasure)
        .send();
    let meanwhile = async {
        eventually("it has begun", async || site.leads_removed().await == 1).await;
        for id in 2..50 {
            site.accept(&lead(&id.to_string())).await;
        }
        assert_eq!(site.scrubs_wanted().await, 1);
        drop(reader);
    };
    assert_eq!(tokio::join!(erase, meanwhile).0.unwrap().status(), 303);
    assert_lacks(&stored_text(&site), &["gone@example.com"]);
}

async fn a_request_that_is_sent_again_is_kept_if_it_was_cleared_and_not_if_it_was_erased(db: Db) {
    let site = Site::with_form(db, &[], "");
    let _server = site.start().await;
    let send_both = async || {
        for id in ["erased", "cleared"] {
            site.post_as("contact", "wrong", now(), &lead(id)).await;
        }
    };
    send_both().await;
    site.cli("leads erase --request 1 --yes").await;
    site.cli("rejected clear --yes").await;
    send_both().await;
    assert_eq!(site.requests_kept().await, 1);
    let number = &site.json("rejected list").await[0]["number"];
    let shown = site.cli(&format!("rejected show {number}")).await;
    assert_has(&shown, &["cleared"]);
}

async fn an_erased_request_makes_no_lead_when_it_comes_again_and_a_cleared_one_does(db: Db) {
    let site = Site::with_form(db, &[], "");
    let _server = site.start().await;
    for id in ["erased", "cleared"] {
        site.post_as("contact", "wrong", now(), &lead(id)).await;
    }
    site.cli("leads erase --request 1 --yes").await;
    site.cli("rejected clear --yes").await;
    assert_eq!(site.post(&lead("erased")).await.1["status"], "duplicate");
    site.accept(&lead("cleared")).await;
    assert_eq!(site.leads_stored().await, 1);
}
