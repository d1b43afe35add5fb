//! Words for someone who has the console and no shell: titles for names, and buttons for commands.

use std::borrow::Cow;

use crate::config::Config;
use crate::config::TitlesOnly;
use crate::problem::Titles;
use crate::support::name::Name;
use crate::words::{Language, Phrase};

/// A message that names a command has a twin in `remedies.ftl`.
pub fn message_id(id: &str) -> Cow<'_, str> {
    let twin = format!("console-{id}");
    if Language::English.has(&twin) {
        return twin.into();
    }
    id.into()
}

pub fn word(phrase: &Phrase, config: &Config) -> String {
    adapted(phrase, config).word(&config.locale)
}

fn adapted(phrase: &Phrase, config: &Config) -> Phrase {
    let Phrase::Message(id, arguments) = phrase else {
        return phrase.clone();
    };
    let mut all = Vec::new();
    for (name, argument) in arguments {
        all.push((name.clone(), adapted(argument, config)));
        if let ("signer", Phrase::Verbatim(form)) = (&**name, argument) {
            let title = TitlesOnly(config).of_form(&Name::new(form), &[]);
            all.push(("title".into(), Phrase::Verbatim(title)));
        }
    }
    Phrase::Message(message_id(id).into_owned().into(), all)
}
