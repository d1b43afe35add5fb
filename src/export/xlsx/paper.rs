//! How both sheets of a report look, on the screen and on A4.

use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Worksheet};

use crate::export::summary::Summary;
use crate::words::Locale;

const A4: u8 = 9;
/// Heights are in points. `MAX_ROW_HEIGHT` is the most that Excel allows.
const LINE_HEIGHT: f64 = 13.5;
const ROW_PADDING: f64 = 4.0;
const MAX_ROW_HEIGHT: f64 = 409.0;
/// A footer may have 255 characters, and an `&` takes two.
const MAX_FOOTER_CHARS: usize = 100;

pub fn set_up(sheet: &mut Worksheet, summary: &Summary, locale: &Locale) {
    let period = summary.period.as_ref();
    let period = period.map(|period| period.name().word(locale));
    let parts: Vec<String> = summary.client.iter().cloned().chain(period).collect();
    let title: String = parts.join(", ").chars().take(MAX_FOOTER_CHARS).collect();
    // The font's name ends the size, which a title's first digit would otherwise continue.
    let font = "&8&\"Calibri,Regular\"";
    sheet
        .set_paper_size(A4)
        .set_margins(0.5, 0.5, 0.6, 0.7, 0.3, 0.35)
        .set_footer(format!(
            "&L{font}{}&R{font}&P / &N",
            title.replace('&', "&&")
        ));
}

pub fn cell() -> Format {
    Format::new()
        .set_font_size(10)
        .set_text_wrap()
        .set_align(FormatAlign::Top)
        .set_align(FormatAlign::Left)
        .set_border_bottom(FormatBorder::Thin)
        .set_border_bottom_color(0xD9_D9_D9)
}

pub fn heading() -> Format {
    cell().set_bold().set_background_color(0xEE_F0_F3)
}

/// Estimates the height of a row with these texts, each in a column so many digits wide. A
/// spreadsheet does not work it out when it opens or prints a file.
pub fn height<T: AsRef<str>>(texts: impl IntoIterator<Item = (T, usize)>) -> f64 {
    let lines = texts.into_iter().map(|(text, width)| {
        let lines = text.as_ref().split('\n');
        lines.map(|line| wrapped_lines(line, width)).sum()
    });
    let most: usize = lines.max().unwrap_or(1);
    (most as f64 * LINE_HEIGHT + ROW_PADDING).min(MAX_ROW_HEIGHT)
}

fn wrapped_lines(line: &str, width: usize) -> usize {
    let room = width.max(1) * 10;
    let mut lines = 1;
    let mut used = 0;
    for word in line.split_inclusive(' ') {
        let length: usize = word.chars().map(tenths_of_a_digit).sum();
        if used > 0 && used + length > room {
            lines += 1;
            used = 0;
        }
        used += length;
        while used > room {
            lines += 1;
            used -= room;
        }
    }
    lines
}

/// Estimates a letter's width generously, since a spare line is better than a hidden one.
fn tenths_of_a_digit(letter: char) -> usize {
    match letter {
        ' ' | '.' | ',' | 'i' | 'j' | 'l' => 6,
        'm' | 'w' | 'M' | 'W' | '@' => 16,
        '\u{2e80}'.. => 20,
        _ if letter.is_uppercase() => 12,
        _ => 10,
    }
}
