//! Making a salvaged store consistent, so that no lead is left without its deliveries unseen.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use rusqlite::{Connection, Result, params};

use super::scan::each_row;
use super::{Damage, LostLeads, Salvaged};
use crate::lead::peek_id;
use crate::problem::uptime::Span;
use crate::store::Hold;
use crate::store::leads::IS_STORED;
use crate::support::name::Name;

pub struct IndexedLead {
    number: i64,
    received_at: Timestamp,
}

/// The index by time still lists the leads whose own page is bad. They come oldest first.
pub fn indexed_leads(damaged: &Connection, sound: &Connection) -> Result<Option<Vec<IndexedLead>>> {
    // SQLite reads a partial index only for a query that repeats its condition.
    let definition = "SELECT sql FROM sqlite_schema WHERE name = 'leads_by_time'";
    let definition: String = sound.query_one(definition, [], |row| row.get(0))?;
    let condition = definition.rsplit(" WHERE ").next().unwrap_or_default();
    let query =
        format!("SELECT number, received_at FROM leads INDEXED BY leads_by_time WHERE {condition}");
    let Ok(mut query) = damaged.prepare(&query) else {
        return Ok(None);
    };
    let mut leads = Vec::new();
    let mut is_garbled = false;
    let has_ended = each_row(&mut query, [], |row| {
        let at = row
            .get(1)
            .ok()
            .and_then(|at| Timestamp::from_millisecond(at).ok());
        match row.get(0).ok().zip(at) {
            Some((number, received_at)) => leads.push(IndexedLead {
                number,
                received_at,
            }),
            None => is_garbled = true,
        }
        Ok(!is_garbled)
    })?;
    Ok((has_ended && !is_garbled).then_some(leads))
}

pub fn mend(salvaged: Salvaged) -> Result<Damage> {
    let store = Connection::open(&salvaged.path)?;
    store.execute_batch("PRAGMA synchronous = OFF; BEGIN")?;
    let garbled = remove_garbled_leads(&store)?;
    let lost_leads = find_lost_leads(&store, salvaged.indexed_leads.unwrap_or_default())?;
    let mut held = 0;
    if !salvaged.has_all_deliveries {
        for gap in salvaged.gaps.get("deliveries").into_iter().flatten() {
            held += hold(&store, gap)?;
        }
    }
    for table in ["bodies", "deliveries", "attempts"] {
        let orphans = format!(
            "DELETE FROM {table}
             WHERE NOT EXISTS (SELECT 1 FROM leads WHERE leads.number = lead AND {IS_STORED})"
        );
        store.execute(&orphans, [])?;
    }
    // The next attempt takes its number from this count.
    let count_attempts = "UPDATE deliveries SET attempts = tried.last
         FROM (SELECT lead, destination, MAX(number) AS last FROM attempts GROUP BY 1, 2) AS tried
         WHERE (tried.lead, tried.destination) = (deliveries.lead, deliveries.destination)
             AND attempts < tried.last";
    store.execute(count_attempts, [])?;
    let add_origins = format!(
        "INSERT OR IGNORE INTO origins (form, client, heard_at)
         SELECT form, COALESCE(client, ''), MIN(received_at) FROM leads WHERE {IS_STORED} GROUP BY 1, 2"
    );
    store.execute(&add_origins, [])?;
    store.execute_batch("COMMIT")?;

    let mut tables: Vec<String> = salvaged.gaps.into_keys().collect();
    if garbled > 0 || lost_leads.is_some() {
        tables.push("leads".into());
    }
    tables.sort();
    tables.dedup();
    Ok(Damage {
        tables,
        lost_leads,
        held,
    })
}

/// Such a row would keep a backup's whole one out.
fn remove_garbled_leads(store: &Connection) -> Result<usize> {
    let query = format!(
        "SELECT number, {IS_STORED}, body FROM leads LEFT JOIN bodies ON lead = number
         WHERE state NOT IN ('expired', 'erased')"
    );
    let mut garbled: Vec<i64> = Vec::new();
    each_row(&mut store.prepare(&query)?, [], |row| {
        let has_id = row
            .get_ref(2)?
            .as_blob_or_null()?
            .and_then(peek_id)
            .is_some();
        if !(has_id && row.get(1)?) {
            garbled.push(row.get(0)?);
        }
        Ok(true)
    })?;
    for number in &garbled {
        store.execute("DELETE FROM leads WHERE number = ?1", [number])?;
    }
    Ok(garbled.len())
}

fn find_lost_leads(store: &Connection, indexed: Vec<IndexedLead>) -> Result<Option<LostLeads>> {
    let mut saved = store.prepare("SELECT 1 FROM leads WHERE number = ?1")?;
    let mut lost: Option<LostLeads> = None;
    for IndexedLead {
        number,
        received_at,
    } in indexed
    {
        if !saved.exists([number])? {
            let received = Span {
                since: received_at,
                until: received_at,
            };
            let lost = lost.get_or_insert(LostLeads { count: 0, received });
            lost.count += 1;
            lost.received.until = received_at;
        }
    }
    Ok(lost)
}

/// A lead in this gap may have been cancelled or held as junk, so a person decides. Once it is released,
/// it is screened anew and gets the deliveries that it lacks. Returns how many leads it holds.
fn hold(store: &Connection, gap: &RangeInclusive<i64>) -> Result<usize> {
    let add =
        "INSERT OR IGNORE INTO deliveries (lead, destination, form, client, state, queued_at,";
    // A delivery that its attempts show to have ended well is not sent again.
    let ended = format!(
        "{add} ended_at) SELECT lead, destination, form, client, outcome, at, at
         FROM attempts JOIN leads ON leads.number = lead
         WHERE outcome IN ('delivered', 'skipped') AND lead BETWEEN ?1 AND ?2 ORDER BY outcome"
    );
    store.execute(&ended, [gap.start(), gap.end()])?;
    let undecided = format!(
        "{add} error) SELECT number, ?3, form, client, 'held', received_at, ?4 FROM leads
         WHERE {IS_STORED} AND number BETWEEN ?1 AND ?2"
    );
    let why = serde_json::json!(Hold::Damage.phrase()).to_string();
    store.execute(
        &undecided,
        params![gap.start(), gap.end(), Name::undecided().key(), why],
    )?;
    let hold = format!(
        "UPDATE leads SET state = 'held', hold = 'damage', decided_at = received_at
         WHERE {IS_STORED} AND number BETWEEN ?1 AND ?2"
    );
    store.execute(&hold, [gap.start(), gap.end()])
}
