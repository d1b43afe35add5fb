//! How a probe and its answer show that they come from this receiver or one of its replicas.

use anyhow::{Result, anyhow};
use parking_lot::RwLock;
use subtle::ConstantTimeEq;

use crate::signature::hmac_sha256;

/// This cannot be a form's path, because no form's name has a slash.
pub const PATH: &str = "/webhooks/self/probe";
pub const HEADER: &str = "x-octaforms-probe";

/// The probe has a key of its own, because an abandoned server would know the forms' secrets too.
pub struct ProbeKey(RwLock<String>);

pub struct Challenge {
    pub header: String,
    pub answer: String,
}

impl ProbeKey {
    pub fn new() -> Result<Self> {
        Ok(Self(RwLock::new(random()?)))
    }

    pub fn get(&self) -> String {
        self.0.read().clone()
    }

    pub fn set(&self, key: String) {
        *self.0.write() = key;
    }

    pub fn challenge(&self) -> Result<Challenge> {
        let nonce = random()?;
        Ok(Challenge {
            header: format!("{nonce}.{}", self.sign("probe.", &nonce)),
            answer: self.sign("answer.", &nonce),
        })
    }

    /// Gives `None` unless this key has signed the header.
    pub fn answer(&self, header: &str) -> Option<String> {
        let (nonce, signature) = header.split_once('.')?;
        let expected = self.sign("probe.", nonce);
        let is_ours: bool = expected.as_bytes().ct_eq(signature.as_bytes()).into();
        is_ours.then(|| self.sign("answer.", nonce))
    }

    fn sign(&self, purpose: &str, nonce: &str) -> String {
        let parts = [purpose.as_bytes(), nonce.as_bytes()];
        hex::encode(hmac_sha256(self.0.read().as_bytes(), &parts))
    }
}

fn random() -> Result<String> {
    let mut bytes = [0; 32];
    aws_lc_rs::rand::fill(&mut bytes).map_err(|_| anyhow!("the system gives no random numbers"))?;
    Ok(hex::encode(bytes))
}
