//! An OAuth access token, fetched when it is needed and kept until it is about to expire.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reqwest::Method;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{Reply, Request};
use crate::config::{OAuth, is_exposed};
use crate::destination::outcome::{Failure, Receipt, Remedy};
use crate::words::phrase;

const RENEW_AHEAD: Duration = Duration::from_mins(2);

#[derive(Deserialize)]
struct Granted {
    access_token: String,
    /// Without a number here, the token is used once.
    #[serde(default)]
    expires_in: Value,
}

fn granted(reply: &Reply) -> Result<Granted, Failure> {
    match reply.status.as_u16() {
        200..300 => {}
        408 | 429 | 500.. => {
            return Err(reply.failure(Remedy::Wait, phrase!("token-server-failing")));
        }
        _ => {
            let advice = phrase!("token-not-given");
            return Err(reply.failure(Remedy::Operator, advice));
        }
    }
    let mut failure = match reply.parse::<Granted>() {
        Ok(granted) if !granted.access_token.is_empty() => return Ok(granted),
        Ok(_) => reply.wrong_shape(),
        Err(failure) => failure,
    };
    // The body is not recorded, since it may hold a token.
    failure.receipt.reply.clear();
    Err(failure)
}

#[derive(Default)]
pub struct Tokens(Mutex<Option<(SecretString, Instant)>>);

impl Tokens {
    /// Returns the kept token, or gets a new one by posting the form from `grant` to `url`.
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
        if is_exposed(url) {
            let receipt = Receipt::new(phrase!("token-in-clear"));
            return Err(Failure::new(Remedy::Operator, receipt));
        }
        let reply = Request::new(Method::POST, url.clone())
            .form(grant()?)
            .send()
            .await?;
        let granted = granted(&reply)?;
        let token = SecretString::from(granted.access_token);
        let life = Duration::from_secs(granted.expires_in.as_u64().unwrap_or(0).min(86_400));
        *self.0.lock() = Some((
            token.clone(),
            Instant::now() + life.saturating_sub(RENEW_AHEAD),
        ));
        Ok(token)
    }

    /// Gets a token by the client credentials grant.
    pub async fn of_client(&self, client: &OAuth, scope: &str) -> Result<SecretString, Failure> {
        let grant = || {
            Ok(vec![
                ("grant_type", "client_credentials".into()),
                ("client_id", client.client_id.clone()),
                ("client_secret", client.client_secret.expose_secret().into()),
                ("scope", scope.into()),
            ])
        };
        self.get(&client.token_url, grant).await
    }

    /// Drops the token after the service has refused it.
    pub fn forget(&self) {
        self.0.lock().take();
    }
}
