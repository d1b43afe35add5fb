//! A lead as a row, under whatever headers the sheet has.

use crate::destination::fit::{cut, one_line};
use crate::destination::summary::source_of;
use crate::destination::{Failure, Letter};
use crate::lead::spell;
use crate::text::fold;
use crate::words::Locale;

/// A visitor can invent fields without end. Past this, they share one column.
const MAX_COLUMNS: usize = 60;
/// Half of Google's limit, so that it holds for emoji too.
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
    header: String,
    /// The folded headers that it goes under: its own, and the field's bare name.
    keys: [String; 2],
    text: String,
}

impl Cell {
    fn new(header: String, name: &str, text: String) -> Self {
        Self {
            keys: [fold(&header), fold(name)],
            header,
            text,
        }
    }

    fn column(&self, keys: &[String]) -> Option<usize> {
        self.keys
            .iter()
            .find_map(|own| keys.iter().position(|key| key == own))
    }
}

impl Row {
    pub fn of(letter: &Letter, locale: &Locale) -> Result<Self, Failure> {
        let lead = letter.lead()?;
        let language = locale.language;
        let fixed = [
            (ID.to_owned(), lead.id.clone()),
            (language.word("time"), locale.time(lead.submitted_at())),
            (language.word("form"), letter.form_title()),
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
        let mut cells: Vec<Cell> = fixed
            .into_iter()
            .map(|(header, text)| Cell::new(header.clone(), &header, text))
            .collect();
        let fixed = cells.len();
        for (name, value) in &lead.fields {
            cells.push(Cell::new(
                apart(letter.label(name)),
                &apart(name),
                spell(value, language),
            ));
        }
        Ok(Self {
            id: lead.id.clone(),
            cells,
            fixed,
            other_header,
        })
    }

    /// The headers to add after `headers`.
    pub fn missing_headers(&self, headers: &[String]) -> Vec<String> {
        let mut keys = keys_of(headers);
        let mut missing = Vec::new();
        for (index, cell) in self.cells.iter().enumerate() {
            let has_room = index < self.fixed || keys.len() < MAX_COLUMNS;
            let header = if has_room {
                &cell.header
            } else {
                &self.other_header
            };
            if cell.column(&keys).is_none() && !keys.contains(&fold(header)) {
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
        for cell in &self.cells {
            match (cell.column(&keys), other) {
                (Some(column), _) => columns[column].push(cell.text.clone()),
                (None, Some(other)) => {
                    columns[other].push(format!("{}: {}", cell.header, cell.text))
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
