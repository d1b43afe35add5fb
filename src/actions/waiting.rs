//! Why a delivery has not arrived, and when it will be tried next.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use crate::setup::Setup;
use crate::store::{Delivery, Health, State, Store};
use crate::support::name::Name;
use crate::words::Locale;

pub struct Explainer<'a> {
    setup: &'a Setup,
    locale: Locale,
    health: HashMap<Name, Health>,
    now: Timestamp,
}

impl<'a> Explainer<'a> {
    pub async fn new(store: &Store, setup: &'a Setup, locale: Locale) -> Result<Self> {
        Ok(Self {
            setup,
            locale,
            health: store.health().await?,
            now: Timestamp::now(),
        })
    }

    /// Empty for a delivery that has ended well.
    pub fn explain(&self, delivery: &Delivery) -> String {
        let language = self.locale.language;
        match delivery.state {
            State::Pending => self.pending(delivery),
            State::Failed | State::Held => {
                let error = self.quote("wait-error", delivery.error.as_deref());
                format!("{error} {}", language.word("no-next-try"))
            }
            State::Delivered | State::Skipped | State::Cancelled => String::new(),
        }
    }

    fn pending(&self, delivery: &Delivery) -> String {
        let language = self.locale.language;
        let name = &delivery.destination;
        if *name == Name::undecided() {
            return language.word("wait-undecided");
        } else if self.setup.is_removed(name) {
            return language.word("wait-removed");
        } else if !self.setup.destinations.contains_key(name) {
            return language.word("wait-broken");
        } else if delivery.is_running {
            return language.word("wait-running");
        } else if self.setup.is_paused(name) {
            return language.word("wait-paused");
        }
        let health = self.health.get(name);
        let failing = health.filter(|health| health.failing_since().is_some());
        let paused_until = health
            .and_then(|health| health.paused_until)
            .filter(|until| *until > self.now);
        let reason = match failing {
            _ if delivery.due_at.is_some() && delivery.error.is_some() => {
                self.quote("wait-error", delivery.error.as_deref())
            }
            Some(health) => self.quote("wait-failing", health.last_error.as_deref()),
            None if paused_until.is_some() => language.word("wait-asked"),
            None => language.word("wait-queued"),
        };
        let next = match delivery.due_at.max(paused_until) {
            Some(due) if due > self.now => {
                language.say("next-try", &[("time", self.locale.time(due).into())])
            }
            _ => language.word("next-try-soon"),
        };
        format!("{reason} {next}")
    }

    fn quote(&self, id: &str, error: Option<&str>) -> String {
        let language = self.locale.language;
        language.say(
            id,
            &[("detail", language.summary(error.unwrap_or("?")).into())],
        )
    }
}
