//! What the chat services share: a text of limited length, with a link below it.

use anyhow::Result;

use super::fit::{fit_text, utf16_len};
use super::summary::{Summary, fit};
use crate::config::{Config, Section};
use crate::destination::{Content, Failure};
use crate::template::Template;
use crate::words::Locale;

const MAX_LINK_BYTES: usize = 500;

pub struct Composer {
    template: Option<Template>,
    locale: Locale,
}

pub struct Post {
    pub summary: Summary,
    /// The text has the visitor's words, and is already escaped for the service.
    pub text: String,
    pub link: Option<String>,
}

impl Composer {
    pub fn read(section: &mut Section, config: &Config) -> Result<Self> {
        Ok(Self {
            template: section.template("text")?,
            locale: config.locale.clone(),
        })
    }

    /// Text and link together stay within `limit` UTF-16 units, with a few to spare for joining
    /// them.
    pub fn compose(
        &self,
        content: &Content,
        limit: usize,
        escape: fn(&str) -> String,
    ) -> Result<Post, Failure> {
        let summary = Summary::of(content, &self.locale)?;
        let link = summary
            .link
            .clone()
            .filter(|link| link.len() <= MAX_LINK_BYTES);
        let room = limit - link.as_ref().map_or(0, |link| link.len() + 8);
        let (text, link) = match content.worded_by(self.template.as_ref())? {
            Some(text) if utf16_len(&escape(&text)) <= limit => (escape(&text), None),
            Some(text) => (fit_text(&text, room, escape), link),
            None => (fit(&summary, room, escape), link),
        };
        Ok(Post {
            summary,
            text,
            link,
        })
    }
}
