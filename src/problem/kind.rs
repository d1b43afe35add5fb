//! The kinds of problem, and the one table of what is true of each.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

/// In the order in which problems are listed.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    EnumString,
    IntoStaticStr,
    VariantNames,
    Serialize,
    Deserialize,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    StoreUnavailable,
    StoreDamaged,
    StoreReplaced,
    Unreachable,
    CertificateExpiring,
    ReceiverWasDown,
    AlertsFailing,
    ReloadFailed,
    ConfigMistake,
    LeadsSpooled,
    SpoolDamaged,
    RetentionShortened,
    ErasureUnfinished,
    ClockUntrusted,
    BackupFailing,
    BackupShared,
    ClientChanged,
    ReportFailing,
    RequestsRefused,
    RejectedFull,
    RejectedExpiring,
    RejectedExpired,
    DeliveryFailed,
    DestinationFailing,
    DestinationRemoved,
    DestinationBacklog,
    RecipientRefused,
    LeadUnrouted,
    LeadsHeld,
    ReviewDue,
    SecretRotation,
    FormSilent,
    /// Only ever an alert.
    DestinationRecovered,
}

/// What a problem's `subject` names.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    /// Something that every form depends on, such as `store`.
    Installation,
    /// The start of a time that concerns every form.
    Time,
    Form,
    Destination,
    Client,
    /// Of the configuration, as in `forms.contact`.
    Table,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// Each server finds it, and alerts it, for itself.
    Machine,
    /// Every replica sees it, and one of them alerts it.
    Store,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ends {
    Mended,
    /// Some also end when they are mended.
    Dismissed,
}

/// Where the console sends you to see what it is about.
#[derive(Clone, Copy, PartialEq)]
pub enum Page {
    Nowhere,
    Leads,
    HeldLeads,
    /// Held ones, or else those at a paused destination.
    WaitingLeads,
    UnroutedLeads,
    KeptRequests,
    FailedDeliveries,
    PendingDeliveries,
}

#[derive(Clone, Copy)]
pub struct Traits {
    pub subject: Subject,
    pub place: Place,
    pub ends: Ends,
    pub page: Page,
}

const fn row(subject: Subject, place: Place, ends: Ends, page: Page) -> Traits {
    Traits {
        subject,
        place,
        ends,
        page,
    }
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Nothing is broken, but somebody has to decide. So it is alerted each day, and never stops
    /// the heartbeat.
    pub fn is_reminder(self) -> bool {
        self == Self::ReviewDue
    }

    /// A loss of this kind was over when it was raised. The others go on until they end.
    pub fn tells_of_the_past(self) -> bool {
        matches!(
            self,
            Self::ReceiverWasDown
                | Self::StoreReplaced
                | Self::RequestsRefused
                | Self::RejectedFull
                | Self::RejectedExpired
                | Self::LeadUnrouted
        )
    }

    pub fn traits(self) -> Traits {
        use self::{Ends::*, Page::*, Place::*, Subject::*};
        match self {
            Self::StoreUnavailable => row(Installation, Machine, Mended, Nowhere),
            Self::StoreDamaged => row(Installation, Store, Dismissed, Nowhere),
            Self::StoreReplaced => row(Installation, Store, Dismissed, Nowhere),
            Self::Unreachable => row(Installation, Store, Mended, Nowhere),
            Self::CertificateExpiring => row(Installation, Machine, Mended, Nowhere),
            Self::ReceiverWasDown => row(Time, Store, Dismissed, Nowhere),
            Self::AlertsFailing => row(Destination, Store, Dismissed, Nowhere),
            Self::ReloadFailed => row(Installation, Store, Dismissed, Nowhere),
            Self::ConfigMistake => row(Table, Machine, Mended, Nowhere),
            Self::LeadsSpooled => row(Installation, Machine, Mended, Nowhere),
            Self::SpoolDamaged => row(Installation, Machine, Mended, Nowhere),
            Self::RetentionShortened => row(Form, Store, Mended, Leads),
            Self::ErasureUnfinished => row(Installation, Store, Mended, Nowhere),
            Self::ClockUntrusted => row(Installation, Machine, Mended, Nowhere),
            Self::BackupFailing => row(Installation, Store, Mended, Nowhere),
            Self::BackupShared => row(Installation, Store, Dismissed, Nowhere),
            Self::ClientChanged => row(Client, Store, Dismissed, Nowhere),
            Self::ReportFailing => row(Client, Store, Mended, Nowhere),
            Self::RequestsRefused => row(Form, Store, Dismissed, KeptRequests),
            Self::RejectedFull => row(Form, Store, Dismissed, KeptRequests),
            Self::RejectedExpiring => row(Form, Store, Mended, KeptRequests),
            Self::RejectedExpired => row(Form, Store, Dismissed, Nowhere),
            Self::DeliveryFailed => row(Destination, Store, Mended, FailedDeliveries),
            Self::DestinationFailing => row(Destination, Store, Mended, PendingDeliveries),
            Self::DestinationRemoved => row(Destination, Store, Mended, PendingDeliveries),
            Self::DestinationBacklog => row(Destination, Store, Mended, PendingDeliveries),
            Self::RecipientRefused => row(Destination, Store, Dismissed, Nowhere),
            Self::LeadUnrouted => row(Form, Store, Dismissed, UnroutedLeads),
            Self::LeadsHeld => row(Form, Store, Mended, HeldLeads),
            Self::ReviewDue => row(Form, Store, Mended, WaitingLeads),
            Self::SecretRotation => row(Form, Store, Dismissed, Nowhere),
            Self::FormSilent => row(Form, Store, Mended, Leads),
            Self::DestinationRecovered => row(Destination, Store, Mended, Nowhere),
        }
    }
}
