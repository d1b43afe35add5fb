//! A report's list of leads, laid out to be read and printed as it is.

use anyhow::Result;
use rust_xlsxwriter::Worksheet;

use super::{MAX_ROWS, paper};
use crate::export::report::Report;
use crate::export::summary::Summary;
use crate::export::table::Cell;
use crate::lead::as_text;
use crate::words::Locale;

/// The width is in characters. With more on a page, the letters would be too small to read.
const PAGE_WIDTH: usize = 260;
/// A header shares its cell with the filter's button.
const BUTTON_WIDTH: usize = 2;
const MAX_HEADER_WIDTH: usize = 20;

pub struct LeadSheet<'a> {
    summary: &'a Summary,
    headers: &'a [String],
    locale: &'a Locale,
    widths: Vec<usize>,
}

impl<'a> LeadSheet<'a> {
    pub fn new(
        report: &Report<'_>,
        summary: &'a Summary,
        headers: &'a [String],
        locale: &'a Locale,
    ) -> Self {
        let of_values = report.widths();
        let widths = headers.iter().enumerate().map(|(column, header)| {
            let of_header = (header.chars().count() + BUTTON_WIDTH).min(MAX_HEADER_WIDTH);
            of_header.max(of_values.get(column).copied().unwrap_or(0)) + 1
        });
        Self {
            summary,
            headers,
            locale,
            widths: widths.collect(),
        }
    }

    pub fn set_up(&self, sheet: &mut Worksheet) -> Result<()> {
        paper::set_up(sheet, self.summary, self.locale);
        let pages_across = self.widths.iter().sum::<usize>().div_ceil(PAGE_WIDTH);
        let last_row = self.summary.total.leads.min(MAX_ROWS - 1);
        let last_column = u16::try_from(self.headers.len() - 1)?;
        let headers = self.headers.iter().zip(self.widths.iter().copied());
        sheet
            .set_name(self.locale.language.word("leads-page"))?
            .set_landscape()
            .set_print_fit_to_pages(pages_across.try_into()?, 0)
            .set_repeat_rows(0, 0)?
            .set_row_height(0, paper::height(headers))?
            .autofilter(0, 0, last_row, last_column)?;
        if pages_across > 1 {
            sheet.set_repeat_columns(0, 0)?;
        }
        for (column, width) in (0..).zip(&self.widths) {
            sheet.set_column_width(column, *width as f64)?;
        }
        Ok(())
    }

    pub fn height(&self, cells: &[Cell<'_>]) -> f64 {
        let cells = cells.iter().zip(&self.widths);
        paper::height(cells.filter_map(|(cell, width)| match cell {
            Cell::Value(value) => Some((as_text(value), *width)),
            Cell::Time(_) => None,
        }))
    }
}
