//! `leads …`.

use std::io::Write;

use anyhow::{Context, Result};
use futures_util::TryStreamExt;
use jiff::Timestamp;
use jiff::civil::DateTime;

use super::args::{Filter, Leads};
use super::output::{self, Raw, Table, lines, say};
use super::{Opened, transfer};
use crate::config::Location;
use crate::lead::as_text;
use crate::name::Name;
use crate::operations::erase::{self, Target};
use crate::operations::leads::{self, Bulk, Listed, Story};
use crate::operations::waiting::Explainer;
use crate::store::{LeadFilter, State, StoredLead};
use crate::units::{counted, parse_duration};
use crate::words::Locale;

const TABLE_ROWS: usize = 50;

pub async fn run(opened: &Opened, command: Leads) -> Result<()> {
    match command {
        Leads::List { filter, output } => list(opened, filter, output.json).await,
        Leads::Show {
            id,
            form,
            raw,
            output,
        } => {
            let stored = find(opened, &id, form).await?;
            if raw {
                let mut out = Raw::default();
                return Ok(out.write_all(&stored.body).and_then(|()| out.flush())?);
            }
            let story = leads::story(&opened.store, &opened.setup, &stored).await?;
            if output.json {
                output::json(&story)
            } else {
                let locale = opened.setup.config.locale.in_english();
                let explainer =
                    Explainer::new(&opened.store, &opened.setup, locale.clone()).await?;
                show(&story, &explainer, &locale)
            }
        }
        Leads::Export {
            format,
            output,
            delimiter,
            filter,
        } => {
            let limit = filter.limit.unwrap_or(usize::MAX);
            transfer::export(
                opened,
                resolve(opened, filter).await?,
                limit,
                format,
                delimiter,
                output.as_deref(),
            )
        }
        Leads::Erase {
            id,
            person,
            form,
            yes,
        } => {
            erase(
                opened,
                &Target::new(id.as_deref(), person.as_deref())?,
                form,
                yes,
            )
            .await
        }
        Leads::Resend {
            to,
            id,
            filter,
            yes,
        } => {
            apply(
                opened,
                Bulk::Resend(&opened.setup.destination(&to)?.name),
                id,
                filter,
                yes,
            )
            .await
        }
        Leads::Release { id, filter, yes } => apply(opened, Bulk::Release, id, filter, yes).await,
    }
}

async fn resolve(opened: &Opened, filter: Filter) -> Result<LeadFilter> {
    let since = |text: String| {
        let text = text.trim();
        let zone = &opened.setup.config.locale.timezone;
        let local = || zone.to_timestamp(text.parse::<DateTime>().ok()?).ok();
        let ago = || Some(Timestamp::now() - parse_duration(text)?);
        text.parse()
            .ok()
            .or_else(local)
            .or_else(ago)
            .context("--since takes a date such as 2026-07-15, or a duration such as 7d")
    };
    let form = opened.known_form(filter.form).await?;
    let since = filter.since.map(since).transpose()?;
    Ok(LeadFilter {
        form,
        since,
        search: filter.search,
        ..LeadFilter::default()
    })
}

pub(super) async fn find(opened: &Opened, id: &str, form: Option<Name>) -> Result<StoredLead> {
    let found = leads::with_id(&opened.store, id, opened.known_form(form).await?.as_ref()).await?;
    found.with_context(|| {
        format!("no lead with the id {id} is stored; try `leads list --search` and `rejected list`")
    })
}

fn table() -> Table<6> {
    Table::new(["RECEIVED", "FORM", "ID", "NAME", "ADDRESS", "DELIVERIES"])
}

fn row(
    Listed {
        lead,
        contact,
        deliveries,
        ..
    }: &Listed,
    locale: &Locale,
) -> [String; 6] {
    let short = |text: Option<&String>| {
        text.map_or_else(|| "-".into(), |text| text.chars().take(48).collect())
    };
    let states: Vec<String> = deliveries
        .iter()
        .map(|to| format!("{}: {}", to.destination, to.state.as_str()))
        .collect();
    let name = short(contact.name.as_ref());
    let address = short(contact.email.as_ref().or(contact.phone.as_ref()));
    [
        locale.time(lead.received_at),
        lead.form.to_string(),
        lead.id.clone(),
        name,
        address,
        states.join(", "),
    ]
}

async fn list(opened @ Opened { setup, store }: &Opened, filter: Filter, json: bool) -> Result<()> {
    let asked = filter.limit;
    let filter = resolve(opened, filter).await?;
    let limit = asked.unwrap_or(if json { usize::MAX } else { TABLE_ROWS });
    let mut pages = leads::pages(store, &filter, limit);
    let mut table = table();
    let mut shown = 0;
    while let Some(page) = pages.try_next().await? {
        let listed = leads::describe(store, setup, &page).await?;
        shown += listed.len();
        if json {
            listed.iter().try_for_each(output::json)?;
        } else {
            table.print(
                listed
                    .iter()
                    .map(|listed| row(listed, &setup.config.locale)),
            )?;
        }
    }
    match (json, asked) {
        (true, _) => Ok(()),
        (false, None) if shown == limit => {
            say!("These are the newest {limit}; --limit shows more.")
        }
        (false, _) => table.or_say("No lead matches."),
    }
}

fn show(
    Story {
        listed: Listed {
            lead, deliveries, ..
        },
        attempts,
    }: &Story,
    explainer: &Explainer<'_>,
    locale: &Locale,
) -> Result<()> {
    say!(
        "Lead {} on form {}, received {}",
        lead.id,
        lead.form,
        locale.time(lead.received_at)
    )?;
    lead.link().map_or(Ok(()), |link| say!("{link}"))?;
    for (header, values) in [("FIELD", &lead.fields), ("META", &lead.meta)]
        .into_iter()
        .filter(|(_, values)| !values.is_empty())
    {
        lines("")?;
        Table::new([header, "VALUE"]).print(
            values
                .iter()
                .map(|(name, value)| [name.clone(), as_text(value).into()]),
        )?;
    }
    lines("")?;
    let mut table = Table::new(["DESTINATION", "STATE", "ATTEMPTS", "WHY"]);
    table.print(deliveries.iter().map(|to| {
        [
            to.destination.to_string(),
            to.state.as_str().into(),
            to.attempts.to_string(),
            explainer.explain(to),
        ]
    }))?;
    table.or_say("Only stored: the form had no destination.")?;
    lines("")?;
    Table::new(["TIME", "DESTINATION", "ATTEMPT", "TOOK", "OUTCOME", "REPLY"]).print(
        attempts.iter().map(|event| {
            let attempt = &event.attempt;
            let took = format!("{} ms", attempt.duration_ms);
            let outcome = format!("{}: {}", attempt.outcome, attempt.summary);
            [
                locale.time(attempt.at),
                event.destination.to_string(),
                attempt.number.to_string(),
                took,
                outcome,
                attempt.reply.clone(),
            ]
        }),
    )
}

async fn erase(
    opened @ Opened { setup, store }: &Opened,
    target: &Target,
    form: Option<Name>,
    yes: bool,
) -> Result<()> {
    opened.drain_spool().await?;
    if matches!(setup.config.storage.location, Location::Postgres(_)) {
        say!("Leads that wait in other machines' spools cannot be seen from here.")?;
    }
    let plan = erase::plan(
        store,
        setup,
        target,
        opened.known_form(form).await?.as_ref(),
    )
    .await?;
    table().print(
        plan.leads
            .iter()
            .map(|listed| row(listed, &setup.config.locale)),
    )?;
    if plan.mentions > 0 {
        say!(
            "Mentioned in {} of other people, which stay; see `leads list --search`.",
            counted(plan.mentions, "lead")
        )?;
    }
    if yes {
        erase::carry_out(store, &plan).await?;
    }
    let what = format!(
        "{} and {}",
        counted(plan.leads.len(), "lead"),
        counted(plan.rejected.len(), "refused request")
    );
    match (plan.leads.is_empty() && plan.rejected.is_empty(), yes) {
        (true, _) => say!("Nothing matches, so nothing is erased."),
        (false, true) => {
            say!(
                "Erased {what}. Copies in backups and at the destinations above are yours to \
                 erase."
            )
        }
        (false, false) => say!("This would erase {what}. Add --yes to do it."),
    }
}

async fn apply(
    opened @ Opened { setup, store }: &Opened,
    bulk: Bulk<'_>,
    id: Option<String>,
    filter: Filter,
    yes: bool,
) -> Result<()> {
    let limit = filter.limit.unwrap_or(usize::MAX);
    let mut filter = resolve(opened, filter).await?;
    if let Some(id) = id {
        filter.number = Some(find(opened, &id, filter.form.clone()).await?.number);
    }
    if matches!(bulk, Bulk::Release) {
        filter.state = Some(State::Held);
    }
    if yes {
        let leads = counted(leads::apply(store, bulk, &filter, limit).await?, "lead");
        return match bulk {
            Bulk::Resend(to) => {
                say!("Queued {leads} for {to}. Any that were pending there stay as they were.")
            }
            Bulk::Release => say!("Released {leads}."),
        };
    }
    let mut pages = leads::pages(store, &filter, limit);
    let mut count = 0;
    while let Some(page) = pages.try_next().await? {
        if count == 0 {
            let newest = leads::describe(store, setup, &page[..page.len().min(10)]).await?;
            table().print(
                newest
                    .iter()
                    .map(|listed| row(listed, &setup.config.locale)),
            )?;
        }
        count += page.len();
    }
    let leads = counted(count, "lead");
    match bulk {
        Bulk::Resend(to) => say!("This would send {leads} to {to}. Add --yes to do it."),
        Bulk::Release => say!("This would release {leads}. Add --yes to do it."),
    }
}
