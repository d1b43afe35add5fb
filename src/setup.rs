//! The configuration together with its compiled destinations: what a reload replaces at once.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;

use crate::config::{Config, FilesRead, Sources};
use crate::destination::Destination;
use crate::name::Name;

pub struct Setup {
    pub config: Config,
    pub destinations: IndexMap<Name, Arc<Destination>>,
}

impl Setup {
    pub fn load(sources: &Sources, files: &FilesRead) -> Result<Self> {
        let loaded = Config::load(sources, files)?;
        let config = loaded.config;
        let mut destinations = IndexMap::new();
        for (name, section) in loaded.destinations {
            destinations.insert(
                name.clone(),
                Arc::new(Destination::build(name, section, &config)?),
            );
        }
        for name in &config.alerts.deliver_to {
            ensure!(
                destinations
                    .get(name)
                    .is_some_and(|destination| destination.takes_alerts()),
                "`alerts.deliver_to` names `{name}`, which cannot carry alerts; use an email, \
                 slack, discord, telegram, http or command destination"
            );
        }
        Ok(Self {
            config,
            destinations,
        })
    }

    pub fn destination(&self, name: &Name) -> Result<&Destination> {
        let known = || {
            self.destinations
                .keys()
                .map(Name::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        };
        Ok(self.destinations.get(name).with_context(|| {
            format!(
                "there is no destination `{name}`; choose one of {}",
                known()
            )
        })?)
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
            .filter(move |name| name.key() != "log" || is_used(name))
    }

    /// A stored name as the configuration spells it, if it still has it.
    pub fn destination_name(&self, stored: &Name) -> Name {
        self.destinations
            .get(stored)
            .map_or(stored, |destination| &destination.name)
            .clone()
    }
}
