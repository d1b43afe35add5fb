//! Naming a lead or a kept request from a page that may be old.
//!
//! After a restore, numbers are used again. So a reference also carries a checksum of what the
//! number stood for, and one that no longer fits is refused.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::store::{KeptRequest, Store};
use crate::support::name::Name;
use crate::words::phrase;

const BATCH_ROWS: usize = 500;

type Checksum = [u8; 6];

/// Written as `12-9f3a07c1d2e4`. A bare `12`, as a person or a script writes it, fits anything.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Reference {
    /// Not to be acted on before [`lead_numbers`] or [`requests`] has checked it.
    number: i64,
    checksum: Option<Checksum>,
}

#[derive(Debug, thiserror::Error)]
#[error("{}", phrase!("number-is-outdated"))]
pub struct Outdated;

impl Reference {
    pub fn to_lead(number: i64, form: &Name, id: &str) -> Self {
        Self::new(number, form, id.as_bytes())
    }

    pub fn to_request(kept: &KeptRequest) -> Self {
        Self::new(kept.number, &kept.form, &kept.body)
    }

    fn new(number: i64, form: &Name, content: &[u8]) -> Self {
        let digest = Sha256::new_with_prefix(form.key())
            .chain_update("/")
            .chain_update(content)
            .finalize();
        Self {
            number,
            checksum: Some(std::array::from_fn(|index| digest[index])),
        }
    }

    fn fits(self, present: Self) -> bool {
        self.checksum.is_none() || self == present
    }

    /// `None` if the lead is not stored.
    pub async fn lead_number(self, store: &Store) -> Result<Option<i64>> {
        Ok(lead_numbers(store, &[self]).await?.pop())
    }
}

/// Of those that are still stored. Fails with [`Outdated`] if any is another lead's by now.
pub async fn lead_numbers(store: &Store, references: &[Reference]) -> Result<Vec<i64>> {
    let mut numbers = Vec::new();
    for batch in references.chunks(BATCH_ROWS) {
        let asked: Vec<i64> = batch.iter().map(|reference| reference.number).collect();
        let mut present = HashMap::new();
        for lead in store.lead_keys(&asked).await? {
            let reference = Reference::to_lead(lead.number, &lead.form, &lead.id);
            present.insert(lead.number, reference);
        }
        for reference in batch {
            if let Some(&present) = present.get(&reference.number) {
                ensure!(reference.fits(present), Outdated);
                numbers.push(reference.number);
            }
        }
    }
    Ok(numbers)
}

/// Those that are still kept. Fails with [`Outdated`] if any is another request's by now.
pub async fn requests(store: &Store, references: &[Reference]) -> Result<Vec<KeptRequest>> {
    let mut requests = Vec::new();
    for reference in references {
        if let Some(kept) = store.kept_request(reference.number).await? {
            ensure!(reference.fits(Reference::to_request(&kept)), Outdated);
            requests.push(kept);
        }
    }
    Ok(requests)
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.checksum {
            Some(checksum) => write!(f, "{}-{}", self.number, hex::encode(checksum)),
            None => write!(f, "{}", self.number),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{}", phrase!("not-a-number"))]
pub struct Malformed;

impl FromStr for Reference {
    type Err = Malformed;

    fn from_str(text: &str) -> Result<Self, Malformed> {
        let (number, checksum) = match text.split_once('-') {
            Some((number, checksum)) => (number, Some(hex::FromHex::from_hex(checksum))),
            None => (text, None),
        };
        Ok(Self {
            number: number.parse().map_err(|_| Malformed)?,
            checksum: checksum.transpose().map_err(|_| Malformed)?,
        })
    }
}

impl TryFrom<String> for Reference {
    type Error = Malformed;

    fn try_from(text: String) -> Result<Self, Malformed> {
        text.parse()
    }
}

impl From<Reference> for String {
    fn from(reference: Reference) -> Self {
        reference.to_string()
    }
}
