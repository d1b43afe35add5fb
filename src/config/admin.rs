//! `[admin]`: the port of the console and the metrics, and who may use them.

use std::net::SocketAddr;

use anyhow::Result;
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use url::Url;

use super::section::Section;
use super::{parse_public_url, read_listen};
use crate::words::phrase;

pub struct Admin {
    pub listen: Option<SocketAddr>,
    /// `None` means that there is no console. With none listed, it admits nobody.
    pub passwords: Option<Vec<Credential>>,
    pub metrics_token: Option<Credential>,
    /// The URL has no trailing slash.
    pub public_url: Option<String>,
}

#[derive(Clone)]
pub struct Credential {
    /// It lasts through reloads, but one that is removed and put back gets another.
    pub id: u64,
    /// Digests have one length, so not even the secret's length shows in a comparison's time.
    digest: [u8; 32],
}

impl Credential {
    fn new(secret: &SecretString) -> Self {
        Self {
            id: fastrand::u64(..),
            digest: Sha256::digest(secret.expose_secret()).into(),
        }
    }

    pub fn is(&self, given: &str) -> bool {
        Sha256::digest(given.trim())[..].ct_eq(&self.digest).into()
    }
}

impl Admin {
    pub(super) fn read(section: &mut Section, running: Option<&Self>) -> Result<Self> {
        let password = |secret: &SecretString| {
            let known = running.and_then(|running| running.password(secret.expose_secret()));
            known.cloned().unwrap_or_else(|| Credential::new(secret))
        };
        let passwords = section.secrets_or_none("password")?;
        Ok(Self {
            listen: read_listen(section)?,
            passwords: passwords.map(|secrets| secrets.iter().map(password).collect()),
            metrics_token: section
                .secret("metrics_token")?
                .as_ref()
                .map(Credential::new),
            public_url: section.parsed("public_url", phrase!("a-console-url"), parse_public_url)?,
        })
    }

    pub fn password(&self, given: &str) -> Option<&Credential> {
        self.passwords
            .iter()
            .flatten()
            .find(|password| password.is(given))
    }

    /// What a proxy puts before each of the console's paths: `/leads-admin`, or nothing.
    pub fn prefix(&self) -> String {
        let url = self
            .public_url
            .as_deref()
            .and_then(|url| Url::parse(url).ok());
        url.map_or_else(String::new, |url| {
            url.path().trim_end_matches('/').to_owned()
        })
    }
}
