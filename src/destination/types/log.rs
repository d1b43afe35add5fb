//! One log line for each lead, with the names of its fields and none of their values.

use anyhow::Result;
use tracing::info;

use crate::config::{Config, Section};
use crate::destination::{Alerts, Failure, Message, Notes, Receipt, Sender, Sending};
use crate::lead::Lead;
use crate::words::phrase;

struct Log;

pub fn build(section: &mut Section, _: &Config) -> Result<Box<dyn Sender>> {
    section.finish()?;
    Ok(Box::new(Log))
}

fn field_names(lead: &Lead) -> Vec<&String> {
    lead.fields.keys().collect()
}

impl Sender for Log {
    fn prepare<'a>(&'a self, message: &Message, _: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let lead = message.lead()?;
        // This is logged outside the attempt's span, which would repeat the form and the id.
        info!(parent: None, form = %lead.form, id = lead.id, fields = ?field_names(lead), "lead");
        Ok(Box::pin(async { Ok(Receipt::new(phrase!("logged"))) }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        let lead = message.lead()?;
        Ok(format!(
            "lead form={} id={:?} fields={:?}",
            lead.form,
            lead.id,
            field_names(lead)
        ))
    }

    fn alerts(&self) -> Alerts {
        Alerts::Never
    }
}
