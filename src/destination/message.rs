//! What a destination is asked to send.

use futures_util::future::BoxFuture;
use sha2::{Digest, Sha256};

use super::Failure;
use crate::alert::Alert;
use crate::lead::Lead;
use crate::name::Name;

pub struct Message<'a> {
    /// The same on every retry, so that the receiving side can drop repeats.
    pub id: String,
    pub content: Content<'a>,
    pub progress: Option<&'a dyn Progress>,
}

#[derive(Clone, Copy)]
pub enum Content<'a> {
    Lead { lead: &'a Lead, body: &'a [u8] },
    Alert(&'a Alert),
}

/// Notes that outlast an attempt, for a delivery of several steps.
pub trait Progress: Sync {
    fn saved(&self) -> Option<&str>;
    fn save(&self, progress: String) -> BoxFuture<'_, anyhow::Result<()>>;
}

impl<'a> Message<'a> {
    /// `round` counts resends: each is a new message and must not be dropped as a repeat.
    pub fn of_lead(lead: &'a Lead, body: &'a [u8], destination: &Name, round: i64) -> Self {
        let id = id_from(&format!(
            "{}/{}/{round}/{}",
            lead.form.key(),
            destination.key(),
            lead.id
        ));
        Self {
            id,
            content: Content::Lead { lead, body },
            progress: None,
        }
    }

    pub fn of_alert(alert: &'a Alert, destination: &Name) -> Self {
        let id = id_from(&format!(
            "{} {} {} {}",
            alert.kind.as_str(),
            alert.subject,
            alert.at,
            destination.key()
        ));
        Self {
            id,
            content: Content::Alert(alert),
            progress: None,
        }
    }

    /// The lead, or the alert, as one line of JSON with its line end.
    pub fn json_line(&self) -> Result<String, Failure> {
        let json = match self.content {
            Content::Lead { lead, .. } => serde_json::to_string(lead),
            Content::Alert(alert) => serde_json::to_string(alert),
        };
        json.map(|json| json + "\n")
            .map_err(|_| Failure::permanent("cannot be written as JSON"))
    }

    /// For the types that take no alerts.
    pub fn lead(&self) -> Result<&'a Lead, Failure> {
        match self.content {
            Content::Lead { lead, .. } => Ok(lead),
            Content::Alert(_) => Err(Failure::permanent(
                "this type of destination takes no alerts",
            )),
        }
    }
}

fn id_from(identity: &str) -> String {
    format!("msg_{}", hex::encode(&Sha256::digest(identity)[..16]))
}
