//! Taking from `store_replaced` the time that a restored copy covers.

use anyhow::Result;
use jiff::Timestamp;

use super::{OpenCopy, Restore};
use crate::problem::{Finding, Kind};
use crate::store::CommitCount;
use crate::store::db::row::from_row;
use crate::store::db::sql::{Sql, sql};

/// A row of `servers`.
struct Writes {
    server: i64,
    commits: i64,
    at: Timestamp,
    lacks_up_to: i64,
}

from_row!(Writes {
    server,
    commits,
    at,
    lacks_up_to
});

const SELECT: &str = "SELECT id AS server, commits, at, lacks_up_to FROM servers WHERE commits > 0";

fn about(statement: Sql, finding: &Finding) -> Sql {
    statement
        .bind(" kind = ", Kind::StoreReplaced.as_str())
        .bind(" AND code = ", finding.code().as_str())
}

impl OpenCopy {
    /// Whether the server with this count wrote to it, and so will report what it lacks.
    pub async fn was_written_by(&self, count: CommitCount) -> Result<bool> {
        Ok(self.writes_of(count.server).await?.is_some())
    }

    async fn writes_of(&self, server: i64) -> Result<Option<Writes>> {
        let query = sql!(SELECT).bind(" AND id = ", server);
        Ok(self.source.read(query).await?.pop())
    }
}

impl Restore<'_> {
    /// Comes before the copy's own losses are added.
    pub(super) async fn narrow_loss(&self) -> Result<()> {
        let copy = self.copy();
        let lacking = sql!(SELECT).then(" AND lacks_up_to > 0");
        let mut pairs = Vec::new();
        for ours in self.store.read::<Writes>(lacking).await? {
            match copy.writes_of(ours.server).await? {
                Some(theirs) if theirs.lacks_up_to < ours.lacks_up_to => pairs.push((ours, theirs)),
                // It has none of what was lost.
                _ => return Ok(()),
            }
        }
        if pairs.is_empty() {
            return Ok(());
        }
        let short = pairs
            .iter()
            .filter(|(ours, theirs)| theirs.commits < ours.lacks_up_to);
        let still_lacks_from = short.map(|(_, theirs)| theirs.at).min();
        let went_back = |statement| about(statement, &Finding::StoreWentBack);
        let own_loss = went_back(sql!("SELECT 1 FROM problems WHERE"));
        let has_own_loss = !copy.source.read::<i64>(own_loss).await?.is_empty();

        let delete = sql!("DELETE FROM problems WHERE");
        let mut tx = self.store.begin().await?;
        // It only advises a restore. The other finding has the span.
        tx.run(about(delete.clone(), &Finding::StoreReplaced))
            .await?;
        match still_lacks_from {
            None => {
                tx.run(went_back(delete)).await?;
                for (ours, theirs) in pairs {
                    let update = "UPDATE servers SET lacks_up_to = $2 WHERE id = $1";
                    tx.run(sql!(update, ours.server, theirs.lacks_up_to))
                        .await?;
                }
            }
            // One span must go on covering both losses.
            Some(_) if has_own_loss => {}
            Some(since) => {
                let narrow = "UPDATE problems SET since = $1 WHERE since < $1 AND until >= $1 AND";
                tx.run(went_back(sql!(narrow, since))).await?;
            }
        }
        tx.commit().await
    }
}
