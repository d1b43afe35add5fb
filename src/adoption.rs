//! Telling the store who the clients are, and giving them the leads that arrived under none.

use anyhow::Result;
use jiff::Timestamp;

use crate::config::{Ability, Config};
use crate::setup::Setup;
use crate::store::Store;

/// A server does this before it sends, reports or removes anything under a new setup.
pub async fn tell_clients_once(store: &Store, setup: &Setup) -> Result<()> {
    let tell = || {
        let now = Timestamp::now();
        store.change_roster(move |roster| {
            roster.note_absences(&setup.config, now);
            roster.admit(&setup.config, now)
        })
    };
    setup.has_told_clients.get_or_try_init(tell).await.map(drop)
}

/// For a command, since a server may not have seen the files yet.
pub async fn tell_clients(store: &Store, config: &Config) -> Result<()> {
    let now = Timestamp::now();
    store
        .change_roster(|roster| roster.admit(config, now))
        .await?;
    adopt_leads(store, config).await
}

/// Writes only if the configuration has news for the store, or a lead has come without its client.
pub async fn adopt_leads(store: &Store, config: &Config) -> Result<()> {
    if config.clients.is_empty() {
        return Ok(());
    }
    let known = store.first_clients().await?;
    // A form that cannot verify may be a pasted copy of another client's.
    let forms = config.forms.values();
    for form in forms.filter(|form| form.ability != Ability::Refuses) {
        let Some(client) = &form.client else { continue };
        for name in [&form.name].into_iter().chain(&form.aliases) {
            let first = known.iter().find(|first| first.form == *name);
            if first.is_none_or(|first| first.client == *client && first.has_orphans) {
                store.adopt(name, client).await?;
            }
        }
    }
    Ok(())
}
