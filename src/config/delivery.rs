//! `[delivery]`, whose keys each destination may set for itself.

use std::time::Duration;

use anyhow::Result;

use super::section::Section;
use crate::support::backoff::Backoff;
use crate::words::phrase;

#[derive(Clone, Copy)]
pub struct Delivery {
    pub timeout: Duration,
    pub concurrency: usize,
    pub backoff: Backoff,
    pub give_up_after: Duration,
}

impl Delivery {
    pub(super) const DEFAULT: Self = Self {
        timeout: Duration::from_secs(30),
        concurrency: 8,
        backoff: Backoff {
            first: Duration::from_secs(2),
            max: Duration::from_mins(10),
        },
        give_up_after: Duration::from_hours(30 * 24),
    };

    pub fn overridden_by(self, section: &mut Section) -> Result<Self> {
        let slots = |text: &str| text.parse().ok().filter(|slots| (1..=1024).contains(slots));
        Ok(Self {
            timeout: section.duration("timeout")?.unwrap_or(self.timeout),
            concurrency: section
                .parsed("concurrency", phrase!("a-concurrency"), slots)?
                .unwrap_or(self.concurrency),
            backoff: Backoff {
                first: section
                    .duration("retry_first")?
                    .unwrap_or(self.backoff.first),
                max: section.duration("retry_max")?.unwrap_or(self.backoff.max),
            },
            give_up_after: section
                .duration("give_up_after")?
                .unwrap_or(self.give_up_after),
        })
    }
}
