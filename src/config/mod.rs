//! The configuration, validated at load.

mod delivery;
mod files;
mod forms;
mod mistake;
mod section;
mod smtp;
mod source;
mod storage;

use std::net::{Ipv4Addr, SocketAddr};

use std::time::Duration;

use anyhow::Result;
use indexmap::IndexMap;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use secrecy::SecretString;

pub use self::delivery::Delivery;
pub use self::files::FilesRead;
pub use self::forms::{Ability, Form, Forms};
pub use self::mistake::{Effect, Mistake};
pub use self::section::Section;
pub use self::smtp::{MAILBOX, Smtp};
pub use self::source::Sources;
pub use self::storage::{Location, Storage};
use crate::name::Name;
use crate::units::parse_size;

const DEFAULT_LISTEN: SocketAddr =
    SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::UNSPECIFIED), 8080);

pub struct Config {
    pub locale: Locale,
    pub server: Server,
    pub storage: Storage,
    pub json_logs: bool,
    pub delivery: Delivery,
    pub admin: Admin,
    pub alerts: Alerts,
    pub smtp: Option<Smtp>,
    pub forms: Forms,
}

pub struct Loaded {
    pub config: Config,
    /// Left unread: each type of destination knows its own keys.
    pub destinations: IndexMap<Name, Result<Section>>,
    pub mistakes: Vec<Mistake>,
}

#[derive(Clone)]
pub struct Locale {
    pub timezone: TimeZone,
    pub language: Language,
}

#[derive(Clone, Copy)]
pub enum Language {
    English,
    Polish,
}

pub struct Server {
    pub listen: SocketAddr,
    pub max_body: usize,
    pub max_values: usize,
    pub tolerance: Duration,
}

pub struct Admin {
    pub listen: Option<SocketAddr>,
    pub password: Option<SecretString>,
}

pub struct Alerts {
    pub deliver_to: Vec<Name>,
    pub failing_for: Duration,
}

impl Config {
    pub fn load(sources: &Sources, files: &FilesRead, running: &Forms) -> Result<Loaded> {
        let mut root = sources.read(files)?;
        let mut destinations = root.named_sections("destinations")?;
        let log = Name::new("log");
        if !destinations.contains_key(&log) {
            let entries = [("type".to_owned(), "log".into())].into();
            let built_in = Section::root(entries, "built in".as_ref(), files.clone());
            destinations.insert(log, Ok(built_in));
        }
        let names: Vec<Name> = destinations.keys().cloned().collect();
        let mut mistakes = Vec::new();
        let zone = "a time zone such as \"Europe/Warsaw\"";
        let languages = [("en", Language::English), ("pl", Language::Polish)];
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
            storage: storage::read(root.section("storage")?)?,
            json_logs: whole(&mut root, "log", |log| {
                log.choice("format", &[("text", false), ("json", true)])
            })?
            .unwrap_or(false),
            delivery: whole(&mut root, "delivery", |section| {
                Delivery::DEFAULT.overridden_by(section)
            })?,
            admin: whole(&mut root, "admin", |admin| {
                Ok(Admin {
                    listen: read_listen(admin)?,
                    password: admin.secret("password")?,
                })
            })?,
            alerts: whole(&mut root, "alerts", |alerts| {
                Ok(Alerts {
                    deliver_to: forms::deliver_to(alerts, &names)?.unwrap_or_default(),
                    failing_for: alerts
                        .duration("failing_for")?
                        .unwrap_or(Duration::from_mins(15)),
                })
            })?,
            smtp: smtp::read(root.section("smtp")?)?,
            forms: forms::read(&mut root, &names, running, &mut mistakes)?,
        };
        root.finish()?;
        Ok(Loaded {
            config,
            destinations,
            mistakes,
        })
    }

    /// `server.listen` alone, so that a mistake elsewhere in the file does not fail a health check
    /// of a server that is running well on its previous configuration.
    pub fn listen_address(sources: &Sources) -> Result<SocketAddr> {
        Ok(read_listen(&mut sources.read_server_table()?)?.unwrap_or(DEFAULT_LISTEN))
    }

    /// A stored name as the configuration spells it, if it still has it.
    pub fn form_name(&self, stored: &Name) -> Name {
        self.forms
            .get(stored)
            .map_or(stored, |form| &form.name)
            .clone()
    }

    pub fn warnings(&self) -> Vec<&'static str> {
        let checks = [
            (
                self.storage.location == Location::Memory,
                "storage.url is \"memory\": a crash or restart loses the queue of undelivered \
                 leads",
            ),
            (
                self.storage.dedupe_ttl < self.server.tolerance * 2,
                "storage.dedupe_ttl is under twice server.tolerance: a captured request could be \
                 replayed; raise it",
            ),
        ];
        checks
            .into_iter()
            .filter_map(|(applies, warning)| applies.then_some(warning))
            .collect()
    }
}

impl Locale {
    pub fn time(&self, time: Timestamp) -> String {
        time.to_zoned_datetime(self.timezone.clone())
            .strftime("%Y-%m-%d %H:%M:%S")
            .to_string()
    }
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
            .parsed("max_body", "a size up to 32MiB, such as \"512KiB\"", size)?
            .unwrap_or(1 << 20),
        max_values: section.count("max_values")?.unwrap_or(10_000),
        tolerance: section
            .duration("tolerance")?
            .unwrap_or(Duration::from_mins(5)),
    })
}

fn read_listen(section: &mut Section) -> Result<Option<SocketAddr>> {
    section.parsed(
        "listen",
        "an IP address and a port, such as \"127.0.0.1:8080\"",
        |text| {
            text.to_lowercase()
                .replace("localhost", "127.0.0.1")
                .parse()
                .ok()
        },
    )
}
