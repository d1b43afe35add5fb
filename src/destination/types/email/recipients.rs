//! Whom a mail goes to. Except in a confirmation, every address is one that the operator wrote.

use anyhow::Result;
use indexmap::IndexMap;
use lettre::message::Mailbox;
use serde_json::Value;

use crate::config::{Section, read_mailboxes};
use crate::destination::{Content, Failure, Message};
use crate::lead::as_text;
use crate::support::text::fold;
use crate::template::{OF_LEAD, Template};
use crate::words::phrase;

pub struct Recipients {
    to: Vec<Mailbox>,
    pub cc: Vec<Mailbox>,
    pub bcc: Vec<Mailbox>,
    to_by: Option<Template>,
    /// Routes are keyed by the folded value of `to_by`.
    routes: IndexMap<String, Vec<Mailbox>>,
}

impl Recipients {
    /// Reads the recipients, and ends the section.
    pub fn read(section: &mut Section) -> Result<Self> {
        let to = read_mailboxes(section, "to")?;
        let cc = read_mailboxes(section, "cc")?;
        let bcc = read_mailboxes(section, "bcc")?;
        let to_by = section.expression("to_by", OF_LEAD)?;
        let mut table = section.section("routes")?;
        let mut routes = IndexMap::new();
        for value in table.keys() {
            let mailboxes = read_mailboxes(&mut table, &value)?;
            if mailboxes.is_empty() {
                return Err(table.error(&value, phrase!("setting-route-empty")));
            }
            if routes.insert(fold(&value), mailboxes).is_some() {
                let problem = phrase!("setting-route-repeats");
                return Err(table.error(&value, problem));
            }
        }
        let to = section.finish_with(
            Some(to).filter(|to| !to.is_empty()),
            "to",
            phrase!("a-list-of-addresses"),
        )?;
        match (&to_by, routes.is_empty()) {
            (Some(_), true) => Err(section.missing("routes", phrase!("a-table-of-routes"))),
            (None, false) => Err(section.missing("to_by", phrase!("a-routing-field"))),
            _ => Ok(Self {
                to,
                cc,
                bcc,
                to_by,
                routes,
            }),
        }
    }

    /// A field with several choices goes to the routes of each.
    pub fn to(&self, message: &Message) -> Result<Vec<Mailbox>, Failure> {
        let mut routed: Vec<Mailbox> = Vec::new();
        if let Some(to_by) = &self.to_by
            && let Content::Lead(outgoing) = &message.content
        {
            let value = to_by.to_json(outgoing.variables()?)?;
            let choices: &[Value] = value
                .as_array()
                .map_or(std::slice::from_ref(&value), Vec::as_slice);
            let routes = choices
                .iter()
                .filter_map(|choice| self.routes.get(&fold(&as_text(choice))));
            for mailbox in routes.flatten() {
                if !routed.contains(mailbox) {
                    routed.push(mailbox.clone());
                }
            }
        }
        Ok(if routed.is_empty() {
            self.to.clone()
        } else {
            routed
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &Mailbox> {
        let lists = [&self.to, &self.cc, &self.bcc]
            .into_iter()
            .chain(self.routes.values());
        lists.flatten()
    }
}
