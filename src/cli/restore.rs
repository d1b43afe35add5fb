//! `restore`.

use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use tokio::signal::unix::{SignalKind, signal};

use super::args;
use super::output::{Table, lines, progress_bar, say};
use crate::actions::restore::{self, Mode};
use crate::backup::{CopyName, Identities};
use crate::config::Config;
use crate::setup::Setup;
use crate::store::{Damage, OpenCopy, Restored};
use crate::support::units::counted;

/// A signal ends the restore with an error, so that the unpacked copy is removed.
pub async fn run(setup: &Setup, options: &args::Restore) -> Result<()> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        result = restore(setup, options) => return result,
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    bail!("the restore was interrupted; run it again")
}

async fn restore(setup: &Setup, options: &args::Restore) -> Result<()> {
    let config = &setup.config;
    let identities = options.identity.as_deref().map(Identities::read);
    let identities = identities.transpose()?.map(Arc::new);
    let copies = match &options.file {
        Some(file) => {
            let mut copy = open(setup, file, identities).await?;
            restore::note_if_siblings(config, &mut copy).await?;
            vec![copy]
        }
        None => restore::open_newest(setup, identities).await?,
    };
    let mode = if options.yes {
        Mode::CarryOut
    } else {
        Mode::Preview
    };
    let forms = copies.iter().flat_map(|copy| &copy.forms);
    let bar = progress_bar(forms.map(|form| form.leads.unsigned_abs()).sum())?;
    let results = restore::run(config, copies, mode, &|leads| bar.inc(leads)).await?;
    bar.finish_and_clear();
    for (copy, restored) in &results {
        describe(copy, config)?;
        report(restored, mode)?;
        if copy.is_siblings {
            say!(
                "It is another installation's, so it only adds the leads that are missing, and they are held."
            )?;
        }
        if let Some(damage) = &copy.damage {
            report_damage(damage, config)?;
        }
        lines("")?;
    }
    let has_added = results.iter().any(|(_, it)| it.leads + it.requests > 0);
    if has_added {
        for at in restore::erasures_to_repeat(config).await? {
            let at = config.locale.time_with_zone(at);
            say!(
                "The erasure of {at} was made while the store lacked leads. Repeat it after this restore."
            )?;
        }
    }
    match mode {
        Mode::Preview => say!("Nothing has been changed. Add --yes to restore."),
        Mode::CarryOut => say!(
            "Restored. With the server running, `status` shows any time whose leads may be missing."
        ),
    }
}

async fn open(setup: &Setup, file: &Path, identities: Option<Arc<Identities>>) -> Result<OpenCopy> {
    let config = &setup.config;
    if let Some(name) = file
        .to_str()
        .and_then(CopyName::parse)
        .filter(|_| !file.exists())
    {
        return restore::open_named(setup, &name, identities).await;
    }
    if file == Path::new("-") {
        let opened = async {
            let scratch = restore::unpack(config, io::stdin(), identities).await?;
            OpenCopy::open(scratch).await
        };
        return opened.await.context("cannot restore standard input");
    }
    let opened = restore::open_file(config, file, identities).await;
    opened.with_context(|| format!("cannot restore {}", file.display()))
}

fn describe(copy: &OpenCopy, config: &Config) -> Result<()> {
    let locale = config.locale.in_english();
    let as_of = locale.time(copy.as_of);
    match &copy.id {
        Some(id) => say!("Store {id}, as of {as_of}:")?,
        None if copy.damage.is_some() => say!("A store, as of {as_of}:")?,
        None => say!("A store of an earlier release, as of {as_of}:")?,
    }
    let mut table = Table::new(["FORM", "LEADS", "OLDEST", "NEWEST"]);
    table.print(copy.forms.iter().map(|form| {
        [
            config.form_name(&form.name).to_string(),
            form.leads.to_string(),
            locale.time(form.oldest),
            locale.time(form.newest),
        ]
    }))?;
    table.or_say("It has no leads.")
}

fn report(restored: &Restored, mode: Mode) -> Result<()> {
    let [added, erased, skipped] = match mode {
        Mode::Preview => ["This would add", "It would erase", "It would skip"],
        Mode::CarryOut => ["Added", "Erased", "Skipped"],
    };
    let both = |leads: u64, requests: u64| {
        let leads = counted(leads, "lead");
        format!("{leads} and {}", counted(requests, "refused request"))
    };
    say!(
        "{added} {}, {} and {}.",
        counted(restored.leads, "lead"),
        counted(restored.requests, "refused request"),
        counted(restored.erasures, "erasure")
    )?;
    if restored.pending > 0 {
        let pending = counted(restored.pending, "pending delivery");
        say!("The server will send their {pending}.")?;
    }
    if restored.erased_leads + restored.erased_requests > 0 {
        let what = both(restored.erased_leads, restored.erased_requests);
        say!("{erased} {what} that the store had, because a copy has them as erased.")?;
    }
    if restored.old_leads + restored.old_requests > 0 {
        let what = both(restored.old_leads, restored.old_requests);
        say!("{skipped} {what}, as past their retention.")?;
    }
    Ok(())
}

fn report_damage(damage: &Damage, config: &Config) -> Result<()> {
    if damage.tables.is_empty() {
        return say!("The file is damaged, but all of its rows could be read.");
    }
    let tables = damage.tables.join(", ");
    say!("The file is damaged, and some of it could not be read: rows of {tables}.")?;
    let advice = "Restore a backup too, and look up what is still missing in the OctaForms panel.";
    if let Some(lost) = &damage.lost_leads {
        let locale = config.locale.in_english();
        say!(
            "It lacks {} received from {} to {}. {advice}",
            counted(lost.count, "lead"),
            locale.time(lost.received.since),
            locale.time(lost.received.until)
        )?;
    } else if damage.has_lost("leads") {
        say!("It may lack some leads. {advice}")?;
    }
    if damage.held > 0 {
        say!(
            "It cannot show whether {} went out. Those that it adds are held: see `leads list \
             --state held`, and send what is not known to have arrived with `leads release`.",
            counted(damage.held, "lead")
        )?;
    }
    Ok(())
}
