//! The queue: one row for each lead and destination, and one for each attempt at it.

pub mod backlogs;
pub mod claims;
pub mod edits;
pub mod list;
pub mod outcomes;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

use super::db::value::{Column, Value};

/// Leases and pauses go by the database's clock, which all replicas share.
pub(super) const NOW: &str = "(SELECT now FROM clock)";

#[derive(
    Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr, VariantNames, Serialize, Deserialize,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Pending,
    Delivered,
    Skipped,
    Failed,
    Held,
    Cancelled,
}

impl State {
    pub const ALL: [Self; 6] = [
        Self::Pending,
        Self::Delivered,
        Self::Skipped,
        Self::Failed,
        Self::Held,
        Self::Cancelled,
    ];
    /// The states that `cancel` gives up on.
    pub const UNFINISHED: [Self; 3] = [Self::Pending, Self::Failed, Self::Held];

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Column for State {
    fn read(value: Value) -> Option<Self> {
        String::read(value)?.parse().ok()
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

    /// The state in which it leaves the delivery.
    fn state(self) -> State {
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
