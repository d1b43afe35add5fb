//! What the operator must hear about. An alert holds no personal data.

use jiff::Timestamp;
use serde::Serialize;
use strum::{EnumString, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, Serialize)]
#[strum(serialize_all = "snake_case")]
#[serde(into = "&str")]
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
    ConfigMistake,
    StoreDamaged,
    StoreReplaced,
    LeadsSpooled,
    SpoolDamaged,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        self.into()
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
