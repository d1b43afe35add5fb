//! Whose fault it is when a mail server does not say yes.

use std::error::Error as _;

use lettre::transport::smtp::Error;

use crate::config::Login;
use crate::destination::{Failure, Receipt, Remedy};
use crate::words::{Phrase, phrase};

/// Servers that give no precise status use these words for an address that does not exist.
const NO_MAILBOX: [&str; 16] = [
    "no such user",
    "no such mailbox",
    "no such recipient",
    "no mailbox",
    "unknown user",
    "unknown recipient",
    "user unknown",
    "user not found",
    "recipient unknown",
    "recipient not found",
    "invalid recipient",
    "invalid mailbox",
    "mailbox not found",
    "mailbox unavailable",
    "mailbox does not exist",
    "unrouteable address",
];
const OVER_A_LIMIT: [&str; 6] = [
    "quota",
    "rate limit",
    "sending limit",
    "too many messages",
    "per hour",
    "per day",
];

/// What the server was answering.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// The greeting, the login, `MAIL` or `DATA`, which are the same for every lead.
    SetUp,
    Recipient,
    Message,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MailErrorKind {
    /// No reply could be read, so the server may have done what it was asked.
    Unknown,
    Temporary,
    /// This includes every refusal that is not clearly the mailbox's or the message's.
    Account,
    Mailbox,
    Message,
}

pub struct MailError {
    pub kind: MailErrorKind,
    pub receipt: Receipt,
}

impl MailError {
    pub fn of(error: &Error, stage: Stage, login: Option<&Login>) -> Self {
        let Some(code) = error.status().map(u16::from) else {
            // A reply that cannot be parsed is quoted in the error, and may echo the message.
            if error.is_response() {
                return Self::unreadable(error.to_string());
            }
            // The library calls a feature that the server lacks an internal error.
            let lacking = error.source().filter(|_| error.is_client());
            let cause = Phrase::quotation(lacking.unwrap_or(error));
            return Self {
                kind: MailErrorKind::Unknown,
                receipt: Receipt::new(phrase!("smtp-error", error = cause)),
            };
        };
        let text = error.source().map(ToString::to_string).unwrap_or_default();
        let has_oauth = matches!(login, Some(Login::OAuth { .. }));
        let (kind, advice) = Reply::new(code, &text).judge(stage, has_oauth);
        Self {
            kind,
            receipt: Receipt::new(Phrase::verbatim(format!("SMTP {code}")))
                .with_advice(advice)
                .with_reply(error.to_string()),
        }
    }

    pub fn unreadable(reply: String) -> Self {
        Self {
            kind: MailErrorKind::Unknown,
            receipt: Receipt::new(phrase!("smtp-unreadable")).with_reply(reply),
        }
    }
}

impl From<MailError> for Failure {
    fn from(MailError { kind, receipt }: MailError) -> Self {
        let remedy = match kind {
            MailErrorKind::Unknown | MailErrorKind::Temporary => Remedy::Wait,
            MailErrorKind::Account | MailErrorKind::Mailbox => Remedy::Operator,
            MailErrorKind::Message => Remedy::GiveUp,
        };
        Self::new(remedy, receipt)
    }
}

struct Reply {
    code: u16,
    /// The enhanced status of RFC 3463, without its class: `5.7.1` is `(7, 1)`.
    status: Option<(u16, u16)>,
    /// The text in lower case, without addresses, since a visitor chooses what those spell.
    words: String,
}

impl Reply {
    fn new(code: u16, text: &str) -> Self {
        let words = text.split_whitespace().filter(|word| !word.contains('@'));
        let words: Vec<&str> = words.collect();
        Self {
            code,
            status: words.iter().copied().find_map(parse_status),
            words: words.join(" ").to_lowercase(),
        }
    }

    fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.words.contains(phrase))
    }

    fn judge(&self, stage: Stage, has_oauth: bool) -> (MailErrorKind, Option<Phrase>) {
        if let Some(advice) = self.advice_on_login(has_oauth) {
            return (MailErrorKind::Account, Some(advice));
        }
        let is_too_many_recipients =
            self.code == 552 && (self.status == Some((5, 3)) || self.says(&["many recipients"]));
        if self.code < 500 || is_too_many_recipients {
            return (MailErrorKind::Temporary, None);
        }
        if self.is_about_the_mailbox(stage) {
            return (MailErrorKind::Mailbox, None);
        }
        match self.advice_on_sender() {
            Some(advice) => (MailErrorKind::Account, Some(advice)),
            None if stage == Stage::Message => (MailErrorKind::Message, None),
            None => (MailErrorKind::Account, None),
        }
    }

    fn advice_on_login(&self, has_oauth: bool) -> Option<Phrase> {
        Some(match self.status {
            Some((7, 30 | 139)) if has_oauth || self.says(&["smtpclientauthentication"]) => {
                phrase!("smtp-auth-off")
            }
            Some((7, 30 | 139)) => {
                phrase!("smtp-password-off")
            }
            Some((7, 9)) if self.code == 534 && !has_oauth => {
                phrase!("smtp-app-password")
            }
            Some((7, 8)) => phrase!("smtp-check-login"),
            _ if matches!(self.code, 454 | 530 | 534 | 535 | 538)
                || self.says(&["authenticat"]) =>
            {
                phrase!("smtp-check-login")
            }
            _ => return None,
        })
    }

    /// Many servers hold a fault of the sender back until `RCPT`, or until the message has ended.
    fn advice_on_sender(&self) -> Option<Phrase> {
        const MAY_NOT_SEND: Phrase = phrase!("smtp-may-not-send");
        const DAILY_LIMIT: Phrase = phrase!("daily-limit-spent");
        const OTHER_LIMIT: Phrase = phrase!("smtp-over-limit");
        Some(match self.status {
            Some((7, 60) | (1, 7 | 8)) => MAY_NOT_SEND,
            _ if self.says(&["sendasdenied"]) => MAY_NOT_SEND,
            Some((4, 5) | (1, 90)) => DAILY_LIMIT,
            _ if self.says(&["submissionquotaexceeded"]) => DAILY_LIMIT,
            // Microsoft 365: the sender's own mailbox is full, or the sender is throttled.
            Some((2, 2 | 251..=255)) => OTHER_LIMIT,
            // Forpsi reports its hourly limit this way.
            Some((1, 0)) if self.says(&["policy violation"]) => OTHER_LIMIT,
            _ if self.says(&OVER_A_LIMIT) => OTHER_LIMIT,
            _ if self.says(&["sender address", "sender verif", "sender rejected"]) => MAY_NOT_SEND,
            _ if self.says(&["relay"]) && self.says(&["denied", "not permitted", "unable to"]) => {
                phrase!("smtp-no-relay")
            }
            _ => return None,
        })
    }

    fn is_about_the_mailbox(&self, stage: Stage) -> bool {
        if stage == Stage::SetUp || self.says(&["sender", "submission"]) {
            return false;
        }
        match self.status {
            Some((1, 1..=4 | 6 | 10)) => true,
            _ if stage == Stage::Message => false,
            // The mailbox is disabled or full.
            Some((2, 1 | 2)) => true,
            _ if self.advice_on_sender().is_some() => false,
            // Exchange Online refuses an address that is not in its directory this way.
            Some((4, 1)) => self.says(&["recipient address rejected"]),
            // The address is malformed, or its domain takes no mail.
            None if matches!(self.code, 501 | 556) => true,
            _ => self.says(&NO_MAILBOX),
        }
    }
}

/// Parses an enhanced status from any word, since qmail puts it last, as `(#5.1.1)`.
fn parse_status(word: &str) -> Option<(u16, u16)> {
    let word = word.trim_matches(|letter: char| letter.is_ascii_punctuation());
    let (subject, detail) = word
        .strip_prefix(['4', '5'])?
        .strip_prefix('.')?
        .split_once('.')?;
    Some((subject.parse().ok()?, detail.parse().ok()?))
}
