//! Groups and rows as the templates take them.

use minijinja::value::Serde;
use minijinja::{Value, context};

use crate::actions::decisions::{Decision, Row, Rows, Why};
use crate::actions::waiting::Explainer;
use crate::config::TitlesOnly;
use crate::console::render::View;
use crate::lead::contact::Contact;
use crate::lead::message;
use crate::problem::{Cause, Reason, Titles};
use crate::store::{Delivery, Hold, RefusalCount, State, Stop};
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

pub fn group(rows: &Rows<'_>, count: i64, view: &View) -> Value {
    let group = rows.group;
    let config = &view.setup.config;
    let client = group
        .client
        .as_ref()
        .map(|name| TitlesOnly(config).of_client(name));
    let heading = heading(&group.why, view).with("count", Phrase::Count(count));
    context! {
        id => group.id(),
        is_ranked => rows.is_ranked(),
        count,
        client => client.or_else(|| (!config.clients.is_empty()).then(|| view.language().word("own-forms"))),
        heading => heading.word(&config.locale),
        advice => view.word(&advice(rows)),
        has_requests => matches!(group.why, Why::Refused(_)),
    }
}

fn form_title(form: &Name, view: &View) -> Phrase {
    match form.placeholder() {
        Some(_) => form.into(),
        None => Phrase::verbatim(view.setup.config.form_title(form)),
    }
}

fn heading(why: &Why, view: &View) -> Phrase {
    let named = |destination| Phrase::from(&view.setup.destination_name(destination));
    match why {
        Why::Stopped(Stop::Held(hold)) => match hold {
            Hold::Match => phrase!("group-held-match"),
            Hold::Repeat => phrase!("group-held-repeat"),
            Hold::Flood => phrase!("group-held-flood"),
            Hold::Damage | Hold::Sibling => phrase!("group-held"),
        },
        Why::Stopped(Stop::Failed(to)) => phrase!("group-failed", destination = named(to)),
        Why::Stopped(Stop::Pending(to)) => phrase!("group-pending", destination = named(to)),
        Why::Stopped(Stop::Cancelled(to)) => phrase!("group-cancelled", destination = named(to)),
        Why::Stopped(Stop::Junk) => phrase!("group-junk"),
        Why::Refused(refusal) => {
            // They are the leads of the form whose secret signed them.
            let signer = refusal
                .misdirection
                .as_ref()
                .map(|found| Name::new(&found.signer));
            phrase!(
                "group-refused",
                form = form_title(signer.as_ref().unwrap_or(&refusal.form), view)
            )
        }
    }
}

fn advice(rows: &Rows<'_>) -> Phrase {
    let setup = rows.setup;
    match &rows.group.why {
        Why::Stopped(Stop::Held(Hold::Repeat)) => phrase!("advice-repeat"),
        Why::Stopped(Stop::Held(hold)) => phrase!("advice-held", why = hold.phrase()),
        Why::Stopped(Stop::Junk) => phrase!("advice-junk"),
        Why::Stopped(Stop::Failed(to) | Stop::Pending(to) | Stop::Cancelled(to))
            if setup.is_removed(to) =>
        {
            phrase!("advice-removed")
        }
        Why::Stopped(Stop::Failed(_)) => phrase!("advice-failed"),
        Why::Stopped(Stop::Pending(to)) if setup.is_paused(to) => phrase!("advice-paused"),
        Why::Stopped(Stop::Pending(to)) if *to == Name::undecided() => phrase!("advice-undecided"),
        Why::Stopped(Stop::Pending(_)) => phrase!("advice-pending"),
        Why::Stopped(Stop::Cancelled(_)) => phrase!("advice-cancelled"),
        Why::Refused(_) if rows.offered().contains(&Decision::Accept) => phrase!("advice-accept"),
        Why::Refused(refusal) => match refusal.cause() {
            Cause::Plain(Reason::InvalidPayload) => phrase!("advice-unreadable"),
            Cause::Misdirected(_) | Cause::Plain(Reason::StaleTimestamp) => {
                phrase!("advice-in-steps")
            }
            _ => phrase!("refused-lede"),
        },
    }
}

pub fn row(row: &Row, explainer: &Explainer<'_>, view: &View) -> Value {
    let config = &view.setup.config;
    let locale = &config.locale;
    let lead = row.lead.as_ref();
    let request = row.request.as_ref();
    let form = lead
        .map(|lead| &lead.form)
        .or(request.map(|kept| &kept.form));
    let sentence = |cause: Phrase| phrase!("wait-error", detail = cause);
    let why = match (request, &row.delivery) {
        (Some(kept), _) => Some(sentence(kept.cause.phrase())),
        (None, Some(held)) if held.state == State::Held => None,
        (None, delivery) => delivery.as_ref().and_then(|it| explainer.explain(it)),
    };
    context! {
        number => row.number,
        reference => row.reference.to_string(),
        received => row.received_at.to_string(),
        form => form.map(|form| form_title(form, view).word(locale)),
        contact => Serde(&lead.map(Contact::find).unwrap_or_default()),
        message => lead.and_then(message::start_of),
        why => why.map(|why| view.word(&why)),
        is_genuine => request.map(|kept| kept.is_genuine),
        reply => row.reply.as_deref(),
        can_retry => row.delivery.as_ref().is_some_and(Delivery::can_retry),
        is_request => request.is_some(),
        expires => request.and_then(|kept| kept.expires).map(|at| at.to_string()),
    }
}

pub fn refusal_count(count: &RefusalCount, view: &View) -> Value {
    let locale = &view.setup.config.locale;
    context! {
        form => form_title(&count.form, view).word(locale),
        count => count.count,
        last_at => count.last_at.to_string(),
        why => view.word(&Cause::Plain(count.reason).phrase()),
    }
}
