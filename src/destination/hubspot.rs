//! HubSpot contacts and notes:
//! <https://developers.hubspot.com/docs/api-reference/crm-contacts-v3/guide>

use std::time::Duration;

use anyhow::Result;
use reqwest::header::{AUTHORIZATION, HeaderValue};
use reqwest::{Method, StatusCode};
use serde_json::{Map, Value, json};
use url::Url;

use super::crm::{Mapper, Record, Steps};
use super::web::{Reply, Request, read_api_url, secret_header, under};
use super::{Alerts, Failure, Message, Notes, Receipt, Remedy, Sender, Sending};
use crate::config::{Config, Section};
use crate::lead::as_text;

const OBJECTS: [&str; 3] = ["crm", "objects", "2026-03"];
const NOTE_TO_CONTACT: u16 = 202;

struct HubSpot {
    objects: Url,
    authorization: HeaderValue,
    mapper: Mapper,
}

pub fn build(section: &mut Section, config: &Config) -> Result<Box<dyn Sender>> {
    let token = section.secret("token")?;
    let mapper = Mapper::read(section, config, None)?;
    let objects = under(&read_api_url(section, "https://api.hubapi.com")?, &OBJECTS);
    let token = section.finish_with(token, "token", "a HubSpot service key")?;
    Ok(Box::new(HubSpot {
        objects,
        mapper,
        authorization: secret_header(section, "token", "Bearer ", &token)?,
    }))
}

fn properties(record: &Record) -> Map<String, Value> {
    let contact = &record.contact;
    let (first, last) = match (&contact.name, &contact.email) {
        (Some(name), _) => name
            .rsplit_once(' ')
            .map_or((Some(name.as_str()), None), |(first, last)| {
                (Some(first), Some(last))
            }),
        (None, Some(_)) => (None, None),
        (None, None) => (Some(record.name()), None),
    };
    let usual = [
        ("email", contact.email.as_deref()),
        ("firstname", first),
        ("lastname", last),
        ("phone", contact.phone.as_deref()),
    ];
    let usual = usual
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)));
    let extra = record
        .extra
        .iter()
        .map(|(key, value)| (key.as_str(), value.as_str()));
    usual
        .chain(extra)
        .map(|(key, value)| (key.to_owned(), value.into()))
        .collect()
}

fn judge(reply: &Reply) -> Result<Value, Failure> {
    let wait = |seconds| Some(Duration::from_secs(seconds));
    let answer = reply.json();
    match reply.status {
        StatusCode::MULTI_STATUS => {
            Err(reply.failure(Remedy::Wait, "; a part of the request failed"))
        }
        StatusCode::LOCKED => Err(reply.failure(Remedy::Wait, "").or_after(wait(2))),
        StatusCode::TOO_MANY_REQUESTS if answer["policyName"] == "DAILY" => {
            Err(reply.failure(Remedy::Operator, "; the account's daily limit is spent"))
        }
        _ => reply.judge().map(|_| answer),
    }
}

impl HubSpot {
    fn request(&self, method: Method, url: Url) -> Request {
        Request::new(method, url).header(AUTHORIZATION, self.authorization.clone())
    }

    fn create_contact(&self, record: &Record) -> Request {
        let body = json!({"properties": properties(record), "associations": []});
        self.request(Method::POST, under(&self.objects, &["contacts"]))
            .json(&body)
    }

    fn create_note(&self, record: &Record, contact: &Value) -> Request {
        let kind =
            json!({"associationCategory": "HUBSPOT_DEFINED", "associationTypeId": NOTE_TO_CONTACT});
        self.request(Method::POST, under(&self.objects, &["notes"]))
            .json(&json!({
                "properties": {
                    "hs_timestamp": record.created,
                    "hs_note_body": record.note,
                },
                "associations": [{"to": {"id": contact}, "types": [kind]}],
            }))
    }

    /// Creating comes first because search lags behind writes, while a known address always
    /// conflicts.
    async fn find_or_create(&self, record: &Record) -> Result<Value, Failure> {
        let created = self.create_contact(record).send().await?;
        let Some(email) = record
            .contact
            .email
            .as_ref()
            .filter(|_| created.status == StatusCode::CONFLICT)
        else {
            return Ok(judge(&created)?["id"].clone());
        };
        let mut by_email = under(&self.objects, &["contacts", email]);
        by_email
            .query_pairs_mut()
            .append_pair("idProperty", "email");
        let mut ours = properties(record);
        let mut with_properties = by_email.clone();
        let names: Vec<&str> = ours.keys().map(String::as_str).collect();
        with_properties
            .query_pairs_mut()
            .append_pair("properties", &names.join(","));
        let known = judge(&self.request(Method::GET, with_properties).send().await?)?;

        // Anyone can type anyone's address into a form, so a lead only fills what is blank.
        ours.retain(|key, _| key != "email" && as_text(&known["properties"][key]).is_empty());
        if !ours.is_empty() {
            judge(
                &self
                    .request(Method::PATCH, by_email)
                    .json(&json!({"properties": ours}))
                    .send()
                    .await?,
            )?;
        }
        Ok(known["id"].clone())
    }
}

impl Sender for HubSpot {
    fn prepare<'a>(&'a self, message: &Message, notes: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let record = self.mapper.record(message)?;
        Ok(Box::pin(async move {
            let mut steps = Steps::resume(notes);
            let contact = steps.once("contact", self.find_or_create(&record)).await?;
            let note = async {
                Ok(judge(&self.create_note(&record, &contact).send().await?)?["id"].clone())
            };
            let note = steps.once("note", note).await?;
            Ok(Receipt::new("contact and note saved")
                .with_reply(json!({"contact": contact, "note": note}).to_string()))
        }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        let record = self.mapper.record(message)?;
        let requests = [
            self.create_contact(&record),
            self.create_note(&record, &json!("<contact>")),
        ];
        Ok(requests.map(|request| request.preview()).join("\n\n"))
    }

    /// Up to four calls a lead, at 100 in 10 s.
    fn pace(&self) -> Duration {
        Duration::from_millis(400)
    }

    fn alerts(&self) -> Alerts {
        Alerts::Never
    }
}
