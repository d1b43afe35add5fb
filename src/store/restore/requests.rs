//! Restoring kept requests, and the removal of those that a copy has erased or cleared.

use anyhow::Result;
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::leads::{Key, Presence};
use super::origins::Owners;
use super::rows::Columns;
use super::{Restore, Restored, Side, UNLESS_THERE};
use crate::lead::peek_id;
use crate::problem::incident::Outcome;
use crate::store::KeptFilter;
use crate::store::db::connections::let_others_write;
use crate::store::db::sql::sql;
use crate::store::endings;
use crate::store::incidents;
use crate::support::name::Name;

/// Each may be as large as `max_body`.
const PAGE_ROWS: usize = 20;

struct Request {
    form: Name,
    digest: Vec<u8>,
    /// Of the leads that it may have become.
    keys: Vec<Key>,
}

/// What a store or a copy knows of a request's end.
#[derive(Clone, Copy)]
struct Fate {
    removed_at: Option<Timestamp>,
    /// Of the lead that it became.
    lead: Option<Presence>,
}

impl Fate {
    /// A side that knows of an end, and has the request all the same, got it again afterwards.
    fn erases(self, holder: Self) -> bool {
        self.removed_at > holder.removed_at
            || (self.lead == Some(Presence::Erased) && self.lead > holder.lead)
    }

    fn ends(self, holder: Self) -> bool {
        self.erases(holder) || (self.lead.is_some() && holder.lead.is_none())
    }
}

impl Side<'_> {
    async fn fate(self, request: &Request) -> Result<Fate> {
        let digest = request.digest.as_slice();
        let removed = sql!("SELECT at FROM removed_requests WHERE digest = $1", digest);
        let mut lead = None;
        for found in self.find(&request.keys).await? {
            let body = sql!("SELECT body FROM bodies WHERE lead = $1", found.number);
            let body: Option<Vec<u8>> = self.read(body).await?.pop();
            if body.is_none_or(|body| Sha256::digest(body)[..] == *digest) {
                lead = lead.max(Some(found.presence));
            }
        }
        Ok(Fate {
            removed_at: self.read(removed).await?.pop(),
            lead,
        })
    }

    async fn keeps(self, request: &Request) -> Result<bool> {
        let query = "SELECT 1 FROM rejected WHERE form = $1 AND digest = $2";
        let query = sql!(query, &request.form, request.digest.as_slice());
        Ok(!self.read::<i64>(query).await?.is_empty())
    }
}

impl Restore<'_> {
    fn request(&self, form: Name, body: &[u8]) -> Request {
        let mut keys = Vec::new();
        if let Some(id) = peek_id(body) {
            keys.extend((self.rules.forms_at)(&form).into_iter().map(|form| Key {
                form,
                id: id.clone().into_bytes(),
            }));
        }
        Request {
            form,
            digest: Sha256::digest(body).to_vec(),
            keys,
        }
    }

    /// Comes before the store learns of any copy's erasures, so the first copy does it for all.
    pub(super) async fn erase_requests(&self, restored: &mut Restored) -> Result<()> {
        if self.index > 0 {
            return Ok(());
        }
        let mut filter = KeptFilter::default();
        loop {
            let page = self.store.kept_requests(&filter, PAGE_ROWS).await?;
            let Some(last) = page.last() else {
                return Ok(());
            };
            filter.after = last.number;
            let mut erased = Vec::new();
            for kept in page {
                if self.is_erased(&self.request(kept.form, &kept.body)).await? {
                    erased.push(kept.number);
                }
            }
            restored.erased_requests += erased.len() as u64;
            if self.writes && !erased.is_empty() {
                let mut tx = self.store.begin().await?;
                let requests = sql!("number IN ").list(erased);
                tx.run(endings::of_requests(Outcome::Removed, requests.clone()))
                    .await?;
                tx.run(sql!("DELETE FROM rejected").nest(" WHERE ", requests))
                    .await?;
                self.store.note_erasure(&mut tx).await?;
                tx.commit().await?;
            }
        }
    }

    async fn is_erased(&self, ours: &Request) -> Result<bool> {
        let holder = Side::Store(self.store).fate(ours).await?;
        for copy in self.copies {
            if Side::Copy(copy).fate(ours).await?.erases(holder) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) async fn add_requests(
        &self,
        owners: &Owners,
        restored: &mut Restored,
    ) -> Result<()> {
        let source = &self.copy().source;
        let columns = Columns::of(source, "rejected").await?;
        let mut pages = columns.pages(source, "TRUE");
        while let Some(page) = pages.next().await? {
            let mut rows = Vec::new();
            for mut row in page {
                let body: Vec<u8> = columns.get(&row, "body")?;
                let request = self.request(columns.get(&row, "form")?, &body);
                if !self.is_lacking(&request).await? {
                    continue;
                }
                let kept_from: Option<Timestamp> = columns.get(&row, "kept_from")?;
                if kept_from.unwrap_or(columns.get(&row, "received_at")?) < self.rules.requests_from
                {
                    restored.old_requests += 1;
                } else {
                    owners.apply(&columns, &mut row, "bucket")?;
                    rows.push(row);
                }
            }
            restored.requests += rows.len() as u64;
            if !self.writes || rows.is_empty() {
                continue;
            }
            let mut incident = self.receipt();
            let mut tx = self.store.begin().await?;
            for insert in columns.renumbering_inserts(rows) {
                incident.requests += tx.run(insert.then(UNLESS_THERE)).await?.cast_signed();
            }
            incidents::add_up(&mut tx, &incident).await?;
            tx.commit().await?;
            let_others_write().await;
        }
        Ok(())
    }

    async fn is_lacking(&self, theirs: &Request) -> Result<bool> {
        let holder = Side::Copy(self.copy()).fate(theirs).await?;
        for side in self.earlier() {
            if side.keeps(theirs).await? || side.fate(theirs).await?.ends(holder) {
                return Ok(false);
            }
        }
        for side in self.later() {
            if side.fate(theirs).await?.erases(holder) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
