//! `leads erase`.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::Opened;
use super::args::Filter;
use super::leads::row;
use super::output::{Table, lines, say};
use crate::actions::erase::{self, Found};
use crate::actions::selection::Key;
use crate::config::Location;
use crate::intake::spool::Spool;
use crate::support::units::counted;
use crate::words::Locale;

pub async fn run(Opened { setup, store }: &Opened, filter: &Filter, yes: bool) -> Result<()> {
    let selection = filter.selection();
    let spool = Spool::of(&setup.config.storage).map(Arc::new);
    let plan = erase::plan(store, spool.as_ref(), setup, &selection, filter.most()).await?;
    let locale = &setup.config.locale;
    print(&plan.shown, locale)?;
    if plan.leads.len() > plan.shown.len() {
        say!(
            "… and {} more; `leads list` with the same filters has all.",
            plan.leads.len() - plan.shown.len()
        )?;
    }
    if !plan.mentions.is_empty() {
        lines("")?;
        say!(
            "Mentioned in {} of other people, which stay:",
            counted(plan.mentions.len(), "lead")
        )?;
        print(&plan.mentions, locale)?;
    }
    if !plan.linked.is_empty() {
        lines("\nThese have another address or number of the same person, and stay:")?;
        print(&plan.linked, locale)?;
        say!("If they are theirs: leads erase {}", id_flags(&plan.linked))?;
    }
    if selection.has(Key::Person) && selection.has(Key::Form) {
        say!("Only the forms given were searched; without --form, all are.")?;
    }
    if matches!(setup.config.storage.location, Location::Postgres(_)) {
        say!("Leads that wait in other machines' spools cannot be seen from here.")?;
    }
    if plan.is_ambiguous {
        let choice = format!(
            "these leads are from more than one person, so nothing is erased; pick from {}",
            id_flags(&plan.shown)
        );
        return if yes {
            bail!(choice)
        } else {
            say!("With --yes, {choice}")
        };
    }
    if yes {
        // With nothing to erase, this still finishes an erasure that stopped halfway.
        erase::carry_out(store, &plan.leads, &plan.requests).await?;
    }
    let leads = counted(plan.leads.len(), "lead");
    let requests = counted(plan.requests.len(), "refused request");
    if plan.leads.is_empty() && plan.requests.is_empty() {
        say!("Nothing matches, so nothing is erased.")
    } else if yes {
        say!(
            "Erased {leads} and {requests}. Copies in backups and at the destinations above are yours to erase."
        )
    } else {
        say!("This would erase {leads} and {requests}. Add --yes to do it.")
    }
}

fn print(leads: &[Found], locale: &Locale) -> Result<()> {
    let headers = [
        "RECEIVED",
        "FORM",
        "ID",
        "NAME",
        "ADDRESS",
        "DELIVERIES",
        "MATCHED BY",
    ];
    Table::new(headers).print(leads.iter().map(|found| {
        let [received, form, id, name, address, deliveries] = row(&found.listed, locale);
        let why = found
            .field
            .as_ref()
            .map_or_else(|| "the filters".into(), |field| format!("field {field}"));
        [received, form, id, name, address, deliveries, why]
    }))
}

/// Fit to paste into a shell, whatever an id holds.
fn id_flags(leads: &[Found]) -> String {
    let flag = |found: &Found| {
        let id = &found.listed.lead.id;
        if id.starts_with(char::is_alphanumeric)
            && id.chars().all(|c| c.is_alphanumeric() || c == '-')
        {
            format!("--id {id}")
        } else {
            format!("--id='{}'", id.replace('\'', r"'\''"))
        }
    };
    leads.iter().map(flag).collect::<Vec<_>>().join(" ")
}
