//! Exporting leads, a page at a time.

mod comparison;
mod csv;
pub mod monthly;
mod naming;
pub mod period;
mod raw;
mod report;
mod sources;
pub mod summary;
mod table;
mod tally;
mod xlsx;

use std::io::Write;

use anyhow::{Result, ensure};
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};
use tokio::runtime::Handle;

use self::raw::Columns;
use self::report::Report;
use self::sources::WithSources;
use self::summary::Summary;
use self::table::Layout;
use self::tally::{Side, Tally};
use crate::actions::chosen::Chosen;
use crate::actions::clients::FormsTaken;
use crate::actions::{Invalid, leads};
use crate::config::Config;
use crate::lead::Lead;
use crate::lead::source::Source;
use crate::store::{LeadFilter, Store};
use crate::words::{Language, Phrase, phrase};

#[derive(Clone, Copy, PartialEq, Deserialize, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Jsonl,
    Csv,
    Xlsx,
}

impl Format {
    pub fn require_fit(self, is_report: bool) -> Result<()> {
        ensure!(
            !is_report || self != Self::Jsonl,
            Invalid(phrase!("report-is-a-table"))
        );
        Ok(())
    }
}

pub struct Export<'a> {
    pub store: &'a Store,
    pub config: &'a Config,
    pub filter: LeadFilter,
    pub limit: usize,
    /// A person's kept requests, read as leads. They follow the stored ones.
    pub requests: &'a [Lead],
    /// A report is for a client to read, so it leaves out test leads, held ones and junk.
    pub is_report: bool,
    /// Whether to add a column for each value of the lead's `source`.
    pub has_sources: bool,
    /// This is called with the number of leads written so far, and the total.
    pub progress: &'a dyn Fn(u64, u64),
}

#[derive(Default)]
pub struct Written {
    pub leads: u64,
    pub forms: FormsTaken,
    /// How many values were cut to fit a spreadsheet's cell.
    pub cut: u64,
    /// Says how many held, junk and test leads a report leaves out.
    pub left_out: Option<Phrase>,
    /// What the first sheet says, if it is a report's workbook.
    pub summary: Option<Summary>,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    lead: &'a Lead,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<serde_json::Value>,
}

impl Export<'_> {
    /// This blocks, so it must not run on an async thread.
    pub fn write(
        mut self,
        format: Format,
        delimiter: u8,
        mut out: impl Write + Send,
    ) -> Result<Written> {
        format.require_fit(self.is_report)?;
        let mut written = Written::default();
        if self.is_selective() {
            let real = Chosen::for_report(self.store, self.filter);
            let real = Handle::current().block_on(real)?;
            self.filter = real.filter;
            written.left_out = real.left_out;
        }
        // A first pass finds the columns, and fixes the set of leads while new ones keep arriving.
        let newest = Handle::current()
            .block_on(self.store.leads(&self.filter, None, 1))?
            .pop();
        self.filter.up_to = newest.map(|lead| lead.cursor());
        let mut raw = Columns::default();
        let mut report = self.is_report.then(|| Report::new(self.config));
        let mut tally = Tally::default();
        let locale = &self.config.locale;
        self.each(|lead| {
            match &mut report {
                Some(report) => {
                    report.add(lead);
                    tally.add(lead, Side::Reported, &locale.timezone);
                }
                None => raw.add(lead),
            }
            written.forms.add(&lead.form, lead.client.as_ref(), 1);
            written.leads += 1;
            Ok(())
        })?;
        if self.is_report && format == Format::Xlsx {
            written.summary = Some(self.summarize(tally)?);
        }
        self.limit = self.limit.min(written.leads.try_into()?);

        let columns = report.as_ref().map_or(&raw as &dyn Layout, |report| report);
        let with_sources = WithSources(columns);
        let columns = if self.has_sources {
            &with_sources
        } else {
            columns
        };
        let rows = |write: &mut dyn FnMut(&Lead) -> Result<()>| {
            let mut done = 0;
            self.each(|lead| {
                done += 1;
                (self.progress)(done, written.leads);
                write(lead)
            })
        };
        match format {
            Format::Jsonl => rows(&mut |lead| {
                let source = self.has_sources.then(|| Source::of(lead).to_json());
                let line = serde_json::to_string(&Line { lead, source })?;
                Ok(writeln!(out, "{line}")?)
            })?,
            Format::Csv => csv::write(&mut out, delimiter, columns, locale, rows)?,
            Format::Xlsx => {
                let report = report.as_ref().zip(written.summary.as_ref());
                written.cut = xlsx::write(&mut out, columns, report, locale, rows)?
            }
        }
        out.flush()?;
        Ok(written)
    }

    /// A person who asks for their data gets all of it, whatever the layout.
    fn is_selective(&self) -> bool {
        self.is_report && self.filter.persons().is_empty()
    }

    fn each(&self, mut visit: impl FnMut(&Lead) -> Result<()>) -> Result<()> {
        self.each_of(&self.filter, self.limit, &mut visit)?;
        self.requests.iter().try_for_each(visit)
    }

    fn each_of(
        &self,
        filter: &LeadFilter,
        limit: usize,
        mut visit: impl FnMut(&Lead) -> Result<()>,
    ) -> Result<()> {
        let mut pages = leads::pages(self.store, filter, limit);
        while let Some(page) = Handle::current().block_on(pages.try_next())? {
            for stored in &page {
                visit(&stored.parse(self.config)?)?;
            }
        }
        Ok(())
    }
}

/// Returns the delimiter that Excel expects in this language.
pub fn usual_delimiter(language: Language) -> u8 {
    match language {
        Language::English => b',',
        Language::Polish => b';',
    }
}
