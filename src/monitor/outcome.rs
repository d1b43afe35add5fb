//! How a problem that is gone has ended.

use jiff::Timestamp;

use crate::problem::incident::Outcome;
use crate::problem::ledger::{Case, Observation};
use crate::problem::{Finding, Kind, Subject};
use crate::setup::Setup;
use crate::store::Ending;
use crate::support::name::Name;

pub struct Aftermath<'a> {
    pub setup: &'a Setup,
    pub observation: &'a Observation,
    /// Read after the problems, so that they explain whatever is gone from those.
    pub endings: &'a [Ending],
    pub now: Timestamp,
}

impl Aftermath<'_> {
    /// `None` if it goes on as another problem.
    pub fn outcome_of(&self, case: &Case) -> Option<Outcome> {
        let config = &self.setup.config;
        let kind = case.told.problem.kind;
        let name = Name::new(&case.incident.subject);
        let done = |kind| self.done_to(kind, &name, case);
        let fixed_if = |is_configured: bool| {
            if is_configured {
                Outcome::Fixed
            } else {
                Outcome::Removed
            }
        };
        let form = config.forms.get(&name);
        let otherwise = match kind {
            Kind::DestinationFailing | Kind::DestinationBacklog => {
                return self.of_waiting(kind, &name, done(Kind::DestinationFailing));
            }
            Kind::DestinationRemoved if !self.setup.is_removed(&name) => Outcome::Fixed,
            Kind::DestinationRemoved => done(Kind::DestinationFailing).unwrap_or(Outcome::GaveUp),
            Kind::RequestsRefused | Kind::RejectedExpiring => {
                let mut parts = case.told.problem.parts.iter();
                let has_arrived = parts.any(|part| part.finding == Finding::Missed);
                let arrived = has_arrived.then_some(Outcome::Recovered);
                let ended = done(Kind::RequestsRefused).max(arrived);
                // Else they are listed under another form now, or have more time.
                return ended.or(form.map(|_| Outcome::Fixed));
            }
            // Unless it was dismissed, it has become part of another.
            Kind::ReceiverWasDown => return done(kind),
            Kind::ReviewDue => {
                let paused = case.told.problem.parts.iter().filter_map(|part| {
                    let Finding::PausedTooLong { destination } = &part.finding else {
                        return None;
                    };
                    self.done_to(Kind::DestinationFailing, &Name::new(destination), case)
                });
                let ended = paused.max().max(done(Kind::LeadsHeld));
                ended.unwrap_or(Outcome::Fixed)
            }
            Kind::FormSilent if form.is_none_or(|form| form.expect_every.is_none()) => {
                Outcome::Removed
            }
            Kind::StoreUnavailable
            | Kind::LeadsSpooled
            | Kind::Unreachable
            | Kind::FormSilent
            | Kind::LeadsHeld => Outcome::Recovered,
            Kind::RetentionShortened => {
                let mut parts = case.told.problem.parts.iter();
                let is_in_force = parts.any(|part| part.until <= Some(self.now));
                if is_in_force {
                    Outcome::Expired
                } else {
                    Outcome::Fixed
                }
            }
            Kind::SpoolDamaged if case.incident.count > 0 => Outcome::Removed,
            Kind::RecipientRefused => Outcome::Removed,
            Kind::CertificateExpiring => fixed_if(config.server.public_url.is_some()),
            Kind::BackupFailing => fixed_if(config.backups_to_make().is_some()),
            Kind::ReportFailing => fixed_if(config.reported_clients().any(|it| it.name == name)),
            Kind::AlertsFailing => fixed_if(config.alerts.deliver_to.contains(&name)),
            Kind::SecretRotation => fixed_if(form.is_some()),
            _ => Outcome::Fixed,
        };
        Some(done(kind).unwrap_or(otherwise))
    }

    /// Of a destination for which deliveries have waited.
    fn of_waiting(&self, kind: Kind, name: &Name, done: Option<Outcome>) -> Option<Outcome> {
        let setup = self.setup;
        let subject = name.to_string();
        let mut problems = self.observation.problems.iter();
        let fails = problems.any(|it| it.kind == Kind::DestinationFailing && it.subject == subject);
        Some(if fails {
            return None;
        } else if kind == Kind::DestinationFailing && self.observation.working.contains(&subject) {
            Outcome::Recovered
        } else if setup.is_removed(name) {
            Outcome::Removed
        } else if setup.is_paused(name) || setup.mistake_of_destination(name).is_some() {
            Outcome::Paused
        } else if kind == Kind::DestinationFailing {
            done.unwrap_or(Outcome::GaveUp)
        } else {
            done.unwrap_or(Outcome::Recovered)
        })
    }

    /// The gravest of the ways in which something has left that problem during the incident.
    fn done_to(&self, kind: Kind, name: &Name, case: &Case) -> Option<Outcome> {
        let config = &self.setup.config;
        let is_of_form = kind.traits().subject == Subject::Form;
        // A clock that has been set back since leaves no way to tell which are earlier.
        let noticed_at = Some(case.incident.noticed_at).filter(|at| *at <= self.now);
        let is_its = |ending: &&Ending| {
            let is_alias = is_of_form
                && config
                    .form_at(&ending.subject)
                    .is_some_and(|form| form.name == *name);
            ending.kind == kind
                && (ending.subject == *name || is_alias)
                && Some(ending.at) >= noticed_at
        };
        let endings = self.endings.iter().filter(is_its);
        endings.map(|ending| ending.outcome).max()
    }
}
