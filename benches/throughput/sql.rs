//! All of the benchmark's SQL, for what no request or command can do.

use crate::support::Site;

/// Does now what PostgreSQL would do by itself some minutes after a burst of writes.
pub async fn settle_postgres(site: &Site) {
    site.sql("VACUUM ANALYZE").await;
    site.sql("CHECKPOINT").await;
}

/// The process that starts all of PostgreSQL's others.
pub async fn postmaster(site: &Site) -> u32 {
    use sqlx::{Connection, PgConnection};

    let url = site.postgres.as_ref().unwrap().url();
    let mut connection = PgConnection::connect(&url).await.unwrap();
    let query = sqlx::query_scalar("SELECT pg_read_file('postmaster.pid')");
    let file: String = query.fetch_one(&mut connection).await.unwrap();
    file.lines().next().unwrap().parse().unwrap()
}

/// Spreads the leads evenly over the time before now, in their order.
pub async fn spread_leads(site: &Site, leads: usize, over_ms: usize) {
    let (now, apart) = (crate::support::now() * 1000, over_ms / leads);
    site.sql(&format!(
        "UPDATE leads SET received_at = {now} - ({leads} - number) * {apart};
         UPDATE clients SET since = {now} - {over_ms}"
    ))
    .await;
}

/// Plans every client's report, as a server that ran in that month would have.
pub async fn plan_reports(site: &Site, month: &str) {
    let insert =
        format!("INSERT INTO reports (client, month) SELECT stored_as, '{month}' FROM clients");
    site.sql(&insert).await;
}
