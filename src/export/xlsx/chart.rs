//! A report's chart: leads by day, or by month over a long period.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::ToSpan;
use jiff::civil::Date;
use rust_xlsxwriter::{
    Chart, ChartDataLabel, ChartFont, ChartFormat, ChartSolidFill, ChartType, ExcelDateTime,
    Worksheet,
};

use super::paper;
use crate::export::summary::Summary;
use crate::words::Language;

const MAX_DAYS: i32 = 62;
/// Of a longer period, only the time from the first lead to the last is drawn.
const MAX_YEARS: i16 = 5;
/// The chart's numbers are beside the printed page.
const DATA_COLUMN: u16 = 7;
const USUAL_COLOUR: &str = "#3b6ea5";

/// Writes the numbers to the sheet, and returns their chart. With no leads there is none.
pub fn draw(sheet: &mut Worksheet, summary: &Summary, language: Language) -> Result<Option<Chart>> {
    let Some((first, last)) = span(summary) else {
        return Ok(None);
    };
    let is_by_day = (last - first).get_days() < MAX_DAYS;
    let (title, header, in_cell) = if is_by_day {
        (
            language.word("leads-per-day"),
            language.word("day"),
            "yyyy-mm-dd",
        )
    } else {
        (
            language.word("leads-per-month"),
            language.word("month"),
            "yyyy-mm",
        )
    };
    let on_axis = match is_by_day {
        true if first.month() == last.month() => "d",
        true => "dd\\.mm",
        false => in_cell,
    };

    let headers = [header, language.word("leads-page")];
    sheet
        .set_column_range_width(DATA_COLUMN, DATA_COLUMN + 1, 12)?
        .write_row_with_format(0, DATA_COLUMN, headers, &paper::heading())?;
    let date = paper::cell().set_num_format(in_cell);
    let mut row = 0;
    for (start, leads) in bars(summary, (first, last), is_by_day) {
        row += 1;
        let start = ExcelDateTime::parse_from_str(&start.to_string())?;
        sheet
            .write_datetime_with_format(row, DATA_COLUMN, start, &date)?
            .write_number_with_format(row, DATA_COLUMN + 1, leads, &paper::cell())?;
    }

    let name = sheet.name();
    let column = |column| (name.as_str(), 1, column, row, column);
    let mut small = ChartFont::new();
    small.set_size(8);
    let mut chart = Chart::new(ChartType::Column);
    chart
        .add_series()
        .set_categories(column(DATA_COLUMN))
        .set_values(column(DATA_COLUMN + 1))
        .set_gap(40)
        .set_format(
            ChartSolidFill::new().set_color(summary.colour.as_deref().unwrap_or(USUAL_COLOUR)),
        )
        // Each bar has its number, and a zero is left out.
        .set_data_label(
            ChartDataLabel::new()
                .show_value()
                .set_num_format("0;;")
                .set_font(&small),
        );
    chart
        .title()
        .set_name(&title)
        .set_font(ChartFont::new().set_size(11).set_bold());
    chart
        .x_axis()
        .set_text_axis(true)
        .set_num_format(on_axis)
        .set_font(&small);
    chart
        .y_axis()
        .set_min(0)
        .set_hidden(true)
        .set_major_gridlines(false);
    chart.legend().set_hidden();
    chart
        .chart_area()
        .set_format(ChartFormat::new().set_no_border());
    chart.set_alt_text(title);
    Ok(Some(chart))
}

/// The first and the last day to draw.
fn span(summary: &Summary) -> Option<(Date, Date)> {
    let days = || summary.days.keys().copied();
    let of_leads = days().next().zip(days().next_back())?;
    let (first, last) = summary.period.as_ref()?.days();
    let is_drawable = last.year() - first.year() <= MAX_YEARS;
    Some(if is_drawable { (first, last) } else { of_leads })
}

/// Counts each bar's leads, keyed by the bar's first day.
fn bars(summary: &Summary, (first, last): (Date, Date), is_by_day: bool) -> BTreeMap<Date, u32> {
    let start_of = |day: Date| if is_by_day { day } else { day.first_of_month() };
    let days = first.series(1.day()).take_while(|day| *day <= last);
    let mut bars: BTreeMap<Date, u32> = days.map(|day| (start_of(day), 0)).collect();
    for (day, leads) in &summary.days {
        *bars.entry(start_of(*day)).or_default() += leads;
    }
    bars
}
