//! The steps of migration 4 that SQL cannot take.

use anyhow::Result;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::lead::Lead;
use crate::lead::search::Haystack;
use crate::problem::ledger::Ledger;
use crate::problem::{Finding, Kind, Part, Problem, format3};
use crate::store::db::driver::Connection;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;
use crate::store::ledger;
use crate::store::problems::upsert_part;
use crate::support::name::Name;

/// Each body may be as large as `max_body`.
const PAGE_ROWS: usize = 100;

pub async fn finish(connection: &mut Connection) -> Result<()> {
    fill_in_search(connection).await?;
    mark_tests(connection).await?;
    convert_problems(connection).await?;
    convert_alert_log(connection).await?;
    connection
        .script("DROP TABLE old_problems; DROP TABLE alert_book; DROP TABLE alerts")
        .await
}

struct Body {
    lead: i64,
    body: Vec<u8>,
}

from_row!(Body { lead, body });

async fn fill_in_search(connection: &mut Connection) -> Result<()> {
    let select = "SELECT lead, body FROM bodies WHERE lead > $1 AND search IS NULL
                  ORDER BY lead LIMIT $2";
    let mut after = 0;
    loop {
        let page: Vec<Body> = connection.fetch(sql!(select, after, PAGE_ROWS)).await?;
        let Some(last) = page.last() else {
            return Ok(());
        };
        after = last.lead;
        let rows = page.iter().map(|row| {
            let lead = Lead::salvage(Name::new(""), Timestamp::UNIX_EPOCH, &row.body);
            [row.lead.into(), Haystack::of(&lead).as_bytes().into()]
        });
        let update = sql!("WITH filled (number, text)")
            .nest(" AS ", sql!("").values(rows))
            .then(" UPDATE bodies SET search = text FROM filled WHERE lead = number");
        connection.run(update).await?;
    }
}

async fn mark_tests(connection: &mut Connection) -> Result<()> {
    let select = "SELECT lead, body FROM bodies WHERE lead > $1 AND instr(body, $2) > 0
                  ORDER BY lead LIMIT $3";
    let mut after = 0;
    loop {
        let page = sql!(select, after, &b"\"test\""[..], PAGE_ROWS);
        let mut page: Vec<Body> = connection.fetch(page).await?;
        let Some(last) = page.last() else {
            return Ok(());
        };
        after = last.lead;
        page.retain(|row| Lead::salvage(Name::new(""), Timestamp::UNIX_EPOCH, &row.body).is_test());
        if !page.is_empty() {
            let update = sql!("UPDATE leads SET is_test = 1 WHERE number IN ");
            connection
                .run(update.list(page.iter().map(|row| row.lead)))
                .await?;
        }
    }
}

struct OldProblem {
    kind: Kind,
    subject: String,
    code: String,
    detail: String,
    finding: Option<String>,
    count: i64,
    since: Option<Timestamp>,
    until: Option<Timestamp>,
}

from_row!(OldProblem {
    kind,
    subject,
    code,
    detail,
    finding,
    count,
    since,
    until
});

async fn convert_problems(connection: &mut Connection) -> Result<()> {
    let select = sql!("SELECT * FROM old_problems");
    for old in connection.fetch::<OldProblem>(select).await? {
        let finding = format3::finding(&old.code, &old.detail, old.finding.as_deref());
        let mut part = Part::new(finding).count(old.count);
        part.since = old.since;
        part.until = old.until;
        let problem = Problem::new(old.kind, old.subject, part);
        for part in &problem.parts {
            connection.run(upsert_part(&problem, part)).await?;
        }
    }
    Ok(())
}

/// Format 3 kept the log in two halves. Format 2 had only the first, and format 1 a table.
async fn convert_alert_log(connection: &mut Connection) -> Result<()> {
    let halves = "SELECT book FROM alert_book WHERE book IS NOT NULL
                  UNION ALL SELECT newer FROM alert_book WHERE newer IS NOT NULL";
    let halves: Vec<String> = connection.fetch(sql!(halves)).await?;
    let mut log = json!({"tallies": [], "outboxes": {}});
    if halves.is_empty() {
        log["tallies"] = told_by_format_1(connection).await?.into();
    }
    for half in halves {
        // A half that cannot be read is left out: an alert too many is better than none.
        if let Ok(half @ Value::Object(_)) = serde_json::from_str(&half) {
            merge(&mut log, half);
        }
    }
    let ledger = format3::ledger(log, Timestamp::now());
    for change in ledger::changes(&Ledger::default(), &ledger) {
        connection.run(change).await?;
    }
    Ok(())
}

fn merge(into: &mut Value, more: Value) {
    match (into, more) {
        (Value::Array(items), Value::Array(more)) => items.extend(more),
        (Value::Object(members), Value::Object(more)) => {
            for (key, value) in more {
                merge(members.entry(key).or_insert(Value::Null), value);
            }
        }
        (into, more) => *into = more,
    }
}

struct OldAlert {
    kind: Kind,
    subject: String,
    message: String,
}

from_row!(OldAlert {
    kind,
    subject,
    message
});

async fn told_by_format_1(connection: &mut Connection) -> Result<Vec<Value>> {
    let select = "SELECT kind, subject, message FROM alerts
                  WHERE raised_at IS NOT NULL AND sent_at > 0 AND unsent = 0";
    let mut told = Vec::new();
    for alert in connection.fetch::<OldAlert>(sql!(select)).await? {
        // The reason for a refusal was given in brackets.
        let reason = alert.message.split(['(', ')']).nth(1).unwrap_or_default();
        let code = match alert.kind {
            Kind::DeliveryFailed => "failed",
            Kind::DestinationFailing => "failing",
            Kind::DestinationRemoved => "removed",
            Kind::FormSilent => "silent",
            Kind::RequestsRefused => &format!("refused-kept:{reason}"),
            _ => "earlier",
        };
        let finding: Finding = format3::finding(code, &alert.message, None);
        told.push(json!({
            "problem": Problem::new(alert.kind, alert.subject, Part::new(finding)),
            "is_standing": true,
            "is_owed": false,
            "has_reached_someone": true,
            "awaits_recovery": alert.kind == Kind::DestinationFailing,
            "posted_at": [],
        }));
    }
    Ok(told)
}
