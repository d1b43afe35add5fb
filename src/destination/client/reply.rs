//! A reply, and what it means for a delivery. Only a body that was read whole can be looked at.

use std::borrow::Cow;
use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Response, StatusCode};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::timeout;

use crate::destination::{Failure, Outcome, Receipt, Remedy};
use crate::support::backoff::LONGEST_PAUSE;
use crate::words::{Phrase, phrase};

/// How long to wait for a body that is wanted only for the record.
const BRIEF_WAIT: Duration = Duration::from_millis(250);
/// This is far more than is recorded, so that credentials are hidden before the text is cut.
const QUOTED_BYTES: usize = 64 << 10;

pub struct Reply {
    pub status: StatusCode,
    headers: HeaderMap,
    received: Vec<u8>,
    /// Whether `received` is the whole body.
    reading: Result<(), Unreadable>,
}

#[derive(Clone, Copy)]
enum Unreadable {
    CutOff,
    TooLarge,
    WrongShape,
}

/// A service's name for one of its objects: a number, or a text that is not empty.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Id(pub Value);

impl TryFrom<Value> for Id {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let is_id = value.is_u64() || value.as_str().is_some_and(|text| !text.is_empty());
        is_id.then_some(Self(value)).ok_or("not an id")
    }
}

/// A reply whose id shows that the service has the object.
#[derive(Deserialize)]
pub struct Created {
    pub id: Id,
}

fn is_final_refusal(status: StatusCode) -> bool {
    matches!(status.as_u16(), 400 | 410 | 413 | 422)
}

impl Reply {
    pub(super) async fn read(
        mut response: Response,
        max_bytes: usize,
        is_status_enough: bool,
    ) -> Self {
        let status = response.status();
        let headers = std::mem::take(response.headers_mut());
        let patience = if is_status_enough && !is_final_refusal(status) {
            BRIEF_WAIT
        } else {
            LONGEST_PAUSE
        };
        let mut received = Vec::new();
        let read_body = async {
            while let Some(chunk) = response.chunk().await.map_err(|_| Unreadable::CutOff)? {
                if received.len() + chunk.len() > max_bytes {
                    return Err(Unreadable::TooLarge);
                }
                received.extend_from_slice(&chunk);
            }
            Ok(())
        };
        let reading = timeout(patience, read_body)
            .await
            .unwrap_or(Err(Unreadable::CutOff));
        Self {
            status,
            headers,
            received,
            reading,
        }
    }

    fn body(&self) -> Result<&[u8], Failure> {
        self.reading.map_err(|why| self.unreadable(why))?;
        Ok(&self.received)
    }

    pub fn text(&self) -> Result<Cow<'_, str>, Failure> {
        self.body().map(String::from_utf8_lossy)
    }

    /// Parses the body as a JSON object with the fields that `T` requires.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Failure> {
        let body = self.body()?;
        // Serde would also fill a struct from a list.
        if !body.trim_ascii_start().starts_with(b"{") {
            return Err(self.wrong_shape());
        }
        serde_json::from_slice(body).map_err(|_| self.wrong_shape())
    }

    /// Returns the body as JSON if it parses, and otherwise as text.
    pub fn json_or_text(&self) -> Result<Value, Failure> {
        let text = self.text()?;
        let text = text.trim_start_matches('\u{feff}');
        match serde_json::from_str(text) {
            Ok(json) => Ok(json),
            // Where a closed connection ends the body, only the JSON shows that it ended early.
            Err(error) if error.is_eof() && text.trim_start().starts_with(['{', '[']) => {
                Err(self.unreadable(Unreadable::CutOff))
            }
            Err(_) => Ok(text.into()),
        }
    }

    /// Whether the body has any of these lower-case phrases, in any case.
    pub fn says(&self, phrases: &[&str]) -> Result<bool, Failure> {
        let text = self.text()?.to_lowercase();
        Ok(phrases.iter().any(|phrase| text.contains(phrase)))
    }

    /// Returns the failure for a body that is not what the service's contract says.
    pub fn wrong_shape(&self) -> Failure {
        self.unreadable(Unreadable::WrongShape)
    }

    fn unreadable(&self, why: Unreadable) -> Failure {
        let advice = match why {
            Unreadable::CutOff => phrase!("reply-cut-off"),
            Unreadable::TooLarge => phrase!("reply-too-large"),
            Unreadable::WrongShape => {
                phrase!("reply-wrong-shape")
            }
        };
        self.failure(Remedy::Wait, advice)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Judges the status by the rule for every service. A service's own contract may say more.
    pub fn judge(&self) -> Outcome {
        Err(match self.status.as_u16() {
            200..300 => return Ok(self.receipt(None)),
            300..=399 => self.failure(Remedy::Wait, phrase!("advice-redirect")),
            401 => self.failure(Remedy::Operator, phrase!("advice-token")),
            402 => self.failure(Remedy::Operator, phrase!("advice-plan")),
            403 => self.failure(Remedy::Operator, phrase!("advice-permissions")),
            404 => self.failure(Remedy::Wait, phrase!("advice-url")),
            _ if is_final_refusal(self.status) => {
                // A cut-off body is retried, since its missing part may say that the refusal will
                // pass.
                self.body()?;
                self.failure(Remedy::GiveUp, None)
            }
            _ => self.failure(Remedy::Wait, None),
        })
    }

    pub fn failure(&self, remedy: Remedy, advice: impl Into<Option<Phrase>>) -> Failure {
        let until_date = |date: &str| {
            let date = jiff::fmt::rfc2822::parse(date).ok()?.timestamp();
            Duration::try_from(date.duration_since(Timestamp::now())).ok()
        };
        let retry_after = self
            .header(RETRY_AFTER.as_str())
            .and_then(|value| seconds(value).or_else(|| until_date(value)));
        Failure::new(remedy, self.receipt(advice)).or_after(retry_after)
    }

    /// Returns the failure for a successful status whose body does not have `key` set to true.
    pub fn unconfirmed(&self, key: &str) -> Failure {
        let mut failure = self.failure(Remedy::Wait, None);
        failure.receipt.summary =
            phrase!("reply-unconfirmed", status = failure.receipt.summary, key);
        failure
    }

    pub fn receipt(&self, advice: impl Into<Option<Phrase>>) -> Receipt {
        let reason = self
            .status
            .canonical_reason()
            .map(|reason| format!(" {reason}"))
            .unwrap_or_default();
        let status = Phrase::verbatim(format!("HTTP {}{reason}", self.status.as_u16()));
        let start = &self.received[..self.received.len().min(QUOTED_BYTES)];
        Receipt::new(status)
            .with_advice(advice.into())
            .with_reply(String::from_utf8_lossy(start))
    }
}

#[cfg(test)]
impl Reply {
    /// Builds a reply from a host that no test may call.
    pub fn of_page(page: &str, is_whole: bool) -> Self {
        Self {
            status: StatusCode::OK,
            headers: HeaderMap::new(),
            received: page.into(),
            reading: is_whole.then_some(()).ok_or(Unreadable::CutOff),
        }
    }
}

/// Parses a whole or fractional number of seconds.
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
