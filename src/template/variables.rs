//! What templates and conditions can see.

use jiff::tz::TimeZone;
use minijinja::Value;
use serde_json::{Value as Json, json};

use super::json::from_json;
use crate::lead::Lead;
use crate::lead::contact::Contact;
use crate::lead::source::Source;

pub const OF_LEAD: &[&str] = &[
    "id",
    "form",
    "client",
    "formId",
    "overviewUrl",
    "created",
    "receivedAt",
    "fields",
    "meta",
    "contact",
    "source",
    "local",
    "test",
];
pub const OF_REPLY: &[&str] = &["status", "reply"];

pub struct Variables(pub(super) Value);

impl Variables {
    pub fn of(lead: &Lead, zone: &TimeZone) -> Self {
        let mut variables = json!(lead);
        let contact = Contact::find(lead);
        let phone_e164 = contact.phone_e164();
        let found = [
            ("name", contact.name),
            ("email", contact.email),
            ("phone", contact.phone),
            ("phone_e164", phone_e164),
        ];
        variables["contact"] = found
            .into_iter()
            .filter_map(|(key, value)| Some((key, value?)))
            .collect();
        variables["source"] = Source::of(lead).to_json();
        let local = zone.to_datetime(lead.submitted_at());
        variables["local"] = json!({
            "date": local.date(),
            "time": local.strftime("%H:%M").to_string(),
            "hour": local.hour(),
            "weekday": local.weekday().to_monday_one_offset(),
        });
        let client = lead.client.as_ref().map(ToString::to_string);
        variables["client"] = client.unwrap_or_default().into();
        variables["test"] = lead.is_test().into();
        // The date filters read this variable.
        variables["TIMEZONE"] = zone.iana_name().unwrap_or("UTC").into();
        Self(from_json(&variables))
    }

    pub fn of_reply(status: u16, reply: Json) -> Self {
        Self(from_json(&json!({"status": status, "reply": reply})))
    }
}
