//! No header panics or passes without the secret, and a kept one reads back the same.

#![no_main]

use jiff::Timestamp;
use octaforms_receiver::signature::{Match, Signature};

libfuzzer_sys::fuzz_target!(|header: &[u8]| {
    let Some(signature) = Signature::parse(header.split(|byte| *byte == b'\n')) else {
        return;
    };
    for now in [Timestamp::MIN, Timestamp::UNIX_EPOCH, Timestamp::MAX] {
        signature.is_fresh(now, std::time::Duration::from_secs(300));
    }
    assert_eq!(
        signature.matches(&["a secret that no seed was signed with".into()], b"{}"),
        Match::Mismatch
    );
    if signature.is_well_formed() {
        assert_eq!(
            Signature::parse([signature.to_string().as_bytes()]),
            Some(signature)
        );
    }
});
