//! Why a delivery has not arrived, and when it will be tried next.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use crate::setup::Setup;
use crate::store::{Delivery, Health, Schedule, State, Store};
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

pub struct Explainer<'a> {
    setup: &'a Setup,
    health: HashMap<Name, Health>,
    now: Timestamp,
}

impl<'a> Explainer<'a> {
    pub async fn new(store: &Store, setup: &'a Setup) -> Result<Self> {
        Ok(Self {
            setup,
            health: store.health(&store.pending_backlogs().await?).await?,
            now: Timestamp::now(),
        })
    }

    /// `None` for a delivery that has ended well.
    pub fn explain(&self, delivery: &Delivery) -> Option<Phrase> {
        match delivery.state {
            State::Pending => Some(self.pending(delivery)),
            State::Failed | State::Held => Some(phrase!(
                "two-sentences",
                first = phrase!("wait-error", detail = detail(delivery.error.as_ref())),
                second = phrase!("no-next-try")
            )),
            State::Delivered | State::Skipped | State::Cancelled => None,
        }
    }

    fn pending(&self, delivery: &Delivery) -> Phrase {
        let name = &delivery.destination;
        if *name == Name::undecided() {
            let reason = match self.setup.config.form_at(&delivery.form) {
                None => phrase!("wait-form-gone"),
                Some(form) if form.client != delivery.client => phrase!("wait-form-taken"),
                Some(_) => phrase!("wait-undecided"),
            };
            return reason.with("form", &delivery.form);
        } else if self.setup.is_removed(name) {
            return phrase!("wait-removed");
        } else if !self.setup.destinations.contains_key(name) {
            return phrase!("wait-broken");
        } else if delivery.schedule == Schedule::Running {
            return phrase!("wait-running");
        } else if self.setup.is_paused(name) {
            return phrase!("wait-paused");
        }
        let health = self.health.get(name);
        let failing = health.filter(|health| health.failing_since().is_some());
        let paused_until = health
            .and_then(|health| health.paused_until)
            .filter(|until| *until > self.now);
        let retry_at = match delivery.schedule {
            Schedule::RetryAt(time) => Some(time),
            Schedule::Untried | Schedule::Running => None,
        };
        let reason = match failing {
            _ if retry_at.is_some() && delivery.error.is_some() => {
                phrase!("wait-error", detail = detail(delivery.error.as_ref()))
            }
            Some(health) => phrase!("wait-failing", detail = detail(health.last_error.as_ref())),
            None if paused_until.is_some() => phrase!("wait-asked"),
            None => phrase!("wait-queued"),
        };
        let next = match retry_at.max(paused_until) {
            Some(due) if due > self.now => phrase!("next-try", time = due),
            _ => phrase!("next-try-soon"),
        };
        phrase!("two-sentences", first = reason, second = next)
    }
}

fn detail(error: Option<&Phrase>) -> Phrase {
    error.cloned().unwrap_or_else(|| Phrase::verbatim("?"))
}
