//! What is wrong, as codes and parameters that are worded only when they are shown.
//!
//! A problem holds no personal data.

mod reason;
pub mod uptime;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

pub use self::reason::{Cause, Reason};
use crate::support::units::elapsed;
use crate::words::Locale;

/// In the order in which problems are listed.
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
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    StoreUnavailable,
    StoreDamaged,
    StoreReplaced,
    ReceiverWasDown,
    AlertsFailing,
    ReloadFailed,
    ConfigMistake,
    LeadsSpooled,
    SpoolDamaged,
    RetentionShortened,
    ErasureUnfinished,
    RequestsRefused,
    RejectedFull,
    RejectedExpiring,
    RejectedExpired,
    DeliveryFailed,
    DestinationFailing,
    DestinationRemoved,
    DestinationBacklog,
    RecipientRefused,
    LeadUnrouted,
    LeadsHeld,
    SecretRotation,
    FormSilent,
    /// Only ever an alert.
    DestinationRecovered,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// One kind and one subject, however many causes it has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub kind: Kind,
    /// A configured name or a fixed word, never a stranger's text.
    pub subject: String,
    pub parts: Vec<Part>,
    /// The forms whose leads it touches, where that is not the subject itself.
    pub forms: Vec<String>,
    /// False while it may yet pass by itself: it is listed, but nobody is woken.
    pub calls_for_alert: bool,
}

/// One sentence of a problem.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// A message of the catalogue; after a colon, which cause or case of it this is.
    pub code: String,
    pub count: i64,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub detail: String,
    /// A loss stands until it is dismissed. Any other part ends when it is mended.
    pub is_loss: bool,
}

impl Part {
    pub fn new(code: &str) -> Self {
        Self {
            code: code.to_owned(),
            ..Self::default()
        }
    }

    pub fn because(self, cause: &str) -> Self {
        Self {
            code: format!("{}:{cause}", self.code),
            ..self
        }
    }

    pub fn count(self, count: impl TryInto<i64>) -> Self {
        Self {
            count: count.try_into().unwrap_or(i64::MAX),
            ..self
        }
    }

    pub fn during(self, since: Timestamp, until: Timestamp) -> Self {
        Self {
            since: Some(since),
            until: Some(until),
            ..self
        }
    }

    pub fn detail(self, detail: impl ToString) -> Self {
        Self {
            detail: detail.to_string(),
            ..self
        }
    }

    pub fn loss(self) -> Self {
        Self {
            is_loss: true,
            ..self
        }
    }

    /// Takes in a later occurrence of the same thing.
    pub fn absorb(&mut self, later: Self) {
        self.count = self.count.saturating_add(later.count);
        self.until = later.until;
        self.detail = later.detail;
    }

    fn word(&self, subject: &str, locale: &Locale, now: Timestamp) -> String {
        let language = locale.language;
        let (id, cause) = self.code.split_once(':').unwrap_or((&self.code, ""));
        let since = self.since.unwrap_or(now);
        language.say(
            id,
            &[
                ("subject", subject.into()),
                ("count", self.count.into()),
                ("since", locale.time(since).into()),
                ("until", locale.time(self.until.unwrap_or(now)).into()),
                ("span", language.span(elapsed(since, now)).into()),
                ("detail", self.detail.as_str().into()),
                ("cause", language.word(&format!("cause-{cause}")).into()),
            ],
        )
    }
}

impl Problem {
    pub fn new(kind: Kind, subject: impl ToString, part: Part) -> Self {
        Self {
            kind,
            subject: subject.to_string(),
            parts: vec![part],
            forms: Vec::new(),
            calls_for_alert: true,
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.kind == other.kind && self.subject == other.subject
    }

    pub fn has_loss(&self) -> bool {
        self.parts.iter().any(|part| part.is_loss)
    }

    /// What happened, to which forms, and what to do.
    pub fn describe(&self, locale: &Locale, now: Timestamp) -> String {
        let forms = Part::new("of-forms")
            .count(self.forms.len())
            .detail(self.forms.join(", "));
        let parts = self.parts.iter().chain((forms.count > 0).then_some(&forms));
        let sentences: Vec<String> = parts
            .map(|part| part.word(&self.subject, locale, now))
            .collect();
        sentences.join(" ")
    }

    /// The description and, for a loss, the command that ends it.
    pub fn message(&self, locale: &Locale, now: Timestamp) -> String {
        let description = self.describe(locale, now);
        if !self.has_loss() {
            return description;
        }
        let quote = if self.subject.contains('(') { "'" } else { "" };
        let command = format!(
            "dismiss {} {quote}{}{quote}",
            self.kind.as_str(),
            self.subject
        );
        let hint = Part::new("to-dismiss").detail(command);
        format!("{description} {}", hint.word(&self.subject, locale, now))
    }
}

/// Sorted, with one problem for each kind and subject.
pub fn merged(problems: impl IntoIterator<Item = Problem>) -> Vec<Problem> {
    let mut merged: BTreeMap<(Kind, String), Problem> = BTreeMap::new();
    for problem in problems {
        let key = (problem.kind, problem.subject.clone());
        if let Some(known) = merged.get_mut(&key) {
            known.parts.extend(problem.parts);
            known.calls_for_alert |= problem.calls_for_alert;
        } else {
            merged.insert(key, problem);
        }
    }
    merged.into_values().collect()
}

/// A problem as it is sent.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename = "alert")]
pub struct Alert {
    pub kind: Kind,
    pub subject: String,
    pub message: String,
    pub at: Timestamp,
}
