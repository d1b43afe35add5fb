//! What a store has seen at `backup.url`, by which it tells another installation's copies from its own.

use anyhow::Result;
use jiff::Timestamp;

use super::Store;
use super::db::row::from_row;
use super::db::sql::sql;
use crate::backup::CopyName;
use crate::words::{Explain, phrase};

pub struct Watch {
    own: Own,
    others: Vec<Other>,
    /// The server that is asking has run since the last listing.
    is_unbroken: bool,
}

struct Own {
    id: String,
    number: i64,
    named_at: Timestamp,
    checked_at: Timestamp,
    since: Option<Timestamp>,
    until: Option<Timestamp>,
}

from_row!(Own {
    id,
    number,
    named_at,
    checked_at,
    since,
    until
});

struct Other {
    id: String,
    is_sibling: bool,
    newest_number: i64,
    newest_at: Timestamp,
    restored_number: i64,
    restored_up_to: Timestamp,
}

from_row!(Other {
    id,
    is_sibling,
    newest_number,
    newest_at,
    restored_number,
    restored_up_to
});

impl Store {
    pub async fn watch(&self) -> Result<Watch> {
        let own = "SELECT id, backup_number AS number, COALESCE(backup_named_at, 0) AS named_at, checked_at,
                       watched_since AS since, watched_until AS until FROM state";
        let others = "SELECT id, is_sibling, newest_number, COALESCE(newest_at, 0) AS newest_at,
                          restored_number, COALESCE(restored_up_to, 0) AS restored_up_to FROM stores";
        let our_check = *self.checked_at.lock();
        let own: Option<Own> = self.read(sql!(own)).await?.pop();
        let own = own.explain(phrase!("db-lost-id"))?;
        Ok(Watch {
            is_unbroken: own.until == Some(own.checked_at)
                && our_check
                    .is_some_and(|ours| ours.as_millisecond() <= own.checked_at.as_millisecond()),
            others: self.read(sql!(others)).await?,
            own,
        })
    }
}

impl Watch {
    pub fn own_id(&self) -> &str {
        &self.own.id
    }

    /// Whether it has this store's id, and this store has not made it.
    pub fn is_unknown_own(&self, copy: &CopyName) -> bool {
        copy.store == self.own.id && copy.is_after(self.own.number, self.own.named_at)
    }

    /// A copy that appears while a server runs on this store, and that it did not make, is a sibling's.
    pub fn is_siblings(&self, copy: &CopyName) -> bool {
        let at = Some(copy.made_at);
        match self.other(copy) {
            Some(other) if other.is_sibling => {
                copy.is_after(other.restored_number, other.restored_up_to)
            }
            _ => self.is_new(copy) && (self.is_unbroken || at <= self.own.until),
        }
    }

    /// Whether a server that seems to be running has yet to show that it ran when this copy came.
    pub fn is_undecided(&self, copy: &CopyName) -> bool {
        self.own.until == Some(self.own.checked_at) && self.is_new(copy) && !self.is_siblings(copy)
    }

    /// Whether this store has made or restored it, or a later one of its line.
    pub fn has(&self, copy: &CopyName) -> bool {
        let is_restored =
            |other: &Other| !copy.is_after(other.restored_number, other.restored_up_to);
        let is_made = copy.store == self.own.id && !self.is_unknown_own(copy);
        is_made || self.other(copy).is_some_and(is_restored)
    }

    pub fn checked_at(&self) -> Timestamp {
        self.own.checked_at
    }

    /// Made since the first listing, and neither made, listed nor restored here.
    fn is_new(&self, copy: &CopyName) -> bool {
        let is_unknown = match self.other(copy) {
            _ if copy.store == self.own.id => self.is_unknown_own(copy),
            Some(other) => {
                copy.is_after(other.newest_number, other.newest_at)
                    && copy.is_after(other.restored_number, other.restored_up_to)
            }
            None => true,
        };
        is_unknown && self.own.since.is_some_and(|since| since <= copy.made_at)
    }

    fn other(&self, copy: &CopyName) -> Option<&Other> {
        self.others.iter().find(|other| other.id == copy.store)
    }
}
