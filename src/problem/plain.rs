//! A problem for someone who gets the leads and does not run the server.

use super::{Kind, Problem};
use crate::words::{Phrase, phrase};

impl Problem {
    /// What is wrong, whether leads are safe, and whom to pass it to.
    pub fn in_plain_words(&self) -> Phrase {
        phrase!("plain-alert", what = self.trouble(), leads = self.safety())
    }

    fn trouble(&self) -> Phrase {
        use Kind::*;
        match self.kind {
            StoreUnavailable | StoreDamaged | StoreReplaced | LeadsSpooled | SpoolDamaged
            | ErasureUnfinished => phrase!("plain-store"),
            Unreachable | CertificateExpiring => phrase!("plain-address"),
            ReceiverWasDown => phrase!("plain-was-down"),
            ReloadFailed | ConfigMistake | ClientChanged | ClockUntrusted => {
                phrase!("plain-settings")
            }
            RetentionShortened => phrase!("plain-retention"),
            BackupFailing | BackupShared => phrase!("plain-backup"),
            AlertsFailing | ReportFailing => phrase!("plain-messages"),
            RequestsRefused | RejectedFull | RejectedExpiring | RejectedExpired => {
                phrase!("plain-refused")
            }
            DeliveryFailed | DestinationFailing | DestinationRemoved | DestinationBacklog
            | RecipientRefused | LeadUnrouted | DestinationRecovered => phrase!("plain-delivery"),
            LeadsHeld | ReviewDue => phrase!("plain-review"),
            SecretRotation => phrase!("plain-rotation"),
            FormSilent => phrase!("plain-silent"),
        }
    }

    fn safety(&self) -> Phrase {
        use Kind::*;
        if self.may_have_missed_leads() {
            return phrase!("plain-missed");
        }
        match self.kind {
            StoreUnavailable | StoreDamaged | StoreReplaced | SpoolDamaged | Unreachable
            | CertificateExpiring | ReceiverWasDown | RetentionShortened | SecretRotation
            | FormSilent => phrase!("plain-at-risk"),
            RequestsRefused | RejectedFull | RejectedExpiring | RejectedExpired => {
                phrase!("plain-kept-for-now")
            }
            LeadsSpooled | ConfigMistake | ReloadFailed | DeliveryFailed | DestinationFailing
            | DestinationRemoved | DestinationBacklog | RecipientRefused | LeadUnrouted
            | LeadsHeld | ReviewDue => phrase!("plain-waiting"),
            ErasureUnfinished | ClientChanged | ClockUntrusted | BackupFailing | BackupShared
            | AlertsFailing | ReportFailing | DestinationRecovered => phrase!("plain-safe"),
        }
    }

    pub fn may_have_missed_leads(&self) -> bool {
        let mut findings = self.parts.iter().map(|part| &part.finding);
        findings.any(super::Finding::may_have_missed_leads)
    }
}
