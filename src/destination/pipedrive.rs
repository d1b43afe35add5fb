//! Pipedrive persons (API v2), leads and notes (v1 only):
//! <https://developers.pipedrive.com/docs/api/v1>

use std::time::Duration;

use anyhow::Result;
use reqwest::header::{HeaderName, HeaderValue};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use url::Url;

use super::crm::{Mapper, Record};
use super::fit::one_line;
use super::steps::Steps;
use super::web::{Request, read_api_url, seconds, secret_header, under};
use super::{Alerts, Failure, Message, Notes, Receipt, Remedy, Sender, Sending};
use crate::config::{Config, Section};
use crate::lead::as_text;

struct Pipedrive {
    api: Url,
    token: HeaderValue,
    mapper: Mapper,
}

pub fn build(section: &mut Section, config: &Config) -> Result<Box<dyn Sender>> {
    let token = section.secret("token")?;
    let mapper = Mapper::read(section, config, Some(&["title"]))?;
    let api = read_api_url(section, "https://api.pipedrive.com")?;
    let token = section.finish_with(token, "token", "a Pipedrive API token")?;
    Ok(Box::new(Pipedrive {
        api,
        mapper,
        token: secret_header(section, "token", "", &token)?,
    }))
}

/// The `data` of a successful reply.
async fn call(request: Request) -> Result<Value, Failure> {
    let reply = request.send().await?;
    let answer = reply.json();
    match reply.judge() {
        Ok(_) if answer["success"] == true => Ok(answer["data"].clone()),
        Ok(_) => Err(reply.failure(Remedy::Wait, ", but without `success`")),
        Err(failure) if reply.status == StatusCode::TOO_MANY_REQUESTS => {
            Err(failure.or_after(reply.header("x-ratelimit-reset").and_then(seconds)))
        }
        Err(_) if reply.status == StatusCode::UNSUPPORTED_MEDIA_TYPE => {
            Err(reply.failure(Remedy::Operator, "; the account lacks this feature"))
        }
        Err(failure) => Err(failure),
    }
}

/// The id of what `create` makes, unless `earlier` lists an item that shows it was made already.
async fn create_unless(
    earlier: Option<Request>,
    is_ours: impl Fn(&Value) -> bool,
    create: Request,
) -> Result<Value, Failure> {
    if let Some(list) = earlier
        && let Some(found) = call(list)
            .await?
            .as_array()
            .into_iter()
            .flatten()
            .find(|item| is_ours(item))
    {
        return Ok(found["id"].clone());
    }
    Ok(call(create).await?["id"].clone())
}

impl Pipedrive {
    fn request(&self, method: Method, path: &[&str]) -> Request {
        Request::new(method, under(&self.api, path))
            .header(HeaderName::from_static("x-api-token"), self.token.clone())
    }

    fn get(&self, path: &[&str], query: &[(&str, &str)]) -> Request {
        let mut request = self.request(Method::GET, path);
        request.url.query_pairs_mut().extend_pairs(query);
        request
    }

    fn create_person(&self, record: &Record) -> Request {
        let mut person = json!({"name": record.name()});
        for (key, value) in [
            ("emails", &record.contact.email),
            ("phones", &record.contact.phone),
        ] {
            if let Some(value) = value {
                person[key] = json!([{"value": value, "primary": true}]);
            }
        }
        self.request(Method::POST, &["api", "v2", "persons"])
            .json(&person)
    }

    fn create_lead(&self, record: &Record, person: &Value) -> Request {
        let title = one_line(record.extra.get("title").unwrap_or(&record.title), 200);
        self.request(Method::POST, &["v1", "leads"])
            .json(&json!({"title": title, "person_id": person, "origin_id": record.lead_id}))
    }

    fn create_note(&self, record: &Record, lead: &Value) -> Request {
        self.request(Method::POST, &["v1", "notes"])
            .json(&json!({"content": record.note, "lead_id": lead}))
    }

    /// By address; by phone only without one, since colleagues share a switchboard. A person who is
    /// found is left as they are.
    async fn find_or_create(&self, record: &Record) -> Result<Value, Failure> {
        let by_email = record
            .contact
            .email
            .as_deref()
            .map(|email| ("email", email));
        if let Some((field, term)) = by_email.or(record
            .contact
            .phone
            .as_deref()
            .map(|phone| ("phone", phone)))
        {
            let query = [("term", term), ("fields", field), ("exact_match", "true")];
            let hits = call(self.get(&["api", "v2", "persons", "search"], &query)).await?;
            if let Some(id) = hits.pointer("/items/0/item/id") {
                return Ok(id.clone());
            }
        }
        Ok(call(self.create_person(record)).await?["id"].clone())
    }
}

impl Sender for Pipedrive {
    fn prepare<'a>(&'a self, message: &Message, notes: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let record = self.mapper.record(message)?;
        Ok(Box::pin(async move {
            let mut steps = Steps::resume(notes);
            // The step after the last saved one may have succeeded with its reply lost.
            let lead_was_tried = steps.is_done("person");
            let note_was_tried = steps.is_done("lead");
            let person = steps.once("person", self.find_or_create(&record)).await?;

            let earlier = lead_was_tried
                .then(|| self.get(&["v1", "leads"], &[("person_id", &as_text(&person))]));
            let is_ours = |item: &Value| item["origin_id"] == record.lead_id;
            let crm_lead = steps
                .once(
                    "lead",
                    create_unless(earlier, is_ours, self.create_lead(&record, &person)),
                )
                .await?;

            let earlier = note_was_tried
                .then(|| self.get(&["v1", "notes"], &[("lead_id", &as_text(&crm_lead))]));
            let is_ours = |item: &Value| as_text(&item["content"]).contains(&record.lead_id);
            let note = steps
                .once(
                    "note",
                    create_unless(earlier, is_ours, self.create_note(&record, &crm_lead)),
                )
                .await?;
            let ids = json!({"person": person, "lead": crm_lead, "note": note});
            Ok(Receipt::new("person, lead and note saved").with_reply(ids.to_string()))
        }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        let record = self.mapper.record(message)?;
        let lead = self.create_lead(&record, &json!("<person>"));
        let requests = [
            self.create_person(&record),
            lead,
            self.create_note(&record, &json!("<lead>")),
        ];
        Ok(requests.map(|request| request.preview()).join("\n\n"))
    }

    /// Up to five calls a lead, at 20 in 2 s.
    fn pace(&self) -> Duration {
        Duration::from_millis(500)
    }

    fn alerts(&self) -> Alerts {
        Alerts::Never
    }
}
