//! `[forms.NAME]`.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result};
use indexmap::IndexMap;
use secrecy::{ExposeSecret, SecretString};

use super::clients::Inherited;
use super::defaults::Defaults;
use super::files::ConfigFile;
use super::holding::Holding;
use super::mistake::{Effect, Mistake, noting};
use super::owners::{Owners, Table, TableKind, Tables};
use super::retention::Lifetime;
use super::section::{NAME_RULE, Section};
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
    /// The client whose file defines the form.
    pub client: Option<Name>,
    pub ability: Ability,
    /// A form that refuses has no secrets.
    pub secrets: Vec<SecretString>,
    pub form_id: Option<String>,
    pub aliases: Vec<Name>,
    pub title: Option<String>,
    /// Labels are keyed by the field's folded name.
    labels: IndexMap<String, String>,
    pub holding: Option<Holding>,
    pub deliver_to: Vec<Name>,
    pub expect_every: Option<Duration>,
    pub retention: Lifetime,
}

impl Form {
    fn refusing(name: &Name, client: Option<Name>) -> Self {
        Self {
            name: name.clone(),
            client,
            ability: Ability::Refuses,
            secrets: Vec::new(),
            form_id: None,
            aliases: Vec::new(),
            title: None,
            labels: IndexMap::new(),
            holding: None,
            deliver_to: Vec::new(),
            expect_every: None,
            retention: Lifetime::Unset,
        }
    }

    /// Reads each key even after a mistake, so that all are named.
    fn read(
        name: &Name,
        section: &mut Section,
        known: &Known<'_>,
        errors: &mut Vec<Error>,
    ) -> Self {
        let mut form = Self::refusing(name, section.file().client.clone());
        let secrets = noting(errors, section.secrets("secret"));
        form.form_id = noting(errors, section.text("form_id"));
        let is_readable = errors.is_empty();
        form.aliases = noting(errors, read_aliases(section, &known.paths));
        form.title = noting(errors, section.text("title"));
        let defaults = known.defaults_of(form.client.as_ref());
        let settings = defaults.overridden_by(section, known.owners, errors);
        form.deliver_to = settings.deliver_to.unwrap_or_else(|| vec![Name::log()]);
        form.labels = settings.labels;
        form.holding = Some(settings.holding).filter(Holding::has_rule);
        form.expect_every = settings.expect_every;
        form.retention = settings.retention;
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

    /// Returns a new lead's destinations, or the placeholder if it must be screened first.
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

    /// Counts the fields that have the same label as this one and are listed before it.
    pub fn label_rank(&self, field: &str) -> usize {
        let Some((index, _, label)) = self.labels.get_full(&fold(field)) else {
            return 0;
        };
        let label = fold(label);
        let earlier = self.labels.values().take(index);
        earlier.filter(|other| fold(other) == label).count()
    }

    /// The fingerprint changes when the secrets do, and is too short to help anyone guess them.
    pub fn secrets_fingerprint(&self) -> String {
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

/// What a form's table is read against.
struct Known<'a> {
    owners: &'a Owners,
    defaults: &'a Defaults,
    inherited: &'a HashMap<Name, Inherited>,
    /// Every form's name and alias with its file, once for each time that it is given.
    paths: Vec<(Name, ConfigFile)>,
}

impl Known<'_> {
    fn defaults_of(&self, client: Option<&Name>) -> &Defaults {
        let inherited = client.and_then(|client| self.inherited.get(client));
        inherited.map_or(self.defaults, |inherited| &inherited.by_forms)
    }
}

fn paths_in(tables: &Tables, owners: &Owners) -> Vec<(Name, ConfigFile)> {
    let mut paths = Vec::new();
    for (name, table) in tables {
        let Some(file) = owners.file_of(TableKind::Form, name) else {
            continue;
        };
        let aliases = table
            .section
            .clone()
            .and_then(|mut section| section.list("aliases").ok()?);
        let aliases = aliases.into_iter().flatten().map(Name::from);
        paths.extend(
            aliases
                .chain([name.clone()])
                .map(|path| (path, file.clone())),
        );
    }
    paths
}

fn read_aliases(section: &mut Section, paths: &[(Name, ConfigFile)]) -> Result<Vec<Name>> {
    let mut aliases = Vec::new();
    for written in section.list("aliases")?.unwrap_or_default() {
        let Some(alias) = Name::checked(written.trim()) else {
            return Err(section.error("aliases", phrase!("setting-bad-alias", rule = NAME_RULE)));
        };
        let same = paths.iter().filter(|(path, _)| *path == alias);
        let files: Vec<&ConfigFile> = same.map(|(_, file)| file).collect();
        if files.len() > 1 {
            let problem = phrase!("setting-alias-taken", alias);
            return Err(section.error("aliases", naming_other_file(problem, section, &files)));
        }
        aliases.push(alias);
    }
    Ok(aliases)
}

fn naming_other_file(problem: Phrase, section: &Section, files: &[&ConfigFile]) -> Phrase {
    let mut paths = files.iter().map(|file| &file.path);
    match paths.find(|path| **path != section.file().path) {
        Some(file) => problem.and(phrase!("setting-other-is-in", file)),
        None => problem,
    }
}

/// A form with a mistake keeps its `running` settings, if it can do more with those.
pub(super) fn read(
    tables: Tables,
    defaults: &Defaults,
    inherited: &HashMap<Name, Inherited>,
    owners: &Owners,
    running: Option<&Forms>,
    mistakes: &mut Vec<Mistake>,
) -> Forms {
    let running = still_fit(running, &tables, owners);
    let known = Known {
        owners,
        defaults,
        inherited,
        paths: paths_in(&tables, owners),
    };
    let mut forms = Forms::new();
    let mut sections = IndexMap::new();
    for (name, table) in tables {
        let mut form = Form::refusing(&name, table.client);
        if let Some(mut section) = table.section {
            let mut errors = Vec::new();
            form = Form::read(&name, &mut section, &known, &mut errors);
            let effect = match form.ability {
                Ability::Refuses => Effect::FormRefuses,
                Ability::Stores | Ability::Delivers => Effect::FormWaits,
            };
            for error in &errors {
                mistakes.push(Mistake::new(section.file(), &name, effect, error));
            }
            sections.insert(name.clone(), section);
        }
        let stops_it = |mistake: &Mistake| mistake.stops_client(form.client.as_ref());
        if form.ability == Ability::Delivers && mistakes.iter().any(stops_it) {
            form.ability = Ability::Stores;
        }
        let earlier = running
            .get(&name)
            .filter(|earlier| earlier.ability > form.ability);
        forms.insert(name, earlier.cloned().unwrap_or_else(|| Arc::new(form)));
    }
    part_shared_secrets(&mut forms, &sections, &running, mistakes);
    forms
}

/// The destinations that every form names. A form with a mistake counts as it is written.
pub(super) fn named_by_all(
    tables: &Tables,
    defaults: &Defaults,
    inherited: &HashMap<Name, Inherited>,
) -> Vec<Name> {
    let named_by = |table: &Table| -> Vec<Name> {
        let mut section = table.section.clone();
        let is_emptied = section
            .as_ref()
            .is_some_and(|it| it.has_empty_variable("deliver_to"));
        match section
            .as_mut()
            .and_then(|section| section.list("deliver_to").ok()?)
        {
            Some(written) if !(is_emptied && written.is_empty()) => {
                written.into_iter().map(Name::from).collect()
            }
            _ => {
                let own = table
                    .client
                    .as_ref()
                    .and_then(|client| inherited.get(client));
                let defaults = own.map_or(defaults, |own| &own.by_forms);
                defaults.deliver_to.clone().unwrap_or_default()
            }
        }
    };
    let shared = tables.values().map(named_by).reduce(|mut shared, named| {
        shared.retain(|name| named.contains(name));
        shared
    });
    shared.unwrap_or_default()
}

/// Keeps those running forms whose settings would hand no lead to another client.
fn still_fit(running: Option<&Forms>, tables: &Tables, owners: &Owners) -> Forms {
    let mut forms = running.cloned().unwrap_or_default();
    forms.retain(|name, form| {
        let client = form.client.as_ref();
        let is_open = |to| {
            owners
                .obstacle(TableKind::Destination, to, client)
                .is_none()
        };
        let is_same_client = tables
            .get(name)
            .is_some_and(|now| now.client == form.client);
        is_same_client && form.deliver_to.iter().all(is_open)
    });
    forms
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
                let file = Vec::from_iter(sections.get(&other.name).map(Section::file));
                let error = section.error("secret", naming_other_file(problem, section, &file));
                mistakes.push(Mistake::new(
                    section.file(),
                    name,
                    Effect::FormRefuses,
                    &error,
                ));
                undone.push(name);
            }
        }
        if undone.is_empty() {
            return;
        }
        for name in undone {
            let earlier = running.get(name).cloned();
            let client = forms[name].client.clone();
            forms[name] = earlier.unwrap_or_else(|| Arc::new(Form::refusing(name, client)));
        }
    }
}
