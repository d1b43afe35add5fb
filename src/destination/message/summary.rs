//! A lead or an alert as people read it, for e-mail, chats and CRM notes.

use serde::Serialize;
use serde_json::Value;

use super::fit::{cut, fit_text, largest, one_line, utf16_len};
use super::tidy;
use crate::destination::{Content, Failure, OutgoingLead};
use crate::lead::contact::Contact;
use crate::lead::source::Source;
use crate::lead::{Lead, spell};
use crate::problem::Alert;
use crate::words::{Language, Locale, phrase};

type Rows = Vec<(String, String)>;

/// A summary is plain text, which each destination escapes in its own way.
#[derive(Serialize)]
pub struct Summary {
    pub title: String,
    /// A title that has none of the visitor's words.
    pub heading: String,
    pub fields: Rows,
    pub details: Rows,
    pub link: Option<String>,
    pub link_label: String,
}

/// How the visitor's own parts of a lead are shown.
struct Wording {
    /// Returning `None` leaves the field out.
    value: fn(&Value, Language) -> Option<String>,
    page: fn(&str) -> String,
}

impl Summary {
    pub fn of(content: &Content, locale: &Locale) -> Result<Self, Failure> {
        let whole = Wording {
            value: |value, language| Some(spell(value, language)),
            page: str::to_owned,
        };
        Self::worded(content, locale, &whole)
    }

    /// Builds a summary without empty fields, and with the page's address shortened.
    pub fn tidy(content: &Content, locale: &Locale) -> Result<Self, Failure> {
        let tidy = Wording {
            value: tidy::value,
            page: tidy::page,
        };
        Self::worded(content, locale, &tidy)
    }

    fn worded(content: &Content, locale: &Locale, wording: &Wording) -> Result<Self, Failure> {
        Ok(match content {
            Content::Lead(outgoing) => Self::of_lead(outgoing, outgoing.lead()?, locale, wording),
            Content::Alerts(alerts) => Self::of_alerts(alerts, locale),
        })
    }

    fn of_alerts(alerts: &[Alert], locale: &Locale) -> Self {
        let language = locale.language;
        let title = match alerts {
            [first, ..] if first.preface.is_some() => language.word("plain-title"),
            [only] => {
                let heading = phrase!(
                    "problem-heading",
                    kind = only.kind.title(),
                    subject = only.about.clone()
                );
                phrase!("alert", problem = heading).word(locale)
            }
            _ => language.say("alerts", &[("count", alerts.len().into())]),
        };
        let mut fields = Rows::new();
        for alert in alerts {
            let preface = alert.preface.as_ref().map(|preface| preface.word(locale));
            fields.extend(preface.map(|preface| (language.word("plain-in-short"), preface)));
            fields.push((alert.about.word(locale), alert.message.clone()));
        }
        let time = |alert: &Alert| (language.word("time"), locale.time_with_zone(alert.at));
        Self {
            heading: title.clone(),
            title,
            fields,
            details: alerts.last().map(time).into_iter().collect(),
            link: alerts.first().and_then(|alert| alert.url.clone()),
            link_label: language.word("open-in-console"),
        }
    }

    fn of_lead(outgoing: &OutgoingLead, lead: &Lead, locale: &Locale, wording: &Wording) -> Self {
        let form = outgoing.form_title();
        let language = locale.language;
        let contact = Contact::find(lead);
        let (what, who) = match lead.meta_text("tab") {
            Some("callback") => (language.word("callback"), contact.phone),
            _ => (language.word("new-lead"), contact.name),
        };
        let heading = format!("{what} ({form})");
        let title = who.map_or_else(
            || heading.clone(),
            |who| format!("{what}: {} ({form})", one_line(&who, 80)),
        );
        let details = [
            (language.word("form"), Some(form)),
            (
                language.word("time"),
                Some(locale.time_with_zone(lead.submitted_at())),
            ),
            (
                language.word("page"),
                lead.meta_text("form-url").map(wording.page),
            ),
            (
                language.word("source"),
                Some(one_line(&source_of(lead, language), 200)),
            ),
            (
                language.word("added-lead"),
                lead.is_added.then(|| language.word("yes")),
            ),
            ("ID".to_owned(), Some(lead.id.clone())),
        ];
        Self {
            title,
            heading,
            fields: lead
                .fields
                .iter()
                .filter_map(|(name, value)| {
                    let value = (wording.value)(value, language)?;
                    Some((one_line(outgoing.label(name), 200), value))
                })
                .collect(),
            details: details
                .into_iter()
                .filter_map(|(label, value)| Some((label, value?)))
                .collect(),
            link: lead.link(),
            link_label: language.word("open-in-panel"),
        }
    }

    /// Returns the text without the link, with each value cut to `value_limit` characters.
    pub fn text(&self, value_limit: usize) -> String {
        format!("{}\n\n{}", self.title, self.rows(value_limit))
    }

    /// Returns the fields, and below them the details.
    pub fn rows(&self, value_limit: usize) -> String {
        let lines = |rows: &Rows| {
            // A value's later lines are indented, so that they cannot pose as fields.
            let line = |(label, value): &(String, String)| {
                format!(
                    "{label}: {}\n",
                    cut(value, value_limit)
                        .lines()
                        .collect::<Vec<_>>()
                        .join("\n  ")
                )
            };
            rows.iter().map(line).collect::<String>()
        };
        format!(
            "{}\n{}",
            lines(&self.fields),
            lines(&self.details).trim_end()
        )
    }
}

/// Names the lead's source, with its campaign if there is one.
pub fn source_of(lead: &Lead, language: Language) -> String {
    let source = Source::of(lead);
    let name = source
        .name
        .clone()
        .unwrap_or_else(|| language.word(source.nameless()));
    source
        .campaign()
        .map_or_else(|| name.clone(), |campaign| format!("{name} ({campaign})"))
}

/// Passes the summary through `render`, within `limit` UTF-16 units. The longest values are cut
/// first, so a phone number survives the essay before it.
pub fn fit(summary: &Summary, limit: usize, render: impl Fn(&str) -> String) -> String {
    const SHORTEST_VALUE: usize = 40;
    let value_limit = largest(SHORTEST_VALUE, limit, |n| {
        utf16_len(&render(&summary.text(n))) <= limit
    });
    fit_text(&summary.text(value_limit), limit, render)
}
