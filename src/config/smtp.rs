//! `[smtp]`, shared by all `email` destinations.

use std::net::IpAddr;

use anyhow::Result;
use lettre::message::Mailbox;
use secrecy::ExposeSecret;
use url::Url;

use super::section::Section;

pub const MAILBOX: &str =
    "an address such as \"forms@example.com\" or \"Forms <forms@example.com>\"";

pub struct Smtp {
    pub url: Url,
    pub from: Option<Mailbox>,
}

pub(super) fn read(mut section: Section) -> Result<Option<Smtp>> {
    if section.keys().is_empty() {
        return Ok(None);
    }
    let expected = "\"smtps://user:password@host\", \"smtp://user:password@host?tls=required\" or \
                    \"smtp://relay\", with any of / ? # % in the password percent-encoded";
    let url = section.secret("url")?;
    let from = section.parsed("from", MAILBOX, |text| text.parse().ok())?;
    let url = Url::parse(section.finish_with(url, "url", expected)?.expose_secret()).ok();
    let Some(url) = url.filter(Url::has_host) else {
        return Err(section.error("url", format!("must be {expected}")));
    };
    let encrypted = match (url.scheme(), url.query()) {
        ("smtps", None | Some("tls=required")) | ("smtp", Some("tls=required")) => true,
        ("smtp", None) => false,
        _ => return Err(section.error("url", format!("must be {expected}"))),
    };
    if !encrypted && url.password().is_some() && !is_loopback(&url) {
        let remedy = "use smtps:// (TLS, port 465) or add ?tls=required (STARTTLS, port 587)";
        return Err(section.error(
            "url",
            format!("would send its password in clear text; {remedy}"),
        ));
    }
    Ok(Some(Smtp { url, from }))
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
