//! Why a delivery has not arrived, and when it will be tried next.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use crate::setup::Setup;
use crate::store::{Delivery, Health, Schedule, State, Store};
use crate::support::name::Name;
use crate::words::{Locale, Phrase};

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
                let error = self.quote("wait-error", delivery.error.as_ref());
                format!("{error} {}", language.word("no-next-try"))
            }
            State::Delivered | State::Skipped | State::Cancelled => String::new(),
        }
    }

    fn pending(&self, delivery: &Delivery) -> String {
        let language = self.locale.language;
        let name = &delivery.destination;
        if *name == Name::undecided() {
            let id = match self.setup.config.form_at(&delivery.form) {
                None => "wait-form-gone",
                Some(form) if form.client != delivery.client => "wait-form-taken",
                Some(_) => "wait-undecided",
            };
            return language.say(id, &[("form", delivery.form.to_string().into())]);
        } else if self.setup.is_removed(name) {
            return language.word("wait-removed");
        } else if !self.setup.destinations.contains_key(name) {
            return language.word("wait-broken");
        } else if delivery.schedule == Schedule::Running {
            return language.word("wait-running");
        } else if self.setup.is_paused(name) {
            return language.word("wait-paused");
        }
        let health = self.health.get(name);
        let failing = health.filter(|health| health.failing_since().is_some());
        let paused_until = health
            .and_then(|health| health.paused_until)
            .filter(|until| *until > self.now);
        let retry_at = match delivery.schedule {
            Schedule::RetryAt(time) => Some(time),
            Schedule::Untried | Schedule::Running | Schedule::Ended => None,
        };
        let reason = match failing {
            _ if retry_at.is_some() && delivery.error.is_some() => {
                self.quote("wait-error", delivery.error.as_ref())
            }
            Some(health) => self.quote("wait-failing", health.last_error.as_ref()),
            None if paused_until.is_some() => language.word("wait-asked"),
            None => language.word("wait-queued"),
        };
        let next = match retry_at.max(paused_until) {
            Some(due) if due > self.now => {
                language.say("next-try", &[("time", self.locale.time(due).into())])
            }
            _ => language.word("next-try-soon"),
        };
        format!("{reason} {next}")
    }

    fn quote(&self, id: &str, error: Option<&Phrase>) -> String {
        let detail = error.map_or_else(|| "?".into(), |error| error.word(&self.locale));
        self.locale.language.say(id, &[("detail", detail.into())])
    }
}
