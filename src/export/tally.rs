//! Counting leads by form, channel, platform, campaign and day.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::naming::{channel_name, form_title, origin_of};
use super::summary::Row;
use crate::config::Config;
use crate::lead::Lead;
use crate::lead::source::{Channel, Source};
use crate::store::Origin;
use crate::words::{Phrase, phrase};

/// A visitor can invent platforms and campaigns without end.
const MAX_COUNTED: usize = 1000;
const MAX_SHOWN: usize = 50;
const MAX_NAME_CHARS: usize = 100;

#[derive(Clone, Copy)]
pub enum Side {
    Reported,
    Previous,
}

#[derive(Clone, Copy, Default)]
pub struct Count {
    pub reported: u32,
    pub previous: u32,
}

impl Count {
    fn add(&mut self, side: Side) {
        match side {
            Side::Reported => self.reported += 1,
            Side::Previous => self.previous += 1,
        }
    }

    fn is_zero(self) -> bool {
        self.reported == 0 && self.previous == 0
    }
}

#[derive(Default)]
pub struct Tally {
    pub total: Count,
    forms: HashMap<Origin, Count>,
    channels: HashMap<Channel, Count>,
    platforms: ByText,
    campaigns: ByText,
    /// Days are counted only in the reported period.
    pub days: BTreeMap<Date, u32>,
}

impl Tally {
    pub fn add(&mut self, lead: &Lead, side: Side, zone: &TimeZone) {
        let source = Source::of(lead);
        self.total.add(side);
        self.forms.entry(origin_of(lead)).or_default().add(side);
        self.channels.entry(source.channel).or_default().add(side);
        match source.channel {
            Channel::Unknown => self.platforms.others.add(side),
            _ => self.platforms.add(source.platform.as_deref(), side),
        }
        self.campaigns.add(source.campaign(), side);
        if matches!(side, Side::Reported) {
            let day = zone.to_datetime(lead.received_at).date();
            *self.days.entry(day).or_default() += 1;
        }
    }

    pub fn origins(&self) -> impl Iterator<Item = &Origin> {
        self.forms.keys()
    }

    /// Returns the first and the last day with a lead.
    pub fn span(&self) -> Option<(Date, Date)> {
        let days = || self.days.keys().copied();
        days().next().zip(days().next_back())
    }

    /// Forms that share a title are told apart by their names.
    pub fn forms(&self, config: &Config, is_compared: bool) -> Vec<Row> {
        let mut uses: HashMap<String, usize> = HashMap::new();
        for origin in self.origins() {
            *uses.entry(form_title(config, origin)).or_default() += 1;
        }
        let named = self.forms.iter().map(|(origin, count)| {
            let title = form_title(config, origin);
            let name = match uses.get(&title) {
                Some(1) => title,
                _ => format!("{title} ({})", origin.form),
            };
            (Phrase::Verbatim(name), *count)
        });
        rows(largest_first(named), is_compared)
    }

    pub fn channels(&self, is_compared: bool) -> Vec<Row> {
        let counts = self.channels.iter();
        let named = counts.map(|(channel, count)| (channel_name(*channel), *count));
        rows(largest_first(named), is_compared)
    }

    pub fn platforms(&self, is_compared: bool) -> Vec<Row> {
        rows(self.platforms.named(phrase!("direct")), is_compared)
    }

    /// Returns no rows unless some lead has a campaign.
    pub fn campaigns(&self, is_compared: bool) -> Vec<Row> {
        if self.campaigns.counts.is_empty() {
            return Vec::new();
        }
        rows(self.campaigns.named(phrase!("no-campaign")), is_compared)
    }
}

/// Counts by a text that the visitor's browser sent.
#[derive(Default)]
struct ByText {
    counts: HashMap<String, Count>,
    others: Count,
    without: Count,
}

impl ByText {
    fn add(&mut self, text: Option<&str>, side: Side) {
        let Some(text) = text else {
            return self.without.add(side);
        };
        let text: String = text.chars().take(MAX_NAME_CHARS).collect();
        if self.counts.len() < MAX_COUNTED || self.counts.contains_key(&text) {
            self.counts.entry(text).or_default().add(side);
        } else {
            self.others.add(side);
        }
    }

    fn named(&self, without: Phrase) -> Vec<(Phrase, Count)> {
        let counts = self.counts.iter();
        let mut named = largest_first(counts.map(|(text, count)| (Phrase::verbatim(text), *count)));
        let mut others = self.others;
        for (_, count) in named.split_off(MAX_SHOWN.min(named.len())) {
            others.reported += count.reported;
            others.previous += count.previous;
        }
        let rest = [(phrase!("other-sources"), others), (without, self.without)];
        named.extend(rest.into_iter().filter(|(_, count)| !count.is_zero()));
        named
    }
}

fn largest_first(named: impl Iterator<Item = (Phrase, Count)>) -> Vec<(Phrase, Count)> {
    let mut named: Vec<_> = named.collect();
    named.sort_by_cached_key(|(name, count)| {
        (Reverse((count.reported, count.previous)), name.to_string())
    });
    named
}

fn rows(named: Vec<(Phrase, Count)>, is_compared: bool) -> Vec<Row> {
    let named = named.into_iter();
    named
        .map(|(name, count)| Row::new(name, count, is_compared))
        .collect()
}
