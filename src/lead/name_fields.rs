//! Which of a lead's fields hold its sender's name, read by the words of their keys.

use super::field::Field;

/// These words say nothing of whose name it is.
const FILLERS: &[&str] = &[
    "your", "twoje", "twoj", "podaj", "wpisz", "i", "and", "oraz", "field", "fields", "form",
    "input", "text", "txt", "user", "required",
];
/// The beginnings of words for the one who writes.
const SENDER: &[&str] = &[
    "contact", "kontakt", "customer", "client", "klient", "from", "sender", "nadawc", "full",
    "osob", "person", "billing", "guest", "author", "visitor", "zglasz", "zamawia", "parent",
    "rodzic", "opiekun",
];
/// These have first names too.
const NO_SENDER: &[&str] = &["dziec", "child", "psa", "kota", "pupil", "zwierz", "pet"];

#[derive(Clone, Copy, PartialEq)]
enum Part {
    First,
    Last,
    Whole,
}

/// The surest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Whose {
    Senders,
    /// A bare `name`, which some forms use for a subject.
    Unsaid,
    /// A person's, among words that we do not know.
    Somebodys,
}

/// The parts are there only where the form asked for them.
#[derive(Default)]
pub struct TypedName {
    pub whole: Option<String>,
    pub first: Option<String>,
    pub last: Option<String>,
}

pub fn find(fields: &[Field<'_>]) -> TypedName {
    let read = |field: &'_ Field<'_>| Some((read_key(field)?, field.text.to_owned()));
    let mut found: Vec<((Part, Whose), String)> = fields.iter().filter_map(read).collect();
    if found
        .iter()
        .any(|((_, whose), _)| *whose < Whose::Somebodys)
    {
        found.retain(|((_, whose), _)| *whose < Whose::Somebodys);
    }
    found.sort_by_key(|((_, whose), _)| *whose);
    let best = |wanted| found.iter().find(|((part, _), _)| *part == wanted);
    let text = |part| best(part).map(|(_, text)| text.clone());

    if let Some(last) = text(Part::Last) {
        let first = text(Part::First).or(text(Part::Whole));
        let first = first.map(|first| without_surname(&first, &last).to_owned());
        let first = first.filter(|first| !first.is_empty());
        let whole = first.as_ref().map(|first| format!("{first} {last}"));
        return TypedName {
            whole: whole.or(Some(last.clone())),
            first,
            last: Some(last),
        };
    }
    let first = text(Part::First);
    let whole = best(Part::Whole).filter(|((_, whose), whole)| {
        *whose == Whose::Senders || first.as_ref().is_none_or(|first| whole.contains(first))
    });
    match whole {
        Some((_, whole)) => TypedName {
            whole: Some(whole.clone()),
            ..TypedName::default()
        },
        None => TypedName {
            whole: first.clone(),
            first,
            last: None,
        },
    }
}

fn without_surname<'a>(name: &'a str, surname: &str) -> &'a str {
    let rest = name.strip_suffix(surname);
    rest.filter(|rest| rest.is_empty() || rest.ends_with(' '))
        .map_or(name, str::trim_end)
}

fn read_key(field: &Field<'_>) -> Option<(Part, Whose)> {
    if field.is_in_a_thing || field.has_word(NO_SENDER) || field.squashed() == "formname" {
        return None;
    }
    let (mut is_first, mut is_last, mut is_name) = (false, false, false);
    let (mut is_senders, mut has_unknown) = (false, false);
    for word in field.words() {
        let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let stem = word.strip_suffix("names").or(word.strip_suffix("name"));
        is_name |= stem.is_some();
        match stem.unwrap_or(word) {
            "f" if stem.is_some() => is_first = true,
            "l" | "sur" if stem.is_some() => is_last = true,
            "first" | "given" | "fore" => is_first = true,
            "last" | "family" => is_last = true,
            "imie" | "imiona" => (is_first, is_name) = (true, true),
            word if word.contains("nazwisko") => {
                (is_last, is_name) = (true, true);
                is_first |= word.contains("imie");
            }
            word if word.is_empty() || FILLERS.contains(&word) => {}
            word if SENDER.iter().any(|sender| word.starts_with(sender)) => is_senders = true,
            _ => has_unknown = true,
        }
    }
    let is_contact_person = field.has_word(&["osoba", "person"])
        && field.has_word(&["kontakt", "contact"])
        && !field.is_named_for_mail()
        && !field.is_named_for_a_phone();
    let part = match (is_first, is_last) {
        (true, false) => Part::First,
        (false, true) => Part::Last,
        (true, true) => Part::Whole,
        (false, false) if is_contact_person => return Some((Part::Whole, Whose::Senders)),
        // Any other word before `name` is a company, a product, a file or the like.
        (false, false) if !is_name || has_unknown => return None,
        (false, false) if is_senders => return Some((Part::Whole, Whose::Senders)),
        (false, false) => return Some((Part::Whole, Whose::Unsaid)),
    };
    // `first_contact` and `last_page` are no names.
    let ends_with_part = |word: &String| word == "first" || word == "last";
    if !is_name && (has_unknown || !field.words().last().is_some_and(ends_with_part)) {
        return None;
    }
    let whose = if has_unknown {
        Whose::Somebodys
    } else {
        Whose::Senders
    };
    Some((part, whose))
}
