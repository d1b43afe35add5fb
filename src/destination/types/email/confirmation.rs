//! A confirmation to the visitor.
//!
//! Anyone can type anyone's address into a form, so this sends only the operator's fixed words, to
//! one address, and seldom.

use anyhow::Result;
use lettre::Address;
use lettre::message::Mailbox;
use serde_json::Value;

use super::Mailer;
use super::draft::{Body, Draft, visitor_of};
use super::refusal::Fault;
use crate::config::Section;
use crate::destination::steps::Steps;
use crate::destination::{
    Alerts, Failure, Message, Notes, Outcome, Receipt, Remedy, Sender, Sending,
};
use crate::words::{Phrase, phrase};

const NO_ADDRESS: Phrase = phrase!("mail-no-address");
/// The step that is true from just before the message goes, unless the server then refuses it.
const HANDED_OVER: &str = "handed_over";

pub struct Confirmation {
    mailer: Mailer,
    subject: String,
    text: String,
}

impl Confirmation {
    pub fn read(section: &mut Section, mailer: Mailer) -> Result<Self> {
        let subject = section.text("subject")?;
        let text = section.text("text")?;
        Ok(Self {
            mailer,
            subject: section.finish_with(subject, "subject", phrase!("a-fixed-subject"))?,
            text: section.finish_with(text, "text", phrase!("a-fixed-text"))?,
        })
    }

    fn draft(&self, visitor: Mailbox) -> Draft {
        Draft {
            from: self.mailer.from.clone(),
            to: vec![visitor],
            cc: Vec::new(),
            reply_to: self.mailer.reply_to.clone(),
            subject: self.subject.clone(),
            body: Body::Text(self.text.clone()),
            auto_submitted: "auto-replied",
        }
    }

    async fn send(&self, visitor: Address, mail: &[u8], mut steps: Steps<'_>) -> Outcome {
        let mut envelope = self.mailer.server.address(&[visitor]).await?;
        if let Some((_, refusal)) = envelope.dead.pop() {
            return Ok(refusal.skipped());
        }
        let Some(transfer) = envelope.transfer else {
            let no_answer = || Failure::retry(phrase!("smtp-no-answer"));
            return Err(envelope.setback.unwrap_or_else(no_answer));
        };
        steps.save(HANDED_OVER, Value::Bool(true)).await?;
        let refusal = match transfer.send(mail).await {
            Ok(receipt) => return Ok(receipt),
            Err(refusal) => refusal,
        };
        if refusal.fault != Fault::Unknown {
            steps.save(HANDED_OVER, Value::Bool(false)).await?;
        }
        match refusal.fault {
            Fault::Mailbox => Ok(refusal.receipt.skipped()),
            // The words are the operator's, and the same for every lead.
            Fault::Message => Err(Failure::new(Remedy::Operator, refusal.receipt)),
            _ => Err(refusal.into()),
        }
    }
}

impl Sender for Confirmation {
    fn prepare<'a>(&'a self, message: &Message, notes: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let Some(visitor) = visitor_of(message.lead()?) else {
            return Ok(Box::pin(async { Ok(Receipt::new(NO_ADDRESS).skipped()) }));
        };
        let mail = self.draft(visitor.clone().into()).format(&message.id)?;
        let steps = Steps::resume(notes)?;
        Ok(Box::pin(async move {
            if let Some(notes) = notes
                && !notes
                    .may_confirm(visitor.to_string().to_lowercase())
                    .await?
            {
                let why = phrase!("mail-confirmation-limit");
                return Ok(Receipt::new(why).skipped());
            }
            self.send(visitor, &mail, steps).await
        }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        Ok(match visitor_of(message.lead()?) {
            Some(visitor) => self.draft(visitor.into()).preview(&[]),
            None => format!("Nothing: {NO_ADDRESS}."),
        })
    }

    fn max_concurrency(&self) -> usize {
        self.mailer.server.max_connections()
    }

    fn must_not_repeat(&self, progress: &str) -> bool {
        serde_json::from_str(progress).is_ok_and(|steps: Value| steps[HANDED_OVER] == true)
    }

    fn is_for_the_visitor(&self) -> bool {
        true
    }

    fn alerts(&self) -> Alerts {
        Alerts::Never
    }
}
