//! The only way from bytes to a lead: through a signature check.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use jiff::Timestamp;

use crate::config::{Ability, Config, Form};
use crate::lead::Lead;
use crate::problem::{Cause, Misdirection, Obstacle, Reason};
use crate::signature::{Match, Signature};
use crate::store::NewLead;
use crate::support::name::Name;

/// Cheap enough to hash once for each form.
const MAX_CROSS_CHECKED_BYTES: usize = 64 << 10;

/// A body as it arrived. Nothing may be believed of it.
#[derive(Clone)]
pub struct Unverified {
    pub signature: Signature,
    pub body: Bytes,
    pub at: Timestamp,
}

/// A body that one of its form's secrets has signed. Only [`verify`] makes one.
pub struct Verified {
    request: Unverified,
    has_unknown_signature: bool,
}

/// Makes every check of a signature, in the protocol's order. `form` is the one at the request's
/// URL, and the window is judged at `at`, the time of arrival.
pub fn verify<'a>(
    form: Option<&'a Arc<Form>>,
    signature: Option<&Signature>,
    body: &Bytes,
    at: Timestamp,
    tolerance: Duration,
) -> Result<(&'a Arc<Form>, Verified), Reason> {
    let form = form.ok_or(Reason::UnknownForm)?;
    let signature = signature.ok_or(Reason::MissingSignature)?;
    if form.ability == Ability::Refuses {
        return Err(Reason::BrokenForm);
    }
    if !signature.is_fresh(at, tolerance) {
        return Err(Reason::StaleTimestamp);
    }
    let found = signature.matches(&form.secrets, body);
    if found == Match::Mismatch {
        return Err(Reason::InvalidSignature);
    }
    let verified = Verified {
        request: Unverified {
            signature: signature.clone(),
            body: body.clone(),
            at,
        },
        has_unknown_signature: found == Match::Partial,
    };
    Ok((form, verified))
}

impl Unverified {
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
        let mut new = NewLead::new(&lead, *at, body.clone(), form.first_destinations());
        new.client = form.client.clone();
        new.aliases = form.aliases.clone();
        Ok(new)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::Value;

    use super::*;
    use crate::config::{FilesRead, Sources};
    use crate::setup::Setup;

    static VECTORS: LazyLock<Value> = LazyLock::new(|| {
        serde_json::from_str(include_str!("../../tests/cases/signatures.json")).unwrap()
    });

    /// One form with the vectors' secret, and the default window.
    static SETUP: LazyLock<Setup> = LazyLock::new(|| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("receiver.toml");
        let text = format!("[forms.contact]\nsecret = {}", VECTORS["secret"]);
        std::fs::write(&path, text).unwrap();
        Setup::load(&Sources::new(Some(path)), &FilesRead::default(), None).unwrap()
    });

    fn form() -> &'static Arc<Form> {
        SETUP.config.form_at(&Name::new("contact")).unwrap()
    }

    fn verdict(header: &[u8], body: &[u8], now: i64) -> &'static str {
        let verified = verify(
            Some(form()),
            Signature::parse([header]).as_ref(),
            &Bytes::copy_from_slice(body),
            Timestamp::from_second(now).unwrap(),
            SETUP.config.server.tolerance,
        );
        verified.map_or_else(Reason::code, |_| "ok")
    }

    #[test]
    fn each_signature_vector_gets_its_verdict_to_the_second() {
        let body = VECTORS["body"].as_str().unwrap().as_bytes();
        for case in VECTORS["cases"].as_array().unwrap() {
            let header = case["header"].as_str().unwrap().as_bytes();
            let now = case["now"].as_i64().unwrap();
            assert_eq!(
                verdict(header, body, now),
                case["expect"],
                "{}",
                case["name"]
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            cases: 1000,
            ..ProptestConfig::default()
        })]

        #[test]
        fn changing_any_byte_of_the_body_or_the_header_is_refused(
            place: prop::sample::Index,
            flip in 1..=255_u8,
            in_header: bool,
        ) {
            let now = 1_752_573_000;
            let mut body = VECTORS["body"].as_str().unwrap().as_bytes().to_vec();
            let at = Timestamp::from_second(now).unwrap();
            let signature = Signature::create(&form().secrets[0], at, &body);
            let mut header = signature.to_string().replace(' ', "").into_bytes();
            prop_assert_eq!(verdict(&header, &body, now), "ok");
            let byte = place.get_mut(if in_header { &mut header } else { &mut body });
            prop_assume!(!in_header || *byte != b',');
            *byte ^= flip;
            prop_assert_ne!(verdict(&header, &body, now), "ok");
        }

        #[test]
        fn no_invented_header_passes(header in "((t=|v1=|,| |-|[0-9]{1,30}|[0-9a-f]{64}|.)){0,12}") {
            prop_assert_ne!(verdict(header.as_bytes(), b"{}", 0), "ok");
        }
    }
}
