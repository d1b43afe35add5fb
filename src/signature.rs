//! The `X-OctaForms-Signature` header: `t=<unix seconds>, v1=<hex HMAC-SHA256 of "t.body">`.

use std::fmt;
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use secrecy::{ExposeSecret, SecretString};
use sha2::Sha256;
use subtle::ConstantTimeEq;

pub const HEADER: &str = "x-octaforms-signature";
/// `send` adds this, because it signs by our own clock and so cannot vouch for it.
pub const SELF_SIGNED_HEADER: &str = "x-octaforms-receiver-send";

type Digest = [u8; 32];

/// A header that has a `t` and a `v1`. It proves nothing until [`Signature::matches`] says so.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// The digits as they were sent, because those are what was signed.
    timestamp: String,
    digests: Vec<Digest>,
}

/// How many of a header's `v1` values our secrets account for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Match {
    Mismatch,
    /// Beside a good `v1` stands one from a secret that we lack: a rotation is under way.
    Partial,
    Full,
}

impl Signature {
    /// Reads the header's lines as one list, in any order, skipping members it does not know.
    pub fn parse<'a>(lines: impl IntoIterator<Item = &'a [u8]>) -> Option<Self> {
        let mut timestamp = None;
        let mut has_v1 = false;
        let mut digests = Vec::new();
        let separator = |byte: &u8| matches!(byte, b',' | b';' | b' ' | b'\t');
        for member in lines.into_iter().flat_map(|line| line.split(separator)) {
            if let Some(digits) = member.strip_prefix(b"t=") {
                if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) {
                    timestamp.get_or_insert_with(|| String::from_utf8_lossy(digits).into_owned());
                }
            } else if let Some(hex) = member.strip_prefix(b"v1=") {
                has_v1 = true;
                let mut digest = Digest::default();
                let lower_case = !hex.iter().any(u8::is_ascii_uppercase);
                if lower_case && hex::decode_to_slice(hex, &mut digest).is_ok() {
                    digests.push(digest);
                }
            }
        }
        has_v1.then_some(Self {
            timestamp: timestamp?,
            digests,
        })
    }

    /// Signs `body` as OctaForms does.
    pub fn create(secret: &SecretString, now: Timestamp, body: &[u8]) -> Self {
        let timestamp = now.as_second().to_string();
        let digests = vec![digest(secret, &timestamp, body)];
        Self { timestamp, digests }
    }

    /// This is `None` for a `t` beyond the calendar.
    pub fn signed_at(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.timestamp.parse().ok()?).ok()
    }

    /// Seconds by which `now` is past the time of signing; negative if it is before.
    pub fn age(&self, now: Timestamp) -> i64 {
        now.as_second()
            .saturating_sub(self.timestamp.parse().unwrap_or(i64::MAX))
    }

    /// When it was signed, if that shows a clock at `now` to be over a day behind. One that is behind
    /// by less does no lasting harm.
    pub fn signed_long_after(&self, now: Timestamp) -> Option<Timestamp> {
        let is_long_after = |at: &Timestamp| at.duration_since(now).as_hours() >= 24;
        self.signed_at().filter(is_long_after)
    }

    pub fn is_fresh(&self, now: Timestamp, tolerance: Duration) -> bool {
        self.age(now).unsigned_abs() <= tolerance.as_secs()
    }

    /// Compares every `v1` with every secret's digest, each in constant time.
    pub fn matches(&self, secrets: &[SecretString], body: &[u8]) -> Match {
        let expected: Vec<Digest> = secrets
            .iter()
            .map(|secret| digest(secret, &self.timestamp, body))
            .collect();
        let is_expected = |given: &&Digest| {
            expected
                .iter()
                .fold(false, |found, ours| found | bool::from(ours.ct_eq(*given)))
        };
        match self.digests.iter().filter(is_expected).count() {
            0 => Match::Mismatch,
            count if count < self.digests.len() => Match::Partial,
            _ => Match::Full,
        }
    }

    /// Whether OctaForms could have written this header.
    pub fn is_well_formed(&self) -> bool {
        (1..=8).contains(&self.digests.len()) && self.timestamp.len() <= 20
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "t={}", self.timestamp)?;
        for digest in &self.digests {
            write!(f, ", v1={}", hex::encode(digest))?;
        }
        Ok(())
    }
}

fn digest(secret: &SecretString, timestamp: &str, body: &[u8]) -> Digest {
    hmac_sha256(
        secret.expose_secret().as_bytes(),
        &[timestamp.as_bytes(), b".", body],
    )
}

pub fn hmac_sha256(key: &[u8], parts: &[&[u8]]) -> Digest {
    #[expect(clippy::expect_used, reason = "cannot fail")]
    let mut mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    for part in parts {
        mac.update(part);
    }
    mac.finalize().into_bytes().into()
}
