//! What is wrong, as types that are worded only when they are shown.
//!
//! A problem holds no personal data.

mod finding;
pub mod format3;
mod history;
pub mod incident;
mod kind;
pub mod ledger;
mod plain;
mod reason;
pub mod uptime;
mod wording;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::finding::Finding;
pub use self::kind::{Ends, Kind, Page, Place, Subject};
pub use self::reason::{Cause, Misdirection, Obstacle, Reason};
pub use self::wording::Titles;
use crate::support::name::Name;
use crate::words::Phrase;

/// Of the problems with what is at `backup.url`.
pub const BACKUP_SUBJECT: &str = "backup";

/// One kind and one subject, however many causes it has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub kind: Kind,
    /// A configured name or a fixed word, never a stranger's text.
    pub subject: String,
    pub parts: Vec<Part>,
    /// The forms whose leads it touches, unless by its kind it touches all.
    pub forms: Vec<String>,
    /// Whose leads, destination or file it is about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clients: Vec<Name>,
    /// False while it may yet pass by itself: it is listed, but nobody is woken.
    pub calls_for_alert: bool,
}

/// One cause of a problem, and one sentence of its message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub finding: Finding,
    pub count: i64,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// A loss can be dismissed. Any other part stands until it is mended.
    is_loss: bool,
}

impl Part {
    pub fn new(finding: Finding) -> Self {
        Self {
            finding,
            count: 0,
            since: None,
            until: None,
            is_loss: false,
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

    pub fn is_loss(&self) -> bool {
        self.is_loss
    }

    /// Takes in a later occurrence of the same thing.
    pub fn absorb(&mut self, later: Self) {
        self.count = self.count.saturating_add(later.count);
        self.until = later.until;
        self.finding = later.finding;
    }
}

impl Problem {
    pub fn new(kind: Kind, subject: impl ToString, part: Part) -> Self {
        let is_loss = kind.traits().ends == Ends::Dismissed && !part.finding.must_be_mended();
        Self {
            kind,
            subject: subject.to_string(),
            parts: vec![Part { is_loss, ..part }],
            forms: Vec::new(),
            clients: Vec::new(),
            calls_for_alert: true,
        }
    }

    /// Dismissing up to this time takes every loss that it has now, even if the clock has been set back.
    pub fn known_up_to(&self, now: Timestamp) -> Timestamp {
        let losses = self.parts.iter().filter(|part| part.is_loss);
        losses
            .filter_map(|part| part.until)
            .fold(now, Timestamp::max)
    }

    pub fn alerted_if(self, calls_for_alert: bool) -> Self {
        Self {
            calls_for_alert,
            ..self
        }
    }

    pub fn of_clients<'a>(mut self, clients: impl IntoIterator<Item = &'a Name>) -> Self {
        self.add_clients(clients);
        self
    }

    pub fn add_clients<'a>(&mut self, clients: impl IntoIterator<Item = &'a Name>) {
        for client in clients {
            if !self.clients.contains(client) {
                self.clients.push(client.clone());
            }
        }
    }

    /// `None` if it has several.
    pub fn client(&self) -> Option<&Name> {
        self.clients.first().filter(|_| self.clients.len() == 1)
    }

    /// What is wrong with the whole installation concerns every client.
    pub fn concerns_any_of(&self, clients: &[Name]) -> bool {
        let is_nobodys = self.clients.is_empty() && self.forms.is_empty();
        (is_nobodys && self.kind.traits().subject != Subject::Form)
            || self.clients.iter().any(|own| clients.contains(own))
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.kind == other.kind && self.subject == other.subject
    }

    pub fn has_loss(&self) -> bool {
        self.parts.iter().any(Part::is_loss)
    }

    pub fn has_cause_of(&self, part: &Part) -> bool {
        let mut findings = self.parts.iter().map(|own| &own.finding);
        findings.any(|own| own.has_same_cause(&part.finding))
    }
}

/// A problem as it is sent.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename = "alert")]
pub struct Alert {
    pub kind: Kind,
    pub subject: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<Name>,
    /// The subject as people are shown it, with its client.
    #[serde(skip)]
    pub about: Phrase,
    /// Goes before the message, for a reader who does not run the server.
    #[serde(skip)]
    pub preface: Option<Phrase>,
    pub message: String,
    /// Of the problem in the console.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    pub at: Timestamp,
}
