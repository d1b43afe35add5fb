//! A lead or an alert, for the recipients that the operator has listed.

use anyhow::Result;
use lettre::message::Mailbox;

use super::Mailer;
use super::body::{Action, Body, Frame};
use super::draft::{Draft, visitor_of};
use super::recipients::Recipients;
use crate::config::Section;
use crate::destination::message::summary::Summary;
use crate::destination::steps::Steps;
use crate::destination::{Content, Failure, Message, Notes, Sender, Sending};
use crate::template::Template;

pub struct Notification {
    mailer: Mailer,
    recipients: Recipients,
    subject: Option<Template>,
    intro: Option<Template>,
    text: Option<Template>,
    html: Option<Template>,
    has_panel_link: bool,
}

impl Notification {
    pub fn read(section: &mut Section, mailer: Mailer) -> Result<Self> {
        let html_key = section.inline_file("html")?;
        Ok(Self {
            mailer,
            subject: section.template("subject")?,
            intro: section.template("intro")?,
            text: section.template("text")?,
            html: section.template(&html_key)?,
            has_panel_link: section.flag("panel_link")? || !section.has("panel_link"),
            recipients: Recipients::read(section)?,
        })
    }

    fn draft(&self, message: &Message) -> Result<Draft, Failure> {
        let mut summary = Summary::tidy(&message.content, &self.mailer.locale)?;
        if !self.has_panel_link {
            summary.link = None;
        }
        let subject = message.content.worded_by(self.subject.as_ref())?;
        let mut reply_to = self.mailer.reply_to.clone();
        if reply_to.is_empty() {
            reply_to.extend(message.lead().ok().and_then(visitor_of).map(Mailbox::from));
        }
        Ok(Draft {
            id: message.id.clone(),
            from: self.mailer.from.clone(),
            to: self.recipients.to(message)?,
            cc: self.recipients.cc.clone(),
            bcc: self.recipients.bcc.clone(),
            reply_to,
            subject: subject.unwrap_or_else(|| built_in_subject(message, &summary)),
            body: self.body(&message.content, &summary)?,
            attachment: None,
            auto_submitted: "auto-generated",
        })
    }

    fn body(&self, content: &Content, summary: &Summary) -> Result<Body, Failure> {
        let language = self.mailer.locale.language;
        let Content::Lead(outgoing) = content else {
            return Frame::new(None, language).around_summary(summary, None, &[]);
        };
        let frame = Frame::new(outgoing.client(), language);
        let intro = content.worded_by(self.intro.as_ref())?;
        let mut body = match (content.worded_by(self.text.as_ref())?, intro) {
            (Some(text), Some(intro)) => frame.around_text(format!("{intro}\n\n{text}"))?,
            (Some(text), None) => frame.around_text(text)?,
            (None, intro) => {
                let actions = Action::all_for(outgoing.lead()?, language);
                frame.around_summary(summary, intro.as_deref(), &actions)?
            }
        };
        if let Some(template) = &self.html {
            let html = template.render_html(outgoing.variables()?, language)?;
            if !html.trim().is_empty() {
                body.html = Some(html);
            }
        }
        Ok(body)
    }
}

impl Sender for Notification {
    fn prepare<'a>(&'a self, message: &Message, notes: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let draft = self.draft(message)?;
        let steps = Steps::resume(notes)?;
        Ok(Box::pin(self.mailer.transport.deliver(draft, steps)))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        Ok(self.draft(message)?.preview(self.html.is_some()))
    }

    fn max_concurrency(&self) -> usize {
        self.mailer.transport.max_connections()
    }

    fn has_recipient(&self, address: &str) -> bool {
        self.recipients
            .all()
            .any(|mailbox| mailbox.email.to_string() == address)
    }
}

/// Leads with no name would all have one subject.
fn built_in_subject(message: &Message, summary: &Summary) -> String {
    match message.lead() {
        Ok(lead) if summary.title == summary.heading => format!("{} #{}", summary.title, lead.id),
        _ => summary.title.clone(),
    }
}
