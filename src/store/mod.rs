//! The database: one `Store` and one set of SQL for SQLite and PostgreSQL.

mod alerts;
mod copy;
mod counts;
mod deliveries;
mod driver;
mod forms;
mod intake;
mod leads;
mod queue;
mod refusals;
mod rejected;
mod removal;
mod row;
mod schema;
mod seen;
mod sql;
mod value;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use tokio::sync::{Mutex, MutexGuard, Notify, Semaphore};

pub use self::counts::DestinationHealth;
pub use self::deliveries::{Attempt, Delivery, DeliveryFilter, State};
pub use self::driver::own_thread;
use self::driver::{Connection, Connector, within};
pub use self::intake::{Intake, NewLead, Stored};
pub use self::leads::{Cursor, LeadFilter, StoredLead};
pub use self::queue::{Claimed, Finished, Pick, QueueTransaction};
pub use self::refusals::RefusalCount;
pub use self::rejected::{Kept, NewRejected, Rejected};
use self::row::FromRow;
use self::sql::{Sql, sql};
use crate::config::Location;
use crate::name::Name;

const READERS: usize = 4;
const WRITE_WITHIN: Duration = Duration::from_secs(10);
const READ_WITHIN: Duration = Duration::from_mins(1);

pub struct Store {
    location: Location,
    connector: Connector,
    /// All of a process's writes queue for this, in order of arrival. Empty after a failure.
    writer: Mutex<Option<Connection>>,
    idle_readers: Mutex<Vec<Connection>>,
    reading: Semaphore,
    wakers: parking_lot::Mutex<HashMap<Name, Arc<Notify>>>,
}

impl Store {
    /// Creates the store, or migrates it, as needed.
    pub async fn create(location: &Location) -> Result<Self> {
        if let Location::Sqlite(path) = location {
            driver::create_file(path)?;
        }
        let open = async {
            let store = Self::new(location)?;
            store.migrate().await?;
            anyhow::Ok(store)
        };
        open.await
            .with_context(|| format!("cannot open storage.url, {location}"))
    }

    /// For commands that work beside a server.
    pub async fn open_existing(location: &Location) -> Result<Self> {
        match location {
            Location::Memory => bail!(
                "storage.url is \"memory\", which only the running server can see; use its \
                 console, or store leads in SQLite"
            ),
            Location::Sqlite(path) => ensure!(
                !matches!(path.try_exists(), Ok(false)),
                "there is no store at {}; check storage.url and the working directory, or run \
                 `serve` first",
                path.display()
            ),
            Location::Postgres(_) => {}
        }
        let store = Self::new(location)?;
        store
            .require_current_schema()
            .await
            .with_context(|| format!("cannot open storage.url, {location}"))?;
        Ok(store)
    }

    fn new(location: &Location) -> Result<Self> {
        Ok(Self {
            location: location.clone(),
            connector: Connector::new(location)?,
            writer: Mutex::default(),
            idle_readers: Mutex::default(),
            reading: Semaphore::new(READERS),
            wakers: parking_lot::Mutex::default(),
        })
    }

    /// Lets SQLite fold its log into the database file, so that the file stands alone.
    pub async fn close(&self) {
        self.idle_readers.lock().await.clear();
        self.writer.lock().await.take();
    }

    /// Finds out, by a real write, whether a lead could be stored now.
    pub async fn probe(&self) -> Result<()> {
        let mut tx = self.begin().await?;
        self.make_room(&mut tx).await?;
        tx.run(sql!("UPDATE heartbeat SET at = $1", Timestamp::now()))
            .await?;
        tx.commit().await
    }

    /// Notified when this process queues a delivery for `destination`.
    pub fn waker(&self, destination: &Name) -> Arc<Notify> {
        let mut wakers = self.wakers.lock();
        wakers.entry(destination.clone()).or_default().clone()
    }

    async fn begin(&self) -> Result<Transaction<'_>> {
        let mut slot = self.writer.lock().await;
        let begin = async |mut connection: Connection| {
            within(WRITE_WITHIN, connection.begin()).await?;
            anyhow::Ok(connection)
        };
        // A kept connection may have died with a database that has since come back.
        if let Some(kept) = slot.take()
            && let Ok(connection) = begin(kept).await
        {
            return Ok(Transaction { slot, connection });
        }
        let connection = begin(self.connector.connect().await?).await?;
        Ok(Transaction { slot, connection })
    }

    /// One statement as a transaction of its own. Returns the number of rows changed.
    async fn write(&self, sql: Sql) -> Result<u64> {
        let mut tx = self.begin().await?;
        let changed = tx.run(sql).await?;
        tx.commit().await?;
        Ok(changed)
    }

    /// Repeats a statement that has a `LIMIT` until it changes nothing. Returns the total.
    async fn write_in_batches(&self, sql: Sql) -> Result<u64> {
        let mut total = 0;
        while let changed @ 1.. = self.write(sql.clone()).await? {
            total += changed;
            let_others_write().await;
        }
        Ok(total)
    }

    async fn read<T: FromRow>(&self, sql: Sql) -> Result<Vec<T>> {
        let _permit = self.reading.acquire().await?;
        let read = async |mut connection: Connection, sql: Sql| {
            let rows = within(READ_WITHIN, connection.fetch(sql)).await?;
            self.idle_readers.lock().await.push(connection);
            Ok(rows)
        };
        let kept = self.idle_readers.lock().await.pop();
        if let Some(kept) = kept
            && let Ok(rows) = read(kept, sql.clone()).await
        {
            return Ok(rows);
        }
        read(self.connector.connect().await?, sql).await
    }
}

/// Dropping it uncommitted closes its connection, which rolls back whatever state it was left in.
struct Transaction<'a> {
    connection: Connection,
    slot: MutexGuard<'a, Option<Connection>>,
}

impl Transaction<'_> {
    async fn run(&mut self, sql: Sql) -> Result<u64> {
        within(WRITE_WITHIN, self.connection.run(sql)).await
    }

    async fn fetch<T: FromRow>(&mut self, sql: Sql) -> Result<Vec<T>> {
        within(WRITE_WITHIN, self.connection.fetch(sql)).await
    }

    async fn exists(&mut self, sql: Sql) -> Result<bool> {
        Ok(!self.fetch::<i64>(sql).await?.is_empty())
    }

    async fn commit(mut self) -> Result<()> {
        within(WRITE_WITHIN, self.connection.script("COMMIT")).await?;
        *self.slot = Some(self.connection);
        Ok(())
    }
}

/// Between the batches of a long job. SQLite's lock is not fair among processes: without a rest,
/// a command would keep it from the server.
async fn let_others_write() {
    tokio::time::sleep(Duration::from_millis(25)).await;
}
