//! What a report says in numbers, for its first sheet and for the mail that carries it.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::period::Period;
use super::tally::Count;
use crate::words::{Phrase, phrase};

pub struct Summary {
    /// The title of the client whose leads these are.
    pub client: Option<String>,
    /// The client's colour, as `#rrggbb`.
    pub colour: Option<String>,
    /// This is `None` if no start was asked for and there are no leads.
    pub period: Option<Period>,
    /// This is `None` if there is no comparison, and then no row has `previous`.
    pub previous_period: Option<Period>,
    pub total: Row,
    pub forms: Vec<Row>,
    pub channels: Vec<Row>,
    pub platforms: Vec<Row>,
    pub campaigns: Vec<Row>,
    /// Sentences for the reader, such as why there is no comparison.
    pub notes: Vec<Phrase>,
    /// The count of each day that has leads.
    pub days: BTreeMap<Date, u32>,
}

pub struct Row {
    pub name: Phrase,
    pub leads: u32,
    pub previous: Option<u32>,
}

impl Summary {
    /// Returns the tables that have rows, each with its heading.
    pub fn tables(&self) -> impl Iterator<Item = (Phrase, &[Row])> {
        let tables = [
            (phrase!("form"), &self.forms[..]),
            (phrase!("channel"), &self.channels[..]),
            (phrase!("platform"), &self.platforms[..]),
            (phrase!("campaign"), &self.campaigns[..]),
        ];
        tables.into_iter().filter(|(_, rows)| !rows.is_empty())
    }
}

impl Row {
    pub(super) fn new(name: Phrase, count: Count, is_compared: bool) -> Self {
        Self {
            name,
            leads: count.reported,
            previous: is_compared.then_some(count.previous),
        }
    }

    pub fn change(&self) -> Option<i64> {
        Some(i64::from(self.leads) - i64::from(self.previous?))
    }

    /// Returns 0.25 for a quarter more, and `None` for growth from zero.
    pub fn relative_change(&self) -> Option<f64> {
        let previous = self.previous.filter(|previous| *previous > 0)?;
        Some(f64::from(self.leads) / f64::from(previous) - 1.0)
    }
}
