//! What happened while nobody looked. An entry has names, times and counts, and no other text.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{BACKUP_SUBJECT, Kind, Titles};
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub event: Event,
    pub subject: String,
    /// With the kind and the subject it is the key, so adding an entry twice is harmless.
    pub mark: Timestamp,
    pub since: Timestamp,
    pub until: Timestamp,
    /// Of leads, or of whatever the problem counts, at its highest.
    pub count: i64,
    /// Kept requests that were erased or restored.
    pub requests: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Ended {
        kind: Kind,
        was_loss: bool,
    },
    Erased,
    Expired,
    /// Its subject is the store that was restored, and it is marked with the time of the copy.
    Restored,
    /// Its subject is the client.
    ReportSent {
        month: String,
    },
}

/// How many of the newest entries of a kind stay. No kind or subject can push out another's.
pub struct Bound {
    pub of_subject: i64,
    pub of_kind: i64,
}

impl Event {
    pub fn kind(&self) -> &str {
        match self {
            Self::Ended { kind, .. } => kind.as_str(),
            Self::Erased => "erased",
            Self::Expired => "expired",
            Self::Restored => "restored",
            Self::ReportSent { .. } => "report_sent",
        }
    }

    /// An erasure or a restore has none: it is the operator's receipt.
    pub fn bound(&self) -> Option<Bound> {
        match self {
            Self::Ended { .. } => Some(Bound {
                of_subject: 20,
                of_kind: 500,
            }),
            Self::Expired | Self::ReportSent { .. } => Some(Bound {
                of_subject: 400,
                of_kind: 10_000,
            }),
            Self::Erased | Self::Restored => None,
        }
    }
}

impl Entry {
    pub fn new(event: Event, subject: impl ToString, at: Timestamp) -> Self {
        Self {
            event,
            subject: subject.to_string(),
            mark: at,
            since: at,
            until: at,
            count: 0,
            requests: 0,
        }
    }

    /// All of a form's removals on one day, by UTC, add up to one entry.
    pub fn expired(form: &Name, leads: i64, now: Timestamp) -> Self {
        const DAY: i64 = 24 * 60 * 60;
        let midnight = Timestamp::from_second(now.as_second() / DAY * DAY);
        Self {
            mark: midnight.unwrap_or(now),
            count: leads,
            ..Self::new(Event::Expired, form, now)
        }
    }

    pub fn message(&self, titles: &impl Titles) -> Phrase {
        let subject = Name::new(&self.subject);
        let message = match &self.event {
            Event::Erased if self.requests == 0 => phrase!("history-erased"),
            Event::Erased => phrase!("history-erased-with-requests"),
            Event::Expired => {
                let form = titles.of_form(&subject, &[]);
                phrase!("history-expired", form)
            }
            Event::Restored if self.requests == 0 => {
                phrase!("history-restored", since = self.since)
            }
            Event::Restored => phrase!("history-restored-with-requests", since = self.since),
            Event::ReportSent { month } => {
                let client = titles.of_client(&subject);
                phrase!("history-report-sent", client, month)
            }
            Event::Ended { kind, was_loss } => {
                let span = self.span(kind, titles);
                match self.outcome(kind, *was_loss) {
                    Some(outcome) => span.and(outcome.with("count", Phrase::Count(self.count))),
                    None => span,
                }
            }
        };
        let message = message
            .with("count", Phrase::Count(self.count))
            .with("kept", Phrase::Count(self.requests));
        phrase!("history-sentence", text = message)
    }

    fn span(&self, kind: &Kind, titles: &impl Titles) -> Phrase {
        let span = match kind {
            Kind::StoreUnavailable => phrase!("history-store-away"),
            Kind::ReceiverWasDown => phrase!("history-was-down"),
            Kind::StoreReplaced if self.subject == BACKUP_SUBJECT => {
                phrase!("history-other-store")
            }
            _ => phrase!(
                "history-problem",
                problem = kind.heading(&self.subject, titles)
            ),
        };
        span.with("since", self.since).with("until", self.until)
    }

    fn outcome(&self, kind: &Kind, was_loss: bool) -> Option<Phrase> {
        Some(match kind {
            Kind::StoreReplaced if self.subject == BACKUP_SUBJECT => return None,
            Kind::ReceiverWasDown | Kind::StoreReplaced => phrase!("history-may-be-missing"),
            _ if self.count == 0 => return None,
            Kind::StoreUnavailable | Kind::LeadsSpooled => phrase!("history-waited"),
            Kind::RequestsRefused | Kind::RejectedFull | Kind::RejectedExpired if was_loss => {
                phrase!("history-requests-lost")
            }
            Kind::RequestsRefused | Kind::RejectedExpiring => phrase!("history-requests"),
            Kind::DeliveryFailed | Kind::DestinationBacklog | Kind::DestinationRemoved => {
                phrase!("history-deliveries")
            }
            Kind::LeadsHeld | Kind::LeadUnrouted => phrase!("history-leads"),
            _ => return None,
        })
    }
}
