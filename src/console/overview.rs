//! The console's first page: is anything wrong?

use std::time::Duration;

use minijinja::value::Serde;
use minijinja::{Value, context};
use tokio::time::error::Elapsed;
use tokio::time::timeout;
use url::form_urlencoded::byte_serialize;

use super::render::{Page, View};
use crate::actions::status::{self, DestinationStatus, FormStatus, Status, WaitingStatus};
use crate::monitor::Evidence;
use crate::problem::history::Entry;
use crate::problem::{self, Finding, Kind, Problem};
use crate::support::name::Name;
use crate::words::phrase;

/// After this the page shows what the server knows.
const STORE_WITHIN: Duration = Duration::from_millis(2500);
const ENTRIES_SHOWN: usize = 10;

pub async fn page(view: View) -> Page {
    let console = &view.console;
    let (evidence, status, history) = tokio::join!(
        timeout(STORE_WITHIN, console.monitor.fresh_evidence(view.now)),
        timeout(
            STORE_WITHIN,
            status::gather(&console.store, &view.setup, &[], view.now)
        ),
        timeout(
            STORE_WITHIN,
            console.store.history(None, Some(ENTRIES_SHOWN))
        )
    );
    let mut evidence = evidence.unwrap_or_else(|_| {
        let mut known = console.monitor.evidence();
        known.add_store_error(&phrase!("store-is-late", span = STORE_WITHIN).into());
        known
    });
    let is_late = status.is_err() || history.is_err();
    let status = in_time(status, &mut evidence);
    let history = in_time(history, &mut evidence);
    let problems = evidence.problems(&view.setup);

    let mut forms: Vec<&FormStatus> = status.forms.iter().collect();
    forms.sort_by_key(|form| !touches_form(&problems, &form.form));
    let mut destinations: Vec<&DestinationStatus> = status.destinations.iter().collect();
    destinations.sort_by_key(|to| {
        (
            to.failing_since.is_none() && to.failed == 0,
            to.pending == 0,
        )
    });
    let alerts: Vec<String> = view
        .setup
        .config
        .alerts
        .deliver_to
        .iter()
        .map(Name::to_string)
        .collect();
    let destination = |to: &&DestinationStatus| {
        context! {
            forms => view.setup.config.forms_delivering_to(&to.destination),
            error => to.last_error.as_ref().map(|error| error.word(&view.setup.config.locale)),
            ..Value::from(Serde(to))
        }
    };
    let form = |form| show_form(form, &status, &problems, &view);
    let entry = |entry: &Entry| {
        context! {
            at => entry.until.to_string(),
            text => entry.message().word(&view.setup.config.locale),
        }
    };
    let backup = status.backup.as_ref().map(|backup| backup.phrase(view.now));
    let data = context! {
        backup => backup.map(|backup| backup.word(&view.setup.config.locale)),
        history => history.iter().map(entry).collect::<Value>(),
        waiting => status.waiting.as_ref().map(|waiting| show_waiting(waiting, &view)),
        is_late,
        is_store_away => problems.iter().any(|problem| problem.kind == Kind::StoreUnavailable),
        can_spool => console.monitor.can_spool(),
        problems => problems.iter().map(|problem| show_problem(problem, &view)).collect::<Value>(),
        forms => forms.iter().copied().map(form).collect::<Value>(),
        destinations => destinations.iter().map(destination).collect::<Value>(),
        alerts => alerts.join(", "),
        is_probed => view.setup.config.server.public_url.is_some(),
        alerts_fail => problems.iter().any(|problem| problem.kind == Kind::AlertsFailing),
    };
    view.render("overview.html", data)
}

/// What the store has answered in time, or else nothing.
fn in_time<T: Default>(answer: Result<anyhow::Result<T>, Elapsed>, evidence: &mut Evidence) -> T {
    if let Ok(Err(error)) = &answer {
        evidence.add_store_error(error);
    }
    answer.ok().and_then(Result::ok).unwrap_or_default()
}

fn touches_form(problems: &[Problem], form: &Name) -> bool {
    let name = form.to_string();
    problems.iter().any(|problem| problem.forms.contains(&name))
}

fn show_waiting(waiting: &WaitingStatus, view: &View) -> Value {
    let sentences = waiting.sentences().into_iter().map(|(sentence, state)| {
        context! {
            text => sentence.word(&view.setup.config.locale),
            state => state.as_str(),
        }
    });
    sentences.collect()
}

fn show_problem(problem: &Problem, view: &View) -> Value {
    let mut findings = problem.parts.iter().map(|part| &part.finding);
    let has_held = findings.any(|finding| *finding == Finding::HeldTooLong);
    let subject: String = byte_serialize(problem.subject.as_bytes()).collect();
    let link = match problem.kind.traits().page {
        problem::Page::Nowhere => None,
        problem::Page::Leads => Some(format!("/leads?form={subject}")),
        problem::Page::HeldLeads => Some(format!("/leads?form={subject}&state=held")),
        problem::Page::WaitingLeads if has_held => {
            Some(format!("/leads?form={subject}&state=held"))
        }
        problem::Page::WaitingLeads => Some(format!("/leads?form={subject}&state=pending")),
        problem::Page::UnroutedLeads => Some(format!("/leads?form={subject}&unrouted=true")),
        problem::Page::KeptRequests => Some(format!("/rejected?form={subject}&only=requests")),
        problem::Page::FailedDeliveries => {
            Some(format!("/rejected?destination={subject}&state=failed"))
        }
        problem::Page::PendingDeliveries => {
            Some(format!("/rejected?destination={subject}&state=pending"))
        }
    };
    let locale = &view.setup.config.locale;
    context! {
        kind => problem.kind.as_str(),
        title => problem.kind.title().word(locale),
        subject => problem.subject.as_str(),
        text => problem.describe(locale, &view.setup.config, view.now),
        has_loss => problem.has_loss(),
        link,
    }
}

fn show_form(form: &FormStatus, status: &Status, problems: &[Problem], view: &View) -> Value {
    let settings = view.setup.config.forms.get(&form.form);
    let note = match settings.map(|settings| &settings.deliver_to[..]) {
        None => Some("not-configured"),
        Some([]) => Some("only-stored"),
        Some([only]) if *only == Name::log() => Some("only-logs"),
        Some(_) => None,
    };
    let has_counts = status.refusals.iter().any(|count| count.form == form.form);
    context! {
        title => view.setup.config.form_title(&form.form),
        note,
        has_trouble => touches_form(problems, &form.form),
        has_refusals => form.rejected > 0 || has_counts,
        ..Value::from(Serde(form))
    }
}
