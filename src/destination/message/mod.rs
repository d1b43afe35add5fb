//! What a destination is asked to send.

pub mod chat;
pub mod crm;
pub mod fit;
pub mod summary;
mod tidy;

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::outcome::Failure;
use crate::config::{Client, Config, Form};
use crate::lead::Lead;
use crate::problem::Alert;
use crate::support::name::Name;
use crate::template::{Template, Variables};
use crate::words::{Locale, phrase};

pub struct Message {
    /// The id is the same on every retry, so that the receiving side can drop repeats.
    pub id: String,
    pub content: Content,
}

pub enum Content {
    Lead(Box<OutgoingLead>),
    /// There are several alerts only for a type of destination that merges them.
    Alerts(Vec<Alert>),
}

impl Content {
    /// Renders the operator's template for a lead. Returns `None` for an alert, and for a blank
    /// text, which no service takes.
    pub fn worded_by(&self, template: Option<&Template>) -> Result<Option<String>, Failure> {
        let (Some(template), Self::Lead(outgoing)) = (template, self) else {
            return Ok(None);
        };
        let text = template.render_for_people(outgoing.variables()?, outgoing.locale.language)?;
        Ok(Some(text).filter(|text| !text.trim().is_empty()))
    }
}

/// A lead to be sent. It is parsed only when needed, since that takes many times its size.
pub struct OutgoingLead {
    form: Name,
    client_name: Option<Name>,
    id: String,
    received_at: Timestamp,
    pub body: Bytes,
    settings: Option<Arc<Form>>,
    locale: Locale,
    client_settings: Option<Arc<Client>>,
    parsed: OnceLock<Option<Lead>>,
    variables: OnceLock<Variables>,
}

impl OutgoingLead {
    pub fn new(
        config: &Config,
        form: &Name,
        client: Option<&Name>,
        id: String,
        received_at: Timestamp,
        body: Bytes,
    ) -> Self {
        Self {
            form: config.form_name(form),
            client_name: client.map(|name| config.client_name(name)),
            id,
            received_at,
            body,
            settings: config.form_under(form, client).cloned(),
            locale: config.locale.clone(),
            client_settings: client.and_then(|name| config.clients.get(name)).cloned(),
            parsed: OnceLock::new(),
            variables: OnceLock::new(),
        }
    }

    pub fn form_title(&self) -> String {
        let title = self.settings.as_ref().and_then(|form| form.title.clone());
        title.unwrap_or_else(|| self.form.to_string())
    }

    pub fn client(&self) -> Option<&Client> {
        self.client_settings.as_deref()
    }

    pub fn label<'a>(&'a self, field: &'a str) -> &'a str {
        self.settings
            .as_ref()
            .map_or(field, |form| form.label(field))
    }

    pub fn label_rank(&self, field: &str) -> usize {
        self.settings
            .as_ref()
            .map_or(0, |form| form.label_rank(field))
    }

    pub fn variables(&self) -> Result<&Variables, Failure> {
        let lead = self.lead()?;
        Ok(self
            .variables
            .get_or_init(|| Variables::of(lead, &self.locale.timezone)))
    }

    pub fn lead(&self) -> Result<&Lead, Failure> {
        let parse = || {
            let mut lead = Lead::parse(self.form.clone(), self.received_at, &self.body).ok()?;
            lead.client = self.client_name.clone();
            Some(lead)
        };
        let lead = self.parsed.get_or_init(parse).as_ref();
        lead.ok_or_else(|| Failure::permanent(phrase!("stored-lead-damaged")))
    }
}

/// Notes that outlast an attempt, for a delivery of several steps.
pub trait Progress: Sync {
    fn saved(&self) -> Option<&str>;
    fn save(&self, progress: String) -> BoxFuture<'_, Result<(), Failure>>;
    /// Counts a confirmation to `address` against the limits, and returns whether it may be sent.
    fn may_confirm(&self, address: String) -> BoxFuture<'_, Result<bool, Failure>>;
}

impl Message {
    /// `round` counts resends: each is a new message and must not be dropped as a repeat.
    pub fn of_lead(outgoing: OutgoingLead, destination: &Name, round: i64) -> Self {
        let form = outgoing.form.key();
        let id = id_from(&format!(
            "{form}/{}/{round}/{}",
            destination.key(),
            outgoing.id
        ));
        Self {
            id,
            content: Content::Lead(Box::new(outgoing)),
        }
    }

    pub fn of_alerts(alerts: Vec<Alert>, destination: &Name) -> Self {
        let mut identity = String::new();
        for Alert {
            kind, subject, at, ..
        } in &alerts
        {
            identity += &format!("{} {subject} {at} ", kind.as_str());
        }
        Self {
            id: id_from(&(identity + destination.key())),
            content: Content::Alerts(alerts),
        }
    }

    /// Returns the lead or the alert as one line of JSON, with its line end.
    pub fn json_line(&self) -> Result<String, Failure> {
        let json = match &self.content {
            Content::Lead(outgoing) => serde_json::to_string(outgoing.lead()?),
            Content::Alerts(alerts) => serde_json::to_string(&alerts.first()),
        };
        json.map(|json| json + "\n")
            .map_err(|_| Failure::permanent(phrase!("not-writable-as-json")))
    }

    /// Fails for an alert, so it suits the types of destination that take none.
    pub fn lead(&self) -> Result<&Lead, Failure> {
        self.outgoing()?.lead()
    }

    pub fn outgoing(&self) -> Result<&OutgoingLead, Failure> {
        match &self.content {
            Content::Lead(outgoing) => Ok(outgoing),
            Content::Alerts(_) => Err(Failure::permanent(phrase!("takes-no-alerts"))),
        }
    }
}

fn id_from(identity: &str) -> String {
    format!("msg_{}", hex::encode(&Sha256::digest(identity)[..16]))
}
