//! No page address or referrer panics, and a source or a parameter is never blank.

#![no_main]

use jiff::Timestamp;
use octaforms_receiver::lead::Lead;
use octaforms_receiver::lead::source::Source;
use octaforms_receiver::name::Name;
use serde_json::json;

// The input is `page|referrer`.
libfuzzer_sys::fuzz_target!(|addresses: &str| {
    let (page, referrer) = addresses.split_once('|').unwrap_or((addresses, ""));
    let body = json!({"id": "1", "meta": {"form-url": page, "referrer": referrer}}).to_string();
    let lead = Lead::parse(Name::new("contact"), Timestamp::UNIX_EPOCH, body.as_bytes()).unwrap();

    let source = Source::of(&lead);
    for text in Source::keys().filter_map(|key| source.get(key)) {
        assert!(!text.trim().is_empty());
    }
});
