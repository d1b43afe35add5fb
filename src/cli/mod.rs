//! The commands: parse, call down, print.

mod args;
mod check;
mod client;
mod deliveries;
mod erase;
mod leads;
mod output;
mod rejected;
mod status;
mod transfer;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Parser;

use self::args::{Cli, Command};
use crate::app;
use crate::config::{FilesRead, Sources};
use crate::name::Name;
use crate::setup::Setup;
use crate::spool::Spool;
use crate::store::Store;

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = tokio::runtime::Runtime::new()
        .map_err(Into::into)
        .and_then(|runtime| {
            let result = runtime.block_on(run(cli));
            // A thread stuck on a dead disk must not hold up the exit.
            runtime.shutdown_background();
            result
        });
    // A reader such as `head` may stop early.
    let is_closed_pipe = |error: &anyhow::Error| {
        error.chain().any(|cause| {
            cause
                .downcast_ref::<io::Error>()
                .is_some_and(|io| io.kind() == ErrorKind::BrokenPipe)
        })
    };
    match result {
        Err(error) if !is_closed_pipe(&error) => {
            // If stderr is closed too, the exit code is all that is left.
            let _ = writeln!(
                io::stderr(),
                "error: {}",
                output::printable(&format!("{error:#}"))
            );
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

async fn run(Cli { config, command }: Cli) -> Result<()> {
    let sources = Sources::new(config);
    let load = || Setup::load(&sources, &FilesRead::default(), None);
    let open = async || {
        let setup = load()?;
        anyhow::Ok(Opened {
            store: Store::open_existing(&setup.config.storage.location).await?,
            setup,
        })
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
        Command::Status { check, output } => status::run(&load()?, output.json, check).await,
        Command::Dismiss { kind, subject } => {
            status::dismiss(&open().await?, kind, subject.as_deref()).await
        }
        Command::Leads(command) => leads::run(&open().await?, command).await,
        Command::Deliveries(command) => deliveries::run(&open().await?, command).await,
        Command::Rejected(command) => rejected::run(&open().await?, command).await,
        Command::Backup { file } => transfer::backup(&open().await?, &file).await,
        Command::CopyStore { to } => transfer::copy_store(&open().await?, &to).await,
    }
}

struct Opened {
    setup: Setup,
    store: Store,
}

impl Opened {
    /// Before work that must see every lead.
    async fn drain_spool(&self) -> Result<()> {
        match Spool::of(&self.setup.config.storage) {
            Some(spool) => Arc::new(spool).empty_into(&self.store).await,
            None => Ok(()),
        }
    }

    /// A mistyped form must not look like a form with nothing in it.
    async fn known_form(&self, form: Option<Name>) -> Result<Option<Name>> {
        if let Some(form) = form
            .as_ref()
            .filter(|&form| !self.setup.config.forms.contains_key(form))
        {
            let is_stored = self.store.forms_with_leads().await?.contains(form)
                || *form == Name::unknown_forms()
                || self
                    .store
                    .kept_groups(None)
                    .await?
                    .iter()
                    .any(|group| group.form == *form);
            ensure!(is_stored, "there is no form `{form}`; `status` lists them");
        }
        Ok(form)
    }
}
