//! Who hears of trouble, and whether there is a backup and a probe.

use super::{Config, Location};
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

impl Config {
    /// One calm line. None of it is a problem.
    pub fn safeguards(&self) -> Phrase {
        let names = Vec::from_iter(self.alerts.deliver_to.iter().map(Name::to_string)).join(", ");
        let has_heartbeat = self.alerts.heartbeat_url.is_some();
        let alerts = match (names.is_empty(), has_heartbeat) {
            (true, false) => phrase!("alerts-none"),
            (true, true) => phrase!("alerts-heartbeat"),
            (false, true) => phrase!("alerts-and-heartbeat", names),
            (false, false) if self.alerts.go_by_default => phrase!("alerts-by-default", names),
            (false, false) => phrase!("alerts-work", names),
        };
        let backup = match (self.backups_to_make(), &self.storage.location) {
            (Some(_), _) => phrase!("backups-on"),
            (None, Location::Postgres(_)) => phrase!("backups-elsewhere"),
            (None, _) => phrase!("backups-off"),
        };
        let probe = match self.server.public_url {
            Some(_) => phrase!("reach-watched"),
            None => phrase!("reach-not-watched"),
        };
        phrase!(
            "safeguards",
            alerts = alerts,
            backup = backup,
            probe = probe
        )
    }
}
