//! The figures behind `status`, the console and the alerts. Each reads an index and no lead.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::sql::sql;
use super::{State, Store};
use crate::config::Form;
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RefusalCount {
    pub form: Name,
    pub reason: String,
    pub count: i64,
    pub last_at: Timestamp,
}

impl Store {
    /// The form's leads in each span from one bound to the next.
    pub async fn count_leads(&self, form: &Name, bounds: &[Timestamp]) -> Result<Vec<i64>> {
        let spans = bounds
            .array_windows()
            .map(|&[from, to]| [from.into(), to.into()]);
        let query = sql!("WITH spans (since, until) AS (")
            .values(spans)
            .bind(
                ") SELECT (SELECT COUNT(*) FROM leads WHERE body IS NOT NULL AND form = ",
                form,
            )
            .then(" AND received_at >= since AND received_at < until) FROM spans ORDER BY since");
        self.read(query).await
    }

    /// The time of the form's newest stored lead, and the time since which it has been silent.
    pub async fn last_heard(&self, form: &Name) -> Result<(Option<Timestamp>, Option<Timestamp>)> {
        let query =
            "SELECT (SELECT MAX(received_at) FROM leads WHERE body IS NOT NULL AND form = $1),
                            (SELECT heard_at FROM forms WHERE name = $1)";
        let (last, heard): (Option<Timestamp>, _) = self
            .read(sql!(query, form))
            .await?
            .pop()
            .unwrap_or_default();
        Ok((last, last.max(heard)))
    }

    /// When a server last showed that it can write.
    pub async fn last_heartbeat(&self) -> Result<Timestamp> {
        Ok(self
            .read(sql!("SELECT at FROM heartbeat"))
            .await?
            .pop()
            .unwrap_or_default())
    }

    /// Starts the silence of forms that are new, and notes each one's own retention.
    pub async fn register_forms(&self, forms: &[&Form]) -> Result<()> {
        let now = Timestamp::now();
        for batch in forms.chunks(500) {
            let rows = batch
                .iter()
                .map(|form| [(&form.name).into(), now.into(), form.retention.into()]);
            let insert = sql!("INSERT INTO forms (name, heard_at, retention)").values(rows);
            self.write(
                insert.then(" ON CONFLICT (name) DO UPDATE SET retention = excluded.retention"),
            )
            .await?;
        }
        Ok(())
    }

    pub async fn last_retention(&self, form: &Name) -> Result<Option<Duration>> {
        Ok(self
            .read(sql!("SELECT retention FROM forms WHERE name = $1", form))
            .await?
            .pop()
            .flatten())
    }

    /// For each destination with deliveries in `state`: how many there are.
    pub async fn count_deliveries(&self, state: State) -> Result<HashMap<Name, i64>> {
        // Stepping from name to name and counting each range is much faster than GROUP BY.
        let query = "WITH RECURSIVE found (name) AS (
                         SELECT MIN(destination) FROM deliveries WHERE state = $1
                         UNION ALL
                         SELECT (SELECT MIN(destination) FROM deliveries WHERE state = $1 AND destination > name)
                         FROM found WHERE name IS NOT NULL)
                     SELECT name, (SELECT COUNT(*) FROM deliveries WHERE state = $1 AND destination = name)
                     FROM found WHERE name IS NOT NULL";
        Ok(self
            .read(sql!(query, state.as_str()))
            .await?
            .into_iter()
            .collect())
    }

    pub async fn oldest_pending(&self, destination: &Name) -> Result<Option<Timestamp>> {
        let pending = "SELECT MIN(queued_at) AS at FROM deliveries WHERE state = 'pending' AND destination = $1";
        let query = format!(
            "SELECT MIN(at) FROM ({pending} AND due_at = 0 UNION ALL {pending} AND due_at > 0) AS halves"
        );
        Ok(self.read(sql!(query, destination)).await?.pop().flatten())
    }

    pub async fn destination_health(&self) -> Result<HashMap<Name, DestinationHealth>> {
        let rows = self
            .read(sql!(
                "SELECT name, failing_since, last_error, last_error_at FROM destinations"
            ))
            .await?;
        let mut health = HashMap::new();
        for (name, since, last_error, last_error_at) in rows {
            // An outage that outlived its backlog counts afresh from the next lead.
            let failing_since = match since {
                Some(since) => self
                    .oldest_pending(&name)
                    .await?
                    .map(|oldest| oldest.max(since)),
                None => None,
            };
            let has_recovered = since.is_none();
            health.insert(
                name,
                DestinationHealth {
                    failing_since,
                    has_recovered,
                    last_error,
                    last_error_at,
                },
            );
        }
        Ok(health)
    }

    /// Kept requests by the form in their URL.
    pub async fn count_rejected(&self) -> Result<HashMap<Name, i64>> {
        Ok(self
            .read(sql!("SELECT form, COUNT(*) FROM rejected GROUP BY form"))
            .await?
            .into_iter()
            .collect())
    }

    /// The refusals of which nothing but a count is kept.
    pub async fn refusal_counts(&self) -> Result<Vec<RefusalCount>> {
        let rows = self
            .read(sql!(
                "SELECT bucket, reason, count, last_at FROM refusals ORDER BY bucket, reason"
            ))
            .await?;
        let count = |(form, reason, count, last_at)| RefusalCount {
            form,
            reason,
            count,
            last_at,
        };
        Ok(rows.into_iter().map(count).collect())
    }

    /// `counts` must be sorted, so that replicas take their locks in one order.
    pub async fn add_refusal_counts(&self, counts: &[RefusalCount]) -> Result<()> {
        let rows = counts.iter().map(|new| {
            [
                (&new.form).into(),
                new.reason.as_str().into(),
                new.count.into(),
                new.last_at.into(),
            ]
        });
        let upsert = sql!("INSERT INTO refusals (bucket, reason, count, last_at)").values(rows).then(
            " ON CONFLICT (bucket, reason) DO UPDATE SET count = refusals.count + excluded.count, last_at = excluded.last_at",
        );
        self.write(upsert).await.map(drop)
    }
}
