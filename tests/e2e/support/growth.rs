//! What an idle server asks of its database.

use std::time::Instant;

use super::{Db, Mock, Site, eventually, is_store_check, lead};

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
        site.reports_planned().await == 20
    })
    .await;
    site.configure_postgres("log_statement", "all").await;

    let postgres = site.postgres.as_ref().unwrap();
    let statements_at_check = async |check: usize| {
        let is_check = |statement: &&String| is_store_check(statement);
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
