//! `leads …`.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use futures_util::TryStreamExt;

use super::args::Leads;
use super::filter::Filter;
use super::output::{self, Raw, Table, lines, say};
use super::{Opened, erase, transfer};
use crate::actions::action::Action;
use crate::actions::add::{self, Addition};
use crate::actions::clients;
use crate::actions::erase::may_lack_leads;
use crate::actions::leads::{self, Listed, Story};
use crate::actions::selection::{Key, Selection};
use crate::actions::waiting::Explainer;
use crate::config::Config;
use crate::destination::{Destination, Trace};
use crate::lead::as_text;
use crate::lead::contact::Contact;
use crate::store::{LeadFilter, StoredLead};
use crate::support::name::Name;
use crate::support::units::counted;
use crate::words::{Locale, Phrase, phrase};

const TABLE_ROWS: usize = 50;
const PREVIEW_ROWS: usize = 10;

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
                let explainer = Explainer::new(&opened.store, &opened.setup).await?;
                show(&story, &explainer, &opened.setup.config, &locale)
            }
        }
        Leads::Add {
            form,
            field,
            at,
            id,
            no_deliver,
        } => {
            let addition = Addition {
                form,
                fields: field,
                at,
                id,
                delivers: !no_deliver,
            };
            let config = &opened.setup.config;
            let lead = addition
                .check(&opened.store, opened.spool().as_ref(), config)
                .await?;
            say!(
                "{}",
                add::carry_out(&opened.store, config, &lead).await?.message
            )
        }
        Leads::Export { options, filter } => {
            let limit = filter.most();
            let mut filter = resolve(opened, &filter).await?;
            if options.report {
                let config = &opened.setup.config;
                filter = clients::confine_report(&opened.store, config, filter, limit).await?;
            }
            let left_out = erase::left_out_of_export(opened, &filter, limit).await?;
            let is_partial = !filter.persons().is_empty()
                && may_lack_leads(&opened.store, &opened.setup.config).await?;
            transfer::export(opened, filter, limit, &options)?;
            left_out.iter().try_for_each(|line| output::aside(line))?;
            anyhow::ensure!(!is_partial, erase::MAY_LACK_LEADS);
            Ok(())
        }
        Leads::Erase {
            filter,
            request,
            yes,
        } => erase::run(opened, &filter, &request, yes).await,
        Leads::Resend { to, filter, yes } => {
            apply(
                opened,
                Action::Resend(opened.setup.destination(&to)?),
                &filter,
                yes,
            )
            .await
        }
        Leads::Junk { filter, yes } => apply(opened, Action::Junk, &filter, yes).await,
        Leads::Release { filter, yes } => apply(opened, Action::Release, &filter, yes).await,
    }
}

async fn resolve(opened: &Opened, filter: &Filter) -> Result<LeadFilter> {
    filter
        .selection()
        .resolve(&opened.store, &opened.setup.config)
        .await
}

pub(super) async fn find(opened: &Opened, id: &str, form: Option<Name>) -> Result<StoredLead> {
    let found = leads::with_id(&opened.store, id, opened.known_form(form).await?.as_ref()).await?;
    found.with_context(|| {
        format!("no lead with the id {id} is stored; try `leads list --search` and `rejected list`")
    })
}

fn table() -> Table<7> {
    Table::new([
        "RECEIVED",
        "FORM",
        "ID",
        "NAME",
        "ADDRESS",
        "VERDICT",
        "DELIVERIES",
    ])
}

fn row_with_verdict(listed: &Listed, locale: &Locale) -> [String; 7] {
    let [received, form, id, name, address, deliveries] = row(listed, locale);
    let added = if listed.lead.is_added { ", added" } else { "" };
    let verdict = format!("{}{added}", listed.verdict.as_str());
    [received, form, id, name, address, verdict, deliveries]
}

pub(super) fn row(
    Listed {
        lead,
        contact,
        deliveries,
        ..
    }: &Listed,
    locale: &Locale,
) -> [String; 6] {
    let states: Vec<String> = deliveries
        .iter()
        .map(|to| format!("{}: {}", Phrase::from(&to.destination), to.state.as_str()))
        .collect();
    let [name, address] = sender_cells(contact);
    [
        locale.time(lead.received_at),
        lead.form.to_string(),
        lead.id.clone(),
        name,
        address,
        states.join(", "),
    ]
}

/// Returns the cells for the sender's name and address.
pub(super) fn sender_cells(contact: &Contact) -> [String; 2] {
    let address = contact.email.as_ref().or(contact.phone.as_ref());
    [contact.name.as_ref(), address]
        .map(|text| text.map_or_else(|| "-".into(), |text| text.chars().take(48).collect()))
}

async fn list(Opened { setup, store }: &Opened, filter: Filter, json: bool) -> Result<()> {
    let asked = filter.limit;
    let mut selection = filter.selection();
    // As in the console's list, an empty search is none.
    if selection
        .first(Key::Search)
        .is_some_and(|text| text.trim().is_empty())
    {
        selection.remove(Key::Search);
    }
    let filter = selection.resolve(store, &setup.config).await?;
    if let Some(left_out) = selection.unreported(store, &setup.config).await? {
        output::aside(&left_out.to_string())?;
    }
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
                    .map(|listed| row_with_verdict(listed, &setup.config.locale)),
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
        listed:
            Listed {
                lead,
                verdict,
                deliveries,
                ..
            },
        attempts,
    }: &Story,
    explainer: &Explainer<'_>,
    config: &Config,
    locale: &Locale,
) -> Result<()> {
    say!(
        "Lead {} on form {}, received {}",
        lead.id,
        lead.form,
        locale.time(lead.received_at)
    )?;
    if lead.client.is_some() {
        say!("Client: {}", clients::title(lead.client.as_ref(), config))?;
    }
    say!("Verdict: {}", verdict.as_str())?;
    if lead.is_added {
        say!("{}.", phrase!("added-lead"))?;
    }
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
            Phrase::from(&to.destination).to_string(),
            to.state.as_str().into(),
            to.attempts.to_string(),
            explainer
                .explain(to)
                .map(|why| why.word(locale))
                .unwrap_or_default(),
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
                Phrase::from(&event.destination).to_string(),
                attempt.number.to_string(),
                took,
                outcome,
                attempt.reply.clone(),
            ]
        }),
    )?;
    for event in attempts {
        for sentence in event.attempt.trace.iter().flat_map(Trace::sentences) {
            say!(
                "{}, attempt {}. {sentence}",
                event.destination,
                event.attempt.number
            )?;
        }
    }
    Ok(())
}

async fn apply(
    Opened { setup, store }: &Opened,
    action: Action<'_>,
    filter: &Filter,
    yes: bool,
) -> Result<()> {
    let limit = filter.most();
    let selection = filter.selection();
    leads::require_one_form_each(store, &selection).await?;
    let chosen = action.choose(store, &setup.config, &selection).await?;
    for id in selection.values(Key::Id) {
        let mut one = Selection::default();
        one.add(Key::Client, selection.values(Key::Client));
        one.add(Key::Form, selection.values(Key::Form));
        one.add(Key::Id, [id]);
        let one = one.resolve(store, &setup.config).await?;
        ensure!(
            store.count_matching(&one).await? > 0,
            "no lead with the id {id} is stored"
        );
    }
    let preview = action
        .preview(store, &setup.config, &chosen.filter, limit)
        .await?;
    let changed = if yes { preview.apply(store).await? } else { 0 };
    if !yes {
        let newest = store
            .leads(&chosen.filter, None, limit.clamp(1, PREVIEW_ROWS))
            .await?;
        let newest = leads::describe(store, setup, &newest).await?;
        let rows = newest.iter().take(limit);
        table().print(rows.map(|listed| row_with_verdict(listed, &setup.config.locale)))?;
        for sentence in preview.forms.sentences(&setup.config) {
            say!("{sentence}")?;
        }
    }
    match (&chosen.left_out, action) {
        (None, _) => {}
        (Some(left_out), Action::Resend(_)) => say!("{left_out} Only --id resends those.")?,
        (Some(left_out), Action::Release) => {
            say!("{left_out} Only --junk or --id releases those.")?
        }
        (Some(left_out), _) => say!("{left_out}")?,
    }
    for effect in preview.side_effects() {
        say!("{effect}")?;
    }
    if yes {
        return say!("{}", done(action, &counted(changed, "lead")));
    }
    say!(
        "This would {}. Add --yes to do it.",
        intended(action, &counted(preview.count(), "lead"))
    )
}

fn intended(action: Action<'_>, leads: &str) -> String {
    match action {
        Action::Release => format!("release {leads}"),
        Action::Junk => format!("mark {leads} as junk, and cancel what is unsent"),
        Action::Resend(Destination { name: to, .. }) | Action::Retry(to, _) => {
            format!("send {leads} to {to}")
        }
        Action::Cancel(to, _) => format!("keep {leads} from {to}"),
    }
}

fn done(action: Action<'_>, leads: &str) -> String {
    match action {
        Action::Release => format!("Released {leads}."),
        Action::Junk => format!("Marked {leads} as junk. `leads release --junk` undoes it."),
        Action::Resend(Destination { name: to, .. }) | Action::Retry(to, _) => {
            format!("Queued {leads} for {to}. Any that were pending there stay as they were.")
        }
        Action::Cancel(to, _) => format!("Kept {leads} from {to}."),
    }
}
