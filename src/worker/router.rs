//! Choosing the destinations of leads that were stored without any.

use std::sync::Arc;

use anyhow::Result;
use tracing::debug;

use crate::config::Ability;
use crate::context::Context;
use crate::name::Name;

pub async fn route(context: Arc<Context>) {
    let waker = context.store.waker(&Name::undecided());
    loop {
        waker.notified().await;
        // The leads stay due, so the lookout wakes this again.
        if let Err(error) = route_all(&context).await {
            debug!("cannot route leads: {error:#}");
        }
    }
}

async fn route_all(context: &Context) -> Result<()> {
    let setup = context.setup();
    for name in context.store.forms_with_undecided_leads().await? {
        if let Some(form) = setup.config.forms.get(&name)
            && form.ability == Ability::Delivers
        {
            while context.store.route(form).await? > 0 {}
        }
    }
    Ok(())
}
