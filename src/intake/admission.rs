//! The only way from bytes to a lead: through a signature check.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use jiff::Timestamp;

use crate::config::{Ability, Config, Form};
use crate::lead::Lead;
use crate::problem::Reason;
use crate::signature::{Match, Signature};
use crate::store::NewLead;
use crate::support::name::Name;
use crate::words::Language;

/// Cheap enough to hash once for each form.
const MAX_CROSS_CHECKED_BYTES: usize = 64 << 10;

/// The likely cause of a refusal, and its remedy.
pub struct Cause {
    code: &'static str,
    detail: String,
}

impl Cause {
    /// As far as the reason alone tells.
    pub fn of(reason: Reason) -> Self {
        Self::new(reason.code(), "")
    }

    fn new(code: &'static str, detail: impl ToString) -> Self {
        Self {
            code,
            detail: detail.to_string(),
        }
    }

    pub fn words(&self, language: Language) -> String {
        let id = format!("cause-{}", self.code);
        language.say(&id, &[("detail", self.detail.as_str().into())])
    }
}

/// A body as it arrived. Nothing may be believed of it.
#[derive(Clone)]
pub struct Unverified {
    pub signature: Signature,
    pub body: Bytes,
    pub at: Timestamp,
}

/// A body that one of its form's secrets has signed. Only [`Unverified::verify`] makes one.
pub struct Verified {
    request: Unverified,
    has_unknown_signature: bool,
}

impl Unverified {
    /// The window is judged at the time of arrival.
    pub fn verify(&self, form: &Form, tolerance: Duration) -> Result<Verified, Reason> {
        if form.ability == Ability::Refuses {
            return Err(Reason::BrokenForm);
        }
        if !self.signature.is_fresh(self.at, tolerance) {
            return Err(Reason::StaleTimestamp);
        }
        match self.signature.matches(&form.secrets, &self.body) {
            Match::Mismatch => Err(Reason::InvalidSignature),
            found => Ok(Verified {
                request: self.clone(),
                has_unknown_signature: found == Match::Partial,
            }),
        }
    }

    /// Whether a request refused for `reason` is OctaForms's all the same.
    pub fn is_genuine(&self, reason: Reason, form: Option<&Arc<Form>>) -> bool {
        match reason {
            Reason::InvalidPayload | Reason::WrongForm => true,
            Reason::StaleTimestamp => form.is_some_and(|form| self.is_signed_for(form)),
            _ => false,
        }
    }

    /// May hash the body once for every secret.
    pub fn diagnose(&self, reason: Reason, name: &Name, config: &Config) -> Cause {
        let genuine = self.is_genuine(reason, config.form_at(name));
        match reason {
            Reason::StaleTimestamp if genuine => match self.signature.age(self.at) {
                ahead @ 1.. => Cause::new("clock_ahead", ahead),
                behind => Cause::new("clock_behind", behind.unsigned_abs()),
            },
            Reason::InvalidPayload => match Lead::parse_within(
                config.server.max_values,
                name.clone(),
                self.at,
                &self.body,
            ) {
                Err(unreadable) => Cause::new(unreadable.into(), ""),
                Ok(_) => Cause::of(reason),
            },
            _ if genuine || self.body.len() > MAX_CROSS_CHECKED_BYTES => Cause::of(reason),
            _ => match config.forms.values().find(|form| self.is_signed_for(form)) {
                Some(signer) if reason == Reason::UnknownForm => {
                    Cause::new("mistyped_url", &signer.name)
                }
                Some(signer) => Cause::new("other_forms_secret", &signer.name),
                None => Cause::of(reason),
            },
        }
    }

    fn is_signed_for(&self, form: &Form) -> bool {
        self.signature.matches(&form.secrets, &self.body) != Match::Mismatch
    }
}

impl Verified {
    pub fn request(&self) -> &Unverified {
        &self.request
    }

    pub fn shows_rotation(&self) -> bool {
        self.has_unknown_signature
    }

    pub fn read(&self, form: &Form, max_values: usize) -> Result<NewLead, Reason> {
        let Unverified { body, at, .. } = &self.request;
        let lead = Lead::parse_within(max_values, form.name.clone(), *at, body)
            .map_err(|_| Reason::InvalidPayload)?;
        if !form.admits(lead.form_id.as_deref()) {
            return Err(Reason::WrongForm);
        }
        let deliver_to = match form.ability {
            Ability::Delivers if form.holding.is_none() || form.deliver_to.is_empty() => {
                form.deliver_to.clone()
            }
            _ => vec![Name::undecided()],
        };
        Ok(NewLead::new(&lead, *at, body.clone(), deliver_to))
    }
}

/// Whether a kept request is genuine, and was refused for its time alone.
pub fn is_only_stale(verified: bool, reason: &str) -> bool {
    verified && reason == Reason::StaleTimestamp.code()
}
