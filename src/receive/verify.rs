//! The only way from bytes to a lead: through a signature check.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::HeaderValue;
use axum::response::Response;
use bytes::Bytes;
use jiff::Timestamp;

use super::refusals::ReadSoFar;
use super::route::{Arrival, Receiver};
use crate::config::{Ability, Form};
use crate::lead::Lead;
use crate::problem::Reason;
use crate::signature::{self, Match, Signature};
use crate::store::NewLead;
use crate::support::name::Name;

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

impl Verified {
    pub fn request(&self) -> &Unverified {
        &self.request
    }

    pub fn shows_rotation(&self) -> bool {
        self.has_unknown_signature
    }

    pub fn read(&self, form: &Form, max_values: usize) -> Result<NewLead, Reason> {
        let Unverified {
            signature,
            body,
            at,
        } = &self.request;
        // Dated by a clock that is far behind, the lead would expire early and miss its report.
        let at = signature.signed_long_after(*at).unwrap_or(*at);
        let lead = Lead::parse_within(max_values, form.name.clone(), at, body)
            .map_err(|_| Reason::InvalidPayload)?;
        if !form.admits(lead.form_id.as_deref()) {
            return Err(Reason::WrongForm);
        }
        let mut new = NewLead::new(&lead, at, body.clone(), form.first_destinations());
        new.client = form.client.clone();
        new.aliases = form.aliases.clone();
        Ok(new)
    }
}

/// The signature layer: a handler that takes this cannot be reached with an unverified body.
pub(super) struct Signed {
    pub arrival: Arrival,
    pub form: Arc<Form>,
    pub body: Verified,
}

impl FromRequest<Arc<Receiver>> for Signed {
    type Rejection = Response;

    async fn from_request(request: Request, receiver: &Arc<Receiver>) -> Result<Self, Response> {
        let started = Instant::now();
        let at = Timestamp::now();
        let setup = receiver.setup.get();
        let (mut head, body) = request.into_parts();
        let path = Path::<String>::from_request_parts(&mut head, &()).await;
        let name = Name::sanitized(path.as_deref().map_or(head.uri.path(), String::as_str));
        let form = setup.config.form_at(&name).cloned();
        let arrival = Arrival {
            form: form.as_ref().map_or(name, |form| form.name.clone()),
            setup,
            started,
            is_self_signed: head.headers.contains_key(signature::SELF_SIGNED_HEADER),
        };
        let server = &arrival.setup.config.server;

        let refuse = async |reason, read| Err(receiver.refuse(&arrival, reason, read).await);

        let headers = head.headers.get_all(signature::HEADER);
        let signature = Signature::parse(headers.iter().map(HeaderValue::as_bytes));
        let body = match receiver.buffers.read(body, server.max_body).await {
            Ok(body) => body,
            Err(reason) => {
                let read = signature.map_or(ReadSoFar::Nothing, ReadSoFar::Header);
                return refuse(reason, read).await;
            }
        };
        let tolerance = server.tolerance;
        match verify(form.as_ref(), signature.as_ref(), &body, at, tolerance) {
            Ok((form, body)) => Ok(Self {
                form: form.clone(),
                arrival,
                body,
            }),
            Err(reason) => {
                let read = match signature {
                    Some(signature) => ReadSoFar::Whole(Unverified {
                        signature,
                        body,
                        at,
                    }),
                    None => ReadSoFar::Body(body),
                };
                refuse(reason, read).await
            }
        }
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
