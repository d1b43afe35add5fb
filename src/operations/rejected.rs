//! Kept requests: checking them again, and taking in those that pass.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use bytes::Bytes;
use futures_util::stream::{self, Stream, TryStreamExt};
use tracing::info;

use super::admission::{Reason, Unverified};
use crate::config::Config;
use crate::name::Name;
use crate::store::{NewLead, RefusalCount, Rejected, Store, Stored};

/// Each may be as large as `max_body`.
const PAGE: usize = 20;

/// Oldest first, from those numbered above `after`.
pub fn all<'a>(
    store: &'a Store,
    form: Option<&'a Name>,
    after: i64,
) -> impl Stream<Item = Result<Rejected>> + Unpin + Send + 'a {
    let pages = stream::try_unfold(after, move |after| async move {
        let page = store.rejected(form, after, PAGE).await?;
        anyhow::Ok(
            page.last()
                .map(|last| last.number)
                .map(|last| (stream::iter(page.into_iter().map(Ok)), last)),
        )
    });
    Box::pin(pages.try_flatten())
}

pub async fn find(store: &Store, number: i64) -> Result<Rejected> {
    store
        .rejected_request(number)
        .await?
        .with_context(|| format!("no request {number} is kept; see `rejected list`"))
}

/// The refusals that were not kept, each with its likely cause.
pub async fn counts(store: &Store, config: &Config) -> Result<Vec<(RefusalCount, &'static str)>> {
    let explain = |count: RefusalCount| {
        let cause = count.reason.parse().map_or("", Reason::cause);
        (
            RefusalCount {
                form: config.form_name(&count.form),
                ..count
            },
            cause,
        )
    };
    Ok(store
        .refusal_counts()
        .await?
        .into_iter()
        .map(explain)
        .collect())
}

/// Makes leads of the kept requests that pass every check now, and explains the rest anew.
pub async fn recover(store: &Store, config: &Config) -> Result<()> {
    let mut requests = all(store, None, 0);
    while let Some(kept) = requests.try_next().await? {
        match recheck(&kept, config, config.server.tolerance) {
            Ok(lead) => {
                let stored = take_in(store, &kept, &lead).await?;
                info!(
                    form = %kept.form,
                    number = kept.number,
                    ?stored,
                    "recovered a refused request"
                );
            }
            // Proof outlasts the secret that gave it, so a verified request is never demoted.
            Err(now) if (now.genuine || !kept.verified) && now.cause != kept.cause => {
                store
                    .rediagnose(kept.number, now.genuine, now.reason.code(), &now.cause)
                    .await?;
            }
            Err(_) => {}
        }
    }
    Ok(())
}

/// Waives the time window, and no other check.
pub async fn accept(store: &Store, config: &Config, number: i64) -> Result<Stored> {
    let kept = find(store, number).await?;
    let lead = recheck(&kept, config, Duration::MAX).map_err(|now| {
        let lapsed = "the secret that signed it is no longer configured; add it back for a \
                      moment, as a second secret";
        anyhow!(
            "request {number} cannot become a lead: {}",
            if kept.verified && !now.genuine {
                lapsed
            } else {
                &now.cause
            }
        )
    })?;
    take_in(store, &kept, &lead).await
}

/// In this order, a crash between the two leaves a duplicate and loses nothing.
async fn take_in(store: &Store, kept: &Rejected, lead: &NewLead) -> Result<Stored> {
    let stored = store.insert(lead).await?;
    store.drop_rejected(kept.number).await?;
    Ok(stored)
}

struct Finding {
    genuine: bool,
    reason: Reason,
    cause: String,
}

fn recheck(kept: &Rejected, config: &Config, tolerance: Duration) -> Result<NewLead, Finding> {
    let form = config.forms.get(&kept.form);
    let body = Bytes::copy_from_slice(&kept.body);
    let mut finding: Option<Finding> = None;
    for header in &kept.signatures {
        let request = Unverified {
            signature: header.signature.clone(),
            body: body.clone(),
            at: header.at,
        };
        let checked = match form {
            Some(form) => request
                .verify(form, tolerance)
                .and_then(|verified| verified.read(form, config.server.max_values)),
            None => Err(Reason::UnknownForm),
        };
        let reason = match checked {
            Ok(lead) => return Ok(lead),
            Err(reason) => reason,
        };
        // The first genuine header explains the refusal; failing that, the first of all.
        let genuine = request.is_genuine(reason, form);
        if finding
            .as_ref()
            .is_none_or(|known| genuine && !known.genuine)
        {
            let cause = request.diagnose(reason, &kept.form, config);
            finding = Some(Finding {
                genuine,
                reason,
                cause,
            });
        }
    }
    Err(finding.unwrap_or_else(|| Finding {
        genuine: false,
        reason: Reason::MissingSignature,
        cause: kept.cause.clone(),
    }))
}
