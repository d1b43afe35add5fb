//! A lead as a row, under whatever headers the sheet has.

use std::collections::HashMap;

use crate::destination::message::fit::{cut, one_line};
use crate::destination::message::summary::source_of;
use crate::destination::{Failure, OutgoingLead};
use crate::lead::spell;
use crate::support::text::fold;
use crate::words::Locale;

/// A visitor can invent fields without end, so any further fields share one column.
const MAX_COLUMNS: usize = 60;
/// This is half of Google's limit, so that it holds for emoji too.
const MAX_CELL_CHARACTERS: usize = 24_999;
const ID: &str = "ID";

pub struct Row {
    pub id: String,
    cells: Vec<Cell>,
    /// How many of the cells are not fields, and so are added whatever the cap.
    fixed: usize,
    other_header: String,
}

struct Cell {
    label: Header,
    /// How many columns with this label belong to other fields, which the lead may not have.
    rank: usize,
    /// The field's bare name, which a sheet may have in place of the label.
    name: Header,
    /// The header to use when another field has the label's column, such as `Telefon (tel2)`.
    distinct: Header,
    text: String,
}

#[derive(Clone)]
struct Header {
    text: String,
    /// The folded text, by which headers are compared.
    key: String,
}

impl Header {
    fn new(text: String) -> Self {
        Self {
            key: fold(&text),
            text,
        }
    }
}

impl Cell {
    fn fixed((header, text): (String, String)) -> Self {
        let header = Header::new(header);
        Self {
            label: header.clone(),
            rank: 0,
            name: header.clone(),
            distinct: header,
            text,
        }
    }
}

impl Row {
    pub fn of(outgoing: &OutgoingLead, locale: &Locale) -> Result<Self, Failure> {
        let lead = outgoing.lead()?;
        let language = locale.language;
        let fixed = [
            (ID.to_owned(), lead.id.clone()),
            (language.word("time"), locale.time(lead.submitted_at())),
            (language.word("form"), outgoing.form_title()),
            (language.word("source"), source_of(lead, language)),
        ];
        let other_header = language.word("other-fields");
        let taken: Vec<String> = fixed
            .iter()
            .map(|(header, _)| fold(header))
            .chain([fold(&other_header), String::new()])
            .collect();
        let apart = |header: &str| match one_line(header, 100) {
            header if taken.contains(&fold(&header)) => format!("fields.{header}"),
            header => header,
        };
        let mut cells = Vec::from(fixed.map(Cell::fixed));
        let fixed = cells.len();
        let mut repeats: HashMap<String, usize> = HashMap::new();
        for (name, value) in &lead.fields {
            let label = apart(outgoing.label(name));
            let mut distinct = format!("{label} ({})", one_line(name, 100));
            // Two names may fold to the same text, so repeats are numbered.
            let count = repeats.entry(fold(&distinct)).or_default();
            *count += 1;
            if *count > 1 {
                distinct = format!("{distinct} {count}");
            }
            cells.push(Cell {
                label: Header::new(label),
                rank: outgoing.label_rank(name),
                name: Header::new(apart(name)),
                distinct: Header::new(distinct),
                text: spell(value, language),
            });
        }
        Ok(Self {
            id: lead.id.clone(),
            cells,
            fixed,
            other_header,
        })
    }

    /// Finds each cell's column among these folded headers. No two cells get the same one.
    fn columns(&self, keys: &[String]) -> Vec<Option<usize>> {
        let mut is_taken = vec![false; keys.len()];
        let mut take = |header: &Header, rank: usize| {
            let headed = (0..keys.len()).filter(|column| keys[*column] == header.key);
            let column = headed.skip(rank).find(|column| !is_taken[*column])?;
            is_taken[column] = true;
            Some(column)
        };
        let mut columns: Vec<_> = self
            .cells
            .iter()
            .map(|cell| take(&cell.distinct, 0))
            .collect();
        for (cell, column) in self.cells.iter().zip(&mut columns) {
            *column = column.or_else(|| take(&cell.label, cell.rank));
        }
        for (cell, column) in self.cells.iter().zip(&mut columns) {
            *column = column.or_else(|| take(&cell.name, 0));
        }
        columns
    }

    /// The headers to add after `headers`.
    pub fn missing_headers(&self, headers: &[String]) -> Vec<String> {
        let mut keys = keys_of(headers);
        let mut missing = Vec::new();
        let columns = self.columns(&keys);
        for (index, cell) in self.cells.iter().enumerate() {
            let header = if index >= self.fixed && keys.len() >= MAX_COLUMNS {
                &self.other_header
            } else if cell.rank > 0 || keys.contains(&cell.label.key) {
                &cell.distinct.text
            } else {
                &cell.label.text
            };
            if columns[index].is_none() && !keys.contains(&fold(header)) {
                keys.push(fold(header));
                missing.push(header.clone());
            }
        }
        missing
    }

    pub fn values(&self, headers: &[String]) -> Vec<String> {
        let keys = keys_of(headers);
        let other = keys.iter().position(|key| *key == fold(&self.other_header));
        let mut columns = vec![Vec::new(); headers.len()];
        for (cell, column) in self.cells.iter().zip(self.columns(&keys)) {
            match (column, other) {
                (Some(column), _) => columns[column].push(cell.text.clone()),
                (None, Some(other)) => {
                    columns[other].push(format!("{}: {}", cell.label.text, cell.text))
                }
                (None, None) => {}
            }
        }
        columns
            .iter()
            .map(|texts| cut(&texts.join("\n"), MAX_CELL_CHARACTERS))
            .collect()
    }

    pub fn id_column(headers: &[String]) -> Option<usize> {
        keys_of(headers).iter().position(|key| *key == fold(ID))
    }
}

fn keys_of(headers: &[String]) -> Vec<String> {
    headers.iter().map(|header| fold(header)).collect()
}
