//! How much waits for a person's decision, counted cheaply enough for the menu of every page.

use anyhow::Result;

use super::kept;
use crate::setup::Setup;
use crate::store::{Origin, Stop, Store};
use crate::words::{Phrase, phrase};

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Held,
    Failed,
    Waiting,
    Refused,
}

#[derive(Clone, Default)]
pub struct Awaiting(Vec<(Origin, Way, i64)>);

impl Awaiting {
    pub async fn read(store: &Store, setup: &Setup) -> Result<Self> {
        let mut counts = Vec::new();
        let mut add = |form, client, way, count| counts.push((Origin { form, client }, way, count));
        let ranges = store.queue_ranges().await?;
        for group in store.waiting_groups(&ranges, |_| true).await? {
            let way = match group.stop {
                Stop::Held(_) => Way::Held,
                Stop::Failed(_) => Way::Failed,
                Stop::Pending(_) => Way::Waiting,
                Stop::Cancelled(_) | Stop::Junk => continue,
            };
            add(group.form, group.client, way, group.count);
        }
        for group in store.kept_groups(None).await? {
            let config = &setup.config;
            let client = kept::owner_of(&group.form, None, group.misdirection.as_ref(), config);
            add(
                config.bucket(&group.form),
                client.cloned(),
                Way::Refused,
                group.count,
            );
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
        for (way, sentence) in [
            (Way::Held, phrase!("awaiting-held")),
            (Way::Failed, phrase!("awaiting-failed")),
            (Way::Waiting, phrase!("awaiting-waiting")),
            (Way::Refused, phrase!("awaiting-refused")),
        ] {
            let of_way = self.0.iter().filter(|(_, its, _)| *its == way);
            let count: i64 = of_way.map(|(.., count)| count).sum();
            if count > 0 {
                sentences.push(sentence.with("count", Phrase::Count(count)));
            }
        }
        sentences
    }
}
