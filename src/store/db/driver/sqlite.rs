//! SQLite, through rusqlite.
//!
//! Its calls block, so each is normally handed to a thread that may. On a virtual machine that
//! hand-over can cost more than the statement, so the busiest writers run on [`own_thread`],
//! where the calls are made directly.

use std::cell::Cell;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use parking_lot::Mutex;
use rusqlite::types::ValueRef;
use rusqlite::{ErrorCode, OpenFlags};
use tokio::runtime::{self, Handle};

use super::CACHED_STATEMENTS;
use super::attachment::{self, Attachment};
use super::dialect::Dialect;
use crate::store::db::row::{Output, unexpected};
use crate::store::db::sql::Sql;
use crate::store::db::value::Value;
use crate::words::{Explain, StoreFault, phrase};

pub const DIALECT: Dialect = Dialect {
    has_one_writer: true,
    // Zeroing the pages of a dropped table would write them all to the log. A scrub follows anyway.
    begin_migration: "PRAGMA secure_delete = OFF",
    lock_leads: "SELECT 1",
    for_update: "",
    skip_locked: "",
};

/// Leads wait during a checkpoint, and one for 8,000 pages costs less than eight for the default 1,000.
const SETTINGS: &str = "PRAGMA synchronous = FULL;
                        PRAGMA secure_delete = ON;
                        PRAGMA temp_store = MEMORY;
                        PRAGMA wal_autocheckpoint = 8000;
                        PRAGMA journal_size_limit = 67108864";

/// Outlasts a server's longest batch many times over.
const LOCK_PATIENCE: Duration = Duration::from_secs(8);

thread_local! {
    static MAY_BLOCK: Cell<bool> = const { Cell::new(false) };
}

/// A runtime for tasks that do little but write to the store, and so would wait for it anyway.
pub fn own_thread(name: &str) -> io::Result<Handle> {
    let runtime = runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new()
        .name(name.into())
        .spawn(move || {
            MAY_BLOCK.set(true);
            runtime.block_on(std::future::pending::<()>());
        })?;
    Ok(handle)
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    Ok(if MAY_BLOCK.get() {
        work()
    } else {
        tokio::task::spawn_blocking(work).await?
    })
}

pub struct Target {
    path: PathBuf,
    /// A database in memory lives only while a connection to it does.
    in_memory: Option<Mutex<rusqlite::Connection>>,
    /// Only a server has one.
    attachment: Mutex<Option<Arc<Attachment>>>,
    lock_met_at: Arc<Mutex<Option<Instant>>>,
}

pub struct Connection {
    /// Empty while a call is on another thread, and for good if that call was abandoned.
    inner: Option<Box<Inner>>,
    lock_met_at: Arc<Mutex<Option<Instant>>>,
}

struct Inner {
    connection: rusqlite::Connection,
    /// Declared second, so that it outlives the connection.
    attachment: Option<Arc<Attachment>>,
}

impl Target {
    pub fn file(path: &Path) -> Result<Self> {
        Ok(Self::new(std::path::absolute(path)?, None))
    }

    pub fn in_memory() -> Result<Self> {
        let path = PathBuf::from("file:/leads?vfs=memdb");
        let connection = rusqlite::Connection::open(&path)?;
        Ok(Self::new(path, Some(connection)))
    }

    fn new(path: PathBuf, in_memory: Option<rusqlite::Connection>) -> Self {
        Self {
            path,
            in_memory: in_memory.map(Mutex::new),
            attachment: Mutex::default(),
            lock_met_at: Arc::default(),
        }
    }

    /// Creates the file if need be, and holds it. Calls `on_loss` if the file that was held is
    /// gone, or if it finds one that has been emptied.
    pub async fn attach(&self, on_loss: impl Fn()) -> Result<()> {
        if self.in_memory.is_some() {
            return Ok(());
        }
        let held = self.attachment.lock().clone();
        if let Some(held) = held {
            let path = self.path.clone();
            let release = move || -> io::Result<bool> {
                if held.is_in_place()? {
                    return Ok(false);
                }
                held.release()?;
                attachment::wait_until_still(&path)?;
                Ok(true)
            };
            if !blocking(release).await?? {
                return Ok(());
            }
            self.detach();
            on_loss();
        }
        let path = self.path.clone();
        let attach = move || {
            let was_empty = path.metadata().is_ok_and(|file| file.len() == 0);
            let file = attachment::open_file(&path)?;
            let anchor = open(&path).map_err(plain)?;
            let enter_log = "PRAGMA journal_mode = WAL; SELECT 1 FROM sqlite_schema LIMIT 0";
            anchor.execute_batch(enter_log).map_err(plain)?;
            anyhow::Ok((Attachment::new(&path, file, anchor)?, was_empty))
        };
        let (attachment, was_empty) = blocking(attach).await??;
        *self.attachment.lock() = Some(Arc::new(attachment));
        if was_empty {
            on_loss();
        }
        Ok(())
    }

    pub fn detach(&self) {
        let held = self.attachment.lock().take();
        drop(held);
    }

    /// Whether a write is waiting for another program, and not for the disk.
    pub fn is_locked(&self) -> bool {
        self.lock_met_at
            .lock()
            .is_some_and(|at| at.elapsed() < Duration::from_secs(1))
    }

    pub async fn connect(&self) -> Result<Connection> {
        let path = self.path.clone();
        let attachment = self.attachment.lock().clone();
        let connect = move || {
            // Opening a restored file would replay our log into it.
            require_in_place(attachment.as_deref())?;
            let connection = open(&path).map_err(plain)?;
            anyhow::Ok(Box::new(Inner {
                connection,
                attachment,
            }))
        };
        Ok(Connection {
            inner: Some(blocking(connect).await??),
            lock_met_at: self.lock_met_at.clone(),
        })
    }
}

fn open(path: &Path) -> rusqlite::Result<rusqlite::Connection> {
    let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
    let connection = rusqlite::Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(LOCK_PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    connection.execute_batch(SETTINGS)?;
    Ok(connection)
}

fn run_cached(connection: &rusqlite::Connection, text: &str) -> rusqlite::Result<()> {
    connection.prepare_cached(text)?.raw_execute().map(drop)
}

fn require_in_place(attachment: Option<&Attachment>) -> Result<()> {
    if let Some(attachment) = attachment {
        ensure!(attachment.is_in_place()?, StoreFault::Replaced);
    }
    Ok(())
}

impl Connection {
    /// Waits for the lock by itself: SQLite's own waiting would block the thread, and looks too
    /// seldom to find a gap between a busy server's commits.
    pub async fn begin(&mut self) -> Result<()> {
        let try_once = |connection: &rusqlite::Connection| {
            connection.busy_timeout(Duration::ZERO)?;
            let begun = run_cached(connection, "BEGIN IMMEDIATE");
            connection.busy_timeout(LOCK_PATIENCE)?;
            match begun {
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                    Ok(false)
                }
                other => other.map(|()| true),
            }
        };
        let started = Instant::now();
        while !self.call(try_once).await? {
            *self.lock_met_at.lock() = Some(Instant::now());
            ensure!(started.elapsed() < LOCK_PATIENCE, StoreFault::Locked);
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        Ok(())
    }

    /// The files are looked at after the sync, since only then is it too late to lose them unseen.
    /// They are looked at before it too, or a checkpoint could write into a restored backup.
    pub async fn commit(&mut self) -> Result<()> {
        let commit = |inner: &Inner| {
            require_in_place(inner.attachment.as_deref())?;
            run_cached(&inner.connection, "COMMIT").map_err(plain)?;
            require_in_place(inner.attachment.as_deref())
        };
        self.lend(commit).await
    }

    pub async fn script(&mut self, text: &str) -> Result<()> {
        let text = text.to_owned();
        self.call(move |connection| connection.execute_batch(&text))
            .await
    }

    pub async fn execute(&mut self, sql: Sql) -> Result<Output> {
        self.call(move |connection| {
            // To SQLite, `$1` is a name and `?1` a position.
            let mut statement = connection.prepare_cached(&sql.text.replace('$', "?"))?;
            for (position, argument) in (1_usize..).zip(&sql.arguments) {
                match argument {
                    Value::Integer(number) => statement.raw_bind_parameter(position, number),
                    Value::Text(text) => statement.raw_bind_parameter(position, text),
                    Value::Bytes(bytes) => statement.raw_bind_parameter(position, bytes),
                }?;
            }
            let columns: Vec<String> = statement.column_names().map(Into::into).collect();
            let rows = statement.raw_query().mapped(|row| read_row(row, &columns));
            let rows = rows.collect::<rusqlite::Result<_>>()?;
            Ok(Output {
                columns,
                rows,
                changed: connection.changes(),
            })
        })
        .await
    }

    async fn call<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&rusqlite::Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.lend(|inner| work(&inner.connection).map_err(plain))
            .await
    }

    async fn lend<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Inner) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let inner = self.inner.take().explain(phrase!("db-abandoned"))?;
        let (result, inner) = blocking(move || (work(&inner), inner)).await?;
        self.inner = Some(inner);
        result
    }
}

fn read_row(row: &rusqlite::Row<'_>, columns: &[String]) -> rusqlite::Result<Vec<Value>> {
    let mut values = Vec::with_capacity(columns.len());
    for (index, name) in columns.iter().enumerate() {
        let value = row.get_ref(index)?;
        values.push(match value {
            ValueRef::Null => Value::Integer(None),
            ValueRef::Integer(number) => Value::Integer(Some(number)),
            ValueRef::Text(text) => Value::Text(Some(String::from_utf8_lossy(text).into_owned())),
            ValueRef::Blob(bytes) => Value::Bytes(Some(bytes.to_vec())),
            ValueRef::Real(_) => {
                return Err(rusqlite::Error::InvalidColumnType(
                    index,
                    name.clone(),
                    value.data_type(),
                ));
            }
        });
    }
    Ok(values)
}

/// rusqlite repeats its message in an error's source.
fn plain(error: rusqlite::Error) -> anyhow::Error {
    if let Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) = error.sqlite_error_code() {
        return StoreFault::Damaged(error.to_string()).into();
    }
    match error {
        rusqlite::Error::InvalidColumnType(_, column, _) => anyhow!(unexpected(&column)),
        other => anyhow!("{other}"),
    }
}
