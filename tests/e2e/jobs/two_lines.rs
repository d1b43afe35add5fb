//! A store and a copy that have parted: another installation's, or this one's from a later time.

use std::fs;

use super::backups::{copies, copies_reach};
use crate::console::pages::page;
use crate::support::*;

/// A new machine with the same `backup.url`, and with `file` as its store.
fn beside(site: &Site, file: Option<&str>) -> Site {
    let rest = format!("[backup]\nurl = '{}'", site.path("copies").display());
    let other = Site::with_form(Db::Sqlite, &["log"], &rest);
    if let Some(file) = file {
        other.write("data/leads.db", fs::read(site.path(file)).unwrap());
    }
    other
}

async fn copy_now(site: &Site) {
    let made = site.log().matches("made a backup").count();
    site.want_backup().await;
    copies_reach(site, made + 1).await;
}

async fn verdicts(site: &Site) -> Vec<String> {
    let mut all = Vec::new();
    for lead in site.json("leads list").await {
        let [id, verdict] = ["id", "verdict"].map(|key| lead[key].as_str().unwrap());
        all.push(format!("{id} {verdict}"));
    }
    all.sort();
    all
}

#[tokio::test]
async fn a_staging_machines_copy_erases_nothing_and_is_taken_only_by_name() {
    let production = Site::with_form(Db::Sqlite, &["log"], "[backup]\nurl = 'copies'");
    let server = production.start().await;
    copies_reach(&production, 1).await;
    production.accept(&lead("real")).await;
    production.cli("backup clone.db").await;
    let staging = beside(&production, Some("clone.db"));
    let on_staging = staging.start().await;
    staging.accept(&lead("trial")).await;
    staging.cli("leads erase --id real --yes").await;
    copies_reach(&staging, 1).await;
    on_staging.stop().await;
    let theirs = copies(&production).pop().unwrap();

    // No server has listed it yet: first beside a running one, then with none.
    production.cli("restore --yes").await;
    server.stop().await;
    production.cli("restore --yes").await;
    assert_eq!(verdicts(&production).await, ["real real"]);

    let server = production.start().await;
    assert_has(
        &production.problem("backup_shared").await,
        &["a place of its own"],
    );
    assert_lacks(&production.cli("status --json").await, &["store_replaced"]);
    production.cli("restore --yes").await;
    assert_eq!(verdicts(&production).await, ["real real"]);
    assert_has(
        &production.cli(&format!("restore {theirs} --yes")).await,
        &["are held"],
    );
    assert_eq!(verdicts(&production).await, ["real real", "trial held"]);
    production.cli("leads release --id trial --yes").await;
    production.deliveries_reach("delivered", 2).await;
    production.cli("dismiss backup_shared").await;
    copy_now(&production).await;
    assert_lacks(&production.cli("status --json").await, &["backup_shared"]);
    server.stop().await;
    assert!(copies(&production).contains(&theirs));

    let new = beside(&production, None);
    let ours = copies(&production).pop().unwrap();
    assert_has(&new.cli_error("restore --yes").await, &[&ours, &theirs]);
    new.cli(&format!("restore {ours} --yes")).await;
    new.cli("restore --yes").await;
    assert_eq!(verdicts(&new).await, ["real real", "trial real"]);
}

#[tokio::test]
async fn a_store_that_went_back_sends_only_new_leads_until_it_knows_the_later_decisions() {
    let crm = Mock::answering(200).await;
    let site = Site::new(Db::Sqlite, "");
    let configure = |keys: &str| {
        let hold = "hold_when = \"id == 'released'\"".to_owned();
        let rest = hold + &crm.as_destination("crm") + keys + "\n[backup]\nurl = 'copies'";
        site.configure_form(&["crm"], &rest);
    };
    configure("paused = true");
    let server = site.start().await;
    copies_reach(&site, 1).await;
    for id in ["cancelled", "erased", "junk", "released", "waiting"] {
        site.accept(&lead(id)).await;
    }
    site.deliveries_reach("held", 1).await;
    eventually("all are routed", async || {
        !site
            .cli("deliveries list --json")
            .await
            .contains("undecided")
    })
    .await;
    site.cli("backup earlier.db").await;
    site.cli("deliveries cancel --id cancelled --yes").await;
    site.cli("leads junk --id junk --yes").await;
    site.cli("leads release --id released --yes").await;
    site.cli("leads erase --id erased --yes").await;
    copies_reach(&site, 2).await;
    server.stop().await;
    fs::remove_dir_all(site.path("data")).unwrap();
    site.write("data/leads.db", fs::read(site.path("earlier.db")).unwrap());

    configure("");
    let _server = site.start().await;
    site.problem("store_replaced").await;
    site.accept(&lead("new")).await;
    site.deliveries_reach("delivered", 1).await;
    assert_eq!(crm.count(), 1);
    assert_has(&site.cli("restore").await, &["It would erase 1 lead"]);
    site.cli("restore --yes").await;
    site.deliveries_reach("delivered", 3).await;
    let mut sent = Vec::from_iter(crm.seen().iter().map(|seen| seen.json()["id"].to_string()));
    sent.sort();
    assert_eq!(sent.join(" ").replace('"', ""), "new released waiting");
    assert!(verdicts(&site).await.contains(&"junk junk".into()));
}

#[tokio::test]
async fn copies_restored_from_oldest_to_newest_end_as_the_newest_and_send_nothing_again() {
    let crm = Mock::answering(200).await;
    let rest = format!(
        "hold_when = 'true'{}{}",
        crm.as_destination("a"),
        crm.as_destination("b")
    );
    let lost = Site::with_form(Db::Sqlite, &["a", "b"], &rest);
    let server = lost.start().await;
    for id in ["junk", "resent", "twice"] {
        lost.accept(&lead(id)).await;
    }
    lost.deliveries_reach("held", 6).await;
    lost.cli("leads resend --to a --id junk --yes").await;
    lost.deliveries_reach("delivered", 1).await;
    lost.cli("leads junk --id resent --yes").await;
    lost.cli("backup 1.db").await;
    lost.cli("leads junk --id junk --id twice --yes").await;
    lost.cli("backup 2.db").await;
    lost.cli("leads resend --to a --id resent --id twice --yes")
        .await;
    lost.deliveries_reach("delivered", 3).await;
    lost.cli("backup 3.db").await;
    server.stop().await;

    let new = Site::with_form(Db::Sqlite, &["a", "b"], &rest);
    new.start().await.stop().await;
    for copy in ["1.db", "2.db", "3.db"] {
        let copy = lost.path(copy);
        new.cli_with(&["restore", copy.to_str().unwrap(), "--yes"])
            .await;
    }
    assert_eq!(verdicts(&new).await, verdicts(&lost).await);
    new.deliveries_reach("delivered", 3).await;
    new.deliveries_reach("cancelled", 3).await;
}

#[tokio::test]
async fn an_erasure_before_the_restore_is_not_called_complete_and_is_asked_for_again() {
    let lost = Site::with_form(Db::Sqlite, &["log"], "[backup]\nurl = 'copies'");
    let server = lost.start().await;
    copies_reach(&lost, 1).await;
    lost.accept(&lead_with(
        "1",
        serde_json::json!({"email": "ola@example.com"}),
    ))
    .await;
    copy_now(&lost).await;
    server.stop().await;
    let new = beside(&lost, None).with("ADMIN__PASSWORD", "sesame");
    let _server = new.start().await;
    new.problem("store_replaced").await;
    let add = "leads add --form contact --id 1 --field name=Ola";
    assert_has(&new.cli_error(add).await, &["restore first"]);
    let erase = "leads erase --person ola@example.com --yes";
    for command in [erase, "leads export --format csv --person ola@example.com"] {
        assert_has(&new.cli_error(command).await, &["may be incomplete"]);
    }
    let person = page(&new, "/person?person=ola@example.com").await;
    assert_has(&person, &["look this person up again"]);
    page(&new, "/leads/export?format=csv&person=ola@example.com").await;
    assert_has(&page(&new, "/leads").await, &["export this person again"]);
    assert_lacks(&new.cli("history --json").await, &["ola"]);
    assert_has(
        &new.cli("restore --yes").await,
        &["The erasure of 20", "Repeat it"],
    );
    assert_has(&new.cli(erase).await, &["Erased 1 lead"]);
}

#[tokio::test]
async fn a_restore_lets_a_shorter_retention_wait_for_its_day() {
    let lost = Site::with_form(Db::Sqlite, &[], "retention = '24 months'");
    let server = lost.start().await;
    lost.accept(&lead("1")).await;
    eventually("it is in force", async || {
        lost.retentions_in_force().await == 1
    })
    .await;
    lost.age_lead("1", 86_400_000).await;
    lost.cli("backup copy.db").await;
    server.stop().await;
    let new = Site::with_form(Db::Sqlite, &[], "retention = '24min'");
    let server = new.start().await;
    eventually("it is in force", async || {
        new.retentions_in_force().await == 1
    })
    .await;
    new.cli(&format!("restore {} --yes", lost.path("copy.db").display()))
        .await;
    new.reload(&server).await;
    assert_has(&new.problem("retention_shortened").await, &["1 lead"]);
    assert_eq!(new.leads_stored().await, 1);
}
