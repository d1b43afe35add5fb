//! Who gets which connection, and transactions on them.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Error, Result, ensure};
use tokio::sync::{Mutex, MutexGuard, Semaphore};

use super::driver::{Connection, within};
use super::row::FromRow;
use super::sql::Sql;
use crate::store::Store;
use crate::words::{StoreFault, phrase};

const REST: Duration = Duration::from_millis(25);
const READERS: usize = 3;
const WRITE_WITHIN: Duration = Duration::from_secs(10);
const READ_WITHIN: Duration = Duration::from_mins(1);

/// Writers queue for it in order of arrival. Empty after a failure.
type Slot = Mutex<Option<Connection>>;

pub(in crate::store) struct Connections {
    is_open: AtomicBool,
    was_replaced: AtomicBool,
    /// Counts the openings, so that a reader of a replaced file is not used again.
    generation: AtomicU64,
    intake: Slot,
    /// For all other writes. Where there is one writer at a time they borrow `intake` while holding
    /// this, so that a lead waits behind one of them at most.
    others: Slot,
    idle_readers: parking_lot::Mutex<Vec<Connection>>,
    reading: Semaphore,
    damage: parking_lot::Mutex<Option<String>>,
}

impl Connections {
    pub fn new() -> Self {
        Self {
            is_open: AtomicBool::new(false),
            was_replaced: AtomicBool::new(false),
            generation: AtomicU64::new(0),
            intake: Slot::default(),
            others: Slot::default(),
            idle_readers: parking_lot::Mutex::default(),
            reading: Semaphore::new(READERS),
            damage: parking_lot::Mutex::default(),
        }
    }

    pub fn is_open(&self) -> bool {
        self.is_open.load(Ordering::SeqCst)
    }

    pub fn set_open(&self, is_open: bool) {
        self.is_open.store(is_open, Ordering::SeqCst);
    }

    pub fn take_replaced(&self) -> bool {
        self.was_replaced.swap(false, Ordering::SeqCst)
    }

    fn require_open(&self) -> Result<()> {
        ensure!(self.is_open(), phrase!("db-not-open"));
        Ok(())
    }

    pub async fn clear(&self) {
        self.generation.fetch_add(1, Ordering::SeqCst);
        self.idle_readers.lock().clear();
        self.others.lock().await.take();
        self.intake.lock().await.take();
    }

    /// Sees every error, so that a fault is noticed whoever meets it.
    fn note(&self, error: &Error) {
        match StoreFault::of(error) {
            Some(StoreFault::Replaced) => {
                self.was_replaced.store(true, Ordering::SeqCst);
                self.set_open(false);
            }
            Some(StoreFault::Damaged(cause)) => *self.damage.lock() = Some(cause.clone()),
            _ => {}
        }
    }
}

impl Store {
    /// The damage that any statement has met since the last call.
    pub fn take_damage(&self) -> Option<String> {
        self.connections.damage.lock().take()
    }

    pub(in crate::store) async fn begin_for_intake(&self) -> Result<Transaction<'_>> {
        self.begin_in(self.connections.intake.lock().await, None)
            .await
    }

    pub(in crate::store) async fn begin(&self) -> Result<Transaction<'_>> {
        let others = self.connections.others.lock().await;
        if self.connector.dialect.has_one_writer {
            self.begin_in(self.connections.intake.lock().await, Some(others))
                .await
        } else {
            self.begin_in(others, None).await
        }
    }

    async fn begin_in<'a>(
        &'a self,
        mut slot: MutexGuard<'a, Option<Connection>>,
        gate: Option<MutexGuard<'a, Option<Connection>>>,
    ) -> Result<Transaction<'a>> {
        self.connections.require_open()?;
        let begin = async |mut connection: Connection| {
            within(WRITE_WITHIN, connection.begin()).await?;
            Ok(connection)
        };
        let connection = self.on_kept_or_new(slot.take(), begin).await?;
        Ok(Transaction {
            connection,
            connections: &self.connections,
            slot,
            _gate: gate,
        })
    }

    /// A kept connection may have died with a database that has since come back.
    async fn on_kept_or_new<T, Work>(
        &self,
        kept: Option<Connection>,
        work: impl Fn(Connection) -> Work,
    ) -> Result<T>
    where
        Work: Future<Output = Result<T>>,
    {
        let mut result = None;
        if let Some(kept) = kept {
            result = Some(work(kept).await);
        }
        let result = match result {
            Some(Ok(value)) => return Ok(value),
            Some(Err(error)) if StoreFault::of(&error).is_some() => Err(error),
            _ => async { work(self.connector.connect().await?).await }.await,
        };
        result.inspect_err(|error| self.connections.note(error))
    }

    /// One statement as a transaction of its own. Returns the number of rows changed.
    pub(in crate::store) async fn write(&self, sql: Sql) -> Result<u64> {
        let mut tx = self.begin().await?;
        let changed = tx.run(sql).await?;
        tx.commit().await?;
        Ok(changed)
    }

    /// Repeats a statement that has a `LIMIT` until it changes nothing. Returns the total.
    pub(in crate::store) async fn write_in_batches(&self, sql: Sql) -> Result<u64> {
        let mut total = 0;
        while let changed @ 1.. = self.write(sql.clone()).await? {
            total += changed;
            let_others_write().await;
        }
        Ok(total)
    }

    pub(in crate::store) async fn read<T: FromRow>(&self, sql: Sql) -> Result<Vec<T>> {
        let connections = &self.connections;
        let _permit = connections.reading.acquire().await?;
        connections.require_open()?;
        let generation = connections.generation.load(Ordering::SeqCst);
        let read = |mut connection: Connection| {
            let sql = sql.clone();
            async move {
                let rows = within(READ_WITHIN, connection.read(sql)).await?;
                if generation == connections.generation.load(Ordering::SeqCst) {
                    connections.idle_readers.lock().push(connection);
                }
                Ok(rows)
            }
        };
        let kept = connections.idle_readers.lock().pop();
        self.on_kept_or_new(kept, read).await
    }
}

/// Dropping it uncommitted closes its connection, which rolls back whatever state it was left in.
pub struct Transaction<'a> {
    connection: Connection,
    connections: &'a Connections,
    slot: MutexGuard<'a, Option<Connection>>,
    _gate: Option<MutexGuard<'a, Option<Connection>>>,
}

impl Transaction<'_> {
    pub(in crate::store) async fn run(&mut self, sql: Sql) -> Result<u64> {
        let changed = within(WRITE_WITHIN, self.connection.run(sql)).await;
        changed.inspect_err(|error| self.connections.note(error))
    }

    pub(in crate::store) async fn fetch<T: FromRow>(&mut self, sql: Sql) -> Result<Vec<T>> {
        let rows = within(WRITE_WITHIN, self.connection.fetch(sql)).await;
        rows.inspect_err(|error| self.connections.note(error))
    }

    pub(in crate::store) async fn exists(&mut self, sql: Sql) -> Result<bool> {
        Ok(!self.fetch::<i64>(sql).await?.is_empty())
    }

    pub(in crate::store) async fn commit(mut self) -> Result<()> {
        let committed = within(WRITE_WITHIN, self.connection.commit()).await;
        committed.inspect_err(|error| self.connections.note(error))?;
        *self.slot = Some(self.connection);
        Ok(())
    }
}

/// Between the batches of a long job. SQLite's lock is not fair among processes: without a rest,
/// a command would keep it from the server.
pub(in crate::store) async fn let_others_write() {
    tokio::time::sleep(REST).await;
}
