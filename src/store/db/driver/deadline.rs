//! A limit on waiting for the database.

use std::time::Duration;

use anyhow::Result;

use crate::words::{Explain, phrase};

/// A database that has vanished from the network never answers by itself.
pub async fn within<T>(limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    let finished = tokio::time::timeout(limit, work).await.ok();
    finished.explain(phrase!("db-too-slow"))?
}
