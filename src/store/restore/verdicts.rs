//! Leads that a copy has marked as junk or released after the store last decided on them.

use anyhow::Result;
use jiff::Timestamp;

use super::Restore;
use crate::store::Verdict;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;

const BATCH_ROWS: usize = 200;

struct Decided {
    number: i64,
    form: String,
    id: Vec<u8>,
    state: Verdict,
    decided_at: Timestamp,
}

from_row!(Decided {
    number,
    form,
    id,
    state,
    decided_at
});

impl Restore<'_> {
    /// It comes after the deliveries are finished, so that a release sends none of those again.
    pub(super) async fn take_later_verdicts(&self) -> Result<()> {
        let decided = "SELECT number, form, id, state, decided_at FROM leads
                       WHERE number > $1 AND state || '' IN ('real', 'junk') AND decided_at IS NOT NULL
                       ORDER BY number LIMIT $2";
        let outdated = "SELECT number FROM leads WHERE form = $1 AND id = $2
                            AND state IN ('real', 'held', 'junk') AND COALESCE(decided_at, 0) < $3";
        let mut after = 0;
        loop {
            let query = sql!(decided, after, BATCH_ROWS);
            let page: Vec<Decided> = self.copy().source.read(query).await?;
            let Some(last) = page.last() else {
                return Ok(());
            };
            after = last.number;
            let mut later = Vec::new();
            for theirs in &page {
                let query = sql!(outdated, &*theirs.form, &*theirs.id, theirs.decided_at);
                let ours: Vec<i64> = self.store.read(query).await?;
                later.extend(ours.into_iter().map(|lead| (lead, theirs)));
            }
            if !later.is_empty() {
                self.decide(&later).await?;
            }
        }
    }

    /// A decision keeps its own time, so that a still later copy can change it.
    async fn decide(&self, later: &[(i64, &Decided)]) -> Result<()> {
        let leads_with = |verdict: Verdict| -> Vec<i64> {
            let with_it = later.iter().filter(|(_, theirs)| theirs.state == verdict);
            with_it.map(|(lead, _)| *lead).collect()
        };
        let (junk, real) = (leads_with(Verdict::Junk), leads_with(Verdict::Real));
        if !junk.is_empty() {
            self.store.mark_junk(&junk).await?;
        }
        if !real.is_empty() {
            self.store.release(&real).await?;
        }
        let date = "UPDATE leads SET decided_at = $2 WHERE number = $1 AND state = $3";
        let mut tx = self.store.begin().await?;
        for (lead, theirs) in later {
            tx.run(sql!(date, *lead, theirs.decided_at, theirs.state.as_str()))
                .await?;
        }
        tx.commit().await
    }
}
