//! When a server was receiving while its store was away, noted so that it outlasts the process.

use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;

use super::Spool;
use super::file::{SpoolFile, Stage};
use crate::problem::uptime::Span;

impl Spool {
    /// Not synced: losing it can only report a gap that was none.
    pub fn note_uptime(&self, span: Span) -> io::Result<()> {
        let path = self.path(SpoolFile::of_uptime(span.since));
        let file = OpenOptions::new()
            .append(true)
            .create(true)
            .mode(0o600)
            .open(path)?;
        file.set_modified(span.until.try_into().map_err(io::Error::other)?)
    }

    pub fn noted_uptime(&self) -> io::Result<Vec<Span>> {
        let mut spans = Vec::new();
        for entry in self
            .entries()?
            .into_iter()
            .filter(|entry| entry.stage == Stage::Uptime)
        {
            let modified = self.path(entry).metadata()?.modified()?;
            let until = modified.try_into().map_err(io::Error::other)?;
            spans.push(Span {
                since: entry.written_at,
                until,
            });
        }
        Ok(spans)
    }

    pub fn forget_uptime(&self, spans: &[Span]) -> io::Result<()> {
        for span in spans {
            fs::remove_file(self.path(SpoolFile::of_uptime(span.since)))?;
        }
        Ok(())
    }
}
