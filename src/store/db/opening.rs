//! Opening the store, finding out whether it works, and closing it.

use std::time::Duration;

use anyhow::{Error, Result, anyhow, bail};
use jiff::Timestamp;
use tokio::time::sleep;

use super::sql::sql;
use crate::config::Location;
use crate::problem::uptime::Span;
use crate::store::Store;
use crate::store::uptime::note_uptime;
use crate::words::{Explain, Phrase, StoreFault, phrase};

/// A dump that is being loaded into an emptied database must get to make its tables before we do.
const RESTORE_BEGINS_WITHIN: Duration = Duration::from_secs(3);

impl Store {
    /// For commands that work beside a server.
    pub async fn open_existing(location: &Location) -> Result<Self> {
        match location {
            Location::Memory => bail!(StoreFault::InMemory),
            Location::Sqlite(path) if matches!(path.try_exists(), Ok(false)) => {
                bail!(StoreFault::Absent(path.clone()))
            }
            Location::Sqlite(_) | Location::Postgres(_) => {}
        }
        let store = Self::new(location)?;
        store
            .require_current_schema()
            .await
            .explain_with(|| store.cannot_open())?;
        store.connections.set_open(true);
        Ok(store)
    }

    /// `None` where [`Store::open`] would create one.
    pub async fn open_if_present(location: &Location) -> Result<Option<Self>> {
        if matches!(location, Location::Sqlite(path) if !path.try_exists()?) {
            return Ok(None);
        }
        match Self::open_existing(location).await {
            Err(error) if matches!(StoreFault::of(&error), Some(StoreFault::NoStore(_))) => {
                Ok(None)
            }
            opened => opened.map(Some),
        }
    }

    /// Creates the store or migrates it, unless it is open already. Calls `on_loss` if SQLite's
    /// file turns out to have been deleted, replaced or emptied.
    pub async fn open(&self, on_loss: impl Fn()) -> Result<()> {
        if self.connections.is_open() {
            return Ok(());
        }
        let open = async {
            self.connections.clear().await;
            match self.connector.sqlite() {
                Some(sqlite) => sqlite.attach(on_loss).await?,
                None if self.connections.take_replaced() => sleep(RESTORE_BEGINS_WITHIN).await,
                None => {}
            }
            self.migrate().await
        };
        open.await.explain_with(|| self.cannot_open())?;
        self.connections.set_open(true);
        Ok(())
    }

    fn cannot_open(&self) -> Phrase {
        phrase!("db-cannot-open", location = &self.location)
    }

    /// Lets SQLite fold its log into the database file, so that the file stands alone.
    pub async fn close(&self) {
        self.connections.set_open(false);
        self.connections.clear().await;
        if let Some(sqlite) = self.connector.sqlite() {
            sqlite.detach();
        }
    }

    /// Finds out, by a real write on receiving's own connection, whether a lead could be stored.
    /// Returns whether the same write recorded `uptime`. That is asked for once the transaction
    /// is ours, so that it vouches for no time in which a lead was stuck ahead of it.
    pub async fn probe(&self, uptime: impl FnOnce() -> Vec<Span>) -> Result<bool> {
        let mut tx = self.begin_for_intake().await?;
        self.make_room(&mut tx).await?;
        let commits = self.count_commit(&mut tx).await?;
        // If another replica holds the row, it is writing the same thing.
        let free = sql!("SELECT id FROM state").then(self.connector.dialect.skip_locked);
        // A start, or a database that has gone back, ends the watch until the copies are listed again.
        let update = "UPDATE state SET checked_at = $1, watched_until = CASE
                          WHEN watched_until = checked_at AND checked_at >= $2 THEN $1 ELSE watched_until END";
        let now = Timestamp::now();
        let update = sql!(update, now, *self.checked_at.lock());
        let holds_the_row = tx.run(update.nest(" WHERE id IN ", free)).await? > 0;
        if holds_the_row {
            for span in uptime() {
                note_uptime(&mut tx, span).await?;
            }
        }
        self.commit_counted(tx, commits).await?;
        *self.checked_at.lock() = Some(now);
        Ok(holds_the_row)
    }

    /// The likely cause when opening or a write takes seconds.
    pub fn why_slow(&self) -> Error {
        match self.connector.sqlite() {
            Some(sqlite) if sqlite.is_locked() => StoreFault::Locked.into(),
            _ if !self.connections.is_open() => anyhow!(phrase!("db-opening")),
            Some(_) => anyhow!(phrase!("db-disk-hangs")),
            None => anyhow!(phrase!("db-silent")),
        }
    }
}
