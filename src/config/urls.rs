//! Which URLs a setting may have, and whether they lead off this machine.

use std::net::IpAddr;

use url::Url;

use crate::words::{Phrase, phrase};

pub const A_URL: Phrase = phrase!("a-url");

pub fn parse_url(text: &str) -> Option<Url> {
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub fn is_this_machine(url: &Url) -> bool {
    url.host_str().is_some_and(is_loopback)
}

/// Whether what is sent to `url` would leave this machine in clear text.
pub fn is_exposed(url: &Url) -> bool {
    url.scheme() == "http" && !is_this_machine(url)
}

pub(super) fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|ip| ip.is_loopback())
}
