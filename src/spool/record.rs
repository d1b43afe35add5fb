//! One spooled lead as one line: a checksum, a space and a JSON object.
//!
//! Damage to a line therefore costs that lead alone.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::support::name::Name;

#[derive(Debug, PartialEq)]
pub struct Record {
    pub form: Name,
    pub client: Option<Name>,
    pub received_at: Timestamp,
    pub deliver_to: Vec<Name>,
    pub body: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct RecordJson {
    form: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    client: Option<String>,
    at: Timestamp,
    to: Vec<String>,
    body: String,
}

impl Record {
    /// The result ends with a newline.
    pub fn to_line(&self) -> serde_json::Result<String> {
        checked_line(&RecordJson {
            form: self.form.to_string(),
            client: self.client.as_ref().map(Name::to_string),
            at: self.received_at,
            to: self.deliver_to.iter().map(Name::to_string).collect(),
            body: BASE64_STANDARD.encode(&self.body),
        })
    }

    pub fn from_line(line: &[u8]) -> Option<Self> {
        let written: RecordJson = read_checked_line(line)?;
        Some(Self {
            form: Name::new(&written.form),
            client: written.client.as_deref().map(Name::new),
            received_at: written.at,
            deliver_to: written.to.iter().map(|to| Name::new(to)).collect(),
            body: BASE64_STANDARD.decode(written.body).ok()?,
        })
    }
}

pub(super) fn checked_line(value: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string(value)?;
    Ok(format!("{} {json}\n", checksum(&json)))
}

pub(super) fn read_checked_line<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    let (sum, json) = str::from_utf8(line).ok()?.trim_end().split_once(' ')?;
    if sum != checksum(json) {
        return None;
    }
    serde_json::from_str(json).ok()
}

fn checksum(json: &str) -> String {
    hex::encode(&Sha256::digest(json)[..8])
}
