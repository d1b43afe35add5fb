//! Why a request was refused.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::lead::Unreadable;
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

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
    #[serde(rename = "body_too_slow")]
    #[strum(serialize = "body_too_slow")]
    TooSlow,
    #[serde(rename = "body_too_large")]
    #[strum(serialize = "body_too_large")]
    TooLarge,
    Unavailable,
    /// Stored by a newer version.
    #[serde(other)]
    Unrecognized,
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

/// The likely cause of a refusal. Its words give the remedy.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// No more is known than the reason.
    Plain(Reason),
    /// Genuine, and refused for its time alone.
    StaleButSigned,
    ClockAhead {
        seconds: u64,
    },
    ClockBehind {
        seconds: u64,
    },
    Unreadable(Unreadable),
    MistypedUrl {
        signer: Name,
    },
    OtherFormsSecret {
        signer: Name,
    },
    /// The configuration has been corrected, and the server has yet to take the request in.
    Mended,
}

impl Cause {
    /// As far as what is stored of a kept request tells.
    pub fn of_kept(reason: Reason, verified: bool) -> Self {
        if verified && reason == Reason::StaleTimestamp {
            Self::StaleButSigned
        } else {
            Self::Plain(reason)
        }
    }

    pub fn phrase(&self) -> Phrase {
        match self {
            Self::Plain(reason) => Phrase::message(format!("cause-{}", reason.code())),
            Self::StaleButSigned => phrase!("cause-stale_but_signed"),
            Self::ClockAhead { seconds } => {
                phrase!("cause-clock_ahead", detail = Phrase::count(*seconds))
            }
            Self::ClockBehind { seconds } => {
                phrase!("cause-clock_behind", detail = Phrase::count(*seconds))
            }
            Self::Unreadable(Unreadable::NotAnObject) => phrase!("cause-not_an_object"),
            Self::Unreadable(Unreadable::NoId) => phrase!("cause-no_id"),
            Self::Unreadable(Unreadable::TooDeep) => phrase!("cause-too_deep"),
            Self::Unreadable(Unreadable::TooManyValues) => phrase!("cause-too_many_values"),
            Self::MistypedUrl { signer } => phrase!("cause-mistyped_url", detail = signer),
            Self::OtherFormsSecret { signer } => {
                phrase!("cause-other_forms_secret", detail = signer)
            }
            Self::Mended => phrase!("cause-mended"),
        }
    }
}
