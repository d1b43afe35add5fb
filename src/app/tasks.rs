//! The tasks without which the promises do not hold. If one dies the process exits, to be
//! restarted.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Result, bail};
use futures_util::FutureExt;
use tokio::runtime::Handle;
use tokio::task::{Id, JoinSet};

#[derive(Default)]
pub struct Tasks {
    running: JoinSet<Result<()>>,
    names: HashMap<Id, &'static str>,
}

impl Tasks {
    pub fn spawn(
        &mut self,
        name: &'static str,
        task: impl Future<Output = ()> + Send + 'static,
    ) -> Id {
        self.spawn_on(&Handle::current(), name, task.map(Ok))
    }

    pub fn spawn_on(
        &mut self,
        runtime: &Handle,
        name: &'static str,
        task: impl Future<Output = Result<()>> + Send + 'static,
    ) -> Id {
        let id = self.running.spawn_on(task, runtime).id();
        self.names.insert(id, name);
        id
    }

    /// Waits for `expected` to end. Any other task that ends is an error.
    pub async fn run_until(&mut self, expected: Option<Id>) -> Result<()> {
        while let Some(ended) = self.running.join_next_with_id().await {
            let id = match ended {
                Ok((id, result)) => result.map(|()| id)?,
                Err(panic) => panic.id(),
            };
            if Some(id) == expected {
                break;
            }
            if let Some(name) = self.names.get(&id) {
                bail!("the {name} task died; restart the server, and please report this");
            }
        }
        Ok(())
    }

    /// Waits for a task that has been told to stop, but no longer than `limit`.
    pub async fn finish(&mut self, task: Id, limit: Duration) -> Result<()> {
        let finished = tokio::time::timeout(limit, self.run_until(Some(task))).await;
        self.names.remove(&task);
        finished.unwrap_or(Ok(()))
    }

    /// Does not wait: a task on a disk that hangs would never end.
    pub fn abort_all(&mut self) {
        self.running.abort_all();
    }
}
