//! One HTTP exchange, and what its status means for a delivery.

use std::borrow::Cow;
use std::error::Error;
use std::fmt::Write;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use jiff::Timestamp;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::{Client, Method, StatusCode, redirect};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::redact::HIDDEN;
use super::{Failure, Outcome, Receipt, Remedy};
use crate::config::{A_URL, Section, parse_url};
use crate::retry::LONGEST_PAUSE;

const MAX_REPLY_BYTES: usize = 1 << 20;

/// Built on first use: reading the system's certificates takes time and memory.
pub fn client() -> Result<&'static Client, String> {
    static CLIENT: LazyLock<reqwest::Result<Client>> = LazyLock::new(|| {
        let agent = concat!("octaforms-receiver/", env!("CARGO_PKG_VERSION"));
        Client::builder()
            .redirect(redirect::Policy::none())
            .user_agent(agent)
            .build()
    });
    CLIENT
        .as_ref()
        .map_err(|error| format!("{}; install the CA certificates", root_cause(error)))
}

/// Leaves out the URL, which may hold a token.
pub fn describe(error: reqwest::Error) -> String {
    let what = if error.is_connect() {
        "cannot connect"
    } else {
        "the request failed"
    };
    format!("{what}: {}", root_cause(&error.without_url()))
}

fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// Reads `url`, which counts as a credential, and ends the section.
pub fn finish_with_url(section: &mut Section) -> Result<Url> {
    let url = section.secret_url("url")?;
    section.finish_with(url, "url", A_URL)
}

pub fn read_api_url(section: &mut Section, default: &str) -> Result<Url> {
    section
        .parsed("api_url", A_URL, parse_url)?
        .map_or_else(|| Ok(Url::parse(default)?), Ok)
}

/// `base` with each segment escaped and appended.
pub fn under(base: &Url, segments: &[&str]) -> Url {
    let mut url = base.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}

pub fn secret_header(
    section: &Section,
    key: &str,
    prefix: &str,
    secret: &SecretString,
) -> Result<HeaderValue> {
    let mut value =
        HeaderValue::try_from(format!("{prefix}{}", secret.expose_secret())).map_err(|_| {
            section.error(
                key,
                "has a line break or another control character; remove it",
            )
        })?;
    value.set_sensitive(true);
    Ok(value)
}

pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// Where the status alone decides, a slow body must not turn a success into a timeout.
    pub body_patience: Duration,
}

impl Request {
    pub fn new(method: Method, url: Url) -> Self {
        Self {
            method,
            url,
            headers: HeaderMap::new(),
            body: Bytes::new(),
            body_patience: LONGEST_PAUSE,
        }
    }

    pub fn header(mut self, name: HeaderName, value: HeaderValue) -> Self {
        self.headers.insert(name, value);
        self
    }

    pub fn body(self, content_type: &'static str, body: impl Into<Bytes>) -> Self {
        Self {
            body: body.into(),
            ..self
        }
        .header(CONTENT_TYPE, HeaderValue::from_static(content_type))
    }

    pub fn json(self, body: &Value) -> Self {
        self.body("application/json", body.to_string())
    }

    pub fn form(self, pairs: Vec<(&str, String)>) -> Self {
        let encoded = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(pairs)
            .finish();
        self.body("application/x-www-form-urlencoded", encoded)
    }

    pub fn preview(&self) -> String {
        let has_more = self.url.path() != "/" || self.url.query().is_some();
        let origin = self.url.origin().ascii_serialization();
        let mut text = format!(
            "{} {origin}/{}\n",
            self.method,
            if has_more { HIDDEN } else { "" }
        );
        for (name, value) in &self.headers {
            let shown = value.to_str().ok().filter(|_| !value.is_sensitive());
            // Writing to a String cannot fail.
            let _ = writeln!(text, "{name}: {}", shown.unwrap_or(HIDDEN));
        }
        text + "\n" + &String::from_utf8_lossy(&self.body)
    }

    pub async fn send(self) -> Result<Reply, Failure> {
        let request = client()
            .map_err(Failure::retry)?
            .request(self.method, self.url)
            .headers(self.headers);
        let mut response = request
            .body(self.body)
            .send()
            .await
            .map_err(|error| Failure::retry(describe(error)))?;
        let mut body = Vec::new();
        let read_body = async {
            while body.len() < MAX_REPLY_BYTES
                && let Ok(Some(chunk)) = response.chunk().await
            {
                body.extend_from_slice(&chunk);
            }
        };
        // At the timeout, the part that has come is enough.
        let _ = tokio::time::timeout(self.body_patience, read_body).await;
        Ok(Reply {
            status: response.status(),
            headers: std::mem::take(response.headers_mut()),
            body,
        })
    }
}

pub struct Reply {
    pub status: StatusCode,
    headers: HeaderMap,
    body: Vec<u8>,
}

impl Reply {
    /// `null` if the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }

    /// Whether the body has any of these lower-case phrases, in any case.
    pub fn says(&self, phrases: &[&str]) -> bool {
        let text = self.text().to_lowercase();
        phrases.iter().any(|phrase| text.contains(phrase))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The rule for every service, unless its contract says more.
    pub fn judge(&self) -> Outcome {
        Err(match self.status.as_u16() {
            200..300 => return Ok(self.receipt("")),
            300..400 => self.failure(
                Remedy::Wait,
                "; redirects are not followed, so set the final URL",
            ),
            401 => self.failure(Remedy::Operator, "; check the token"),
            402 => self.failure(Remedy::Operator, "; check the account's plan and payments"),
            403 => self.failure(
                Remedy::Operator,
                "; check what this token or address is allowed",
            ),
            404 => self.failure(Remedy::Wait, "; check the URL"),
            400 | 410 | 413 | 422 => self.failure(Remedy::GiveUp, ""),
            _ => self.failure(Remedy::Wait, ""),
        })
    }

    pub fn failure(&self, remedy: Remedy, advice: &str) -> Failure {
        let until_date = |date: &str| {
            let date = jiff::fmt::rfc2822::parse(date).ok()?.timestamp();
            Duration::try_from(date.duration_since(Timestamp::now())).ok()
        };
        let retry_after = self
            .header(RETRY_AFTER.as_str())
            .and_then(|value| seconds(value).or_else(|| until_date(value)));
        Failure::new(remedy, self.receipt(advice)).or_after(retry_after)
    }

    pub fn receipt(&self, advice: &str) -> Receipt {
        let reason = self
            .status
            .canonical_reason()
            .map(|reason| format!(" {reason}"))
            .unwrap_or_default();
        let summary = format!("HTTP {}{reason}{advice}", self.status.as_u16());
        Receipt::new(summary).with_reply(String::from_utf8_lossy(&self.body))
    }
}

/// A whole or fractional number of seconds.
pub fn seconds(text: &str) -> Option<Duration> {
    let seconds = text
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|seconds| *seconds >= 0.0)?;
    Some(Duration::from_secs_f64(
        seconds.min(LONGEST_PAUSE.as_secs_f64()),
    ))
}
