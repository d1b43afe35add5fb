//! What the queue's columns mean. Their spellings are shared with earlier releases.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::store::State;
use crate::store::db::row::Row;
use crate::store::db::value::{Column, Value};
use crate::words::{Phrase, phrase};

/// Why a lead is held. The spellings are keys and never change: the index `screenings_counted`
/// names one.
#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr, VariantArray)]
pub enum Hold {
    #[strum(serialize = "`hold_when` is true")]
    Match,
    #[strum(serialize = "it repeats an earlier lead")]
    Repeat,
    #[strum(serialize = "more leads came than `hold_above`")]
    Flood,
    #[strum(serialize = "its deliveries were lost in a damaged store")]
    Damage,
}

impl Hold {
    pub(in crate::store) fn key(self) -> &'static str {
        self.into()
    }

    /// One word, fit for an address.
    pub fn code(self) -> &'static str {
        match self {
            Self::Match => "match",
            Self::Repeat => "repeat",
            Self::Flood => "flood",
            Self::Damage => "damage",
        }
    }

    fn phrase(self) -> Phrase {
        match self {
            Self::Match => phrase!("hold-match"),
            Self::Repeat => phrase!("hold-repeat"),
            Self::Flood => phrase!("hold-flood"),
            Self::Damage => phrase!("hold-damage"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, IntoStaticStr, Serialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum AttemptOutcome {
    Delivered,
    Skipped,
    Retry,
    Failed,
}

impl AttemptOutcome {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Of the delivery afterwards.
    pub(in crate::store) fn state(self) -> State {
        match self {
            Self::Delivered => State::Delivered,
            Self::Skipped => State::Skipped,
            Self::Retry => State::Pending,
            Self::Failed => State::Failed,
        }
    }

    pub fn is_error(self) -> bool {
        matches!(self, Self::Retry | Self::Failed)
    }
}

impl Column for AttemptOutcome {
    fn read(value: Value) -> Option<Self> {
        String::read(value)?.parse().ok()
    }
}

/// The four meanings of `due_at`, which is one column so that one index orders the queue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Schedule {
    /// It is 0, which sorts before every retry.
    Untried,
    RetryAt(Timestamp),
    /// It is the end of the lease.
    Running,
    /// It is when the delivery ended.
    Ended,
}

/// Conditions on a pending delivery.
pub(in crate::store) const UNTRIED: &str = "due_at = 0";
pub(in crate::store) const TRIED: &str = "due_at > 0";

/// A condition on a delivery: it waits for an attempt or for a person, as a held repeat does not.
pub(in crate::store) fn is_open() -> String {
    // `|| ''` prevents a plan that reads all such deliveries, by the index on `state`, for each lead.
    format!(
        "state || '' IN ('pending', 'failed', 'held')
         AND (state <> 'held' OR COALESCE(error, '') <> '{}')",
        Hold::Repeat.key()
    )
}

impl Schedule {
    pub(super) fn read(row: &mut Row<'_>, state: State) -> Result<Self> {
        let due_at: Timestamp = row.take("due_at")?;
        let claim: Option<i64> = row.take("claim")?;
        Ok(match state {
            State::Pending if claim.is_some() => Self::Running,
            State::Pending if due_at > Timestamp::UNIX_EPOCH => Self::RetryAt(due_at),
            State::Pending | State::Held => Self::Untried,
            State::Delivered | State::Skipped | State::Failed | State::Cancelled => Self::Ended,
        })
    }
}

/// A phrase takes two columns: `x` has its English, and `x_phrase` the phrase itself.
#[derive(Default)]
pub(super) struct StoredPhrase {
    pub english: Option<String>,
    pub json: Option<String>,
}

impl StoredPhrase {
    pub fn of(phrase: &Phrase) -> Self {
        Self {
            english: Some(phrase.to_string()),
            json: serde_json::to_string(phrase).ok(),
        }
    }

    pub fn take(row: &mut Row<'_>, column: &str) -> Result<Self> {
        Ok(Self {
            english: row.take(column)?,
            json: row.take(&format!("{column}_phrase"))?,
        })
    }

    pub fn english(&self) -> Value {
        self.english.as_deref().into()
    }

    pub fn json(&self) -> Value {
        self.json.as_deref().into()
    }

    /// An earlier release writes only the English, so a phrase that says something else is stale.
    pub fn into_phrase(self) -> Option<Phrase> {
        let english = self.english?;
        let phrase = self.json.and_then(|json| serde_json::from_str(&json).ok());
        let current = phrase.filter(|phrase: &Phrase| phrase.to_string() == english);
        Some(current.unwrap_or(Phrase::Quotation(english)))
    }

    /// `deliveries.error` has a hold's key in the place of an error.
    pub fn into_hold_or_phrase(self) -> Option<Phrase> {
        let hold = self.english.as_deref().and_then(|key| key.parse().ok());
        hold.map(Hold::phrase).or_else(|| self.into_phrase())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_of_counted_leads_names_the_key_of_a_flood() {
        let flood = Hold::Flood.key();
        let condition = format!("COALESCE(reason, '{flood}') = '{flood}'");
        assert!(include_str!("../db/schema/3.common.sql").contains(&condition));
    }
}
