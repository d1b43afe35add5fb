//! Indexing, for search, the leads stored under schema 1. Until then their bodies are read.

use anyhow::Result;

use super::find::select_leads;
use crate::lead::Lead;
use crate::lead::search::Haystack;
use crate::store::db::connections::let_others_write;
use crate::store::db::sql::sql;
use crate::store::{Store, StoredLead};

const BATCH_NUMBERS: i64 = 500;

impl Store {
    /// Goes on from where any server last stopped. Leaves the `search` column as it is.
    pub async fn index_older_leads(&self) -> Result<()> {
        let done: Option<i64> = self
            .read(sql!("SELECT indexed_up_to FROM heartbeat"))
            .await?
            .pop();
        let newest: Option<Option<i64>> = self
            .read(sql!("SELECT MAX(number) FROM leads"))
            .await?
            .pop();
        let mut done = done.unwrap_or(0);
        let newest = newest.flatten().unwrap_or(0);
        while done < newest {
            let next = select_leads()
                + " AND number > $1 AND number <= $2 AND folded IS NULL ORDER BY number LIMIT $3";
            let until = newest.min(done + BATCH_NUMBERS * 100);
            let leads: Vec<StoredLead> = self.read(sql!(next, done, until, BATCH_NUMBERS)).await?;
            done = leads.last().map_or(until, |last| last.number);
            let mut rows = Vec::new();
            for stored in &leads {
                if let Ok(lead) = Lead::parse(stored.form.clone(), stored.received_at, &stored.body)
                {
                    rows.push([
                        stored.number.into(),
                        Haystack::of(&lead).folded.as_bytes().into(),
                    ]);
                }
            }
            let mut tx = self.begin().await?;
            if !rows.is_empty() {
                let update = sql!("WITH indexed (lead, text)")
                    .nest(" AS ", sql!("").values(rows))
                    .then(
                        " UPDATE leads SET folded = text FROM indexed
                      WHERE number = lead AND body IS NOT NULL",
                    );
                tx.run(update).await?;
            }
            tx.run(sql!("UPDATE heartbeat SET indexed_up_to = $1", done))
                .await?;
            tx.commit().await?;
            let_others_write().await;
        }
        Ok(())
    }
}
