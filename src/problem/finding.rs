//! What a detector can find. Each is one message of the catalogue, under its own name.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantNames};

use super::{Cause, Misdirection, Reason};
use crate::words::{Phrase, phrase};

#[derive(Clone, Debug, PartialEq, IntoStaticStr, VariantNames, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    StoreCannotWrite(Phrase),
    StoreCannotBeRead(Phrase),
    NoServer,
    /// The damage keeps the store from working at all.
    #[strum(serialize = "store-damaged")]
    StoreStopped(Phrase),
    StoreDamaged(Phrase),
    StoreReplaced,
    StoreWentBack,
    /// It has copies at `backup.url`, and has not been restored.
    OtherStore {
        id: String,
    },
    /// Another installation writes to `backup.url`.
    Sibling {
        id: String,
    },
    SpoolReplaced,
    WasDown,
    /// Between a restored backup and the next store.
    AfterCopy,
    WasUnreachable {
        url: String,
    },
    Unreachable(Phrase),
    NeverReached(Phrase),
    CertificateExpiring {
        url: String,
    },
    AlertsFailing(Phrase),
    ReloadFailed {
        /// Only where there can be several.
        replica: Option<String>,
        error: Phrase,
    },
    #[strum(serialize = "mistake-form_refuses")]
    FormRefuses(Phrase),
    #[strum(serialize = "mistake-form_waits")]
    FormWaits(Phrase),
    #[strum(serialize = "mistake-destination_waits")]
    DestinationWaits(Phrase),
    #[strum(serialize = "mistake-account_waits")]
    AccountWaits(Phrase),
    #[strum(serialize = "mistake-backups_wait")]
    BackupsWait(Phrase),
    #[strum(serialize = "mistake-client_waits")]
    ClientWaits(Phrase),
    #[strum(serialize = "mistake-retention_waits")]
    RetentionWaits(Phrase),
    FormerlyLives(Phrase),
    NameReused {
        earlier: String,
    },
    SeemsRenamed {
        earlier: String,
    },
    Spooled {
        folder: String,
    },
    SpoolUnreadable(Phrase),
    SpoolDamaged {
        folder: String,
    },
    RetentionShortened(Duration),
    ErasureUnfinished(Phrase),
    ClockUnconfirmed {
        last_trusted: Timestamp,
    },
    ClockContradicted,
    BackupFailed(Phrase),
    BackupOverdue,
    CopiesNotListed,
    ReportFailed {
        month: String,
        error: Phrase,
    },
    RefusedKept(Reason),
    /// Correctly signed, and refused for its time alone.
    #[strum(serialize = "refused-kept")]
    StaleKept,
    #[strum(serialize = "refused-kept")]
    MisdirectedKept(Reason, Misdirection),
    RefusedLost(Reason),
    Missed,
    RejectedFull,
    Expiring,
    ExpiredGenuine,
    ExpiredUnverified,
    Failed(Phrase),
    Failing(Phrase),
    Removed,
    Backlog,
    UndecidedBacklog,
    /// Undecided leads are stored under a name that no form answers to.
    FormGone {
        form: String,
    },
    /// Or under a name that has gone to someone other than their client.
    FormTaken {
        form: String,
    },
    RecipientRefused {
        recipient: String,
    },
    Unrouted,
    Held,
    HeldTooLong,
    PausedTooLong {
        destination: String,
    },
    Rotation {
        /// Of the secrets under which it was seen.
        secrets_mark: String,
    },
    Silent,
    Recovered,
    /// Release 0.1 stored only its words.
    Earlier(Phrase),
}

impl Finding {
    pub fn of_kept(reason: Reason, verified: bool) -> Self {
        match Cause::of_kept(reason, verified) {
            Cause::StaleButSigned => Self::StaleKept,
            _ => Self::RefusedKept(reason),
        }
    }

    /// The message's id, and after a colon which case of it this is. Occurrences with the same code
    /// are counted together.
    pub fn code(&self) -> String {
        let id: &str = self.into();
        match self {
            Self::RefusedKept(reason)
            | Self::MisdirectedKept(reason, _)
            | Self::RefusedLost(reason) => {
                format!("{id}:{}", reason.code())
            }
            Self::StaleKept => format!("{id}:stale_but_signed"),
            Self::RecipientRefused { recipient: case }
            | Self::OtherStore { id: case }
            | Self::Sibling { id: case }
            | Self::SeemsRenamed { earlier: case }
            | Self::Rotation { secrets_mark: case }
            | Self::PausedTooLong { destination: case }
            | Self::FormGone { form: case }
            | Self::FormTaken { form: case }
            | Self::ReportFailed { month: case, .. }
            | Self::ReloadFailed {
                replica: Some(case),
                ..
            } => format!("{id}:{case}"),
            _ => id.to_owned(),
        }
    }

    /// Whether one who has been told of `other` knows of this too.
    pub fn has_same_cause(&self, other: &Self) -> bool {
        match (self, other) {
            (
                Self::StoreCannotWrite(_) | Self::StoreCannotBeRead(_),
                Self::StoreCannotWrite(_) | Self::StoreCannotBeRead(_),
            ) => true,
            (Self::FormRefuses(_) | Self::FormWaits(_) | Self::ClientWaits(_), _)
            | (Self::DestinationWaits(_) | Self::AccountWaits(_) | Self::BackupsWait(_), _)
            | (Self::ReloadFailed { .. }, Self::ReloadFailed { .. }) => self == other,
            _ => self.code() == other.code(),
        }
    }

    /// Whether its message sends a person to the OctaForms panel for leads that we do not have.
    pub fn may_have_missed_leads(&self) -> bool {
        matches!(
            self,
            Self::StoreReplaced
                | Self::StoreWentBack
                | Self::SpoolReplaced
                | Self::SpoolDamaged { .. }
                | Self::WasDown
                | Self::AfterCopy
                | Self::WasUnreachable { .. }
                | Self::RefusedLost(_)
                | Self::Missed
                | Self::RejectedFull
                | Self::ExpiredGenuine
                | Self::ExpiredUnverified
        )
    }

    /// Dismissing does not end these, though it ends others of their kind.
    pub(super) fn must_be_mended(&self) -> bool {
        matches!(
            self,
            Self::StoreStopped(_)
                | Self::RefusedKept(_)
                | Self::StaleKept
                | Self::MisdirectedKept(..)
        )
    }

    /// What its message calls `$detail`.
    pub(super) fn detail(&self) -> Option<Phrase> {
        Some(match self {
            Self::StoreCannotWrite(error)
            | Self::StoreCannotBeRead(error)
            | Self::StoreStopped(error)
            | Self::StoreDamaged(error)
            | Self::Unreachable(error)
            | Self::NeverReached(error)
            | Self::AlertsFailing(error)
            | Self::FormRefuses(error)
            | Self::FormWaits(error)
            | Self::DestinationWaits(error)
            | Self::AccountWaits(error)
            | Self::BackupsWait(error)
            | Self::ClientWaits(error)
            | Self::RetentionWaits(error)
            | Self::FormerlyLives(error)
            | Self::SpoolUnreadable(error)
            | Self::ErasureUnfinished(error)
            | Self::BackupFailed(error)
            | Self::Earlier(error)
            | Self::Failed(error)
            | Self::Failing(error) => error.clone(),
            Self::ReloadFailed { replica, error } => match replica {
                Some(replica) => phrase!(
                    "on-replica",
                    error = error.clone(),
                    replica = Phrase::verbatim(replica)
                ),
                None => error.clone(),
            },
            Self::Spooled { folder: text }
            | Self::OtherStore { id: text }
            | Self::Sibling { id: text }
            | Self::NameReused { earlier: text }
            | Self::SeemsRenamed { earlier: text }
            | Self::PausedTooLong { destination: text }
            | Self::FormGone { form: text }
            | Self::FormTaken { form: text }
            | Self::WasUnreachable { url: text }
            | Self::CertificateExpiring { url: text }
            | Self::SpoolDamaged { folder: text }
            | Self::RecipientRefused { recipient: text }
            | Self::Rotation { secrets_mark: text } => Phrase::verbatim(text),
            Self::ReportFailed { month, error } => Phrase::verbatim(month).because(error.clone()),
            Self::ClockUnconfirmed { last_trusted } => Phrase::Time(*last_trusted),
            Self::RetentionShortened(retention) => Phrase::Span(*retention),
            Self::RefusedKept(reason) | Self::RefusedLost(reason) => Cause::Plain(*reason).phrase(),
            Self::StaleKept => Cause::StaleButSigned.phrase(),
            Self::MisdirectedKept(_, misdirection) => misdirection.phrase(),
            Self::NoServer
            | Self::StoreReplaced
            | Self::StoreWentBack
            | Self::SpoolReplaced
            | Self::WasDown
            | Self::ClockContradicted
            | Self::BackupOverdue
            | Self::CopiesNotListed
            | Self::AfterCopy
            | Self::Missed
            | Self::RejectedFull
            | Self::Expiring
            | Self::ExpiredGenuine
            | Self::ExpiredUnverified
            | Self::Removed
            | Self::Backlog
            | Self::UndecidedBacklog
            | Self::Unrouted
            | Self::Held
            | Self::HeldTooLong
            | Self::Silent
            | Self::Recovered => return None,
        })
    }
}
