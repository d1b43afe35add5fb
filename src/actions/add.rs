//! Entering by hand a lead that never arrived.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use futures_util::TryStreamExt;
use indexmap::IndexMap;
use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::erase::may_lack_leads;
use super::selection::read_time;
use super::{Invalid, kept};
use crate::config::{Ability, Config, Form};
use crate::lead::{Lead, peek_id, typed_value};
use crate::spool::Spool;
use crate::store::{Condition, KeptFilter, LeadFilter, NewLead, Store, Stored};
use crate::support::name::Name;
use crate::support::units::elapsed;
use crate::words::{Phrase, phrase};

/// How many of a form's newest leads tell what fields it has.
const RECENT_LEADS: usize = 20;
const MAX_USUAL_FIELDS: usize = 60;
/// The year 2000. An earlier time is a slip, such as 26 for 2026.
const EARLIEST: Timestamp = Timestamp::constant(946_684_800, 0);

/// As a person typed it.
pub struct Addition {
    pub form: Name,
    /// Empty values are left out. A name that comes twice makes a list.
    pub fields: Vec<(String, String)>,
    pub at: Option<String>,
    pub id: Option<String>,
    pub delivers: bool,
}

pub struct Added {
    pub is_new: bool,
    pub message: Phrase,
}

impl Addition {
    /// Fails with [`Invalid`] if the person has something to correct. It stores nothing.
    pub async fn check(
        &self,
        store: &Store,
        spool: Option<&Arc<Spool>>,
        config: &Config,
    ) -> Result<NewLead> {
        let form = config.form_at(&self.form);
        let form = form.with_context(|| Invalid(phrase!("no-such-form", name = &self.form)))?;
        let usual = usual_fields(store, config, form).await?;
        let lead = self.read(form, &usual, config)?;
        if self.id.is_some() {
            // The lead itself would then be dropped as a duplicate of what was typed.
            ensure!(
                !may_lack_leads(store, config).await?,
                Invalid(phrase!("add-restore-first"))
            );
            if let Some(spool) = spool {
                spool.empty_into(store, config).await?;
            }
            require_no_request(store, config, &lead).await?;
        }
        Ok(lead)
    }

    fn read(&self, form: &Form, usual: &Map<String, Value>, config: &Config) -> Result<NewLead> {
        let now = Timestamp::now();
        let at = self.at.as_ref().map(|text| read_time("at", text, config));
        let at = at.transpose()?.unwrap_or(now);
        ensure!(at <= now, Invalid(phrase!("add-in-future", at = at)));
        ensure!(at >= EARLIEST, Invalid(phrase!("add-too-early")));
        let id = match &self.id {
            Some(id) => id.trim().to_owned(),
            None => format!("added-{:x}", now.as_nanosecond()),
        };
        let body = json!({
            "id": id,
            "formId": form.form_id,
            "created": at,
            "fields": self.read_fields(usual)?,
            "meta": {"added": true},
            "added": true,
        });
        let body = body.to_string();
        ensure!(
            body.len() <= config.server.max_body,
            Invalid(phrase!("add-too-large"))
        );
        let lead = Lead::parse(form.name.clone(), at, body.as_bytes());
        let lead = lead.map_err(|_| Invalid(phrase!("add-wrong-id")))?;
        let deliver_to = match form.ability {
            _ if !self.delivers => Vec::new(),
            Ability::Delivers => form.deliver_to.clone(),
            _ => vec![Name::undecided()],
        };
        let mut new = NewLead::new(&lead, at, body.into(), deliver_to);
        new.client = form.client.clone();
        new.aliases = form.aliases.clone();
        Ok(new)
    }

    /// Digits are a number only in a field in which the form has been sending numbers.
    fn read_fields(&self, usual: &Map<String, Value>) -> Result<Map<String, Value>> {
        let mut values: IndexMap<&str, Vec<Value>> = IndexMap::new();
        for (name, text) in self
            .fields
            .iter()
            .filter(|(_, text)| !text.trim().is_empty())
        {
            ensure!(
                !name.trim().is_empty(),
                Invalid(phrase!("add-nameless-field"))
            );
            let text = text.trim().replace("\r\n", "\n");
            let value = match (usual.get(name.trim()), text.parse()) {
                (Some(Value::Number(_)), Ok(number)) => Value::Number(number),
                _ => typed_value(&text),
            };
            values.entry(name.trim()).or_default().push(value);
        }
        ensure!(!values.is_empty(), Invalid(phrase!("add-no-fields")));
        let field = |(name, values): (&str, Vec<Value>)| match <[Value; 1]>::try_from(values) {
            Ok([only]) => (name.to_owned(), only),
            Err(several) => (name.to_owned(), several.into()),
        };
        Ok(values.into_iter().map(field).collect())
    }
}

async fn require_no_request(store: &Store, config: &Config, lead: &NewLead) -> Result<()> {
    let mut requests = kept::all(store, KeptFilter::default());
    while let Some(kept) = requests.try_next().await? {
        let signer = kept
            .misdirection
            .as_ref()
            .map(|found| Name::new(&found.signer));
        // A request to an unknown URL may have been meant for any form.
        let meant_for = config.form_at(signer.as_ref().unwrap_or(&kept.form));
        if meant_for.is_none_or(|form| form.name == lead.form)
            && peek_id(&kept.body).as_ref() == Some(&lead.id)
        {
            let number = kept.number;
            bail!(Invalid(phrase!("add-is-kept", number)));
        }
    }
    Ok(())
}

pub async fn carry_out(store: &Store, config: &Config, lead: &NewLead) -> Result<Added> {
    let is_new = store.insert(lead).await? == Stored::Accepted;
    let id = &lead.id;
    let mut message = match &lead.deliver_to[..] {
        _ if !is_new => phrase!("add-duplicate", id),
        [] => phrase!("add-stored", id),
        [only] if *only == Name::undecided() => phrase!("add-undecided", id),
        _ => phrase!("add-queued", id),
    };
    let mut remarks = Vec::new();
    if is_new && is_past_retention(lead, config) {
        remarks.push(phrase!("add-past-retention"));
    }
    if may_lack_leads(store, config).await? {
        remarks.push(phrase!("add-may-repeat"));
    }
    for remark in remarks {
        message = phrase!("two-sentences", first = message, second = remark);
    }
    Ok(Added { is_new, message })
}

fn is_past_retention(lead: &NewLead, config: &Config) -> bool {
    let form = config.forms.get(&lead.form);
    let retention = form.and_then(|form| form.retention.or(&config.storage.retention).span());
    retention.is_some_and(|span| elapsed(lead.received_at, Timestamp::now()) > span)
}

/// The fields that the form has been sending, each with the newest value that it had.
pub async fn usual_fields(
    store: &Store,
    config: &Config,
    form: &Form,
) -> Result<Map<String, Value>> {
    let filter = LeadFilter::of(Condition::Forms(vec![form.name.clone()]));
    let mut fields = Map::new();
    for stored in store.leads(&filter, None, RECENT_LEADS).await? {
        if stored.client == form.client
            && let Ok(lead) = stored.parse(config)
            && !lead.is_test()
        {
            for (name, value) in lead.fields {
                if fields.len() < MAX_USUAL_FIELDS {
                    fields.entry(name).or_insert(value);
                }
            }
        }
    }
    Ok(fields)
}
