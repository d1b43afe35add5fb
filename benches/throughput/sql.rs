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
