//! An Excel workbook, in which a visitor's text is a text cell and a time is a date.

mod chart;
mod first_sheet;
mod lead_sheet;
mod paper;

use std::io::Write;

use anyhow::{Context, Result, ensure};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};
use serde_json::Value;

use self::lead_sheet::LeadSheet;
use super::report::Report;
use super::summary::Summary;
use super::table::{Cell, Layout, Rows};
use crate::lead::as_text;
use crate::words::{Explain, Locale, phrase};

const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: usize = 1 << 14;
const MAX_CELL_UTF16: usize = 32_767;
/// Excel rounds a longer number.
const MAX_DIGITS: usize = 15;

/// Returns how many values were cut to fit a cell.
pub fn write(
    out: &mut (impl Write + Send),
    columns: &dyn Layout,
    report: Option<(&Report<'_>, &Summary)>,
    locale: &Locale,
    rows: impl Rows,
) -> Result<u64> {
    let headers = columns.headers();
    ensure!(headers.len() <= MAX_COLUMNS, phrase!("export-too-wide"));
    let mut workbook = Workbook::new();
    let mut row = 0;
    let mut cut = 0;
    let mut printed = None;
    let mut plain = Format::new();
    let mut date = Format::new().set_num_format("yyyy-mm-dd hh:mm:ss");
    if let Some((report, summary)) = report {
        first_sheet::add(&mut workbook, summary, locale)?;
        printed = Some(LeadSheet::new(report, summary, &headers, locale));
        plain = paper::cell();
        date = paper::cell().set_num_format("yyyy-mm-dd hh:mm");
    }
    add_sheet(&mut workbook, &headers, printed.as_ref(), &mut cut)?;
    rows(&mut |lead| {
        row += 1;
        if row == MAX_ROWS {
            add_sheet(&mut workbook, &headers, None, &mut cut)?;
            row = 1;
        }
        let sheet: &mut Worksheet = workbook
            .worksheets_mut()
            .last_mut()
            .context("the workbook has no sheet")?;
        let cells = columns.cells(lead);
        if let Some(printed) = &printed {
            sheet.set_row_height(row, printed.height(&cells))?;
        }
        for (column, cell) in (0..).zip(cells) {
            match cell {
                Cell::Time(time) => {
                    let local =
                        time.as_second() + i64::from(locale.timezone.to_offset(time).seconds());
                    match ExcelDateTime::from_timestamp(local) {
                        Ok(local) => sheet.write_datetime_with_format(row, column, local, &date)?,
                        // The time is outside the years that Excel knows.
                        Err(_) => sheet.write_string(row, column, locale.time(time))?,
                    }
                }
                Cell::Value(value) => match (&*value, value.as_f64()) {
                    (Value::Bool(checked), _) => sheet.write_boolean(row, column, *checked)?,
                    (Value::Number(digits), Some(number))
                        if whole_digits(digits.as_str()) <= MAX_DIGITS =>
                    {
                        sheet.write_number_with_format(row, column, number, &plain)?
                    }
                    _ => {
                        let text = fit(&as_text(&value), &mut cut);
                        sheet.write_string_with_format(row, column, text, &plain)?
                    }
                },
            };
        }
        Ok(())
    })?;
    workbook.save_to_writer(out)?;
    Ok(cut)
}

fn whole_digits(number: &str) -> usize {
    let digits = number.trim_start_matches('-').bytes();
    digits.take_while(u8::is_ascii_digit).count()
}

fn add_sheet(
    workbook: &mut Workbook,
    headers: &[String],
    printed: Option<&LeadSheet<'_>>,
    cut: &mut u64,
) -> Result<()> {
    let sheet = workbook
        .add_worksheet_with_constant_memory()
        .explain(phrase!("export-no-temporary-file"))?;
    sheet.set_freeze_panes(1, 0)?;
    let heading = printed.map_or_else(|| Format::new().set_bold(), |_| paper::heading());
    for (column, header) in (0..).zip(headers) {
        sheet
            .set_column_width(column, 22)?
            .write_string_with_format(0, column, fit(header, cut), &heading)?;
    }
    printed.map_or(Ok(()), |printed| printed.set_up(sheet))
}

/// The ellipsis shows in the sheet itself where a value was cut.
fn fit(text: &str, cut: &mut u64) -> String {
    if text.encode_utf16().count() <= MAX_CELL_UTF16 {
        return text.to_owned();
    }
    *cut += 1;
    let mut units = 0;
    let fits = |c: &char| {
        units += c.len_utf16();
        units < MAX_CELL_UTF16
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
