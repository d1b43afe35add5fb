//! The log of a machine's own alerts, kept in the server's state file so that a restart repeats none.

use tracing::warn;

use super::AlertLog;
use crate::health::ServerHealth;

impl AlertLog {
    /// The log that the last process in this server's slot left, or else an empty one.
    pub fn from_state_file(health: &ServerHealth) -> Self {
        let Some(json) = health.alert_log() else {
            return Self::default();
        };
        let mut log = serde_json::from_value(json).unwrap_or_else(|_| {
            warn!("the machine's log of alerts is damaged, so some may be sent again");
            Self::default()
        });
        log.release_claims();
        log
    }

    pub fn keep_in_state_file(&self, health: &ServerHealth) {
        match serde_json::to_value(self) {
            Ok(json) => health.keep_alert_log(json),
            Err(error) => warn!("cannot save the machine's log of alerts: {error}"),
        }
    }
}
