//! Talking to a mail server. lettre's own transport gives a message up at its first dead address.

use std::sync::Arc;
use std::time::{Duration, Instant};

use lettre::Address;
use lettre::transport::smtp::Error;
use lettre::transport::smtp::authentication::{Credentials, Mechanism};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt, Rset};
use lettre::transport::smtp::extension::{ClientId, MailParameter};
use parking_lot::Mutex;
use secrecy::ExposeSecret;

use crate::config::{Account, Login, OAuth, Security};
use crate::destination::token::Tokens;
use crate::destination::{Failure, Receipt, Remedy};

const REUSE_WITHIN: Duration = Duration::from_secs(30);
const MICROSOFT_SCOPE: &str = "https://outlook.office365.com/.default";

pub struct Server {
    account: Arc<Account>,
    sender: Address,
    tokens: Tokens,
    /// An attempt returns its connection only if it ran to its end, or a late reply could be taken
    /// for the next message's.
    idle: Mutex<Vec<(AsyncSmtpConnection, Instant)>>,
}

/// What became of each recipient.
#[derive(Default)]
pub struct Sent {
    pub accepted: Vec<Address>,
    /// Refused for good, for what the address is.
    pub dead: Vec<(Address, Failure)>,
    /// Of the last one that was refused for another reason.
    pub setback: Option<Failure>,
    /// If anyone was accepted.
    pub receipt: Option<Receipt>,
}

impl Server {
    pub fn new(account: Arc<Account>, sender: Address) -> Self {
        Self {
            account,
            sender,
            tokens: Tokens::default(),
            idle: Mutex::default(),
        }
    }

    pub async fn send(&self, recipients: &[Address], message: &[u8]) -> Result<Sent, Failure> {
        let mut connection = self.connection().await?;
        let is_ascii = |address: &Address| address.user().is_ascii();
        let needs_utf8 = !is_ascii(&self.sender) || !recipients.iter().all(is_ascii);
        let options = Vec::from_iter(needs_utf8.then_some(MailParameter::SmtpUtfEight));
        connection
            .command(Mail::new(Some(self.sender.clone()), options))
            .await
            .map_err(set_up_fault)?;
        let mut sent = Sent::default();
        for address in recipients {
            match connection
                .command(Rcpt::new(address.clone(), Vec::new()))
                .await
                .map_err(|error| judge(&error))
            {
                Ok(_) => sent.accepted.push(address.clone()),
                Err(failure) if failure.remedy == Remedy::GiveUp => {
                    sent.dead.push((address.clone(), failure))
                }
                Err(failure) => sent.setback = Some(failure),
            }
        }
        if sent.accepted.is_empty() {
            // The connection is tested before it is used again.
            let _ = connection.command(Rset).await;
        } else {
            connection
                .command(Data)
                .await
                .map_err(|error| judge(&error))?;
            let response = connection
                .message(message)
                .await
                .map_err(|error| judge(&error))?;
            let receipt = Receipt::new(format!("SMTP {}", response.code()));
            sent.receipt = Some(receipt.with_reply(response.first_line().unwrap_or_default()));
        }
        self.idle.lock().push((connection, Instant::now()));
        Ok(sent)
    }

    async fn connection(&self) -> Result<AsyncSmtpConnection, Failure> {
        self.idle
            .lock()
            .retain(|(_, since)| since.elapsed() < REUSE_WITHIN);
        let kept = self.idle.lock().pop();
        if let Some((mut connection, _)) = kept
            && connection.test_connected().await
        {
            return Ok(connection);
        }
        let mut connection = self.connect().await.map_err(set_up_fault)?;
        match &self.account.login {
            None => {}
            Some(Login::Password { user, password }) => {
                let credentials = Credentials::new(user.clone(), password.expose_secret().into());
                connection
                    .auth(&[Mechanism::Plain, Mechanism::Login], &credentials)
                    .await
                    .map_err(set_up_fault)?;
            }
            Some(Login::OAuth { user, client }) => {
                let token = self
                    .tokens
                    .get(&client.token_url, || Ok(grant(client)))
                    .await?;
                let credentials = Credentials::new(user.clone(), token.expose_secret().into());
                let login = connection.auth(&[Mechanism::Xoauth2], &credentials).await;
                login
                    .inspect_err(|_| self.tokens.forget())
                    .map_err(set_up_fault)?;
            }
        }
        Ok(connection)
    }

    async fn connect(&self) -> Result<AsyncSmtpConnection, Error> {
        let Account {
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

fn grant(client: &OAuth) -> Vec<(&'static str, String)> {
    vec![
        ("grant_type", "client_credentials".into()),
        ("client_id", client.client_id.clone()),
        ("client_secret", client.client_secret.expose_secret().into()),
        ("scope", MICROSOFT_SCOPE.into()),
    ]
}

/// Before the server has seen a recipient or the message, no refusal is the lead's fault.
fn set_up_fault(error: Error) -> Failure {
    let mut failure = judge(&error);
    if failure.remedy == Remedy::GiveUp {
        failure.remedy = Remedy::Operator;
    }
    failure
}

fn judge(error: &Error) -> Failure {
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
        _ if says(&["5.7.30", "5.7.139"]) => (
            Remedy::Operator,
            "; password login is off, so set `oauth` as docs/mail.md describes",
        ),
        534 if says(&["5.7.9"]) => (
            Remedy::Operator,
            "; use an app password, as docs/mail.md describes",
        ),
        _ if matches!(code, 454 | 530 | 534 | 535 | 538) || says(&["5.7.8", "authenticat"]) => {
            (Remedy::Operator, "; check the login")
        }
        _ if says(&["5.4.5"]) => (Remedy::Operator, "; the account's daily limit is spent"),
        _ if says(&["5.7.60", "sendasdenied"]) => {
            (Remedy::Operator, "; the account may not send as `from`")
        }
        500.. if says(&["relay"]) && says(&["denied", "not permitted", "unable to"]) => (
            Remedy::Operator,
            "; the server does not relay for this account",
        ),
        552 if says(&["too many recipients", ".5.3"]) => (Remedy::Wait, ""),
        500.. => (Remedy::GiveUp, ""),
        _ => (Remedy::Wait, ""),
    };
    Failure::new(
        remedy,
        Receipt::new(format!("SMTP {code}{advice}")).with_reply(reply),
    )
}
