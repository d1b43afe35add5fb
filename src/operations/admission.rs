//! The only way from bytes to a lead: through a signature check.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use jiff::Timestamp;
use strum::{EnumString, IntoStaticStr};

use crate::config::{Ability, Config, Form};
use crate::lead::Lead;
use crate::name::Name;
use crate::signature::{Match, Signature};
use crate::store::NewLead;

/// Cheap enough to hash once for each form.
const MAX_CROSS_CHECKED_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, EnumString, IntoStaticStr)]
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
    #[strum(serialize = "body_too_slow")]
    TooSlow,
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

    /// The likely cause and its remedy, as far as the reason alone tells.
    pub fn cause(self) -> &'static str {
        match self {
            Self::MissingSignature => {
                "the X-OctaForms-Signature header is missing, perhaps stripped by a proxy; have \
                 the proxy pass it on"
            }
            Self::StaleTimestamp => {
                "the timestamp is outside the tolerance and no secret matches; check this clock \
                 and the secret"
            }
            Self::InvalidSignature => {
                "no secret matches; copy the current secret from the OctaForms panel"
            }
            Self::InvalidPayload => {
                "it is correctly signed but is no lead; look at it with `rejected show`"
            }
            Self::WrongForm => {
                "it is correctly signed, but its formId is not this form's `form_id`; correct \
                 that, or the URL in the panel"
            }
            Self::UnknownForm => {
                "no form has this name; add the form, or correct the URL in the panel to \
                 /webhooks/NAME"
            }
            Self::BrokenForm => {
                "this form's settings have a mistake, so it cannot verify; run `check`"
            }
            Self::TooSlow => {
                "the body did not arrive whole within 10 s; check the proxy and the network"
            }
            Self::TooLarge => "the body is over `server.max_body`; raise that if it was a lead",
            Self::Unavailable => "it could not be stored in time; check the disk or the database",
        }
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

    /// The likely cause of a refusal and its remedy. May hash the body once for every secret.
    pub fn diagnose(&self, reason: Reason, name: &Name, config: &Config) -> String {
        let genuine = self.is_genuine(reason, config.forms.get(name));
        let signer = || config.forms.values().find(|form| self.is_signed_for(form));
        match reason {
            Reason::StaleTimestamp if genuine => {
                let age = self.signature.age(self.at);
                let seconds = age.unsigned_abs();
                let side = if age > 0 { "ahead of" } else { "behind" };
                format!(
                    "it is correctly signed, but this clock is {seconds} s {side} the sender's \
                     (or it is a replay); set the clock, then take it in with `rejected accept`"
                )
            }
            Reason::InvalidPayload => match Lead::parse_within(
                config.server.max_values,
                name.clone(),
                self.at,
                &self.body,
            ) {
                Err(problem) => format!(
                    "it is correctly signed, but {problem}; look at it with `rejected show`"
                ),
                Ok(_) => reason.cause().to_owned(),
            },
            _ if genuine || self.body.len() > MAX_CROSS_CHECKED_BYTES => reason.cause().to_owned(),
            _ => signer().map_or_else(
                || reason.cause().to_owned(),
                |signer| {
                    let name = &signer.name;
                    format!(
                        "the signature matches the secret of form `{name}`; correct the URL in \
                         the panel, or the two forms' secrets"
                    )
                },
            ),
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
            Ability::Delivers => form.deliver_to.clone(),
            Ability::Stores | Ability::Refuses => vec![Name::undecided()],
        };
        Ok(NewLead::new(&lead, *at, body.clone(), deliver_to))
    }
}
