//! `[alerts]`, and who may get them when it names nobody.

use std::time::Duration;

use anyhow::Result;
use url::Url;

use super::defaults::deliver_to;
use super::owners::Owners;
use super::section::Section;
use crate::support::name::Name;
use crate::support::units::parse_duration;
use crate::words::phrase;

pub struct Alerts {
    pub deliver_to: Vec<Name>,
    /// Neither `deliver_to` nor a heartbeat is set, so whoever gets every lead is told.
    pub go_by_default: bool,
    pub failing_for: Duration,
    /// `None` means that the setting is `off`.
    pub review_after: Option<Duration>,
    pub heartbeat_url: Option<Url>,
}

impl Alerts {
    pub(super) fn read(section: &mut Section, owners: &Owners) -> Result<Self> {
        let deliver_to = deliver_to(section, owners)?;
        let failing_for = section.duration("failing_for")?;
        let review_after = read_review_after(section)?;
        let heartbeat_url = section.secret_url("heartbeat_url")?;
        Ok(Self {
            go_by_default: deliver_to.is_none() && heartbeat_url.is_none(),
            deliver_to: deliver_to.unwrap_or_default(),
            failing_for: failing_for.unwrap_or(Duration::from_mins(15)),
            review_after,
            heartbeat_url,
        })
    }

    pub fn reach_somebody(&self) -> bool {
        !self.deliver_to.is_empty() || self.heartbeat_url.is_some()
    }
}

fn read_review_after(alerts: &mut Section) -> Result<Option<Duration>> {
    let parse = |text: &str| {
        if text.eq_ignore_ascii_case("off") {
            return Some(None);
        }
        let wait = parse_duration(text).filter(|wait| !wait.is_zero());
        wait.map(Some)
    };
    let given = alerts.parsed("review_after", phrase!("a-duration-or-off"), parse)?;
    Ok(given.unwrap_or(Some(Duration::from_hours(24))))
}
