//! Forgetting the losses that have turned out to be none.

use anyhow::Result;
use jiff::Timestamp;

use super::runner::{Job, Pass};

#[derive(Default)]
pub struct Mending;

impl Job for Mending {
    async fn run(&mut self, pass: &Pass<'_>) -> Result<()> {
        let store = pass.store;
        store.forget_missed_that_arrived().await?;
        for loss in store.unrouted().await? {
            if pass.setup.may_skip_all(&loss.form) {
                store.dismiss_unrouted(&loss.form, Timestamp::now()).await?;
            }
        }
        Ok(())
    }
}
