//! One log line for each lead, with the names of its fields and none of their values.

use anyhow::Result;
use futures_util::future::BoxFuture;
use tracing::info;

use super::{Failure, Message, Outcome, Receipt, Sender};
use crate::config::{Config, Section};
use crate::lead::Lead;

struct Log;

pub fn build(section: &mut Section, _: &Config) -> Result<Box<dyn Sender>> {
    section.finish()?;
    Ok(Box::new(Log))
}

fn field_names(lead: &Lead) -> Vec<&String> {
    lead.fields.keys().collect()
}

impl Sender for Log {
    fn send<'a>(&'a self, message: &'a Message<'a>) -> BoxFuture<'a, Outcome> {
        Box::pin(async {
            let lead = message.lead()?;
            info!(form = %lead.form, id = lead.id, fields = ?field_names(lead), "lead");
            Ok(Receipt::new("logged"))
        })
    }

    fn preview(&self, message: &Message<'_>) -> Result<String, Failure> {
        let lead = message.lead()?;
        Ok(format!(
            "lead form={} id={:?} fields={:?}",
            lead.form,
            lead.id,
            field_names(lead)
        ))
    }

    fn takes_alerts(&self) -> bool {
        false
    }
}
