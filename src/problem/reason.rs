//! Why a request was refused.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    EnumString,
    IntoStaticStr,
    VariantNames,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    MissingSignature,
    StaleTimestamp,
    InvalidSignature,
    InvalidPayload,
    WrongForm,
    UnknownForm,
    /// A mistake in the form's table keeps it from verifying.
    BrokenForm,
    #[strum(serialize = "body_too_slow")]
    TooSlow,
    #[strum(serialize = "body_too_large")]
    TooLarge,
    Unavailable,
}

impl Reason {
    pub fn code(self) -> &'static str {
        self.into()
    }

    /// What the sender is told: a mistake of ours is no business of a stranger's.
    pub fn answer(self) -> Self {
        if self == Self::BrokenForm {
            Self::Unavailable
        } else {
            self
        }
    }
}
