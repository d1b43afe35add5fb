//! Why a request was refused.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::lead::Unreadable;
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
    Misdirected(Misdirection),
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

    pub fn misdirection(&self) -> Option<&Misdirection> {
        match self {
            Self::Misdirected(misdirection) => Some(misdirection),
            _ => None,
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
            Self::Misdirected(misdirection) => misdirection.phrase(),
            Self::Mended => phrase!("cause-mended"),
        }
    }
}

/// A request was signed for a form that is not the one at its URL.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Misdirection {
    pub signer: String,
    pub obstacle: Obstacle,
}

/// What keeps such a request from being its signer's lead.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    OtherFormsUrl,
    /// It could be an alias.
    UnknownName,
    UnknownPath,
    WrongFormId,
    Stale,
}

impl Misdirection {
    /// The form into which it can be accepted as things are.
    pub fn accepting_form(&self) -> Option<&str> {
        match self.obstacle {
            Obstacle::OtherFormsUrl | Obstacle::UnknownName | Obstacle::UnknownPath => {
                Some(&self.signer)
            }
            Obstacle::WrongFormId | Obstacle::Stale => None,
        }
    }

    pub fn phrase(&self) -> Phrase {
        let signer = &self.signer;
        match self.obstacle {
            Obstacle::OtherFormsUrl => phrase!("cause-other_forms_secret", signer),
            Obstacle::UnknownName => phrase!("cause-mistyped_name", signer),
            Obstacle::UnknownPath => phrase!("cause-mistyped_path", signer),
            Obstacle::WrongFormId => phrase!("cause-signers_form_id", signer),
            Obstacle::Stale => phrase!("cause-signers_window", signer),
        }
    }
}
