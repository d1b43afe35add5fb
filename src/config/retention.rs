//! The key `retention`, which several tables take.

use std::time::Duration;

use anyhow::Result;

use super::mistake::{Effect, Mistake};
use super::section::Section;
use crate::support::units::{has_bare_m, parse_retention};
use crate::words::phrase;

#[derive(Clone, Default)]
pub enum Lifetime {
    #[default]
    Unset,
    Of(Duration),
    /// It may mean minutes or months. Its leads are kept, whatever another table says.
    Unclear(Mistake),
}

impl Lifetime {
    pub(super) fn read(section: &mut Section) -> Result<Self> {
        let parse = |text: &str| {
            let span = parse_retention(text).filter(|span| !span.is_zero())?;
            Some((span, has_bare_m(text)))
        };
        Ok(
            match section.parsed("retention", phrase!("a-retention"), parse)? {
                None => Self::Unset,
                Some((span, false)) => Self::Of(span),
                Some((_, true)) => {
                    let error = section.error("retention", phrase!("setting-bare-m"));
                    let effect = Effect::RetentionWaits;
                    Self::Unclear(Mistake::new(
                        section.file(),
                        &section.table(),
                        effect,
                        &error,
                    ))
                }
            },
        )
    }

    pub fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        match self {
            Self::Unset => other,
            Self::Of(_) | Self::Unclear(_) => self,
        }
    }

    /// `None` keeps leads.
    pub fn span(&self) -> Option<Duration> {
        match self {
            Self::Of(span) => Some(*span),
            Self::Unset | Self::Unclear(_) => None,
        }
    }

    pub fn mistake(&self) -> Option<&Mistake> {
        match self {
            Self::Unclear(mistake) => Some(mistake),
            Self::Unset | Self::Of(_) => None,
        }
    }
}

impl From<Option<Duration>> for Lifetime {
    fn from(span: Option<Duration>) -> Self {
        span.map_or(Self::Unset, Self::Of)
    }
}
