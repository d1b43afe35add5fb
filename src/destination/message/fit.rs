//! Making text fit where a service limits its length or reads markup in it.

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

pub fn fit_text(text: &str, limit: usize, render: impl Fn(&str) -> String) -> String {
    render(&cut(
        text,
        largest(0, limit, |n| utf16_len(&render(&cut(text, n))) <= limit),
    ))
}

/// Returns the greatest number in the range that fits, or else the range's start.
pub fn largest(mut low: usize, mut high: usize, fits: impl Fn(usize) -> bool) -> usize {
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
