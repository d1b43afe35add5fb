//! The figures behind `status`, the console and the alerts. Each reads an index and no lead.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use super::row::from_row;
use super::sql::{Sql, sql};
use super::{State, Store};

use crate::name::Name;

#[derive(Default)]
pub struct DestinationHealth {
    /// Set only while deliveries are waiting on the destination.
    pub failing_since: Option<Timestamp>,
    /// Whether a delivery has succeeded since the last failure that was worth retrying.
    pub has_recovered: bool,
    pub last_error: Option<String>,
    pub last_error_at: Option<Timestamp>,
}

struct NamedCount {
    name: Name,
    count: i64,
}

from_row!(NamedCount { name, count });

struct DestinationRow {
    name: Name,
    failing_since: Option<Timestamp>,
    last_error: Option<String>,
    last_error_at: Option<Timestamp>,
}

from_row!(DestinationRow {
    name,
    failing_since,
    last_error,
    last_error_at
});

impl Store {
    /// The form's leads in each span from one bound to the next.
    pub async fn count_leads(&self, form: &Name, bounds: &[Timestamp]) -> Result<Vec<i64>> {
        let spans = bounds
            .array_windows()
            .map(|&[from, to]| [from.into(), to.into()]);
        let count = "SELECT COUNT(*) FROM leads WHERE body IS NOT NULL AND form = $1
                     AND received_at >= since AND received_at < until";
        let query = sql!("WITH spans (since, until)")
            .nest(" AS ", sql!("").values(spans))
            .nest(" SELECT ", sql!(count, form))
            .then(" FROM spans ORDER BY since");
        self.read(query).await
    }

    /// When a server last showed that it can write.
    pub async fn last_heartbeat(&self) -> Result<Timestamp> {
        Ok(self
            .read(sql!("SELECT at FROM heartbeat"))
            .await?
            .pop()
            .unwrap_or_default())
    }

    /// For each destination with deliveries in `state`: how many there are.
    pub async fn count_deliveries(&self, state: State) -> Result<HashMap<Name, i64>> {
        // Stepping from name to name and counting each range is much faster than GROUP BY.
        let query = "WITH RECURSIVE found (name) AS (
                         SELECT MIN(destination) FROM deliveries WHERE state = $1
                         UNION ALL
                         SELECT (SELECT MIN(destination) FROM deliveries WHERE state = $1 AND \
                     destination > name)
                         FROM found WHERE name IS NOT NULL)
                     SELECT name, (SELECT COUNT(*) FROM deliveries WHERE state = $1 AND \
                     destination = name) AS count
                     FROM found WHERE name IS NOT NULL";
        self.counts_by_name(sql!(query, state.as_str())).await
    }

    pub async fn oldest_pending(&self, destination: &Name) -> Result<Option<Timestamp>> {
        let pending = "SELECT MIN(queued_at) AS at FROM deliveries WHERE state = 'pending' AND \
                       destination = $1";
        let query = format!(
            "SELECT MIN(at) FROM ({pending} AND due_at = 0 UNION ALL {pending} AND due_at > 0) AS \
             halves"
        );
        Ok(self.read(sql!(query, destination)).await?.pop().flatten())
    }

    pub async fn destination_health(&self) -> Result<HashMap<Name, DestinationHealth>> {
        let query = "SELECT name, failing_since, last_error, last_error_at FROM destinations";
        let mut health = HashMap::new();
        for row in self.read::<DestinationRow>(sql!(query)).await? {
            // An outage that outlived its backlog counts afresh from the next lead.
            let failing_since = match row.failing_since {
                Some(since) => self
                    .oldest_pending(&row.name)
                    .await?
                    .map(|oldest| oldest.max(since)),
                None => None,
            };
            let destination = DestinationHealth {
                failing_since,
                has_recovered: row.failing_since.is_none(),
                last_error: row.last_error,
                last_error_at: row.last_error_at,
            };
            health.insert(row.name, destination);
        }
        Ok(health)
    }

    /// Kept requests by the form in their URL.
    pub async fn count_rejected(&self) -> Result<HashMap<Name, i64>> {
        let query = "SELECT form AS name, COUNT(*) AS count FROM rejected GROUP BY form";
        self.counts_by_name(sql!(query)).await
    }

    async fn counts_by_name(&self, query: Sql) -> Result<HashMap<Name, i64>> {
        let rows: Vec<NamedCount> = self.read(query).await?;
        Ok(rows.into_iter().map(|row| (row.name, row.count)).collect())
    }
}
