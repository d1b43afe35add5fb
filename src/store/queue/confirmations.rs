//! The rations of confirmations to visitors, shared by replicas and kept over restarts.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use crate::store::db::sql::sql;
use crate::store::{Claimed, Store};
use crate::support::name::Name;

const EACH_HOUR: usize = 100;
const HOUR: Duration = Duration::from_hours(1);
const DAY: Duration = Duration::from_hours(24);

impl Store {
    /// Whether this delivery may write to `address`. A retry keeps the ration that it took.
    pub async fn ration_confirmation(
        &self,
        destination: &Name,
        delivery: &Claimed,
        address: &str,
        now: Timestamp,
    ) -> Result<bool> {
        self.forget_confirmations(now).await?;
        let digest = hex::encode(Sha256::digest(address));
        let take = "INSERT INTO confirmations (destination, digest, lead, round, at)
                    SELECT $1, $2, $3, $4, $5
                    WHERE (SELECT COUNT(*) FROM confirmations WHERE destination = $1 AND at > $6) < $7
                    ON CONFLICT DO NOTHING";
        let is_ours = "SELECT 1 FROM confirmations
                       WHERE destination = $1 AND digest = $2 AND lead = $3 AND round = $4";
        let Claimed { lead, round, .. } = *delivery;
        let mut tx = self.begin().await?;
        tx.run(sql!(
            take,
            destination,
            &*digest,
            lead,
            round,
            now,
            now - HOUR,
            EACH_HOUR
        ))
        .await?;
        let is_ours = tx
            .exists(sql!(is_ours, destination, &*digest, lead, round))
            .await?;
        tx.commit().await.map(|()| is_ours)
    }

    pub async fn forget_confirmations(&self, now: Timestamp) -> Result<()> {
        self.write(sql!("DELETE FROM confirmations WHERE at < $1", now - DAY))
            .await
            .map(drop)
    }
}
