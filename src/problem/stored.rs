//! A part of a problem as it is stored, in a row or in the log of alerts.
//!
//! Version 0.2 reads and writes all of it but `finding`, and goes by `code` and `detail`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Finding, Part};

#[derive(Serialize, Deserialize)]
pub struct StoredPart {
    pub code: String,
    pub count: i64,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// In English.
    pub detail: String,
    pub is_loss: bool,
    /// As JSON of its own, so that one from a newer version spoils nothing around it.
    pub finding: Option<String>,
}

fn english_detail(finding: &Finding) -> String {
    let detail = finding.detail();
    detail.map(|detail| detail.to_string()).unwrap_or_default()
}

impl From<Part> for StoredPart {
    fn from(part: Part) -> Self {
        Self {
            code: part.finding.code(),
            count: part.count,
            since: part.since,
            until: part.until,
            detail: english_detail(&part.finding),
            is_loss: part.is_loss,
            finding: serde_json::to_string(&part.finding).ok(),
        }
    }
}

impl From<StoredPart> for Part {
    fn from(stored: StoredPart) -> Self {
        let json = stored.finding.unwrap_or_default();
        let finding = serde_json::from_str(&json).ok();
        // Version 0.2 may have updated `detail` since.
        let finding = finding.filter(|finding| english_detail(finding) == stored.detail);
        Self {
            finding: finding.unwrap_or_else(|| from_code(stored.code, stored.detail)),
            count: stored.count,
            since: stored.since,
            until: stored.until,
            is_loss: stored.is_loss,
        }
    }
}

/// The findings of version 0.2 whose `code` or `detail` is more than words.
fn from_code(code: String, detail: String) -> Finding {
    let (id, case) = code.split_once(':').unwrap_or((&code, ""));
    match (id, case.parse()) {
        ("refused-kept", Ok(reason)) => Finding::RefusedKept(reason),
        ("refused-kept", Err(_)) if case == "stale_but_signed" => Finding::StaleKept,
        ("refused-lost", Ok(reason)) => Finding::RefusedLost(reason),
        ("recipient-refused", _) => Finding::RecipientRefused { recipient: detail },
        ("rotation", _) => Finding::Rotation {
            secrets_mark: detail,
        },
        _ => Finding::Foreign { code, detail },
    }
}
