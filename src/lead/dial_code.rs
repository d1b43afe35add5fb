//! A country's dial code that a form sends apart from the number.

use rlibphonenumber::{PHONE_NUMBER_UTIL, Region};

use super::field::Field;

/// No form has more numbers than this.
const MAX_CODES: usize = 8;
/// Fewer digits could be the end of another number by chance.
const FEWEST_SHARED_DIGITS: usize = 6;

/// Gives each field the code that stands nearest to it, or that its whole twin begins with.
pub fn spread(fields: &mut [Field<'_>]) {
    let given = |(place, field)| Some((place, given_in(field)?));
    let codes = fields.iter().enumerate().filter_map(given).take(MAX_CODES);
    let codes: Vec<(usize, String)> = codes.collect();
    let is_whole = |field: &&Field<'_>| field.text.starts_with('+') && field.is_named_for_a_phone();
    let whole = fields.iter().filter(is_whole).take(MAX_CODES);
    let whole: Vec<String> = whole.map(|field| digits_of(field.text)).collect();
    let owners = Vec::from_iter(
        codes
            .iter()
            .map(|code| fields[code.0].is_about_someone_else),
    );

    for (place, field) in fields.iter_mut().enumerate() {
        let own = codes.iter().zip(&owners);
        let own = own.filter(|(_, is_anothers)| **is_anothers == field.is_about_someone_else);
        let nearest = own.min_by_key(|((at, _), _)| at.abs_diff(place));
        field.dial_code = from_twin(field, &whole).or(nearest.map(|((_, code), _)| code.clone()));
    }
}

/// Some forms send the number twice: as it was typed, and whole.
fn from_twin(field: &Field<'_>, whole: &[String]) -> Option<String> {
    if whole.is_empty() || !field.is_named_for_a_phone() {
        return None;
    }
    let digits = digits_of(field.text);
    let national = Some(digits.trim_start_matches('0'));
    let national = national.filter(|digits| digits.len() >= FEWEST_SHARED_DIGITS)?;
    let mut codes = whole.iter().filter_map(|it| it.strip_suffix(national));
    // Italy's zero is in both.
    let without_zero = |code: &str| {
        code.strip_prefix("390")
            .map_or(code.into(), |_| "39".into())
    };
    codes
        .find(|code| (1..=3).contains(&code.len()))
        .map(without_zero)
}

fn given_in(field: &Field<'_>) -> Option<String> {
    let is_country = field.has_word(&["countr", "kraj"]);
    let is_code = field.has_word(&["code", "kod"]);
    let is_of_phone = field.has_word(&["dial", "calling"])
        || ((is_country || is_code) && field.is_named_for_a_phone());
    let is_area_code_too = field.has_word(&["kierunk", "area"]);
    let is_named = is_of_phone
        || is_area_code_too
        || field.has_word(&["prefi"])
        || (is_country && (is_code || field.text.contains('+')));
    if !is_named {
        return None;
    }
    let digits = digits_of(field.text);
    let code = digits.strip_prefix("00").unwrap_or(&digits);
    if code.is_empty() && is_of_phone {
        let region = Region::from_code(&field.text.to_uppercase()).ok()?;
        let code = PHONE_NUMBER_UTIL.get_country_code_for_region(region)?;
        return Some(code.to_string());
    }
    // `22` is Warsaw, and `34` is Częstochowa as well as Spain.
    let is_marked = field.text.contains('+') || code != digits;
    let is_clear = is_marked || !is_area_code_too;
    // `+1 268` is Antigua, whose numbers are typed without its 268.
    let is_code = (1..=3).contains(&code.len()) || (code.len() == 4 && code.starts_with('1'));
    (is_clear && is_code && !code.starts_with('0')).then(|| code.to_owned())
}

fn digits_of(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}
