//! Printing. Everything passes through here, so no control character of a lead reaches a terminal.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

const MAX_CELL_CHARACTERS: usize = 64;

/// Prints a line, with control characters escaped.
macro_rules! say {
    ($($argument:tt)*) => {{
        let text = format!($($argument)*);
        $crate::cli::output::lines(&$crate::cli::output::printable(&text))
    }};
}
pub(super) use say;

/// Writes control and direction-changing characters as JSON would escape them.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' => safe.push_str("\\n"),
            '\r' => safe.push_str("\\r"),
            '\t' => safe.push_str("\\t"),
            _ if c.is_control()
                || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') =>
            {
                safe.push_str(&format!("\\u{:04x}", u32::from(c)));
            }
            _ => safe.push(c),
        }
    }
    safe
}

/// Prints text that keeps its line breaks.
pub fn lines(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    for line in text.split('\n') {
        writeln!(out, "{}", printable(line.trim_end_matches('\r')))?;
    }
    Ok(())
}

/// Prints a line to standard error, where it stays out of an export.
pub fn aside(line: &str) -> Result<()> {
    Ok(writeln!(io::stderr(), "{}", printable(line))?)
}

pub fn json(value: &impl Serialize) -> Result<()> {
    lines(&serde_json::to_string(value)?)
}

/// Writes exact bytes to a pipe or a file, and escaped lines to a terminal.
#[derive(Default)]
pub struct Raw {
    unfinished_line: Vec<u8>,
}

impl Write for Raw {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !io::stdout().is_terminal() {
            return io::stdout().write(bytes);
        }
        for part in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.unfinished_line.extend(part);
            if part.ends_with(b"\n") {
                self.flush()?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let line = std::mem::take(&mut self.unfinished_line);
        if !line.is_empty() {
            lines(String::from_utf8_lossy(&line).trim_end_matches('\n'))
                .map_err(io::Error::other)?;
        }
        io::stdout().flush()
    }
}

/// A table is printed a page at a time, so a long list takes no more memory than a short one.
pub struct Table<const COLUMNS: usize> {
    headers: Option<[&'static str; COLUMNS]>,
    widths: [usize; COLUMNS],
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub fn new(headers: [&'static str; COLUMNS]) -> Self {
        Self {
            headers: Some(headers),
            widths: [0; COLUMNS],
        }
    }

    pub fn print(&mut self, rows: impl IntoIterator<Item = [String; COLUMNS]>) -> Result<()> {
        self.lay_out(rows).iter().try_for_each(|line| lines(line))
    }

    pub fn lay_out(&mut self, rows: impl IntoIterator<Item = [String; COLUMNS]>) -> Vec<String> {
        let mut rows: Vec<[String; COLUMNS]> = rows
            .into_iter()
            .map(|row| row.map(|cell| printable(&cell)))
            .collect();
        if !rows.is_empty() {
            rows.splice(
                ..0,
                self.headers.take().map(|headers| headers.map(String::from)),
            );
        }
        for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            self.widths[column] =
                self.widths[column].max(cell.chars().count().min(MAX_CELL_CHARACTERS));
        }
        let line = |row: &[String; COLUMNS]| {
            let cells = row
                .iter()
                .zip(self.widths)
                .map(|(cell, width)| format!("{cell:width$}  "));
            cells.collect::<String>().trim_end().to_owned()
        };
        rows.iter().map(line).collect()
    }

    pub fn or_say(self, when_empty: &str) -> Result<()> {
        self.headers.map_or(Ok(()), |_| lines(when_empty))
    }
}

/// The bar is drawn only if stderr is a terminal.
pub fn progress_bar(total: u64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len}, {eta} left")?;
    Ok(ProgressBar::new(total)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear))
}
