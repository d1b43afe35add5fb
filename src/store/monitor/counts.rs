//! The figures behind `status`, the console and the alerts. Most read an index only.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use crate::store::db::row::from_row;
use crate::store::db::sql::sql;
use crate::store::leads::clients::LEAD_CLIENT;
use crate::store::leads::verdict::verdict;
use crate::store::{LeadFilter, State, Store};
use crate::support::name::Name;

/// The deliveries of one form and client to one destination.
pub struct DeliveryGroup {
    pub destination: Name,
    pub form: Name,
    pub client: Option<Name>,
    pub count: i64,
}

from_row!(DeliveryGroup {
    destination,
    form,
    client,
    count
});

/// Reads [`DeliveryGroup`]s, by its first three columns. A condition must follow.
pub(in crate::store) fn select_groups() -> String {
    format!(
        "SELECT destination, (SELECT form FROM leads WHERE number = lead) AS form,
             (SELECT {LEAD_CLIENT} FROM leads WHERE number = lead) AS client, COUNT(*) AS count
         FROM deliveries WHERE"
    )
}

pub struct StateCount {
    pub destination: Name,
    pub state: State,
    pub count: i64,
}

from_row!(StateCount {
    destination,
    state,
    count
});

struct NamedCount {
    name: Name,
    count: i64,
}

from_row!(NamedCount { name, count });

struct SpanCount {
    form: Name,
    span: i64,
    count: i64,
}

from_row!(SpanCount { form, span, count });

impl Store {
    /// The held and junk leads of each form in each span, by the index of the span's start.
    /// `starts` ascend, and must not be empty.
    pub async fn count_held_and_junk(
        &self,
        clients: &[Name],
        starts: &[Timestamp],
    ) -> Result<HashMap<(Name, i64), i64>> {
        let mut query = sql!("SELECT form, COUNT(*) AS count, CAST(CASE");
        for (span, &start) in starts.iter().enumerate().rev() {
            query = query.bind(" WHEN received_at >= ", start);
            query = query.then(&format!(" THEN {span}"));
        }
        let since = starts.first().copied();
        // A lead is queued and marked after it arrives, so no earlier one has to be looked up.
        let candidates = "SELECT lead FROM deliveries
                          WHERE state IN ('held', 'cancelled') AND queued_at >= $1
                          UNION SELECT lead FROM junk WHERE at >= $1";
        let is_not_real = format!(" AND {} <> 'real' AND received_at >= ", verdict());
        let query = query
            .then(" END AS BIGINT) AS span FROM leads")
            .nest(" WHERE number IN ", sql!(candidates, since))
            .bind(&is_not_real, since);
        let query = LeadFilter::default().within(clients).narrow(query);
        let rows: Vec<SpanCount> = self.read(query.then(" GROUP BY 1, 3")).await?;
        let rows = rows.into_iter();
        Ok(rows.map(|row| ((row.form, row.span), row.count)).collect())
    }

    /// The form's leads in each span from one bound to the next. Without `clients` it reads only an
    /// index, so they are best given only for a name that others have had too.
    pub async fn count_leads(
        &self,
        form: &Name,
        clients: &[Name],
        bounds: &[Timestamp],
    ) -> Result<Vec<i64>> {
        let spans = bounds
            .array_windows()
            .map(|&[from, to]| [from.into(), to.into()]);
        let count = "SELECT COUNT(*) FROM leads WHERE body IS NOT NULL AND form = $1
                     AND received_at >= since AND received_at < until";
        let count = LeadFilter::default()
            .within(clients)
            .narrow(sql!(count, form));
        let query = sql!("WITH spans (since, until)")
            .nest(" AS ", sql!("").values(spans))
            .nest(" SELECT ", count)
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
        let rows: Vec<NamedCount> = self.read(sql!(query, state.as_str())).await?;
        Ok(rows.into_iter().map(|row| (row.name, row.count)).collect())
    }

    /// Reads each of the clients' leads.
    pub async fn count_deliveries_of(&self, clients: &[Name]) -> Result<Vec<StateCount>> {
        let leads = sql!("SELECT number FROM leads WHERE body IS NOT NULL");
        let leads = LeadFilter::default().within(clients).narrow(leads);
        let query = sql!("SELECT destination, state, COUNT(*) AS count FROM deliveries")
            .nest(" WHERE lead IN ", leads);
        self.read(query.then(" GROUP BY 1, 2")).await
    }
}
