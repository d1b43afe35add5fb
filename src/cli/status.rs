//! `status` and `dismiss`.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::output::{self, Table, lines, say};
use super::{Opened, open_store};
use crate::actions::status::{self, DestinationStatus, Status, WaitingStatus};
use crate::config::{Config, Location};
use crate::monitor::status_socket::Topic;
use crate::monitor::{self, Evidence};
use crate::problem::{Kind, Problem};
use crate::setup::Setup;
use crate::spool::Spool;
use crate::store::Store;
use crate::support::name::key_of;
use crate::support::units::{counted, elapsed, rough};
use crate::words::{Locale, Phrase, phrase};

pub async fn run(setup: &Setup, named: &[String], json: bool, check: bool) -> Result<()> {
    let status = read(setup, named).await?;
    let problems = &status.problems;
    let now = Timestamp::now();
    let locale = setup.config.locale.in_english();
    if json {
        print_problems_as_json(problems, &setup.config, now)?;
        print_json(&status, Spool::of(&setup.config.storage))?;
    } else {
        print_problems(problems, &setup.config, now)?;
        say!("{}", setup.config.safeguards())?;
        print_text(&status, &locale, now)?;
    }
    let count = problems.len();
    ensure!(
        !check || count == 0,
        "{} to look at",
        counted(count, "problem")
    );
    Ok(())
}

async fn read(setup: &Setup, named: &[String]) -> Result<Status> {
    let config = &setup.config;
    if config.storage.location == Location::Memory {
        let answer: Option<Result<Status, Phrase>> = Topic::status(config).ask(named).await;
        return Ok(answer.context("the store is in a server's memory, and no server answers; start it, and run this as its user or as root")??);
    }
    let opened = match named {
        [] => Store::open_existing(&config.storage.location).await,
        _ => open_store(config).await,
    };
    status::of_command(opened, setup, named).await
}

fn print_problems_as_json(problems: &[Problem], config: &Config, now: Timestamp) -> Result<()> {
    let locale = &config.locale.in_english();
    let rows = problems.iter().map(|problem| {
        let mut row = json!({
            "kind": problem.kind,
            "subject": problem.subject,
            "message": problem.message(locale, config, now),
            "forms": problem.forms,
            "since": problem.parts.iter().filter_map(|part| part.since).min(),
            "until": problem.parts.iter().filter_map(|part| part.until).max(),
        });
        if let Some(client) = problem.client() {
            row["client"] = json!(client);
        }
        row
    });
    tagged("problem", rows)
}

fn print_json(status: &Status, spool: Option<Spool>) -> Result<()> {
    tagged("form", &status.forms)?;
    tagged("destination", &status.destinations)?;
    tagged("refusals", &status.refusals)?;
    tagged("backup", &status.backup)?;
    let waiting = status.waiting.iter();
    tagged("waiting", waiting.filter(|waiting| !waiting.is_empty()))?;
    let spooled = spool.and_then(|spool| spool.contents().ok());
    tagged(
        "spool",
        spooled.filter(|contents| contents.leads > 0 || contents.damaged > 0),
    )
}

fn tagged(r#type: &str, rows: impl IntoIterator<Item: Serialize>) -> Result<()> {
    #[derive(Serialize)]
    struct Tagged<'a, T> {
        r#type: &'a str,
        #[serde(flatten)]
        row: T,
    }
    for row in rows {
        output::json(&Tagged { r#type, row })?;
    }
    Ok(())
}

fn print_problems(problems: &[Problem], config: &Config, now: Timestamp) -> Result<()> {
    let locale = &config.locale.in_english();
    if problems.is_empty() {
        say!("All is well.")?;
    }
    for problem in problems {
        say!("! {}", problem.message(locale, config, now))?;
    }
    Ok(())
}

fn print_waiting(waiting: &WaitingStatus) -> Result<()> {
    if waiting.is_empty() {
        say!("{}", phrase!("waiting-none"))?;
    }
    for (sentence, state) in waiting.sentences() {
        say!("{sentence} See `leads list --state {}`.", state.as_str())?;
    }
    Ok(())
}

fn print_text(status: &Status, locale: &Locale, now: Timestamp) -> Result<()> {
    if let Some(waiting) = &status.waiting {
        print_waiting(waiting)?;
    }
    if let Some(backup) = &status.backup {
        say!("{}", backup.phrase(now).word(locale))?;
    }
    lines("")?;
    Table::new(["FORM", "LEADS", "LAST LEAD", "REJECTED"]).print(status.forms.iter().map(
        |row| {
            let last = row
                .last_lead
                .map_or_else(|| "-".into(), |at| locale.time(at));
            [
                Phrase::from(&row.form).to_string(),
                row.leads.to_string(),
                last,
                row.rejected.to_string(),
            ]
        },
    ))?;
    lines("")?;
    let headers = [
        "DESTINATION",
        "DELIVERED",
        "SKIPPED",
        "PENDING",
        "FAILED",
        "HELD",
        "OLDEST PENDING",
        "LAST ERROR",
    ];
    Table::new(headers).print(
        status
            .destinations
            .iter()
            .map(|row| destination_row(row, locale, now)),
    )
}

fn destination_row(row: &DestinationStatus, locale: &Locale, now: Timestamp) -> [String; 8] {
    let paused = if row.paused { " (paused)" } else { "" };
    let over = if row.last_error_is_over {
        " (over)"
    } else {
        ""
    };
    let error = match row.last_error_at.zip(row.last_error.as_ref()) {
        Some((at, error)) => format!("{} {error}{over}", locale.time(at)),
        None => "-".into(),
    };
    [
        format!("{}{paused}", Phrase::from(&row.destination)),
        row.delivered.to_string(),
        row.skipped.to_string(),
        row.pending.to_string(),
        row.failed.to_string(),
        row.held.to_string(),
        row.oldest_pending
            .map_or_else(|| "-".into(), |since| rough(elapsed(since, now))),
        error,
    ]
}

pub async fn dismiss(
    Opened { setup, store }: &Opened,
    kind: &str,
    subject: Option<&str>,
) -> Result<()> {
    let Ok(kind) = kind.parse::<Kind>() else {
        bail!("there is no kind of problem `{kind}`; `status --json` gives each problem's");
    };
    let now = Timestamp::now();
    let locale = setup.config.locale.in_english();
    let mut evidence = Evidence::of_machine(setup, now).await;
    evidence.add_store(store, setup, now).await?;
    let mut matching = evidence.problems(setup);
    matching.retain(|problem| {
        problem.kind == kind
            && subject.is_none_or(|subject| key_of(subject.trim()) == key_of(&problem.subject))
    });
    if matching.is_empty() {
        return say!("There is no such problem now; `status` lists the current ones.");
    }
    let mut has_dismissed = false;
    for mut problem in matching {
        if monitor::dismiss(store, kind, &problem.subject, problem.known_up_to(now)).await? {
            say!("Dismissed {} {}.", kind.as_str(), problem.subject)?;
            has_dismissed = true;
        }
        problem.parts.retain(|part| !part.is_loss());
        if !problem.parts.is_empty() {
            say!(
                "This stays until its cause is fixed: {}",
                problem.message(&locale, &setup.config, now)
            )?;
        }
    }
    ensure!(
        has_dismissed,
        "only what is over can be dismissed; this problem ends by itself when its cause is fixed"
    );
    Ok(())
}
