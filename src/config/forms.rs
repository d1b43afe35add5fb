//! `[forms.NAME]`.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result};
use indexmap::IndexMap;
use secrecy::{ExposeSecret, SecretString};

use super::holding::Holding;
use super::mistake::{Effect, Mistake};
use super::section::{NAME_RULE, Section};
use super::storage::read_retention;
use crate::signature::hmac_sha256;
use crate::support::name::Name;
use crate::support::text::fold;
use crate::words::{Phrase, phrase};

pub type Forms = IndexMap<Name, Arc<Form>>;

/// How much a form can do, given the mistakes in its table. The least comes first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Ability {
    /// Its secret or `form_id` is unusable, so nothing can be verified.
    Refuses,
    /// Its leads are stored, and their deliveries and retention wait.
    Stores,
    Delivers,
}

pub struct Form {
    pub name: Name,
    pub ability: Ability,
    /// Empty if the form refuses.
    pub secrets: Vec<SecretString>,
    pub form_id: Option<String>,
    pub aliases: Vec<Name>,
    pub title: Option<String>,
    /// By the field's name, folded.
    labels: IndexMap<String, String>,
    pub holding: Option<Holding>,
    pub deliver_to: Vec<Name>,
    pub expect_every: Option<Duration>,
    pub retention: Option<Duration>,
}

impl Form {
    fn refusing(name: &Name) -> Self {
        Self {
            name: name.clone(),
            ability: Ability::Refuses,
            secrets: Vec::new(),
            form_id: None,
            aliases: Vec::new(),
            title: None,
            labels: IndexMap::new(),
            holding: None,
            deliver_to: Vec::new(),
            expect_every: None,
            retention: None,
        }
    }

    /// Reads each key even after a mistake, so that all are named.
    fn read(
        name: &Name,
        section: &mut Section,
        known: &Known<'_>,
        errors: &mut Vec<Error>,
    ) -> Self {
        let mut form = Self::refusing(name);
        let secrets = noting(errors, section.secrets("secret"));
        form.form_id = noting(errors, section.text("form_id"));
        let is_readable = errors.is_empty();
        form.deliver_to = noting(errors, deliver_to(section, known.destinations))
            .unwrap_or_else(|| vec![Name::log()]);
        form.aliases = noting(errors, read_aliases(section, &known.paths)).unwrap_or_default();
        form.title = noting(errors, section.text("title"));
        form.labels = noting(errors, read_labels(section)).unwrap_or_default();
        form.holding = noting(errors, Holding::read(section));
        form.expect_every = noting(errors, section.duration("expect_every"));
        form.retention = noting(errors, read_retention(section));
        errors.extend(section.finish().err());
        match secrets {
            _ if !is_readable => {}
            None => errors.push(section.missing("secret", phrase!("a-signing-secret"))),
            Some(secrets) => {
                form.secrets = secrets;
                form.ability = if errors.is_empty() {
                    Ability::Delivers
                } else {
                    Ability::Stores
                };
            }
        }
        form
    }

    /// Where a new lead goes, unless it must be screened first.
    pub fn first_destinations(&self) -> Vec<Name> {
        match self.ability {
            Ability::Delivers if self.holding.is_none() || self.deliver_to.is_empty() => {
                self.deliver_to.clone()
            }
            _ => vec![Name::undecided()],
        }
    }

    pub fn label<'a>(&'a self, field: &'a str) -> &'a str {
        self.labels.get(&fold(field)).map_or(field, String::as_str)
    }

    /// How many fields are given this field's label before it is.
    pub fn label_rank(&self, field: &str) -> usize {
        let Some((index, _, label)) = self.labels.get_full(&fold(field)) else {
            return 0;
        };
        let label = fold(label);
        let earlier = self.labels.values().take(index);
        earlier.filter(|other| fold(other) == label).count()
    }

    /// Changes when the secrets do. Too short to help anyone guess them.
    pub fn secrets_mark(&self) -> String {
        let secrets: Vec<&[u8]> = self
            .secrets
            .iter()
            .map(|secret| secret.expose_secret().as_bytes())
            .collect();
        hex::encode(&hmac_sha256(self.name.key().as_bytes(), &secrets)[..3])
    }

    fn verifies_like(&self, other: &Self) -> bool {
        let ours = self.secrets.iter().map(ExposeSecret::expose_secret);
        let theirs = other.secrets.iter().map(ExposeSecret::expose_secret);
        self.form_id == other.form_id && ours.eq(theirs)
    }

    pub fn admits(&self, form_id: Option<&str>) -> bool {
        let same = |ours: &str| form_id.is_some_and(|theirs| theirs.eq_ignore_ascii_case(ours));
        self.form_id.as_deref().is_none_or(same)
    }

    /// Whether a lead signed for one of the two forms would pass as the other's.
    fn is_confusable_with(&self, other: &Self) -> bool {
        let is_theirs = |ours: &SecretString| {
            other
                .secrets
                .iter()
                .any(|theirs| theirs.expose_secret() == ours.expose_secret())
        };
        self.secrets.iter().any(is_theirs)
            && (self.admits(other.form_id.as_deref()) || other.admits(self.form_id.as_deref()))
    }
}

/// The names that a form's table is checked against.
struct Known<'a> {
    destinations: &'a [Name],
    /// Every form's name and alias, as often as it is given.
    paths: Vec<Name>,
}

fn read_aliases(section: &mut Section, paths: &[Name]) -> Result<Option<Vec<Name>>> {
    let mut aliases = Vec::new();
    for written in section.list("aliases")?.unwrap_or_default() {
        let Some(alias) = Name::checked(written.trim()) else {
            return Err(section.error("aliases", phrase!("setting-bad-alias", rule = NAME_RULE)));
        };
        if paths.iter().filter(|path| **path == alias).count() > 1 {
            let problem = phrase!("setting-alias-taken", alias);
            return Err(section.error("aliases", problem));
        }
        aliases.push(alias);
    }
    Ok(Some(aliases))
}

fn read_labels(section: &mut Section) -> Result<Option<IndexMap<String, String>>> {
    let mut table = section.section("labels")?;
    let mut labels = IndexMap::new();
    for field in table.keys() {
        labels.extend(table.text(&field)?.map(|label| (fold(&field), label)));
    }
    Ok(Some(labels))
}

fn noting<T>(errors: &mut Vec<Error>, read: Result<Option<T>>) -> Option<T> {
    read.unwrap_or_else(|error| {
        errors.push(error);
        None
    })
}

/// A form with a mistake keeps its `running` settings, if it can do more with those.
pub(super) fn read(
    root: &mut Section,
    destinations: &[Name],
    running: &Forms,
    mistakes: &mut Vec<Mistake>,
) -> Result<Forms> {
    let mut forms = Forms::new();
    let mut sections = IndexMap::new();
    let mut tables = root.named_sections("forms")?;
    let mut paths: Vec<Name> = tables.keys().cloned().collect();
    for section in tables.values_mut().flatten() {
        let aliases = section
            .clone()
            .list("aliases")
            .ok()
            .flatten()
            .unwrap_or_default();
        paths.extend(aliases.into_iter().map(Name::from));
    }
    let known = Known {
        destinations,
        paths,
    };
    for (name, section) in tables {
        let mut errors = Vec::new();
        let form = match section {
            Ok(mut section) => {
                let form = Form::read(&name, &mut section, &known, &mut errors);
                sections.insert(name.clone(), section);
                form
            }
            Err(error) => {
                errors.push(error);
                Form::refusing(&name)
            }
        };
        let effect = match form.ability {
            Ability::Refuses => Effect::FormRefuses,
            Ability::Stores | Ability::Delivers => Effect::FormWaits,
        };
        mistakes.extend(
            errors
                .iter()
                .map(|error| Mistake::new(&name, effect, error)),
        );
        let earlier = running
            .get(&name)
            .filter(|earlier| earlier.ability > form.ability);
        forms.insert(name, earlier.cloned().unwrap_or_else(|| Arc::new(form)));
    }
    part_shared_secrets(&mut forms, &sections, running, mistakes);
    Ok(forms)
}

/// Of two forms that could be confused, each that has changed goes back to its running settings,
/// or refuses: nothing tells whose the secret really is. Going back can confuse others in turn.
fn part_shared_secrets(
    forms: &mut Forms,
    sections: &IndexMap<Name, Section>,
    running: &Forms,
    mistakes: &mut Vec<Mistake>,
) {
    loop {
        let mut undone = Vec::new();
        for (name, section) in sections {
            let form = &forms[name];
            if running
                .get(name)
                .is_some_and(|earlier| earlier.verifies_like(form))
            {
                continue;
            }
            let shares = |other: &&Arc<Form>| other.name != *name && form.is_confusable_with(other);
            if let Some(other) = forms.values().find(shares) {
                let problem = phrase!(
                    "setting-secret-shared",
                    form = Phrase::verbatim(&other.name)
                );
                let error = section.error("secret", problem);
                mistakes.push(Mistake::new(name, Effect::FormRefuses, &error));
                undone.push(name);
            }
        }
        if undone.is_empty() {
            return;
        }
        for name in undone {
            let earlier = running.get(name).cloned();
            forms[name] = earlier.unwrap_or_else(|| Arc::new(Form::refusing(name)));
        }
    }
}

pub(super) fn deliver_to(
    section: &mut Section,
    destinations: &[Name],
) -> Result<Option<Vec<Name>>> {
    let Some(listed) = section.list("deliver_to")? else {
        return Ok(None);
    };
    let mut names = Vec::new();
    for written in listed {
        let wanted = Name::new(written.trim());
        let Some(name) = destinations.iter().find(|name| **name == wanted) else {
            return Err(section.error("deliver_to", phrase!("setting-no-such-destination", wanted)));
        };
        if !names.contains(name) {
            names.push(name.clone());
        }
    }
    Ok(Some(names))
}
