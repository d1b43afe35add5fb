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

mod actions;
mod backup;
mod cli;
mod config;
mod console;
mod destination;
mod export;
mod faults;
mod health;
mod jobs;
mod lead;
mod monitor;
mod receive;
mod spool;
mod store;
mod support;
mod worker;
