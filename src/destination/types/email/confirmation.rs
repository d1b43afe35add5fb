//! A confirmation to the visitor.
//!
//! Anyone can type anyone's address into a form, so this sends only the operator's fixed words, to
//! one address, and seldom.

use anyhow::Result;
use futures_util::FutureExt;
use lettre::Address;
use serde_json::Value;

use super::Mailer;
use super::body::Frame;
use super::draft::{Draft, visitor_of};
use super::error::MailErrorKind;
use super::transport::{Transport, trace_answer};
use crate::config::Section;
use crate::destination::outcome::traced;
use crate::destination::steps::Steps;
use crate::destination::{
    Alerts, Failure, Message, Notes, Outcome, Receipt, Remedy, Sender, Sending, Trace,
};
use crate::words::{Phrase, phrase};

const NO_ADDRESS: Phrase = phrase!("mail-no-address");
/// This step is saved as true just before the message goes, and as false if the server refuses.
const HANDED_OVER: &str = "handed_over";

pub struct Confirmation {
    mailer: Mailer,
    subject: String,
    text: String,
    html: Option<String>,
}

impl Confirmation {
    pub fn read(section: &mut Section, mailer: Mailer) -> Result<Self> {
        let subject = section.text("subject")?;
        let text = section.text("text")?;
        let html_key = section.inline_file("html")?;
        Ok(Self {
            mailer,
            html: section.text(&html_key)?,
            subject: section.finish_with(subject, "subject", phrase!("a-fixed-subject"))?,
            text: section.finish_with(text, "text", phrase!("a-fixed-text"))?,
        })
    }

    fn draft(&self, message: &Message, visitor: Address) -> Result<Draft, Failure> {
        let frame = Frame::new(message.outgoing()?.client(), self.mailer.locale.language);
        let mut body = frame.around_text(self.text.clone())?;
        body.html = self.html.clone().or(body.html);
        Ok(Draft {
            id: message.id.clone(),
            from: self.mailer.from.clone(),
            to: vec![visitor.into()],
            cc: Vec::new(),
            bcc: Vec::new(),
            reply_to: self.mailer.reply_to.clone(),
            subject: self.subject.clone(),
            body,
            attachment: None,
            auto_submitted: "auto-replied",
        })
    }

    async fn send(
        &self,
        visitor: Address,
        mail: &[u8],
        mut steps: Steps<'_>,
        trace: &mut Trace,
    ) -> Outcome {
        let recipients = [visitor];
        let handing_over = match &self.mailer.transport {
            Transport::Graph(graph) => graph.open().await?.send(mail).boxed(),
            Transport::Smtp(server) => {
                let mut envelope = server.address(&recipients).await?;
                if envelope.accepted.is_empty() {
                    trace
                        .refused
                        .extend(recipients.iter().map(Address::to_string));
                }
                if let Some((_, receipt)) = envelope.dead.pop() {
                    return Ok(receipt.skipped());
                }
                let Some(transfer) = envelope.transfer else {
                    let no_answer = || Failure::retry(phrase!("smtp-no-answer"));
                    return Err(envelope.setback.unwrap_or_else(no_answer));
                };
                transfer.send(mail).boxed()
            }
        };
        steps.save(HANDED_OVER, Value::Bool(true)).await?;
        let answer = handing_over.await;
        trace_answer(trace, &recipients, &answer);
        let error = match answer {
            Ok(receipt) => return Ok(receipt),
            Err(error) => error,
        };
        if error.kind != MailErrorKind::Unknown {
            steps.save(HANDED_OVER, Value::Bool(false)).await?;
        }
        match error.kind {
            MailErrorKind::Mailbox => Ok(error.receipt.skipped()),
            // The text is the same for every lead, so only the operator can fix a refusal of it.
            MailErrorKind::Message => Err(Failure::new(Remedy::Operator, error.receipt)),
            _ => Err(error.into()),
        }
    }
}

impl Sender for Confirmation {
    fn prepare<'a>(&'a self, message: &Message, notes: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let Some(visitor) = visitor_of(message.lead()?) else {
            return Ok(Box::pin(async { Ok(Receipt::new(NO_ADDRESS).skipped()) }));
        };
        let draft = self.draft(message, visitor.clone())?;
        let mail = draft.format()?;
        let mut trace = Trace {
            message_ids: vec![draft.message_id()],
            ..Trace::default()
        };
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
            let outcome = self.send(visitor, &mail, steps, &mut trace).await;
            traced(outcome, trace)
        }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        Ok(match visitor_of(message.lead()?) {
            Some(visitor) => self.draft(message, visitor)?.preview(self.html.is_some()),
            None => format!("Nothing: {NO_ADDRESS}."),
        })
    }

    fn max_concurrency(&self) -> usize {
        self.mailer.transport.max_connections()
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
