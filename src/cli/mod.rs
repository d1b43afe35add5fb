//! The commands: parse, call down, print.

mod args;
mod check;
mod client;
mod deliveries;
mod erase;
mod filter;
mod history;
mod leads;
mod manual;
mod output;
mod rejected;
mod reports;
mod restore;
mod status;
mod transfer;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Parser;

use self::args::{Cli, Command};
use self::filter::Clients;
use crate::actions::clients;
use crate::actions::selection::known_forms;
use crate::adoption::tell_clients;
use crate::app;
use crate::config::{Config, FilesRead, Sources};
use crate::setup::Setup;
use crate::spool::Spool;
use crate::store::Store;
use crate::support::name::Name;
use crate::words::phrase;

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let only_prints = cli.command.as_ref().is_some_and(Command::only_prints);
    let result = tokio::runtime::Runtime::new()
        .map_err(Into::into)
        .and_then(|runtime| {
            let result = runtime.block_on(run(cli));
            // A thread stuck on a dead disk must not hold up the exit.
            runtime.shutdown_background();
            result
        });
    let message = match result {
        Ok(()) => return ExitCode::SUCCESS,
        Err(error) if !is_closed_pipe(&error) => output::printable(&format!("{error:#}")),
        Err(_) if only_prints => return ExitCode::SUCCESS,
        Err(_) => "a pipe was closed before the command had finished; run it again".into(),
    };
    // If stderr is closed too, the exit code is all that is left.
    let _ = writeln!(io::stderr(), "error: {message}");
    ExitCode::FAILURE
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == ErrorKind::BrokenPipe)
}

async fn run(Cli { config, command }: Cli) -> Result<()> {
    let sources = Sources::new(config);
    let load = || Setup::load(&sources, &FilesRead::default(), None);
    let open = async || {
        let setup = load()?;
        let store = open_store(&setup.config).await?;
        anyhow::Ok(Opened { setup, store })
    };
    match command.unwrap_or(Command::Serve) {
        Command::Serve => app::serve(sources).await,
        Command::Check {
            destination: Some(destination),
            lead: Some(id),
            form,
            ..
        } => check::render_stored(&open().await?, &destination, &id, form).await,
        Command::Check {
            destination,
            dry_run,
            ..
        } => check::run(&load()?, destination.as_ref(), dry_run).await,
        Command::Send(send) => client::send(&load()?, send).await,
        Command::Health => client::health(&sources).await,
        Command::Status {
            check,
            clients,
            output,
        } => status::run(&load()?, &clients.client, output.json, check).await,
        Command::History { since, output } => {
            history::run(&open().await?, since.as_deref(), output.json).await
        }
        Command::Dismiss { kind, subject } => {
            status::dismiss(&open().await?, &kind, subject.as_deref()).await
        }
        Command::Leads(command) => leads::run(&open().await?, command).await,
        Command::Deliveries(command) => deliveries::run(&open().await?, command).await,
        Command::Rejected(command) => rejected::run(&open().await?, command).await,
        Command::Reports(command) => reports::run(&open().await?, command).await,
        Command::Backup { file } => transfer::backup(&open().await?, &file).await,
        Command::Restore(options) => restore::run(&load()?, &options).await,
        Command::CopyStore { to } => transfer::copy_store(&open().await?, &to).await,
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { folder } => manual::man_pages(&folder),
    }
}

/// A server may not have told the store of a new client yet.
async fn open_store(config: &Config) -> Result<Store> {
    let store = Store::open_existing(&config.storage.location).await?;
    tell_clients(&store, config).await?;
    Ok(store)
}

struct Opened {
    setup: Setup,
    store: Store,
}

impl Opened {
    /// Call this before any work that must see every lead.
    async fn drain_spool(&self) -> Result<()> {
        match self.spool() {
            Some(spool) => spool.empty_into(&self.store, &self.setup.config).await,
            None => Ok(()),
        }
    }

    fn spool(&self) -> Option<Arc<Spool>> {
        Spool::of(&self.setup.config.storage).map(Arc::new)
    }

    async fn known_clients(&self, named: &Clients) -> Result<Vec<Name>> {
        clients::named(&self.store, &self.setup.config, &named.client).await
    }

    /// A mistyped form must not look like a form with nothing in it.
    async fn known_form(&self, form: Option<Name>) -> Result<Option<Name>> {
        if let Some(form) = &form {
            let known = known_forms(&self.store, &self.setup.config).await?;
            ensure!(
                known.contains(form) || *form == Name::unknown_forms(),
                phrase!("no-such-form", name = form)
            );
        }
        Ok(form)
    }
}
