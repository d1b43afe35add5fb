//! E-mail through `[smtp]`.

use anyhow::Result;
use lettre::message::header::{HeaderName, HeaderValue};
use lettre::message::{Mailbox, MultiPart};
use lettre::transport::smtp;
use lettre::{AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use minijinja::value::Serde;
use minijinja::{Environment, context};
use parking_lot::{Mutex, MutexGuard};
use url::Url;

use super::summary::{Summary, one_line};
use super::{Failure, Message, Notes, Receipt, Remedy, Sender, Sending};
use crate::config::{Config, MAILBOX, Section};
use crate::lead::contact::Contact;
use crate::template::{Scope, Template};
use crate::words::Locale;

const MAX_SUBJECT_CHARACTERS: usize = 500;

type Transport = AsyncSmtpTransport<Tokio1Executor>;

struct Email {
    url: Url,
    from: Mailbox,
    to: Vec<Mailbox>,
    subject: Option<Template>,
    text: Option<Template>,
    locale: Locale,
    /// An attempt borrows a whole pool and returns it only if it ran to its end. lettre would reuse
    /// a connection dropped at the timeout, and take its late reply for the next message's.
    idle: Mutex<Vec<Transport>>,
}

pub fn build(section: &mut Section, config: &Config) -> Result<Box<dyn Sender>> {
    let to = section.list("to")?;
    let from = section.parsed("from", MAILBOX, |text| text.parse().ok())?;
    let subject = section.template("subject")?;
    let text = section.template("text")?;
    let to = section.finish_with(to.filter(|to| !to.is_empty()), "to", "a list of addresses")?;
    let to = to
        .iter()
        .map(|address| address.trim().parse())
        .collect::<Result<_, _>>();
    let to = to.map_err(|_| section.error("to", format!("must be a list, each item {MAILBOX}")))?;
    let Some(smtp) = &config.smtp else {
        return Err(section.error(
            "type",
            "is \"email\", which needs a mail server; set `smtp.url`",
        ));
    };
    let from = from.or_else(|| smtp.from.clone());
    let from =
        from.ok_or_else(|| section.missing("from", "your own address, here or as `smtp.from`"))?;
    section.adopt_credential(smtp.url.as_str().into());
    Ok(Box::new(Email {
        url: smtp.url.clone(),
        from,
        to,
        subject,
        text,
        locale: config.locale.clone(),
        idle: Mutex::default(),
    }))
}

struct Draft {
    subject: String,
    text: String,
    html: String,
    reply_to: Option<Mailbox>,
}

impl Email {
    fn draft(&self, message: &Message) -> Result<Draft, Failure> {
        let summary = Summary::of(&message.content, &self.locale)?;
        let lead = message.lead().ok();
        let render = |template: &Option<Template>| {
            let text = template
                .as_ref()
                .zip(lead)
                .map(|(template, lead)| template.render(&Scope::of(lead)));
            text.transpose()
                .map(|text| text.filter(|text| !text.trim().is_empty()))
        };
        let subject = render(&self.subject)?;
        let text = render(&self.text)?;
        let page = context! { summary => Serde(&summary), text => text.as_deref() };
        // SMTP without extensions carries only ASCII addresses.
        let visitor = lead
            .and_then(|lead| Contact::find(lead).usable().email)
            .filter(|address| address.is_ascii());
        Ok(Draft {
            // A mail program would decode what follows `=?`.
            subject: one_line(
                subject.as_ref().unwrap_or(&summary.title),
                MAX_SUBJECT_CHARACTERS,
            )
            .replace("=?", "= ?"),
            html: Environment::new().render_named_str(
                "email.html",
                include_str!("email.html"),
                page,
            )?,
            text: text.unwrap_or_else(|| summary.whole_text()),
            reply_to: visitor.and_then(|address| Some(Mailbox::new(None, address.parse().ok()?))),
        })
    }

    fn compose(&self, message: &Message) -> Result<lettre::Message, Failure> {
        let draft = self.draft(message)?;
        let automatic = HeaderValue::new(
            HeaderName::new_from_ascii_str("Auto-Submitted"),
            "auto-generated".into(),
        );
        let mut mail = lettre::Message::builder()
            .from(self.from.clone())
            .subject(draft.subject)
            .message_id(Some(format!(
                "<{}@{}>",
                message.id,
                self.from.email.domain()
            )))
            .raw_header(automatic);
        for recipient in &self.to {
            mail = mail.to(recipient.clone());
        }
        if let Some(visitor) = draft.reply_to {
            mail = mail.reply_to(visitor);
        }
        mail.multipart(MultiPart::alternative_plain_html(
            with_crlf(&draft.text),
            with_crlf(&draft.html),
        ))
        .map_err(|error| Failure::permanent(format!("the message cannot be built: {error}")))
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Transport>> {
        self.idle.lock()
    }
}

/// lettre would do this itself, in time that grows with the square of the number of lines.
fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}

fn judge(error: &smtp::Error) -> Failure {
    let reply = error.to_string();
    let Some(code) = error.status().map(u16::from) else {
        // A reply that cannot be parsed is quoted in the error, and may echo the message.
        let summary = if error.is_response() {
            "SMTP: an unreadable reply".into()
        } else {
            format!("SMTP: {reply}")
        };
        return Failure::new(Remedy::Wait, Receipt::new(summary).with_reply(reply));
    };
    let says = |words: &[&str]| words.iter().any(|word| reply.to_lowercase().contains(word));
    let (remedy, advice) = match code {
        _ if matches!(code, 454 | 530 | 534 | 535 | 538) || says(&["5.7.8", "authenticat"]) => {
            (Remedy::Operator, "; check the login in smtp.url")
        }
        552 if says(&["too many recipients", ".5.3"]) => (Remedy::Wait, ""),
        500.. => (Remedy::GiveUp, ""),
        _ => (Remedy::Wait, ""),
    };
    Failure::new(
        remedy,
        Receipt::new(format!("SMTP {code}{advice}")).with_reply(reply),
    )
}

impl Sender for Email {
    fn prepare<'a>(&'a self, message: &Message, _: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let mail = self.compose(message)?;
        Ok(Box::pin(async move {
            let kept = self.idle().pop();
            let transport = match kept {
                Some(transport) => transport,
                None => Transport::from_url(self.url.as_str())
                    .map_err(|error| judge(&error))?
                    .timeout(None)
                    .build(),
            };
            let sent = transport.send(mail).await;
            self.idle().push(transport);
            let response = sent.map_err(|error| judge(&error))?;
            Ok(Receipt::new(format!("SMTP {}", response.code()))
                .with_reply(response.first_line().unwrap_or_default()))
        }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        let draft = self.draft(message)?;
        let to: Vec<String> = self.to.iter().map(Mailbox::to_string).collect();
        let reply_to = draft
            .reply_to
            .map(|visitor| format!("Reply-To: {visitor}\n"))
            .unwrap_or_default();
        Ok(format!(
            "From: {}\nTo: {}\n{reply_to}Subject: {}\n\n{}",
            self.from,
            to.join(", "),
            draft.subject,
            draft.text
        ))
    }
}
