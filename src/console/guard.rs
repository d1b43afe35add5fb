//! The one layer before every console route: password, origin and security headers.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use secrecy::ExposeSecret;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tracing::warn;

use crate::setup::LiveSetup;
use crate::support::rate::Allowance;
use crate::words::{Phrase, phrase};

const HEADERS: [(header::HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'; \
         frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::X_FRAME_OPTIONS, "DENY"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub struct Guard {
    setup: LiveSetup,
    /// All callers share one allowance, since behind a proxy they have one address.
    wrong_guesses: Mutex<Allowance>,
}

pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.check_password(request.headers()) {
        Some(refusal) => refusal,
        None if !request.method().is_safe() && is_cross_site(request.headers()) => (
            StatusCode::FORBIDDEN,
            guard.word(phrase!("from-another-site")),
        )
            .into_response(),
        None => next.run(request).await,
    };
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

impl Guard {
    pub fn new(setup: LiveSetup) -> Self {
        Self {
            setup,
            wrong_guesses: Mutex::new(Allowance::new(10, Duration::from_secs(2))),
        }
    }

    fn word(&self, phrase: Phrase) -> String {
        phrase.word(&self.setup.get().config.locale)
    }

    fn check_password(&self, headers: &HeaderMap) -> Option<Response> {
        let setup = self.setup.get();
        let Some(password) = &setup.config.admin.password else {
            return Some(
                (StatusCode::NOT_FOUND, self.word(phrase!("console-is-off"))).into_response(),
            );
        };
        if let Some(given) = basic_credentials(headers) {
            let mut wrong_guesses = self.wrong_guesses.lock();
            // The right password waits too, or the answer would tell a guesser all the same.
            if wrong_guesses.is_spent(Instant::now()) {
                let wait = [(header::RETRY_AFTER, "2")];
                return Some(
                    (
                        StatusCode::TOO_MANY_REQUESTS,
                        wait,
                        self.word(phrase!("too-many-passwords")),
                    )
                        .into_response(),
                );
            }
            // Digests have one length, so not even the password's length shows in the timing.
            let expected = Sha256::new()
                .chain_update("admin:")
                .chain_update(password.expose_secret())
                .finalize();
            if Sha256::digest(given)[..].ct_eq(&expected[..]).into() {
                return None;
            }
            wrong_guesses.take(Instant::now());
            warn!("a wrong password was given to the console");
        }
        let challenge = [(
            header::WWW_AUTHENTICATE,
            "Basic realm=\"octaforms-receiver\", charset=\"UTF-8\"",
        )];
        Some(
            (
                StatusCode::UNAUTHORIZED,
                challenge,
                self.word(phrase!("sign-in")),
            )
                .into_response(),
        )
    }
}

fn basic_credentials(headers: &HeaderMap) -> Option<Vec<u8>> {
    let (scheme, encoded) = headers
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?
        .split_once(' ')?;
    BASE64_STANDARD
        .decode(encoded.trim())
        .ok()
        .filter(|_| scheme.eq_ignore_ascii_case("basic"))
}

/// Browsers send one of these headers with every POST. A request with neither is a script's, and
/// carries no password that a browser remembered.
fn is_cross_site(headers: &HeaderMap) -> bool {
    let text = |name: &str| {
        headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    match (text("sec-fetch-site"), text("origin")) {
        (Some(site), _) => !matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => origin
            .split_once("://")
            .is_none_or(|(_, host)| Some(host) != text("host")),
        (None, None) => false,
    }
}
