//! Turning a damaged SQLite file into a sound one, with every row that can still be read.
//!
//! The rows are copied in the file's own format, whatever its tables and columns are. Only after the
//! migration is it judged what they lack.

mod mend;
mod scan;

use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::ops::RangeInclusive;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rusqlite::Connection;
use tokio::task::spawn_blocking;

use self::scan::{copy_from_index, copy_table, is_damage};
use crate::config::Location;
use crate::problem::uptime::Span;
use crate::store::Store;
use crate::store::migrations::create_sqlite;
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

/// A file that was rebuilt, and waits for its migration.
pub struct Salvaged {
    path: PathBuf,
    /// For each table that lost rows, the ranges of keys that they were in.
    gaps: HashMap<String, Vec<RangeInclusive<i64>>>,
    /// An index has made up for all the deliveries that were lost.
    has_all_deliveries: bool,
    /// What the index by time knows of the stored leads. `None` if it is damaged too.
    indexed_leads: Option<Vec<mend::IndexedLead>>,
}

impl Salvaged {
    /// Replaces a damaged file, which nothing may have open. `None` if it is sound. An error calls the
    /// file "it".
    pub async fn from_file(path: &Path) -> Result<Option<Self>> {
        let damaged = path.to_owned();
        let Some(version) = spawn_blocking(move || version_if_damaged(&damaged)).await?? else {
            return Ok(None);
        };
        // It is in the same private folder, which goes as a whole.
        let rebuilt = path.with_added_extension("salvaged");
        let mut private = OpenOptions::new();
        private.write(true).create(true).truncate(true).mode(0o600);
        private.open(&rebuilt)?;
        create_sqlite(&Store::new(&Location::Sqlite(rebuilt.clone()))?, version).await?;
        let path = path.to_owned();
        spawn_blocking(move || Self::rebuild(path, &rebuilt).map(Some)).await?
    }

    fn rebuild(path: PathBuf, rebuilt: &Path) -> Result<Self> {
        let damaged = open_damaged(&path)?;
        damaged.execute_batch("BEGIN")?;
        let sound = Connection::open(rebuilt)?;
        sound.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN")?;
        let mut gaps = HashMap::new();
        for table in table_names(&sound)? {
            let its_gaps = copy_table(&damaged, &sound, &table)?;
            if !its_gaps.is_empty() {
                gaps.insert(table, its_gaps);
            }
        }
        let has_all_deliveries = !gaps.contains_key("deliveries")
            || copy_from_index(&damaged, &sound, "deliveries", "deliveries_by_state")?;
        let indexed_leads = mend::indexed_leads(&damaged, &sound)?;
        sound.execute_batch("COMMIT")?;
        drop((damaged, sound));
        fs::rename(rebuilt, &path)?;
        Ok(Self {
            path,
            gaps,
            has_all_deliveries,
            indexed_leads,
        })
    }

    /// Comes after the migration.
    pub async fn mend(self) -> Result<Damage> {
        Ok(spawn_blocking(move || mend::mend(self)).await??)
    }
}

/// With `writable_schema`, SQLite uses as much of the schema as it can read.
fn open_damaged(path: &Path) -> rusqlite::Result<Connection> {
    let damaged = Connection::open(path)?;
    damaged.execute_batch("PRAGMA writable_schema = ON")?;
    Ok(damaged)
}

/// The format of a damaged file. `None` if it is sound.
fn version_if_damaged(path: &Path) -> Result<Option<i64>> {
    let is_sound = is_sound(&open_damaged(path)?)?;
    // Only now, since closing has folded any log into the file.
    ensure!(!is_cut_off(path)?, phrase!("salvage-cut-off"));
    if is_sound {
        return Ok(None);
    }
    let damaged = open_damaged(path)?;
    let has = |table| damaged.prepare(&format!("SELECT * FROM {table}")).is_ok();
    ensure!(has("leads"), phrase!("salvage-no-store"));
    let version = "SELECT MAX(version) FROM schema_versions";
    let stated = damaged.query_one(version, [], |row| row.get(0)).ok();
    // Each format up to 3 only added to the one before, so 3 has room for the rows of any of them.
    Ok(stated.or(Some(if has("bodies") { 4 } else { 3 })))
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

fn table_names(file: &Connection) -> rusqlite::Result<Vec<String>> {
    let query = "SELECT name FROM sqlite_schema
                 WHERE type = 'table' AND name NOT IN ('schema_versions', 'sqlite_sequence')";
    let mut query = file.prepare(query)?;
    query.query_map([], |row| row.get(0))?.collect()
}
