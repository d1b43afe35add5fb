//! The URL of an `http` destination, whose path and query may depend on the lead.

use anyhow::Result;
use secrecy::ExposeSecret;
use url::Url;

use crate::config::{A_URL, Section, parse_url};
use crate::destination::{Failure, Message};
use crate::template::{Template, VALUE_PREFIX, looks_like_one};
use crate::words::phrase;

pub enum Address {
    Fixed(Url),
    Templated {
        /// The URL up to its path is fixed, so that no value can reach the host.
        origin: String,
        rest: Box<Template>,
    },
}

impl Address {
    /// Reads `url`, which counts as a credential, and ends the section.
    pub fn read(section: &mut Section) -> Result<Self> {
        let url = section.secret("url")?;
        let url = section.finish_with(url, "url", A_URL)?;
        let url = url.expose_secret();
        let host_starts = url.find("://").map_or(0, |at| at + 3);
        let path_starts = url[host_starts..]
            .find(['/', '?'])
            .map_or(url.len(), |at| host_starts + at);
        let (origin, rest) = url.split_at(path_starts);
        if looks_like_one(origin) {
            return Err(section.error("url", phrase!("setting-templated-host")));
        }
        let is_no_url = || section.must_be("url", A_URL);
        if !looks_like_one(rest) {
            return parse_url(url).map(Self::Fixed).ok_or_else(is_no_url);
        }
        parse_url(origin).ok_or_else(is_no_url)?;
        let rest = Box::new(section.compile("url", rest)?.for_a_url());
        Ok(Self::Templated {
            origin: origin.to_owned(),
            rest,
        })
    }

    /// The result may hold personal data, and must not reach a log.
    pub fn of(&self, message: &Message) -> Result<Url, Failure> {
        let (origin, rest) = match self {
            Self::Fixed(url) => return Ok(url.clone()),
            Self::Templated { origin, rest } => {
                (origin, rest.render(message.outgoing()?.variables()?)?)
            }
        };
        let path = rest.split(['?', '#']).next().unwrap_or_default();
        for segment in path
            .split('/')
            .filter(|segment| segment.contains(VALUE_PREFIX))
        {
            if matches!(segment.replace(VALUE_PREFIX, "").as_str(), "" | "." | "..") {
                let summary = phrase!("url-bad-segment");
                return Err(Failure::permanent(summary));
            }
        }
        let url = parse_url(&format!("{origin}{}", rest.replace(VALUE_PREFIX, "")));
        url.ok_or_else(|| Failure::permanent(phrase!("url-invalid-for-lead")))
    }
}
