//! The table for a client to read, and the counts that go before it.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use jiff::civil::Date;

use super::table::{Cell, Layout};
use crate::config::Config;
use crate::lead::source::Source;
use crate::lead::{Lead, spell};
use crate::support::name::Name;

/// Past this, fields share one last column.
const MAX_FIELD_COLUMNS: usize = 50;
/// A visitor can invent sources without end.
const MAX_SOURCES: usize = 1000;

pub struct Report<'a> {
    config: &'a Config,
    /// By header, with the length of the longest value.
    fields: IndexMap<String, usize>,
    /// For each form, the index in `fields` by a field's name.
    columns: HashMap<Name, HashMap<String, usize>>,
    has_other_fields: bool,
    pub by_form: HashMap<String, u32>,
    pub by_day: BTreeMap<Date, u32>,
    pub by_source: HashMap<String, u32>,
}

impl<'a> Report<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self {
            config,
            fields: IndexMap::new(),
            columns: HashMap::new(),
            has_other_fields: false,
            by_form: HashMap::new(),
            by_day: BTreeMap::new(),
            by_source: HashMap::new(),
        }
    }

    /// In characters, for the columns of [`Layout::headers`].
    pub fn widths(&self) -> Vec<usize> {
        let longest = |counts: &HashMap<String, u32>| {
            counts
                .keys()
                .map(|name| name.chars().count())
                .max()
                .unwrap_or(0)
        };
        let mut widths = vec![17, longest(&self.by_form)];
        widths.extend(self.fields.values());
        widths.extend(self.has_other_fields.then_some(40));
        widths.extend([longest(&self.by_source), 18]);
        widths
    }

    /// Forms share a column by its label, but two fields of one form never do.
    fn find_or_add_column(&mut self, form: &Name, name: &str) -> Option<usize> {
        let of_form = self.columns.entry(form.clone()).or_default();
        if let Some(column) = of_form.get(name) {
            return Some(*column);
        }
        let label = self.config.label(form, name);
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

    fn source_name(&self, source: &Source) -> String {
        source
            .name
            .clone()
            .unwrap_or_else(|| self.config.locale.language.word("direct"))
    }
}

impl Layout for Report<'_> {
    fn add(&mut self, lead: &Lead) {
        let locale = &self.config.locale;
        for (name, value) in &lead.fields {
            if let Some(column) = self.find_or_add_column(&lead.form, name) {
                let width = &mut self.fields[column];
                *width = spell(value, locale.language).chars().count().max(*width);
            } else {
                self.has_other_fields = true;
            }
        }
        *self
            .by_form
            .entry(self.config.form_title(&lead.form))
            .or_default() += 1;
        *self
            .by_day
            .entry(locale.timezone.to_datetime(lead.received_at).date())
            .or_default() += 1;
        let mut source: String = self
            .source_name(&Source::of(lead))
            .chars()
            .take(100)
            .collect();
        if self.by_source.len() >= MAX_SOURCES && !self.by_source.contains_key(&source) {
            source = locale.language.word("other-sources");
        }
        *self.by_source.entry(source).or_default() += 1;
    }

    fn headers(&self) -> Vec<String> {
        let language = self.config.locale.language;
        let mut headers = vec![language.word("received"), language.word("form")];
        headers.extend(self.fields.keys().cloned());
        headers.extend(self.has_other_fields.then(|| language.word("other-fields")));
        headers.extend([language.word("source"), language.word("campaign")]);
        headers
    }

    fn cells<'a>(&'a self, lead: &'a Lead) -> Vec<Cell<'a>> {
        let mut columns = vec![Vec::new(); self.fields.len() + usize::from(self.has_other_fields)];
        let of_form = self.columns.get(&lead.form);
        for (name, value) in &lead.fields {
            let label = self.config.label(&lead.form, name);
            let text = spell(value, self.config.locale.language);
            match of_form.and_then(|of_form| of_form.get(name)) {
                Some(index) => columns[*index].push(text),
                None => {
                    if let Some(other) = columns.get_mut(self.fields.len()) {
                        other.push(format!("{label}: {text}"));
                    }
                }
            }
        }
        let source = Source::of(lead);
        let mut cells = vec![
            Cell::Time(lead.received_at),
            Cell::of(self.config.form_title(&lead.form)),
        ];
        cells.extend(columns.iter().map(|texts| Cell::of(texts.join("; "))));
        cells.extend([
            Cell::of(self.source_name(&source)),
            Cell::of(source.campaign()),
        ]);
        cells
    }
}
