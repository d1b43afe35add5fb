//! The columns of `--sources`, which follow those of any layout.

use super::table::{Cell, Layout};
use crate::lead::Lead;
use crate::lead::source::Source;

pub struct WithSources<'a>(pub &'a dyn Layout);

impl Layout for WithSources<'_> {
    fn headers(&self) -> Vec<String> {
        let added: Vec<String> = Source::keys().map(|key| format!("source.{key}")).collect();
        let mut headers = self.0.headers();
        for header in headers.iter_mut().filter(|header| added.contains(header)) {
            header.insert_str(0, "fields.");
        }
        headers.extend(added);
        headers
    }

    fn cells<'a>(&'a self, lead: &'a Lead) -> Vec<Cell<'a>> {
        let source = Source::of(lead);
        let mut cells = self.0.cells(lead);
        cells.extend(Source::keys().map(|key| Cell::of(source.get(key))));
        cells
    }
}
