//! An Excel workbook, in which a visitor's text is a text cell and a time is a date.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};
use serde_json::Value;

use super::report::Report;
use super::summary;
use super::table::{Cell, Layout, Rows};
use crate::lead::as_text;
use crate::words::Locale;

const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: usize = 1 << 14;
const MAX_CELL_UTF16: usize = 32_767;
/// Excel rounds a longer number.
const MAX_DIGITS: usize = 15;

/// Returns how many values were cut to fit a cell.
pub fn write(
    out: &mut (impl Write + Send),
    columns: &dyn Layout,
    report: Option<&Report<'_>>,
    locale: &Locale,
    rows: impl Rows,
) -> Result<u64> {
    let headers = columns.headers();
    ensure!(
        headers.len() <= MAX_COLUMNS,
        "these leads have more fields than a sheet has columns; use jsonl or a filter"
    );
    let date = Format::new().set_num_format("yyyy-mm-dd hh:mm:ss");
    let mut workbook = Workbook::new();
    let mut row = 0;
    let mut cut = 0;
    if let Some(report) = report {
        summary::add_sheet(&mut workbook, report, locale.language)?;
    }
    let sheet = add_sheet(&mut workbook, &headers, &mut cut)?;
    if let Some(report) = report {
        dress(sheet, report, &headers, locale)?;
    }
    rows(&mut |lead| {
        row += 1;
        if row == MAX_ROWS {
            add_sheet(&mut workbook, &headers, &mut cut)?;
            row = 1;
        }
        let sheet: &mut Worksheet = workbook
            .worksheets_mut()
            .last_mut()
            .context("the workbook has no sheet")?;
        for (column, cell) in (0..).zip(columns.cells(lead)) {
            match cell {
                Cell::Time(time) => {
                    let local =
                        time.as_second() + i64::from(locale.timezone.to_offset(time).seconds());
                    match ExcelDateTime::from_timestamp(local) {
                        Ok(local) => sheet.write_datetime_with_format(row, column, local, &date)?,
                        // Outside the years that Excel knows.
                        Err(_) => sheet.write_string(row, column, locale.time(time))?,
                    }
                }
                Cell::Value(value) => match (&*value, value.as_f64()) {
                    (Value::Bool(checked), _) => sheet.write_boolean(row, column, *checked)?,
                    (Value::Number(digits), Some(number))
                        if digits.as_str().len() <= MAX_DIGITS =>
                    {
                        sheet.write_number(row, column, number)?
                    }
                    _ => sheet.write_string(row, column, fit(&as_text(&value), &mut cut))?,
                },
            };
        }
        Ok(())
    })?;
    workbook.save_to_writer(out)?;
    Ok(cut)
}

/// Makes a sheet fit to be read as it is.
fn dress(
    sheet: &mut Worksheet,
    report: &Report<'_>,
    headers: &[String],
    locale: &Locale,
) -> Result<()> {
    let leads: u32 = report.by_form.values().sum();
    sheet
        .set_name(locale.language.word("leads-page"))?
        .set_landscape()
        .set_print_fit_to_pages(1, 0);
    sheet.autofilter(
        0,
        0,
        leads.min(MAX_ROWS - 1),
        u16::try_from(headers.len() - 1)?,
    )?;
    for ((column, header), width) in (0..).zip(headers).zip(report.widths()) {
        // The header shares its cell with the filter's button.
        let width = width.max(header.chars().count() + 3).clamp(8, 50) + 2;
        sheet.set_column_width(column, width as f64)?;
    }
    Ok(())
}

fn add_sheet<'a>(
    workbook: &'a mut Workbook,
    headers: &[String],
    cut: &mut u64,
) -> Result<&'a mut Worksheet> {
    let sheet = workbook
        .add_worksheet_with_constant_memory()
        .context("cannot create a temporary file; set TMPDIR to a writable folder")?;
    sheet.set_freeze_panes(1, 0)?;
    for (column, header) in (0..).zip(headers) {
        sheet
            .set_column_width(column, 22)?
            .write_string_with_format(0, column, fit(header, cut), &Format::new().set_bold())?;
    }
    Ok(sheet)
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
