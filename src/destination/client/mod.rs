//! One HTTP exchange.

pub mod redact;
mod reply;
pub mod token;

use std::error::Error;
use std::fmt::Write;
use std::sync::LazyLock;

use anyhow::Result;
use bytes::Bytes;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, ClientBuilder, Method, redirect};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use url::{Url, form_urlencoded};

use self::redact::HIDDEN;
pub use self::reply::{Created, Id, Reply, seconds};
use super::Failure;
use crate::config::{A_URL, Section, is_this_machine, parse_url};
use crate::words::{Phrase, phrase};

const MAX_REPLY_BYTES: usize = 1 << 20;

/// A proxy could not reach this machine's own addresses, and would see what is sent to them.
pub fn client_for(url: &Url) -> Result<&'static Client, Phrase> {
    static USUAL: LazyLock<reqwest::Result<Client>> = LazyLock::new(|| builder().build());
    if is_this_machine(url) {
        return direct_client();
    }
    USUAL.as_ref().map_err(cannot_build)
}

/// A client is built on first use, since reading the system's certificates takes time and memory.
pub fn direct_client() -> Result<&'static Client, Phrase> {
    static DIRECT: LazyLock<reqwest::Result<Client>> =
        LazyLock::new(|| builder().no_proxy().build());
    DIRECT.as_ref().map_err(cannot_build)
}

pub fn builder() -> ClientBuilder {
    Client::builder()
        .http1_only()
        .redirect(redirect::Policy::none())
        .user_agent(concat!("octaforms-receiver/", env!("CARGO_PKG_VERSION")))
}

fn cannot_build(error: &reqwest::Error) -> Phrase {
    root_cause(error).and(phrase!("advice-certificates"))
}

/// Describes the error without its URL, which may hold a token.
pub fn describe(error: reqwest::Error) -> Phrase {
    let what = if error.is_connect() {
        phrase!("cannot-connect")
    } else {
        phrase!("request-failed")
    };
    what.because(root_cause(&error.without_url()))
}

fn root_cause(error: &dyn Error) -> Phrase {
    error
        .source()
        .map_or_else(|| Phrase::quotation(error), root_cause)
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

/// Returns `base` with each segment escaped and appended.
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
    let mut value = HeaderValue::try_from(format!("{prefix}{}", secret.expose_secret()))
        .map_err(|_| section.error(key, phrase!("setting-control-character")))?;
    value.set_sensitive(true);
    Ok(value)
}

/// A request that got no reply.
pub struct Unanswered {
    pub cause: Phrase,
    pub may_have_arrived: bool,
}

pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub max_reply_bytes: usize,
    /// Where the status alone shows a success, a slow body must not turn it into a timeout.
    pub is_status_enough: bool,
}

impl Request {
    pub fn new(method: Method, url: Url) -> Self {
        Self {
            method,
            url,
            headers: HeaderMap::new(),
            body: Bytes::new(),
            max_reply_bytes: MAX_REPLY_BYTES,
            is_status_enough: false,
        }
    }

    pub fn status_is_enough(self) -> Self {
        Self {
            is_status_enough: true,
            ..self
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
        let reply = self.exchange().await;
        reply.map_err(|unanswered| Failure::retry(unanswered.cause))
    }

    /// Sends like `send`, but a failure says whether the request may have arrived.
    pub async fn exchange(self) -> Result<Reply, Unanswered> {
        let client = client_for(&self.url).map_err(|cause| Unanswered {
            cause,
            may_have_arrived: false,
        })?;
        let request = client.request(self.method, self.url).headers(self.headers);
        let response = request.body(self.body).send().await;
        let response = response.map_err(|error| Unanswered {
            may_have_arrived: !error.is_connect(),
            cause: describe(error),
        })?;
        Ok(Reply::read(response, self.max_reply_bytes, self.is_status_enough).await)
    }
}
