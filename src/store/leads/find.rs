//! Finding stored leads.

use anyhow::Result;
use jiff::Timestamp;

use super::IS_STORED;
use super::filter::{Cursor, LeadFilter};
use super::verdict::Verdict;
use crate::config::Config;
use crate::lead::Lead;
use crate::store::db::row::from_row;
use crate::store::db::sql::{Sql, sql};
use crate::store::{Origin, Store};
use crate::support::name::Name;
use crate::words::{Explain, phrase};

/// Rows read at a time while looking for those that only their bodies can tell.
const CANDIDATES: usize = 200;
/// Each page reads all of a shortlist.
const MAX_SHORTLIST: i64 = 10_000;

pub struct StoredLead {
    pub number: i64,
    pub form: Name,
    pub client: Option<Name>,
    pub received_at: Timestamp,
    pub verdict: Verdict,
    pub body: Vec<u8>,
}

from_row!(StoredLead {
    number,
    form,
    client,
    received_at,
    verdict,
    body
});

/// Reads [`StoredLead`]s, and ends in a condition.
pub(in crate::store) fn select_leads() -> String {
    format!(
        "SELECT number, form, client, received_at, state AS verdict,
             (SELECT body FROM bodies WHERE lead = number) AS body
         FROM leads WHERE {IS_STORED}"
    )
}

/// What makes a lead the one that it is.
pub struct LeadKey {
    pub number: i64,
    pub form: Name,
    pub id: String,
}

from_row!(LeadKey { number, form, id });

fn beyond(comparison: &str, cursor: Cursor) -> Sql {
    let query = select_leads() + &format!(" AND (received_at, number) {comparison} ($1, $2)");
    sql!(query, cursor.received_at, cursor.number)
}

impl StoredLead {
    /// A damaged lead is let through, so that whoever asked hears of it.
    fn is_admitted_by(&self, filter: &LeadFilter) -> bool {
        let lead = Lead::parse(self.form.clone(), self.received_at, &self.body);
        lead.ok().is_none_or(|lead| filter.admits_text(&lead))
    }

    pub fn parse(&self, config: &Config) -> Result<Lead> {
        let mut lead = Lead::parse(config.form_name(&self.form), self.received_at, &self.body)
            .explain(phrase!("db-lead-damaged"))?;
        lead.client = self.client.as_ref().map(|name| config.client_name(name));
        Ok(lead)
    }

    pub fn origin(&self) -> Origin {
        Origin {
            form: self.form.clone(),
            client: self.client.clone(),
        }
    }

    pub fn cursor(&self) -> Cursor {
        Cursor {
            received_at: self.received_at.as_millisecond(),
            number: self.number,
        }
    }
}

impl Store {
    /// Newest first, continuing after `after`.
    pub async fn leads(
        &self,
        filter: &LeadFilter,
        after: Option<Cursor>,
        limit: usize,
    ) -> Result<Vec<StoredLead>> {
        let start = |after: Option<Cursor>| match (after, filter.up_to) {
            // One bound only: given two, the planner may start each page's scan from the wrong one.
            (Some(after), _) => beyond("<", after),
            (None, Some(newest)) => beyond("<=", newest),
            (None, None) => sql!(select_leads()),
        };
        self.scan(filter, start, "DESC", after, limit).await
    }

    /// Oldest first, from just above `after`.
    pub async fn newer_leads(
        &self,
        filter: &LeadFilter,
        after: Cursor,
        limit: usize,
    ) -> Result<Vec<StoredLead>> {
        self.scan(
            filter,
            |next| beyond(">", next.unwrap_or(after)),
            "ASC",
            None,
            limit,
        )
        .await
    }

    async fn scan(
        &self,
        filter: &LeadFilter,
        start: impl Fn(Option<Cursor>) -> Sql,
        order: &str,
        mut after: Option<Cursor>,
        limit: usize,
    ) -> Result<Vec<StoredLead>> {
        let order = format!(" ORDER BY received_at {order}, number {order} LIMIT ");
        let mut found = Vec::new();
        let mut wanted = limit;
        loop {
            let query = filter.narrow(start(after)).bind(&order, wanted);
            let mut candidates: Vec<StoredLead> = self.read(query).await?;
            let is_last = candidates.len() < wanted;
            after = candidates.last().map(StoredLead::cursor);
            if filter.looks_at_text() {
                candidates.retain(|stored| stored.is_admitted_by(filter));
            }
            found.extend(candidates);
            if is_last || found.len() >= limit {
                found.truncate(limit);
                return Ok(found);
            }
            wanted = CANDIDATES;
        }
    }

    /// The same filter. Where it asks for a rare state, its leads are found without a look at the rest.
    pub async fn prepare_for_paging(&self, mut filter: LeadFilter) -> Result<LeadFilter> {
        for shortlist in filter.shortlists() {
            if self.count_limited(shortlist.clone(), MAX_SHORTLIST).await? < MAX_SHORTLIST {
                filter.shortlist = Some(shortlist);
                break;
            }
        }
        Ok(filter)
    }

    /// Counts the leads up to `newest`, including those that only their bodies could rule out.
    pub async fn count_at_most(
        &self,
        filter: &LeadFilter,
        newest: Cursor,
        limit: i64,
    ) -> Result<i64> {
        let rows = format!(
            "SELECT number FROM leads WHERE {IS_STORED} AND (received_at, number) <= ($1, $2)"
        );
        let rows = sql!(rows, newest.received_at, newest.number);
        self.count_limited(filter.narrow(rows), limit).await
    }

    async fn count_limited(&self, rows: Sql, limit: i64) -> Result<i64> {
        let query = sql!("SELECT COUNT(*)").nest(" FROM ", rows.bind(" LIMIT ", limit));
        let count = self.read(query.then(" AS counted")).await?.pop();
        count.explain(phrase!("db-no-answer"))
    }

    pub async fn count_matching(&self, filter: &LeadFilter) -> Result<i64> {
        // SQL alone is exact for every condition but those on people.
        if filter.persons().is_empty() {
            let count = sql!(format!("SELECT COUNT(*) FROM leads WHERE {IS_STORED}"));
            let count = self.read(filter.narrow(count)).await?.pop();
            return count.explain(phrase!("db-no-answer"));
        }
        let mut filter = filter.clone();
        filter.up_to = None;
        let mut count = 0;
        let mut after = None;
        loop {
            let page = self.leads(&filter, after, CANDIDATES).await?;
            count += page.len() as i64;
            if page.len() < CANDIDATES {
                return Ok(count);
            }
            after = page.last().map(StoredLead::cursor);
        }
    }

    pub async fn lead(&self, number: i64) -> Result<Option<StoredLead>> {
        Ok(self
            .read(sql!(select_leads()).bind(" AND number = ", number))
            .await?
            .pop())
    }

    pub async fn last_lead_number(&self) -> Result<Option<i64>> {
        Ok(self
            .read(sql!("SELECT MAX(number) FROM leads"))
            .await?
            .pop()
            .flatten())
    }

    /// `numbers` must not be empty.
    pub async fn lead_keys(&self, numbers: &[i64]) -> Result<Vec<LeadKey>> {
        let query = sql!(format!(
            "SELECT number, form, id FROM leads WHERE {IS_STORED} AND number IN "
        ));
        self.read(query.list(numbers.iter().copied())).await
    }

    /// One for each form that has this id.
    pub async fn leads_with_id(&self, id: &str, form: Option<&Name>) -> Result<Vec<StoredLead>> {
        let forms = match form {
            Some(form) => vec![form.clone()],
            None => self.forms_with_leads().await?,
        };
        let mut leads = Vec::new();
        for form in &forms {
            leads.extend(
                self.read::<StoredLead>(
                    sql!(select_leads())
                        .bind(" AND form = ", form)
                        .bind(" AND id = ", id.as_bytes()),
                )
                .await?,
            );
        }
        Ok(leads)
    }
}
