//! One mail, as people see it and as it goes over the wire.

use lettre::Address;
use lettre::message::header::{HeaderName, HeaderValue};
use lettre::message::{Mailbox, MultiPart};
use minijinja::value::Serde;
use minijinja::{Environment, context};

use crate::config::ascii_address;
use crate::destination::Failure;
use crate::destination::message::fit::one_line;
use crate::destination::message::summary::Summary;
use crate::lead::Lead;
use crate::lead::contact::Contact;
use crate::words::{Phrase, phrase};

const MAX_SUBJECT_CHARACTERS: usize = 500;

pub struct Draft {
    pub from: Mailbox,
    pub to: Vec<Mailbox>,
    pub cc: Vec<Mailbox>,
    pub reply_to: Vec<Mailbox>,
    pub subject: String,
    pub body: Body,
    /// Keeps an out-of-office reply from answering it.
    pub auto_submitted: &'static str,
}

pub enum Body {
    Text(String),
    Summary(Summary),
}

/// SMTP without extensions carries only ASCII addresses.
pub fn visitor_of(lead: &Lead) -> Option<Address> {
    let address: Address = Contact::find(lead).usable().email?.parse().ok()?;
    ascii_address(address).filter(|address| address.user().is_ascii())
}

impl Draft {
    fn subject(&self) -> String {
        // A mail program would decode what follows `=?`.
        one_line(&self.subject, MAX_SUBJECT_CHARACTERS).replace("=?", "= ?")
    }

    fn text(&self) -> String {
        match &self.body {
            Body::Text(text) => text.clone(),
            Body::Summary(summary) => summary.whole_text(),
        }
    }

    pub fn format(&self, id: &str) -> Result<Vec<u8>, Failure> {
        let cannot_build = |error: &dyn std::error::Error| {
            Failure::permanent(phrase!(
                "mail-cannot-be-built",
                error = Phrase::quotation(error)
            ))
        };
        let page = match &self.body {
            Body::Text(text) => context! { text => text.as_str() },
            Body::Summary(summary) => context! { summary => Serde(summary) },
        };
        let html =
            Environment::new().render_named_str("lead.html", include_str!("lead.html"), page);
        let html = html.map_err(|error| cannot_build(&error))?;
        let automatic = HeaderName::new_from_ascii_str("Auto-Submitted");
        let mut mail = lettre::Message::builder()
            .from(self.from.clone())
            .subject(self.subject())
            .message_id(Some(format!("<{id}@{}>", self.from.email.domain())))
            .raw_header(HeaderValue::new(automatic, self.auto_submitted.into()));
        for mailbox in &self.to {
            mail = mail.to(mailbox.clone());
        }
        for mailbox in &self.cc {
            mail = mail.cc(mailbox.clone());
        }
        for mailbox in &self.reply_to {
            mail = mail.reply_to(mailbox.clone());
        }
        let parts = MultiPart::alternative_plain_html(with_crlf(&self.text()), with_crlf(&html));
        Ok(mail
            .multipart(parts)
            .map_err(|error| cannot_build(&error))?
            .formatted())
    }

    pub fn preview(&self, bcc: &[Mailbox]) -> String {
        let mut text = format!("From: {}\n", self.from);
        for (header, mailboxes) in [
            ("To", &self.to[..]),
            ("Cc", &self.cc),
            ("Bcc", bcc),
            ("Reply-To", &self.reply_to),
        ] {
            let listed: Vec<String> = mailboxes.iter().map(Mailbox::to_string).collect();
            if !listed.is_empty() {
                text += &format!("{header}: {}\n", listed.join(", "));
            }
        }
        format!("{text}Subject: {}\n\n{}", self.subject(), self.text())
    }
}

/// lettre would do this itself, in time that grows with the square of the number of lines.
fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}
