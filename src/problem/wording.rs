//! A problem in words.

use std::time::Duration;

use jiff::Timestamp;

use super::{Kind, Part, Problem, Subject};
use crate::support::name::Name;
use crate::support::units::elapsed;
use crate::words::{Locale, Phrase, phrase};

/// What people know forms and clients as.
pub trait Titles {
    /// `clients` are those whose form is meant.
    fn of_form(&self, name: &Name, clients: &[Name]) -> String;
    fn of_client(&self, name: &Name) -> String;
}

impl Kind {
    pub fn title(&self) -> Phrase {
        Phrase::message(format!("kind-{}", self.as_str()))
    }

    pub fn heading(&self, subject: &str, titles: &impl Titles) -> Phrase {
        phrase!(
            "problem-heading",
            kind = self.title(),
            subject = self.titled_subject(subject, &[], titles)
        )
    }

    fn titled_subject(&self, subject: &str, clients: &[Name], titles: &impl Titles) -> Phrase {
        let name = Name::new(subject);
        match self.traits().subject {
            Subject::Form if name.placeholder().is_none() => {
                Phrase::verbatim(titles.of_form(&name, clients))
            }
            Subject::Client if clients.is_empty() => Phrase::verbatim(titles.of_client(&name)),
            _ => self.subject(subject),
        }
    }

    /// A subject of this kind, as people are shown it.
    pub fn subject(&self, subject: &str) -> Phrase {
        match (self.traits().subject, subject.parse()) {
            (Subject::Time, Ok(time)) => Phrase::Time(time),
            _ => Phrase::from(&Name::new(subject)),
        }
    }
}

impl Problem {
    /// What happened, to which forms, and what to do.
    pub fn describe(&self, locale: &Locale, titles: &impl Titles, now: Timestamp) -> String {
        let mut sentences = self.sentences(titles, now);
        sentences.extend(self.forms_sentence(titles));
        sentences.extend(self.clients_sentence(titles));
        let worded: Vec<String> = sentences.iter().map(|phrase| phrase.word(locale)).collect();
        worded.join(" ")
    }

    /// One for each cause.
    pub fn sentences(&self, titles: &impl Titles, now: Timestamp) -> Vec<Phrase> {
        let parts = self.parts.iter();
        parts.map(|part| self.sentence(part, titles, now)).collect()
    }

    pub fn forms_sentence(&self, titles: &impl Titles) -> Option<Phrase> {
        forms_sentence(self.kind, &self.forms, &self.clients, titles)
    }

    pub fn clients_sentence(&self, titles: &impl Titles) -> Option<Phrase> {
        clients_sentence(&self.clients, titles)
    }

    /// Its id on the console's first page. A URL takes it as it is.
    pub fn anchor(&self) -> String {
        let spell = |byte: u8| match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_' => char::from(byte).to_string(),
            _ => format!("{byte:02x}"),
        };
        let name = format!("{}-{}", self.kind.as_str(), self.subject);
        name.bytes().map(spell).collect()
    }

    /// The description and, for a loss, the command that ends it.
    pub fn message(&self, locale: &Locale, titles: &impl Titles, now: Timestamp) -> String {
        let mut description = self.describe(locale, titles, now);
        if self.may_have_missed_leads() {
            description = format!("{description} {}", phrase!("to-add").word(locale));
        }
        if !self.has_loss() {
            return description;
        }
        let command = format!("dismiss {} {}", self.kind.as_str(), self.argument());
        let hint = phrase!("to-dismiss", command = Phrase::verbatim(command));
        format!("{description} {}", hint.word(locale))
    }

    /// The subject as a shell takes it.
    fn argument(&self) -> String {
        let is_plain = |c: char| c.is_alphanumeric() || "-_.:".contains(c);
        if self.subject.chars().all(is_plain) {
            return self.subject.clone();
        }
        format!("'{}'", self.subject)
    }

    /// For a heading.
    pub fn about(&self, titles: &impl Titles) -> Phrase {
        let subject = self.titled_subject(titles);
        match self.client().map(|client| titles.of_client(client)) {
            Some(client) => phrase!("subject-of-client", subject = subject, client),
            None => subject,
        }
    }

    fn titled_subject(&self, titles: &impl Titles) -> Phrase {
        self.kind
            .titled_subject(&self.subject, &self.clients, titles)
    }

    fn sentence(&self, part: &Part, titles: &impl Titles, now: Timestamp) -> Phrase {
        let message = Phrase::message(<&str>::from(&part.finding));
        let subject = self.titled_subject(titles);
        let form = match Name::new(&self.subject).placeholder() {
            Some(_) => phrase!("unknown-address"),
            None => phrase!("named-form", name = subject.clone()),
        };
        let since = part.since.unwrap_or(now);
        let detail = part.finding.detail();
        message
            .with("subject", subject)
            .with("name", Phrase::verbatim(self.argument()))
            .with("form", form)
            .with("count", Phrase::Count(part.count))
            .with("since", since)
            .with("until", part.until.unwrap_or(now))
            .with("span", Duration::from_secs(elapsed(since, now).as_secs()))
            .with("detail", detail.unwrap_or(Phrase::verbatim("")))
    }
}

pub(super) fn forms_sentence(
    kind: Kind,
    forms: &[String],
    clients: &[Name],
    titles: &impl Titles,
) -> Option<Phrase> {
    if kind.traits().subject == Subject::Form || forms.is_empty() {
        return None;
    }
    let title = |form: &String| titles.of_form(&Name::new(form), clients);
    let forms: Vec<String> = forms.iter().map(title).collect();
    Some(phrase!(
        "of-forms",
        count = Phrase::count(forms.len()),
        forms = Phrase::verbatim(forms.join(", "))
    ))
}

pub(super) fn clients_sentence(clients: &[Name], titles: &impl Titles) -> Option<Phrase> {
    if clients.is_empty() {
        return None;
    }
    let clients: Vec<String> = clients.iter().map(|one| titles.of_client(one)).collect();
    Some(phrase!(
        "of-clients",
        count = Phrase::count(clients.len()),
        clients = Phrase::verbatim(clients.join(", "))
    ))
}

#[cfg(test)]
mod tests {
    use strum::VariantNames;

    use crate::problem::Finding;
    use crate::words::Language;

    #[test]
    fn every_finding_has_its_words_in_both_languages() {
        for id in Finding::VARIANTS {
            for language in [Language::English, Language::Polish] {
                assert!(language.has(id), "{id}");
            }
        }
    }
}
