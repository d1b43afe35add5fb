//! SQLite, through rusqlite.
//!
//! Its calls block, so each is normally handed to a thread that may. On a virtual machine that
//! hand-over can cost more than the statement, so the busiest writers run on [`own_thread`],
//! where the calls are made directly.

use std::cell::Cell;
use std::fs::{DirBuilder, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;
use rusqlite::types::ValueRef;
use rusqlite::{ErrorCode, OpenFlags};
use tokio::runtime::{self, Handle};

use super::dialect::Dialect;
use crate::store::row::{Output, unexpected};
use crate::store::sql::Sql;
use crate::store::value::Value;

pub const DIALECT: Dialect = Dialect {
    prepare: "PRAGMA journal_mode = WAL",
    lock_schema: "",
    skip_locked: "",
};

const SETTINGS: &str = "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA temp_store = \
                        MEMORY;
                        PRAGMA journal_size_limit = 67108864";

/// A write begins twice before it fails, so it waits out a lock for the 8 s that a request has.
const LOCK_PATIENCE: Duration = Duration::from_secs(4);
/// A multi-row statement is a different one for each number of rows.
const CACHED_STATEMENTS: usize = 200;

thread_local! {
    static MAY_BLOCK: Cell<bool> = const { Cell::new(false) };
}

/// A runtime for tasks that do little but write to the store, and so would wait for it anyway.
pub fn own_thread() -> io::Result<Handle> {
    let runtime = runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new()
        .name("store".into())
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
    _anchor: Option<Mutex<rusqlite::Connection>>,
}

/// Empty while a call is on another thread, and for good if that call was abandoned.
pub struct Connection(Option<Box<rusqlite::Connection>>);

impl Target {
    pub fn file(path: &Path) -> Result<Self> {
        Ok(Self {
            path: std::path::absolute(path)?,
            _anchor: None,
        })
    }

    pub fn in_memory() -> Result<Self> {
        let path = PathBuf::from("file:/leads?vfs=memdb");
        Ok(Self {
            _anchor: Some(Mutex::new(rusqlite::Connection::open(&path)?)),
            path,
        })
    }

    pub async fn connect(&self) -> Result<Connection> {
        let path = self.path.clone();
        let open = move || {
            let connection = rusqlite::Connection::open_with_flags(
                path,
                OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE,
            )?;
            connection.busy_timeout(LOCK_PATIENCE)?;
            connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
            connection.execute_batch(SETTINGS)?;
            Ok(Connection(Some(Box::new(connection))))
        };
        blocking(open).await?.map_err(plain)
    }
}

impl Connection {
    /// Waits for the lock by itself: SQLite's own waiting would block the thread, and looks too
    /// seldom to find a gap between a busy server's commits.
    pub async fn begin(&mut self) -> Result<()> {
        let try_once = |connection: &rusqlite::Connection| {
            connection.busy_timeout(Duration::ZERO)?;
            let begun = connection.execute_batch("BEGIN IMMEDIATE");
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
            ensure!(
                started.elapsed() < LOCK_PATIENCE,
                "the database is locked by another program"
            );
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        Ok(())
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
        let connection = self.0.take().context("the connection was abandoned")?;
        let (result, connection) = blocking(move || (work(&connection), connection)).await?;
        self.0 = Some(connection);
        result.map_err(plain)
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
    match error {
        rusqlite::Error::InvalidColumnType(_, column, _) => anyhow!(unexpected(&column)),
        other => anyhow!("{other}"),
    }
}

/// Creates the file, for its owner's eyes only, and makes sure that SQLite can write beside it.
pub fn create_file(path: &Path) -> Result<()> {
    let folder = folder_of(path);
    let create = || -> io::Result<()> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)?;
        rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)?;
        OpenOptions::new()
            .append(true)
            .create(true)
            .mode(0o600)
            .open(path)
            .map(drop)
    };
    create().map_err(|error| {
        let user = rustix::process::getuid().as_raw();
        let group = rustix::process::getgid().as_raw();
        let folder = folder.display();
        let remedy = match error.kind() {
            ErrorKind::PermissionDenied => format!(
                "give it to this user with `chown -R {user}:{group} {folder}` (for a container, \
                 run that on the host, on the folder mounted there)"
            ),
            _ => "point storage.url at a folder that can be written".to_owned(),
        };
        anyhow!(
            "user {user} cannot write {} in the data folder {folder}: {error}; {remedy}",
            path.display()
        )
    })
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}
