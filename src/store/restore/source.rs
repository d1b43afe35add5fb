//! The SQLite store that rows are taken from.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use tokio::sync::Mutex;

use super::salvage::{Damage, Salvaged};
use crate::backup::CopyName;
use crate::config::Location;
use crate::problem::uptime::{CLOCKS_DIFFER_BY, Span};
use crate::store::db::driver::Connection;
use crate::store::db::driver::attachment::{JOURNAL_OFFSET, WRITE_AHEAD};
use crate::store::db::row::{FromRow, from_row};
use crate::store::db::sql::{Sql, sql};
use crate::store::leads::IS_STORED;
use crate::store::origins::{Retention, RetentionRow, retentions};
use crate::store::state::{ID, TRUSTED_TIME};
use crate::store::{Origin, Scratch, Store};
use crate::support::clock::TrustedTime;
use crate::support::name::Name;
use crate::support::units::elapsed;
use crate::words::phrase;

/// The first version of the schema in which a store has an id.
const VERSION_WITH_ID: usize = 3;

pub struct Source(Mutex<Connection>);

impl Source {
    pub(super) async fn of(store: &Store) -> Result<Self> {
        Ok(Self(Mutex::new(store.connector.connect().await?)))
    }

    pub(super) async fn read<T: FromRow>(&self, sql: Sql) -> Result<Vec<T>> {
        self.0.lock().await.fetch(sql).await
    }

    pub(super) async fn script(&self, text: &str) -> Result<()> {
        self.0.lock().await.script(text).await
    }
}

/// A copy that is checked and migrated. Its file has no name, and is gone when this is.
pub struct OpenCopy {
    pub(super) source: Source,
    /// The id of the store that it is a copy of. Formats 1 and 2 had none.
    pub id: Option<String>,
    /// When that store was last written.
    pub as_of: Timestamp,
    /// When that store last trusted its clock.
    pub trusted: Option<TrustedTime>,
    /// It is a store's own file, which has all that the store ever had. After a backup more may
    /// have come.
    pub is_final: bool,
    pub damage: Option<Damage>,
    pub forms: Vec<FormInCopy>,
    /// Those that have a client.
    pub origins: Vec<Origin>,
    pub retentions: HashMap<Origin, Retention>,
    /// The last copy that its store had named, which is this one if it is from `backup.url`.
    pub last_named: Option<CopyName>,
    /// The stores that its own knew as other installations.
    pub siblings: Vec<String>,
    /// It is another installation's, and may only add leads.
    pub is_siblings: bool,
}

struct LastNamed {
    number: i64,
    at: Timestamp,
}

from_row!(LastNamed { number, at });

pub struct FormInCopy {
    pub name: Name,
    pub leads: i64,
    pub oldest: Timestamp,
    pub newest: Timestamp,
    /// The form's own, as it was last configured.
    pub retention: Option<Duration>,
}

from_row!(FormInCopy {
    name,
    leads,
    oldest,
    newest,
    retention
});

impl OpenCopy {
    /// An error calls the copy "it".
    pub async fn open(scratch: Scratch) -> Result<Self> {
        let path = scratch.database();
        let is_final = uses_log(&path)?;
        let salvaged = Salvaged::from_file(&path).await?;
        let store = Store::new(&Location::Sqlite(path))?;
        let version = check(&store).await?;
        store.migrate().await?;
        let damage = match salvaged {
            Some(salvaged) => Some(salvaged.mend().await?),
            None => None,
        };
        let source = Source::of(&store).await?;

        let id = source.read(sql!(ID)).await?;
        let last_write = format!(
            "SELECT MAX(at) FROM (
                 SELECT checked_at AS at FROM state UNION ALL SELECT at FROM servers UNION ALL
                 SELECT MAX(received_at) FROM leads WHERE {IS_STORED})"
        );
        let as_of: Option<Timestamp> = source.read(sql!(last_write)).await?.pop().flatten();
        let forms = format!(
            "SELECT form AS name, COUNT(*) AS leads,
                 MIN(received_at) AS oldest, MAX(received_at) AS newest,
                 (SELECT MAX(own) FROM origins WHERE origins.form = leads.form) AS retention
             FROM leads WHERE {IS_STORED} GROUP BY form ORDER BY form"
        );
        let has_lost_id = damage
            .as_ref()
            .is_some_and(|damage| damage.has_lost("store_identity") || damage.has_lost("state"));
        let has_id = version >= VERSION_WITH_ID && !has_lost_id;
        let origins = "SELECT form, client FROM origins WHERE client <> ''";
        let id: Option<String> = id.into_iter().next().filter(|_| has_id);
        let named = "SELECT backup_number AS number, COALESCE(backup_named_at, 0) AS at FROM state";
        let named: Option<LastNamed> = source.read(sql!(named)).await?.pop();
        let last_named = id.clone().zip(named).map(|(store, named)| CopyName {
            number: named.number,
            made_at: named.at,
            store,
            encrypted: false,
        });
        let retentions: Vec<RetentionRow> = source.read(retentions()).await?;
        let siblings = sql!("SELECT id FROM stores WHERE is_sibling = 1");
        Ok(Self {
            id,
            last_named,
            retentions: retentions.into_iter().map(|row| (row.0, row.1)).collect(),
            siblings: source.read(siblings).await?,
            is_siblings: false,
            as_of: as_of.unwrap_or_default(),
            trusted: source.read(sql!(TRUSTED_TIME)).await?.pop(),
            is_final,
            damage,
            forms: source.read(sql!(forms)).await?,
            origins: source.read(sql!(origins)).await?,
            source,
        })
    }

    /// Returns `as_of`, unless a clock that was in doubt wrote that.
    pub fn trusted_as_of(&self) -> Timestamp {
        self.trusted
            .map_or(self.as_of, |trusted| trusted.correct(self.as_of))
    }

    /// Whether it has every lead that its store had at `as_of`.
    pub(super) fn has_all_leads(&self) -> bool {
        let damage = self.damage.as_ref();
        damage.is_none_or(|damage| !damage.has_lost("leads"))
    }

    /// The last span is the one in which the copy was made. A start under a clock that was ahead
    /// leaves one that begins after the store's last check, and that one is left out.
    pub async fn uptime(&self) -> Result<Vec<Span>> {
        let query = sql!("SELECT since, until FROM uptime ORDER BY until");
        let mut spans: Vec<Span> = self.source.read(query).await?;
        let last_check = sql!("SELECT checked_at FROM state");
        let last_check: Timestamp = self
            .source
            .read(last_check)
            .await?
            .pop()
            .unwrap_or_default();
        let has_begun = |span: &Span| elapsed(last_check, span.since) <= CLOCKS_DIFFER_BY;
        // Otherwise it was the last check that had the wrong time.
        if spans.iter().any(has_begun) {
            spans.retain(has_begun);
        }
        Ok(spans)
    }
}

fn uses_log(path: &Path) -> Result<bool> {
    let mut journal = [0; 2];
    File::open(path)?.read_at(&mut journal, JOURNAL_OFFSET)?;
    Ok(journal == WRITE_AHEAD)
}

/// Leaves the file able to be read without its folder. Returns the version of the schema.
async fn check(store: &Store) -> Result<usize> {
    let source = Source::of(store).await?;
    source.script("PRAGMA journal_mode = DELETE").await?;
    let ours = "SELECT name FROM sqlite_schema WHERE name IN ('leads', 'schema_versions')";
    let ours: Vec<String> = source.read(sql!(ours)).await?;
    ensure!(ours.len() == 2, phrase!("unpack-no-store"));
    store.schema_version().await
}
