//! Exporting leads, a page at a time.

mod columns;
mod csv;
mod xlsx;

use std::io::Write;

use anyhow::Result;
use futures_util::TryStreamExt;
use serde::Deserialize;
use strum::{EnumString, IntoStaticStr, VariantNames};
use tokio::runtime::Handle;

use self::columns::Columns;
use super::leads;
use crate::config::Config;
use crate::lead::Lead;
use crate::store::{LeadFilter, Store};

#[derive(Clone, Copy, PartialEq, Deserialize, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Jsonl,
    Csv,
    Xlsx,
}

pub struct Export<'a> {
    pub store: &'a Store,
    pub config: &'a Config,
    pub filter: LeadFilter,
    pub limit: usize,
    /// Told how many leads are written, and of how many.
    pub progress: &'a dyn Fn(u64, u64),
}

#[derive(Default)]
pub struct Report {
    pub leads: u64,
    /// Values that were too long for a spreadsheet's cell.
    pub cut: u64,
}

impl Export<'_> {
    /// Blocks, so it must run on a thread that may.
    pub fn write(
        mut self,
        format: Format,
        delimiter: u8,
        mut out: impl Write + Send,
    ) -> Result<Report> {
        // A first pass finds the columns, and fixes the set of leads while new ones keep arriving.
        let newest = Handle::current()
            .block_on(self.store.leads(&self.filter, None, 1))?
            .pop();
        self.filter.up_to = newest.map(|lead| lead.cursor());
        let mut columns = Columns::default();
        let mut report = Report::default();
        self.each(|lead| {
            columns.add(lead);
            report.leads += 1;
            Ok(())
        })?;
        self.limit = self.limit.min(report.leads.try_into()?);

        let rows = |write: &mut dyn FnMut(&Lead) -> Result<()>| {
            let mut written = 0;
            self.each(|lead| {
                written += 1;
                (self.progress)(written, report.leads);
                write(lead)
            })
        };
        match format {
            Format::Jsonl => {
                rows(&mut |lead| Ok(writeln!(out, "{}", serde_json::to_string(lead)?)?))?
            }
            Format::Csv => csv::write(&mut out, delimiter, &columns, &self.config.locale, rows)?,
            Format::Xlsx => {
                report.cut = xlsx::write(&mut out, &columns, &self.config.locale, rows)?
            }
        }
        out.flush()?;
        Ok(report)
    }

    fn each(&self, mut visit: impl FnMut(&Lead) -> Result<()>) -> Result<()> {
        let mut pages = leads::pages(self.store, &self.filter, self.limit);
        while let Some(page) = Handle::current().block_on(pages.try_next())? {
            for stored in &page {
                visit(&stored.parse(self.config)?)?;
            }
        }
        Ok(())
    }
}

/// Calls its argument for each lead.
trait Rows: FnOnce(&mut dyn FnMut(&Lead) -> Result<()>) -> Result<()> {}
impl<F: FnOnce(&mut dyn FnMut(&Lead) -> Result<()>) -> Result<()>> Rows for F {}
