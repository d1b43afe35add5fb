//! Which leads a page is about, as its address or its form says.
//!
//! A proxy logs addresses, so what was searched for stays in memory and a link carries its token.

use axum::extract::{FromRequest, FromRequestParts, Path, RawForm, Request};
use axum::http::request::Parts;
use url::form_urlencoded;

use super::Console;
use super::once::is_local;
use super::trouble::Trouble;
use crate::actions::paging::{Place, Turn};
use crate::actions::reference::Reference;
use crate::actions::selection::{Key, Selection};
use crate::export::Format;
use crate::store::{Condition, Cursor, LeadFilter, StoredLead};
use crate::words::{Phrase, phrase};

#[derive(Clone, Default)]
pub struct Query {
    pub selection: Selection,
    /// Stands for the search.
    token: Option<u64>,
    pub lead: Option<Reference>,
    /// Where the previous page ended.
    after: Option<Place>,
    /// Asks for the page before the one that starts after `after`.
    newer: bool,
    pub format: Option<Format>,
    pub is_report: bool,
    pub back: Option<String>,
    /// The first parameter that means nothing here.
    pub unknown: Option<String>,
    /// The first that has no value, as a control that was left empty has none.
    pub empty: Option<String>,
}

impl FromRequest<Console> for Query {
    type Rejection = Trouble;

    async fn from_request(request: Request, console: &Console) -> Result<Self, Trouble> {
        let RawForm(bytes) = RawForm::from_request(request, &())
            .await
            .map_err(|refusal| Trouble::bad_request(Phrase::quotation(refusal.body_text())))?;
        Self::parse(&bytes, console)
    }
}

impl Query {
    pub fn parse(bytes: &[u8], console: &Console) -> Result<Self, Trouble> {
        let mut query = Self::default();
        let mut time = None;
        let mut number = None;
        let mut rank = 0;
        for (name, value) in form_urlencoded::parse(bytes) {
            if value.trim().is_empty() {
                query.empty.get_or_insert(name.into_owned());
                continue;
            }
            let value = value.into_owned();
            if let Ok(key) = name.parse() {
                query.selection.add(key, [value]);
                continue;
            }
            match &*name {
                "q" => query.token = Some(parsed(&name, &value)?),
                "lead" => query.lead = Some(parsed(&name, &value)?),
                "time" => time = Some(parsed(&name, &value)?),
                "after" => number = Some(parsed(&name, &value)?),
                "rank" => rank = parsed(&name, &value)?,
                "newer" => query.newer = parsed(&name, &value)?,
                "format" => query.format = Some(parsed(&name, &value)?),
                "report" => query.is_report = parsed(&name, &value)?,
                "back" => query.back = Some(value).filter(|back| is_local(back)),
                _ => query.unknown = query.unknown.or(Some(name.into_owned())),
            }
        }
        query.after = time.zip(number).map(|(received_at, number)| Place {
            rank,
            cursor: Cursor {
                received_at,
                number,
            },
        });
        match (query.selection.first(Key::Search), query.token) {
            (Some(text), _) => query.token = Some(console.memory.keep_search(text)),
            (None, Some(token)) => {
                let text = console
                    .memory
                    .search(token)
                    .ok_or_else(|| Trouble::new("search-expired"))?;
                query.selection.add(Key::Search, [text]);
            }
            (None, None) => {}
        }
        Ok(query)
    }

    pub async fn filter(&self, console: &Console) -> Result<LeadFilter, Trouble> {
        let setup = console.setup.get();
        let filter = self
            .selection
            .resolve(&console.store, &setup.config)
            .await?;
        Ok(match self.lead {
            Some(lead) => filter.and(Condition::Number(stored_lead(console, lead).await?.number)),
            None => filter,
        })
    }

    pub fn turn(&self) -> Turn {
        match self.after {
            None => Turn::First,
            Some(last) if self.newer => Turn::Back(last),
            Some(last) => Turn::After(last),
        }
    }

    /// The list with these filters, from `after`.
    pub fn link(&self, after: Option<Place>) -> String {
        let mut pairs: Vec<(&str, String)> = Vec::new();
        for (key, value) in self.selection.pairs() {
            if key != Key::Search {
                pairs.push((key.into(), value.to_owned()));
            }
        }
        pairs.extend(self.token.map(|token| ("q", token.to_string())));
        if let Some(Place { rank, cursor }) = after {
            pairs.push(("time", cursor.received_at.to_string()));
            pairs.push(("after", cursor.number.to_string()));
            pairs.extend((rank > 0).then(|| ("rank", rank.to_string())));
        }
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(pairs)
            .finish();
        format!("/leads?{query}").trim_end_matches('?').to_owned()
    }
}

/// The lead or the request that a route's path names.
pub struct InPath(pub Reference);

impl FromRequestParts<Console> for InPath {
    type Rejection = Trouble;

    async fn from_request_parts(parts: &mut Parts, _: &Console) -> Result<Self, Trouble> {
        match Path::from_request_parts(parts, &()).await {
            Ok(Path(reference)) => Ok(Self(reference)),
            Err(_) => Err(Trouble::bad_request(phrase!("not-a-number"))),
        }
    }
}

pub async fn stored_lead(console: &Console, lead: Reference) -> Result<StoredLead, Trouble> {
    let stored = match lead.lead_number(&console.store).await? {
        Some(number) => console.store.lead(number).await?,
        None => None,
    };
    stored.ok_or_else(|| Trouble::new("no-such-lead").not_found())
}

fn parsed<T: std::str::FromStr>(name: &str, value: &str) -> Result<T, Trouble> {
    value
        .parse()
        .map_err(|_| Trouble::bad_request(phrase!("wrong-value", name = Phrase::verbatim(name))))
}
