//! The stores and the spool in `tests/stores/`, which earlier releases wrote, open whole.
//!
//! Every format has the leads `delivered`, `failed`, `pending` and `erased` of the form `contact`,
//! and one kept request. In format 3 each further lead's id says what happened to it.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::console::pages::page;
use crate::support::*;

on_both_databases!(
    an_upgrade_sends_only_what_was_pending_under_the_same_webhook_id,
    an_upgrade_keeps_verdicts_clients_and_deliveries,
    an_upgrade_keeps_problems_and_history_and_alerts_none_again,
    what_was_stored_before_an_upgrade_is_shown_in_polish,
    junk_from_before_an_upgrade_is_released_only_to_where_it_was_stopped,
    saved_progress_is_resumed_after_an_upgrade,
    a_restored_backup_of_format_3_keeps_verdicts_clients_and_deliveries,
    the_spool_of_a_killed_0_3_server_drains,
);

/// An installation with the forms and destinations that the dumps name, but not the form `gone`.
struct Upgraded {
    site: Site,
    /// Each HTTP destination is a path of this mock.
    sink: Mock,
    hubspot: Mock,
    ops: Mock,
}

impl Upgraded {
    async fn new(db: Db) -> Self {
        let sink = Mock::answering(200).await;
        let hubspot = Mock::start(|_| reply(200, r#"{"id":"78"}"#)).await;
        let ops = Mock::answering(200).await;
        let form = |name: &str, deliver_to: &[&str]| {
            format!("[forms.{name}]\nsecret = '{name}'\ndeliver_to = {deliver_to:?}\n")
        };
        let mut rest = form("shop", &["shop", "slow"]) + &form("sales", &["hub"]);
        for name in ["desk", "flood", "brief", "cafe"] {
            rest += &form(name, &["shop"]);
        }
        for name in ["crm", "shop", "slow"] {
            let url = format!("{}/{name}", sink.url);
            rest += &format!("[destinations.{name}]\ntype = 'http'\nurl = '{url}'\n");
        }
        rest += &format!(
            "[destinations.hub]\ntype = 'hubspot'\ntoken = 'token'\napi_url = '{}'{}",
            hubspot.url,
            ops.as_alerts()
        );
        let site = Site::with_form(db, &["crm"], &rest)
            .with("DELIVERY__GIVE_UP_AFTER", "36000d")
            .with("STORAGE__KEEP_REJECTED", "36000d")
            .with("ADMIN__PASSWORD", "sesame");
        site.write("config/clients/hotel.toml", form("junk", &["crm"]));
        site.write("config/clients/salon.toml", form("salon", &["shop"]));
        site.write("config/clients/cafe.toml", "title = 'Cafe'");
        Self {
            site,
            sink,
            hubspot,
            ops,
        }
    }

    async fn start(&self, format: u32) -> Server {
        self.site.load_format(format).await;
        self.start_loaded().await
    }

    /// Returns once the lead `pending` is delivered, which shows that the store is open.
    async fn start_loaded(&self) -> Server {
        let server = self.site.start().await;
        self.sink.wait_for(1).await;
        self.is_sent("pending").await;
        server
    }

    async fn story(&self, id: &str) -> Value {
        self.site.json(&format!("leads show {id}")).await.remove(0)
    }

    /// Waits until none of the lead's deliveries is pending.
    async fn is_sent(&self, id: &str) {
        let pending = format!("deliveries list --state pending --id {id}");
        eventually(&format!("{id} is sent"), async || {
            self.site.json(&pending).await.is_empty()
        })
        .await;
    }

    /// As `id /destination`, sorted.
    fn sent(&self) -> Vec<String> {
        let line = |seen: &Seen| format!("{} {}", seen.json()["id"].as_str().unwrap(), seen.uri);
        let mut sent: Vec<String> = self.sink.seen().iter().map(line).collect();
        sent.sort();
        sent
    }

    /// These values of each line that the command prints, with `-` for none. Sorted.
    async fn table(&self, command: &str, keys: &[&str]) -> Vec<String> {
        let cell = |value: &Value| match value {
            Value::Null => "-".to_owned(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let row = |line: &Value| {
            let cells: Vec<String> = keys.iter().map(|key| cell(&line[key])).collect();
            cells.join(" ")
        };
        let mut rows: Vec<String> = self.site.json(command).await.iter().map(row).collect();
        rows.sort();
        rows
    }

    async fn assert_has_the_leads_of_format_3(&self) {
        assert_eq!(
            self.table("leads list", &["form", "id", "client", "verdict"])
                .await,
            [
                "cafe after - real",
                "cafe before cafe real",
                "cafe during cafe real",
                "contact delivered - real",
                "contact failed - real",
                "contact pending - real",
                "desk cancelled-held - junk",
                "desk marked-held - junk",
                "desk marked-sent - junk",
                "desk repeat - held",
                "desk resent - real",
                "desk unmarked - real",
                "flood calm - real",
                "flood flooded - held",
                "gone undecided - real",
                "junk cancelled hotel junk",
                "junk held hotel held",
                "junk marked hotel junk",
                "junk skipped hotel real",
                "sales halfway - real",
                "salon early salon real",
                "salon later salon real",
                "shop by-hand - junk",
                "shop marked-pending - junk",
            ]
        );
        assert_eq!(
            self.table("deliveries list --state held", &["lead", "error"])
                .await,
            [
                "flooded more leads came than `hold_above`",
                "held `hold_when` is true",
                "repeat it repeats an earlier lead",
            ]
        );
        assert_eq!(
            self.table(
                "deliveries list --state cancelled",
                &["lead", "destination"]
            )
            .await,
            [
                "by-hand slow",
                "cancelled crm",
                "cancelled-held shop",
                "marked-held shop",
                "marked-pending slow"
            ]
        );
        assert_eq!(
            self.table("deliveries list --id resent", &["state", "attempts"])
                .await,
            ["delivered 2"]
        );
        for words in ["paweł", "pawel"] {
            let found = self
                .site
                .json(&format!("leads list --search {words}"))
                .await;
            assert_eq!(found.len(), 17, "{words}");
        }
    }
}

async fn an_upgrade_sends_only_what_was_pending_under_the_same_webhook_id(db: Db) {
    for format in 1..=3 {
        let upgraded = Upgraded::new(db).await;
        let server = upgraded.start(format).await;
        let site = &upgraded.site;
        let keys = ["lead", "state", "attempts", "error"];
        assert_eq!(
            upgraded
                .table("deliveries list --form contact", &keys)
                .await,
            [
                "delivered delivered 1 -",
                "failed failed 1 HTTP 400 Bad Request",
                "pending delivered 2 -"
            ]
        );
        assert_eq!(
            upgraded.story("pending").await["attempts"][0]["summary"],
            "HTTP 500 Internal Server Error"
        );
        for words in ["łucja", "lucja"] {
            let found = site.json(&format!("leads list --search {words}")).await;
            assert_eq!(found.len(), 3, "{words}");
        }
        assert_eq!(site.json("rejected list").await.len(), 1);
        server.stop().await;
        assert_eq!(upgraded.sent(), ["pending /crm"]);
        assert_eq!(
            upgraded.sink.seen()[0].header("webhook-id"),
            "msg_a6af8697160015275adedaf3c10664ab"
        );
    }
}

async fn an_upgrade_keeps_verdicts_clients_and_deliveries(db: Db) {
    let upgraded = Upgraded::new(db).await;
    let _server = upgraded.start(3).await;
    upgraded.assert_has_the_leads_of_format_3().await;
    let site = &upgraded.site;
    assert_has(&site.cli_error("leads show expired").await, &["no lead"]);

    let back = "[forms.gone]\nsecret = 'gone'\ndeliver_to = ['slow']\n";
    site.write(
        "config/receiver.toml",
        site.read("config/receiver.toml") + back,
    );
    eventually("the undecided lead is routed", async || {
        upgraded.sent().contains(&"undecided /slow".to_owned())
    })
    .await;
}

async fn a_restored_backup_of_format_3_keeps_verdicts_clients_and_deliveries(db: Db) {
    let upgraded = Upgraded::new(db).await;
    StoreFile::of_format(&upgraded.site.path("old.db"), 3);
    upgraded.site.cli("restore old.db --yes").await;
    let server = upgraded.start_loaded().await;
    upgraded.assert_has_the_leads_of_format_3().await;
    server.stop().await;
    assert_eq!(upgraded.sent(), ["pending /crm"]);
}

async fn an_upgrade_keeps_problems_and_history_and_alerts_none_again(db: Db) {
    let upgraded = Upgraded::new(db).await;
    let server = upgraded.start(3).await;
    let site = &upgraded.site;
    let mut standing = vec![
        (
            "receiver_was_down",
            "No server was receiving from 2026-12-26",
        ),
        (
            "requests_refused",
            "Form contact has 1 refused request kept",
        ),
        ("requests_refused", "Form junk refused 1 request for good"),
        (
            "delivery_failed",
            "the last error was: HTTP 400 Bad Request",
        ),
        ("destination_backlog", "no form answers to the name `gone`"),
        ("lead_unrouted", "skipped 1 lead of form junk"),
        ("leads_held", "Form flood has 1 lead held"),
    ];
    // Another replica's failure stands. SQLite has one server, whose restart ends it.
    if db == Db::Postgres {
        standing.push(("reload_failed", "`server.mistake` is not a known key"));
    }
    let says = |line: &Value, (kind, words): (&str, &str)| {
        line["kind"] == kind && line["message"].as_str().unwrap().contains(words)
    };
    let status = site.json("status").await;
    assert_has(
        &site.cli("history").await,
        &[
            "Erased 1 lead",
            "The report of hotel for 2026-11 was sent",
            "Retention removed 1 lead of form brief",
            "The settings of form gone had a mistake",
        ],
    );

    // Once a new problem is alerted, the monitor has looked at the old ones too.
    site.post_as("desk", "guess", now(), &lead("new")).await;
    let alerts = || -> Vec<Value> { upgraded.ops.seen().iter().map(Seen::json).collect() };
    eventually("the new problem is alerted", async || {
        alerts()
            .iter()
            .any(|alert| says(alert, ("requests_refused", "Form desk")))
    })
    .await;
    server.stop().await;
    for problem in standing {
        assert!(status.iter().any(|line| says(line, problem)), "{problem:?}");
        assert!(
            !alerts().iter().any(|alert| says(alert, problem)),
            "{problem:?}"
        );
    }
}

async fn what_was_stored_before_an_upgrade_is_shown_in_polish(db: Db) {
    let mut upgraded = Upgraded::new(db).await;
    upgraded.site = upgraded.site.with("LANGUAGE", "pl");
    let _server = upgraded.start(3).await;
    let site = &upgraded.site;
    assert_has(
        &page(site, "/leads/5").await,
        &["pasuje do reguły spamu tego formularza"],
    );
    assert_lacks(&page(site, "/leads/7").await, &["is false"]);
    let first_page = page(site, "/").await;
    assert_has(
        &first_page,
        &[
            "ostatni błąd: HTTP 400 Bad Request",
            "nie pasuje żaden sekret",
            "brakuje nagłówka X-OctaForms-Signature",
        ],
    );
    assert_lacks(&first_page, &["header is missing", "no secret matches"]);
}

async fn junk_from_before_an_upgrade_is_released_only_to_where_it_was_stopped(db: Db) {
    let upgraded = Upgraded::new(db).await;
    let server = upgraded.start(3).await;
    for id in [
        "marked-sent",
        "by-hand",
        "marked-pending",
        "cancelled-held",
        "marked-held",
        "cancelled",
        "marked",
        "unmarked",
    ] {
        upgraded
            .site
            .cli(&format!("leads release --id {id} --yes"))
            .await;
        upgraded.is_sent(id).await;
        assert_eq!(upgraded.story(id).await["verdict"], "real", "{id}");
    }
    server.stop().await;
    assert_eq!(
        upgraded.sent(),
        [
            "cancelled /crm",
            "cancelled-held /shop",
            "marked /crm",
            "marked-held /shop",
            "marked-pending /slow",
            "pending /crm"
        ]
    );
}

async fn saved_progress_is_resumed_after_an_upgrade(db: Db) {
    let upgraded = Upgraded::new(db).await;
    let _server = upgraded.start(3).await;
    upgraded
        .site
        .cli("deliveries retry --destination hub")
        .await;
    upgraded.is_sent("halfway").await;
    let [note] = &upgraded.hubspot.seen()[..] else {
        panic!("the contact was made again");
    };
    assert_has(&note.uri, &["/notes"]);
    assert_has(&note.body, &["\"77\""]);
}

/// The server was killed while its store was locked. It had written to that store after the dump
/// was made, and only the spool can tell so.
async fn the_spool_of_a_killed_0_3_server_drains(db: Db) {
    let upgraded = Upgraded::new(db).await;
    let site = &upgraded.site;
    copy_folder(
        &project_file("tests/stores/3.spool"),
        &site.path("data/spool"),
    );
    let server = upgraded.start(3).await;
    upgraded.sink.wait_for(2).await;
    eventually("the spool is drained", async || {
        site.spool_files(".leads").is_empty() && site.json("rejected list").await.len() == 2
    })
    .await;
    eventually("the loss in its journal is reported", async || {
        site.cli("status")
            .await
            .contains("refused 1 request for good between 2027-01-02")
    })
    .await;
    site.problem("store_replaced").await;
    server.stop().await;
    assert_eq!(upgraded.sent(), ["pending /crm", "spooled /crm"]);
    assert!(site.spool_files(".damaged").is_empty());
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().flatten() {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}
