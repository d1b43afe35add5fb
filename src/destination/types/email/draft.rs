//! One mail, as people see it and as it goes over the wire.

use bytes::Bytes;
use lettre::Address;
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::message::{Mailbox, MultiPart, SinglePart};
use sha2::{Digest, Sha256};

use super::body::Body;
use crate::config::ascii_address;
use crate::destination::Failure;
use crate::destination::message::fit::one_line;
use crate::lead::Lead;
use crate::lead::contact::Contact;
use crate::words::{Phrase, phrase};

const MAX_SUBJECT_CHARACTERS: usize = 500;

pub struct Draft {
    /// The id is the same on every retry.
    pub id: String,
    pub from: Mailbox,
    pub to: Vec<Mailbox>,
    pub cc: Vec<Mailbox>,
    pub bcc: Vec<Mailbox>,
    pub reply_to: Vec<Mailbox>,
    pub subject: String,
    pub body: Body,
    pub attachment: Option<Attachment>,
    /// This header keeps an out-of-office reply from answering the mail.
    pub auto_submitted: &'static str,
}

pub struct Attachment {
    pub name: String,
    pub content_type: &'static str,
    pub bytes: Bytes,
}

/// Returns the visitor's address if it can be ASCII, as SMTP without extensions requires.
pub fn visitor_of(lead: &Lead) -> Option<Address> {
    let address: Address = Contact::find(lead).usable().email?.parse().ok()?;
    ascii_address(address).filter(|address| address.user().is_ascii())
}

pub fn cannot_build(error: impl std::fmt::Display) -> Failure {
    Failure::permanent(phrase!(
        "mail-cannot-be-built",
        error = Phrase::quotation(error)
    ))
}

impl Draft {
    /// Lists each recipient once, the hidden ones last.
    pub fn recipients(&self) -> Vec<Address> {
        let mut recipients: Vec<Address> = Vec::new();
        for Mailbox { email, .. } in self.to.iter().chain(&self.cc).chain(&self.bcc) {
            if !recipients.iter().any(|known| is_same(known, email)) {
                recipients.push(email.clone());
            }
        }
        recipients
    }

    pub fn shows(&self, address: &Address) -> bool {
        let mut shown = self.to.iter().chain(&self.cc);
        shown.any(|mailbox| is_same(&mailbox.email, address))
    }

    fn subject(&self) -> String {
        // A mail program would decode what follows `=?`.
        one_line(&self.subject, MAX_SUBJECT_CHARACTERS).replace("=?", "= ?")
    }

    pub fn format(&self) -> Result<Vec<u8>, Failure> {
        self.format_as(self.message_id(), &self.to, &self.cc)
    }

    /// The `Message-ID` of the mail for all its recipients.
    pub fn message_id(&self) -> String {
        format!("<{}@{}>", self.id, self.from.email.domain())
    }

    /// Other headers make it another message, which needs an id of its own.
    pub fn message_id_for(&self, group: &[Address]) -> String {
        if self.is_shown_whole(group) {
            return self.message_id();
        }
        let addresses: Vec<&str> = group.iter().map(AsRef::as_ref).collect();
        let digest = hex::encode(&Sha256::digest(addresses.join(","))[..8]);
        format!("<{}.{digest}@{}>", self.id, self.from.email.domain())
    }

    fn is_shown_whole(&self, group: &[Address]) -> bool {
        let shown = self.recipients().into_iter().filter(|one| self.shows(one));
        shown.eq(group.iter().cloned())
    }

    /// Formats the message with headers that name `group` and nobody else.
    pub fn format_for(&self, group: &[Address]) -> Result<Vec<u8>, Failure> {
        let among = |listed: &[Mailbox]| -> Vec<Mailbox> {
            let is_in_group = |mailbox: &&Mailbox| group.contains(&mailbox.email);
            listed.iter().filter(is_in_group).cloned().collect()
        };
        let id = self.message_id_for(group);
        match group {
            _ if self.is_shown_whole(group) => self.format(),
            [only] => self.format_as(id, &[only.clone().into()], &[]),
            _ => self.format_as(id, &among(&self.to), &among(&self.cc)),
        }
    }

    fn format_as(&self, id: String, to: &[Mailbox], cc: &[Mailbox]) -> Result<Vec<u8>, Failure> {
        let header = |name, value: &str| {
            HeaderValue::new(HeaderName::new_from_ascii_str(name), value.into())
        };
        let mut mail = lettre::Message::builder()
            .from(self.from.clone())
            .subject(self.subject())
            .message_id(Some(id))
            // Gmail would fold mails with one subject into a thread, where the second is missed.
            .references(format!("<thread.{}@{}>", self.id, self.from.email.domain()))
            .raw_header(header("Auto-Submitted", self.auto_submitted))
            // Exchange's replies would go to the visitor. `All` would hide bounces too.
            .raw_header(header("X-Auto-Response-Suppress", "OOF, AutoReply"));
        for mailbox in to {
            mail = mail.to(mailbox.clone());
        }
        for mailbox in cc {
            mail = mail.cc(mailbox.clone());
        }
        for mailbox in &self.reply_to {
            mail = mail.reply_to(mailbox.clone());
        }
        let mail = mail.multipart(self.parts()?).map_err(cannot_build)?;
        Ok(mail.formatted())
    }

    fn parts(&self) -> Result<MultiPart, Failure> {
        let text = SinglePart::plain(with_crlf(&self.body.text));
        let mut body = MultiPart::alternative().singlepart(text);
        if let Some(html) = &self.body.html {
            body = body.singlepart(SinglePart::html(with_crlf(html)));
        }
        let Some(attachment) = &self.attachment else {
            return Ok(body);
        };
        let content_type = ContentType::parse(attachment.content_type).map_err(cannot_build)?;
        let file = lettre::message::Attachment::new(attachment.name.clone())
            .body(attachment.bytes.to_vec(), content_type);
        Ok(MultiPart::mixed().multipart(body).singlepart(file))
    }

    pub fn preview(&self, with_html: bool) -> String {
        let mut text = format!("From: {}\n", self.from);
        for (header, mailboxes) in [
            ("To", &self.to),
            ("Cc", &self.cc),
            ("Bcc", &self.bcc),
            ("Reply-To", &self.reply_to),
        ] {
            let listed: Vec<String> = mailboxes.iter().map(Mailbox::to_string).collect();
            if !listed.is_empty() {
                text += &format!("{header}: {}\n", listed.join(", "));
            }
        }
        text += &format!("Subject: {}\n\n{}", self.subject(), self.body.text);
        match &self.body.html {
            Some(html) if with_html => format!("{text}\n\n{html}"),
            _ => text,
        }
    }
}

fn is_same(one: &Address, other: &Address) -> bool {
    str::eq_ignore_ascii_case(one.as_ref(), other.as_ref())
}

/// lettre would do this itself, in time that grows with the square of the number of lines.
fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}
