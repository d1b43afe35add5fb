//! The problems of leads that were refused, missed, skipped by all, or never came.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::config::Config;
use crate::problem::{Finding, Kind, Part, Problem};
use crate::setup::Setup;
use crate::store::{KeptGroup, Loss, Store};
use crate::support::name::Name;
use crate::support::units::elapsed;

/// The warning comes this long before a kept request expires, or half its life if that is less.
const WARN_AHEAD: Duration = Duration::from_hours(48);

pub async fn find_kept(store: &Store, config: &Config, now: Timestamp) -> Result<Vec<Problem>> {
    let expiring_before = |life: Duration| now - (life - WARN_AHEAD.min(life / 2));
    let old_before = config.keep_rejected().map(expiring_before);
    Ok(kept(&store.kept_groups(old_before).await?, config))
}

/// All but the kept requests.
pub async fn find(store: &Store, setup: &Setup, now: Timestamp) -> Result<Vec<Problem>> {
    let config = &setup.config;
    let mut problems = Vec::new();
    let problem = |kind, part: Part, loss: &Loss| {
        let part = part.count(loss.count).during(loss.since, loss.until);
        Problem::new(kind, config.form_name(&loss.form), part)
    };
    for loss in &store.missed().await? {
        problems.push(problem(
            Kind::RequestsRefused,
            Part::new(Finding::Missed),
            loss,
        ));
    }
    for loss in &store.unrouted().await? {
        if !setup.may_skip_all(&loss.form) {
            problems.push(problem(
                Kind::LeadUnrouted,
                Part::new(Finding::Unrouted),
                loss,
            ));
        }
    }
    problems.extend(silent(store, config, now).await?);
    Ok(problems)
}

fn kept(groups: &[KeptGroup], config: &Config) -> Vec<Problem> {
    let mut by_form: BTreeMap<String, Vec<Part>> = BTreeMap::new();
    let mut expiring: BTreeMap<String, Part> = BTreeMap::new();
    for group in groups {
        let form = config.bucket(&group.form).to_string();
        let finding = match group.misdirection.clone() {
            Some(misdirection) => Finding::MisdirectedKept(group.reason, misdirection),
            None => Finding::of_kept(group.reason, group.verified),
        };
        let parts = by_form.entry(form.clone()).or_default();
        match parts.iter_mut().find(|part| part.finding == finding) {
            Some(part) => part.count += group.count,
            None => parts.push(Part::new(finding).count(group.count)),
        }
        if let Some(life) = config.keep_rejected().filter(|_| group.old > 0) {
            let expires = group.oldest + life;
            let part = expiring
                .entry(form)
                .or_insert_with(|| Part::new(Finding::Expiring).during(expires, expires));
            part.count += group.old;
            part.until = part.until.min(Some(expires));
        }
    }
    let mut problems = Vec::new();
    for (form, parts) in by_form {
        for part in parts {
            let signer = match &part.finding {
                Finding::MisdirectedKept(_, found) => Some(found.signer.clone()),
                _ => None,
            };
            let mut problem = Problem::new(Kind::RequestsRefused, &form, part);
            // They are the leads of the form whose secret signed them.
            problem.forms.extend(signer.or_else(|| {
                Name::new(&form)
                    .placeholder()
                    .is_none()
                    .then(|| form.clone())
            }));
            problems.push(problem);
        }
    }
    for (form, part) in expiring {
        problems.push(Problem::new(Kind::RejectedExpiring, form, part));
    }
    problems
}

async fn silent(store: &Store, config: &Config, now: Timestamp) -> Result<Vec<Problem>> {
    let forms = config.forms.values();
    let watched = forms.filter(|form| form.expect_every.is_some());
    let watched: Vec<&Name> = watched.map(|form| &form.name).collect();
    let mut problems = Vec::new();
    for heard in store.last_heard(&watched).await? {
        if let Some(form) = config.forms.get(&heard.form)
            && let Some(since) = heard.silent_since()
            && Some(elapsed(since, now)) > form.expect_every
        {
            problems.push(Problem::new(
                Kind::FormSilent,
                &form.name,
                Part::new(Finding::Silent).during(since, now),
            ));
        }
    }
    Ok(problems)
}
