//! Taking kept requests in as leads because a person says so, and saying what became of each.

use std::time::Duration;

use anyhow::{Context, Result};

use super::kept::{Diagnosis, recheck};
use super::{Invalid, clients};
use crate::config::{Ability, Config, Form};
use crate::problem::{Cause, Misdirection, Obstacle, Reason};
use crate::store::{KeptRequest, NewLead, State, Store, Stored};
use crate::support::name::Name;
use crate::words::{Phrase, phrase};
use crate::worker::screening;

/// How many requests of one outcome a report gives by number.
const MAX_NUMBERS: usize = 50;

#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// The form at the request's URL. The window is waived, and no other check.
    OwnForm,
    /// Every check is made as if it had come to this form, at the time when it arrived.
    Into(&'a Form),
}

impl<'a> Target<'a> {
    pub fn new(into: Option<&Name>, config: &'a Config) -> Result<Self> {
        let Some(name) = into else {
            return Ok(Self::OwnForm);
        };
        let form = config.form_at(name);
        let form = form.with_context(|| Invalid(phrase!("no-such-form", name = name)))?;
        Ok(Self::Into(form))
    }

    /// Where a request that was refused for this cause can be accepted as things are.
    pub fn for_cause(cause: &Cause, config: &'a Config) -> Option<Self> {
        if *cause == Cause::StaleButSigned {
            return Some(Self::OwnForm);
        }
        let signer = Name::new(cause.misdirection()?.accepting_form()?);
        Some(Self::Into(config.form_at(&signer)?))
    }
}

#[derive(Clone, PartialEq)]
pub enum Outcome {
    Lead,
    Held,
    /// A lead of a form that has a mistake.
    Undecided,
    /// A lead of the client that had its form's name before.
    FormTaken,
    Duplicate,
    /// It is still kept.
    Refused(Phrase),
}

/// The requests' numbers, by what became of them.
#[derive(Default)]
pub struct Report(Vec<(Outcome, Vec<i64>)>);

impl Report {
    pub fn add(&mut self, number: i64, outcome: Outcome) {
        match self.0.iter_mut().find(|(known, _)| *known == outcome) {
            Some((_, numbers)) => numbers.push(number),
            None => self.0.push((outcome, vec![number])),
        }
    }

    pub fn has_changed_any(&self) -> bool {
        let mut outcomes = self.0.iter();
        outcomes.any(|(outcome, _)| !matches!(outcome, Outcome::Refused(_)))
    }

    pub fn phrase(&self) -> Phrase {
        let sentences = self.0.iter().map(|(outcome, numbers)| {
            let sentence = match outcome {
                Outcome::Lead => phrase!("accepted-leads"),
                Outcome::Held => phrase!("accepted-held"),
                Outcome::Undecided => phrase!("accepted-undecided"),
                Outcome::FormTaken => phrase!("accepted-form-taken"),
                Outcome::Duplicate => phrase!("accepted-duplicates"),
                Outcome::Refused(cause) => phrase!("accepted-not", cause = cause.clone()),
            };
            let mut listed: Vec<String> = numbers.iter().map(i64::to_string).collect();
            if listed.len() > MAX_NUMBERS {
                listed.truncate(MAX_NUMBERS);
                listed.push("…".into());
            }
            sentence
                .with("count", Phrase::count(numbers.len()))
                .with("numbers", Phrase::verbatim(listed.join(", ")))
        });
        sentences
            .reduce(|first, second| phrase!("two-sentences", first = first, second = second))
            .unwrap_or_else(|| phrase!("done-nothing"))
    }
}

/// For when one request was asked for, and was refused.
pub fn refusal(number: i64, cause: Phrase) -> Invalid {
    Invalid(phrase!("cannot-become-a-lead", number).because(cause))
}

pub async fn one(
    store: &Store,
    config: &Config,
    kept: &KeptRequest,
    target: Target<'_>,
) -> Result<Outcome> {
    let lead = match check(kept, config, target) {
        Ok(lead) => lead,
        Err(cause) => return Ok(Outcome::Refused(cause)),
    };
    match store.take_in(kept, &lead).await? {
        Stored::Accepted => screen(store, config, &lead).await,
        Stored::Duplicate => Ok(Outcome::Duplicate),
    }
}

fn check(kept: &KeptRequest, config: &Config, target: Target<'_>) -> Result<NewLead, Phrase> {
    match target {
        Target::OwnForm => recheck(kept, &kept.form, config, Duration::MAX).map_err(|now| {
            if now.applies_to(kept) {
                now.cause.phrase()
            } else {
                phrase!("signing-secret-is-gone")
            }
        }),
        Target::Into(form) => {
            let lead = recheck(kept, &form.name, config, config.server.tolerance)
                .map_err(|now| why_not_into(form, &now))?;
            // Forms that share a secret are told apart by `form_id`.
            let was_genuine = kept.verified && kept.reason != Reason::WrongForm;
            let is_its_clients = was_genuine || lead.client != form.client;
            if is_its_clients && kept.client.is_some() && kept.client != form.client {
                let client = clients::title(kept.client.as_ref(), config);
                return Err(phrase!(
                    "request-of-another-client",
                    client = client,
                    form = &form.name
                ));
            }
            Ok(lead)
        }
    }
}

fn why_not_into(form: &Form, now: &Diagnosis) -> Phrase {
    let signed_but = |obstacle| {
        let signer = form.name.to_string();
        Misdirection { signer, obstacle }.phrase()
    };
    match (now.reason, now.cause.misdirection()) {
        (Reason::BrokenForm, _) => Cause::Plain(Reason::BrokenForm).phrase(),
        (Reason::StaleTimestamp, _) if now.genuine => signed_but(Obstacle::Stale),
        (Reason::WrongForm, _) => signed_but(Obstacle::WrongFormId),
        _ if now.genuine => now.cause.phrase(),
        (_, Some(Misdirection { signer, .. })) => {
            phrase!("signed-for-another-form", form = &form.name, signer)
        }
        (_, None) => phrase!("not-signed-for-form", form = &form.name),
    }
}

/// Does not leave this to a server, since none may be running.
async fn screen(store: &Store, config: &Config, lead: &NewLead) -> Result<Outcome> {
    if !lead.deliver_to.contains(&Name::undecided()) {
        return Ok(Outcome::Lead);
    }
    let Some(form) = config.form_under(&lead.form, lead.client.as_ref()) else {
        return Ok(Outcome::FormTaken);
    };
    if form.ability != Ability::Delivers {
        return Ok(Outcome::Undecided);
    }
    let stored = store.leads_with_id(&lead.id, Some(&form.name)).await?;
    let Some(number) = stored.first().map(|stored| stored.number) else {
        return Ok(Outcome::Lead);
    };
    screening::decide(store, form, config, stored).await?;
    let deliveries = store.deliveries_of(&[number]).await?;
    let is_held = deliveries.iter().any(|one| one.state == State::Held);
    Ok(if is_held {
        Outcome::Held
    } else {
        Outcome::Lead
    })
}
