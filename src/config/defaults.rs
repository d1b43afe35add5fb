//! The keys of a form that `[defaults]` can set too.

use std::time::Duration;

use anyhow::{Error, Result};
use indexmap::IndexMap;

use super::holding::Holding;
use super::mistake::noting;
use super::owners::{Owners, TableKind};
use super::retention::Lifetime;
use super::section::Section;
use crate::support::name::Name;
use crate::support::text::fold;
use crate::words::phrase;

#[derive(Clone, Default)]
pub(super) struct Defaults {
    pub deliver_to: Option<Vec<Name>>,
    /// Labels are keyed by the field's folded name.
    pub labels: IndexMap<String, String>,
    pub holding: Holding,
    pub expect_every: Option<Duration>,
    pub retention: Lifetime,
}

impl Defaults {
    /// Merges the section's labels into these, lets its other keys replace, and ends the section.
    pub fn overridden_by(
        &self,
        section: &mut Section,
        owners: &Owners,
        errors: &mut Vec<Error>,
    ) -> Self {
        let deliver_to = noting(errors, deliver_to(section, owners));
        let mut labels = self.labels.clone();
        labels.extend(noting(errors, read_labels(section)));
        let merged = Self {
            deliver_to: deliver_to.or_else(|| self.deliver_to.clone()),
            labels,
            holding: noting(errors, self.holding.overridden_by(section)),
            expect_every: noting(errors, section.duration("expect_every")).or(self.expect_every),
            retention: noting(errors, Lifetime::read(section))
                .or(&self.retention)
                .clone(),
        };
        errors.extend(section.finish().err());
        merged
    }

    /// Returns these defaults with the file's `[defaults]` laid over them.
    pub fn within(&self, root: &mut Section, owners: &Owners) -> Result<Self> {
        let mut errors = Vec::new();
        let merged = self.overridden_by(&mut root.section("defaults")?, owners, &mut errors);
        errors.into_iter().next().map_or(Ok(merged), Err)
    }
}

fn read_labels(section: &mut Section) -> Result<IndexMap<String, String>> {
    let mut table = section.section("labels")?;
    let mut labels = IndexMap::new();
    for field in table.keys() {
        labels.extend(table.text(&field)?.map(|label| (fold(&field), label)));
    }
    Ok(labels)
}

pub(super) fn deliver_to(section: &mut Section, owners: &Owners) -> Result<Option<Vec<Name>>> {
    let Some(listed) = section.list("deliver_to")? else {
        return Ok(None);
    };
    if section.has_empty_variable("deliver_to") {
        return Err(section.error("deliver_to", phrase!("setting-empty-variable")));
    }
    let mut names = Vec::new();
    for written in listed {
        let wanted = Name::new(written.trim());
        let Some(name) = owners.spelling(TableKind::Destination, &wanted) else {
            return Err(section.error("deliver_to", phrase!("setting-no-such-destination", wanted)));
        };
        owners.require_open(TableKind::Destination, name, section, "deliver_to")?;
        if !names.contains(name) {
            names.push(name.clone());
        }
    }
    Ok(Some(names))
}
