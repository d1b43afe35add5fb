//! An OAuth access token, fetched when it is needed and kept until it is about to expire.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reqwest::Method;
use secrecy::SecretString;
use url::Url;

use super::outcome::{Failure, Remedy};
use super::web::Request;

const RENEW_AHEAD: Duration = Duration::from_mins(2);

#[derive(Default)]
pub struct Tokens(Mutex<Option<(SecretString, Instant)>>);

impl Tokens {
    /// `grant` gives the form that asks `url` for a new one.
    pub async fn get(
        &self,
        url: &Url,
        grant: impl FnOnce() -> Result<Vec<(&'static str, String)>, Failure>,
    ) -> Result<SecretString, Failure> {
        if let Some((token, renew_at)) = self.0.lock().clone()
            && Instant::now() < renew_at
        {
            return Ok(token);
        }
        let reply = Request::new(Method::POST, url.clone())
            .form(grant()?)
            .send()
            .await?;
        let answer = reply.json();
        let Some(token) = answer["access_token"].as_str() else {
            let status = reply.status.as_u16();
            return Err(if matches!(status, 408 | 429 | 500..) {
                reply.failure(Remedy::Wait, "; the token server is failing")
            } else {
                reply.failure(
                    Remedy::Operator,
                    "; no token was given, so check the credentials",
                )
            });
        };
        let life = Duration::from_secs(answer["expires_in"].as_u64().unwrap_or(0).min(86_400));
        *self.0.lock() = Some((
            token.into(),
            Instant::now() + life.saturating_sub(RENEW_AHEAD),
        ));
        Ok(token.into())
    }

    /// For when the service has refused it.
    pub fn forget(&self) {
        self.0.lock().take();
    }
}
