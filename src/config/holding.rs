//! A form's rules for holding junk back.

use std::time::Duration;

use anyhow::Result;

use super::section::Section;
use crate::template::{OF_LEAD, Template};

pub struct Holding {
    pub when: Option<Template>,
    /// The same fields under another id, within this time.
    pub repeats: Option<Duration>,
    /// Leads an hour.
    pub above: Option<usize>,
}

impl Holding {
    /// `None` if the form has no rule.
    pub(super) fn read(section: &mut Section) -> Result<Option<Self>> {
        let when = section.expression("hold_when", OF_LEAD);
        let repeats = section.duration("hold_repeats");
        let above = section.count("hold_above");
        let rules = Self {
            when: when?,
            repeats: repeats?,
            above: above?,
        };
        let has_any = rules.when.is_some() || rules.repeats.is_some() || rules.above.is_some();
        Ok(has_any.then_some(rules))
    }
}
