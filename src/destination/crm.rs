//! What the CRMs share: who the person is, the note, and steps that a retry does not repeat.

use anyhow::Result;
use indexmap::IndexMap;
use jiff::Timestamp;
use serde_json::{Map, Value};

use super::summary::{Summary, escape_markup, fit, one_line};
use super::{Failure, Message, Notes, Progress};
use crate::config::{Config, Section};
use crate::lead::as_text;
use crate::lead::contact::Contact;
use crate::template::{Scope, Template};
use crate::words::Locale;

/// Under HubSpot's 65,536 and Pipedrive's 100,000, with room for the link.
const NOTE_LIMIT: usize = 60_000;
const CONTACT_KEYS: [&str; 3] = ["name", "email", "phone"];

pub struct Mapper {
    map: IndexMap<String, Source>,
    locale: Locale,
}

enum Source {
    Field(String),
    Template(Box<Template>),
}

/// A lead in a CRM's terms. No value is empty, and none of the contact's is masked.
pub struct Record {
    pub lead_id: String,
    pub created: Timestamp,
    pub contact: Contact,
    /// The other keys of `map`.
    pub extra: IndexMap<String, String>,
    pub title: String,
    /// HTML.
    pub note: String,
}

impl Mapper {
    /// `extra_keys` are those that `map` may have besides the contact's; `None` allows any.
    pub fn read(
        section: &mut Section,
        config: &Config,
        extra_keys: Option<&[&str]>,
    ) -> Result<Self> {
        let mut table = section.section("map")?;
        let mut map = IndexMap::new();
        let extra = extra_keys.map_or_else(
            || table.keys(),
            |keys| keys.iter().map(|&key| key.into()).collect(),
        );
        for key in CONTACT_KEYS
            .map(String::from)
            .into_iter()
            .chain(extra)
            .map(|key| key.to_lowercase())
        {
            let Some(text) = table.text(&key)? else {
                continue;
            };
            // A constant address would make no sense, so there plain text names a field.
            let source = if CONTACT_KEYS.contains(&key.as_str()) && !text.contains('{') {
                Source::Field(text)
            } else {
                Source::Template(Box::new(table.compile(&key, &text)?))
            };
            map.insert(key, source);
        }
        table.finish()?;
        Ok(Self {
            map,
            locale: config.locale.clone(),
        })
    }

    pub fn record(&self, message: &Message) -> Result<Record, Failure> {
        let lead = message.lead()?;
        let mut contact = Contact::find(lead);
        let mut extra = IndexMap::new();
        let scope = Scope::of(lead);
        for (key, source) in &self.map {
            let text = match source {
                Source::Field(name) => lead
                    .fields
                    .get(name)
                    .map(as_text)
                    .unwrap_or_default()
                    .into_owned(),
                Source::Template(template) => template.render(&scope)?,
            };
            let text = Some(text.trim().to_owned()).filter(|text| !text.is_empty());
            match key.as_str() {
                "name" => contact.name = text,
                "email" => contact.email = text,
                "phone" => contact.phone = text,
                _ => extra.extend(text.map(|text| (key.clone(), text))),
            }
        }
        let mut contact = contact.usable();
        contact.name = contact.name.map(|name| one_line(&name, 200));

        let summary = Summary::of(&message.content, &self.locale)?;
        let mut note = fit(&summary, NOTE_LIMIT, |text| {
            escape_markup(text).replace('\n', "<br>")
        });
        if let Some(link) = summary.link.as_ref().filter(|link| link.len() < 1000) {
            note = format!(
                "{note}<br><a href=\"{}\">{}</a>",
                escape_markup(link),
                summary.link_label
            );
        }
        Ok(Record {
            lead_id: lead.id.clone(),
            created: lead.created.unwrap_or(lead.received_at),
            contact,
            extra,
            title: summary.title,
            note,
        })
    }
}

impl Record {
    /// A CRM wants a name even for a visitor who gave none.
    pub fn name(&self) -> &str {
        let Contact { name, email, phone } = &self.contact;
        name.as_ref()
            .or(email.as_ref())
            .or(phone.as_ref())
            .unwrap_or(&self.title)
    }
}

pub struct Steps<'a> {
    done: Map<String, Value>,
    progress: Notes<'a>,
}

impl<'a> Steps<'a> {
    pub fn resume(progress: Notes<'a>) -> Self {
        let saved = progress
            .and_then(Progress::saved)
            .and_then(|json| serde_json::from_str(json).ok());
        Self {
            done: saved.unwrap_or_default(),
            progress,
        }
    }

    pub fn is_done(&self, step: &str) -> bool {
        self.done.contains_key(step)
    }

    /// The id that `step` gave in an earlier attempt, or else the one that `work` gives now.
    pub async fn once(
        &mut self,
        step: &str,
        work: impl Future<Output = Result<Value, Failure>>,
    ) -> Result<Value, Failure> {
        if let Some(id) = self.done.get(step) {
            return Ok(id.clone());
        }
        let id = work.await?;
        if id.is_null() {
            return Err(Failure::retry(format!(
                "the reply for the {step} has no id; check `api_url`"
            )));
        }
        self.done.insert(step.to_owned(), id.clone());
        if let Some(progress) = self.progress {
            let saved = progress
                .save(Value::Object(self.done.clone()).to_string())
                .await;
            saved.map_err(|error| Failure::retry(format!("cannot save progress: {error:#}")))?;
        }
        Ok(id)
    }
}
