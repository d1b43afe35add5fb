//! CSV that a spreadsheet opens in the right encoding, and in which it runs no formula.

use std::io::Write;

use anyhow::Result;
use csv::{Terminator, WriterBuilder};

use super::table::{Cell, Layout, Rows};
use crate::lead::as_text;
use crate::words::Locale;

pub fn write(
    out: &mut impl Write,
    delimiter: u8,
    columns: &dyn Layout,
    locale: &Locale,
    rows: impl Rows,
) -> Result<()> {
    // Without a BOM, Excel reads UTF-8 as the local code page.
    out.write_all("\u{feff}".as_bytes())?;
    let mut csv = WriterBuilder::new()
        .delimiter(delimiter)
        .terminator(Terminator::CRLF)
        .from_writer(out);
    csv.write_record(columns.headers().iter().map(|header| defuse(header)))?;
    rows(&mut |lead| {
        Ok(
            csv.write_record(columns.cells(lead).into_iter().map(|cell| match cell {
                Cell::Time(time) => locale.time(time),
                Cell::Value(value) if value.is_number() => value.to_string(),
                Cell::Value(value) => defuse(&as_text(&value)),
            }))?,
        )
    })?;
    Ok(csv.flush()?)
}

/// An apostrophe in front makes a spreadsheet take a would-be formula as text.
fn defuse(text: &str) -> String {
    let bare =
        text.trim_start_matches(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}');
    let runs = text.starts_with(['\t', '\r'])
        || bare.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if runs {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}
