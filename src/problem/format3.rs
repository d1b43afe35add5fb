//! Reading the findings that releases up to 0.3 stored, in the store and in the spool.
//!
//! They had a code and an English detail. From 0.3 on the finding itself stood beside those, as a text.

use serde_json::{Value, json};

use super::Finding;
use crate::words::Phrase;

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
