//! What a mail says, as text and as HTML in the frame of its client.

use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use serde::Serialize;

use super::draft::{cannot_build, visitor_of};
use crate::config::Client;
use crate::destination::Failure;
use crate::destination::message::summary::Summary;
use crate::lead::Lead;
use crate::lead::address::mailto;
use crate::lead::contact::Contact;
use crate::template::html;
use crate::words::Language;

const USUAL_COLOUR: &str = "#2452c9";

pub struct Body {
    pub text: String,
    pub html: Option<String>,
}

/// A way to answer the visitor.
#[derive(Serialize)]
pub struct Action {
    label: String,
    link: String,
}

#[derive(Serialize)]
pub struct Frame {
    language: &'static str,
    title: Option<String>,
    logo: Option<String>,
    colour: String,
    text_on_colour: &'static str,
    footer: Option<String>,
}

impl Action {
    /// Only a number and an address that are valid become links.
    pub fn all_for(lead: &Lead, language: Language) -> Vec<Self> {
        let call = Contact::find(lead).phone_e164().map(|phone| Self {
            label: language.word("mail-call"),
            link: format!("tel:{phone}"),
        });
        let reply = visitor_of(lead).map(|address| Self {
            label: language.word("mail-reply"),
            link: mailto(address.as_ref()),
        });
        call.into_iter().chain(reply).collect()
    }
}

impl Frame {
    pub fn new(client: Option<&Client>, language: Language) -> Self {
        let colour = client.and_then(|client| client.colour.as_deref());
        let colour = colour.unwrap_or(USUAL_COLOUR);
        Self {
            language: language.code(),
            title: client.map(|client| client.title.clone()),
            logo: client.and_then(|client| Some(client.logo.as_ref()?.to_string())),
            colour: colour.to_owned(),
            text_on_colour: text_on(colour),
            footer: client.and_then(|client| client.footer.clone()),
        }
    }

    pub fn around_text(&self, text: String) -> Result<Body, Failure> {
        let html = html::escape(&text);
        self.around(text, &html)
    }

    pub fn around_summary(
        &self,
        summary: &Summary,
        intro: Option<&str>,
        actions: &[Action],
    ) -> Result<Body, Failure> {
        let values = context! {
            frame => Serde(self),
            summary => Serde(summary),
            intro => intro,
            actions => Serde(actions),
        };
        let html = render(include_str!("lead.html"), values)?;
        let line = |action: &Action| format!("{}: {}", action.label, action.link);
        let links = actions.iter().map(line).collect::<Vec<_>>().join("\n");
        let rows = summary.rows(usize::MAX);
        let link = summary.link.as_ref();
        let link = link.map(|link| format!("{}: {link}", summary.link_label));
        let paragraphs = [
            &summary.title,
            &links,
            intro.unwrap_or_default(),
            rows.trim_start(),
            &link.unwrap_or_default(),
        ];
        let paragraphs: Vec<&str> = paragraphs.into_iter().filter(|p| !p.is_empty()).collect();
        self.around(paragraphs.join("\n\n"), &html)
    }

    /// `html` is markup, and goes in as it is.
    pub fn around(&self, mut text: String, html: &str) -> Result<Body, Failure> {
        let content = Value::from_safe_string(html.to_owned());
        let values = context! { frame => Serde(self), content => content };
        if let Some(footer) = &self.footer {
            text += &format!("\n\n-- \n{footer}");
        }
        Ok(Body {
            text,
            html: Some(render(include_str!("frame.html"), values)?),
        })
    }
}

fn render(source: &str, values: Value) -> Result<String, Failure> {
    let mut engine = Environment::new();
    engine.set_formatter(|out, _, value| html::print(out, value));
    engine.render_str(source, values).map_err(cannot_build)
}

/// Picks black or white, whichever contrasts more by WCAG 2. The ratio is never under 4.5.
fn text_on(colour: &str) -> &'static str {
    let number = u32::from_str_radix(colour.trim_start_matches('#'), 16);
    let [_, channels @ ..] = number.unwrap_or_default().to_be_bytes();
    let [red, green, blue] = channels.map(|channel| match f64::from(channel) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    });
    let luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    let against_black = (luminance + 0.05) / 0.05;
    let against_white = 1.05 / (luminance + 0.05);
    if against_black > against_white {
        "#000000"
    } else {
        "#ffffff"
    }
}
