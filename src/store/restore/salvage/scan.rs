//! Copying every row of a damaged table that SQLite can still reach.
//!
//! A scan ends at the first bad page. So later keys are tried until one can be found again, and
//! from there the table is read back to the bad page, and onwards.

use std::ops::RangeInclusive;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, Params, Result, Row, Statement};

/// The step between tries is this fraction of the way from the last row. That finds a single good
/// page between two bad ones, and still covers all keys in about 10,000 tries.
const STEP_DIVISOR: u64 = 256;

const EVERY_KEY: RangeInclusive<i64> = i64::MIN..=i64::MAX;

struct Column {
    name: String,
    declared_type: String,
    is_required: bool,
}

impl Column {
    /// Empty if there is no such table.
    fn all_of(file: &Connection, table: &str) -> Result<Vec<Self>> {
        let query = "SELECT name, type, \"notnull\" FROM pragma_table_info(?1)";
        let mut columns = Vec::new();
        each_row(&mut file.prepare(query)?, [table], |row| {
            columns.push(Self {
                name: row.get(0)?,
                declared_type: row.get(1)?,
                is_required: row.get(2)?,
            });
            Ok(true)
        })?;
        Ok(columns)
    }

    /// SQLite has no checksums, so this is often all that gives a garbled row away.
    fn admits(&self, value: ValueRef<'_>) -> bool {
        match (value, self.declared_type.as_str()) {
            (ValueRef::Null, _) => !self.is_required,
            (ValueRef::Text(text), "TEXT") => str::from_utf8(text).is_ok(),
            (ValueRef::Integer(_), "INTEGER" | "BIGINT") | (ValueRef::Blob(_), "BLOB") => true,
            _ => false,
        }
    }
}

/// Goes on while `visit` returns true. Returns false if it was damage that ended the rows.
pub fn each_row(
    query: &mut Statement<'_>,
    arguments: impl Params,
    mut visit: impl FnMut(&Row<'_>) -> Result<bool>,
) -> Result<bool> {
    let mut rows = query.query(arguments)?;
    loop {
        match rows.next() {
            Ok(Some(row)) if visit(row)? => {}
            Ok(_) => return Ok(true),
            Err(error) if is_damage(&error) => return Ok(false),
            Err(error) => return Err(error),
        }
    }
}

/// A garbled length can also be too big.
pub fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::TooBig)
    )
}

/// Returns the ranges of keys in which rows may be missing. The key is the rowid or, in a table
/// without one, the lead's number.
pub fn copy_table(
    damaged: &Connection,
    sound: &Connection,
    table: &str,
) -> Result<Vec<RangeInclusive<i64>>> {
    let known = Column::all_of(damaged, table)?;
    let mut columns = Column::all_of(sound, table)?;
    columns.retain(|column| known.iter().any(|other| other.name == column.name));
    if columns.is_empty() {
        return Ok(vec![EVERY_KEY]);
    }
    let key = "SELECT iif(wr, (SELECT name FROM pragma_table_info(?1) WHERE pk = 1), 'rowid')
               FROM pragma_table_list(?1)";
    let key: String = sound.query_one(key, [table], |row| row.get(0))?;
    let (select, insert) = copying(table, &columns);
    let select = format!("{select}, {key} FROM {table} NOT INDEXED WHERE {key}");

    let mut onwards = damaged.prepare(&format!("{select} >= ?1 ORDER BY {key}"))?;
    let mut back = damaged.prepare(&format!("{select} < ?1 ORDER BY {key} DESC"))?;
    let empty = sound.prepare(&format!("DELETE FROM {table}"))?;
    let mut copier = Copier::new(columns, Some(empty), sound.prepare(&insert)?);
    let mut from = i64::MIN;
    loop {
        let before = copier.last;
        let is_whole = copier.read_onwards(&mut onwards, from)?;
        if from > i64::MIN && (is_whole || copier.last != before) {
            copier.read_back(&mut back, from, before.unwrap_or(i64::MIN))?;
        }
        if is_whole {
            break;
        }
        copier.is_broken = true;
        // Keys count up from 0.
        let last = copier.last.unwrap_or(0);
        from = from.max(last);
        match from.checked_add_unsigned(1 + from.abs_diff(last) / STEP_DIVISOR) {
            Some(next) => from = next,
            None => break,
        }
    }
    copier.note_key(i64::MAX);
    Ok(copier.gaps)
}

/// Adds the rows that the table's own pages have lost, with those of their columns that the index has.
/// Returns whether all of the index could be read.
pub fn copy_from_index(
    damaged: &Connection,
    sound: &Connection,
    table: &str,
    index: &str,
) -> Result<bool> {
    let mut indexed = sound.prepare("SELECT name FROM pragma_index_info(?1)")?;
    let indexed: Vec<String> = indexed
        .query_map([index], |row| row.get(0))?
        .collect::<Result<_>>()?;
    let mut columns = Column::all_of(sound, table)?;
    columns.retain(|column| indexed.contains(&column.name));
    let (select, insert) = copying(table, &columns);
    // It fails if the index's own description was on a bad page.
    let Ok(mut select) = damaged.prepare(&format!("{select} FROM {table} INDEXED BY {index}"))
    else {
        return Ok(false);
    };
    let mut copier = Copier::new(columns, None, sound.prepare(&insert)?);
    let mut is_garbled = false;
    let has_ended = each_row(&mut select, [], |row| {
        if copier.is_sound(row)? {
            copier.copy(row)?;
        } else {
            is_garbled = true;
        }
        Ok(true)
    })?;
    Ok(has_ended && !is_garbled)
}

/// The start of a query for these columns, and a statement that inserts them.
fn copying(table: &str, columns: &[Column]) -> (String, String) {
    let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    let names = names.join(", ");
    let places = vec!["?"; columns.len()].join(", ");
    let insert = format!("INSERT OR IGNORE INTO {table} ({names}) VALUES ({places})");
    (format!("SELECT {names}"), insert)
}

struct Copier<'a> {
    columns: Vec<Column>,
    empty: Option<Statement<'a>>,
    insert: Statement<'a>,
    /// The key of the last row that was read onwards.
    last: Option<i64>,
    /// Whether something was passed over since then.
    is_broken: bool,
    gaps: Vec<RangeInclusive<i64>>,
}

impl<'a> Copier<'a> {
    fn new(columns: Vec<Column>, empty: Option<Statement<'a>>, insert: Statement<'a>) -> Self {
        Self {
            columns,
            empty,
            insert,
            last: None,
            is_broken: false,
            gaps: Vec::new(),
        }
    }

    /// Returns whether it reached the table's end.
    fn read_onwards(&mut self, query: &mut Statement<'_>, from: i64) -> Result<bool> {
        let mut is_misled = false;
        let has_ended = each_row(query, [from], |row| {
            match self.key_if_sound(row)? {
                Some(key) if key < from => is_misled = true,
                Some(key) => {
                    self.copy(row)?;
                    self.note_key(key);
                }
                None => self.is_broken = true,
            }
            Ok(!is_misled)
        })?;
        Ok(has_ended && !is_misled)
    }

    fn read_back(&mut self, query: &mut Statement<'_>, from: i64, down_to: i64) -> Result<()> {
        each_row(query, [from], |row| match self.key_if_sound(row)? {
            Some(key) if key < down_to => Ok(false),
            Some(_) => self.copy(row).map(|()| true),
            None => Ok(true),
        })
        .map(drop)
    }

    fn is_sound(&self, row: &Row<'_>) -> Result<bool> {
        for (index, column) in self.columns.iter().enumerate() {
            if !column.admits(row.get_ref(index)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn key_if_sound(&self, row: &Row<'_>) -> Result<Option<i64>> {
        let is_sound = self.is_sound(row)?;
        Ok(row.get(self.columns.len()).ok().filter(|_| is_sound))
    }

    fn copy(&mut self, row: &Row<'_>) -> Result<()> {
        // The row that a new store begins with gives way.
        if let Some(mut empty) = self.empty.take() {
            empty.execute([])?;
        }
        for index in 0..self.columns.len() {
            let value = row.get_ref(index)?;
            self.insert.raw_bind_parameter(index + 1, value)?;
        }
        self.insert.raw_execute().map(drop)
    }

    fn note_key(&mut self, key: i64) {
        let last = self.last.unwrap_or(i64::MIN);
        if key < last {
            // A page is in another's place, and nothing tells whose.
            self.gaps = vec![EVERY_KEY];
        } else if self.is_broken {
            self.gaps.push(last..=key);
        }
        self.last = Some(key);
        self.is_broken = false;
    }
}
