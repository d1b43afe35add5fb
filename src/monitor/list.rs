//! The one list of problems. `status`, the console, the gauge, the log, the alerts and the ping all
//! show what [`Evidence::problems`] gives.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Error, Result};
use jiff::Timestamp;

use super::detect;
use super::status_socket::Topic;
use crate::health::problems_left_in_spool;
use crate::health::store::unreadable;
use crate::problem::{Kind, Problem, Subject};
use crate::setup::Setup;
use crate::spool::Spool;
use crate::store::Store;
use crate::support::name::Name;

#[derive(Clone, Default)]
pub struct Evidence {
    pub(super) in_store: Vec<Problem>,
    /// In this machine's files: its configuration and its spool.
    pub(super) on_machine: Vec<Problem>,
    /// What a server knows and has not told the store.
    pub(super) in_server: Vec<Problem>,
}

impl Evidence {
    /// What a command can find without the store.
    pub async fn of_machine(setup: &Setup, now: Timestamp) -> Self {
        let spool = Spool::of(&setup.config.storage).map(Arc::new);
        // Asked before the store is read, since this moves there.
        let mut in_server: Vec<Problem> = Topic::problems(&setup.config)
            .ask(())
            .await
            .unwrap_or_default();
        if in_server.is_empty()
            && let Some(spool) = &spool
        {
            // The spool's detector tells of one that cannot be read.
            in_server = problems_left_in_spool(spool, &setup.config).unwrap_or_default();
        }
        Self {
            in_server,
            on_machine: detect::on_machine(setup, spool.as_ref(), now).await,
            in_store: Vec::new(),
        }
    }

    /// For a command, which also has to find out whether any server runs.
    pub async fn add_store(&mut self, store: &Store, setup: &Setup, now: Timestamp) -> Result<()> {
        // Asked first: a server that returns meanwhile ends this, and only then shows as a gap.
        let no_server = detect::no_server(store, now).await?;
        self.in_store = detect::in_store(store, setup, now).await?.problems;
        self.in_store.extend(no_server);
        Ok(())
    }

    pub fn add_store_error(&mut self, error: &Error) {
        let problem = unreadable(error);
        let mut known = self.in_server.iter().chain(&self.in_store);
        if !known.any(|known| known.kind == problem.kind) {
            self.in_store.push(problem);
        }
    }

    /// Sorted, with one problem for each kind and subject.
    pub fn problems(&self, setup: &Setup) -> Vec<Problem> {
        let mut merged: BTreeMap<(&Kind, &str), Problem> = BTreeMap::new();
        let all = [&self.in_store, &self.on_machine, &self.in_server];
        for problem in all.into_iter().flatten() {
            merged
                .entry((&problem.kind, &problem.subject))
                .and_modify(|known| merge(known, problem))
                .or_insert_with(|| problem.clone());
        }
        let mut problems: Vec<Problem> = merged.into_values().collect();
        for problem in problems.iter_mut().filter(|one| one.forms.is_empty()) {
            problem.forms = forms_of(problem, setup);
        }
        for problem in &mut problems {
            if problem.clients.is_empty() {
                problem.add_clients(clients_of(problem, setup));
            }
            for client in &mut problem.clients {
                *client = setup.config.client_name(client);
            }
        }
        problems
    }
}

fn merge(known: &mut Problem, more: &Problem) {
    known.calls_for_alert |= more.calls_for_alert;
    known.add_clients(&more.clients);
    for form in &more.forms {
        if !known.forms.contains(form) {
            known.forms.push(form.clone());
        }
    }
    for part in &more.parts {
        if !known.parts.contains(part) {
            known.parts.push(part.clone());
        }
    }
}

/// For a problem whose detector knows no better.
fn forms_of(problem: &Problem, setup: &Setup) -> Vec<String> {
    let name = Name::new(&problem.subject);
    match problem.kind.traits().subject {
        Subject::Form if name.placeholder().is_none() => vec![problem.subject.clone()],
        Subject::Destination if problem.kind != Kind::AlertsFailing => {
            setup.config.forms_delivering_to(&name)
        }
        Subject::Table => {
            let mut mistakes = setup.mistakes.iter();
            let mistake = mistakes.find(|mistake| mistake.table() == problem.subject);
            mistake.map_or_else(Vec::new, |mistake| setup.forms_touched_by(mistake))
        }
        _ => Vec::new(),
    }
}

/// The same for its clients.
fn clients_of<'a>(problem: &Problem, setup: &'a Setup) -> Vec<&'a Name> {
    let mut clients = Vec::new();
    if problem.kind.traits().subject == Subject::Destination {
        let destination = setup.destinations.get(&Name::new(&problem.subject));
        clients.extend(destination.and_then(|destination| destination.client.as_ref()));
    }
    for form in &problem.forms {
        let form = setup.config.forms.get(&Name::new(form));
        clients.extend(form.and_then(|form| form.client.as_ref()));
    }
    clients
}
