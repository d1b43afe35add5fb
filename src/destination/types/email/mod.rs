//! E-mail, through one of the accounts in `[smtp]`.

mod confirmation;
mod draft;
mod pool;
mod recipients;
mod refusal;
mod session;

use anyhow::Result;
use lettre::Address;
use lettre::message::Mailbox;
use serde_json::Value;

use self::confirmation::Confirmation;
use self::draft::{Body, Draft, visitor_of};
use self::recipients::Recipients;
use self::session::Server;
use crate::config::{Config, MAILBOX, Section, parse_mailbox, read_mailboxes};
use crate::destination::message::summary::Summary;
use crate::destination::steps::Steps;
use crate::destination::{Failure, Message, Notes, Outcome, Receipt, Remedy, Sender, Sending};
use crate::support::name::Name;
use crate::template::Template;
use crate::words::{Locale, Phrase, phrase};

/// What a notification and a confirmation both need.
struct Mailer {
    server: Server,
    from: Mailbox,
    reply_to: Vec<Mailbox>,
}

struct Notification {
    mailer: Mailer,
    recipients: Recipients,
    subject: Option<Template>,
    text: Option<Template>,
    locale: Locale,
}

pub fn build(section: &mut Section, config: &Config) -> Result<Box<dyn Sender>> {
    let mailer = read_mailer(section, config)?;
    if section.flag("to_visitor")? {
        return Ok(Box::new(Confirmation::read(section, mailer)?));
    }
    Ok(Box::new(Notification {
        mailer,
        subject: section.template("subject")?,
        text: section.template("text")?,
        recipients: Recipients::read(section)?,
        locale: config.locale.clone(),
    }))
}

fn read_mailer(section: &mut Section, config: &Config) -> Result<Mailer> {
    let from = section.parsed("from", MAILBOX, parse_mailbox)?;
    let account = match section.text("smtp")?.map(Name::from) {
        Some(name) => config
            .smtp
            .named
            .get(&name)
            .ok_or_else(|| section.error("smtp", phrase!("setting-no-such-account", name)))?,
        None => config
            .smtp
            .default
            .as_ref()
            .ok_or_else(|| section.error("type", phrase!("setting-needs-mail-server")))?,
    };
    let from = from.or_else(|| account.from.clone());
    let from = from.ok_or_else(|| section.missing("from", phrase!("a-sender")))?;
    for credential in &account.credentials {
        section.adopt_credential(credential.clone());
    }
    Ok(Mailer {
        server: Server::new(account.clone(), from.email.clone()),
        from,
        reply_to: read_mailboxes(section, "reply_to")?,
    })
}

impl Notification {
    fn draft(&self, message: &Message) -> Result<Draft, Failure> {
        let summary = Summary::of(&message.content, &self.locale)?;
        let subject = message.content.worded_by(self.subject.as_ref())?;
        let text = message.content.worded_by(self.text.as_ref())?;
        let mut reply_to = self.mailer.reply_to.clone();
        if reply_to.is_empty() {
            reply_to.extend(message.lead().ok().and_then(visitor_of).map(Mailbox::from));
        }
        Ok(Draft {
            from: self.mailer.from.clone(),
            to: self.recipients.to(message)?,
            cc: self.recipients.cc.clone(),
            reply_to,
            subject: subject.unwrap_or_else(|| summary.title.clone()),
            body: text.map_or(Body::Summary(summary), Body::Text),
            auto_submitted: "auto-generated",
        })
    }

    /// Whoever has the mail from an earlier attempt does not get it again.
    async fn send(
        &self,
        mut recipients: Vec<Address>,
        mail: &[u8],
        mut steps: Steps<'_>,
    ) -> Outcome {
        let everyone = recipients.len();
        recipients.retain(|address| !steps.is_done(address.as_ref()));
        let mut envelope = self.mailer.server.address(&recipients).await?;
        let receipt = match envelope.transfer {
            Some(transfer) => Some(transfer.send(mail).await?),
            None => None,
        };
        if let Some(setback) = envelope.setback {
            for address in &envelope.accepted {
                steps.save(address.as_ref(), Value::Bool(true)).await?;
            }
            return Err(setback);
        }
        let dead: Vec<String> = envelope
            .dead
            .iter()
            .map(|(address, _)| address.to_string())
            .collect();
        let receipt = match (receipt, envelope.dead.pop()) {
            (Some(receipt), _) => receipt,
            (None, Some((_, mut refusal))) if dead.len() == everyone => {
                refusal.summary = refusal.summary.and(phrase!(
                    "mail-all-refused",
                    addresses = Phrase::verbatim(dead.join(", "))
                ));
                return Err(Failure::new(Remedy::Operator, refusal));
            }
            (None, _) => Receipt::new(phrase!("sent-earlier")),
        };
        Ok(Receipt { dead, ..receipt })
    }
}

impl Sender for Notification {
    fn prepare<'a>(&'a self, message: &Message, notes: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let draft = self.draft(message)?;
        let mut recipients: Vec<Address> = Vec::new();
        for Mailbox { email, .. } in draft.to.iter().chain(&draft.cc).chain(&self.recipients.bcc) {
            if !recipients.contains(email) {
                recipients.push(email.clone());
            }
        }
        let mail = draft.format(&message.id)?;
        let steps = Steps::resume(notes)?;
        Ok(Box::pin(async move {
            self.send(recipients, &mail, steps).await
        }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        Ok(self.draft(message)?.preview(&self.recipients.bcc))
    }

    fn max_concurrency(&self) -> usize {
        self.mailer.server.max_connections()
    }

    fn has_recipient(&self, address: &str) -> bool {
        self.recipients
            .all()
            .any(|mailbox| mailbox.email.to_string() == address)
    }
}
