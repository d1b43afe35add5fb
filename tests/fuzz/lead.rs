//! No body panics, a lead reads back the same, and erasure can find whoever owns it.

#![no_main]

use jiff::Timestamp;
use octaforms_receiver::lead::person::Person;
use octaforms_receiver::lead::search::{Haystack, needles};
use octaforms_receiver::lead::source::Source;
use octaforms_receiver::lead::{Lead, peek_id};
use octaforms_receiver::name::Name;

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let parse = |body: &[u8]| Lead::parse(Name::new("contact"), Timestamp::UNIX_EPOCH, body);
    let Ok(lead) = parse(body) else { return };
    assert_eq!(peek_id(body).as_ref(), Some(&lead.id));

    let written = serde_json::to_vec(&lead).unwrap();
    assert_eq!(
        serde_json::to_vec(&parse(&written).unwrap()).unwrap(),
        written
    );

    lead.link();
    Source::of(&lead);
    let haystack = Haystack::of(&lead);
    for person in Person::all_of(&lead) {
        assert!(person.owns(&lead) && haystack.has(&person.needle()));
    }
    needles(&lead.id);
});
