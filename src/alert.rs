//! What the operator must hear about. An alert holds no personal data.

use jiff::Timestamp;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    DeliveryFailed,
    DestinationFailing,
    DestinationRecovered,
    DestinationRemoved,
    RequestsRefused,
    RejectedFull,
    SecretRotation,
    FormSilent,
    StoreUnavailable,
    ReloadFailed,
}

const NAMES: [(Kind, &str); 10] = [
    (Kind::DeliveryFailed, "delivery_failed"),
    (Kind::DestinationFailing, "destination_failing"),
    (Kind::DestinationRecovered, "destination_recovered"),
    (Kind::DestinationRemoved, "destination_removed"),
    (Kind::RequestsRefused, "requests_refused"),
    (Kind::RejectedFull, "rejected_full"),
    (Kind::SecretRotation, "secret_rotation"),
    (Kind::FormSilent, "form_silent"),
    (Kind::StoreUnavailable, "store_unavailable"),
    (Kind::ReloadFailed, "reload_failed"),
];

impl Kind {
    pub fn as_str(self) -> &'static str {
        NAMES
            .iter()
            .find(|(kind, _)| *kind == self)
            .map_or("", |(_, name)| name)
    }

    pub fn parse(text: &str) -> Option<Self> {
        NAMES
            .iter()
            .find(|(_, name)| *name == text)
            .map(|(kind, _)| *kind)
    }
}

impl Serialize for Kind {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename = "alert")]
pub struct Alert {
    pub kind: Kind,
    /// A form, a destination or a fixed word: never a stranger's text, so subjects are few.
    pub subject: String,
    pub message: String,
    pub at: Timestamp,
}
