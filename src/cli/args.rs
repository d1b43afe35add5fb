//! The command line.

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand};
use clap_complete::Shell;
use strum::{ParseError, VariantNames};

use super::filter::{Clients, Filter};
use crate::export::Format;
use crate::store::State;
use crate::support::name::Name;

/// Receives OctaForms webhooks, stores each lead and delivers it.
#[derive(Parser)]
#[command(name = "octaforms-receiver", version = env!("VERSION_AND_COMMIT"))]
pub struct Cli {
    /// The configuration file [default: config/receiver.toml, if it exists]
    #[arg(
        long,
        global = true,
        env = "OCTAFORMS_CONFIG",
        value_name = "FILE",
        display_order = 100
    )]
    pub config: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the service (the default)
    Serve,
    /// Validate the configuration, and try a destination
    Check {
        /// Send a sample lead, marked as a test, to this destination
        #[arg(long, value_name = "NAME")]
        destination: Option<Name>,
        /// Print what would be sent, and send nothing
        #[arg(long, requires = "destination")]
        dry_run: bool,
        /// Render this stored lead in place of the sample
        #[arg(long, requires = "dry_run", value_name = "ID")]
        lead: Option<String>,
        /// Needed if several forms have that id
        #[arg(long, requires = "lead")]
        form: Option<Name>,
    },
    /// Sign and post a sample lead as OctaForms would, retries included
    Send(Send),
    /// Exit 0 if the local server is ready
    Health,
    /// Show what is wrong, and the counts of each form and destination
    Status {
        /// Exit 1 if there is a problem
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        clients: Clients,
        #[command(flatten)]
        output: Output,
    },
    /// Show the problems that have ended, and what was erased or removed, newest first
    History {
        /// Since a date (2026-07-15), a time (2026-07-15T10:30) or a duration ago (7d)
        #[arg(long, value_name = "WHEN")]
        since: Option<String>,
        #[command(flatten)]
        output: Output,
    },
    /// Close a problem that cannot end by itself, such as a time when leads were missed
    Dismiss {
        /// Its kind, as `status` gives it
        kind: String,
        /// Its form, destination or time [default: all of that kind]
        subject: Option<String>,
    },
    /// Find, add, export, erase and resend leads
    #[command(subcommand)]
    Leads(Leads),
    /// List, retry and cancel deliveries
    #[command(subcommand)]
    Deliveries(Deliveries),
    /// Look at refused requests, and accept them as leads
    #[command(subcommand)]
    Rejected(Rejected),
    /// Mail a client's monthly report
    #[command(subcommand)]
    Reports(super::reports::Reports),
    /// Write a consistent copy of the SQLite store to a new file
    Backup {
        /// Or -, for standard output
        file: PathBuf,
    },
    /// Add to the store whatever a backup has and the store lacks
    Restore(Restore),
    /// Copy the SQLite store into an empty PostgreSQL database
    CopyStore {
        /// postgres://user:password@host/database
        #[arg(long, value_name = "URL")]
        to: String,
    },
    /// Print a script that completes these commands in a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    /// Write the man pages, for a package
    #[command(hide = true)]
    Man { folder: PathBuf },
}

impl Command {
    /// Whether nothing is left undone or untold if its reader stops early, as `head` does.
    pub fn only_prints(&self) -> bool {
        matches!(
            self,
            Self::Status { check: false, .. }
                | Self::History { .. }
                | Self::Leads(Leads::List { .. } | Leads::Show { .. } | Leads::Export { .. })
                | Self::Deliveries(Deliveries::List { .. })
                | Self::Rejected(Rejected::List { .. } | Rejected::Show { .. })
                | Self::Check { dry_run: true, .. }
                | Self::Completions { .. }
        )
    }
}

#[derive(Args)]
pub struct Restore {
    /// A backup, compressed and encrypted or not, or an old store's own file; - is standard input
    /// [default: the newest copy of each store at backup.url]
    pub file: Option<PathBuf>,
    /// The file with the age private key, for an encrypted backup
    #[arg(long, value_name = "FILE")]
    pub identity: Option<PathBuf>,
    /// Restore; without this it is a preview
    #[arg(long)]
    pub yes: bool,
}

#[derive(Args)]
pub struct Send {
    /// The form whose secret signs it [default: the only one]
    #[arg(long)]
    pub form: Option<Name>,
    /// Where to post it [default: the form's route on the local server]
    #[arg(long)]
    pub url: Option<url::Url>,
    /// The lead's id [default: a new one]
    #[arg(long)]
    pub id: Option<String>,
    /// A field to send; any of these replaces all of the sample's fields. `true` and `false` are
    /// checkboxes
    #[arg(long, value_name = "NAME=VALUE", value_parser = name_and_value)]
    pub field: Vec<(String, String)>,
    /// Send this file's bytes as the body
    #[arg(long, value_name = "BODY", conflicts_with_all = ["id", "field"])]
    pub file: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Leads {
    /// List leads, newest first; 50 in a table unless --limit says otherwise
    List {
        #[command(flatten)]
        filter: Filter,
        #[command(flatten)]
        output: Output,
    },
    /// Show a lead and its attempts
    Show {
        /// The lead's id, as `leads list` gives it
        id: String,
        /// Needed if several forms have this id
        #[arg(long)]
        form: Option<Name>,
        /// Print the body as it was received
        #[arg(long, conflicts_with = "json")]
        raw: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Enter a lead that never arrived, as the OctaForms panel shows it
    Add {
        /// The form that it was sent through
        #[arg(long)]
        form: Name,
        /// One of its fields; may be repeated. `true` and `false` are checkboxes
        #[arg(long, value_name = "NAME=VALUE", value_parser = name_and_value)]
        field: Vec<(String, String)>,
        /// When it was sent, such as 2026-07-15T10:30 [default: now]
        #[arg(long, value_name = "TIME")]
        at: Option<String>,
        /// Its id in the panel, which makes a later copy a duplicate [default: a new one]
        #[arg(long)]
        id: Option<String>,
        /// Only store it
        #[arg(long)]
        no_deliver: bool,
    },
    /// Export all leads that match
    Export {
        #[command(flatten)]
        options: Export,
        #[command(flatten)]
        filter: Filter,
    },
    /// Preview an erasure, or with --yes carry it out
    Erase {
        #[command(flatten)]
        filter: Filter,
        /// Pick this kept request from those that the preview lists; may be repeated
        #[arg(long, value_name = "N")]
        request: Vec<i64>,
        /// Erase, for good
        #[arg(long)]
        yes: bool,
    },
    /// Preview, or with --yes mark leads as junk and cancel what is unsent
    Junk {
        #[command(flatten)]
        filter: Filter,
        /// Mark them
        #[arg(long)]
        yes: bool,
    },
    /// Preview, or with --yes deliver held leads; with --junk or --id, junk too
    Release {
        #[command(flatten)]
        filter: Filter,
        /// Queue them
        #[arg(long)]
        yes: bool,
    },
    /// Preview, or with --yes deliver stored leads again or to a new destination
    #[command(group(ArgGroup::new("whose").required(true).multiple(true).args(["client", "form", "id"])))]
    Resend {
        /// Where to deliver them
        #[arg(long, value_name = "DESTINATION")]
        to: Name,
        #[command(flatten)]
        filter: Filter,
        /// Queue them
        #[arg(long)]
        yes: bool,
    },
}

#[derive(Args)]
#[group(skip)]
pub struct Export {
    /// The kind of file [default with --report: xlsx]
    #[arg(long, ignore_case = true, value_parser = one_of::<Format>())]
    #[arg(required_unless_present = "report")]
    pub format: Option<Format>,
    /// For a client to read: labels, sources and counts, and no test leads, held ones or junk
    #[arg(long)]
    pub report: bool,
    /// Add a column for each of the source's values: UTM tags, click ids, platform and channel
    #[arg(long)]
    pub sources: bool,
    /// Write to this file, not to standard output
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// For csv [default: ',', but ';' for a report in Polish]
    #[arg(long, value_name = "CHARACTER", value_parser = delimiter)]
    pub delimiter: Option<u8>,
}

#[derive(Subcommand)]
pub enum Deliveries {
    /// List deliveries, newest lead first
    List {
        /// Only those in this state
        #[arg(long, ignore_case = true, value_parser = one_of::<State>())]
        state: Option<State>,
        #[command(flatten)]
        route: Route,
        #[command(flatten)]
        output: Output,
    },
    /// Queue failed deliveries again, and try waiting ones now
    Retry(Route),
    /// Preview, or with --yes give up on pending, failed and held deliveries
    Cancel {
        /// Only those in this state
        #[arg(long, ignore_case = true, value_parser = one_of::<State>())]
        state: Option<State>,
        #[command(flatten)]
        route: Route,
        /// Cancel them
        #[arg(long)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct Route {
    #[command(flatten)]
    pub clients: Clients,
    /// Only this form's
    #[arg(long)]
    pub form: Option<Name>,
    /// Only those to this destination
    #[arg(long)]
    pub destination: Option<Name>,
    /// Only those of this lead
    #[arg(long)]
    pub id: Option<String>,
}

#[derive(Subcommand)]
pub enum Rejected {
    /// List kept requests with their likely cause
    List {
        #[command(flatten)]
        clients: Clients,
        /// Only this form's
        #[arg(long)]
        form: Option<Name>,
        #[command(flatten)]
        output: Output,
    },
    /// Show a kept request with its body
    Show {
        /// Its number, as `rejected list` gives it
        number: i64,
    },
    /// Accept correctly signed requests that were stale, or came to the wrong URL
    Accept {
        /// Their numbers, as `rejected list` gives them
        #[arg(required = true, value_name = "NUMBER")]
        numbers: Vec<i64>,
        /// As leads of this form, whose secret must have signed them
        #[arg(long, value_name = "FORM")]
        into: Option<Name>,
    },
    /// Preview, or with --yes remove kept requests for good
    Clear {
        #[command(flatten)]
        clients: Clients,
        /// Only this form's
        #[arg(long)]
        form: Option<Name>,
        /// Remove them
        #[arg(long)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct Output {
    /// Print JSON Lines
    #[arg(long)]
    pub json: bool,
}

/// Reads an enum by its variants' names, and lists them in the help.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = ParseError> + VariantNames + Clone + std::marker::Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.into(), value.into()))
        .ok_or("write NAME=VALUE")
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" | b"\t" => Ok(b'\t'),
        &[byte] if byte.is_ascii_punctuation() && !b"\"'=+-@".contains(&byte) => Ok(byte),
        _ => Err("give one character, such as ';', or the word tab"),
    }
}
