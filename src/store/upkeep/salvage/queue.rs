//! Making up for deliveries that were on a bad page, so that no lead is left without them unseen.

use std::ops::RangeInclusive;

use rusqlite::{Connection, Result, Row, params};

use super::scan::each_row;
use crate::store::{AttemptOutcome, Hold, State};
use crate::support::name::Name;

const ADD: &str = "INSERT OR IGNORE INTO deliveries (lead, destination, state, due_at, queued_at)";

/// `gaps` are the numbers of the leads that may lack a delivery. Returns how many leads it holds.
pub fn complete(
    damaged: &Connection,
    sound: &Connection,
    gaps: &[RangeInclusive<i64>],
) -> Result<usize> {
    let mut held = 0;
    if !gaps.is_empty() && !add_from_index(damaged, sound)? {
        for gap in gaps {
            add_from_attempts(sound, gap)?;
            held += hold(sound, gap)?;
        }
    }
    // The next attempt takes its number from this count.
    let count_attempts = "UPDATE deliveries SET attempts = tried.last
         FROM (SELECT lead, destination, MAX(number) AS last FROM attempts GROUP BY 1, 2) AS tried
         WHERE (tried.lead, tried.destination) = (deliveries.lead, deliveries.destination)
             AND attempts < tried.last";
    sound.execute(count_attempts, [])?;
    Ok(held)
}

/// The queue's index has every delivery's state. Returns whether all of it could be read.
fn add_from_index(damaged: &Connection, sound: &Connection) -> Result<bool> {
    let indexed = "SELECT lead, destination, state, due_at, queued_at
                   FROM deliveries INDEXED BY deliveries_by_state";
    // It fails if the index's own description was on a bad page.
    let Ok(mut indexed) = damaged.prepare(indexed) else {
        return Ok(false);
    };
    let mut add = sound.prepare(&format!("{ADD} VALUES (?1, ?2, ?3, ?4, ?5)"))?;
    let mut is_garbled = false;
    let has_ended = each_row(&mut indexed, [], |row| {
        match Indexed::read(row) {
            Some(delivery) => {
                add.execute(params![
                    delivery.lead,
                    delivery.destination,
                    delivery.state.as_str(),
                    delivery.due_at,
                    delivery.queued_at,
                ])?;
            }
            None => is_garbled = true,
        }
        Ok(true)
    })?;
    Ok(has_ended && !is_garbled)
}

struct Indexed {
    lead: i64,
    destination: String,
    state: State,
    due_at: i64,
    queued_at: i64,
}

impl Indexed {
    fn read(row: &Row<'_>) -> Option<Self> {
        Some(Self {
            lead: row.get("lead").ok()?,
            destination: row.get("destination").ok()?,
            state: row.get::<_, String>("state").ok()?.parse().ok()?,
            due_at: row.get("due_at").ok()?,
            queued_at: row.get("queued_at").ok()?,
        })
    }
}

/// A delivery that its attempts show to have arrived is not sent again when the lead is released.
fn add_from_attempts(sound: &Connection, gap: &RangeInclusive<i64>) -> Result<()> {
    let add = format!(
        "{ADD} SELECT lead, destination, ?1, at, at FROM attempts
         WHERE outcome = ?2 AND lead BETWEEN ?3 AND ?4"
    );
    for outcome in [AttemptOutcome::Delivered, AttemptOutcome::Skipped] {
        let state = outcome.state().as_str();
        let arguments = params![state, outcome.as_str(), gap.start(), gap.end()];
        sound.execute(&add, arguments)?;
    }
    Ok(())
}

/// Such a lead may have been cancelled or held as junk, so a person decides. Once it is released,
/// it is screened anew and gets the deliveries that it lacks.
fn hold(sound: &Connection, gap: &RangeInclusive<i64>) -> Result<usize> {
    let hold = "INSERT OR IGNORE INTO deliveries (lead, destination, state, queued_at, error)
                SELECT number, ?1, ?2, received_at, ?3 FROM leads
                WHERE body IS NOT NULL AND number BETWEEN ?4 AND ?5";
    let undecided = Name::undecided();
    let arguments = params![
        undecided.key(),
        State::Held.as_str(),
        Hold::Damage.key(),
        gap.start(),
        gap.end(),
    ];
    sound.execute(hold, arguments)
}
