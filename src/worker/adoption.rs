//! Giving the leads that arrived under no client to their form's first.

use anyhow::Result;

use crate::config::{Ability, Config};
use crate::store::Store;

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
