//! Turning a damaged SQLite file into a sound one, with every row that can still be read.

mod queue;
mod scan;

use std::fs::{self, File, OpenOptions};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::Connection;

use self::scan::{copy_table, each_row, is_damage};
use crate::lead::peek_id;
use crate::problem::uptime::Span;
use crate::store::db::schema::sqlite_script;
use crate::words::phrase;

/// What a damaged file did not give.
pub struct Damage {
    /// The tables that lost rows. There are none if only an index or a free page was bad.
    pub tables: Vec<String>,
    /// `None` if there are none, or if no index could tell.
    pub lost_leads: Option<LostLeads>,
    /// The leads that are held because their deliveries are not known.
    pub held: usize,
}

impl Damage {
    pub fn has_lost(&self, table: &str) -> bool {
        self.tables.iter().any(|lost| lost == table)
    }
}

pub struct LostLeads {
    pub count: u64,
    pub received: Span,
}

/// Replaces a damaged `scratch` file, which nothing may have open. `None` if it is sound. An error
/// calls the file "it".
pub async fn salvage(scratch: &Path) -> Result<Option<Damage>> {
    let scratch = scratch.to_owned();
    tokio::task::spawn_blocking(move || replace_if_damaged(&scratch)).await?
}

fn replace_if_damaged(path: &Path) -> Result<Option<Damage>> {
    let damaged = Connection::open(path)?;
    // With this, SQLite uses as much of the schema as it can read.
    damaged.execute_batch("PRAGMA writable_schema = ON")?;
    let is_sound = is_sound(&damaged)?;
    drop(damaged);
    // Only now, since closing has folded any log into the file.
    ensure!(!is_cut_off(path)?, phrase!("salvage-cut-off"));
    if is_sound {
        return Ok(None);
    }
    let rebuilt = path.with_added_extension("salvaged");
    let mut private = OpenOptions::new();
    private.write(true).create(true).truncate(true).mode(0o600);
    private.open(&rebuilt)?;
    let damage = rebuild(path, &rebuilt).inspect_err(|_| drop(fs::remove_file(&rebuilt)))?;
    fs::rename(rebuilt, path)?;
    Ok(Some(damage))
}

/// Not `quick_check`, which does not notice an index that hides rows.
fn is_sound(file: &Connection) -> rusqlite::Result<bool> {
    match file.query_row("PRAGMA integrity_check(1)", [], |row| {
        row.get::<_, String>(0)
    }) {
        Err(error) if is_damage(&error) => Ok(false),
        verdict => Ok(verdict? == "ok"),
    }
}

/// The header has the size of a page at 16, where 1 means 65,536, and their number at 28.
fn is_cut_off(path: &Path) -> Result<bool> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length < 100 {
        return Ok(true);
    }
    let mut page_size = [0; 2];
    let mut pages = [0; 4];
    file.read_exact_at(&mut page_size, 16)?;
    file.read_exact_at(&mut pages, 28)?;
    let page_size = match u16::from_be_bytes(page_size) {
        1 => 1 << 16,
        size => u64::from(size),
    };
    Ok(length < page_size * u64::from(u32::from_be_bytes(pages)))
}

fn rebuild(from: &Path, to: &Path) -> Result<Damage> {
    let damaged = Connection::open(from)?;
    damaged.execute_batch("PRAGMA writable_schema = ON; BEGIN")?;
    let has_leads = damaged.prepare("SELECT form, id, body FROM leads").is_ok();
    ensure!(has_leads, phrase!("salvage-no-store"));
    let version = "SELECT MAX(version) FROM schema_versions";
    let version = damaged.query_one(version, [], |row| row.get(0)).ok();

    let sound = Connection::open(to)?;
    sound.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN")?;
    sound.execute_batch(&sqlite_script(version)?)?;
    let mut tables = Vec::new();
    let mut delivery_gaps = Vec::new();
    let mut lost_leads = None;
    for table in table_names(&sound)? {
        let gaps = copy_table(&damaged, &sound, &table)?;
        let mut is_whole = gaps.is_empty();
        if table == "leads" {
            let garbled = remove_garbled_leads(&sound)?;
            lost_leads = find_lost_leads(&damaged, &sound)?;
            is_whole &= garbled == 0 && lost_leads.is_none();
        }
        if !is_whole {
            tables.push(table.clone());
        }
        if table == "deliveries" {
            delivery_gaps = gaps;
        }
    }
    let held = queue::complete(&damaged, &sound, &delivery_gaps)?;
    for table in ["deliveries", "attempts"] {
        let orphans = format!(
            "DELETE FROM {table}
             WHERE NOT EXISTS (SELECT 1 FROM leads WHERE leads.number = lead AND body IS NOT NULL)"
        );
        sound.execute(&orphans, [])?;
    }
    sound.execute_batch("COMMIT")?;
    Ok(Damage {
        tables,
        lost_leads,
        held,
    })
}

fn table_names(file: &Connection) -> rusqlite::Result<Vec<String>> {
    let query = "SELECT name FROM sqlite_schema
                 WHERE type = 'table' AND name NOT IN ('schema_versions', 'sqlite_sequence')";
    let mut query = file.prepare(query)?;
    query.query_map([], |row| row.get(0))?.collect()
}

/// Such a row would keep a backup's whole one out. One that lost its body would even erase it.
fn remove_garbled_leads(sound: &Connection) -> rusqlite::Result<usize> {
    let mut leads = sound.prepare("SELECT number, search IS NULL, body FROM leads")?;
    let mut garbled: Vec<i64> = Vec::new();
    each_row(&mut leads, [], |row| {
        let is_whole = match row.get_ref(2)?.as_blob_or_null()? {
            Some(body) => peek_id(body).is_some(),
            None => row.get(1)?,
        };
        if !is_whole {
            garbled.push(row.get(0)?);
        }
        Ok(true)
    })?;
    for number in &garbled {
        sound.execute("DELETE FROM leads WHERE number = ?1", [number])?;
    }
    Ok(garbled.len())
}

/// The index by time still lists the leads whose own page is bad.
fn find_lost_leads(
    damaged: &Connection,
    sound: &Connection,
) -> rusqlite::Result<Option<LostLeads>> {
    let indexed = "SELECT number, received_at FROM leads INDEXED BY leads_by_time
                   WHERE body IS NOT NULL";
    let Ok(mut indexed) = damaged.prepare(indexed) else {
        return Ok(None);
    };
    let mut saved = sound.prepare("SELECT 1 FROM leads WHERE number = ?1")?;
    let mut lost: Option<LostLeads> = None;
    let mut is_garbled = false;
    let has_ended = each_row(&mut indexed, [], |row| {
        let number: Option<i64> = row.get(0).ok();
        let at = row.get(1).ok();
        let at = at.and_then(|at| Timestamp::from_millisecond(at).ok());
        let Some((number, at)) = number.zip(at) else {
            is_garbled = true;
            return Ok(false);
        };
        if !saved.exists([number])? {
            let received = Span {
                since: at,
                until: at,
            };
            let lost = lost.get_or_insert(LostLeads { count: 0, received });
            lost.count += 1;
            lost.received.until = at;
        }
        Ok(true)
    })?;
    Ok(lost.filter(|_| has_ended && !is_garbled))
}
