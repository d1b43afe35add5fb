//! The incidents' rows, and the history that they make.

use anyhow::Result;
use jiff::Timestamp;
use serde_json::json;

use crate::problem::incident::{Event, Incident, one_for_each_event};
use crate::problem::ledger::{Case, Told};
use crate::store::Store;
use crate::store::db::connections::Transaction;
use crate::store::db::row::{FromRow, Row};
use crate::store::db::sql::{Sql, sql};

/// Empty if the row is damaged, which must not hide the others.
struct Stored(Option<(Incident, Option<Told>)>);

impl FromRow for Stored {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let mut read = || -> Result<_> {
            let incident = Incident {
                event: serde_json::from_str(&row.take::<String>("event")?)?,
                subject: row.take("subject")?,
                noticed_at: row.take("noticed_at")?,
                since: row.take("since")?,
                until: row.take("until")?,
                count: row.take("count")?,
                requests: row.take("requests")?,
                forms: serde_json::from_str(&row.take::<String>("forms")?)?,
                clients: serde_json::from_str(&row.take::<String>("clients")?)?,
                outcome: row.take("outcome")?,
            };
            let told: Option<String> = row.take("told")?;
            Ok((incident, told.and_then(|it| serde_json::from_str(&it).ok())))
        };
        Ok(Self(read().ok()))
    }
}

impl Store {
    /// Newest first.
    pub async fn history(
        &self,
        since: Option<Timestamp>,
        limit: Option<usize>,
    ) -> Result<Vec<Incident>> {
        let query = sql!("SELECT * FROM incidents WHERE is_over = 1")
            .filter(" AND until >= ", since)
            .then(" ORDER BY until DESC, kind, subject")
            .filter(" LIMIT ", limit);
        let rows: Vec<Stored> = self.read(query).await?;
        let incidents = rows.into_iter().filter_map(|row| Some(row.0?.0));
        Ok(one_for_each_event(incidents.collect()))
    }

    pub(super) async fn cases(&self) -> Result<Vec<Case>> {
        let query = "SELECT * FROM incidents WHERE told IS NOT NULL ORDER BY noticed_at";
        let rows: Vec<Stored> = self.read(sql!(query)).await?;
        let case =
            |(incident, told): (Incident, Option<Told>)| told.map(|told| Case { incident, told });
        Ok(rows.into_iter().filter_map(|row| case(row.0?)).collect())
    }

    /// An incident that is there already stays as it is.
    pub async fn add_to_history(&self, incidents: &[Incident]) -> Result<()> {
        let mut tx = self.begin().await?;
        for incident in incidents {
            add(&mut tx, incident).await?;
        }
        tx.commit().await
    }
}

pub(in crate::store) async fn add(tx: &mut Transaction<'_>, incident: &Incident) -> Result<()> {
    tx.run(insert(incident, None).then("NOTHING")).await?;
    trim(tx, &incident.event).await
}

/// Adds the counts to those of the incident with the same key, for work that is done in batches.
pub(in crate::store) async fn add_up(tx: &mut Transaction<'_>, incident: &Incident) -> Result<()> {
    if incident.count == 0 && incident.requests == 0 {
        return Ok(());
    }
    let add = "UPDATE SET until = excluded.until, count = incidents.count + excluded.count,
                          requests = incidents.requests + excluded.requests
               RETURNING count";
    let counts: Vec<i64> = tx.fetch(insert(incident, None).then(add)).await?;
    if counts == [incident.count] {
        trim(tx, &incident.event).await?;
    }
    Ok(())
}

pub(super) fn upsert(incident: &Incident, told: Option<&Told>) -> Sql {
    insert(incident, told).then(
        "UPDATE SET since = $4, until = $5, count = $6, event = $8, forms = $9, clients = $10,
                    is_over = $11, outcome = $12, told = $13",
    )
}

/// It goes on with what to do if the incident is known.
fn insert(incident: &Incident, told: Option<&Told>) -> Sql {
    let insert = "INSERT INTO incidents (kind, subject, noticed_at, since, until, count, requests,
                      event, forms, clients, is_over, outcome, told)
                  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
                  ON CONFLICT (kind, subject, noticed_at) DO ";
    sql!(
        insert,
        incident.event.kind(),
        incident.subject.as_str(),
        incident.noticed_at,
        incident.since,
        incident.until,
        incident.count,
        incident.requests,
        &*json!(incident.event).to_string(),
        &*json!(incident.forms).to_string(),
        &*json!(incident.clients).to_string(),
        told.is_none() || incident.outcome.is_some(),
        incident.outcome,
        told.map(|told| json!(told).to_string()).as_deref()
    )
}

/// What is left of it is its entry in the history, if it has one.
pub(super) fn stop_following(incident: &Incident) -> Sql {
    let statement = match incident.outcome {
        Some(_) => "UPDATE incidents SET told = NULL",
        None => "DELETE FROM incidents",
    };
    sql!(statement)
        .bind(" WHERE kind = ", incident.event.kind())
        .bind(" AND subject = ", incident.subject.as_str())
        .bind(" AND noticed_at = ", incident.noticed_at)
}

pub(super) async fn trim(tx: &mut Transaction<'_>, event: &Event) -> Result<()> {
    let Some(bound) = event.bound() else {
        return Ok(());
    };
    for (group, most) in [("subject", bound.of_subject), ("kind", bound.of_kind)] {
        let delete = format!(
            "DELETE FROM incidents WHERE kind = $1 AND told IS NULL AND (subject, noticed_at) IN (
                 SELECT subject, noticed_at FROM (
                     SELECT subject, noticed_at,
                            ROW_NUMBER() OVER (PARTITION BY {group} ORDER BY noticed_at DESC) AS place
                     FROM incidents WHERE kind = $1 AND is_over = 1) AS ranked
                 WHERE place > $2)"
        );
        tx.run(sql!(delete, event.kind(), most)).await?;
    }
    Ok(())
}
