//! Something to say, kept as a message's id and its arguments until it is shown.

use std::borrow::Cow;
use std::fmt;
use std::time::Duration;

use fluent_bundle::FluentValue;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Locale;
use crate::support::name::{Name, Placeholder};

/// Takes an id in quotes, then `name = value`s. A name alone is that variable, verbatim. A test
/// holds both catalogues to have each id written so.
macro_rules! phrase {
    ($id:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::words::Phrase::Message(std::borrow::Cow::Borrowed($id), Vec::new())
            $(.with(stringify!($name), $crate::words::phrase!(@value $name $($value)?)))*
    };
    (@value $name:ident) => {
        $crate::words::Phrase::verbatim(&$name)
    };
    (@value $name:ident $value:expr) => {
        $value
    };
}
pub(crate) use phrase;

/// It is displayed in English, for the log and the commands, and can be an error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phrase {
    Message(Cow<'static, str>, Vec<(Cow<'static, str>, Phrase)>),
    /// A name, a path or a code, which is the same in every language.
    Verbatim(String),
    /// Another system's own words.
    Quotation(String),
    Count(i64),
    Span(Duration),
    Time(Timestamp),
}

impl Phrase {
    pub fn message(id: impl Into<Cow<'static, str>>) -> Self {
        Self::Message(id.into(), Vec::new())
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Self>) -> Self {
        if let Self::Message(_, arguments) = &mut self {
            arguments.push((name.into(), value.into()));
        }
        self
    }

    pub fn verbatim(text: impl fmt::Display) -> Self {
        Self::Verbatim(text.to_string())
    }

    pub fn quotation(text: impl fmt::Display) -> Self {
        Self::Quotation(format!("{text:#}"))
    }

    pub fn count(count: impl TryInto<i64>) -> Self {
        Self::Count(count.try_into().unwrap_or(i64::MAX))
    }

    /// Adds a second clause, after a semicolon.
    pub fn and(self, more: Self) -> Self {
        phrase!("two-clauses", first = self, second = more)
    }

    /// Adds the cause, after a colon.
    pub fn because(self, cause: impl Into<Self>) -> Self {
        phrase!("with-cause", what = self, cause = cause)
    }

    /// Changes every text in it that is not ours.
    pub fn edit_texts(&mut self, edit: &impl Fn(&mut String)) {
        match self {
            Self::Message(_, arguments) => {
                for (_, argument) in arguments {
                    argument.edit_texts(edit);
                }
            }
            Self::Verbatim(text) | Self::Quotation(text) => edit(text),
            Self::Count(_) | Self::Span(_) | Self::Time(_) => {}
        }
    }

    pub fn word(&self, locale: &Locale) -> String {
        let language = locale.language;
        match self {
            Self::Message(id, arguments) => {
                let arguments: Vec<(&str, FluentValue<'_>)> = arguments
                    .iter()
                    .map(|(name, argument)| (&**name, argument.as_argument(locale)))
                    .collect();
                language.say(id, &arguments)
            }
            Self::Verbatim(text) => text.clone(),
            Self::Quotation(text) => language.say("quotation", &[("text", text.as_str().into())]),
            Self::Count(count) => count.to_string(),
            Self::Span(duration) => language.span(*duration),
            Self::Time(time) => locale.time_with_zone(*time),
        }
    }

    /// A count stays a number, so that a message can choose its plural.
    fn as_argument(&self, locale: &Locale) -> FluentValue<'static> {
        match self {
            Self::Count(count) => (*count).into(),
            other => other.word(locale).into(),
        }
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.word(&Locale::PLAIN))
    }
}

impl std::error::Error for Phrase {}

impl From<&Name> for Phrase {
    fn from(name: &Name) -> Self {
        match name.placeholder() {
            Some(Placeholder::UnknownForms) => phrase!("unknown-forms"),
            Some(Placeholder::Undecided) => phrase!("undecided"),
            None => Self::verbatim(name),
        }
    }
}

impl From<Duration> for Phrase {
    fn from(duration: Duration) -> Self {
        Self::Span(duration)
    }
}

impl From<Timestamp> for Phrase {
    fn from(time: Timestamp) -> Self {
        Self::Time(time)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use fluent_bundle::FluentResource;

    use crate::words::{ENGLISH, POLISH};

    /// The arguments of each message, with those of the messages that it includes.
    fn arguments(catalogue: &str) -> BTreeMap<&str, BTreeSet<&str>> {
        assert!(FluentResource::try_new(catalogue.to_owned()).is_ok());
        let mut placed: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        let mut id = "";
        for line in catalogue.lines().filter(|line| !line.starts_with('#')) {
            if line.starts_with(char::is_alphabetic) {
                id = line.split(' ').next().unwrap();
                assert!(placed.insert(id, Vec::new()).is_none(), "two {id}");
            }
            for rest in line.split('{').skip(1) {
                let name = rest.trim_start().split([' ', '}']).next().unwrap();
                placed.get_mut(id).unwrap().push(name);
            }
        }
        let of_message = |id| {
            let mut found = BTreeSet::new();
            let mut names: Vec<&str> = vec![id];
            while let Some(name) = names.pop() {
                found.extend(name.strip_prefix('$'));
                names.extend(placed.get(name).into_iter().flatten());
            }
            (id, found)
        };
        placed.keys().copied().map(of_message).collect()
    }

    #[test]
    fn every_message_is_in_polish_with_the_same_arguments() {
        let english = arguments(ENGLISH);
        let polish = arguments(POLISH);
        let ids = english.keys().chain(polish.keys());
        let differing: BTreeSet<_> = ids
            .filter(|id| english.get(*id) != polish.get(*id))
            .collect();
        assert_eq!(differing, BTreeSet::new());
    }

    /// Each call of `opening` in the text, as its id and the rest of it up to its closing bracket.
    fn calls<'a>(text: &'a str, opening: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        text.match_indices(opening).filter_map(move |(at, _)| {
            let call = text[at + opening.len()..].trim_start().strip_prefix('"')?;
            let (id, rest) = call.split_once('"')?;
            let mut depth = 1;
            let end = rest.find(|c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth == 0
            })?;
            Some((id, &rest[..end]))
        })
    }

    #[test]
    fn no_message_in_either_language_leaves_a_placeholder_unfilled() {
        let catalogues = [ENGLISH, POLISH].map(arguments);
        let mut unfilled = BTreeSet::new();
        for source in crate::words::tests::sources() {
            let openings = ["phrase!(", ".word(", " t(", "(t("];
            let calls = Vec::from_iter(openings.iter().flat_map(|it| calls(&source, it)));
            for catalogue in &catalogues {
                for (id, given) in &calls {
                    let words = given.split(|c: char| !c.is_alphanumeric() && c != '_');
                    let words = Vec::from_iter(words);
                    for name in catalogue.get(id).into_iter().flatten() {
                        if !words.contains(name) && !source.contains(&format!(".with(\"{name}\"")) {
                            unfilled.insert(format!("{id}: {name}"));
                        }
                    }
                }
            }
        }
        assert_eq!(unfilled, BTreeSet::new());
    }
}
