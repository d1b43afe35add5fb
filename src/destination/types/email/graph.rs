//! Microsoft Graph: <https://learn.microsoft.com/graph/api/user-sendmail>

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use reqwest::header::{AUTHORIZATION, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use tokio::sync::SemaphorePermit;

use super::error::{MailError, MailErrorKind};
use super::pool::Pool;
use crate::config::GraphAccount;
use crate::destination::client::redact::HIDDEN;
use crate::destination::client::token::Tokens;
use crate::destination::client::{Reply, Request, Unanswered, under};
use crate::destination::{Failure, Receipt, Remedy};
use crate::words::{Phrase, phrase};

const SCOPE: &str = "https://graph.microsoft.com/.default";
/// A message of this size fits in a request of 4 MB once it is in base64.
pub const MAX_MESSAGE_BYTES: usize = 3_000_000;

pub struct Graph {
    account: Arc<GraphAccount>,
    tokens: Tokens,
    pool: Arc<Pool>,
}

/// A token, and a turn at the mailbox. If this is dropped, nothing was sent.
pub struct Call<'a> {
    graph: &'a Graph,
    token: SecretString,
    bearer: HeaderValue,
    _turn: SemaphorePermit<'a>,
}

#[derive(Deserialize)]
struct ErrorBody {
    error: Cause,
}

#[derive(Deserialize)]
struct Cause {
    code: String,
}

impl Graph {
    pub fn new(account: Arc<GraphAccount>) -> Self {
        Self {
            pool: Pool::of_microsoft_mailbox(&account.user),
            account,
            tokens: Tokens::default(),
        }
    }

    pub fn max_connections(&self) -> usize {
        self.pool.limit
    }

    /// Does everything that comes before the message: waits for a turn and gets a token.
    pub async fn open(&self) -> Result<Call<'_>, Failure> {
        let turn = self.pool.turn().await?;
        let token = self.tokens.of_client(&self.account.client, SCOPE).await?;
        let Ok(bearer) = HeaderValue::try_from(format!("Bearer {}", token.expose_secret())) else {
            self.tokens.forget();
            return Err(Failure::retry(phrase!("graph-token-unreadable")));
        };
        Ok(Call {
            graph: self,
            token,
            bearer,
            _turn: turn,
        })
    }
}

impl Call<'_> {
    /// There is no envelope: the message goes to those in its headers.
    pub async fn send(self, message: &[u8]) -> Result<Receipt, MailError> {
        let GraphAccount { url, user, .. } = &*self.graph.account;
        let url = under(url, &["v1.0", "users", user, "sendMail"]);
        let request = Request::new(Method::POST, url)
            .header(AUTHORIZATION, self.bearer)
            .body("text/plain", BASE64_STANDARD.encode(message))
            .status_is_enough();
        let reply = request.exchange().await?;
        // A permission that is granted later is only in a new token.
        if matches!(reply.status.as_u16(), 401 | 403) {
            self.graph.tokens.forget();
        }
        let mut result = judge(&reply);
        let (Ok(receipt) | Err(MailError { receipt, .. })) = &mut result;
        receipt.reply = receipt.reply.replace(self.token.expose_secret(), HIDDEN);
        result
    }
}

fn judge(reply: &Reply) -> Result<Receipt, MailError> {
    let refused = |kind, advice: Option<Phrase>| MailError {
        kind,
        receipt: reply.failure(Remedy::Wait, advice).receipt,
    };
    let code = reply.parse().map(|body: ErrorBody| body.error.code);
    let (kind, advice) = match (reply.status.as_u16(), code.as_deref()) {
        (202, _) => return Ok(reply.receipt(None)),
        // Graph has no other success, so something else has answered.
        (200..300, _) => (MailErrorKind::Unknown, phrase!("reply-wrong-shape")),
        (300..400, _) => (MailErrorKind::Temporary, phrase!("advice-redirect")),
        (400, Ok("ErrorInvalidRecipients")) => {
            (MailErrorKind::Mailbox, phrase!("graph-bad-recipient"))
        }
        (400 | 403, Ok("ErrorSendAsDenied")) => {
            (MailErrorKind::Account, phrase!("smtp-may-not-send"))
        }
        (
            400 | 403,
            Ok(
                "ErrorQuotaExceeded"
                | "ErrorSubmissionQuotaExceeded"
                | "ErrorExceededMessageLimit"
                | "ErrorMessageSubmissionBlocked",
            ),
        ) => (MailErrorKind::Account, phrase!("smtp-over-limit")),
        (400 | 403, Ok("ErrorMessageSizeExceeded")) => {
            (MailErrorKind::Message, phrase!("graph-too-large"))
        }
        (400, Ok(code)) if code.starts_with("ErrorMimeContent") => {
            return Err(refused(MailErrorKind::Message, None));
        }
        (403, Ok("ErrorAccessDenied")) => (MailErrorKind::Account, phrase!("graph-not-allowed")),
        (400, Err(_)) => (MailErrorKind::Temporary, phrase!("reply-wrong-shape")),
        (401, _) => (MailErrorKind::Temporary, phrase!("graph-token-refused")),
        (400 | 403, _) => (MailErrorKind::Account, phrase!("graph-unknown-refusal")),
        (404, _) => (MailErrorKind::Account, phrase!("graph-no-mailbox")),
        (413, _) => (MailErrorKind::Message, phrase!("graph-too-large")),
        (429, _) => (MailErrorKind::Temporary, phrase!("smtp-over-limit")),
        (400..500 | 503, _) => return Err(refused(MailErrorKind::Temporary, None)),
        _ => return Err(refused(MailErrorKind::Unknown, None)),
    };
    Err(refused(kind, Some(advice)))
}

impl From<Unanswered> for MailError {
    fn from(unanswered: Unanswered) -> Self {
        let kind = if unanswered.may_have_arrived {
            MailErrorKind::Unknown
        } else {
            MailErrorKind::Temporary
        };
        Self {
            kind,
            receipt: Receipt::new(unanswered.cause),
        }
    }
}
