//! The filters of the commands and the console, as they were typed.

use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use crate::config::Config;
use crate::lead::person::Person;
use crate::name::{Name, key_of};
use crate::store::{LeadFilter, State, Store};
use crate::text::fold;
use crate::units::parse_duration;

#[derive(Clone, Default)]
pub struct Selection {
    /// Names, in which `*` stands for anything.
    pub forms: Vec<String>,
    pub ids: Vec<String>,
    pub persons: Vec<String>,
    pub search: Option<String>,
    pub state: Option<State>,
    pub since: Option<String>,
    pub until: Option<String>,
    pub month: Option<String>,
}

impl Selection {
    fn texts(&self) -> impl Iterator<Item = &String> {
        let lists = self.forms.iter().chain(&self.ids).chain(&self.persons);
        lists
            .chain(&self.search)
            .chain(&self.since)
            .chain(&self.until)
            .chain(&self.month)
    }

    /// For what cannot be undone: a script's unset variable must not stand for everything.
    pub fn require_narrow(&self) -> Result<()> {
        ensure!(
            self.texts().all(|text| !fold(text).is_empty()),
            "a filter is empty; give it a value"
        );
        ensure!(
            self.texts().next().is_some() || self.state.is_some(),
            "say which leads, with --person, --id, --form or another filter"
        );
        Ok(())
    }

    pub async fn resolve(&self, store: &Store, config: &Config) -> Result<LeadFilter> {
        let person = |text: &String| {
            Person::parse(text).context("give a whole e-mail address or phone number")
        };
        let mut filter = LeadFilter {
            forms: self.resolve_forms(store, config).await?,
            ids: self.ids.clone(),
            persons: self.persons.iter().map(person).collect::<Result<_>>()?,
            search: self.search.clone().filter(|text| !text.trim().is_empty()),
            state: self.state,
            ..LeadFilter::default()
        };
        self.resolve_times(&mut filter, &config.locale.timezone, Timestamp::now())?;
        Ok(filter)
    }

    /// A mistyped form must not look like a form with nothing in it.
    async fn resolve_forms(&self, store: &Store, config: &Config) -> Result<Vec<Name>> {
        // With the forms named, an id is one step in the index.
        if self.forms.is_empty() && self.ids.is_empty() {
            return Ok(Vec::new());
        }
        let known = known_forms(store, config).await?;
        if self.forms.is_empty() {
            return Ok(known.into_iter().collect());
        }
        let mut forms = IndexSet::new();
        for pattern in &self.forms {
            let key = key_of(pattern.trim());
            let matching: Vec<&Name> = known
                .iter()
                .filter(|name| matches(&key, name.key()))
                .collect();
            ensure!(
                !matching.is_empty(),
                "there is no form `{pattern}`; `status` lists them"
            );
            forms.extend(matching.into_iter().cloned());
        }
        Ok(forms.into_iter().collect())
    }

    fn resolve_times(
        &self,
        filter: &mut LeadFilter,
        zone: &TimeZone,
        now: Timestamp,
    ) -> Result<()> {
        let start_of = |date: Date| zone.to_timestamp(date.at(0, 0, 0, 0)).ok();
        let instant = |text: &str| {
            let local = || zone.to_timestamp(text.parse::<DateTime>().ok()?).ok();
            text.parse()
                .ok()
                .or_else(local)
                .or_else(|| Some(now - parse_duration(text)?))
        };
        let usage =
            |flag| format!("{flag} takes a date such as 2026-07-15, or a duration such as 7d");
        if let Some(text) = &self.since {
            filter.since = Some(instant(text.trim()).with_context(|| usage("--since"))?);
        }
        if let Some(text) = self.until.as_deref().map(str::trim) {
            let whole_day = text
                .parse::<Date>()
                .ok()
                .filter(|_| text.len() <= "2026-07-15".len());
            let end = match whole_day {
                Some(date) => date.tomorrow().ok().and_then(start_of),
                None => instant(text),
            };
            filter.before = Some(end.with_context(|| usage("--until"))?);
        }
        if let Some(text) = &self.month {
            let bounds =
                |first: Date| start_of(first).zip(start_of(first.checked_add(1.month()).ok()?));
            let first = format!("{}-01", text.trim()).parse().ok();
            let (since, before) = first
                .and_then(bounds)
                .context("--month takes a month such as 2026-11")?;
            filter.since = filter.since.max(Some(since));
            filter.before = Some(filter.before.map_or(before, |earlier| earlier.min(before)));
        }
        Ok(())
    }
}

/// Those that are configured, and those that have left leads or kept requests.
pub async fn known_forms(store: &Store, config: &Config) -> Result<IndexSet<Name>> {
    let mut known: IndexSet<Name> = config.forms.keys().cloned().collect();
    known.extend(store.forms_with_leads().await?);
    let kept = store.kept_groups(None).await?;
    known.extend(kept.into_iter().map(|group| group.form));
    Ok(known)
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((prefix, rest)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, suffix) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(mut between) = name
        .strip_prefix(prefix)
        .and_then(|name| name.strip_suffix(suffix))
    else {
        return false;
    };
    for piece in middle.split('*') {
        let Some((_, after)) = between.split_once(piece) else {
            return false;
        };
        between = after;
    }
    true
}
