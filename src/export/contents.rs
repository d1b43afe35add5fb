//! What a report would have and lack, before it is written.

use anyhow::Result;
use futures_util::TryStreamExt;

use crate::actions::bulk::Chosen;
use crate::actions::leads;
use crate::config::Config;
use crate::store::{Cursor, LeadFilter, Store, Verdict};
use crate::words::Phrase;

#[derive(Default)]
pub struct Contents {
    pub leads: u64,
    /// The position of the newest lead.
    pub newest: Option<Cursor>,
    pub tests: u64,
    /// Says how many held and junk leads the report leaves out.
    pub left_out: Option<Phrase>,
}

impl Contents {
    pub async fn of_report(store: &Store, config: &Config, filter: LeadFilter) -> Result<Self> {
        let real = Chosen::among(store, filter, &[Verdict::Real]).await?;
        let mut contents = Self {
            left_out: real.left_out,
            ..Self::default()
        };
        let mut pages = leads::pages(store, &real.filter, usize::MAX);
        while let Some(page) = pages.try_next().await? {
            for stored in page {
                if stored.parse(config)?.is_test() {
                    contents.tests += 1;
                } else {
                    contents.leads += 1;
                    contents.newest.get_or_insert(stored.cursor());
                }
            }
        }
        Ok(contents)
    }
}
