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
    BackupFailing,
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

/// The first version to know a kind. Version 0.2 runs beside this one during an upgrade, and stops
/// monitoring at a kind that it does not know. So later ones are stored where it does not look.
#[derive(Clone, Copy, PartialEq)]
pub enum Since {
    V0_2,
    Later,
}

#[derive(Clone, Copy)]
pub struct Traits {
    pub subject: Subject,
    pub place: Place,
    pub ends: Ends,
    pub page: Page,
    pub since: Since,
}

const fn row(subject: Subject, place: Place, ends: Ends, page: Page, since: Since) -> Traits {
    Traits {
        subject,
        place,
        ends,
        page,
        since,
    }
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn traits(self) -> Traits {
        use self::{Ends::*, Page::*, Place::*, Since::*, Subject::*};
        match self {
            Self::StoreUnavailable => row(Installation, Machine, Mended, Nowhere, V0_2),
            Self::StoreDamaged => row(Installation, Store, Dismissed, Nowhere, V0_2),
            Self::StoreReplaced => row(Installation, Store, Dismissed, Nowhere, V0_2),
            Self::Unreachable => row(Installation, Machine, Mended, Nowhere, Later),
            Self::CertificateExpiring => row(Installation, Machine, Mended, Nowhere, Later),
            Self::ReceiverWasDown => row(Time, Store, Dismissed, Nowhere, V0_2),
            Self::AlertsFailing => row(Destination, Store, Dismissed, Nowhere, V0_2),
            Self::ReloadFailed => row(Installation, Store, Dismissed, Nowhere, V0_2),
            Self::ConfigMistake => row(Table, Machine, Mended, Nowhere, V0_2),
            Self::LeadsSpooled => row(Installation, Machine, Mended, Nowhere, V0_2),
            Self::SpoolDamaged => row(Installation, Machine, Mended, Nowhere, V0_2),
            Self::RetentionShortened => row(Form, Store, Mended, Leads, Later),
            Self::ErasureUnfinished => row(Installation, Store, Mended, Nowhere, Later),
            Self::BackupFailing => row(Installation, Store, Mended, Nowhere, Later),
            Self::ReportFailing => row(Client, Store, Mended, Nowhere, Later),
            Self::RequestsRefused => row(Form, Store, Dismissed, KeptRequests, V0_2),
            Self::RejectedFull => row(Form, Store, Dismissed, KeptRequests, V0_2),
            Self::RejectedExpiring => row(Form, Store, Mended, KeptRequests, V0_2),
            Self::RejectedExpired => row(Form, Store, Dismissed, Nowhere, V0_2),
            Self::DeliveryFailed => row(Destination, Store, Mended, FailedDeliveries, V0_2),
            Self::DestinationFailing => row(Destination, Store, Mended, PendingDeliveries, V0_2),
            Self::DestinationRemoved => row(Destination, Store, Mended, PendingDeliveries, V0_2),
            Self::DestinationBacklog => row(Destination, Store, Mended, PendingDeliveries, V0_2),
            Self::RecipientRefused => row(Destination, Store, Dismissed, Nowhere, V0_2),
            Self::LeadUnrouted => row(Form, Store, Dismissed, UnroutedLeads, V0_2),
            Self::LeadsHeld => row(Form, Store, Mended, HeldLeads, V0_2),
            Self::ReviewDue => row(Form, Store, Mended, WaitingLeads, Later),
            Self::SecretRotation => row(Form, Store, Dismissed, Nowhere, V0_2),
            Self::FormSilent => row(Form, Store, Mended, Leads, V0_2),
            Self::DestinationRecovered => row(Destination, Store, Mended, Nowhere, V0_2),
        }
    }
}

/// A kind as it is stored. A newer replica may have stored one that this version does not know.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum AnyKind {
    Known(Kind),
    Unknown(String),
}

impl AnyKind {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Known(kind) => kind.as_str(),
            Self::Unknown(name) => name,
        }
    }

    /// Nothing is broken, but somebody has to decide. So it is alerted each day, and never stops
    /// the heartbeat.
    pub fn is_reminder(&self) -> bool {
        *self == Kind::ReviewDue
    }

    pub fn traits(&self) -> Traits {
        match self {
            Self::Known(kind) => kind.traits(),
            Self::Unknown(_) => row(
                Subject::Installation,
                Place::Store,
                Ends::Dismissed,
                Page::Nowhere,
                Since::Later,
            ),
        }
    }
}

impl From<Kind> for AnyKind {
    fn from(kind: Kind) -> Self {
        Self::Known(kind)
    }
}

impl From<String> for AnyKind {
    fn from(name: String) -> Self {
        name.parse().map_or(Self::Unknown(name), Self::Known)
    }
}

impl PartialEq<Kind> for AnyKind {
    fn eq(&self, other: &Kind) -> bool {
        *self == Self::Known(*other)
    }
}
