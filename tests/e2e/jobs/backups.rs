//! The backups that a server makes by itself, in a folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::{
    Db, Site, StoreFile, assert_has, assert_lacks, eventually, lead, lead_with, now, run,
};

fn site(settings: &str) -> Site {
    let site = Site::new(Db::Sqlite, "");
    configure(&site, settings);
    site
}

fn configure(site: &Site, settings: &str) {
    site.configure_form(&["log"], &format!("[backup]\nurl = 'copies'\n{settings}"));
}

/// Oldest first.
pub(super) fn copies(site: &Site) -> Vec<String> {
    let files = fs::read_dir(site.path("copies")).into_iter().flatten();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<String> = names.collect();
    names.retain(|name| name.starts_with("leads-") && name.ends_with(".db.gz"));
    names.sort();
    names
}

/// Waits for one that is newer than all that are there now.
async fn next_copy(site: &Site) -> String {
    let before = copies(site).pop();
    eventually("another copy is made", async || copies(site).pop() > before).await;
    copies(site).pop().unwrap()
}

pub(super) async fn copies_reach(site: &Site, count: usize) -> Vec<String> {
    eventually("the copies are made", async || {
        site.log().matches("made a backup").count() >= count
    })
    .await;
    copies(site)
}

fn gunzip(site: &Site, copy: &str, to: &str) {
    let script = format!("gunzip < copies/{copy} > {to}");
    run(Command::new("sh")
        .args(["-c", &script])
        .current_dir(&site.folder));
}

async fn has_problem(site: &Site, kind: &str, subject: &str) -> bool {
    let lines = site.json("status").await;
    let mut problems = lines.iter();
    problems.any(|line| line["kind"] == kind && line["subject"] == subject)
}

/// Leaves one lead, and returns the copies, of which only the newest has it.
async fn run_once(site: &Site) -> Vec<String> {
    let server = site.start().await;
    copies_reach(site, 1).await;
    site.accept(&lead("before")).await;
    site.want_backup().await;
    let made = copies_reach(site, 2).await;
    server.stop().await;
    fs::remove_dir_all(site.path("data")).unwrap();
    made
}

#[tokio::test]
async fn a_copy_is_made_at_start_only_if_due_and_its_age_is_shown() {
    let site = site("").with("ADMIN__PASSWORD", "sesame");
    let server = site.start().await;
    let made = copies_reach(&site, 1).await;
    let file = fs::metadata(site.path("copies").join(&made[0])).unwrap();
    assert_eq!(file.permissions().mode() & 0o777, 0o600);
    assert!(!site.path("data/leads.db.outgoing").exists());
    assert_has(&site.cli("status").await, &["The newest backup is "]);
    let lines = site.json("status").await;
    let line = lines.iter().find(|line| line["type"] == "backup").unwrap();
    assert!(line["newestAt"].is_string(), "{line}");
    let page = crate::console::pages::page(&site, "/").await;
    assert_has(&page, &["The newest backup is "]);
    server.stop().await;

    site.abandon_backup().await;
    let server = site.start().await;
    eventually("the server has looked", async || {
        site.backups_being_tried().await == 0
    })
    .await;
    assert_eq!(copies(&site), made);
    server.stop().await;

    fs::remove_dir_all(site.path("copies")).unwrap();
    let _server = site.start().await;
    assert_eq!(copies_reach(&site, 2).await.len(), 1);
}

#[tokio::test]
async fn an_erasure_by_a_command_is_soon_in_a_copy() {
    let site = site("");
    let _server = site.start().await;
    copies_reach(&site, 1).await;
    site.accept(&lead("stays")).await;
    let fields = serde_json::json!({"name": "Zenobia Forgotten"});
    site.accept(&lead_with("goes", fields)).await;
    site.cli("leads erase --id goes --yes").await;
    let copy = copies_reach(&site, 2).await.pop().unwrap();
    gunzip(&site, &copy, "copy.db");
    assert_has(&site.read("copy.db"), &["Jan Kowalski"]);
    assert_lacks(&site.read("copy.db"), &["Zenobia"]);
    eventually("no further copy is wanted", async || {
        site.backups_wanted().await == 0
    })
    .await;
}

#[tokio::test]
async fn backups_follow_a_reload_and_rotate_only_what_they_wrote() {
    let site = Site::with_form(Db::Sqlite, &["log"], "");
    let server = site.start().await;
    assert_lacks(&site.cli("status --json").await, &["backup"]);
    assert_lacks(&site.cli("status --json").await, &["backup"]);
    site.write("copies/old.db.gz", "the operator's");
    configure(&site, "every = '1s'\nkeep = '1s'");
    site.reload(&server).await;
    let first = copies_reach(&site, 1).await.remove(0);
    eventually("the first copy expires", async || {
        !copies(&site).contains(&first)
    })
    .await;
    assert!(!copies(&site).is_empty());
    assert_eq!(site.read("copies/old.db.gz"), "the operator's");
}

#[tokio::test]
async fn a_failed_or_overdue_backup_is_a_problem_until_one_is_made() {
    let site = site("");
    site.write("copies", "a file where the folder should be");
    let server = site.start().await;
    site.logs("The last backup failed").await;
    let message = site.problem("backup_failing").await;
    assert_has(&message, &["The last backup failed", "copies"]);
    assert_has(&site.cli("status").await, &["There are no backups"]);
    site.remove("copies");
    site.becomes_well().await;
    assert_eq!(copies(&site).len(), 1);

    server.stop().await;
    configure(&site, "every = '1s'");
    let message = site.problem("backup_failing").await;
    assert_has(&message, &["No backup has been made for"]);
}

#[tokio::test]
async fn old_copies_make_room_even_while_no_new_one_can_be_written() {
    let site = site("");
    let server = site.start().await;
    copies_reach(&site, 1).await;
    site.want_backup().await;
    let made = copies_reach(&site, 2).await;
    server.stop().await;
    configure(&site, "every = '1ms'\nkeep = '1ms'");
    // A folder in the way of the copy fails it, as a full disk would.
    fs::create_dir(site.path("data/leads.db.outgoing")).unwrap();
    let _server = site.start().await;
    site.logs("the backup job failed").await;
    assert_eq!(copies(&site), made[1..]);
}

#[tokio::test]
async fn a_new_store_reports_the_old_ones_copies_and_removes_none() {
    let site = site("");
    let old = run_once(&site).await;
    configure(&site, "every = '1s'\nkeep = '1s'");
    let server = site.start().await;
    let message = site.problem("store_replaced").await;
    assert_has(&message, &["2 copies of another store", "`restore`"]);
    site.cli("dismiss store_replaced").await;
    server.stop().await;

    let _server = site.start().await;
    let own = next_copy(&site).await;
    eventually("its own copies rotate", async || {
        !copies(&site).contains(&own)
    })
    .await;
    assert!(!has_problem(&site, "store_replaced", "backup").await);
    assert_eq!(copies(&site)[..2], old);
}

#[tokio::test]
async fn status_does_not_call_a_new_store_well_before_its_server_has_listed_the_copies() {
    let site = site("");
    run_once(&site).await;
    site.configure_form(&["log"], "");
    let _server = site.start().await;
    configure(&site, "");
    eventually("the old copies are found", async || {
        assert!(!site.is_well().await);
        has_problem(&site, "store_replaced", "backup").await
    })
    .await;
}

#[tokio::test]
async fn the_old_stores_copies_expire_once_its_newest_is_restored_and_copied() {
    let site = site("");
    let old = run_once(&site).await;
    configure(&site, "keep = '1s'");
    let _server = site.start().await;
    copies_reach(&site, 3).await;
    site.cli(&format!("restore copies/{} --yes", old[0])).await;
    eventually("the restored copy expires", async || {
        !copies(&site).contains(&old[0])
    })
    .await;
    assert!(copies(&site).contains(&old[1]));
    assert!(has_problem(&site, "store_replaced", "backup").await);

    site.cli(&format!("restore copies/{} --yes", old[1])).await;
    assert!(!has_problem(&site, "store_replaced", "backup").await);
    eventually("the newest expires too", async || {
        !copies(&site).contains(&old[1])
    })
    .await;
    gunzip(&site, &copies(&site).pop().unwrap(), "copy.db");
    assert_has(&site.read("copy.db"), &["Jan Kowalski"]);
}

#[tokio::test]
async fn an_older_copy_put_in_place_does_not_rotate_out_the_newer_ones() {
    let site = site("");
    let old = run_once(&site).await;
    fs::create_dir(site.path("data")).unwrap();
    gunzip(&site, &old[0], "data/leads.db");
    configure(&site, "every = '1s'\nkeep = '1s'");
    let _server = site.start().await;
    let own = next_copy(&site).await;
    eventually("its own copies rotate", async || {
        !copies(&site).contains(&own)
    })
    .await;
    assert_eq!(copies(&site)[..2], old);
    assert!(has_problem(&site, "store_replaced", "backup").await);
}

#[tokio::test]
async fn a_cleared_request_does_not_return_from_the_spool_but_a_new_one_is_kept() {
    let site = Site::with_form(Db::Sqlite, &["log"], "");
    let _server = site.start().await;
    let body = lead("refused");
    let refuse = async || site.post_as("contact", "wrong", now(), &body).await;
    let lock = site.lock_leads().await;
    refuse().await;
    let spooled = run(Command::new("find")
        .arg(site.path("data/spool/refused"))
        .args(["-name", "*.refused"]));
    let spooled = std::path::Path::new(spooled.trim());
    let bytes = fs::read(spooled).unwrap();
    drop(lock);
    eventually("it is drained", async || !spooled.exists()).await;
    assert_eq!(site.requests_kept().await, 1);
    site.cli("rejected clear --yes").await;

    site.write("again", bytes);
    fs::rename(site.path("again"), spooled).unwrap();
    eventually("it is drained again", async || !spooled.exists()).await;
    assert_eq!(site.requests_kept().await, 0);
    refuse().await;
    eventually("it is kept", async || site.requests_kept().await == 1).await;
}

#[tokio::test]
async fn a_copy_has_the_leads_that_were_still_in_the_spool() {
    let site = Site::with_form(Db::Sqlite, &["log"], "");
    let server = site.start().await;
    site.accept(&lead("stored")).await;
    eventually("it is stored", async || site.leads_stored().await == 1).await;
    let lock = site.lock_leads().await;
    for id in 0..200 {
        site.accept(&lead(&id.to_string())).await;
    }
    drop(server);
    drop(lock);
    configure(&site, "");
    let _server = site.start().await;
    gunzip(&site, &copies_reach(&site, 1).await[0], "copy.db");
    assert_eq!(StoreFile::open(&site.path("copy.db")).leads_stored(), 201);
}
