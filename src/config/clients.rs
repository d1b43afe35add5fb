//! A client's own keys, and what its tables inherit from them.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Error, Result};
use config::Value;
use indexmap::IndexMap;
use lettre::message::Mailbox;
use url::Url;

use super::client_files::ClientFile;
use super::defaults::Defaults;
use super::mistake::{Effect, Mistake, noting};
use super::owners::{Owners, TableKind, Tables};
use super::section::{NAME_RULE, Section};
use super::smtp::{Account, Accounts, MAILBOX, parse_mailbox, read_mailboxes};
use super::urls::{A_URL, parse_url};
use crate::support::name::Name;
use crate::words::phrase;

pub type Clients = IndexMap<Name, Arc<Client>>;

#[derive(Clone)]
pub struct Client {
    pub name: Name,
    /// The title defaults to the client's name.
    pub title: String,
    pub logo: Option<Url>,
    /// The colour is written as `#rrggbb`.
    pub colour: Option<String>,
    pub footer: Option<String>,
    /// The account that its mail goes through, if that is not `[smtp]`.
    pub smtp: Option<Name>,
    pub from: Option<Mailbox>,
    pub report_to: Vec<Mailbox>,
    /// The names of the earlier clients whose leads are this one's.
    pub formerly: Vec<Name>,
    /// Its file has a mistake, and so says nothing about who it is.
    pub is_broken: bool,
}

/// What the tables in a client's file start from.
pub(super) struct Inherited {
    pub by_forms: Defaults,
    by_mail: Vec<(&'static str, Value)>,
}

/// What a client's file is read against.
pub(super) struct Shared<'a> {
    pub defaults: &'a Defaults,
    pub owners: &'a Owners,
    pub accounts: &'a Accounts,
}

impl Client {
    fn unread(name: &Name) -> Self {
        Self {
            name: name.clone(),
            title: name.to_string(),
            logo: None,
            colour: None,
            footer: None,
            smtp: None,
            from: None,
            report_to: Vec::new(),
            formerly: Vec::new(),
            is_broken: false,
        }
    }

    fn read(
        name: &Name,
        section: &mut Section,
        shared: &Shared<'_>,
        errors: &mut Vec<Error>,
    ) -> Self {
        let colour = phrase!("a-colour");
        let client = Self {
            name: name.clone(),
            title: noting(errors, section.text("title")).unwrap_or_else(|| name.to_string()),
            logo: noting(errors, section.parsed("logo", A_URL, parse_url)),
            colour: noting(errors, section.parsed("colour", colour, parse_colour)),
            footer: noting(errors, section.text("footer")),
            smtp: noting(errors, read_account_name(name, section, shared.owners)),
            from: noting(errors, section.parsed("from", MAILBOX, parse_mailbox)),
            report_to: noting(errors, read_mailboxes(section, "report_to")),
            formerly: noting(errors, read_former_names(section)),
            is_broken: false,
        };
        if errors.is_empty() && !client.report_to.is_empty() {
            errors.extend(client.require_sender(section, shared.accounts).err());
        }
        client
    }

    /// Returns `None` if the client's mail account is missing or has a mistake.
    pub fn account<'a>(&self, accounts: &'a Accounts) -> Option<&'a Arc<Account>> {
        match &self.smtp {
            Some(name) => accounts.named.get(name),
            None => accounts.default.as_ref(),
        }
    }

    fn require_sender(&self, section: &Section, accounts: &Accounts) -> Result<()> {
        match self.account(accounts) {
            None if self.smtp.is_none() => {
                Err(section.error("report_to", phrase!("setting-report-needs-account")))
            }
            Some(account) if account.from.is_none() && self.from.is_none() => {
                Err(section.missing("from", phrase!("a-sender")))
            }
            // A named account that cannot be used has a mistake of its own.
            _ => Ok(()),
        }
    }
}

/// Without an `smtp` key, a client uses the account in its own file, if there is just one.
fn read_account_name(
    client: &Name,
    section: &mut Section,
    owners: &Owners,
) -> Result<Option<Name>> {
    let Some(name) = section.text("smtp")?.map(Name::from) else {
        let own: Vec<&Name> = owners.defined_by(TableKind::Account, client).collect();
        return Ok(match own[..] {
            [only] => Some(only.clone()),
            _ => None,
        });
    };
    if owners.spelling(TableKind::Account, &name).is_none() {
        return Err(section.error("smtp", phrase!("setting-no-such-account", name)));
    }
    owners.require_open(TableKind::Account, &name, section, "smtp")?;
    Ok(Some(name))
}

fn read_former_names(section: &mut Section) -> Result<Vec<Name>> {
    let mut names = Vec::new();
    for written in section.list("formerly")?.unwrap_or_default() {
        let written = written.trim();
        let Some(name) = Name::checked(written.strip_suffix(".toml").unwrap_or(written)) else {
            let problem = phrase!("setting-bad-former-name", rule = NAME_RULE);
            return Err(section.error("formerly", problem));
        };
        names.push(name);
    }
    Ok(names)
}

fn parse_colour(text: &str) -> Option<String> {
    let digits = text.strip_prefix('#')?.to_ascii_lowercase();
    let digits: String = match digits.len() {
        3 => digits.chars().flat_map(|digit| [digit, digit]).collect(),
        6 => digits,
        _ => return None,
    };
    let is_hex = digits.chars().all(|digit| digit.is_ascii_hexdigit());
    is_hex.then(|| format!("#{digits}"))
}

/// A client with a mistake keeps its `running` settings.
pub(super) fn read(
    files: Vec<ClientFile>,
    shared: &Shared<'_>,
    running: Option<&Clients>,
    mistakes: &mut Vec<Mistake>,
) -> (Clients, HashMap<Name, Inherited>) {
    let mut clients = Clients::new();
    let mut inherited = HashMap::new();
    for mut file in files {
        let name = file.name.clone();
        let mut errors = Vec::from_iter(file.error.take());
        let mut client = Client::unread(&name);
        if errors.is_empty() {
            let mut section = file.settings();
            client = Client::read(&name, &mut section, shared, &mut errors);
            let account = client.smtp.as_ref().map(|name| name.to_string().into());
            let by_mail = [("smtp", account), ("from", section.any("from"))].into_iter();
            let own = Inherited {
                by_forms: noting(
                    &mut errors,
                    shared.defaults.within(&mut section, shared.owners),
                ),
                by_mail: by_mail
                    .filter_map(|(key, value)| Some((key, value?)))
                    .collect(),
            };
            inherited.insert(name.clone(), own);
            section.any(TableKind::Form.key());
            section.any(TableKind::Destination.key());
            errors.extend(section.finish().err());
        }
        if !errors.is_empty() {
            // No report is sent, since the mistake may be in the client's `smtp` or `from`.
            client.report_to.clear();
            if let Some(earlier) = running.and_then(|running| running.get(&name)) {
                client = Client::clone(earlier);
            }
            client.is_broken = true;
        }
        for error in &errors {
            mistakes.push(Mistake::new(&file.file, &name, Effect::ClientWaits, error));
        }
        clients.insert(name, Arc::new(client));
    }
    (clients, inherited)
}

/// Gives each mail destination its client's defaults, and stops one that names another's account.
pub(super) fn settle_mail(
    destinations: &mut Tables,
    inherited: &HashMap<Name, Inherited>,
    owners: &Owners,
    mistakes: &mut Vec<Mistake>,
) {
    for (name, table) in destinations {
        let Some(section) = &mut table.section else {
            continue;
        };
        // What is wrong with these keys is told when the destination is built.
        let peek = |section: &Section, key| section.clone().text(key).ok().flatten();
        if !peek(section, "type").is_some_and(|kind| kind.eq_ignore_ascii_case("email")) {
            continue;
        }
        let defaults = table.client.as_ref().and_then(|name| inherited.get(name));
        for (key, value) in defaults.iter().flat_map(|defaults| &defaults.by_mail) {
            section.inherit(key, value);
        }
        if let Some(account) = peek(section, "smtp").map(Name::from)
            && let Err(error) = owners.require_open(TableKind::Account, &account, section, "smtp")
        {
            let effect = Effect::DestinationWaits;
            mistakes.push(Mistake::new(section.file(), name, effect, &error));
            table.section = None;
        }
    }
}
