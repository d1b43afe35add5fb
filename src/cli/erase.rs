//! `leads erase`, and what `leads export --person` points out in the same way.

use anyhow::{Result, bail, ensure};

use super::Opened;
use super::filter::Filter;
use super::leads::{row, sender_cells};
use super::output::{Table, say};
use crate::actions::erase::{self, FoundLead, FoundRequest, Group, Plan, Planner};
use crate::actions::selection::Key;
use crate::config::{Config, Location};
use crate::store::{LeadFilter, Store};
use crate::support::units::counted;
use crate::words::Locale;

pub const MAY_LACK_LEADS: &str = "the store may lack leads, so this may be incomplete; deal with \
    `store_replaced` as `status` says, and then run the command again";
const OTHERS: &str = "These share an address, a number or an id, but may be someone else's";

pub async fn run(
    opened @ Opened { setup, store }: &Opened,
    filter: &Filter,
    picked: &[i64],
    yes: bool,
) -> Result<()> {
    let selection = filter.selection();
    let spool = opened.spool();
    let planner = Planner {
        store,
        spool: spool.as_ref(),
        setup,
    };
    let plan = planner.plan(&selection, filter.most(), picked).await?;
    for line in preview(&plan, selection.has(Key::Person), &setup.config.locale) {
        say!("{line}")?;
    }
    for sentence in plan.going.forms().sentences(&setup.config) {
        say!("{sentence}")?;
    }
    if selection.has(Key::Person) && selection.has(Key::Form) {
        say!("Only the forms given were searched; without --form, all are.")?;
    }
    if selection.has(Key::Person) && selection.has(Key::Client) {
        say!("Only the clients given were searched; without --client, all are.")?;
    }
    if matches!(setup.config.storage.location, Location::Postgres(_)) {
        say!("Leads that wait in other machines' spools cannot be seen from here.")?;
    }
    let going = &plan.going;
    if plan.is_ambiguous {
        let choice = format!(
            "these leads are from more than one person, so nothing is erased; pick from {}",
            flags(going)
        );
        return if yes {
            bail!(choice)
        } else {
            say!("With --yes, {choice}")
        };
    }
    if yes {
        return carry_out(store, &setup.config, &plan).await;
    }
    if going.is_empty() {
        return say_nothing_goes(&plan);
    }
    say!(
        "This would erase {} and {}. Add --yes to do it.",
        counted(going.lead_count(), "lead"),
        counted(going.requests.len(), "refused request")
    )
}

/// With nothing to erase, this still finishes an erasure that stopped halfway.
async fn carry_out(store: &Store, config: &Config, plan: &Plan) -> Result<()> {
    let going = &plan.going;
    let erased = erase::carry_out(
        store,
        config,
        &going.lead_references(),
        &going.request_references(),
    )
    .await?;
    if going.is_empty() {
        say_nothing_goes(plan)?;
    } else {
        say!(
            "Erased {} and {}. Copies in backups and at the destinations above are yours to erase.",
            counted(erased.leads, "lead"),
            counted(erased.requests, "refused request")
        )?;
    }
    ensure!(!erased.is_partial, MAY_LACK_LEADS);
    ensure!(
        erased.missed_requests == 0,
        "{} left the store meanwhile, perhaps to become leads; run the command again",
        counted(erased.missed_requests, "refused request")
    );
    Ok(())
}

fn say_nothing_goes(plan: &Plan) -> Result<()> {
    if plan.others.is_empty() {
        say!("Nothing matches, so nothing is erased.")
    } else {
        say!("Nothing is certainly theirs, so nothing is erased.")
    }
}

fn preview(plan: &Plan, is_person: bool, locale: &Locale) -> Vec<String> {
    let mut lines = table(&plan.going, locale);
    if !plan.mentions.is_empty() {
        let heading = format!(
            "Mentioned in {} of other people, which stay:",
            counts(&plan.mentions)
        );
        lines.extend(section(&heading, &plan.mentions, locale));
    }
    if !plan.others.is_empty() {
        let heading = format!("{OTHERS}, and stay:");
        lines.extend(section(&heading, &plan.others, locale));
        lines.push("To erase one too, name it with --id, or a request with --request.".into());
    }
    if !plan.linked.is_empty() {
        let which = if is_person { "another" } else { "an" };
        let heading = format!("These have {which} address or number of the same person, and stay:");
        lines.extend(section(&heading, &plan.linked, locale));
        let flags = flags(&plan.linked);
        lines.push(format!("If they are theirs: leads erase {flags}"));
    }
    lines.extend(unfollowed_links(plan));
    lines
}

/// Describes what else is stored about the people in `filter`, and is not exported.
pub async fn left_out_of_export(
    opened @ Opened { setup, store }: &Opened,
    filter: &LeadFilter,
    limit: usize,
) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    if filter.persons().is_empty() {
        return Ok(lines);
    }
    let spool = opened.spool();
    let planner = Planner {
        store,
        spool: spool.as_ref(),
        setup,
    };
    let mut plan = planner.plan_for_export(filter, limit).await?;
    let locale = &setup.config.locale;
    let kept = Group {
        requests: std::mem::take(&mut plan.going.requests),
        ..Group::default()
    };
    let linked = "These have another address or number of the same person";
    for (what, group) in [
        ("These refused requests match too", &kept),
        (OTHERS, &plan.others),
        (linked, &plan.linked),
    ] {
        if !group.is_empty() {
            let heading = format!("{what}, and are not exported:");
            lines.extend(section(&heading, group, locale));
        }
    }
    if !plan.linked.leads.is_empty() {
        let flags = id_flags(&plan.linked.leads).join(" ");
        lines.push(format!(
            "If they are theirs, add their address or number with --person, or export {flags}"
        ));
    }
    let groups = [&kept, &plan.linked, &plan.others];
    if groups.iter().any(|group| !group.requests.is_empty()) {
        lines.push("`rejected show N` prints a refused request.".into());
    }
    if plan.is_ambiguous {
        let heading = "More than one person uses this address or number. The export has:";
        lines.extend(section(heading, &plan.going, locale));
        let flags = flags(&plan.going);
        lines.push(format!("Before you hand it over, pick from {flags}"));
    }
    lines.extend(unfollowed_links(&plan));
    Ok(lines)
}

fn unfollowed_links(plan: &Plan) -> Option<String> {
    let note = "There are too many addresses and numbers to follow them all; --person follows one.";
    plan.has_unfollowed_links.then(|| note.into())
}

fn counts(group: &Group) -> String {
    let leads = counted(group.lead_count(), "lead");
    let requests = counted(group.requests.len(), "refused request");
    match (group.lead_count(), group.requests.len()) {
        (_, 0) => leads,
        (0, _) => requests,
        _ => format!("{leads} and {requests}"),
    }
}

fn section(heading: &str, group: &Group, locale: &Locale) -> Vec<String> {
    [vec![String::new(), heading.into()], table(group, locale)].concat()
}

fn table(group: &Group, locale: &Locale) -> Vec<String> {
    let headers = [
        "RECEIVED",
        "FORM",
        "ID",
        "NAME",
        "ADDRESS",
        "DELIVERIES",
        "MATCHED BY",
    ];
    let leads = group.leads.iter().map(|found| {
        let [received, form, id, name, address, deliveries] = row(&found.listed, locale);
        let why = matched_by(found.field.as_deref());
        [received, form, id, name, address, deliveries, why]
    });
    let requests = group
        .requests
        .iter()
        .map(|found| request_row(found, locale));
    let mut lines = Table::new(headers).lay_out(leads.chain(requests));
    if !group.unshown_leads.is_empty() {
        let more = group.unshown_leads.len();
        lines.push(format!("… and {more} more; `leads list` has all."));
    }
    lines
}

fn request_row(found: &FoundRequest, locale: &Locale) -> [String; 7] {
    let [name, address] = sender_cells(&found.contact);
    let proof = if found.verified {
        "genuine"
    } else {
        "unverified"
    };
    [
        locale.time(found.received_at),
        found.form.to_string(),
        found.sender.id.clone(),
        name,
        address,
        format!("refused request {}, {proof}", found.number),
        matched_by(found.sender.field.as_deref()),
    ]
}

fn matched_by(field: Option<&str>) -> String {
    field.map_or_else(|| "the filters".into(), |field| format!("field {field}"))
}

/// Returns the flags that select every lead and request shown in the group.
fn flags(group: &Group) -> String {
    let mut flags = id_flags(&group.leads);
    let request_flag = |found: &FoundRequest| format!("--request {}", found.number);
    flags.extend(group.requests.iter().map(request_flag));
    flags.join(" ")
}

/// Returns `--id` flags that are safe to paste into a shell, whatever an id holds.
fn id_flags(leads: &[FoundLead]) -> Vec<String> {
    let flag = |found: &FoundLead| {
        let id = &found.listed.lead.id;
        if id.starts_with(char::is_alphanumeric)
            && id.chars().all(|c| c.is_alphanumeric() || c == '-')
        {
            format!("--id {id}")
        } else {
            format!("--id='{}'", id.replace('\'', r"'\''"))
        }
    };
    leads.iter().map(flag).collect()
}
