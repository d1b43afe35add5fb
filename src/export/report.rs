//! The table for a client to read.

use std::borrow::Cow;
use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::naming::{channel_name, form_title, label, origin_of};
use super::table::{Cell, Layout};
use crate::config::Config;
use crate::lead::contact::Contact;
use crate::lead::field::Field;
use crate::lead::source::Source;
use crate::lead::{Lead, spell};
use crate::store::Origin;

/// Any further fields share one last column.
const MAX_FIELD_COLUMNS: usize = 50;

pub struct Report<'a> {
    config: &'a Config,
    /// Each column's header, with the length of its longest value.
    fields: IndexMap<String, usize>,
    /// For each form, the index in `fields` by a field's name.
    columns: HashMap<Origin, HashMap<String, usize>>,
    has_other_fields: bool,
    longest_title: usize,
    /// The longest value in each column that [`Self::source_texts`] fills.
    longest_of_source: [usize; 4],
}

impl<'a> Report<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self {
            config,
            fields: IndexMap::new(),
            columns: HashMap::new(),
            has_other_fields: false,
            longest_title: 0,
            longest_of_source: [0; 4],
        }
    }

    /// Adds the lead's columns. Every lead must be added before any is written.
    pub fn add(&mut self, lead: &Lead) {
        let stretch = |longest: &mut usize, text: &str| {
            *longest = text.chars().count().max(*longest);
        };
        let language = self.config.locale.language;
        let origin = origin_of(lead);
        for (name, value) in &lead.fields {
            match self.find_or_add_column(&origin, name) {
                Some(column) => stretch(&mut self.fields[column], &spell(value, language)),
                None => self.has_other_fields = true,
            }
        }
        let form = self.form_text(lead, &origin);
        stretch(&mut self.longest_title, &form);
        let texts = self.source_texts(lead);
        for (longest, text) in self.longest_of_source.iter_mut().zip(texts) {
            stretch(longest, &text);
        }
    }

    /// Returns the width in characters of each column of [`Layout::headers`]. Longer values wrap.
    pub fn widths(&self) -> Vec<usize> {
        let mut widths = vec![16, self.longest_title.min(17)];
        // A row can be only so high, so an essay gets a wider column.
        widths.extend(self.fields.values().map(|longest| match longest {
            ..60 => (*longest).min(28),
            60..600 => 36,
            _ => 70,
        }));
        widths.extend(self.has_other_fields.then_some(36));
        widths.extend(self.longest_of_source.map(|longest| longest.min(14)));
        widths
    }

    /// Forms share a column by its label, but two fields of one form never do.
    fn find_or_add_column(&mut self, origin: &Origin, name: &str) -> Option<usize> {
        let of_form = self.columns.entry(origin.clone()).or_default();
        if let Some(column) = of_form.get(name) {
            return Some(*column);
        }
        let label = label(self.config, origin, name);
        let is_free = |header: &String| match self.fields.get_index_of(header) {
            Some(column) => !of_form.values().any(|taken| *taken == column),
            None => self.fields.len() < MAX_FIELD_COLUMNS,
        };
        let headers = [label.to_owned(), format!("{label} ({name})")];
        let header = headers.into_iter().find(is_free)?;
        let entry = self.fields.entry(header);
        let column = entry.index();
        entry.or_default();
        of_form.insert(name.to_owned(), column);
        Some(column)
    }

    fn form_text(&self, lead: &Lead, origin: &Origin) -> String {
        let title = form_title(self.config, origin);
        if lead.is_added {
            return format!(
                "{title} ({})",
                self.config.locale.language.word("added-tag")
            );
        }
        title
    }

    /// Returns the source, campaign, channel and platform.
    fn source_texts(&self, lead: &Lead) -> [String; 4] {
        let locale = &self.config.locale;
        let source = Source::of(lead);
        let campaign = source.campaign().unwrap_or_default().to_owned();
        let nameless = locale.language.word(source.nameless());
        [
            source.name.unwrap_or_else(|| nameless.clone()),
            campaign,
            channel_name(source.channel).word(locale),
            source.platform.unwrap_or(nameless),
        ]
    }
}

impl Layout for Report<'_> {
    fn headers(&self) -> Vec<String> {
        let language = self.config.locale.language;
        let mut headers = vec![language.word("received"), language.word("form")];
        headers.extend(self.fields.keys().cloned());
        headers.extend(self.has_other_fields.then(|| language.word("other-fields")));
        headers.extend([
            language.word("source"),
            language.word("campaign"),
            language.word("channel"),
            language.word("platform"),
        ]);
        headers
    }

    fn cells<'a>(&'a self, lead: &'a Lead) -> Vec<Cell<'a>> {
        let mut columns = vec![Vec::new(); self.fields.len() + usize::from(self.has_other_fields)];
        let origin = origin_of(lead);
        let of_form = self.columns.get(&origin);
        let mut numbers = HashMap::new();
        for (name, value) in &lead.fields {
            let label = label(self.config, &origin, name);
            let text = spell(value, self.config.locale.language);
            match of_form.and_then(|of_form| of_form.get(name)) {
                Some(index) if is_quantity(lead, name, value) => {
                    numbers.insert(*index, Cell::Value(Cow::Borrowed(value)));
                }
                Some(index) => columns[*index].push(text),
                None => {
                    if let Some(other) = columns.get_mut(self.fields.len()) {
                        other.push(format!("{label}: {text}"));
                    }
                }
            }
        }
        let mut cells = vec![
            Cell::Time(lead.received_at),
            Cell::of(self.form_text(lead, &origin)),
        ];
        for (index, texts) in columns.iter().enumerate() {
            cells.push(
                numbers
                    .remove(&index)
                    .unwrap_or_else(|| Cell::of(texts.join("; "))),
            );
        }
        cells.extend(self.source_texts(lead).map(Cell::of));
        cells
    }
}

/// A phone number is not one to add up, even if it was sent as a number.
fn is_quantity(lead: &Lead, name: &str, value: &Value) -> bool {
    if !value.is_number() {
        return false;
    }
    let alone = Map::from_iter([(name.to_owned(), value.clone())]);
    let is_phone = |field: &Field<'_>| {
        field.is_named_for_a_phone()
            || (field.bare_phone().is_some()
                && Contact::find(lead).phone.as_deref() == Some(field.text))
    };
    !Field::all_in(&alone).iter().any(is_phone)
}
