//! A mail that belongs to no lead and no destination, such as a report.

use lettre::message::Mailbox;

use super::body::Frame;
use super::draft::{Attachment, Draft};
use super::transport::Transport;
use crate::config::{Account, Client, Config};
use crate::destination::client::redact::Redactor;
use crate::destination::steps::Steps;
use crate::destination::{Failure, Outcome, Progress, Receipt, Remedy, within};
use crate::words::phrase;

pub struct Mail {
    /// The id begins the `Message-ID`, so it has only letters, digits and `-_.`. Retries reuse it.
    pub id: String,
    pub from: Mailbox,
    pub to: Vec<Mailbox>,
    pub subject: String,
    pub text: String,
    /// What goes inside the client's frame, with its values escaped by `template::html::escape`.
    pub html: String,
    pub attachment: Option<Attachment>,
}

impl Mail {
    /// Makes one attempt, within `delivery.timeout` and with no credential in its outcome. With
    /// `progress`, a retry skips those who already have the mail. It fails unless all have it.
    pub async fn send(
        self,
        config: &Config,
        account: &Account,
        client: Option<&Client>,
        progress: Option<&dyn Progress>,
    ) -> Outcome {
        let transport = Transport::new(account, &self.from, config.delivery.timeout);
        let recipients: Vec<String> = self.to.iter().map(|to| to.email.to_string()).collect();
        let draft = Draft {
            id: self.id,
            from: self.from,
            to: self.to,
            cc: Vec::new(),
            bcc: Vec::new(),
            reply_to: Vec::new(),
            subject: self.subject,
            body: Frame::new(client, config.locale.language).around(self.text, &self.html)?,
            attachment: self.attachment,
            auto_submitted: "auto-generated",
        };
        let sending = transport.deliver(draft, Steps::resume(progress)?);
        let outcome = within(config.delivery.timeout, sending).await;
        let receipt = Redactor::new(&account.credentials).clean_outcome(outcome)?;
        if receipt.dead.is_empty() {
            return Ok(receipt);
        }
        let mut steps = Steps::resume(progress)?;
        for reached in recipients.iter().filter(|to| !receipt.dead.contains(to)) {
            steps.save(reached, true.into()).await?;
        }
        let addresses = receipt.dead.join(", ");
        let refusal = Receipt::new(phrase!("mail-some-refused", addresses));
        Err(Failure::new(Remedy::Operator, refusal))
    }
}
