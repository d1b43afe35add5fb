//! No line in the spool panics, a record reads back the same, and a damaged one is never misread.

#![no_main]

use octaforms_receiver::spool::record::Record;
use sha2::{Digest, Sha256};

libfuzzer_sys::fuzz_target!(|json: &[u8]| {
    Record::from_line(json);

    // The fuzzer cannot guess a checksum, so it is given the right one.
    let checksum = hex::encode(&Sha256::digest(json)[..8]);
    let Some(record) = Record::from_line(&[checksum.as_bytes(), b" ", json].concat()) else {
        return;
    };
    let mut line = record.to_line().unwrap().into_bytes();
    assert_eq!(line.iter().filter(|byte| **byte == b'\n').count(), 1);
    assert_eq!(Record::from_line(&line).as_ref(), Some(&record));

    let spot = json.iter().map(|byte| usize::from(*byte)).sum::<usize>() % line.len();
    line[spot] ^= 1 << (json.len() % 8);
    assert!(Record::from_line(&line).is_none_or(|damaged| damaged == record));
});
