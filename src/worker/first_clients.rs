//! Giving the leads that arrived under no client to their form's first.

use anyhow::Result;

use crate::config::{Ability, Config};
use crate::store::Store;

/// Writes only if the configuration has news for the store.
pub async fn note(store: &Store, config: &Config) -> Result<()> {
    let known = store.first_clients().await?;
    // A form that cannot verify may be a pasted copy of another client's.
    let forms = config.forms.values();
    for form in forms.filter(|form| form.ability != Ability::Refuses) {
        for name in [&form.name].into_iter().chain(&form.aliases) {
            let first = known.iter().find(|first| first.form == *name);
            match (&form.client, first) {
                (Some(client), None) => store.begin_first_client(name, client).await?,
                (Some(client), Some(first)) if first.client == *client && first.until.is_some() => {
                    store.begin_first_client(name, client).await?;
                }
                (None, Some(first)) if first.until.is_none() => {
                    store.end_first_client(name).await?;
                }
                _ => {}
            }
        }
    }
    Ok(())
}
