//! The real binary, over real sockets, on real databases.
//!
//! Tests that need more than Rust are ignored; `scripts/test` installs what they need and runs
//! them.

#![allow(clippy::unwrap_used, reason = "a test stops at the first surprise")]

/// Runs each `async fn(Db)` on SQLite and on PostgreSQL.
macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn sqlite() {
                super::$test(crate::support::Db::Sqlite).await;
            }

            #[tokio::test]
            #[ignore = "needs PostgreSQL"]
            async fn postgres() {
                super::$test(crate::support::Db::Postgres).await;
            }
        }
    )*};
}

mod accessibility;
mod alerts;
mod backup_settings;
mod backups;
mod bad_replies;
mod buckets;
mod chats;
mod client_files;
mod client_wall;
mod configuration;
mod connections;
mod console;
mod crms;
mod damaged;
mod decisions;
mod destinations;
mod email;
mod erasure;
mod erasure_properties;
mod evidence;
mod faults;
mod graph;
mod growth;
mod heavy;
mod history;
mod holding;
mod installing;
mod junk;
mod lead_list;
mod leads;
mod mail_look;
mod mail_replies;
mod misdirected;
mod mistakes;
mod monitor;
mod monthly;
mod one_person;
mod outage;
mod overview;
mod people;
mod polish;
mod probe;
mod problems;
mod protocol;
mod proxies;
mod queue;
mod receiving;
mod recovery;
mod renaming;
mod replicas;
mod replies;
mod report_sheets;
mod reports;
mod restore;
mod review;
mod search;
mod sheets;
mod slips;
mod sources;
mod spool;
mod storage_faults;
mod store;
mod support;
mod teams_and_sms;
mod upgrade;
mod values;
