//! Where leads and alerts go. A destination answers delivered, retry or failed, and never sees the
//! store.

mod client;
mod message;
mod outcome;
mod steps;
mod trace;
mod types;

use std::time::Duration;

use anyhow::Result;
use futures_util::future::BoxFuture;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until, timeout};

use self::client::redact::Redactor;
pub use self::client::{
    builder as http_builder, client_for as http_client, describe as describe_http_error,
    direct_client,
};
pub use self::message::{Content, Message, OutgoingLead, Progress};
pub use self::outcome::{Failure, Outcome, Receipt, Remedy};
pub use self::trace::Trace;
pub use self::types::email::{Attachment, Mail};
use crate::config::{Config, Delivery, Fingerprint, Section};
use crate::support::name::Name;
use crate::template::{OF_LEAD, Template};
use crate::words::{Phrase, phrase};

/// Reads a type's own keys, and ends with `Section::finish`.
type Build = fn(&mut Section, &Config) -> Result<Box<dyn Sender>>;

const TYPES: [(&str, Build); 13] = [
    ("log", types::log::build),
    ("file", types::file::build),
    ("http", types::http::build),
    ("command", types::command::build),
    ("email", types::email::build),
    ("slack", types::slack::build),
    ("discord", types::discord::build),
    ("telegram", types::telegram::build),
    ("hubspot", types::hubspot::build),
    ("pipedrive", types::pipedrive::build),
    ("sheets", types::sheets::build),
    ("teams", types::teams::build),
    ("smsapi", types::smsapi::build),
];

const MAIL_AND_CHATS: [&str; 5] = ["email", "slack", "discord", "telegram", "teams"];

/// The part of an attempt that waits. It is dropped at the timeout.
type Sending<'a> = BoxFuture<'a, Outcome>;

/// Where a delivery's steps are saved. An alert or a test has none.
type Notes<'a> = Option<&'a dyn Progress>;

trait Sender: Send + Sync {
    /// Does all the reading of the message. What it returns cannot borrow it, so no attempt holds a
    /// parsed lead while it waits.
    fn prepare<'a>(&'a self, message: &Message, notes: Notes<'a>) -> Result<Sending<'a>, Failure>;

    /// What would be sent, without credentials.
    fn preview(&self, message: &Message) -> Result<String, Failure>;

    /// The least time between two messages. A paced destination gets one message at a time.
    fn pace(&self) -> Duration {
        Duration::ZERO
    }

    /// More attempts at once than this would spend their timeout waiting for each other.
    fn max_concurrency(&self) -> usize {
        usize::MAX
    }

    /// Whether a delivery that got this far may have arrived, and is better missed than sent twice.
    fn must_not_repeat(&self, _progress: &str) -> bool {
        false
    }

    fn alerts(&self) -> Alerts {
        Alerts::Merged
    }

    fn is_for_the_visitor(&self) -> bool {
        false
    }

    /// Whether this is one of the recipients that the operator has listed.
    fn has_recipient(&self, _address: &str) -> bool {
        false
    }
}

/// How a type of destination takes alerts.
#[derive(Clone, Copy, PartialEq)]
pub enum Alerts {
    Never,
    /// Each alert is its own message, which suits programs.
    OneByOne,
    /// All waiting alerts go in one message, which suits people.
    Merged,
}

pub struct Destination {
    pub name: Name,
    /// The client whose file defines the destination.
    pub client: Option<Name>,
    pub kind: &'static str,
    pub delivery: Delivery,
    pub is_paused: bool,
    /// It is the main file's, and the same people read every lead that is sent there.
    pub suits_default_alerts: bool,
    /// The fingerprint changes when a reload changes the destination's settings.
    pub fingerprint: Fingerprint,
    when: Option<Template>,
    sender: Box<dyn Sender>,
    redactor: Redactor,
    next_send_at: Mutex<Instant>,
}

impl Destination {
    pub fn build(name: Name, mut section: Section, config: &Config) -> Result<Self> {
        let types = TYPES.map(|(kind, build)| (kind, (kind, build)));
        let Some((kind, build)) = section.choice("type", &types)? else {
            return Err(section.missing(
                "type",
                phrase!(
                    "a-choice",
                    choices = Phrase::verbatim(TYPES.map(|(kind, _)| kind).join(", "))
                ),
            ));
        };
        let mut delivery = config.delivery.overridden_by(&mut section)?;
        let when = section.expression("when", OF_LEAD)?;
        let is_paused = section.flag("paused")?;
        let sender = build(&mut section, config)?;
        delivery.concurrency = delivery.concurrency.min(sender.max_concurrency());
        if !sender.pace().is_zero() {
            delivery.concurrency = 1;
        }
        let fingerprint = section.fingerprint();
        let redactor = Redactor::new(section.credentials());
        let client = config.owner_of_destination(&name).cloned();
        let is_picky = when.is_some() || is_paused || section.has("to_by");
        let is_read = MAIL_AND_CHATS.contains(&kind) && !sender.is_for_the_visitor();
        Ok(Self {
            suits_default_alerts: client.is_none() && is_read && !is_picky,
            client,
            name,
            kind,
            delivery,
            is_paused,
            fingerprint,
            when,
            sender,
            redactor,
            next_send_at: Mutex::new(Instant::now()),
        })
    }

    /// A client's destination takes only that client's leads, and the main file's take any.
    pub fn is_open_to(&self, client: Option<&Name>) -> bool {
        self.client.is_none() || self.client.as_ref() == client
    }

    pub fn has_recipient(&self, address: &str) -> bool {
        self.sender.has_recipient(address)
    }

    pub fn is_for_the_visitor(&self) -> bool {
        self.sender.is_for_the_visitor()
    }

    pub fn must_not_repeat(&self, progress: &str) -> bool {
        self.sender.must_not_repeat(progress)
    }

    pub fn alerts(&self) -> Alerts {
        self.sender.alerts()
    }

    /// A lease covers the timeout, the pace's wait behind one alert, and recording the outcome.
    pub fn lease(&self) -> Duration {
        self.delivery.timeout + self.sender.pace() * 2 + Duration::from_secs(4)
    }

    /// Whether `when` lets the lead through.
    pub fn wants(&self, message: &Message) -> Result<bool, Failure> {
        match &self.when {
            Some(when) => Ok(when.is_true(message.outgoing()?.variables()?)?),
            None => Ok(true),
        }
    }

    pub fn preview(&self, message: &Message) -> Result<String, Failure> {
        self.sender.preview(message)
    }

    /// Makes one attempt: paced, within the timeout, and with no credential in its outcome.
    pub async fn send(&self, message: Message, notes: Notes<'_>) -> Outcome {
        let prepared = self.sender.prepare(&message, notes);
        drop(message);
        let outcome = match prepared {
            Ok(sending) => self.run(sending).await,
            Err(failure) => Err(failure),
        };
        self.redactor.clean_outcome(outcome)
    }

    async fn run(&self, sending: Sending<'_>) -> Outcome {
        if !self.sender.pace().is_zero() {
            let mut next_send_at = self.next_send_at.lock().await;
            sleep_until(*next_send_at).await;
            *next_send_at = Instant::now() + self.sender.pace();
        }
        within(self.delivery.timeout, sending).await
    }
}

async fn within(limit: Duration, sending: impl Future<Output = Outcome>) -> Outcome {
    match timeout(limit, sending).await {
        Ok(outcome) => outcome,
        Err(_) => Err(Failure::retry(phrase!("no-answer-in-time", limit = limit))),
    }
}

#[cfg(test)]
impl Destination {
    /// No input makes a real sender panic, so a test needs this one.
    pub fn panicking(delivery: Delivery) -> Self {
        struct Panicking;

        impl Sender for Panicking {
            fn prepare<'a>(&'a self, _: &Message, _: Notes<'a>) -> Result<Sending<'a>, Failure> {
                Ok(Box::pin(async { panic!("a bug") }))
            }

            fn preview(&self, _: &Message) -> Result<String, Failure> {
                panic!("a bug")
            }
        }

        Self {
            name: Name::new("buggy"),
            client: None,
            kind: "buggy",
            delivery,
            is_paused: false,
            suits_default_alerts: false,
            fingerprint: Fingerprint::default(),
            when: None,
            sender: Box::new(Panicking),
            redactor: Redactor::new(&[]),
            next_send_at: Mutex::new(Instant::now()),
        }
    }
}
