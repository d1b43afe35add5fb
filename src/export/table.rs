//! Leads as rows and columns, whichever columns those are.

use std::borrow::Cow;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::Value;

use crate::lead::Lead;

pub enum Cell<'a> {
    Time(Timestamp),
    Value(Cow<'a, Value>),
}

impl Cell<'_> {
    pub fn of(value: impl Into<Value>) -> Self {
        Self::Value(Cow::Owned(value.into()))
    }
}

pub trait Layout {
    fn headers(&self) -> Vec<String>;
    fn cells<'a>(&'a self, lead: &'a Lead) -> Vec<Cell<'a>>;
}

/// A source of rows, which calls its argument for each lead.
pub trait Rows: FnOnce(&mut dyn FnMut(&Lead) -> Result<()>) -> Result<()> {}
impl<F: FnOnce(&mut dyn FnMut(&Lead) -> Result<()>) -> Result<()>> Rows for F {}
