//! One probe, and the step at which it failed.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use reqwest::tls::TlsInfo;
use reqwest::{Client, Response, StatusCode};
use rustls::client::Resumption;
use rustls::crypto::aws_lc_rs;
use rustls::{CertificateError, ClientConfig};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::task::spawn_blocking;
use x509_cert::Certificate;
use x509_cert::der::Decode;
use x509_cert::time::Time;

use crate::destination::http_builder;
use crate::problem::uptime::Span;
use crate::receive::proof::{HEADER, PATH, ProbeKey};
use crate::signature::{self, Signature};
use crate::words::{Phrase, phrase};

/// As long as OctaForms waits.
const ANSWER_WITHIN: Duration = Duration::from_secs(10);
/// A replica that lacks the key answers 404, and the proxy may choose another one next time.
const TRIES_AFTER_NOT_FOUND: usize = 5;

/// The probe has the shape of the sender's request, so that a firewall treats the two alike.
const BODY: &str = r#"{"id":"probe","formId":"probe","fields":{},"meta":{}}"#;

/// Keeps its client, because making one reads all the system's root certificates.
#[derive(Default)]
pub struct Prober {
    client: Option<Client>,
}

impl Prober {
    /// Returns the life of the certificate, if there is one.
    pub async fn send(&mut self, public_url: &str, key: &ProbeKey) -> Result<Option<Span>, Phrase> {
        let client = match self.client.take() {
            Some(client) => client,
            None => new_client().await.map_err(not_sent)?,
        };
        // A failure drops the client, since new root certificates may be the cure.
        let life = ask(&client, public_url, key).await?;
        self.client = Some(client);
        Ok(life)
    }
}

fn not_sent(error: impl Into<anyhow::Error>) -> Phrase {
    phrase!("probe-not-sent").because(Phrase::from(&error.into()))
}

async fn ask(client: &Client, public_url: &str, key: &ProbeKey) -> Result<Option<Span>, Phrase> {
    let challenge = key.challenge().map_err(not_sent)?;
    let secret = challenge.header.as_str().into();
    let signature = Signature::create(&secret, Timestamp::now(), BODY.as_bytes()).to_string();
    let post = async || {
        let request = client.post(format!("{public_url}{PATH}"));
        let request = request
            .header(HEADER, &challenge.header)
            .header("content-type", "application/json")
            .header(signature::HEADER, &signature)
            .body(BODY);
        request.send().await.map_err(failed_step)
    };
    let mut response = post().await?;
    for _ in 0..TRIES_AFTER_NOT_FOUND {
        if response.status() == StatusCode::NOT_FOUND {
            response = post().await?;
        }
    }
    if response.status() != StatusCode::OK {
        let status = Phrase::verbatim(response.status().as_u16());
        return Err(phrase!("probe-status", status));
    }
    let life = certificate_life(&response);
    let mut body = Vec::new();
    while body.len() <= challenge.answer.len()
        && let Some(chunk) = response.chunk().await.map_err(failed_step)?
    {
        body.extend(chunk);
    }
    if body != challenge.answer.as_bytes() {
        return Err(phrase!("probe-other-server"));
    }
    Ok(life)
}

/// A kept connection, or a resumed TLS session, would hide a changed DNS record or certificate.
async fn new_client() -> Result<Client> {
    let mut tls = spawn_blocking(|| {
        let provider = Arc::new(aws_lc_rs::default_provider());
        let builder = ClientConfig::builder_with_provider(provider);
        let builder = builder.with_safe_default_protocol_versions()?;
        anyhow::Ok(builder.with_platform_verifier()?.with_no_client_auth())
    })
    .await??;
    tls.resumption = Resumption::disabled();
    let builder = http_builder()
        .tls_backend_preconfigured(tls)
        .pool_max_idle_per_host(0)
        .timeout(ANSWER_WITHIN)
        .tls_info(true);
    Ok(builder.build()?)
}

fn failed_step(error: reqwest::Error) -> Phrase {
    let mut cause: &(dyn Error + 'static) = &error;
    let mut is_tls = false;
    loop {
        // An `io::Error` leaves the error that it wraps out of its sources.
        let io_error = cause.downcast_ref::<io::Error>();
        is_tls |= io_error.is_some_and(|error| error.kind() == io::ErrorKind::InvalidData);
        match (io_error.and_then(io::Error::get_ref), cause.source()) {
            (Some(wrapped), _) => cause = wrapped,
            (None, Some(source)) => cause = source,
            (None, None) => break,
        }
    }
    let step = if error.is_dns() {
        return phrase!("probe-dns");
    } else if error.is_timeout() {
        return phrase!("probe-timeout", span = ANSWER_WITHIN);
    } else if error.is_connect() && is_tls {
        phrase!("probe-tls")
    } else if error.is_connect() {
        phrase!("probe-connect")
    } else {
        phrase!("probe-cut-off")
    };
    step.because(known_cause(cause).unwrap_or_else(|| Phrase::quotation(cause)))
}

fn known_cause(cause: &(dyn Error + 'static)) -> Option<Phrase> {
    use CertificateError::{
        ExpiredContext, NotValidForNameContext, NotValidYetContext, UnknownIssuer,
    };
    use io::ErrorKind::{
        ConnectionRefused, ConnectionReset, HostUnreachable, NetworkUnreachable, UnexpectedEof,
    };
    if let Some(tls) = cause.downcast_ref::<rustls::Error>() {
        return match tls {
            rustls::Error::InvalidCertificate(ExpiredContext { .. }) => {
                Some(phrase!("probe-expired"))
            }
            rustls::Error::InvalidCertificate(NotValidYetContext { .. }) => {
                Some(phrase!("probe-not-valid-yet"))
            }
            rustls::Error::InvalidCertificate(NotValidForNameContext { .. }) => {
                Some(phrase!("probe-other-name"))
            }
            rustls::Error::InvalidCertificate(UnknownIssuer) => {
                Some(phrase!("probe-unknown-issuer"))
            }
            rustls::Error::InvalidMessage(_) => Some(phrase!("probe-not-tls")),
            rustls::Error::AlertReceived(_) => Some(phrase!("probe-no-certificate")),
            _ => None,
        };
    }
    if cause
        .downcast_ref()
        .is_some_and(hyper::Error::is_incomplete_message)
    {
        return Some(phrase!("probe-closed"));
    }
    match cause.downcast_ref::<io::Error>()?.kind() {
        ConnectionRefused => Some(phrase!("probe-refused")),
        HostUnreachable | NetworkUnreachable => Some(phrase!("probe-no-route")),
        ConnectionReset | UnexpectedEof => Some(phrase!("probe-closed")),
        _ => None,
    }
}

fn certificate_life(response: &Response) -> Option<Span> {
    let der = response.extensions().get::<TlsInfo>()?.peer_certificate()?;
    let certificate = Certificate::from_der(der).ok()?;
    let validity = certificate.tbs_certificate().validity();
    let time = |time: Time| Timestamp::UNIX_EPOCH.checked_add(time.to_unix_duration());
    Some(Span {
        since: time(validity.not_before).ok()?,
        until: time(validity.not_after).ok()?,
    })
}
