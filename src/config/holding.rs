//! A form's rules for holding junk back.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::section::Section;
use crate::template::{OF_LEAD, Template};

#[derive(Clone, Default)]
pub struct Holding {
    pub when: Option<Arc<Template>>,
    /// A lead is held if the same fields came under another id within this time.
    pub repeats: Option<Duration>,
    /// Leads are held when more than this many come in an hour.
    pub above: Option<usize>,
}

impl Holding {
    pub(super) fn overridden_by(&self, section: &mut Section) -> Result<Self> {
        let when = section.expression("hold_when", OF_LEAD);
        let repeats = section.duration("hold_repeats");
        let above = section.count("hold_above");
        Ok(Self {
            when: when?.map(Arc::new).or_else(|| self.when.clone()),
            repeats: repeats?.or(self.repeats),
            above: above?.or(self.above),
        })
    }

    pub(super) fn has_rule(&self) -> bool {
        self.when.is_some() || self.repeats.is_some() || self.above.is_some()
    }
}
