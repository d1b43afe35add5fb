//! How much waits for a person's decision, counted cheaply enough for the menu of every page.

use anyhow::Result;

use crate::setup::Setup;
use crate::store::{Origin, State, Store};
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
        let waiting = store.waiting_leads(&setup.paused_destinations()).await?;
        for group in waiting.held {
            add(group.form, group.client, Way::Held, group.count);
        }
        for group in waiting.paused {
            add(group.form, group.client, Way::Waiting, group.count);
        }
        for group in store.group_deliveries(State::Failed, None).await? {
            add(group.form, group.client, Way::Failed, group.count);
        }
        for group in store.kept_groups(None).await? {
            let form = setup.config.bucket(&group.form);
            let client = setup.config.client_of(&form).map(|it| it.name.clone());
            add(form, client, Way::Refused, group.count);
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
