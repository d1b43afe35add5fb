//! A report's first sheet: counts by form, source and day, with a chart.

use std::collections::HashMap;

use anyhow::Result;
use jiff::ToSpan;
use rust_xlsxwriter::{Chart, ChartType, Format, FormatBorder, Workbook, Worksheet};

use super::report::Report;
use crate::words::Language;

/// Over a longer time, days without a lead are left out.
const MAX_DAYS: usize = 400;
const FIRST_ROW: u32 = 3;

type Counts = Vec<(String, u32)>;

pub fn add_sheet(workbook: &mut Workbook, report: &Report<'_>, language: Language) -> Result<()> {
    let name = language.word("summary");
    let sheet = workbook.add_worksheet().set_name(&name)?;
    sheet
        .set_screen_gridlines(false)
        .set_landscape()
        .set_print_fit_to_pages(1, 0);
    sheet.set_column_width(0, 34)?.set_column_width(1, 12)?;
    let days = days(report);
    let total: u32 = report.by_form.values().sum();
    let title = language.say("leads", &[("count", total.into())]);
    sheet.write_string_with_format(0, 0, title, &Format::new().set_bold().set_font_size(16))?;
    if let Some(((first, _), (last, _))) = days.first().zip(days.last()) {
        sheet.write_string(1, 0, format!("{first} – {last}"))?;
    }
    let mut row = write_counts(
        sheet,
        FIRST_ROW,
        &language.word("form"),
        &largest_first(&report.by_form),
        language,
    )?;
    row = write_counts(
        sheet,
        row,
        &language.word("source"),
        &largest_first(&report.by_source),
        language,
    )?;
    write_counts(sheet, row, &language.word("day"), &days, language)?;
    if !days.is_empty() {
        let last = row + days.len() as u32;
        let mut chart = Chart::new(ChartType::Column);
        chart
            .add_series()
            .set_categories((name.as_str(), row + 1, 0, last, 0))
            .set_values((name.as_str(), row + 1, 1, last, 1))
            .set_gap(40);
        chart.title().set_name(&language.word("leads-per-day"));
        chart.legend().set_hidden();
        sheet.insert_chart(FIRST_ROW, 3, chart.set_width(720).set_height(340))?;
    }
    Ok(())
}

/// Returns the row at which the next table may start.
fn write_counts(
    sheet: &mut Worksheet,
    mut row: u32,
    header: &str,
    counts: &Counts,
    language: Language,
) -> Result<u32> {
    let heading = Format::new()
        .set_bold()
        .set_border_bottom(FormatBorder::Thin);
    sheet.write_string_with_format(row, 0, header, &heading)?;
    sheet.write_string_with_format(row, 1, language.word("leads-page"), &heading)?;
    for (name, count) in counts {
        row += 1;
        sheet
            .write_string(row, 0, name)?
            .write_number(row, 1, *count)?;
    }
    Ok(row + 2)
}

fn largest_first(counts: &HashMap<String, u32>) -> Counts {
    let mut counts: Counts = counts.clone().into_iter().collect();
    counts.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    counts
}

fn days(report: &Report<'_>) -> Counts {
    let mut days = report.by_day.clone();
    if let Some((&first, &last)) = report
        .by_day
        .keys()
        .next()
        .zip(report.by_day.keys().next_back())
    {
        let every_day: Vec<_> = first
            .series(1.day())
            .take_while(|day| *day < last)
            .take(MAX_DAYS)
            .collect();
        if every_day.len() < MAX_DAYS {
            for day in every_day {
                days.entry(day).or_default();
            }
        }
    }
    days.into_iter()
        .map(|(day, count)| (day.to_string(), count))
        .collect()
}
