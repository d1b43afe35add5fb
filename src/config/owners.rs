//! Whose each form, destination and mail account is. Names are global, and a client's tables are for
//! that client alone.

use anyhow::Result;
use indexmap::IndexMap;

use super::files::ConfigFile;
use super::mistake::{Effect, Mistake};
use super::section::Section;
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum TableKind {
    Form,
    Destination,
    Account,
}

impl TableKind {
    pub const ALL: [Self; 3] = [Self::Form, Self::Destination, Self::Account];

    pub fn key(self) -> &'static str {
        match self {
            Self::Form => "forms",
            Self::Destination => "destinations",
            Self::Account => "smtp",
        }
    }

    /// Returns the effect of a table of this kind that cannot be read at all.
    fn effect(self) -> Effect {
        match self {
            Self::Form => Effect::FormRefuses,
            Self::Destination => Effect::DestinationWaits,
            Self::Account => Effect::AccountWaits,
        }
    }
}

/// One file's definition of a name.
pub(super) struct Definition {
    pub name: Name,
    pub file: ConfigFile,
    /// This is `None` if the file cannot be read.
    pub section: Option<Result<Section>>,
}

/// The definition of a name that wins over any others.
pub struct Table {
    /// This is `None` for the main file, and if nothing tells which of two clients owns the name.
    pub client: Option<Name>,
    /// This is `None` if the table cannot be read, which a mistake explains.
    pub section: Option<Section>,
}

pub type Tables = IndexMap<Name, Table>;

#[derive(Default)]
pub(super) struct Owners(IndexMap<(TableKind, Name), Owner>);

struct Owner {
    file: ConfigFile,
    /// The other files that define the name.
    rivals: Vec<ConfigFile>,
    /// This is false if a rival has an equally good claim.
    is_certain: bool,
}

impl Owners {
    /// A name that is defined twice stays with its `running` owner, or else goes to the main file.
    /// Between two clients that are new to it nothing decides, and neither gets it.
    pub fn settle(
        &mut self,
        kind: TableKind,
        definitions: Vec<Definition>,
        running: &Self,
        mistakes: &mut Vec<Mistake>,
    ) -> Tables {
        let mut by_name: IndexMap<Name, Vec<Definition>> = IndexMap::new();
        for definition in definitions {
            let name = definition.name.clone();
            by_name.entry(name).or_default().push(definition);
        }
        let mut tables = Tables::new();
        for (name, mut claims) in by_name {
            let earlier = running.get(kind, &name).filter(|owner| owner.is_certain);
            let rank = |claim: &Definition| {
                let is_new = earlier.is_none_or(|owner| owner.file.client != claim.file.client);
                (is_new, claim.file.client.is_some(), claim.section.is_none())
            };
            claims.sort_by_key(rank);
            let best = claims.remove(0);
            claims.retain(|rival| rival.section.is_some());
            let owner = Owner {
                is_certain: claims.iter().all(|rival| rank(rival) != rank(&best)),
                rivals: claims.into_iter().map(|rival| rival.file).collect(),
                file: best.file,
            };
            let mut note = |file: &ConfigFile, error| {
                mistakes.push(Mistake::new(file, &best.name, kind.effect(), &error));
            };
            for rival in &owner.rivals {
                let key = format!("{}.{name}", kind.key());
                let origin = &rival.path;
                let other = &owner.file.path;
                let problem = phrase!("setting-defined-twice", other);
                note(
                    rival,
                    phrase!("setting", origin, key, problem = problem).into(),
                );
            }
            let section = best.section.transpose().unwrap_or_else(|error| {
                note(&owner.file, error);
                None
            });
            let table = Table {
                client: owner.file.client.clone().filter(|_| owner.is_certain),
                section: section.filter(|_| owner.is_certain),
            };
            tables.insert(best.name.clone(), table);
            self.0.insert((kind, best.name), owner);
        }
        tables
    }

    fn get(&self, kind: TableKind, name: &Name) -> Option<&Owner> {
        self.0.get(&(kind, name.clone()))
    }

    /// Returns the name as its table spells it, if there is such a table.
    pub fn spelling(&self, kind: TableKind, name: &Name) -> Option<&Name> {
        let ((_, name), _) = self.0.get_key_value(&(kind, name.clone()))?;
        Some(name)
    }

    pub fn file_of(&self, kind: TableKind, name: &Name) -> Option<&ConfigFile> {
        Some(&self.get(kind, name)?.file)
    }

    pub fn client_of(&self, kind: TableKind, name: &Name) -> Option<&Name> {
        self.file_of(kind, name)?.client.as_ref()
    }

    /// Lists the names that this client's file defines, whether or not it owns them.
    pub fn defined_by(&self, kind: TableKind, client: &Name) -> impl Iterator<Item = &Name> {
        self.0.iter().filter_map(move |((its_kind, name), owner)| {
            let mut files = owner.rivals.iter().chain([&owner.file]);
            let is_in_it = files.any(|file| file.client.as_ref() == Some(client));
            (*its_kind == kind && is_in_it).then_some(name)
        })
    }

    /// Says why a key in the file of `user`, or in the main one, may not name this table.
    pub fn obstacle(&self, kind: TableKind, name: &Name, user: Option<&Name>) -> Option<Phrase> {
        let owner = self.get(kind, name)?;
        let file = &owner.file.path;
        let is_in_doubt = |rival: &&ConfigFile| !owner.is_certain || rival.client.as_ref() == user;
        if let Some(rival) = owner.rivals.iter().find(is_in_doubt) {
            let other = &rival.path;
            return Some(phrase!("setting-names-twin", name, file, other));
        }
        let client = owner.file.client.as_ref()?;
        (user != Some(client)).then(|| phrase!("setting-names-foreign", name, client, file))
    }

    /// Refuses a `key` of `section` that names somebody else's table.
    pub fn require_open(
        &self,
        kind: TableKind,
        name: &Name,
        section: &Section,
        key: &str,
    ) -> Result<()> {
        match self.obstacle(kind, name, section.file().client.as_ref()) {
            Some(problem) => Err(section.error(key, problem)),
            None => Ok(()),
        }
    }
}
