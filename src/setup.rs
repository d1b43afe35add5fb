//! The configuration together with its compiled destinations: what a reload replaces at once.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;
use tokio::sync::{OnceCell, watch};

use crate::config::{Ability, Config, Effect, FilesRead, Form, Mistake, Sources};
use crate::destination::{Alerts, Destination};
use crate::support::backoff::Backoff;
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

pub struct Setup {
    pub config: Config,
    /// Those that can be used.
    pub destinations: IndexMap<Name, Arc<Destination>>,
    pub mistakes: Vec<Mistake>,
    /// The mail account that a destination names, whether or not either can be used.
    accounts: IndexMap<Name, Name>,
    /// Set once the store knows who this setup's clients are.
    pub has_told_clients: OnceCell<()>,
}

/// The setup that is in force in a running server.
#[derive(Clone)]
pub struct LiveSetup(watch::Receiver<Arc<Setup>>);

impl LiveSetup {
    /// The sender replaces it.
    pub fn new(setup: Setup) -> (Self, watch::Sender<Arc<Setup>>) {
        let (sender, receiver) = watch::channel(Arc::new(setup));
        (Self(receiver), sender)
    }

    pub fn get(&self) -> Arc<Setup> {
        self.0.borrow().clone()
    }

    /// Waits for a reload that this handle has not waited for yet.
    pub async fn reloaded(&mut self) {
        if self.0.changed().await.is_err() {
            // The server is stopping.
            std::future::pending().await
        }
    }
}

impl Setup {
    /// A client, a form, a destination or `[backup]` with a mistake keeps the settings that it has in `running`.
    pub fn load(sources: &Sources, files: &FilesRead, running: Option<&Self>) -> Result<Self> {
        let loaded = Config::load(sources, files, running.map(|running| &running.config))?;
        let mut config = loaded.config;
        let mut mistakes = loaded.mistakes;
        let stops_backups = |mistake: &Mistake| mistake.effect == Effect::BackupsWait;
        if mistakes.iter().any(stops_backups) {
            let earlier = running.and_then(|running| running.config.backup.clone());
            config.backup = config.backup.or(earlier);
        }
        let mut destinations = IndexMap::new();
        let mut accounts = IndexMap::new();
        for (name, table) in loaded.destinations {
            let client = table.client.as_ref();
            let mut built = None;
            if let Some(section) = table.section {
                if let Ok(Some(account)) = section.clone().text("smtp") {
                    accounts.insert(name.clone(), Name::from(account));
                }
                let file = section.file().clone();
                match Destination::build(name.clone(), section, &config) {
                    Ok(destination) => built = Some(Arc::new(destination)),
                    Err(error) => {
                        mistakes.push(Mistake::new(&file, &name, Effect::DestinationWaits, &error));
                    }
                }
            }
            let is_stopped = mistakes.iter().any(|mistake| mistake.stops_client(client));
            let earlier = running
                .filter(|running| running.config.owner_of_destination(&name) == client)
                .and_then(|running| running.destinations.get(&name));
            let destination = built.filter(|_| !is_stopped).or_else(|| earlier.cloned());
            if let Some(destination) = destination {
                destinations.insert(name, destination);
            }
        }
        if config.alerts.go_by_default {
            let gets_all = |to: &&Arc<Destination>| {
                to.suits_default_alerts && loaded.named_by_all_forms.contains(&to.name)
            };
            let first = destinations.values().find(gets_all);
            config
                .alerts
                .deliver_to
                .extend(first.map(|to| to.name.clone()));
        }
        for name in &config.alerts.deliver_to {
            ensure!(
                destinations
                    .get(name)
                    .is_none_or(|destination| destination.alerts() != Alerts::Never),
                phrase!("setup-cannot-carry-alerts", name)
            );
        }
        Ok(Self {
            config,
            destinations,
            mistakes,
            accounts,
            has_told_clients: OnceCell::new(),
        })
    }

    /// Commands that only read the store do without a working form; the others call this.
    pub fn require_forms(&self) -> Result<()> {
        // That client's requests must be kept until its file is corrected.
        if self
            .mistakes
            .iter()
            .any(|mistake| mistake.file.client.is_some())
        {
            return Ok(());
        }
        let forms = &self.config.forms;
        ensure!(!forms.is_empty(), phrase!("setup-no-forms"));
        if forms.values().all(|form| form.ability == Ability::Refuses) {
            let messages = self.mistakes.iter().map(|mistake| mistake.message.clone());
            let all = messages
                .reduce(|first, second| phrase!("two-mistakes", first = first, second = second));
            bail!(
                all.into_iter()
                    .fold(phrase!("no-form-verifies"), Phrase::because)
            );
        }
        Ok(())
    }

    pub fn destination(&self, name: &Name) -> Result<&Destination> {
        if let Some(destination) = self.destinations.get(name) {
            return Ok(destination);
        }
        if let Some(mistake) = self.mistake_of_destination(name) {
            bail!(mistake.message.clone());
        }
        let known: Vec<String> = self.destinations.keys().map(Name::to_string).collect();
        bail!(phrase!(
            "setup-no-such-destination",
            name,
            known = Phrase::verbatim(known.join(", "))
        ))
    }

    pub fn mistake_of_destination(&self, name: &Name) -> Option<&Mistake> {
        let is_its = |mistake: &&Mistake| {
            mistake.effect == Effect::DestinationWaits && mistake.name == *name
        };
        let of_owner = || self.mistake_of_client(self.config.owner_of_destination(name)?);
        self.mistakes.iter().find(is_its).or_else(of_owner)
    }

    /// One that stops all of its tables.
    pub fn mistake_of_client(&self, name: &Name) -> Option<&Mistake> {
        let mut mistakes = self.mistakes.iter();
        mistakes.find(|mistake| mistake.stops_client(Some(name)))
    }

    pub fn mistake_of_backup(&self) -> Option<&Mistake> {
        let is_its = |mistake: &&Mistake| mistake.effect == Effect::BackupsWait;
        self.mistakes.iter().find(is_its)
    }

    pub fn forms_touched_by(&self, mistake: &Mistake) -> Vec<String> {
        let name = &mistake.name;
        match mistake.effect {
            Effect::FormRefuses | Effect::FormWaits => vec![name.to_string()],
            Effect::DestinationWaits => self.config.forms_delivering_to(name),
            Effect::BackupsWait => Vec::new(),
            Effect::RetentionWaits => {
                let is_under_it = |form: &&Arc<Form>| {
                    let retention = form.retention.or(&self.config.storage.retention);
                    retention.mistake().is_some_and(|its| its.name == *name)
                };
                let forms = self.config.forms.values().filter(is_under_it);
                forms.map(|form| form.name.to_string()).collect()
            }
            Effect::ClientWaits => {
                let forms = self.config.forms.values();
                forms
                    .filter(|form| form.client.as_ref() == Some(name))
                    .map(|form| form.name.to_string())
                    .collect()
            }
            Effect::AccountWaits => {
                let uses_it = |destination: &Name| self.accounts.get(destination) == Some(name);
                let forms = self.config.forms.values();
                forms
                    .filter(|form| form.deliver_to.iter().any(uses_it))
                    .map(|form| form.name.to_string())
                    .collect()
            }
        }
    }

    pub fn is_paused(&self, name: &Name) -> bool {
        self.destinations
            .get(name)
            .is_some_and(|destination| destination.is_paused)
    }

    pub fn paused_destinations(&self) -> Vec<&Name> {
        let names = self.destinations.keys();
        names.filter(|name| self.is_paused(name)).collect()
    }

    /// A destination's own backoff, or the usual one if it is no longer configured.
    pub fn backoff_of(&self, name: &Name) -> Backoff {
        self.destinations
            .get(name)
            .map_or(self.config.delivery, |destination| destination.delivery)
            .backoff
    }

    pub fn is_removed(&self, name: &Name) -> bool {
        !self.destinations.contains_key(name)
            && self.mistake_of_destination(name).is_none()
            && *name != Name::undecided()
    }

    /// Whether the form's settings say that a lead which every destination skips is no problem.
    pub fn may_skip_all(&self, form: &Name) -> bool {
        self.config.forms.get(form).is_some_and(|form| {
            let declares = form.deliver_to.is_empty() || form.deliver_to.contains(&Name::log());
            declares && form.ability == Ability::Delivers
        })
    }

    /// The destinations that write to the visitor, and so tell nobody of the lead.
    pub fn confirmations(&self) -> Vec<&Name> {
        self.destinations
            .values()
            .filter(|destination| destination.is_for_the_visitor())
            .map(|destination| &destination.name)
            .collect()
    }

    /// All but a `log` that no form delivers to.
    pub fn destinations_in_use(&self) -> impl Iterator<Item = &Name> {
        let is_used = |name: &Name| {
            self.config
                .forms
                .values()
                .any(|form| form.deliver_to.contains(name))
        };
        self.destinations
            .keys()
            .filter(move |name| **name != Name::log() || is_used(name))
    }

    /// A stored name as the configuration spells it, if it still has it.
    pub fn destination_name(&self, stored: &Name) -> Name {
        self.destinations
            .get(stored)
            .map_or(stored, |destination| &destination.name)
            .clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::{Language, Locale};

    #[test]
    fn a_mistake_knows_its_forms_and_reads_in_polish() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = "[smtp.office]\nurl = 'smtp://relay'\nfrom = '{{ x }}'
            [destinations.mail]\ntype = 'email'\nsmtp = 'Office'
            [destinations.crm]\ntype = 'http'\njson = 'x'
            [forms.a]\nsecret = 'a'\ndeliver_to = ['mail']
            [forms.b]\nsecret = 'b'\ndeliver_to = ['crm']
            [forms.c]";
        std::fs::write(&file, text).unwrap();
        let sources = Sources::new(Some(file.path().into()));
        let setup = Setup::load(&sources, &FilesRead::default(), None).unwrap();
        let polish = Locale {
            language: Language::Polish,
            ..Locale::PLAIN
        };
        let expected = [
            (
                "a",
                "`smtp.office.from` nie przyjmuje szablonów; usuń {{ }}",
            ),
            ("c", "to sekret podpisu z panelu OctaForms"),
            ("a", "dodaj lub popraw [smtp.Office]"),
            ("b", r#"tabela, np. { name = "{{ fields.name }}" }"#),
        ];
        assert_eq!(setup.mistakes.len(), expected.len());
        for (mistake, (form, ending)) in setup.mistakes.iter().zip(expected) {
            assert_eq!(setup.forms_touched_by(mistake), [form]);
            let message = mistake.message.word(&polish);
            assert!(message.ends_with(ending), "{message}");
        }
    }
}
