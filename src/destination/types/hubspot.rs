//! HubSpot contacts and notes:
//! <https://developers.hubspot.com/docs/api-reference/crm-contacts-v3/guide>

use std::time::Duration;

use anyhow::Result;
use reqwest::header::{AUTHORIZATION, HeaderValue};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Url;

use crate::config::{Config, Section};
use crate::destination::client::{Created, Id, Reply, Request, read_api_url, secret_header, under};
use crate::destination::message::crm::{CrmLead, Mapper};
use crate::destination::outcome::traced;
use crate::destination::steps::Steps;
use crate::destination::{Alerts, Failure, Message, Notes, Receipt, Remedy, Sender, Sending};
use crate::lead::as_text;
use crate::words::phrase;

const OBJECTS: [&str; 3] = ["crm", "objects", "2026-09"];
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
    let token = section.finish_with(token, "token", phrase!("a-hubspot-key"))?;
    Ok(Box::new(HubSpot {
        objects,
        mapper,
        authorization: secret_header(section, "token", "Bearer ", &token)?,
    }))
}

type Properties = Map<String, Value>;

fn properties(record: &CrmLead) -> Properties {
    let contact = &record.contact;
    let parts = (contact.first_name.as_deref(), contact.last_name.as_deref());
    let (first, last) = match (&contact.name, &contact.email) {
        _ if parts != (None, None) => parts,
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

#[derive(Deserialize)]
struct Contact {
    id: Id,
    properties: Properties,
}

#[derive(Deserialize)]
struct ErrorBody {
    category: String,
    #[serde(default)]
    message: String,
    #[serde(default)]
    errors: Value,
}

#[derive(Deserialize)]
struct RateLimit {
    #[serde(rename = "policyName")]
    policy: String,
}

/// Returns the body of a successful reply, or else the failure.
fn judge<'a, T: Deserialize<'a>>(reply: &'a Reply) -> Result<T, Failure> {
    let wait = |seconds| Some(Duration::from_secs(seconds));
    let is_daily = |limit: RateLimit| limit.policy == "DAILY";
    match reply.status {
        StatusCode::MULTI_STATUS => {
            Err(reply.failure(Remedy::Wait, phrase!("hubspot-part-failed")))
        }
        StatusCode::LOCKED => Err(reply.failure(Remedy::Wait, None).or_after(wait(2))),
        StatusCode::TOO_MANY_REQUESTS if reply.parse().is_ok_and(is_daily) => {
            Err(reply.failure(Remedy::Operator, phrase!("daily-limit-spent")))
        }
        StatusCode::FORBIDDEN => {
            Err(reply.failure(Remedy::Operator, phrase!("hubspot-needs-scopes")))
        }
        _ => reply.judge().and_then(|_| reply.parse()),
    }
}

fn saved_id(reply: &Reply) -> Result<Value, Failure> {
    Ok(judge::<Created>(reply)?.id.0)
}

/// Returns the sent properties that the reply refuses by name.
fn refused_properties(reply: &Reply, sent: &Properties) -> Result<Vec<String>, Failure> {
    if reply.status != StatusCode::BAD_REQUEST {
        return Ok(Vec::new());
    }
    let error: ErrorBody = reply.parse()?;
    if error.category != "VALIDATION_ERROR" {
        return Ok(Vec::new());
    }
    // Older replies name them only in JSON inside the message, which is not always valid.
    let text = format!("{} {}", error.message, error.errors);
    let is_named = |name: &&String| {
        text.contains(&format!("\"name\":\"{name}\""))
            || text.contains(&format!("\"propertyName\":[\"{name}\""))
    };
    Ok(sent.keys().filter(is_named).cloned().collect())
}

impl HubSpot {
    fn request(&self, method: Method, url: Url) -> Request {
        Request::new(method, url).header(AUTHORIZATION, self.authorization.clone())
    }

    fn create_contact(&self, properties: &Properties) -> Request {
        let body = json!({"properties": properties, "associations": []});
        self.request(Method::POST, under(&self.objects, &["contacts"]))
            .json(&body)
    }

    fn create_note(&self, record: &CrmLead, contact: &Value) -> Request {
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

    /// Leaves out the properties that HubSpot refuses, and adds them to `left_out`. The note has
    /// every field all the same.
    async fn send_valid(
        &self,
        properties: &mut Properties,
        left_out: &mut Vec<String>,
        request: impl Fn(&Properties) -> Request,
    ) -> Result<Reply, Failure> {
        loop {
            let reply = request(properties).send().await?;
            let refused = refused_properties(&reply, properties)?;
            if refused.is_empty() {
                return Ok(reply);
            }
            properties.retain(|name, _| !refused.contains(name));
            left_out.extend(refused);
        }
    }

    /// Creating comes first because search lags behind writes, while a known address always
    /// conflicts.
    async fn find_or_create(
        &self,
        record: &CrmLead,
        left_out: &mut Vec<String>,
    ) -> Result<Value, Failure> {
        let mut ours = properties(record);
        let create = |properties: &Properties| {
            let mut named = properties.clone();
            if !["email", "firstname", "lastname"]
                .iter()
                .any(|key| named.contains_key(*key))
            {
                named.insert("firstname".into(), record.name().into());
            }
            self.create_contact(&named)
        };
        let created = self.send_valid(&mut ours, left_out, create).await?;
        let email = ours.get("email").and_then(Value::as_str);
        let Some(email) = email.filter(|_| created.status == StatusCode::CONFLICT) else {
            return saved_id(&created);
        };
        let mut by_email = under(&self.objects, &["contacts", email]);
        by_email
            .query_pairs_mut()
            .append_pair("idProperty", "email");
        let mut with_properties = by_email.clone();
        let names: Vec<&str> = ours.keys().map(String::as_str).collect();
        with_properties
            .query_pairs_mut()
            .append_pair("properties", &names.join(","));
        let reply = self.request(Method::GET, with_properties).send().await?;
        let known: Contact = judge(&reply)?;
        // The contact was found by its address, so a reply that lacks one is incomplete.
        if !known.properties.contains_key("email") {
            return Err(reply.wrong_shape());
        }

        // Anyone can type anyone's address into a form, so a lead only fills what is blank.
        let is_blank = |key: &str| {
            known
                .properties
                .get(key)
                .is_none_or(|value| as_text(value).is_empty())
        };
        ours.retain(|key, _| key != "email" && is_blank(key));
        if !ours.is_empty() {
            let update = |properties: &Properties| {
                self.request(Method::PATCH, by_email.clone())
                    .json(&json!({"properties": properties}))
            };
            let updated = self.send_valid(&mut ours, left_out, update).await?;
            if !ours.is_empty() {
                saved_id(&updated)?;
            }
        }
        Ok(known.id.0)
    }
}

impl Sender for HubSpot {
    fn prepare<'a>(&'a self, message: &Message, notes: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let record = self.mapper.record(message)?;
        Ok(Box::pin(async move {
            let mut steps = Steps::resume(notes)?;
            let mut left_out = Vec::new();
            let contact = steps
                .once("contact", self.find_or_create(&record, &mut left_out))
                .await?;
            let note = async { saved_id(&self.create_note(&record, &contact).send().await?) };
            steps.once("note", note).await?;
            let mut summary = phrase!("hubspot-saved");
            if !left_out.is_empty() {
                let properties = left_out.join(", ");
                summary = summary.and(phrase!("crm-left-out", properties));
            }
            traced(Ok(Receipt::new(summary)), steps.as_records())
        }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        let record = self.mapper.record(message)?;
        let requests = [
            self.create_contact(&properties(&record)),
            self.create_note(&record, &json!("<contact>")),
        ];
        Ok(requests.map(|request| request.preview()).join("\n\n"))
    }

    /// A lead takes up to four calls, and HubSpot allows 100 in 10 s.
    fn pace(&self) -> Duration {
        Duration::from_millis(400)
    }

    fn alerts(&self) -> Alerts {
        Alerts::Never
    }
}
