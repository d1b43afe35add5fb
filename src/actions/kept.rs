//! Kept requests: listing them, checking them again and removing them.

use std::future::ready;
use std::time::Duration;

use anyhow::{Context, Result};
use bytes::Bytes;
use futures_util::stream::{self, Stream, TryStreamExt};
use jiff::Timestamp;
use tracing::info;

use super::Invalid;
use super::clients::is_among;
use crate::config::Config;
use crate::problem::{Cause, Kind, Misdirection, Reason};
use crate::receive::verify::{self, Unverified};
use crate::store::{KeptFilter, KeptGroup, KeptRequest, NewLead, RefusalCount, Store};
use crate::support::clock::AGREE_WITHIN;
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

/// Each may be as large as `max_body`.
const PAGE: usize = 20;

/// The kept requests that a command is about.
pub struct Scope {
    /// Empty for all.
    pub clients: Vec<Name>,
    pub form: Option<Name>,
}

impl Scope {
    /// Oldest first.
    pub async fn requests<'a>(
        &'a self,
        store: &'a Store,
        config: &'a Config,
    ) -> Result<impl Stream<Item = Result<KeptRequest>> + Unpin + 'a> {
        let filter = of_form(store, config, self.form.as_ref()).await?;
        let is_theirs = |kept: &KeptRequest| ready(is_among(owner(kept, config), &self.clients));
        Ok(all(store, filter).try_filter(is_theirs))
    }
}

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
async fn of_form(store: &Store, config: &Config, form: Option<&Name>) -> Result<KeptFilter> {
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
    kept.with_context(|| {
        Invalid(phrase!(
            "request-is-not-kept",
            number = Phrase::verbatim(number)
        ))
    })
}

/// The refusals that were not kept, under their forms' present names.
pub async fn counts(
    store: &Store,
    config: &Config,
    form: Option<&Name>,
    clients: &[Name],
) -> Result<Vec<RefusalCount>> {
    let mut counts = store.refusal_counts().await?;
    counts.retain(|count| form.is_none_or(|form| *form == count.form));
    counts.retain(|count| is_among(present_client(&count.form, config), clients));
    for count in &mut counts {
        count.form = config.form_name(&count.form);
    }
    Ok(counts)
}

fn present_client<'a>(name: &Name, config: &'a Config) -> Option<&'a Name> {
    config.form_at(name)?.client.as_ref()
}

/// The client whose lead it is, as far as that is known.
pub fn owner<'a>(kept: &'a KeptRequest, config: &'a Config) -> Option<&'a Name> {
    owner_of(
        &kept.form,
        kept.client.as_ref(),
        kept.misdirection.as_ref(),
        config,
    )
}

pub fn owner_of_group<'a>(group: &'a KeptGroup, config: &'a Config) -> Option<&'a Name> {
    owner_of(
        &group.form,
        group.client.as_ref(),
        group.misdirection.as_ref(),
        config,
    )
}

/// A request that came to the wrong URL belongs to the client whose secret signed it.
fn owner_of<'a>(
    form: &Name,
    client: Option<&'a Name>,
    misdirection: Option<&Misdirection>,
    config: &'a Config,
) -> Option<&'a Name> {
    match misdirection {
        Some(found) => present_client(&Name::new(&found.signer), config),
        None => client.or(present_client(form, config)),
    }
}

/// What a list says of a request.
pub struct Explained {
    pub form: Name,
    pub cause: Cause,
    /// Some form's secret signed it.
    pub is_genuine: bool,
    pub expires: Option<Timestamp>,
}

impl Explained {
    pub fn new(kept: &KeptRequest, config: &Config) -> Self {
        let cause = explain(kept, config);
        Self {
            form: kept.form.clone(),
            is_genuine: kept.verified || cause.misdirection().is_some(),
            expires: config.keep_rejected().map(|life| kept.kept_from + life),
            cause,
        }
    }
}

/// Makes leads of the kept requests that pass every check now, and explains the rest anew.
pub async fn recover(store: &Store, config: &Config) -> Result<()> {
    let mut requests = all(store, KeptFilter::default());
    while let Some(kept) = requests.try_next().await? {
        match recheck(&kept, &kept.form, config, config.server.tolerance) {
            Ok(lead) => {
                let stored = store.take_in(&kept, &lead).await?;
                info!(
                    form = %lead.form,
                    number = kept.number,
                    ?stored,
                    "recovered a refused request"
                );
            }
            Err(now) if now.applies_to(&kept) && now.differs_from(&kept) => {
                let client = kept.client.as_ref().or(present_client(&kept.form, config));
                store
                    .rediagnose(kept.number, now.genuine, now.reason, &now.cause, client)
                    .await?;
            }
            Err(_) => {}
        }
    }
    Ok(())
}

/// Why it is no lead under this configuration.
pub fn explain(kept: &KeptRequest, config: &Config) -> Cause {
    match recheck(kept, &kept.form, config, config.server.tolerance) {
        Ok(_) => Cause::Mended,
        Err(now) if now.applies_to(kept) => now.cause,
        Err(_) => Cause::of_kept(kept.reason, kept.verified),
    }
}

/// Returns how many requests it removed. With all of a form's go its counts, and the losses that
/// those stood for.
pub async fn clear(store: &Store, config: &Config, scope: &Scope) -> Result<u64> {
    let as_of = Timestamp::now();
    let numbers = scope
        .requests(store, config)
        .await?
        .map_ok(|kept| kept.number);
    let removed = store
        .remove_kept(&numbers.try_collect::<Vec<_>>().await?)
        .await?;
    let mut forms = vec![scope.form.as_ref()];
    if !scope.clients.is_empty() {
        let theirs = config.forms.values().filter(|form| {
            is_among(form.client.as_ref(), &scope.clients)
                && scope.form.as_ref().is_none_or(|only| *only == form.name)
        });
        forms = theirs.map(|form| Some(&form.name)).collect();
    }
    for form in forms {
        dismiss_losses(store, config, form, as_of).await?;
    }
    Ok(removed)
}

pub(super) async fn dismiss_losses(
    store: &Store,
    config: &Config,
    form: Option<&Name>,
    as_of: Timestamp,
) -> Result<()> {
    store.clear_refusal_counts(form, as_of).await?;
    let forms: Vec<Name> = match form {
        Some(form) => vec![config.form_name(form)],
        None => config
            .forms
            .keys()
            .cloned()
            .chain([Name::unknown_forms()])
            .collect(),
    };
    for form in forms {
        for kind in [Kind::RequestsRefused, Kind::RejectedFull] {
            store
                .dismiss_recorded(kind, &form.to_string(), as_of)
                .await?;
        }
    }
    Ok(())
}

pub(super) struct Diagnosis {
    pub genuine: bool,
    pub reason: Reason,
    pub cause: Cause,
}

impl Diagnosis {
    /// Proof outlasts the secret that gave it, so a verified request is never demoted.
    pub fn applies_to(&self, kept: &KeptRequest) -> bool {
        self.genuine || !kept.verified
    }

    fn differs_from(&self, kept: &KeptRequest) -> bool {
        self.genuine != kept.verified
            || self.reason != kept.reason
            || self.cause.misdirection() != kept.misdirection.as_ref()
    }
}

/// As if it had come to the URL of `name`.
pub(super) fn recheck(
    kept: &KeptRequest,
    name: &Name,
    config: &Config,
    tolerance: Duration,
) -> Result<NewLead, Diagnosis> {
    let form = config.form_at(name);
    let body = Bytes::copy_from_slice(&kept.body);
    let mut diagnosis: Option<Diagnosis> = None;
    for header in &kept.signatures {
        let request = Unverified {
            signature: header.signature.clone(),
            body: body.clone(),
            at: header.at,
        };
        let checked = verify::verify(form, Some(&header.signature), &body, header.at, tolerance)
            .and_then(|(form, verified)| verified.read(form, config.server.max_values));
        let reason = match checked {
            Ok(mut lead) => {
                // Dated by a clock that was ahead, the lead would miss its report.
                if lead.received_at > Timestamp::now() + AGREE_WITHIN {
                    lead.received_at = header.signature.signed_at().unwrap_or(header.at);
                }
                return Ok(under_its_client(lead, kept, config));
            }
            Err(reason) => reason,
        };
        // The first genuine header explains the refusal; failing that, the first of all.
        let genuine = request.is_genuine(reason, form);
        if diagnosis
            .as_ref()
            .is_none_or(|known| genuine && !known.genuine)
        {
            let cause = request.diagnose(reason, name, config);
            diagnosis = Some(Diagnosis {
                genuine,
                reason,
                cause,
            });
        }
    }
    Err(diagnosis.unwrap_or(Diagnosis {
        genuine: false,
        reason: Reason::MissingSignature,
        cause: Cause::Plain(Reason::MissingSignature),
    }))
}

/// A request that came to a client's form stays that client's, whoever has the name now. It then
/// waits undecided, since the form's destinations are not its client's choice.
fn under_its_client(mut lead: NewLead, kept: &KeptRequest, config: &Config) -> NewLead {
    let is_at_its_url = config.bucket(&kept.form) == lead.form;
    if is_at_its_url && kept.client.is_some() && kept.client != lead.client {
        lead.client = kept.client.clone();
        lead.deliver_to = vec![Name::undecided()];
    }
    lead
}
