//! How much waits for a person's decision.

use anyhow::Result;

use super::decisions::stuck_backlogs;
use super::kept;
use crate::setup::Setup;
use crate::store::{Origin, Stop, Store};
use crate::words::{Phrase, phrase};

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Held,
    Failed,
    Waiting,
    Refused,
}

#[derive(Clone, Default)]
pub struct Awaiting(Vec<(Origin, Need, i64)>);

impl Awaiting {
    pub async fn read(store: &Store, setup: &Setup) -> Result<Self> {
        let mut counts = Vec::new();
        for backlog in stuck_backlogs(store, setup).await? {
            let need = match backlog.stop {
                Stop::Held(_) => Need::Held,
                Stop::Failed(_) => Need::Failed,
                Stop::Pending(_) => Need::Waiting,
                Stop::Cancelled(_) | Stop::Junk => continue,
            };
            counts.push((backlog.origin, need, backlog.count));
        }
        for group in store.kept_groups(None).await? {
            let config = &setup.config;
            let client = kept::owner_of_group(&group, config);
            let origin = Origin {
                form: config.bucket(&group.form),
                client: client.cloned(),
            };
            counts.push((origin, Need::Refused, group.count));
        }
        Ok(Self(counts))
    }

    pub fn only(&self, is_wanted: impl Fn(&Origin) -> bool) -> Self {
        let wanted = self.0.iter().filter(|(origin, ..)| is_wanted(origin));
        Self(wanted.cloned().collect())
    }

    pub fn total(&self) -> i64 {
        self.0.iter().map(|(.., count)| count).sum()
    }

    pub fn sentences(&self) -> Vec<Phrase> {
        let mut sentences = Vec::new();
        for (need, sentence) in [
            (Need::Held, phrase!("awaiting-held")),
            (Need::Failed, phrase!("awaiting-failed")),
            (Need::Waiting, phrase!("awaiting-waiting")),
            (Need::Refused, phrase!("awaiting-refused")),
        ] {
            let of_need = self.0.iter().filter(|(_, its, _)| *its == need);
            let count: i64 = of_need.map(|(.., count)| count).sum();
            if count > 0 {
                sentences.push(sentence.with("count", Phrase::Count(count)));
            }
        }
        sentences
    }
}
