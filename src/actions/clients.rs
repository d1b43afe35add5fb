//! Keeping clients apart: naming them, saying whose leads were taken, and refusing a mixed report.

use anyhow::{Result, ensure};
use futures_util::TryStreamExt;
use indexmap::{IndexMap, IndexSet};

use super::{Invalid, leads};
use crate::config::Config;
use crate::problem::Titles;
use crate::store::{LeadFilter, Origin, Store};
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

/// Those that are configured, and those that have left leads or kept requests.
pub async fn known(store: &Store, config: &Config) -> Result<IndexSet<Name>> {
    let mut known: IndexSet<Name> = config.clients.keys().cloned().collect();
    known.extend(store.clients().await?);
    Ok(known)
}

/// A mistyped client must not look like a client with no leads.
pub async fn named(store: &Store, config: &Config, written: &[String]) -> Result<Vec<Name>> {
    if written.is_empty() {
        return Ok(Vec::new());
    }
    let known = known(store, config).await?;
    let mut clients = IndexSet::new();
    for text in written {
        let name = Name::new(text.trim());
        ensure!(
            !name.key().is_empty(),
            Invalid(phrase!(
                "filter-is-empty",
                name = Phrase::verbatim("client")
            ))
        );
        ensure!(
            known.contains(&name),
            Invalid(phrase!("client-is-unknown", name))
        );
        clients.insert(config.client_name(&name));
    }
    Ok(clients.into_iter().collect())
}

/// Without `wanted`, anyone is.
pub fn is_among(client: Option<&Name>, wanted: &[Name]) -> bool {
    wanted.is_empty() || client.is_some_and(|client| wanted.contains(client))
}

/// As people are shown it.
pub fn title(client: Option<&Name>, config: &Config) -> Phrase {
    client.map_or(phrase!("no-client"), |client| {
        Phrase::verbatim(config.of_client(client))
    })
}

/// How much a preview or an export has taken from each form.
#[derive(Clone, Default)]
pub struct FormsTaken(IndexMap<Origin, u64>);

impl FormsTaken {
    pub fn add(&mut self, form: &Name, client: Option<&Name>, count: u64) {
        let origin = Origin {
            form: form.clone(),
            client: client.cloned(),
        };
        *self.0.entry(origin).or_default() += count;
    }

    pub fn append(&mut self, other: Self) {
        for (origin, count) in other.0 {
            *self.0.entry(origin).or_default() += count;
        }
    }

    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    /// One for each client.
    pub fn sentences(&self, config: &Config) -> Vec<Phrase> {
        self.by_client(
            |client| config.of_client(client),
            |origin| config.form_name(&origin.form).to_string(),
        )
    }

    /// The same without the names that commands take.
    pub fn titled_sentences(&self, config: &Config) -> Vec<Phrase> {
        self.by_client(
            |client| config.client_title(client),
            |origin| config.form_title(&origin.form),
        )
    }

    fn by_client(
        &self,
        name_client: impl Fn(&Name) -> String,
        name_form: impl Fn(&Origin) -> String,
    ) -> Vec<Phrase> {
        let mut counts: Vec<(&Origin, &u64)> = self.0.iter().collect();
        counts
            .sort_by_key(|(origin, _)| (origin.client.as_ref().map(Name::key), origin.form.key()));
        let listed = |(origin, count): &(&Origin, &u64)| format!("{} ({count})", name_form(origin));
        let mut sentences = Vec::new();
        for of_client in counts.chunk_by(|(a, _), (b, _)| a.client == b.client) {
            let forms = of_client.iter().map(listed).collect::<Vec<_>>().join(", ");
            sentences.push(match &of_client[0].0.client {
                Some(client) => {
                    let client = name_client(client);
                    phrase!("forms-taken-of-client", client, forms)
                }
                None => phrase!("forms-taken", forms),
            });
        }
        sentences
    }
}

/// Refuses a report on the leads of several clients that were not named. Otherwise the filter is
/// narrowed to the one client, so that no other's lead can arrive into the report.
pub async fn confine_report(
    store: &Store,
    config: &Config,
    filter: LeadFilter,
    limit: usize,
) -> Result<LeadFilter> {
    if !filter.clients().is_empty() || store.clients().await?.is_empty() {
        return Ok(filter);
    }
    let clients = clients_in_report(store, &filter, limit).await?;
    let titles = clients.iter().map(|client| title(client.as_ref(), config));
    let titles =
        titles.reduce(|first, second| phrase!("two-clients", first = first, second = second));
    match titles {
        Some(titles) if clients.len() > 1 => {
            Err(Invalid(phrase!("report-spans-clients", clients = titles)).into())
        }
        _ => Ok(filter.within(&Vec::from_iter(clients.into_iter().flatten()))),
    }
}

async fn clients_in_report(
    store: &Store,
    filter: &LeadFilter,
    limit: usize,
) -> Result<IndexSet<Option<Name>>> {
    let mut filter = filter.clone();
    // A person who asks for their data gets all of it.
    if filter.persons().is_empty() {
        filter = filter.reported();
    }
    let mut clients = IndexSet::new();
    let mut pages = leads::pages(store, &filter, limit);
    while let Some(page) = pages.try_next().await? {
        clients.extend(page.into_iter().map(|stored| stored.client));
    }
    Ok(clients)
}
