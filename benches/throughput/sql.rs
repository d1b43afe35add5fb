//! All of the benchmark's SQL, for what no request or command can do.

use crate::support::Site;

/// The leads are numbered from 1.
pub async fn fill_undecided(site: &Site, leads: u64) {
    site.fill("contact", 1..=leads, 1, "'(undecided)', 'pending', NULL")
        .await;
}

pub async fn fill_delivered(site: &Site, leads: u64, apart_ms: u64) {
    site.fill("contact", 1..=leads, apart_ms, "'crm', 'delivered', NULL")
        .await;
}

pub async fn is_screened(site: &Site, lead: u64) -> bool {
    site.count(&format!("screenings WHERE lead = {lead}")).await == 1
}

/// Nine leads in ten are delivered, and have an attempt.
pub async fn mark_delivered(site: &Site) {
    site.sql(
        "UPDATE deliveries SET state = 'delivered', attempts = 1, due_at = queued_at
         WHERE attempts = 0 AND lead % 10 > 0;
         INSERT INTO attempts (lead, destination, number, at, duration, outcome, summary, reply)
         SELECT lead, destination, 1, due_at, 1, 'delivered', 'HTTP 204', x''
         FROM deliveries WHERE state = 'delivered'",
    )
    .await;
}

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
