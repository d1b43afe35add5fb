//! Wording for people, from a catalogue for each language.

mod error;
mod phrase;

use std::sync::LazyLock;
use std::time::Duration;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Serialize, Serializer};

pub use self::error::{Explain, StoreFault};
pub use self::phrase::Phrase;
pub(crate) use self::phrase::phrase;

type Catalogue = FluentBundle<FluentResource>;

macro_rules! catalogue {
    ($code:literal) => {
        concat!(
            include_str!(concat!($code, "/common.ftl")),
            include_str!(concat!($code, "/messages.ftl")),
            include_str!(concat!($code, "/problems.ftl")),
            include_str!(concat!($code, "/remedies.ftl")),
            include_str!(concat!($code, "/overview.ftl")),
            include_str!(concat!($code, "/refusals.ftl")),
            include_str!(concat!($code, "/deliveries.ftl")),
            include_str!(concat!($code, "/attempts.ftl")),
            include_str!(concat!($code, "/errors.ftl")),
            include_str!(concat!($code, "/copies.ftl")),
            include_str!(concat!($code, "/console.ftl")),
            include_str!(concat!($code, "/decisions.ftl")),
            include_str!(concat!($code, "/reports.ftl")),
        )
    };
}

const ENGLISH: &str = catalogue!("en");
const POLISH: &str = catalogue!("pl");

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    English,
    Polish,
}

#[derive(Clone)]
pub struct Locale {
    pub timezone: TimeZone,
    pub language: Language,
}

impl Locale {
    /// English, in UTC.
    pub const PLAIN: Self = Self {
        timezone: TimeZone::UTC,
        language: Language::English,
    };

    pub fn time(&self, time: Timestamp) -> String {
        let local = self.timezone.to_datetime(time);
        local.strftime("%Y-%m-%d %H:%M:%S").to_string()
    }

    /// For a sentence, which may be read anywhere.
    pub fn time_with_zone(&self, time: Timestamp) -> String {
        let local = time.to_zoned_datetime(self.timezone.clone());
        local.strftime("%Y-%m-%d %H:%M:%S %Z").to_string()
    }

    /// For the commands and the log.
    pub fn in_english(&self) -> Self {
        Self {
            timezone: self.timezone.clone(),
            language: Language::English,
        }
    }
}

impl Language {
    pub fn code(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Polish => "pl",
        }
    }

    fn catalogue(self) -> &'static Catalogue {
        static IN_ENGLISH: LazyLock<Catalogue> = LazyLock::new(|| load("en", ENGLISH));
        static IN_POLISH: LazyLock<Catalogue> = LazyLock::new(|| load("pl", POLISH));
        match self {
            Self::English => &IN_ENGLISH,
            Self::Polish => &IN_POLISH,
        }
    }

    pub fn has(self, id: &str) -> bool {
        self.catalogue().has_message(id)
    }

    pub fn word(self, id: &str) -> String {
        self.say(id, &[])
    }

    /// An id that the catalogue lacks is shown as it is.
    pub fn say(self, id: &str, arguments: &[(&str, FluentValue<'_>)]) -> String {
        self.find(id, arguments).unwrap_or_else(|| id.to_owned())
    }

    fn find(self, id: &str, arguments: &[(&str, FluentValue<'_>)]) -> Option<String> {
        let catalogue = self.catalogue();
        let pattern = catalogue.get_message(id)?.value()?;
        let arguments: FluentArgs<'_> = arguments.iter().cloned().collect();
        let mut unfilled = Vec::new();
        let text = catalogue.format_pattern(pattern, Some(&arguments), &mut unfilled);
        debug_assert!(unfilled.is_empty(), "{id}: {unfilled:?}");
        // In the files a message is wrapped like any prose.
        Some(text.replace('\n', " "))
    }

    /// Rounded down to one unit.
    pub fn span(self, duration: Duration) -> String {
        match duration.as_secs() {
            0 if !duration.is_zero() => format!("{} ms", duration.as_millis()),
            seconds @ ..120 => format!("{seconds} s"),
            seconds @ ..7200 => format!("{} min", seconds / 60),
            seconds @ ..172_800 => self.say("hours", &[("count", (seconds / 3600).into())]),
            seconds => self.say("days", &[("count", (seconds / 86_400).into())]),
        }
    }
}

/// For `serialize_with`: JSON output has a phrase's English text.
pub fn as_english<S: Serializer>(phrase: &Phrase, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(phrase)
}

pub fn as_optional_english<S: Serializer>(
    phrase: &Option<Phrase>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    phrase.as_ref().map(Phrase::to_string).serialize(serializer)
}

/// The tests hold the files to be whole, so errors are passed over here.
fn load(code: &str, source: &str) -> Catalogue {
    let resource =
        FluentResource::try_new(source.to_owned()).unwrap_or_else(|(partial, _)| partial);
    let mut catalogue = Catalogue::new_concurrent(code.parse().into_iter().collect());
    catalogue.set_use_isolating(false);
    catalogue.add_resource_overriding(resource);
    catalogue
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::path::Path;

    use strum::VariantNames;

    use super::*;
    use crate::problem::Kind;
    use crate::problem::Reason;
    use crate::store::State;

    fn ids(source: &str) -> BTreeSet<&str> {
        assert!(FluentResource::try_new(source.to_owned()).is_ok());
        let entries = source
            .lines()
            .filter(|line| line.starts_with(char::is_alphabetic));
        entries
            .map(|line| line.split(' ').next().unwrap())
            .collect()
    }

    /// The text of each file, without its tests.
    pub(super) fn sources() -> Vec<String> {
        let mut paths = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("src")];
        let mut sources = Vec::new();
        while let Some(path) = paths.pop() {
            match std::fs::read_to_string(&path) {
                Ok(text) => sources.push(text.split("#[cfg(test)]").next().unwrap().to_owned()),
                Err(_) => paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path())),
            }
        }
        sources
    }

    #[test]
    fn both_catalogues_have_every_message_that_is_asked_for() {
        let known = ids(ENGLISH);
        assert_eq!(known, ids(POLISH));
        let mut asked: Vec<String> = Vec::new();
        for (prefix, names) in [
            ("kind", Kind::VARIANTS),
            ("cause", Reason::VARIANTS),
            ("state", State::VARIANTS),
        ] {
            asked.extend(names.iter().map(|name| format!("{prefix}-{name}")));
        }
        let source = sources().concat();
        for call in [
            " t(",
            "(t(",
            ".say(",
            ".word(",
            "phrase!(",
            "Notice::new(",
            "PageError::new(",
        ] {
            let arguments = source.split(call).skip(1);
            let literals = arguments.filter_map(|rest| rest.trim_start().strip_prefix('"'));
            asked.extend(literals.map(|rest| rest.split('"').next().unwrap().to_owned()));
        }
        assert!(!source.contains("context(phrase!"), "use `explain`");
        assert!(!source.contains("context(|| phrase!"), "use `explain_with`");
        assert!(asked.len() > 150);
        asked.retain(|id| !id.ends_with('-') && !known.contains(id.as_str()));
        assert_eq!(asked, [""; 0]);
    }

    #[test]
    fn polish_has_its_three_plural_forms() {
        let leads = |count: i64| Language::Polish.say("leads", &[("count", count.into())]);
        assert_eq!(
            [1, 2, 5, 12, 22].map(leads),
            [
                "1 zgłoszenie",
                "2 zgłoszenia",
                "5 zgłoszeń",
                "12 zgłoszeń",
                "22 zgłoszenia"
            ]
        );
    }
}
