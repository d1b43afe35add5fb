//! Kept requests: checking them again, and taking in those that pass.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use futures_util::stream::{self, Stream, TryStreamExt};
use tracing::info;

use crate::config::Config;
use crate::intake::admission::{Cause, Unverified};
use crate::problem::Reason;
use crate::store::{KeptFilter, KeptRequest, NewLead, RefusalCount, Store, Stored};
use crate::support::name::Name;
use crate::words::Language;

/// Each may be as large as `max_body`.
const PAGE: usize = 20;

/// Oldest first.
pub fn all(
    store: &Store,
    filter: KeptFilter,
) -> impl Stream<Item = Result<KeptRequest>> + Unpin + Send {
    let pages = stream::try_unfold(filter, move |mut filter| async move {
        let page = store.kept_requests(&filter, PAGE).await?;
        let Some(last) = page.last() else {
            return anyhow::Ok(None);
        };
        filter.after = last.number;
        Ok(Some((stream::iter(page.into_iter().map(Ok)), filter)))
    });
    Box::pin(pages.try_flatten())
}

/// Those sent to a form under any of its names. [`Name::unknown_forms`] stands for all the rest.
pub async fn of_form(store: &Store, config: &Config, form: Option<&Name>) -> Result<KeptFilter> {
    let mut filter = KeptFilter::default();
    if let Some(form) = form {
        let names = store
            .kept_groups(None)
            .await?
            .into_iter()
            .map(|group| group.form);
        let its_own = names.filter(|name| config.bucket(name) == *form);
        filter.forms = its_own.chain([form.clone()]).collect();
    }
    Ok(filter)
}

pub async fn find(store: &Store, number: i64) -> Result<KeptRequest> {
    let kept = store.kept_request(number).await?;
    kept.with_context(|| format!("no request {number} is kept; see `rejected list`"))
}

/// The refusals that were not kept, under their forms' present names.
pub async fn counts(
    store: &Store,
    config: &Config,
    form: Option<&Name>,
) -> Result<Vec<RefusalCount>> {
    let mut counts = store.refusal_counts().await?;
    counts.retain(|count| form.is_none_or(|form| *form == count.form));
    for count in &mut counts {
        count.form = config.form_name(&count.form);
    }
    Ok(counts)
}

/// Makes leads of the kept requests that pass every check now, and explains the rest anew.
pub async fn recover(store: &Store, config: &Config) -> Result<()> {
    let mut requests = all(store, KeptFilter::default());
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
            Err(now) if now.genuine || !kept.verified => {
                let cause = now.cause.words(Language::English);
                if cause != kept.cause {
                    store
                        .rediagnose(kept.number, now.genuine, now.reason.code(), &cause)
                        .await?;
                }
            }
            Err(_) => {}
        }
    }
    Ok(())
}

/// The cause is stored in English, so for another language it is found anew.
pub fn explain(kept: &KeptRequest, config: &Config, language: Language) -> String {
    match recheck(kept, config, config.server.tolerance) {
        Err(now) if now.genuine || !kept.verified => now.cause.words(language),
        _ => kept.cause.clone(),
    }
}

/// Waives the time window, and no other check.
pub async fn accept(store: &Store, config: &Config, kept: &KeptRequest) -> Result<Stored> {
    let number = kept.number;
    match recheck(kept, config, Duration::MAX) {
        Ok(lead) => take_in(store, kept, &lead).await,
        Err(now) if kept.verified && !now.genuine => bail!(
            "request {number} cannot become a lead: the secret that signed it is no longer \
             configured; add it back for a moment, as a second secret"
        ),
        Err(now) => {
            let cause = now.cause.words(Language::English);
            bail!("request {number} cannot become a lead: {cause}")
        }
    }
}

/// In this order, a crash between the two leaves a duplicate and loses nothing.
async fn take_in(store: &Store, kept: &KeptRequest, lead: &NewLead) -> Result<Stored> {
    let stored = store.insert(lead).await?;
    store.drop_kept(kept.number).await?;
    Ok(stored)
}

struct Finding {
    genuine: bool,
    reason: Reason,
    cause: Cause,
}

fn recheck(kept: &KeptRequest, config: &Config, tolerance: Duration) -> Result<NewLead, Finding> {
    let form = config.form_at(&kept.form);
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
        cause: Cause::of(Reason::MissingSignature),
    }))
}
