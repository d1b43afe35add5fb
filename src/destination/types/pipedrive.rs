//! Pipedrive persons (API v2), leads and notes (v1 only):
//! <https://developers.pipedrive.com/docs/api/v1>

use std::time::Duration;

use anyhow::Result;
use reqwest::header::{HeaderName, HeaderValue};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use crate::config::{Config, Section};
use crate::destination::client::{
    Created, Id, Request, read_api_url, seconds, secret_header, under,
};
use crate::destination::message::crm::{CrmLead, Mapper};
use crate::destination::message::fit::one_line;
use crate::destination::outcome::traced;
use crate::destination::steps::Steps;
use crate::destination::{Alerts, Failure, Message, Notes, Receipt, Remedy, Sender, Sending};
use crate::lead::as_text;
use crate::words::phrase;

struct Pipedrive {
    api: Url,
    token: HeaderValue,
    mapper: Mapper,
}

pub fn build(section: &mut Section, config: &Config) -> Result<Box<dyn Sender>> {
    let token = section.secret("token")?;
    let mapper = Mapper::read(section, config, Some(&["title"]))?;
    let api = read_api_url(section, "https://api.pipedrive.com")?;
    let token = section.finish_with(token, "token", phrase!("a-pipedrive-token"))?;
    Ok(Box::new(Pipedrive {
        api,
        mapper,
        token: secret_header(section, "token", "", &token)?,
    }))
}

#[derive(Deserialize)]
struct Answer<T> {
    success: bool,
    /// The key must be present, even where its value may be null.
    #[serde(deserialize_with = "T::deserialize", bound = "T: DeserializeOwned")]
    data: T,
    additional_data: Option<AdditionalData>,
}

#[derive(Deserialize)]
struct AdditionalData {
    pagination: Option<Pagination>,
}

#[derive(Deserialize)]
struct Pagination {
    #[serde(default)]
    more_items_in_collection: bool,
}

#[derive(Deserialize)]
struct Hits {
    items: Vec<Hit>,
}

#[derive(Deserialize)]
struct Hit {
    item: Created,
}

#[derive(Deserialize)]
struct ListedLead {
    id: Id,
    origin_id: Option<String>,
}

#[derive(Deserialize)]
struct ListedNote {
    id: Id,
    content: String,
}

async fn call<T: DeserializeOwned>(request: Request) -> Result<Answer<T>, Failure> {
    let reply = request.send().await?;
    match reply.judge() {
        Ok(_) => match reply.parse()? {
            answer @ Answer { success: true, .. } => Ok(answer),
            _ => Err(reply.unconfirmed("success")),
        },
        Err(failure) if reply.status == StatusCode::TOO_MANY_REQUESTS => {
            Err(failure.or_after(reply.header("x-ratelimit-reset").and_then(seconds)))
        }
        Err(_) if reply.status == StatusCode::UNSUPPORTED_MEDIA_TYPE => {
            Err(reply.failure(Remedy::Operator, phrase!("pipedrive-lacks-feature")))
        }
        Err(failure) => Err(failure),
    }
}

async fn create(request: Request) -> Result<Value, Failure> {
    Ok(call::<Created>(request).await?.data.id.0)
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

    /// Pages through a list, and returns the first id that `pick` gives for an item.
    async fn find_listed<T: DeserializeOwned>(
        &self,
        list: &str,
        filter: (&str, &str),
        pick: impl Fn(T) -> Option<Id>,
    ) -> Result<Option<Id>, Failure> {
        let mut start = 0;
        loop {
            let request = self.get(&["v1", list], &[filter, ("start", &start.to_string())]);
            let page = call::<Option<Vec<T>>>(request).await?;
            // An empty list comes as null.
            let items = page.data.unwrap_or_default();
            let count = items.len();
            let found = items.into_iter().find_map(&pick);
            let pagination = page.additional_data.and_then(|data| data.pagination);
            let has_more = pagination.is_some_and(|page| page.more_items_in_collection);
            if found.is_some() || !has_more {
                return Ok(found);
            }
            if count == 0 {
                return Err(Failure::retry(phrase!("pipedrive-empty-page")));
            }
            start += count;
        }
    }

    async fn save_lead(
        &self,
        record: &CrmLead,
        person: &Value,
        was_tried: bool,
    ) -> Result<Value, Failure> {
        let ours = |lead: ListedLead| (lead.origin_id? == record.lead_id).then_some(lead.id);
        let filter = ("person_id", &*as_text(person));
        if was_tried && let Some(id) = self.find_listed("leads", filter, ours).await? {
            return Ok(id.0);
        }
        create(self.create_lead(record, person)).await
    }

    async fn save_note(
        &self,
        record: &CrmLead,
        lead: &Value,
        was_tried: bool,
    ) -> Result<Value, Failure> {
        let ours = |note: ListedNote| note.content.contains(&record.lead_id).then_some(note.id);
        let filter = ("lead_id", &*as_text(lead));
        if was_tried && let Some(id) = self.find_listed("notes", filter, ours).await? {
            return Ok(id.0);
        }
        create(self.create_note(record, lead)).await
    }

    fn create_person(&self, record: &CrmLead) -> Request {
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

    fn create_lead(&self, record: &CrmLead, person: &Value) -> Request {
        let title = one_line(record.extra.get("title").unwrap_or(&record.title), 200);
        self.request(Method::POST, &["v1", "leads"])
            .json(&json!({"title": title, "person_id": person, "origin_id": record.lead_id}))
    }

    fn create_note(&self, record: &CrmLead, lead: &Value) -> Request {
        self.request(Method::POST, &["v1", "notes"])
            .json(&json!({"content": record.note, "lead_id": lead}))
    }

    /// Finds a person by address, and by phone only if there is no address, since colleagues share
    /// a switchboard. A person who is found is left as they are.
    async fn find_or_create(&self, record: &CrmLead) -> Result<Value, Failure> {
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
            let search = self.get(&["api", "v2", "persons", "search"], &query);
            let hits = call::<Hits>(search).await?.data.items;
            if let Some(hit) = hits.into_iter().next() {
                return Ok(hit.item.id.0);
            }
        }
        create(self.create_person(record)).await
    }
}

impl Sender for Pipedrive {
    fn prepare<'a>(&'a self, message: &Message, notes: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let record = self.mapper.record(message)?;
        Ok(Box::pin(async move {
            let mut steps = Steps::resume(notes)?;
            // The step after the last saved one may have succeeded with its reply lost.
            let lead_was_tried = steps.is_done("person");
            let note_was_tried = steps.is_done("lead");
            let person = steps.once("person", self.find_or_create(&record)).await?;
            let crm_lead = steps
                .once("lead", self.save_lead(&record, &person, lead_was_tried))
                .await?;
            let note = self.save_note(&record, &crm_lead, note_was_tried);
            steps.once("note", note).await?;
            traced(
                Ok(Receipt::new(phrase!("pipedrive-saved"))),
                steps.as_records(),
            )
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

    /// A lead takes up to five calls, and Pipedrive allows 20 in 2 s.
    fn pace(&self) -> Duration {
        Duration::from_millis(500)
    }

    fn alerts(&self) -> Alerts {
        Alerts::Never
    }
}
