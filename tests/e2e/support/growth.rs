//! Large stores, and what an idle server asks of its database.

use std::ops::RangeInclusive;
use std::time::Instant;

use super::{Db, Mock, Site, eventually, lead, now};

impl Site {
    /// Adds leads of `form` with these numbers. The last comes now, and each other one `apart_ms`
    /// before the next. Each has a delivery, of which `delivery` gives the destination, the state and
    /// the error, in SQL.
    pub async fn fill(
        &self,
        form: &str,
        numbers: RangeInclusive<u64>,
        apart_ms: u64,
        delivery: &str,
    ) {
        let bytes = match self.postgres {
            Some(_) => "BYTEA",
            None => "BLOB",
        };
        let (first, last) = numbers.into_inner();
        let now = now() * 1000;
        let body = lead("NUMBER").replace("Kowalski", "Kowalski NUMBER");
        let search = "jan kowalski jan@example.com +48500600700 https://example.com/kontakt";
        self.sql(&format!(
            "BEGIN;
             UPDATE heartbeat SET indexed_up_to = {last};
             WITH RECURSIVE numbers (n) AS (
                 SELECT CAST({first} AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n < {last})
             INSERT INTO leads (number, form, id, received_at, search, folded, body)
             SELECT n, '{form}', CAST(CAST(n AS TEXT) AS {bytes}), {now} - ({last} - n) * {apart_ms},
                 CAST('{search}' AS {bytes}), CAST('48500600700' AS {bytes}),
                 CAST(replace('{body}', 'NUMBER', CAST(n AS TEXT)) AS {bytes})
             FROM numbers;
             INSERT INTO deliveries (lead, queued_at, destination, state, error)
             SELECT number, received_at, {delivery} FROM leads WHERE number BETWEEN {first} AND {last};
             COMMIT"
        ))
        .await;
        if self.postgres.is_some() {
            self.sql(&format!("SELECT setval('leads_number_seq', {last})"))
                .await;
        }
    }
}

/// The statements a second in PostgreSQL's own log, over this many checks of the store. The server has
/// clients with reports, a probe, many destinations, one of them down, and leads that wait.
pub async fn idle_statements(checks: usize) -> f64 {
    let down = Mock::answering(503).await;
    let site = Site::new(Db::Postgres, "");
    let mut rest = format!(
        "hold_when = 'fields.junk'\nexpect_every = '7d'{}
         [server]\npublic_url = '{}'
         [storage]\nretention = '90d'
         [delivery]\nretry_first = '1h'\nretry_max = '1h'
         [smtp]\nurl = 'smtp://127.0.0.1:{}'\nfrom = 'agency@example.com'\n",
        down.as_destination("crm"),
        site.url(""),
        super::free_port()
    );
    for number in 0..100 {
        rest += &format!("[destinations.idle{number}]\ntype = 'log'\n");
    }
    site.configure_form(&["crm"], &rest);
    for number in 0..20 {
        site.write(
            &format!("config/clients/client{number}.toml"),
            format!("report_to = ['boss@example.com']\n[forms.form{number}]\nsecret = 's{number}'"),
        );
    }
    let _server = site.start().await;
    site.accept(&super::lead_with("junk", serde_json::json!({"junk": true})))
        .await;
    for id in ["1", "2", "3", "4"] {
        site.accept(&lead(id)).await;
    }
    down.wait_for(3).await;
    site.deliveries_reach("held", 1).await;
    eventually("the reports are planned", async || {
        site.count("reports").await == 20
    })
    .await;
    site.sql("ALTER SYSTEM SET log_statement = 'all'").await;
    site.sql("SELECT pg_reload_conf()").await;

    let postgres = site.postgres.as_ref().unwrap();
    let statements_at_check = async |check: usize| {
        let is_check = |statement: &&String| statement.contains("UPDATE heartbeat SET at");
        eventually("the store is checked", async || {
            postgres.statements().iter().filter(is_check).count() >= check
        })
        .await;
        postgres.statements().len()
    };
    statements_at_check(2).await;
    let started = Instant::now();
    let before = postgres.statements().len();
    let after = statements_at_check(2 + checks).await;
    (after - before) as f64 / started.elapsed().as_secs_f64()
}
