//! A database file that is deleted, replaced, damaged, or on a disk that hangs.

use std::fs;
use std::os::unix::fs::FileExt;

use futures_util::future::join_all;

use crate::support::*;

#[tokio::test]
async fn leads_that_come_after_the_file_was_deleted_or_replaced_are_there_after_a_kill() {
    let mishaps = [
        ("rm data/leads.db", 0),
        ("rm data/leads.db*", 0),
        ("rm -r data", 0),
        (": > data/leads.db", 0),
        ("mv copy.db data/leads.db", 1),
        ("cp copy.db data/leads.db", 1),
        ("rm data/leads.db* && cp copy.db data/leads.db", 1),
        ("rm data/leads.db-wal", 2),
    ];
    let try_one = async |(mishap, earlier_leads): (&str, i64)| {
        let ops = Mock::answering(200).await;
        let site = Site::with_form(Db::Sqlite, &[], &ops.as_alerts());
        let server = site.start().await;
        site.accept(&lead("in the backup")).await;
        site.cli("backup copy.db").await;
        site.accept(&lead("after the backup")).await;
        run(site.command("sh").args(["-c", mishap]));
        for id in 0..20 {
            site.accept(&lead(&id.to_string())).await;
        }
        assert_has(
            &ops.alert("store_replaced").await,
            &["deleted", "OctaForms panel"],
        );
        let again = site.post(&lead("after the backup")).await;
        assert_eq!(again.0, 200, "{mishap}");
        site.problem("store_replaced").await;
        drop(server);

        let _server = site.start().await;
        let expected = 20 + (earlier_leads + 1).min(2);
        eventually(mishap, async || site.leads_stored().await == expected).await;
        assert!(site.file().is_whole());
    };
    futures_util::future::join_all(mishaps.map(try_one)).await;
}

#[tokio::test]
async fn a_spool_folder_that_is_deleted_is_made_anew_and_reported() {
    let ops = Mock::answering(200).await;
    let site = Site::with_form(Db::Sqlite, &[], &ops.as_alerts());
    let _server = site.start().await;
    let lock = site.lock_leads().await;
    site.accept(&lead("gone")).await;
    fs::remove_dir_all(site.path("data/spool")).unwrap();
    site.accept(&lead("later")).await;
    assert_eq!(site.spool_files(".leads").len(), 1);
    drop(lock);
    assert_has(&ops.alert("store_replaced").await, &["spool"]);
    eventually("it is stored", async || {
        site.output(&["leads", "show", "later"])
            .await
            .status
            .success()
    })
    .await;
}

#[tokio::test]
async fn a_server_starts_and_receives_on_a_store_that_is_locked_or_no_database() {
    let locked = Site::with_form(Db::Sqlite, &["log"], "");
    locked.start().await.stop().await;
    let lock = locked.lock_leads().await;
    let _server = locked.start().await;
    locked.accept(&lead("1")).await;
    locked.logs("locked by another program").await;
    drop(lock);
    locked.deliveries_reach("delivered", 1).await;

    let damaged = Site::with_form(Db::Sqlite, &["log"], "");
    damaged.write("data/leads.db", "This is no database. ".repeat(100));
    let _server = damaged.start().await;
    damaged.accept(&lead("1")).await;
    assert_has(&damaged.cli("status").await, &["damaged", "1 lead"]);
    damaged.remove("data/leads.db");
    eventually("it has drained", async || {
        damaged.spool_files(".leads").is_empty()
    })
    .await;
    damaged.deliveries_reach("delivered", 1).await;
}

#[tokio::test]
async fn a_damaged_page_is_named_in_an_alert_and_in_status() {
    let ops = Mock::answering(200).await;
    let site = Site::with_form(Db::Sqlite, &["log"], &ops.as_alerts());
    site.start().await.stop().await;
    let offset = site.file().offset_of(part::ATTEMPTS);
    let file = fs::File::options()
        .write(true)
        .open(site.path("data/leads.db"))
        .unwrap();
    file.write_all_at(&[0xff; 64], offset.into()).unwrap();
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    assert_has(&ops.alert("store_damaged").await, &["damaged", "malformed"]);
    assert_has(&site.problem("store_damaged").await, &["`restore FILE`"]);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux")]
async fn a_disk_that_hangs_is_named_in_an_alert() {
    let ops = Mock::answering(200).await;
    let site = Site::with_form(Db::Sqlite, &[], &ops.as_alerts()).with_disk_shim();
    let _server = site.start().await;
    site.write("sync-hangs", "");
    assert_has(&ops.alert("store_unavailable").await, &["the disk hangs"]);
    eventually("it is not ready", async || !site.is_ready().await).await;
    site.remove("sync-hangs");
    site.accept(&lead("1")).await;
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux")]
async fn syncs_that_outlast_a_lease_repeat_no_delivery() {
    let slow = "[destinations.run]\ntype = 'command'\ntimeout = '2s'
                run = ['sh', '-c', 'cat >> got; sleep 1.5; rm -f sync-slow']";
    let site =
        Site::with_form(Db::Sqlite, &["run"], &format!("{slow}\npaused = true")).with_disk_shim();
    let server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("pending", 1).await;
    site.write("sync-slow", "");
    site.configure_form(&["run"], slow);
    server.0.signal(rustix::process::Signal::HUP);
    site.deliveries_reach("delivered", 1).await;
    assert_eq!(site.read("got").lines().count(), 1);
}

#[tokio::test]
async fn health_checks_write_nothing() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    let heartbeat = || site.last_store_check();
    let first = heartbeat();
    eventually("the server has probed by itself", async || {
        assert!(site.is_ready().await);
        heartbeat() != first
    })
    .await;
    assert!(heartbeat() - first >= 2500);
}

#[tokio::test]
async fn the_number_of_a_forgotten_lead_is_not_used_again() {
    let rest = "retention = '1s'\n[storage]\ndedupe_ttl = '1s'";
    let site = Site::with_form(Db::Sqlite, &[], rest);
    let _server = site.start().await;
    site.accept(&lead("first")).await;
    eventually("nothing is left of it", async || {
        site.ids_remembered().await == 0
    })
    .await;
    site.accept(&lead("second")).await;
    assert_eq!(site.leads_numbered(1).await, 0);
}

/// `kill -9` leaves the page cache alone, so only the order of system calls speaks for power loss.
#[tokio::test]
#[ignore = "needs strace"]
async fn the_sync_has_finished_before_the_200_is_written() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let mut strace = site.command("strace");
    // With -D the server is our child, and the tracer ends with it.
    strace.args([
        "-D",
        "-f",
        "-y",
        "-s",
        "5000",
        "-o",
        "trace",
        "-e",
        "trace=pwrite64,fsync,fdatasync,write,sendto,writev",
    ]);
    let server = site
        .ready(site.spawn(strace.arg(env!("CARGO_BIN_EXE_octaforms-receiver"))))
        .await;
    // Until the store is open, leads go to the spool.
    site.accept(&lead("first")).await;
    eventually("the store is open", async || {
        site.spool_files(".leads").is_empty()
    })
    .await;
    let ids: Vec<String> = (10..40).map(|n| format!("traced-{n}")).collect();
    join_all(ids.iter().map(async |id| site.accept(&lead(id)).await)).await;
    server.stop().await;
    eventually("the trace is whole", async || {
        site.read("trace").contains("stopped")
    })
    .await;

    let trace = site.read("trace");
    let calls: Vec<&str> = trace.lines().collect();
    let after = |from: usize, parts: &[&str]| {
        from + calls[from..]
            .iter()
            .position(|call| parts.iter().all(|part| call.contains(part)))
            .unwrap()
    };
    for id in &ids {
        let written = after(0, &["pwrite64(", "leads.db-wal>", id]);
        let sync_began = after(written, &["sync(", "leads.db-wal>"]);
        let thread = calls[sync_began].split(' ').next().unwrap();
        let synced = after(sync_began, &[&format!("{thread} "), "sync", "= 0"]);
        assert!(
            synced < after(0, &["HTTP/1.1 200", id]),
            "{id} was answered before its sync ended"
        );
    }
}
