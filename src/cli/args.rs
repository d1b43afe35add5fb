//! The command line.

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand};
use strum::{ParseError, VariantNames};

use crate::name::Name;
use crate::operations::export::Format;
use crate::problem::Kind;
use crate::store::State;

/// Receives OctaForms webhooks, stores each lead and delivers it.
#[derive(Parser)]
#[command(name = "octaforms-receiver", version)]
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
        output: Output,
    },
    /// Acknowledge a problem that is over but cannot be mended
    Dismiss {
        /// Its kind, as `status` gives it
        #[arg(ignore_case = true, value_parser = one_of::<Kind>(), hide_possible_values = true)]
        kind: Kind,
        /// Its form, destination or time [default: all of that kind]
        subject: Option<String>,
    },
    /// Find, export, erase and resend leads
    #[command(subcommand)]
    Leads(Leads),
    /// List, retry and cancel deliveries
    #[command(subcommand)]
    Deliveries(Deliveries),
    /// Look at refused requests, and take them in
    #[command(subcommand)]
    Rejected(Rejected),
    /// Write a consistent copy of the SQLite store to a new file
    Backup { file: PathBuf },
    /// Copy the SQLite store into an empty PostgreSQL database
    CopyStore {
        /// postgres://user:password@host/database
        #[arg(long, value_name = "URL")]
        to: String,
    },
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
    /// A field to send in place of the sample's; `true` and `false` are checkboxes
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
    /// Export all leads that match
    Export {
        #[arg(long, ignore_case = true, value_parser = one_of::<Format>())]
        format: Format,
        /// Write to this file, not to standard output
        #[arg(long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// For csv; Excel in Polish expects ';'
        #[arg(long, value_name = "CHARACTER", default_value = ",", value_parser = delimiter)]
        delimiter: u8,
        #[command(flatten)]
        filter: Filter,
    },
    /// Preview an erasure, or with --yes carry it out
    #[command(group(ArgGroup::new("target").required(true).args(["id", "person"])))]
    Erase {
        /// One lead
        #[arg(long)]
        id: Option<String>,
        /// Every lead of this person
        #[arg(long, value_name = "EMAIL_OR_PHONE")]
        person: Option<String>,
        /// Only on this form
        #[arg(long)]
        form: Option<Name>,
        /// Erase, for good
        #[arg(long)]
        yes: bool,
    },
    /// Preview, or with --yes deliver held leads
    Release {
        /// Only this lead
        #[arg(long)]
        id: Option<String>,
        #[command(flatten)]
        filter: Filter,
        /// Queue them
        #[arg(long)]
        yes: bool,
    },
    /// Preview, or with --yes deliver stored leads again or to a new destination
    #[command(mut_arg("form", |form| form.required(true)))]
    Resend {
        #[arg(long, value_name = "DESTINATION")]
        to: Name,
        /// Only this lead
        #[arg(long, conflicts_with_all = ["since", "search", "limit"])]
        id: Option<String>,
        #[command(flatten)]
        filter: Filter,
        /// Queue them
        #[arg(long)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct Filter {
    /// Only this form's leads
    #[arg(long)]
    pub form: Option<Name>,
    /// A date (2026-07-15), a time (2026-07-15T10:30) or a duration (7d)
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// Text in any value, a phone number however spaced, or a lead's id
    #[arg(long, value_name = "TEXT")]
    pub search: Option<String>,
    /// Only the newest N
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Subcommand)]
pub enum Deliveries {
    /// List deliveries, newest lead first
    List {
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
        #[command(flatten)]
        route: Route,
        /// Cancel them
        #[arg(long)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct Route {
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
        /// Only this form's
        #[arg(long)]
        form: Option<Name>,
        #[command(flatten)]
        output: Output,
    },
    /// Show a kept request with its body
    Show { number: i64 },
    /// Take in a correctly signed request that was stale
    Accept { number: i64 },
    /// Remove kept requests, for good
    Clear {
        /// Only this form's
        #[arg(long)]
        form: Option<Name>,
    },
}

#[derive(Args)]
pub struct Output {
    /// Print JSON Lines
    #[arg(long)]
    pub json: bool,
}

/// Reads an enum by its variants' names, and lists them in the help.
fn one_of<T>() -> impl TypedValueParser<Value = T>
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
