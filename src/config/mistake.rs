//! A mistake inside one table, such as a form's, which stops that one and nothing else.

use anyhow::{Error, Result};
use strum::IntoStaticStr;

use super::files::ConfigFile;
use crate::support::name::Name;
use crate::words::Phrase;

#[derive(Clone)]
pub struct Mistake {
    pub file: ConfigFile,
    /// The name of the table or the client that has the mistake.
    pub name: Name,
    pub effect: Effect,
    pub message: Phrase,
}

/// What a mistake causes, unless a running server still has the table's earlier settings.
#[derive(Clone, Copy, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Effect {
    FormRefuses,
    FormWaits,
    DestinationWaits,
    /// The mistake is in a named mail account, so each of its destinations has one too.
    AccountWaits,
    BackupsWait,
    /// The leads under this `retention` are kept, and all else goes on.
    RetentionWaits,
    /// The mistake is in a client's file outside its named tables, and all of those wait.
    ClientWaits,
}

impl Mistake {
    pub fn new(file: &ConfigFile, name: &Name, effect: Effect, error: &Error) -> Self {
        Self {
            file: file.clone(),
            name: name.clone(),
            effect,
            message: error.into(),
        }
    }

    /// Whether it stops all of this client's tables.
    pub fn stops_client(&self, client: Option<&Name>) -> bool {
        self.effect == Effect::ClientWaits && client == Some(&self.name)
    }

    /// Returns the table's path, such as `forms.contact`.
    pub fn table(&self) -> String {
        match self.effect {
            Effect::FormRefuses | Effect::FormWaits => format!("forms.{}", self.name),
            Effect::DestinationWaits => format!("destinations.{}", self.name),
            Effect::AccountWaits => format!("smtp.{}", self.name),
            Effect::BackupsWait | Effect::RetentionWaits => self.name.to_string(),
            Effect::ClientWaits => format!("clients.{}", self.name),
        }
    }
}

/// Lets reading go on after a mistake, so that all are named.
pub(super) fn noting<T: Default>(errors: &mut Vec<Error>, read: Result<T>) -> T {
    read.unwrap_or_else(|error| {
        errors.push(error);
        T::default()
    })
}
