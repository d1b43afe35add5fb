//! Deciding, after the answer, whether a lead is held and where it goes.

use std::sync::Arc;

use anyhow::Result;
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::task::block_in_place;
use tracing::{debug, warn};

use super::{Deliverer, holding};
use crate::adoption::{adopt_leads, tell_clients_once};
use crate::config::{Ability, Config, Form};
use crate::store::{Origin, Screened, Store, Stored, StoredLead};
use crate::support::name::Name;
use crate::template::Variables;

const BATCH: usize = 32;

pub async fn route(deliverer: Arc<Deliverer>) {
    let waker = deliverer.store.waker(&Name::undecided());
    loop {
        waker.notified().await;
        // The leads stay due, so `wake_due_lanes` wakes this again.
        if let Err(error) = route_all(&deliverer).await {
            debug!("cannot route leads: {error:#}");
        }
    }
}

async fn route_all(deliverer: &Deliverer) -> Result<()> {
    let setup = deliverer.setup.get();
    let store = &deliverer.store;
    tell_clients_once(store, &setup).await?;
    adopt_leads(store, &setup.config).await?;
    for origin in store.undecided_origins().await? {
        if let Some(form) = setup.config.form_at(&origin.form)
            && form.ability == Ability::Delivers
            && form.client == origin.client
        {
            let leads = store.undecided_leads(&origin, BATCH).await?;
            let may_have_more = leads.len() == BATCH;
            if !leads.is_empty() {
                decide(store, form, &setup.config, leads).await?;
            }
            if may_have_more {
                // The rest come in the next round, so that one form's flood holds up no other.
                store.waker(&Name::undecided()).notify_one();
            }
        }
    }
    Ok(())
}

/// Holds or queues those of `leads` that are still undecided. One that was stored under an alias
/// becomes the form's own.
pub async fn decide(
    store: &Store,
    form: &Form,
    config: &Config,
    leads: Vec<StoredLead>,
) -> Result<()> {
    let screened = block_in_place(|| {
        leads
            .into_iter()
            .map(|lead| screen(lead, form, config))
            .collect::<Vec<_>>()
    });
    queue_or_hold(store, form, &screened).await
}

async fn queue_or_hold(store: &Store, form: &Form, leads: &[Screened]) -> Result<()> {
    let origin = Origin::of(form);
    let mut screenings = store.begin_screening(&origin).await?;
    for lead in screenings.take_undecided(leads).await? {
        if lead.is_under_alias && screenings.rename(lead).await? == Stored::Duplicate {
            continue;
        }
        let mut hold = None;
        if let Some(rules) = form.holding.as_ref().filter(|_| !lead.is_added) {
            hold = holding::reason(&mut screenings, rules, lead).await?;
            screenings.note(lead, hold).await?;
        }
        screenings
            .add_deliveries(lead, &form.deliver_to, hold)
            .await?;
    }
    screenings.commit().await?;
    for destination in &form.deliver_to {
        store.waker(destination).notify_one();
    }
    Ok(())
}

fn screen(mut stored: StoredLead, form: &Form, config: &Config) -> Screened {
    let mut screened = Screened {
        number: stored.number,
        received_at: stored.received_at,
        digest: stored.number.to_string(),
        matches_hold_when: false,
        is_added: false,
        is_under_alias: stored.form != form.name,
    };
    stored.form = form.name.clone();
    let Ok(mut lead) = stored.parse(config) else {
        return screened;
    };
    screened.is_added = lead.is_added;
    if let Some(rules) = &form.holding {
        if let Some(when) = &rules.when {
            match when.is_true(&Variables::of(&lead, &config.locale.timezone)) {
                Ok(matches) => screened.matches_hold_when = matches,
                Err(unfilled) => {
                    let error = unfilled.error.kind();
                    warn!(
                        form = %form.name,
                        id = lead.id,
                        %error,
                        "`hold_when` failed, so it holds nothing"
                    );
                }
            }
        }
        lead.fields.sort_keys();
        screened.digest = hex::encode(Sha256::digest(Value::Object(lead.fields).to_string()));
    }
    screened
}
