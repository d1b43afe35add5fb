//! A lead or an alert as people read it, for e-mail, chats and CRM notes.

use serde::Serialize;
use serde_json::Value;

use super::{Content, Failure};
use crate::config::{Language, Locale};
use crate::lead::contact::Contact;
use crate::lead::{Lead, as_text};

struct Words {
    new_lead: &'static str,
    callback: &'static str,
    alert: &'static str,
    form: &'static str,
    time: &'static str,
    page: &'static str,
    open: &'static str,
    yes: &'static str,
    no: &'static str,
}

const ENGLISH: Words = Words {
    new_lead: "New lead",
    callback: "Callback request",
    alert: "Alert",
    form: "Form",
    time: "Time",
    page: "Page",
    open: "Open in OctaForms",
    yes: "yes",
    no: "no",
};

const POLISH: Words = Words {
    new_lead: "Nowe zgłoszenie",
    callback: "Prośba o oddzwonienie",
    alert: "Alarm",
    form: "Formularz",
    time: "Czas",
    page: "Strona",
    open: "Otwórz w OctaForms",
    yes: "tak",
    no: "nie",
};

type Rows = Vec<(String, String)>;

/// All of it is plain text; each destination escapes it in its own way.
#[derive(Serialize)]
pub struct Summary {
    pub title: String,
    /// A title with no word of the visitor's.
    pub heading: String,
    pub fields: Rows,
    pub details: Rows,
    pub link: Option<String>,
    pub link_label: &'static str,
}

impl Summary {
    pub fn of(content: &Content, locale: &Locale) -> Result<Self, Failure> {
        let words = match locale.language {
            Language::English => &ENGLISH,
            Language::Polish => &POLISH,
        };
        Ok(match content {
            Content::Lead(letter) => Self::of_lead(letter.lead()?, locale, words),
            Content::Alert(alert) => {
                let title = format!(
                    "{}: {} ({})",
                    words.alert,
                    alert.kind.as_str().replace('_', " "),
                    alert.subject
                );
                let fields = vec![(alert.subject.clone(), alert.message.clone())];
                let details = vec![(words.time.into(), locale.time(alert.at))];
                Self {
                    heading: title.clone(),
                    title,
                    fields,
                    details,
                    link: None,
                    link_label: words.open,
                }
            }
        })
    }

    fn of_lead(lead: &Lead, locale: &Locale, words: &Words) -> Self {
        let contact = Contact::find(lead);
        let (what, who) = match lead.meta_text("tab") {
            Some("callback") => (words.callback, contact.phone),
            _ => (words.new_lead, contact.name),
        };
        let heading = format!("{what} ({})", lead.form);
        let title = who.map_or_else(
            || heading.clone(),
            |who| format!("{what}: {} ({})", one_line(&who, 80), lead.form),
        );
        let details = [
            (words.form, Some(lead.form.to_string())),
            (
                words.time,
                Some(locale.time(lead.created.unwrap_or(lead.received_at))),
            ),
            (words.page, lead.meta_text("form-url").map(str::to_owned)),
            ("ID", Some(lead.id.clone())),
        ];
        Self {
            title,
            heading,
            fields: lead
                .fields
                .iter()
                .map(|(name, value)| (one_line(name, 200), spell(value, words)))
                .collect(),
            details: details
                .into_iter()
                .filter_map(|(label, value)| Some((label.to_owned(), value?)))
                .collect(),
            link: lead.link(),
            link_label: words.open,
        }
    }

    /// Without the link, and with each value cut to `value_limit` characters.
    pub fn text(&self, value_limit: usize) -> String {
        let lines = |rows: &Rows| {
            // Indented, a line inside a value cannot pose as a field.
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
            "{}\n\n{}\n{}",
            self.title,
            lines(&self.fields),
            lines(&self.details).trim_end()
        )
    }

    pub fn whole_text(&self) -> String {
        let link = self
            .link
            .as_ref()
            .map(|link| format!("\n\n{}: {link}", self.link_label));
        self.text(usize::MAX) + &link.unwrap_or_default()
    }
}

fn spell(value: &Value, words: &Words) -> String {
    let mut text = String::new();
    spell_into(&mut text, value, words);
    text.replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{fffd}")
}

/// Into one text, so that a deep value is not copied once for each level.
fn spell_into(text: &mut String, value: &Value, words: &Words) {
    let separator = |index| if index == 0 { "" } else { ", " };
    match value {
        Value::Bool(checked) => text.push_str(if *checked { words.yes } else { words.no }),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                text.push_str(separator(index));
                spell_into(text, item, words);
            }
        }
        Value::Object(members) => {
            for (index, (name, item)) in members.iter().enumerate() {
                text.extend([separator(index), name, ": "]);
                spell_into(text, item, words);
            }
        }
        other => text.push_str(&as_text(other)),
    }
}

pub fn cut(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn one_line(text: &str, limit: usize) -> String {
    let words = text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty());
    cut(&words.collect::<Vec<_>>().join(" "), limit)
}

/// The summary through `render`, within `limit` UTF-16 units. The longest values give way first,
/// so a phone number survives the essay before it.
pub fn fit(summary: &Summary, limit: usize, render: impl Fn(&str) -> String) -> String {
    const SHORTEST_VALUE: usize = 40;
    let value_limit = largest(SHORTEST_VALUE, limit, |n| {
        utf16_len(&render(&summary.text(n))) <= limit
    });
    fit_text(&summary.text(value_limit), limit, render)
}

pub fn fit_text(text: &str, limit: usize, render: impl Fn(&str) -> String) -> String {
    render(&cut(
        text,
        largest(0, limit, |n| utf16_len(&render(&cut(text, n))) <= limit),
    ))
}

/// The greatest number in the range that fits, or else its start.
fn largest(mut low: usize, mut high: usize, fits: impl Fn(usize) -> bool) -> usize {
    if fits(high) {
        return high;
    }
    while high.saturating_sub(low) > 1 {
        let middle = low.midpoint(high);
        if fits(middle) {
            low = middle
        } else {
            high = middle
        }
    }
    low
}

pub fn utf16_len(text: &str) -> usize {
    text.encode_utf16().count()
}

pub fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
