//! Whatever a visitor types, their contact is fit for a header, and erasure finds their lead by it.

#![no_main]

use jiff::Timestamp;
use octaforms_receiver::lead::Lead;
use octaforms_receiver::lead::contact::Contact;
use octaforms_receiver::lead::person::Person;
use octaforms_receiver::lead::search::{Haystack, needles};
use octaforms_receiver::name::Name;
use serde_json::{Map, Value, json};

// The input is `name=value|name=value`.
libfuzzer_sys::fuzz_target!(|typed: &str| {
    let pairs = typed.split('|').filter_map(|field| field.split_once('='));
    let fields: Map<String, Value> = pairs
        .map(|(name, value)| (name.into(), value.into()))
        .collect();
    let body = json!({"id": "1", "fields": fields}).to_string();
    let lead = Lead::parse(Name::new("contact"), Timestamp::UNIX_EPOCH, body.as_bytes()).unwrap();

    let contact = Contact::find(&lead).usable();
    for text in contact.email.iter().chain(&contact.phone) {
        assert!(!text.contains(|c: char| c.is_whitespace() || c.is_control()));
    }
    let haystack = Haystack::of(&lead);
    for person in Person::all_of(&lead) {
        assert!(person.owns(&lead) && haystack.has(&person.needle()));
    }
    Person::parse(typed);
    needles(typed);
});
