//! Reading the findings and the log of alerts that releases up to 0.3 stored, in the store and in
//! the spool.
//!
//! A finding had a code and an English detail. From 0.3 on the finding itself stood beside those, as a text.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::incident::{Event, Incident};
use super::ledger::{Case, Ledger, Outbox, Told};
use super::{Finding, Part, Problem};
use crate::words::Phrase;

#[derive(Default, Deserialize)]
#[serde(default)]
struct AlertLog {
    tallies: Vec<Told>,
    outboxes: BTreeMap<String, Outbox>,
    timeline: Timeline,
}

#[derive(Default, Deserialize)]
struct Timeline {
    standing: Vec<Entry>,
    ended: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    event: Event,
    subject: String,
    mark: Timestamp,
    since: Timestamp,
    until: Timestamp,
    count: i64,
}

impl From<Entry> for Incident {
    fn from(entry: Entry) -> Self {
        Self {
            since: entry.since,
            until: entry.until,
            count: entry.count,
            ..Self::new(entry.event, entry.subject, entry.mark)
        }
    }
}

/// A log that cannot be read gives an empty ledger: an alert too many is better than none.
pub fn ledger(mut log: Value, now: Timestamp) -> Ledger {
    upgrade_parts(&mut log);
    let log: AlertLog = serde_json::from_value(log).unwrap_or_default();
    let mut cases = Vec::new();
    for mut told in log.tallies {
        told.is_open = told.is_due;
        let incident = Incident::begin(&told.problem, now);
        cases.push(Case { incident, told });
    }
    for incident in log.timeline.standing.into_iter().map(Incident::from) {
        let Some(kind) = incident.problem_kind() else {
            continue;
        };
        let unknown = Part::new(Finding::Earlier(Phrase::verbatim("")));
        let problem = Problem::new(kind, &incident.subject, unknown);
        let known = cases.extract_if(.., |case| case.is_of(&problem)).next();
        let told = Told {
            is_open: true,
            ..known.map_or_else(|| Told::nothing(&problem), |case| case.told)
        };
        cases.push(Case { incident, told });
    }
    Ledger {
        cases,
        unrecorded: log.timeline.ended.into_iter().map(Into::into).collect(),
        outboxes: log.outboxes,
    }
}

/// Rewrites each part of a problem that is anywhere in `json`.
pub fn upgrade_parts(json: &mut Value) {
    if let (Some(code), Some(detail)) = (json["code"].as_str(), json["detail"].as_str()) {
        let finding = finding(code, detail, json["finding"].as_str());
        json["finding"] = json!(finding);
        return;
    }
    match json {
        Value::Array(items) => items.iter_mut().for_each(upgrade_parts),
        Value::Object(members) => members.values_mut().for_each(upgrade_parts),
        _ => {}
    }
}

pub fn finding(code: &str, detail: &str, stored: Option<&str>) -> Finding {
    if let Some(finding) = stored.and_then(|json| serde_json::from_str(json).ok()) {
        return finding;
    }
    let (id, case) = code.split_once(':').unwrap_or((code, ""));
    let quoted = Phrase::quotation(detail);
    match (id, case.parse()) {
        ("refused-kept", Ok(reason)) => Finding::RefusedKept(reason),
        ("refused-kept", Err(_)) => Finding::StaleKept,
        ("refused-lost", Ok(reason)) => Finding::RefusedLost(reason),
        ("recipient-refused", _) => Finding::RecipientRefused {
            recipient: detail.into(),
        },
        ("rotation", _) => Finding::Rotation {
            secrets_mark: detail.into(),
        },
        ("reload-failed", _) => Finding::ReloadFailed {
            replica: None,
            error: quoted,
        },
        ("store-damaged", _) => Finding::StoreDamaged(quoted),
        ("alerts-failing", _) => Finding::AlertsFailing(quoted),
        ("failed", _) => Finding::Failed(quoted),
        ("failing", _) => Finding::Failing(quoted),
        // The rest have no detail, and their codes are their names.
        _ => {
            serde_json::from_value(id.replace('-', "_").into()).unwrap_or(Finding::Earlier(quoted))
        }
    }
}
