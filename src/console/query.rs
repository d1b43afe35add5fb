//! Which leads a page is about, as its address or its form says.
//!
//! A proxy logs addresses, so what was searched for stays in memory and a link carries its token.

use axum::extract::{FromRequest, FromRequestParts, Path, RawForm, Request};
use axum::http::request::Parts;
use url::form_urlencoded;

use super::Console;
use super::error::PageError;
use super::once::is_local;
use crate::actions::paging::{Place, Turn};
use crate::actions::reference::Reference;
use crate::actions::selection::{Key, Selection};
use crate::export::Format;
use crate::store::{Condition, Cursor, LeadFilter, StoredLead};
use crate::words::{Phrase, phrase};

#[derive(Clone, Default)]
pub struct Query {
    pub selection: Selection,
    /// Each token stands for a search text or a person, which is kept in memory.
    tokens: Vec<(Key, u64)>,
    /// The newest lead that the page counted, so that a file has as many as its button said.
    pub up_to: Option<Cursor>,
    pub lead: Option<Reference>,
    /// The position at which the previous page ended.
    after: Option<Place>,
    /// Asks for the page before the one that starts after `after`.
    newer: bool,
    pub format: Option<Format>,
    pub is_report: bool,
    pub back: Option<String>,
    /// The name of the first parameter that is not recognised.
    unknown: Option<String>,
    /// The report page's button for its file was pressed.
    pub downloads: bool,
}

impl FromRequest<Console> for Query {
    type Rejection = PageError;

    async fn from_request(request: Request, console: &Console) -> Result<Self, PageError> {
        let RawForm(bytes) = RawForm::from_request(request, &())
            .await
            .map_err(|_| PageError::new("malformed-request"))?;
        Self::parse(&bytes, console)
    }
}

/// A query, and whether it lacks a search that is no longer remembered. It is then wider than what
/// was asked for, so it may only be shown.
pub struct Lenient(pub Query, pub bool);

impl FromRequestParts<Console> for Lenient {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, console: &Console) -> Result<Self, PageError> {
        let mut query = Query::read(parts.uri.query().unwrap_or_default().as_bytes())?;
        query.selection.drop_blanks();
        let has_lost_search = !query.recall(console);
        if has_lost_search {
            // The position was among the search's results, so it means nothing without them.
            query.after = None;
        }
        Ok(Self(query, has_lost_search))
    }
}

impl Query {
    fn parse(bytes: &[u8], console: &Console) -> Result<Self, PageError> {
        let mut query = Self::read(bytes)?;
        if !query.recall(console) {
            return Err(PageError::new("search-expired"));
        }
        Ok(query)
    }

    fn read(bytes: &[u8]) -> Result<Self, PageError> {
        let mut query = Self::default();
        let mut time = None;
        let mut number = None;
        let mut rank = 0;
        for (name, value) in form_urlencoded::parse(bytes) {
            let value = value.into_owned();
            if let Ok(key) = name.parse() {
                query.selection.add(key, [value]);
                continue;
            }
            match &*name {
                "q" => query.tokens.push((Key::Search, parsed(&name, &value)?)),
                "who" => query.tokens.push((Key::Person, parsed(&name, &value)?)),
                "up_to" => {
                    let (time, number) = value.split_once('.').unwrap_or_default();
                    query.up_to = Some(Cursor {
                        received_at: parsed(&name, time)?,
                        number: parsed(&name, number)?,
                    });
                }
                "lead" => query.lead = Some(parsed(&name, &value)?),
                "time" => time = Some(parsed(&name, &value)?),
                "after" => number = Some(parsed(&name, &value)?),
                "rank" => rank = parsed(&name, &value)?,
                "newer" => query.newer = parsed(&name, &value)?,
                "format" => query.format = Some(parsed(&name, &value)?),
                "report" => query.is_report = parsed(&name, &value)?,
                "download" => query.downloads = parsed(&name, &value)?,
                "back" => query.back = Some(value).filter(|back| is_local(back)),
                // `View` reads this parameter.
                "notice" => {}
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
        Ok(query)
    }

    /// Gives each text a token, and each token its text. Returns false if a token is forgotten.
    fn recall(&mut self, console: &Console) -> bool {
        let memory = &console.memory;
        self.tokens.retain(|(key, _)| !self.selection.has(*key));
        let asked = std::mem::take(&mut self.tokens);
        for (key, text) in self.selection.pairs().filter(|(key, _)| is_personal(*key)) {
            self.tokens.push((key, memory.keep_search(text)));
        }
        let mut is_whole = true;
        for (key, token) in asked {
            match memory.search(token) {
                Some(text) => {
                    self.selection.add(key, [text]);
                    self.tokens.push((key, token));
                }
                None => is_whole = false,
            }
        }
        is_whole
    }

    pub async fn filter(&self, console: &Console) -> Result<LeadFilter, PageError> {
        let setup = console.setup.get();
        let mut filter = self
            .selection
            .resolve(&console.store, &setup.config)
            .await?;
        filter.up_to = self.up_to;
        Ok(match self.lead {
            Some(lead) => filter.and(Condition::Numbers(vec![
                stored_lead(console, lead).await?.number,
            ])),
            None => filter,
        })
    }

    /// For an export or an erasure, which a filter that was ignored would widen.
    pub fn require_known(&self) -> Result<(), PageError> {
        match &self.unknown {
            Some(name) => Err(PageError::bad_request(phrase!("no-such-filter", name))),
            None => Ok(()),
        }
    }

    /// For a form whose controls may be left empty.
    pub fn drop_blanks(&mut self) {
        self.selection.drop_blanks();
        self.tokens.retain(|(key, _)| self.selection.has(*key));
    }

    pub fn turn(&self) -> Turn {
        match self.after {
            None => Turn::First,
            Some(last) if self.newer => Turn::Back(last),
            Some(last) => Turn::After(last),
        }
    }

    pub fn remove(&mut self, key: Key) {
        self.selection.remove(key);
        self.tokens.retain(|(of, _)| *of != key);
    }

    /// Returns a query with only these filters.
    pub fn only(&self, keys: &[Key]) -> Self {
        let mut query = Self::default();
        for &key in keys {
            query.selection.add(key, self.selection.values(key));
        }
        query
    }

    /// Selects the person whose address or number was searched for, among all the client's leads.
    pub fn for_searched_person(&self) -> Self {
        let searches = self.tokens.iter().filter(|(key, _)| *key == Key::Search);
        Self {
            tokens: Vec::from_iter(searches.take(1).map(|&(_, token)| (Key::Person, token))),
            ..self.only(&[Key::Client])
        }
    }

    /// Returns the filters as URL parameters, with tokens in place of personal data.
    pub fn fields(&self) -> Vec<(&'static str, String)> {
        let mut pairs = Vec::new();
        for (key, value) in self.selection.pairs() {
            if !is_personal(key) {
                pairs.push((key.into(), value.to_owned()));
            }
        }
        for &(key, token) in &self.tokens {
            let name = if key == Key::Person { "who" } else { "q" };
            pairs.push((name, token.to_string()));
        }
        pairs.extend(self.lead.map(|lead| ("lead", lead.to_string())));
        pairs
    }

    /// Returns an export's fields. They are posted, so they hold the search and outlast a restart.
    pub fn export_fields(&self, newest: Option<Cursor>) -> Vec<(&'static str, String)> {
        let pairs = self.selection.pairs();
        let up_to = newest.map(up_to);
        pairs
            .map(|(key, value)| (key.into(), value.to_owned()))
            .chain(up_to.map(|up_to| ("up_to", up_to)))
            .collect()
    }

    /// Returns the URL of the page at `path` with these filters.
    pub fn address(&self, path: &str) -> String {
        address(path, self.fields())
    }

    /// Returns the URL of the list with these filters, starting after `after`.
    pub fn link(&self, after: Option<Place>) -> String {
        let mut pairs = self.fields();
        if let Some(Place { rank, cursor }) = after {
            pairs.push(("time", cursor.received_at.to_string()));
            pairs.push(("after", cursor.number.to_string()));
            pairs.extend((rank > 0).then(|| ("rank", rank.to_string())));
        }
        address("/leads", pairs)
    }
}

/// As the parameter `up_to` has it.
pub fn up_to(newest: Cursor) -> String {
    format!("{}.{}", newest.received_at, newest.number)
}

fn is_personal(key: Key) -> bool {
    key == Key::Search || key == Key::Person
}

pub fn address(path: &str, pairs: Vec<(&str, String)>) -> String {
    let query = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(pairs)
        .finish();
    format!("{path}?{query}").trim_end_matches('?').to_owned()
}

/// The lead that a route's path names.
pub struct InPath(pub Reference);

impl FromRequestParts<Console> for InPath {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, _: &Console) -> Result<Self, PageError> {
        match Path::from_request_parts(parts, &()).await {
            Ok(Path(reference)) => Ok(Self(reference)),
            Err(_) => Err(PageError::bad_request(phrase!("not-a-number"))),
        }
    }
}

pub async fn stored_lead(console: &Console, lead: Reference) -> Result<StoredLead, PageError> {
    let stored = match lead.lead_number(&console.store).await? {
        Some(number) => console.store.lead(number).await?,
        None => None,
    };
    stored.ok_or_else(|| PageError::new("no-such-lead").not_found())
}

fn parsed<T: std::str::FromStr>(name: &str, value: &str) -> Result<T, PageError> {
    value
        .parse()
        .map_err(|_| PageError::bad_request(phrase!("wrong-value", name = Phrase::verbatim(name))))
}
