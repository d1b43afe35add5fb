//! The confirmations sent to visitors lately, shared by replicas and kept over restarts.

use anyhow::Result;
use jiff::Timestamp;

use crate::store::Store;
use crate::store::db::sql::sql;
use crate::support::name::Name;

pub struct Confirmation<'a> {
    pub destination: &'a Name,
    /// Of the address.
    pub digest: String,
    pub lead: i64,
    pub round: i64,
    pub at: Timestamp,
}

impl Store {
    /// Adds it unless its address has one, or its destination has had `most` after `since`.
    /// Returns whether it is there, from this call or an earlier one.
    pub async fn add_confirmation(
        &self,
        confirmation: &Confirmation<'_>,
        most: usize,
        since: Timestamp,
    ) -> Result<bool> {
        let add = "INSERT INTO confirmations (destination, digest, lead, round, at)
                   SELECT $1, $2, $3, $4, $5
                   WHERE (SELECT COUNT(*) FROM confirmations WHERE destination = $1 AND at > $6) < $7
                   ON CONFLICT DO NOTHING";
        let find = "SELECT 1 FROM confirmations
                    WHERE destination = $1 AND digest = $2 AND lead = $3 AND round = $4";
        let Confirmation {
            destination,
            lead,
            round,
            at,
            ..
        } = *confirmation;
        let digest = confirmation.digest.as_str();
        let add = sql!(add, destination, digest, lead, round, at, since, most);
        let find = sql!(find, destination, digest, lead, round);
        let mut tx = self.begin().await?;
        tx.run(add).await?;
        let is_there = tx.exists(find).await?;
        tx.commit().await.map(|()| is_there)
    }

    pub async fn forget_confirmations_before(&self, cutoff: Timestamp) -> Result<()> {
        self.write(sql!("DELETE FROM confirmations WHERE at < $1", cutoff))
            .await
            .map(drop)
    }
}
