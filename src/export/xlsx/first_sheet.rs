//! A report's first sheet: whose it is, the total, a chart and the tables of counts.

use anyhow::Result;
use rust_xlsxwriter::{Format, FormatAlign, Workbook, Worksheet};

use super::{chart, paper};
use crate::export::period::Period;
use crate::export::summary::{Row, Summary};
use crate::words::{Locale, Phrase, phrase};

/// The columns' widths in characters: the name, both counts, the change and its percentage.
const WIDTHS: [usize; 5] = [38, 17, 17, 9, 9];
const LAST_COLUMN: u16 = 4;
/// The width is in pixels, and a row is 20 pixels high.
const CHART_WIDTH: u32 = 650;
const CHART_ROWS: u32 = 10;
/// Heights are in points.
const BLANK_ROW_HEIGHT: f64 = 15.0;
/// This is a little less than A4 has between its margins.
const PAGE_HEIGHT: f64 = 735.0;
const GREY: u32 = 0x59_59_59;

pub fn add(workbook: &mut Workbook, summary: &Summary, locale: &Locale) -> Result<()> {
    let sheet = workbook.add_worksheet();
    paper::set_up(sheet, summary, locale);
    sheet
        .set_name(locale.language.word("summary"))?
        .set_screen_gridlines(false)
        .set_portrait()
        .set_print_center_horizontally(true)
        .set_print_fit_to_pages(1, 0);
    for (column, width) in (0..).zip(WIDTHS) {
        sheet.set_column_width(column, width as f64)?;
    }
    let mut page = Page {
        sheet,
        summary,
        locale,
        row: 0,
        filled: 0.0,
        breaks: Vec::new(),
    };
    page.write_title()?;
    page.skip(1)?;
    page.write_headers(&Phrase::verbatim(""))?;
    page.write_counts(&summary.total, true)?;
    let unnamed = summary
        .previous_period
        .as_ref()
        .filter(|previous| previous.month().is_none());
    let previous = unnamed.map(|previous| phrase!("previous-period").because(previous.dates()));
    for note in previous.iter().chain(&summary.notes) {
        let format = Format::new().set_font_size(10).set_font_color(GREY);
        page.write_line(&note.word(locale), &format, 10)?;
    }
    if let Some(mut chart) = chart::draw(page.sheet, summary, locale.language)? {
        chart.set_width(CHART_WIDTH).set_height(CHART_ROWS * 20);
        page.skip(1)?;
        page.sheet.insert_chart(page.row, 0, &chart)?;
        page.skip(CHART_ROWS)?;
    }
    for (heading, rows) in summary.tables() {
        page.write_table(&heading, rows)?;
    }
    page.sheet
        .set_print_area(0, 0, page.row - 1, LAST_COLUMN)?
        .set_page_breaks(&page.breaks)?;
    Ok(())
}

struct Page<'a> {
    sheet: &'a mut Worksheet,
    summary: &'a Summary,
    locale: &'a Locale,
    /// The next row to be written.
    row: u32,
    /// How much of the printed page is filled so far.
    filled: f64,
    /// The rows that start a new page.
    breaks: Vec<u32>,
}

impl Page<'_> {
    fn write_title(&mut self) -> Result<()> {
        let kind = self.locale.language.word("report-title");
        let mut subtitle = Vec::new();
        let title = match &self.summary.client {
            Some(client) => {
                subtitle.push(kind);
                client.clone()
            }
            None => kind,
        };
        if let Some(period) = &self.summary.period {
            let names = period.month().into_iter().chain([period.dates()]);
            subtitle.extend(names.map(|name| name.word(self.locale)));
        }
        self.write_line(&title, &Format::new().set_bold().set_font_size(18), 18)?;
        self.write_line(
            &subtitle.join(" · "),
            &Format::new().set_font_color(GREY),
            11,
        )
    }

    /// Writes text across the page, in letters of `size` points.
    fn write_line(&mut self, text: &str, format: &Format, size: usize) -> Result<()> {
        let format = format
            .clone()
            .set_text_wrap()
            .set_align(FormatAlign::VerticalCenter);
        let width = WIDTHS.iter().sum::<usize>() * 10 / size;
        let height = paper::height([(text, width)]) * size as f64 / 10.0;
        self.sheet
            .merge_range(self.row, 0, self.row, LAST_COLUMN, text, &format)?;
        self.end_row(height)
    }

    /// Starts a table on a new page if only a few of its rows would fit on this one. A table that
    /// is longer than a page repeats its headers.
    fn write_table(&mut self, heading: &Phrase, rows: &[Row]) -> Result<()> {
        self.skip(1)?;
        let heights: Vec<f64> = rows.iter().map(|row| self.height_of(row)).collect();
        let whole = paper::height([("", 1)]) + heights.iter().sum::<f64>();
        if self.filled + whole.min(PAGE_HEIGHT / 3.0) > PAGE_HEIGHT {
            self.break_page();
        }
        self.write_headers(heading)?;
        for (row, height) in rows.iter().zip(heights) {
            if self.filled + height > PAGE_HEIGHT {
                self.break_page();
                self.write_headers(heading)?;
            }
            self.write_counts(row, false)?;
        }
        Ok(())
    }

    fn write_headers(&mut self, heading: &Phrase) -> Result<()> {
        let mut headers = vec![heading.clone()];
        match &self.summary.previous_period {
            Some(previous) => {
                let month = self.summary.period.as_ref().and_then(Period::month);
                headers.extend([
                    month.unwrap_or(phrase!("this-period")),
                    previous.month().unwrap_or(phrase!("previous-period")),
                    phrase!("change"),
                    Phrase::verbatim("%"),
                ]);
            }
            None => headers.push(phrase!("leads-page")),
        }
        let headers: Vec<String> = headers.iter().map(|text| text.word(self.locale)).collect();
        for (column, header) in (0..).zip(&headers) {
            let align = if column == 0 {
                FormatAlign::Left
            } else {
                FormatAlign::Right
            };
            let format = paper::heading()
                .set_align(align)
                .set_align(FormatAlign::VerticalCenter);
            self.sheet
                .write_string_with_format(self.row, column, header, &format)?;
        }
        self.end_row(paper::height(headers.iter().zip(WIDTHS)))
    }

    fn height_of(&self, row: &Row) -> f64 {
        paper::height([(row.name.word(self.locale), WIDTHS[0])])
    }

    fn write_counts(&mut self, row: &Row, is_total: bool) -> Result<()> {
        let mut format = paper::cell().set_align(FormatAlign::VerticalCenter);
        let mut height = self.height_of(row);
        if is_total {
            format = format.set_bold().set_font_size(14);
            height *= 1.6;
        }
        let name = row.name.word(self.locale);
        self.sheet
            .write_string_with_format(self.row, 0, name, &format)?;
        let mut numbers = vec![(Some(f64::from(row.leads)), "0")];
        if let Some(previous) = row.previous {
            numbers.extend([
                (Some(f64::from(previous)), "0"),
                (row.change().map(|change| change as f64), "+0;-0;0"),
                (row.relative_change(), "+0%;-0%;0%"),
            ]);
        }
        for (column, (number, digits)) in (1..).zip(numbers) {
            let format = format.clone().set_align(FormatAlign::Right);
            let format = format.set_num_format(digits);
            self.sheet
                .write_with_format(self.row, column, number, &format)?;
        }
        self.end_row(height)
    }

    fn skip(&mut self, rows: u32) -> Result<()> {
        (0..rows).try_for_each(|_| self.end_row(BLANK_ROW_HEIGHT))
    }

    fn end_row(&mut self, height: f64) -> Result<()> {
        self.sheet.set_row_height(self.row, height)?;
        self.row += 1;
        self.filled += height;
        Ok(())
    }

    fn break_page(&mut self) {
        self.breaks.push(self.row);
        self.filled = 0.0;
    }
}
