//! Mistakes in `[backup]`: each is named, and none stops receiving.

use crate::support::*;

const PUBLIC_KEY: &str = "age1ghxsama60ex8fmkvj220xq762ygpe3krfv75gn2l7t57xc0nlahss79f9s";
const BUCKET: &str = "url = 's3://leads/a'\nkey_id = 'id'\nsecret = 'hunter2'\n";

#[tokio::test]
async fn check_names_each_mistake_and_never_a_secret() {
    let site = Site::new(Db::Sqlite, "");
    let bucket = |rest: &str| format!("{BUCKET}{rest}");
    let folder = |rest: &str| format!("url = 'copies'\n{rest}");
    let url = |url: &str| format!("url = '{url}'");
    let wrong_url = "`backup.url` must be";
    for (table, expected) in [
        (String::new(), "`backup.url` is missing"),
        ("uri = 'copies'".into(), "`backup.uri` is not a known key"),
        (url("https://s3.example.com/leads"), wrong_url),
        (url("s3:/leads"), wrong_url),
        (url("s3://"), wrong_url),
        (url("s3://id:hunter2@leads"), wrong_url),
        (url("s3://leads/../a"), wrong_url),
        (url("backup@host:/copies"), wrong_url),
        (url("~/copies"), wrong_url),
        (folder("every = '0s'"), "`backup.every` must be longer"),
        (folder("keep = 7"), "`backup.keep` must be a duration"),
        (folder("secret = 'hunter2'"), "is only for a bucket"),
        (folder("encrypt_to = 'age1hunter2'"), "an age public key"),
        (
            folder("encrypt_to = 'AGE-SECRET-KEY-1hunter2'"),
            "a private key",
        ),
        (bucket(""), "`backup.endpoint` is missing"),
        (bucket("endpoint = 'http://s3.example.com'"), "clear text"),
        (
            bucket("endpoint = 'http://127.0.0.1.example.com'"),
            "clear text",
        ),
        (
            bucket("endpoint = 's3.example.com'"),
            "`backup.endpoint` must be",
        ),
        (
            bucket("endpoint = 'https://a:hunter2@s3.example.com'"),
            "no login",
        ),
        (
            bucket("region = 'EU (Frankfurt)'"),
            "`backup.region` must be",
        ),
        (
            url("s3://leads") + "\nregion = 'auto'",
            "`backup.key_id` is missing",
        ),
    ] {
        site.configure_form(&[], &format!("[backup]\n{table}"));
        let error = site.cli_error("check").await;
        assert_has(&error, &[expected]);
        assert_lacks(&error, &["hunter2"]);
    }
    for table in [
        folder(&format!("encrypt_to = ' {} '", PUBLIC_KEY.to_uppercase())),
        bucket("region = 'eu-central-1'"),
        bucket("endpoint = 'http://[::1]:9000'"),
        bucket("endpoint = 'http://LocalHost:9000/'"),
    ] {
        site.configure_form(&[], &format!("[backup]\n{table}"));
        assert_has(&site.cli("check").await, &["backs up to"]);
    }
}

#[tokio::test]
async fn other_stores_than_sqlite_are_told_what_to_use_instead() {
    for (url, instead) in [("memory", "SQLite"), ("postgres://127.0.0.1/x", "pg_dump")] {
        let site = Site::with_form(Db::Sqlite, &[], "[backup]\nurl = 'copies'");
        let error = site.with("STORAGE__URL", url).cli_error("check").await;
        assert_has(&error, &["`backup`", instead]);
    }
}

#[tokio::test]
async fn a_mistake_stops_only_the_backups_and_a_reload_keeps_the_earlier_settings() {
    let site = Site::with_form(Db::Sqlite, &[], "[backup]\nurl = 'copies'\nevery = 'often'");
    let server = site.start().await;
    site.accept(&lead("1")).await;
    assert_has(&site.problem("config_mistake").await, &["backup.every"]);
    assert!(!site.path("copies").exists());

    site.configure_form(&[], "[backup]\nurl = 'copies'\nevery = '1s'");
    site.reload(&server).await;
    site.configure_form(&[], "[backup]\nurl = 'copies'\nevery = 'often'");
    site.reload(&server).await;
    let copies = || site.path("copies").read_dir().map_or(0, Iterator::count);
    let before = copies();
    eventually("copies are still made", async || copies() > before + 1).await;
}

#[tokio::test]
async fn a_restore_that_finds_no_copies_says_why_and_creates_no_store() {
    for (table, expected) in [
        ("", "no [backup] table"),
        ("[backup]\nuri = 'copies'", "`backup.uri`"),
        ("[backup]\nurl = 'mistyped'", "no copies at mistyped"),
    ] {
        let site = Site::with_form(Db::Sqlite, &[], table);
        assert_has(&site.cli_error("restore --yes").await, &[expected]);
        assert!(!site.path("data/leads.db").exists());
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_copies_of_a_sqlite_store_are_restored_into_postgresql() {
    let old = Site::with_form(Db::Sqlite, &[], "");
    let server = old.start().await;
    old.accept(&lead("1")).await;
    old.becomes_well().await;
    let table = format!("[backup]\nurl = {:?}", old.path("copies"));
    old.configure_form(&[], &table);
    old.reload(&server).await;
    let new = Site::with_form(Db::Postgres, &[], &table);
    eventually("there is a copy", async || {
        new.output(&["restore"]).await.status.success()
    })
    .await;
    new.cli("restore --yes").await;
    assert_eq!(new.leads_stored().await, 1);
}
