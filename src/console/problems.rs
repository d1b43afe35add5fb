//! A problem as the console shows it: with its button, and with the setting that would end it.

use super::query::address;
use minijinja::{Value, context};
use url::form_urlencoded::byte_serialize;

use super::render::View;
use crate::config::Config;
use crate::config::TitlesOnly;
use crate::lead::field::only;
use crate::problem::{Finding, Obstacle, Page, Problem, Reason, Subject};
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

const MAX_NAMED: usize = 20;

pub fn show(problem: &Problem, view: &View) -> Value {
    let config = &view.setup.config;
    let titles = TitlesOnly(config);
    let mut sentences = problem.sentences(&titles, view.now);
    // A single client is named in the heading. Several are listed in place of their forms, whose
    // titles would look alike.
    match problem.clients.len() {
        0 | 1 => sentences.extend(problem.forms_sentence(&titles)),
        2..=MAX_NAMED => sentences.extend(problem.clients_sentence(&titles)),
        many => sentences.push(phrase!(
            "concerns-many-clients",
            count = Phrase::count(many)
        )),
    }
    let sentences: Vec<String> = sentences.iter().map(|it| view.word(it)).collect();
    let mut settings = Vec::new();
    for part in &problem.parts {
        let setting = setting(problem, &part.finding, config).map(|it| view.word(&it));
        settings.extend(setting.filter(|setting| !settings.contains(setting)));
    }
    context! {
        anchor => problem.anchor(),
        kind => problem.kind.as_str(),
        title => view.word(&problem.kind.title()),
        subject => problem.subject.as_str(),
        client => problem.client().map(Name::to_string),
        text => sentences.join(" "),
        settings,
        has_loss => problem.has_loss(),
        as_of => problem.known_up_to(view.now).to_string(),
        link => link(problem),
        adding => problem.may_have_missed_leads().then(|| adding(problem)),
    }
}

fn adding(problem: &Problem) -> String {
    let form = only(problem.forms.clone());
    address(
        "/leads/add",
        Vec::from_iter(form.map(|form| ("form", form))),
    )
}

fn link(problem: &Problem) -> Option<String> {
    let subject: String = byte_serialize(problem.subject.as_bytes()).collect();
    Some(match problem.kind.traits().page {
        Page::Nowhere => return None,
        Page::Leads => format!("/leads?form={subject}"),
        Page::UnroutedLeads => format!("/leads?form={subject}&unrouted=true"),
        Page::HeldLeads => format!("/decisions?form={subject}&state=held"),
        Page::WaitingLeads => format!("/decisions?form={subject}"),
        Page::KeptRequests => format!("/decisions?form={subject}&only=requests"),
        Page::FailedDeliveries => format!("/decisions?destination={subject}&state=failed"),
        Page::PendingDeliveries => format!("/decisions?destination={subject}&state=pending"),
    })
}

/// Says which key of which file would fix the problem. A mistake's message already names it.
fn setting(problem: &Problem, finding: &Finding, config: &Config) -> Option<Phrase> {
    let subject = Name::new(&problem.subject);
    let in_main = |key: &str| (key.to_owned(), config.file_of_client(None));
    let of_form = |name: &Name, key: &str| {
        let owner = config.forms.get(name).and_then(|form| form.client.as_ref());
        (format!("forms.{name}{key}"), config.file_of_client(owner))
    };
    let of_destination = |name: &Name, key: &str| {
        let file = config.file_of_client(config.owner_of_destination(name));
        (format!("destinations.{name}{key}"), file)
    };
    let needed = |(key, file): (String, String)| Some(phrase!("setting-is-needed", key, file));
    let possible = |(key, file): (String, String)| Some(phrase!("setting-may-help", key, file));
    let is_of_a_form = problem.kind.traits().subject == Subject::Form;
    match finding {
        Finding::RefusedKept(reason) | Finding::RefusedLost(reason) => match reason {
            Reason::TooLarge => needed(in_main("server.max_body")),
            Reason::InvalidPayload => possible(in_main("server.max_values")),
            _ if subject.placeholder().is_some() => possible(in_main("forms")),
            Reason::InvalidSignature | Reason::StaleTimestamp => {
                needed(of_form(&subject, ".secret"))
            }
            Reason::WrongForm => possible(of_form(&subject, ".form_id")),
            Reason::BrokenForm => needed(of_form(&subject, "")),
            _ => None,
        },
        Finding::MisdirectedKept(_, misdirection) => {
            let signer = Name::new(&misdirection.signer);
            match misdirection.obstacle {
                Obstacle::OtherFormsUrl => possible(of_form(&signer, ".secret")),
                Obstacle::UnknownName => possible(of_form(&signer, ".aliases")),
                Obstacle::WrongFormId => needed(of_form(&signer, ".form_id")),
                Obstacle::Stale => needed(in_main("server.tolerance")),
                Obstacle::UnknownPath => None,
            }
        }
        _ if is_of_a_form && subject.placeholder().is_some() => None,
        Finding::RejectedFull | Finding::Rotation { .. } => needed(of_form(&subject, ".secret")),
        Finding::Unrouted => needed(of_form(&subject, ".deliver_to")),
        Finding::RetentionShortened(_) => possible(of_form(&subject, ".retention")),
        Finding::FormGone { form } | Finding::FormTaken { form } => {
            let file = config.file_of_client(problem.client());
            needed((format!("forms.{form}"), file))
        }
        Finding::Failed(_) | Finding::Failing(_) | Finding::AlertsFailing(_)
            if subject.placeholder().is_none() =>
        {
            possible(of_destination(&subject, ""))
        }
        Finding::RecipientRefused { .. } => needed(of_destination(&subject, "")),
        Finding::Removed => {
            let file = config.file_of_client(problem.client());
            possible((format!("destinations.{subject}"), file))
        }
        Finding::PausedTooLong { destination } => {
            needed(of_destination(&Name::new(destination), ".paused"))
        }
        Finding::ReportFailed { .. } => {
            possible(("report_to".into(), config.file_of_client(Some(&subject))))
        }
        Finding::NameReused { .. } | Finding::SeemsRenamed { .. } => {
            possible(("formerly".into(), config.file_of_client(Some(&subject))))
        }
        Finding::BackupFailed(_) => possible(in_main("backup")),
        Finding::OtherStore { .. } | Finding::Sibling { .. } => possible(in_main("backup.url")),
        Finding::NeverReached(_) => possible(in_main("server.public_url")),
        Finding::FormRefuses(_)
        | Finding::FormWaits(_)
        | Finding::DestinationWaits(_)
        | Finding::AccountWaits(_)
        | Finding::BackupsWait(_)
        | Finding::RetentionWaits(_)
        | Finding::ClientWaits(_)
        | Finding::ReloadFailed { .. } => Some(phrase!("setting-is-named")),
        _ => None,
    }
}
