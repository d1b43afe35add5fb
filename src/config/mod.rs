//! The configuration, validated at load.

mod admin;
mod alerts;
mod backup;
mod client_files;
mod clients;
mod defaults;
mod delivery;
mod files;
mod forms;
mod holding;
mod mistake;
mod owners;
mod retention;
mod safeguards;
mod section;
mod smtp;
mod source;
mod storage;
mod titles;
mod urls;

use std::net::{Ipv4Addr, SocketAddr};

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use indexmap::IndexMap;

use jiff::tz::TimeZone;

pub use self::admin::Admin;
pub use self::alerts::Alerts;
pub use self::backup::{Backup, BackupLocation, Bucket, Recipient};
pub use self::clients::{Client, Clients};
use self::defaults::Defaults;
pub use self::delivery::Delivery;
pub use self::files::{ConfigFile, FilesRead};
pub use self::forms::{Ability, Form, Forms};
pub use self::holding::Holding;
pub use self::mistake::{Effect, Mistake};
pub use self::owners::Tables;
use self::owners::{Definition, Owners, TableKind};
pub use self::retention::Lifetime;
pub use self::section::{Fingerprint, Section};
pub use self::smtp::{
    Account, Accounts, GraphAccount, Login, MAILBOX, OAuth, Security, Service, SmtpAccount,
    ascii_address, parse_mailbox, read_mailboxes,
};
pub use self::source::Sources;
pub use self::storage::{Location, Storage};
pub use self::titles::TitlesOnly;
pub use self::urls::{A_URL, is_exposed, is_this_machine, parse_url};
use crate::support::name::Name;
use crate::support::units::parse_size;
use crate::words::{Language, Locale, Phrase, phrase};

const DEFAULT_LISTEN: SocketAddr =
    SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::UNSPECIFIED), 8080);

pub struct Config {
    pub locale: Locale,
    pub server: Server,
    pub storage: Storage,
    /// This is read on any database, since copies can be restored into PostgreSQL too.
    pub backup: Option<Backup>,
    pub json_logs: bool,
    pub delivery: Delivery,
    pub admin: Admin,
    pub alerts: Alerts,
    pub smtp: Accounts,
    pub forms: Forms,
    /// Clients are in the order of their files' names.
    pub clients: Clients,
    owners: Owners,
    main_file: ConfigFile,
}

pub struct Loaded {
    pub config: Config,
    /// These tables are left unread, since each type of destination knows its own keys.
    pub destinations: Tables,
    pub named_by_all_forms: Vec<Name>,
    pub mistakes: Vec<Mistake>,
}

pub struct Server {
    pub listen: SocketAddr,
    pub max_body: usize,
    pub max_values: usize,
    pub tolerance: Duration,
    /// The URL has no trailing slash.
    pub public_url: Option<String>,
    pub probe_every: Duration,
}

impl Config {
    pub fn load(sources: &Sources, files: &FilesRead, running: Option<&Self>) -> Result<Loaded> {
        let (mut root, client_files) = sources.read(files)?;
        let main = root.file().clone();
        let mut mistakes = Vec::new();
        let mut owners = Owners::default();
        let no_owners = Owners::default();
        let earlier = running.map_or(&no_owners, |running| &running.owners);
        let mut gather = |kind, in_main: IndexMap<Name, Result<Section>>| {
            let define = |(name, section): (Name, Result<Section>)| Definition {
                name,
                file: section.as_ref().map_or(&main, Section::file).clone(),
                section: Some(section),
            };
            let of_clients = client_files
                .iter()
                .flat_map(|file| file.definitions(kind, earlier));
            let definitions = in_main.into_iter().map(define).chain(of_clients).collect();
            owners.settle(kind, definitions, earlier, &mut mistakes)
        };
        let mut destinations = gather(TableKind::Destination, with_log(&mut root, files)?);
        let mut smtp = root.section("smtp")?;
        let accounts = gather(TableKind::Account, smtp::named_sections(&mut smtp));
        let forms = gather(TableKind::Form, root.named_sections("forms")?);

        let accounts = smtp::read(smtp, accounts, running, &mut mistakes)?;
        let defaults = Defaults::default().within(&mut root, &owners)?;
        let shared = clients::Shared {
            defaults: &defaults,
            owners: &owners,
            accounts: &accounts,
        };
        let running_clients = running.map(|running| &running.clients);
        let (clients, inherited) =
            clients::read(client_files, &shared, running_clients, &mut mistakes);
        clients::settle_mail(&mut destinations, &inherited, &owners, &mut mistakes);
        let named_by_all_forms = forms::named_by_all(&forms, &defaults, &inherited);
        let running_forms = running.map(|running| &running.forms);
        let forms = forms::read(
            forms,
            &defaults,
            &inherited,
            &owners,
            running_forms,
            &mut mistakes,
        );

        let zone = phrase!("a-time-zone");
        let languages = [("en", Language::English), ("pl", Language::Polish)];
        let storage = storage::read(root.section("storage")?)?;
        let backup = backup::read(&mut root, &storage.location, &mut mistakes);
        let of_clients = inherited.values().map(|own| &own.by_forms.retention);
        let of_forms = forms.values().map(|form| &form.retention);
        let retentions = [&storage.retention, &defaults.retention].into_iter();
        for unclear in retentions
            .chain(of_clients)
            .chain(of_forms)
            .filter_map(Lifetime::mistake)
        {
            if !mistakes
                .iter()
                .any(|known| known.message == unclear.message)
            {
                mistakes.push(unclear.clone());
            }
        }
        let config = Self {
            locale: Locale {
                timezone: root
                    .parsed("timezone", zone, |name| TimeZone::get(name).ok())?
                    .unwrap_or(TimeZone::UTC),
                language: root
                    .choice("language", &languages)?
                    .unwrap_or(Language::English),
            },
            server: whole(&mut root, "server", read_server)?,
            storage,
            backup,
            json_logs: whole(&mut root, "log", |log| {
                log.choice("format", &[("text", false), ("json", true)])
            })?
            .unwrap_or(false),
            delivery: whole(&mut root, "delivery", |section| {
                Delivery::DEFAULT.overridden_by(section)
            })?,
            admin: whole(&mut root, "admin", |admin| {
                Admin::read(admin, running.map(|it| &it.admin))
            })?,
            alerts: whole(&mut root, "alerts", |alerts| Alerts::read(alerts, &owners))?,
            smtp: accounts,
            forms,
            clients,
            owners,
            main_file: main,
        };
        root.finish()?;
        Ok(Loaded {
            config,
            destinations,
            named_by_all_forms,
            mistakes,
        })
    }

    /// Reads only `server.listen`, so that a mistake elsewhere in the file does not fail a health
    /// check of a server that is running well on its previous configuration.
    pub fn listen_address(sources: &Sources) -> Result<SocketAddr> {
        Ok(read_listen(&mut sources.read_server_table()?)?.unwrap_or(DEFAULT_LISTEN))
    }

    /// The form that answers at this name, be it its own or an alias.
    pub fn form_at(&self, name: &Name) -> Option<&Arc<Form>> {
        let by_alias = || self.forms.values().find(|form| form.aliases.contains(name));
        self.forms.get(name).or_else(by_alias)
    }

    /// `None` means that kept requests do not expire, since nobody would hear of the loss.
    pub fn keep_rejected(&self) -> Option<Duration> {
        let usual = self
            .alerts
            .reach_somebody()
            .then_some(Duration::from_hours(7 * 24));
        self.storage.keep_rejected.or(usual)
    }

    /// The client whose file has this form now. A stored lead knows its own.
    pub fn client_of(&self, form: &Name) -> Option<&Arc<Client>> {
        self.clients.get(self.form_at(form)?.client.as_ref()?)
    }

    /// Lists the clients that get a monthly report. A store in memory keeps no month of leads.
    pub fn reported_clients(&self) -> impl Iterator<Item = &Arc<Client>> {
        let keeps_leads = self.storage.location != Location::Memory;
        let clients = self.clients.values();
        clients.filter(move |client| keeps_leads && !client.report_to.is_empty())
    }

    /// Returns `None` for a destination of the main file, which is open to all.
    pub fn owner_of_destination(&self, destination: &Name) -> Option<&Name> {
        self.owners.client_of(TableKind::Destination, destination)
    }

    /// The form that a request to `name` counts against. All unknown ones count as one.
    pub fn bucket(&self, name: &Name) -> Name {
        self.form_at(name)
            .map_or_else(Name::unknown_forms, |form| form.name.clone())
    }

    pub fn forms_delivering_to(&self, destination: &Name) -> Vec<String> {
        let forms = self
            .forms
            .values()
            .filter(|form| form.deliver_to.contains(destination));
        forms.map(|form| form.name.to_string()).collect()
    }

    /// What people are shown in place of a form's name.
    pub fn form_title(&self, name: &Name) -> String {
        let title = self.forms.get(name).and_then(|form| form.title.clone());
        title.unwrap_or_else(|| self.form_name(name).to_string())
    }

    pub fn label<'a>(&'a self, form: &Name, field: &'a str) -> &'a str {
        self.forms.get(form).map_or(field, |form| form.label(field))
    }

    /// Returns a stored name as the configuration spells it, if the form still exists.
    pub fn form_name(&self, stored: &Name) -> Name {
        self.forms
            .get(stored)
            .map_or(stored, |form| &form.name)
            .clone()
    }

    pub fn warnings(&self) -> Vec<Phrase> {
        let shares_one_way = match &self.alerts.deliver_to[..] {
            [only] => !self.forms_delivering_to(only).is_empty(),
            _ => false,
        };
        let checks = [
            (
                shares_one_way && self.alerts.heartbeat_url.is_none() && !self.alerts.go_by_default,
                phrase!("warning-one-way-out"),
            ),
            (
                self.storage.location == Location::Memory,
                phrase!("warning-memory"),
            ),
            (
                self.storage.location == Location::Memory
                    && self
                        .clients
                        .values()
                        .any(|client| !client.report_to.is_empty()),
                phrase!("warning-memory-reports"),
            ),
            (
                self.storage.dedupe_ttl < self.server.tolerance * 2,
                phrase!("warning-short-dedupe"),
            ),
            (
                self.admin.passwords.as_ref().is_some_and(Vec::is_empty),
                phrase!("warning-no-password"),
            ),
            (
                self.admin.passwords.is_some() && self.admin.listen.is_none(),
                phrase!("warning-console-unreachable"),
            ),
        ];
        checks
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, warning)| warning)
            .chain(self.short_retentions())
            .collect()
    }

    fn short_retentions(&self) -> Vec<Phrase> {
        let mut retentions = vec![("storage".to_owned(), self.storage.retention.span())];
        for form in self.forms.values() {
            retentions.push((format!("forms.{}", form.name), form.retention.span()));
        }
        let mut warnings = Vec::new();
        for (table, retention) in retentions {
            if let Some(retention) = retention.filter(|kept| *kept < Duration::from_hours(24)) {
                warnings.push(phrase!("warning-short-retention", table, span = retention));
            }
        }
        warnings
    }
}

/// Returns the main file's destinations, and the built-in `log`.
fn with_log(root: &mut Section, files: &FilesRead) -> Result<IndexMap<Name, Result<Section>>> {
    let mut destinations = root.named_sections("destinations")?;
    destinations.entry(Name::log()).or_insert_with(|| {
        let entries = [("type".to_owned(), "log".into())].into();
        let file = ConfigFile::new("built in".as_ref(), None);
        Ok(Section::root(entries, file, files.clone()))
    });
    Ok(destinations)
}

fn whole<T>(
    root: &mut Section,
    key: &str,
    read: impl FnOnce(&mut Section) -> Result<T>,
) -> Result<T> {
    let mut section = root.section(key)?;
    let value = read(&mut section)?;
    section.finish()?;
    Ok(value)
}

fn read_server(section: &mut Section) -> Result<Server> {
    let size = |text: &str| parse_size(text).filter(|size| (1..=32 << 20).contains(size));
    Ok(Server {
        listen: read_listen(section)?.unwrap_or(DEFAULT_LISTEN),
        max_body: section
            .parsed("max_body", phrase!("a-size"), size)?
            .unwrap_or(1 << 20),
        max_values: section.count("max_values")?.unwrap_or(10_000),
        tolerance: section
            .duration("tolerance")?
            .unwrap_or(Duration::from_mins(5)),
        public_url: section.parsed("public_url", phrase!("a-public-url"), parse_public_url)?,
        probe_every: section
            .duration("probe_every")?
            .unwrap_or(Duration::from_secs(5)),
    })
}

/// Parses what comes before `/webhooks/`. It is shown in alerts, so it may hold no password.
fn parse_public_url(text: &str) -> Option<String> {
    let url = parse_url(text)?;
    let is_plain = url.username().is_empty()
        && url.password().is_none()
        && url.query().is_none()
        && url.fragment().is_none()
        && !url.path_segments()?.any(|segment| segment == "webhooks");
    is_plain.then(|| url.as_str().trim_end_matches('/').to_owned())
}

fn read_listen(section: &mut Section) -> Result<Option<SocketAddr>> {
    section.parsed("listen", phrase!("a-socket"), |text| {
        text.to_lowercase()
            .replace("localhost", "127.0.0.1")
            .parse()
            .ok()
    })
}
