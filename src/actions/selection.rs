//! The filters of the commands and the console, as they were typed.

use super::chosen::Chosen;
use anyhow::{Context, Result, bail, ensure};
use indexmap::{IndexMap, IndexSet};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use strum::{EnumString, IntoStaticStr};
use wildmatch::WildMatchPattern;

use super::{Invalid, clients};
use crate::config::Config;
use crate::lead::person::Person;
use crate::store::{Condition, LeadFilter, Store, Verdict};
use crate::support::month::Month;
use crate::support::name::{Name, key_of};
use crate::support::text::fold;
use crate::support::units::parse_duration;
use crate::words::{Phrase, phrase};

/// `*` is the only wildcard: a mistyped URL's name may have a `?` of its own.
type Glob = WildMatchPattern<'*', { char::MAX }>;

/// A filter, by the name of its flag and of its parameter in the console.
#[derive(Clone, Copy, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Key {
    Client,
    /// A name, in which `*` stands for anything.
    Form,
    Id,
    Person,
    Search,
    State,
    Since,
    Until,
    Month,
    Unrouted,
    Junk,
    /// The leads that a report counts.
    Reported,
}

#[derive(Clone, Default)]
pub struct Selection(IndexMap<Key, Vec<String>>);

impl Selection {
    pub fn add(&mut self, key: Key, values: impl IntoIterator<Item: ToString>) {
        for value in values {
            self.0.entry(key).or_default().push(value.to_string());
        }
    }

    pub fn remove(&mut self, key: Key) -> Vec<String> {
        self.0.shift_remove(&key).unwrap_or_default()
    }

    pub fn values(&self, key: Key) -> &[String] {
        self.0.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn first(&self, key: Key) -> Option<&str> {
        self.values(key).first().map(String::as_str)
    }

    pub fn has(&self, key: Key) -> bool {
        self.0.contains_key(&key)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (Key, &str)> {
        self.0
            .iter()
            .flat_map(|(key, values)| values.iter().map(|value| (*key, value.as_str())))
    }

    /// For a list, whose controls may be left empty.
    pub fn drop_blanks(&mut self) {
        self.0.retain(|_, values| {
            values.retain(|text| !fold(text).is_empty());
            !values.is_empty()
        });
    }

    /// With `Key::Reported`, says what that leaves out, if anything.
    pub async fn unreported(&self, store: &Store, config: &Config) -> Result<Option<Phrase>> {
        let mut wider = self.clone();
        if !wider.remove(Key::Reported).contains(&true.to_string()) {
            return Ok(None);
        }
        let matching = wider.resolve(store, config).await?;
        Ok(Chosen::for_report(store, matching).await?.left_out)
    }

    /// For what cannot be undone: no filter at all must not stand for everything.
    pub async fn resolve_narrow(&self, store: &Store, config: &Config) -> Result<LeadFilter> {
        let filter = self.resolve(store, config).await?;
        ensure!(
            !filter.conditions().is_empty(),
            Invalid(phrase!("filter-is-needed"))
        );
        Ok(filter)
    }

    pub async fn resolve(&self, store: &Store, config: &Config) -> Result<LeadFilter> {
        // A script's unset variable must not widen what it selects.
        if let Some((key, _)) = self.pairs().find(|(_, text)| fold(text).is_empty()) {
            let name: &str = key.into();
            bail!(Invalid(phrase!("filter-is-empty", name)));
        }
        let mut known = IndexSet::new();
        if self.has(Key::Form) || self.has(Key::Id) {
            known = known_forms(store, config).await?;
        }
        let clients = clients::named(store, config, self.values(Key::Client)).await?;
        let mut filter = LeadFilter::default();
        if self.has(Key::Id) && !self.has(Key::Form) {
            // With the forms named, an id is one step in the index.
            filter = filter.and(Condition::Forms(known.iter().cloned().collect()));
        }
        let times = Times {
            zone: &config.locale.timezone,
            now: Timestamp::now(),
        };
        for (&key, values) in &self.0 {
            for condition in conditions(key, values, &clients, &known, &times)? {
                filter = filter.and(condition);
            }
        }
        Ok(filter)
    }
}

fn conditions(
    key: Key,
    values: &[String],
    clients: &[Name],
    known: &IndexSet<Name>,
    times: &Times<'_>,
) -> Result<Vec<Condition>> {
    let each = |read: &dyn Fn(&str) -> Result<Vec<Condition>>| {
        let lists: Result<Vec<_>> = values.iter().map(|text| read(text.trim())).collect();
        Ok(lists?.concat())
    };
    let usage = |name| Invalid(phrase!("takes-a-time", name = Phrase::verbatim(name)));
    match key {
        Key::Client => Ok(vec![Condition::Clients(clients.to_vec())]),
        Key::Form => Ok(vec![Condition::Forms(matching_forms(values, known)?)]),
        Key::Id => Ok(vec![Condition::Ids(values.to_vec())]),
        Key::Person => {
            let persons: Option<_> = values.iter().map(|text| Person::parse(text)).collect();
            let persons = persons.context(Invalid(phrase!("person-is-not-whole")))?;
            Ok(vec![Condition::SentBy(persons)])
        }
        Key::Search => each(&|text| Ok(vec![Condition::Search(text.to_owned())])),
        Key::State => each(&|text| {
            let state = text.parse().ok();
            let state = state.context(Invalid(phrase!(
                "wrong-value",
                name = Phrase::verbatim("state")
            )))?;
            Ok(vec![Condition::State(state)])
        }),
        Key::Since => each(&|text| {
            let since = times.instant(text).with_context(|| usage("since"))?;
            Ok(vec![Condition::Since(since)])
        }),
        Key::Until => each(&|text| {
            let end = times.end(text).with_context(|| usage("until"))?;
            Ok(vec![Condition::Before(end)])
        }),
        Key::Month => each(&|text| {
            let month = times.month(text);
            let (since, before) = month.context(Invalid(phrase!("takes-a-month")))?;
            Ok(vec![Condition::Since(since), Condition::Before(before)])
        }),
        Key::Unrouted => each(&|text| if_asked(key, text, &[Condition::Unrouted])),
        Key::Junk => each(&|text| if_asked(key, text, &[Condition::Verdicts(vec![Verdict::Junk])])),
        Key::Reported => {
            each(&|text| if_asked(key, text, LeadFilter::default().reported().conditions()))
        }
    }
}

fn if_asked(key: Key, text: &str, conditions: &[Condition]) -> Result<Vec<Condition>> {
    let name: &str = key.into();
    let is_asked: bool = text
        .parse()
        .context(Invalid(phrase!("is-true-or-false", name)))?;
    Ok(if is_asked {
        conditions.to_vec()
    } else {
        Vec::new()
    })
}

/// A mistyped form must not look like a form with nothing in it.
fn matching_forms(patterns: &[String], known: &IndexSet<Name>) -> Result<Vec<Name>> {
    let mut forms = IndexSet::new();
    for pattern in patterns {
        let glob = Glob::new(&key_of(pattern.trim()));
        let matching: Vec<&Name> = known
            .iter()
            .filter(|name| glob.matches(name.key()))
            .collect();
        ensure!(
            !matching.is_empty(),
            Invalid(phrase!("no-such-form", name = Phrase::verbatim(pattern)))
        );
        forms.extend(matching.into_iter().cloned());
    }
    Ok(forms.into_iter().collect())
}

/// A time that selects no leads. `name` is its flag's.
pub fn read_time(name: &str, text: &str, config: &Config) -> Result<Timestamp> {
    let times = Times {
        zone: &config.locale.timezone,
        now: Timestamp::now(),
    };
    let usage = || Invalid(phrase!("takes-a-time", name));
    times.instant(text.trim()).with_context(usage)
}

pub fn read_month(text: &str, now: Timestamp, zone: &TimeZone) -> Option<Month> {
    if text.eq_ignore_ascii_case("last") {
        return Some(Month::of(now, zone).plus(-1));
    }
    Month::parse(text)
}

/// Reads times as people type them.
struct Times<'a> {
    zone: &'a TimeZone,
    now: Timestamp,
}

impl Times<'_> {
    fn start_of(&self, date: Date) -> Option<Timestamp> {
        self.zone.to_timestamp(date.at(0, 0, 0, 0)).ok()
    }

    fn instant(&self, text: &str) -> Option<Timestamp> {
        let local = || self.zone.to_timestamp(text.parse::<DateTime>().ok()?).ok();
        text.parse()
            .ok()
            .or_else(local)
            .or_else(|| Some(self.now - parse_duration(text)?))
    }

    /// A date includes its whole day.
    fn end(&self, text: &str) -> Option<Timestamp> {
        match text.parse::<Date>() {
            Ok(date) if text.len() <= "2026-07-15".len() => self.start_of(date.tomorrow().ok()?),
            _ => self.instant(text),
        }
    }

    fn month(&self, text: &str) -> Option<(Timestamp, Timestamp)> {
        let month = read_month(text, self.now, self.zone)?;
        month
            .start(0, self.zone)
            .zip(month.plus(1).start(0, self.zone))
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
