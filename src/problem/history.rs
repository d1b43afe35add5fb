//! An incident in words, for the history, the console and the alert that ends it.

use super::incident::{Event, Incident, Outcome};
use super::wording::{clients_sentence, forms_sentence};
use super::{BACKUP_SUBJECT, Kind, Subject, Titles};
use crate::support::name::{Name, Placeholder};
use crate::words::{Phrase, phrase};

impl Incident {
    pub fn message(&self, titles: &impl Titles) -> Phrase {
        let fill = |phrase: Phrase| {
            let phrase = phrase
                .with("subject", self.titled_subject(titles))
                .with("since", self.since)
                .with("until", self.until)
                .with("count", Phrase::Count(self.count))
                .with("kept", Phrase::Count(self.requests));
            phrase!("history-sentence", text = phrase)
        };
        let mut more = Vec::new();
        if let Some(kind) = self.problem_kind() {
            more.extend(self.extent(kind).map(fill));
            more.extend(self.ending(kind).map(fill));
            more.extend(forms_sentence(kind, &self.forms, &self.clients, titles));
        }
        if self.subject_kind() != Subject::Client {
            more.extend(clients_sentence(&self.clients, titles));
        }
        let join = |first, second| phrase!("two-sentences", first = first, second = second);
        more.into_iter().fold(fill(self.what()), join)
    }

    fn what(&self) -> Phrase {
        let is_of = |subject: &str| self.subject == subject;
        match &self.event {
            Event::Erased if self.requests == 0 => phrase!("history-erased"),
            Event::Erased => phrase!("history-erased-with-requests"),
            Event::ErasedInPart => phrase!("history-erased-in-part"),
            Event::Expired => phrase!("history-expired"),
            Event::Restored if self.requests == 0 => phrase!("history-restored"),
            Event::Restored => phrase!("history-restored-with-requests"),
            Event::ReportSent { month } => phrase!("history-report-sent", month),
            Event::Problem { kind, .. } => match kind {
                Kind::StoreReplaced if is_of(BACKUP_SUBJECT) => phrase!("history-other-store"),
                Kind::DestinationBacklog if is_of(Name::undecided().key()) => {
                    phrase!("history-undecided")
                }
                _ => Phrase::message(format!("incident-{}", kind.as_str())),
            },
        }
    }

    /// What it touched, where that may be nothing.
    fn extent(&self, kind: Kind) -> Option<Phrase> {
        let was_loss = matches!(self.event, Event::Problem { was_loss: true, .. });
        Some(match kind {
            Kind::StoreReplaced if self.subject == BACKUP_SUBJECT => return None,
            Kind::ReceiverWasDown | Kind::StoreReplaced => phrase!("history-may-be-missing"),
            _ if self.count == 0 => return None,
            Kind::StoreUnavailable | Kind::LeadsSpooled => phrase!("history-waited"),
            Kind::RequestsRefused | Kind::RejectedFull | Kind::RejectedExpired
                if was_loss && self.outcome != Some(Outcome::Recovered) =>
            {
                phrase!("history-requests-lost")
            }
            Kind::RequestsRefused | Kind::RejectedExpiring => phrase!("history-requests"),
            Kind::DeliveryFailed
            | Kind::DestinationFailing
            | Kind::DestinationBacklog
            | Kind::DestinationRemoved => phrase!("history-deliveries"),
            Kind::LeadsHeld | Kind::LeadUnrouted | Kind::ReviewDue | Kind::RetentionShortened => {
                phrase!("history-leads")
            }
            _ => return None,
        })
    }

    fn ending(&self, kind: Kind) -> Option<Phrase> {
        let is_of_requests = matches!(kind, Kind::RequestsRefused | Kind::RejectedExpiring);
        let is_of_waiting = matches!(kind, Kind::LeadsHeld | Kind::ReviewDue | Kind::LeadUnrouted);
        Some(match (self.outcome?, kind) {
            (Outcome::Fixed, Kind::DeliveryFailed) => phrase!("outcome-queued-again"),
            (Outcome::Fixed, _) => phrase!("outcome-fixed"),
            (Outcome::Recovered, _) if is_of_requests => phrase!("outcome-requests-recovered"),
            (Outcome::Recovered, _) if is_of_waiting => phrase!("outcome-sent-on"),
            (Outcome::Recovered, Kind::LeadsSpooled | Kind::StoreUnavailable) => return None,
            (Outcome::Recovered, _) => phrase!("outcome-recovered"),
            (Outcome::Paused, _) => phrase!("outcome-paused"),
            (Outcome::Dismissed, _) => phrase!("outcome-dismissed"),
            (Outcome::GaveUp, _) => phrase!("outcome-gave-up"),
            (Outcome::Removed, _) if is_of_requests => phrase!("outcome-requests-deleted"),
            (Outcome::Removed, Kind::SpoolDamaged) => phrase!("outcome-files-deleted"),
            (Outcome::Removed, Kind::DestinationFailing | Kind::DestinationBacklog) => {
                phrase!("outcome-destination-or-leads-removed")
            }
            (Outcome::Removed, Kind::DeliveryFailed | Kind::DestinationRemoved) => {
                phrase!("outcome-leads-removed")
            }
            (Outcome::Removed, _) if is_of_waiting => phrase!("outcome-leads-removed"),
            (Outcome::Removed, _) => phrase!("outcome-unconfigured"),
            (Outcome::Expired, _) if is_of_requests => phrase!("outcome-requests-expired"),
            (Outcome::Expired, _) => phrase!("outcome-retention-applied"),
        })
    }

    fn subject_kind(&self) -> Subject {
        match self.event {
            Event::Problem { kind, .. } => kind.traits().subject,
            Event::Expired => Subject::Form,
            Event::ReportSent { .. } => Subject::Client,
            Event::Erased | Event::ErasedInPart | Event::Restored => Subject::Installation,
        }
    }

    fn titled_subject(&self, titles: &impl Titles) -> Phrase {
        let form = |name: &str| {
            let title = titles.of_form(&Name::new(name), &self.clients);
            phrase!("history-form", title = Phrase::verbatim(title))
        };
        let client = |name: &str| Phrase::verbatim(titles.of_client(&Name::new(name)));
        let name = Name::new(&self.subject);
        match (self.subject_kind(), self.subject.split_once('.')) {
            (Subject::Form, _) if name.placeholder() == Some(Placeholder::UnknownForms) => {
                phrase!("history-unknown-form")
            }
            (Subject::Form, _) => form(&self.subject),
            (Subject::Client, _) => client(&self.subject),
            (Subject::Table, Some(("forms", name))) => form(name),
            (Subject::Table, Some(("clients", name))) => {
                phrase!("history-client", title = client(name))
            }
            (Subject::Table, Some(("destinations", name))) => phrase!("history-destination", name),
            _ => Phrase::from(&name),
        }
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantNames;

    use crate::problem::Kind;
    use crate::words::Language;

    #[test]
    fn every_kind_of_problem_has_its_history_in_both_languages() {
        let kinds = Kind::VARIANTS.iter();
        for kind in kinds.filter(|&&kind| kind != Kind::DestinationRecovered.as_str()) {
            for language in [Language::English, Language::Polish] {
                assert!(language.has(&format!("incident-{kind}")), "{kind}");
            }
        }
    }
}
