//! What the CRMs share: who the person is, and the note.

use anyhow::Result;
use indexmap::IndexMap;
use jiff::Timestamp;

use super::fit::{escape_markup, one_line};
use super::summary::{Summary, fit};
use crate::config::{Config, Section};
use crate::destination::{Failure, Message};
use crate::lead::as_text;
use crate::lead::contact::Contact;
use crate::template::Template;
use crate::words::Locale;

/// This is under HubSpot's limit of 65,536 and Pipedrive's of 100,000, with room for the link.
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
pub struct CrmLead {
    pub lead_id: String,
    pub created: Timestamp,
    pub contact: Contact,
    /// The other keys of `map`.
    pub extra: IndexMap<String, String>,
    pub title: String,
    /// The note is HTML.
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
            let Some(text) = table.source(&key)? else {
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

    pub fn record(&self, message: &Message) -> Result<CrmLead, Failure> {
        let lead = message.lead()?;
        let mut contact = Contact::find(lead);
        let mut extra = IndexMap::new();
        let variables = message.outgoing()?.variables()?;
        for (key, source) in &self.map {
            let text = match source {
                Source::Field(name) => lead
                    .fields
                    .get(name)
                    .map(as_text)
                    .unwrap_or_default()
                    .into_owned(),
                Source::Template(template) => template.render(variables)?,
            };
            let text = Some(text.trim().to_owned()).filter(|text| !text.is_empty());
            match key.as_str() {
                "name" => {
                    (contact.name, contact.first_name, contact.last_name) = (text, None, None)
                }
                "email" => contact.email = text,
                "phone" => contact.phone = text,
                _ => extra.extend(text.map(|text| (key.clone(), text))),
            }
        }
        let mut contact = contact.usable();
        for name in [
            &mut contact.name,
            &mut contact.first_name,
            &mut contact.last_name,
        ] {
            *name = name.take().map(|name| one_line(&name, 200));
        }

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
        Ok(CrmLead {
            lead_id: lead.id.clone(),
            created: lead.submitted_at(),
            contact,
            extra,
            title: summary.title,
            note,
        })
    }
}

impl CrmLead {
    /// A CRM wants a name even for a visitor who gave none.
    pub fn name(&self) -> &str {
        let Contact {
            name, email, phone, ..
        } = &self.contact;
        name.as_ref()
            .or(email.as_ref())
            .or(phone.as_ref())
            .unwrap_or(&self.title)
    }
}
