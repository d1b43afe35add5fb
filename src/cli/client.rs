//! `send` and `health`: the commands that talk to a running server.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::Timestamp;
use reqwest::Client;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

use super::args::Send;
use super::output::say;
use crate::config::{Config, Form, Sources};
use crate::destination::{describe_http_error, direct_client, http_client};
use crate::lead::{sample, typed_value};
use crate::setup::Setup;
use crate::signature::{self, Signature};

/// The protocol's waits, in seconds, before each try.
const SCHEDULE: [u64; 4] = [0, 1, 2, 4];
const ANSWER_WITHIN: Duration = Duration::from_secs(10);

pub async fn send(setup: &Setup, options: Send) -> Result<()> {
    setup.require_forms()?;
    let config = &setup.config;
    let form = match &options.form {
        Some(name) => config.forms.get(name),
        None => config
            .forms
            .values()
            .next()
            .filter(|_| config.forms.len() == 1),
    };
    let names: Vec<String> = config.forms.keys().map(ToString::to_string).collect();
    let form = form.with_context(|| {
        format!(
            "choose one of these forms with --form: {}",
            names.join(", ")
        )
    })?;
    let body = body(form, &options)?;
    let client = options.url.as_ref().map_or_else(direct_client, http_client);
    let client = client.map_err(|problem| anyhow!(problem))?;
    let url = options.url.map_or_else(
        || {
            format!(
                "http://{}/webhooks/{}",
                local(config.server.listen),
                form.name
            )
        },
        Into::into,
    );

    for wait in SCHEDULE {
        sleep(Duration::from_secs(wait)).await;
        match post(client, form, &url, &body).await {
            Ok(answer) => return say!("{answer}"),
            Err(error) => say!("{error}")?,
        }
    }
    bail!(
        "none of four tries got a 2xx, so OctaForms would give this lead up; `check` prints each \
         form's URL, and `status` says whether the server runs and what it refused"
    )
}

fn body(form: &Form, options: &Send) -> Result<Vec<u8>> {
    if let Some(path) = &options.file {
        return std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    }
    let now = Timestamp::now();
    let mut body = sample::body(
        &options.id.clone().unwrap_or_else(|| sample::id(now)),
        form.form_id.as_deref(),
        now,
    );
    if !options.field.is_empty() {
        body["fields"] = options
            .field
            .iter()
            .map(|(name, value)| (name, typed_value(value)))
            .collect();
    }
    Ok(body.to_string().into_bytes())
}

async fn post(client: &Client, form: &Form, url: &str, body: &[u8]) -> Result<String> {
    let signature = Signature::create(
        form.secrets
            .first()
            .context("the form has no usable secret; run `check`")?,
        Timestamp::now(),
        body,
    );
    let request = client.post(url).timeout(ANSWER_WITHIN);
    let request = request
        .header("content-type", "application/json")
        .header(signature::SELF_SIGNED_HEADER, "1")
        .header(signature::HEADER, signature.to_string());
    let response = request
        .body(body.to_vec())
        .send()
        .await
        .map_err(|error| anyhow!(describe_http_error(error)))?;
    let status = response.status();
    let answer = format!(
        "{} {}",
        status.as_u16(),
        response.text().await.unwrap_or_default()
    );
    ensure!(status.is_success(), answer);
    Ok(answer)
}

/// A container runs this every second, so it loads no certificates and heeds no proxy variable.
pub async fn health(sources: &Sources) -> Result<()> {
    let address = local(Config::listen_address(sources)?);
    let ask = async {
        let mut stream = TcpStream::connect(address).await?;
        let mut answer = [0; 12];
        stream
            .write_all(b"GET /readyz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
            .await?;
        stream.read_exact(&mut answer).await.map(|_| answer)
    };
    let answer = timeout(Duration::from_secs(3), ask)
        .await
        .unwrap_or_else(|late| Err(late.into()));
    let answer = answer.with_context(|| {
        format!("no server answers on {address}; start it, or check server.listen")
    })?;
    ensure!(
        answer.ends_with(b" 200"),
        "the server on {address} cannot store a lead now; see its log"
    );
    say!("ready")
}

fn local(mut listen: SocketAddr) -> SocketAddr {
    if listen.ip().is_unspecified() {
        listen.set_ip(if listen.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    listen
}
