//! Working out why a request was refused, in more detail than its sender is told.

use std::sync::Arc;

use crate::config::{Config, Form};
use crate::lead::Lead;
use crate::problem::{Cause, Misdirection, Obstacle, Reason};
use crate::receive::verify::Unverified;
use crate::signature::Match;
use crate::support::name::Name;

/// A body up to this size is cheap enough to hash once for each form.
const MAX_CROSS_CHECKED_BYTES: usize = 64 << 10;

impl Unverified {
    /// Whether a request refused for `reason` is OctaForms's all the same.
    pub fn is_genuine(&self, reason: Reason, form: Option<&Arc<Form>>) -> bool {
        match reason {
            Reason::InvalidPayload | Reason::WrongForm => true,
            Reason::StaleTimestamp => form.is_some_and(|form| self.is_signed_for(form)),
            _ => false,
        }
    }

    /// Finds the cause to show the operator. It may hash the body once for every secret.
    pub fn diagnose(&self, reason: Reason, name: &Name, config: &Config) -> Cause {
        let genuine = self.is_genuine(reason, config.form_at(name));
        match reason {
            Reason::StaleTimestamp if genuine => match self.signature.age(self.at) {
                ahead @ 1.. => Cause::ClockAhead {
                    seconds: ahead.unsigned_abs(),
                },
                behind => Cause::ClockBehind {
                    seconds: behind.unsigned_abs(),
                },
            },
            Reason::InvalidPayload => match Lead::parse_within(
                config.server.max_values,
                name.clone(),
                self.at,
                &self.body,
            ) {
                Err(unreadable) => Cause::Unreadable(unreadable),
                Ok(_) => Cause::Plain(reason),
            },
            _ => self
                .misdirection(reason, name, config)
                .map_or(Cause::Plain(reason), Cause::Misdirected),
        }
    }

    fn misdirection(&self, reason: Reason, name: &Name, config: &Config) -> Option<Misdirection> {
        if self.body.len() > MAX_CROSS_CHECKED_BYTES {
            return None;
        }
        let forms = config.forms.values();
        let signers: Vec<_> = forms.filter(|form| self.is_signed_for(form)).collect();
        let first = signers.first()?;
        // Forms may share a secret, and then only `form_id` tells them apart.
        let lead = Lead::parse_within(config.server.max_values, name.clone(), self.at, &self.body);
        let form_id = lead.ok().and_then(|lead| lead.form_id);
        let admitting = signers.iter().find(|form| form.admits(form_id.as_deref()));
        let obstacle = match admitting {
            None if reason == Reason::WrongForm => return None,
            None => Obstacle::WrongFormId,
            Some(_) if !self.signature.is_fresh(self.at, config.server.tolerance) => {
                Obstacle::Stale
            }
            Some(_) if reason != Reason::UnknownForm => Obstacle::OtherFormsUrl,
            Some(_) if Name::checked(name.key()).is_some() => Obstacle::UnknownName,
            Some(_) => Obstacle::UnknownPath,
        };
        Some(Misdirection {
            signer: admitting.unwrap_or(first).name.to_string(),
            obstacle,
        })
    }

    fn is_signed_for(&self, form: &Form) -> bool {
        self.signature.matches(&form.secrets, &self.body) != Match::Mismatch
    }
}
