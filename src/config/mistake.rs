//! A mistake inside one table, such as a form's, which stops that one and nothing else.

use strum::IntoStaticStr;

use crate::support::name::Name;
use crate::words::Phrase;

#[derive(Clone)]
pub struct Mistake {
    /// Of the form or the destination.
    pub name: Name,
    pub effect: Effect,
    pub message: Phrase,
}

/// What follows, unless a running server still has the table's earlier settings.
#[derive(Clone, Copy, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Effect {
    FormRefuses,
    FormWaits,
    DestinationWaits,
    /// A named mail account, whose destinations then have a mistake each.
    AccountWaits,
    BackupsWait,
}

impl Mistake {
    pub fn new(name: &Name, effect: Effect, error: &anyhow::Error) -> Self {
        Self {
            name: name.clone(),
            effect,
            message: error.into(),
        }
    }

    /// As in `forms.contact`.
    pub fn table(&self) -> String {
        match self.effect {
            Effect::FormRefuses | Effect::FormWaits => format!("forms.{}", self.name),
            Effect::DestinationWaits => format!("destinations.{}", self.name),
            Effect::AccountWaits => format!("smtp.{}", self.name),
            Effect::BackupsWait => self.name.to_string(),
        }
    }
}
