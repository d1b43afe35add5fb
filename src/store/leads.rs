//! Finding stored leads.

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::row::from_row;
use super::sql::sql;
use super::{State, Store};
use crate::config::Config;
use crate::lead::{Lead, search};
use crate::name::Name;

const SELECT: &str = "SELECT number, form, received_at, body FROM leads WHERE body IS NOT NULL";

pub struct StoredLead {
    pub number: i64,
    pub form: Name,
    pub received_at: Timestamp,
    pub body: Vec<u8>,
}

from_row!(StoredLead {
    number,
    form,
    received_at,
    body
});

impl StoredLead {
    pub fn parse(&self, config: &Config) -> Result<Lead> {
        Lead::parse(config.form_name(&self.form), self.received_at, &self.body)
            .context("a stored lead is damaged; restore a backup")
    }

    pub fn cursor(&self) -> Cursor {
        Cursor {
            received_at: self.received_at.as_millisecond(),
            number: self.number,
        }
    }
}

#[derive(Clone, Default)]
pub struct LeadFilter {
    pub form: Option<Name>,
    pub since: Option<Timestamp>,
    pub search: Option<String>,
    pub number: Option<i64>,
    /// Of any of its deliveries.
    pub state: Option<State>,
    /// Only those that every destination skipped, and that have not been dismissed.
    pub unrouted: bool,
    /// Leaves out whatever is newer.
    pub up_to: Option<Cursor>,
}

/// A place in the list of leads, which runs from the newest to the oldest.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub received_at: i64,
    pub number: i64,
}

impl Store {
    pub async fn leads(
        &self,
        filter: &LeadFilter,
        after: Option<Cursor>,
        limit: usize,
    ) -> Result<Vec<StoredLead>> {
        let mut query = sql!(SELECT)
            .filter(" AND form = ", filter.form.as_ref())
            .filter(" AND received_at >= ", filter.since)
            .filter(" AND number = ", filter.number);
        if let Some(state) = filter.state {
            query = query.nest(
                " AND number IN ",
                sql!(
                    "SELECT lead FROM deliveries WHERE state = $1",
                    state.as_str()
                ),
            );
        }
        if filter.unrouted {
            query = query.then(" AND number IN (SELECT lead FROM skips)");
        }
        if let Some(text) = &filter.search {
            let needle = search::needle(text);
            let matches = sql!(
                "instr(search, $1) > 0 OR id = $2",
                needle.as_bytes(),
                text.trim().as_bytes()
            );
            query = query.nest(" AND ", matches);
        }
        // One bound only: given two, the planner may start each page's scan from the wrong one.
        if let Some(after) = after {
            query = query.nest(
                " AND (received_at, number) < ",
                sql!("$1, $2", after.received_at, after.number),
            );
        } else if let Some(newest) = filter.up_to {
            query = query.nest(
                " AND (received_at, number) <= ",
                sql!("$1, $2", newest.received_at, newest.number),
            );
        }
        self.read(query.bind(" ORDER BY received_at DESC, number DESC LIMIT ", limit))
            .await
    }

    pub async fn lead(&self, number: i64) -> Result<Option<StoredLead>> {
        Ok(self
            .read(sql!(SELECT).bind(" AND number = ", number))
            .await?
            .pop())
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
                    sql!(SELECT)
                        .bind(" AND form = ", form)
                        .bind(" AND id = ", id.as_bytes()),
                )
                .await?,
            );
        }
        Ok(leads)
    }

    /// Configured or not. Steps through the index from one name to the next.
    pub async fn forms_with_leads(&self) -> Result<Vec<Name>> {
        let query = "WITH RECURSIVE found (name) AS (
                         SELECT MIN(form) FROM leads WHERE body IS NOT NULL
                         UNION ALL
                         SELECT (SELECT MIN(form) FROM leads WHERE body IS NOT NULL AND form > \
                     name)
                         FROM found WHERE name IS NOT NULL)
                     SELECT name FROM found WHERE name IS NOT NULL";
        self.read(sql!(query)).await
    }
}
