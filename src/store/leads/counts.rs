//! Counting leads by form and time. Each count reads an index only.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use super::IS_STORED;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;
use crate::store::{LeadFilter, Store};
use crate::support::name::Name;

struct SpanCount {
    form: Name,
    span: i64,
    count: i64,
}

from_row!(SpanCount { form, span, count });

impl Store {
    /// The held, junk and test leads of each form in each span from one bound to the next, by the
    /// index of the span. `bounds` ascend.
    pub async fn count_unreported(
        &self,
        clients: &[Name],
        bounds: &[Timestamp],
    ) -> Result<HashMap<(Name, i64), i64>> {
        let mut query = sql!("SELECT form, COUNT(*) AS count, CAST(CASE");
        for (span, &start) in bounds.iter().enumerate().rev() {
            query = query.bind(" WHEN received_at >= ", start);
            query = query.then(&format!(" THEN {span}"));
        }
        // `+ 0` keeps the search off the index by time, which has every lead.
        let unreported = " END AS BIGINT) AS span FROM (
            SELECT form, client, received_at FROM leads WHERE state = 'held' OR state = 'junk'
            UNION ALL SELECT form, client, received_at FROM leads WHERE is_test = 1 AND state || '' = 'real'
        ) AS unreported WHERE received_at + 0 >= ";
        let mut query = query.bind(unreported, bounds.first().copied());
        if !clients.is_empty() {
            query = query.then(" AND client || '' IN ").list(clients);
        }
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
        let count = format!(
            "SELECT COUNT(*) FROM leads WHERE {IS_STORED} AND form = $1
             AND received_at >= since AND received_at < until"
        );
        let count = LeadFilter::default()
            .within(clients)
            .narrow(sql!(count, form));
        let query = sql!("WITH spans (since, until)")
            .nest(" AS ", sql!("").values(spans))
            .nest(" SELECT ", count)
            .then(" FROM spans ORDER BY since");
        self.read(query).await
    }
}
