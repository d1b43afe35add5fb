//! Leads that every destination has skipped, so that nobody got them.

use anyhow::Result;
use jiff::Timestamp;

use crate::store::db::connections::Transaction;
use crate::store::db::sql::sql;
use crate::store::{Loss, Store};
use crate::support::name::Name;

impl Store {
    pub async fn unrouted(&self) -> Result<Vec<Loss>> {
        let query =
            "SELECT form, COUNT(*) AS count, MIN(unrouted_at) AS since, MAX(unrouted_at) AS until
                     FROM leads WHERE unrouted_at IS NOT NULL GROUP BY form";
        self.read(sql!(query)).await
    }

    pub async fn dismiss_unrouted(&self, form: &Name, as_of: Timestamp) -> Result<u64> {
        let update = "UPDATE leads SET unrouted_at = NULL WHERE number IN (
                          SELECT number FROM leads WHERE form = $1 AND unrouted_at <= $2 LIMIT 1000)";
        self.write_in_batches(sql!(update, form, as_of)).await
    }

    /// Notes those of `leads` that have no delivery left but skipped ones and confirmations.
    pub(in crate::store) async fn note_unrouted(
        &self,
        tx: &mut Transaction<'_>,
        leads: &[i64],
        confirmations: &[&Name],
    ) -> Result<()> {
        if leads.is_empty() {
            return Ok(());
        }
        // Of two replicas that skip a lead's last deliveries at once, the second then sees both.
        let lock = sql!("SELECT number FROM leads WHERE number IN ").list(leads.iter().copied());
        let lock = lock.then(" ORDER BY number");
        tx.run(lock.then(self.connector.dialect.for_update)).await?;
        // `|| ''` prevents a plan that goes through the index on `state`, and not by the lead.
        let mut routed =
            sql!("SELECT 1 FROM deliveries WHERE lead = number AND state || '' <> 'skipped'");
        for &name in confirmations {
            routed = routed.bind(" AND destination <> ", name);
        }
        let update = "UPDATE leads SET unrouted_at = $1 WHERE state <> 'junk' AND number IN ";
        let update = sql!(update, Timestamp::now()).list(leads.iter().copied());
        tx.run(update.nest(" AND NOT EXISTS ", routed))
            .await
            .map(drop)
    }
}
