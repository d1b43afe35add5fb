//! A confirmation to the visitor.
//!
//! Anyone can type anyone's address into a form, so this sends only the operator's fixed words, to
//! one address, and seldom.

use anyhow::Result;
use lettre::message::Mailbox;

use super::Outbox;
use super::draft::{Body, Draft, visitor_of};
use crate::config::Section;
use crate::destination::{Alerts, Failure, Message, Notes, Receipt, Sender, Sending};

const NO_ADDRESS: &str = "the lead has no valid address";

pub struct Confirmation {
    outbox: Outbox,
    subject: String,
    text: String,
}

impl Confirmation {
    pub fn read(section: &mut Section, outbox: Outbox) -> Result<Self> {
        let subject = section.text("subject")?;
        let text = section.text("text")?;
        Ok(Self {
            outbox,
            subject: section.finish_with(subject, "subject", "the confirmation's fixed subject")?,
            text: section.finish_with(text, "text", "the confirmation's fixed text")?,
        })
    }

    fn draft(&self, visitor: Mailbox) -> Draft {
        Draft {
            from: self.outbox.from.clone(),
            to: vec![visitor],
            cc: Vec::new(),
            reply_to: self.outbox.reply_to.clone(),
            subject: self.subject.clone(),
            body: Body::Text(self.text.clone()),
            auto_submitted: "auto-replied",
        }
    }
}

impl Sender for Confirmation {
    fn prepare<'a>(&'a self, message: &Message, notes: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let Some(visitor) = visitor_of(message.lead()?) else {
            return Ok(Box::pin(async { Ok(Receipt::new(NO_ADDRESS).skipped()) }));
        };
        let mail = self.draft(visitor.clone().into()).format(&message.id)?;
        Ok(Box::pin(async move {
            if let Some(notes) = notes
                && !notes
                    .may_confirm(visitor.to_string().to_lowercase())
                    .await?
            {
                let why = "the address has had its confirmation today, or 100 went out this hour";
                return Ok(Receipt::new(why).skipped());
            }
            let mut sent = self.outbox.server.send(&[visitor], &mail).await?;
            if let Some((_, refusal)) = sent.dead.pop() {
                return Ok(refusal.receipt.skipped());
            }
            sent.receipt.ok_or_else(|| {
                sent.setback
                    .unwrap_or_else(|| Failure::retry("SMTP: no answer"))
            })
        }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        Ok(match visitor_of(message.lead()?) {
            Some(visitor) => self.draft(visitor.into()).preview(&[]),
            None => format!("Nothing: {NO_ADDRESS}."),
        })
    }

    fn is_for_the_visitor(&self) -> bool {
        true
    }

    fn alerts(&self) -> Alerts {
        Alerts::Never
    }
}
