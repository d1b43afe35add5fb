//! Talking to a mail server. lettre's own transport gives a message up at its first dead address.

use std::sync::Arc;
use std::time::Duration;

use lettre::Address;
use lettre::transport::smtp::Error;
use lettre::transport::smtp::authentication::{Credentials, Mechanism};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt, Rset};
use lettre::transport::smtp::extension::{ClientId, MailParameter};
use lettre::transport::smtp::response::Response;
use secrecy::ExposeSecret;
use tokio::time::timeout;

use super::error::{MailError, MailErrorKind, Stage};
use super::pool::{Pool, Slot};
use crate::config::{Login, Security, SmtpAccount};
use crate::destination::client::token::Tokens;
use crate::destination::{Failure, Receipt};
use crate::words::{Phrase, phrase};

const MICROSOFT_SCOPE: &str = "https://outlook.office365.com/.default";

pub struct Server {
    account: Arc<SmtpAccount>,
    sender: Address,
    tokens: Tokens,
    pool: Arc<Pool>,
    /// This ends just before the attempt's timeout, so that the failure can name its cause.
    connect_within: Duration,
}

/// What the server said to each recipient.
#[derive(Default)]
pub struct Envelope<'a> {
    pub accepted: Vec<Address>,
    /// The addresses that were refused for good, because of the address itself.
    pub dead: Vec<(Address, Receipt)>,
    /// The failure of the last recipient that was refused for another reason.
    pub setback: Option<Failure>,
    /// There is a transfer only if a recipient was accepted.
    pub transfer: Option<Transfer<'a>>,
}

/// The server is waiting for the message. If this is dropped, nothing was sent.
pub struct Transfer<'a> {
    server: &'a Server,
    connection: AsyncSmtpConnection,
    slot: Slot<'a>,
}

impl Transfer<'_> {
    pub async fn send(mut self, message: &[u8]) -> Result<Receipt, MailError> {
        let reply = self.connection.message(message).await;
        let response = self.server.require(reply, &[250], Stage::Message)?;
        self.slot.keep(self.connection);
        let receipt = Receipt::new(Phrase::verbatim(format!("SMTP {}", response.code())));
        Ok(receipt.with_reply(response.first_line().unwrap_or_default()))
    }
}

impl Server {
    pub fn new(account: Arc<SmtpAccount>, sender: Address, attempt_timeout: Duration) -> Self {
        Self {
            pool: Pool::of(&account),
            account,
            sender,
            tokens: Tokens::default(),
            connect_within: attempt_timeout / 10 * 9,
        }
    }

    pub fn max_connections(&self) -> usize {
        self.pool.limit
    }

    /// Does everything that comes before the message: connects, and sends `MAIL`, `RCPT` and
    /// `DATA`.
    pub async fn address(&self, recipients: &[Address]) -> Result<Envelope<'_>, Failure> {
        let (slot, kept) = self.pool.take(&self.account).await?;
        let mut connection = self.connection(kept).await?;
        let is_ascii = |address: &Address| address.user().is_ascii();
        let needs_utf8 = !is_ascii(&self.sender) || !recipients.iter().all(is_ascii);
        let options = Vec::from_iter(needs_utf8.then_some(MailParameter::SmtpUtfEight));
        let mail = Mail::new(Some(self.sender.clone()), options);
        self.require(connection.command(mail).await, &[250], Stage::SetUp)?;
        let mut envelope = Envelope::default();
        for address in recipients {
            let rcpt = Rcpt::new(address.clone(), Vec::new());
            let reply = connection.command(rcpt).await;
            let Err(error) = self.require(reply, &[250, 251, 252], Stage::Recipient) else {
                envelope.accepted.push(address.clone());
                continue;
            };
            match error.kind {
                // The replies that follow could belong to any command.
                MailErrorKind::Unknown => return Err(error.into()),
                MailErrorKind::Mailbox => envelope.dead.push((address.clone(), error.receipt)),
                _ => envelope.setback = Some(error.into()),
            }
        }
        if !envelope.accepted.is_empty() {
            self.require(connection.command(Data).await, &[354], Stage::SetUp)?;
            envelope.transfer = Some(Transfer {
                server: self,
                connection,
                slot,
            });
        } else if connection.command(Rset).await.is_ok() {
            slot.keep(connection);
        }
        Ok(envelope)
    }

    /// Requires one of `codes`, since lettre takes any 2xx or 3xx for a yes, whatever was asked.
    fn require(
        &self,
        reply: Result<Response, Error>,
        codes: &[u16],
        stage: Stage,
    ) -> Result<Response, MailError> {
        let response = reply.map_err(|error| self.mail_error(&error, stage))?;
        if codes.contains(&response.code().into()) {
            return Ok(response);
        }
        let text = response.first_line().unwrap_or_default();
        Err(MailError::unreadable(format!("{} {text}", response.code())))
    }

    fn mail_error(&self, error: &Error, stage: Stage) -> MailError {
        MailError::of(error, stage, self.account.login.as_ref())
    }

    async fn connection(
        &self,
        kept: Option<AsyncSmtpConnection>,
    ) -> Result<AsyncSmtpConnection, Failure> {
        if let Some(mut connection) = kept
            && connection.test_connected().await
        {
            return Ok(connection);
        }
        let mut connection = match timeout(self.connect_within, self.connect()).await {
            Ok(Ok(connection)) => connection,
            Ok(Err(error)) if !error.is_timeout() => {
                return Err(self.mail_error(&error, Stage::SetUp).into());
            }
            Ok(Err(_)) | Err(_) => {
                let port = Phrase::verbatim(self.account.port);
                return Err(Failure::retry(phrase!("smtp-connect-timed-out", port)));
            }
        };
        let reply = match &self.account.login {
            None => return Ok(connection),
            Some(Login::Password { user, password }) => {
                let credentials = Credentials::new(user.clone(), password.expose_secret().into());
                connection
                    .auth(&[Mechanism::Plain, Mechanism::Login], &credentials)
                    .await
            }
            Some(Login::OAuth { user, client }) => {
                let token = self.tokens.of_client(client, MICROSOFT_SCOPE).await?;
                let credentials = Credentials::new(user.clone(), token.expose_secret().into());
                let reply = connection.auth(&[Mechanism::Xoauth2], &credentials).await;
                reply.inspect_err(|_| self.tokens.forget())
            }
        };
        self.require(reply, &[235], Stage::SetUp)?;
        Ok(connection)
    }

    async fn connect(&self) -> Result<AsyncSmtpConnection, Error> {
        let SmtpAccount {
            host,
            port,
            security,
            greeting,
            ..
        } = &*self.account;
        // Some servers refuse a container's id, which is what the host name would be.
        let hello = ClientId::Domain(
            greeting
                .as_deref()
                .unwrap_or(self.sender.domain())
                .to_owned(),
        );
        let tls = || TlsParameters::new(host.clone());
        let from_the_start = (*security == Security::Tls).then(tls).transpose()?;
        let mut connection = AsyncSmtpConnection::connect_tokio1(
            (host.as_str(), *port),
            None,
            &hello,
            from_the_start,
            None,
        )
        .await?;
        if *security == Security::StartTls {
            connection.starttls(tls()?, &hello).await?;
        }
        Ok(connection)
    }
}
