//! What the tests and the benchmark share. Everything here stays on loopback.

mod browser;
mod fixtures;
mod hands;
mod link;
mod mock;
mod postgres;
mod sender;
mod site;

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use octaforms_receiver::signature::Signature;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

pub use self::browser::Browser;
pub use self::fixtures::{CHECK_AND_COUNT_LEADS, StoreFile, part};
pub use self::hands::{Device, Hands};
pub use self::link::Link;
pub use self::mock::{Mock, Seen, reply};
pub use self::postgres::Postgres;
pub use self::sender::send_during;
pub use self::site::{Db, Server, Site};

pub const SECRET: &str = "current-secret";

pub static CLIENT: LazyLock<reqwest::Client> = LazyLock::new(|| {
    // No pool: each test has its own runtime, and a pooled connection dies with the one that made
    // it.
    let builder = reqwest::Client::builder()
        .no_proxy()
        .pool_max_idle_per_host(0)
        .timeout(Duration::from_secs(30));
    builder
        .redirect(reqwest::redirect::Policy::none())
        .build()
        .unwrap()
});

/// Waits for a condition. The limit is there only to end a test that has failed.
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let started = Instant::now();
    while !holds().await {
        assert!(
            started.elapsed() < Duration::from_secs(90),
            "gave up waiting until {what}"
        );
        tokio::time::sleep(Duration::from_millis(10) + started.elapsed() / 50).await;
    }
}

/// Below the ephemeral range, so that no client takes it while a server restarts.
pub fn free_port() -> u16 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let port = || {
        10_000 + ((std::process::id() * 997 + NEXT.fetch_add(1, Ordering::Relaxed)) % 20_000) as u16
    };
    std::iter::repeat_with(port)
        .find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok())
        .unwrap()
}

pub async fn port_opens(port: u16) {
    eventually("the port is open", async || {
        tokio::net::TcpStream::connect(("127.0.0.1", port))
            .await
            .is_ok()
    })
    .await;
}

pub fn now() -> i64 {
    Timestamp::now().as_second()
}

pub fn sign(secret: &str, at: i64, body: &str) -> String {
    Signature::create(
        &secret.into(),
        Timestamp::from_second(at).unwrap(),
        body.as_bytes(),
    )
    .to_string()
}

pub fn lead(id: &str) -> String {
    lead_with(
        id,
        json!({
            "name": "Jan Kowalski",
            "email": "jan@example.com",
            "phone": "+48500600700",
            "zgoda": true,
        }),
    )
}

pub fn lead_with(id: &str, fields: Value) -> String {
    json!({
        "id": id,
        "formId": "7c2e1a9d-0000-4000-8000-000000000001",
        "overviewUrl": format!("https://panel.octaforms.pl/leads/{id}"),
        "created": "2026-07-15T10:30:00+0000",
        "fields": fields,
        "meta": {"form-url": "https://example.com/kontakt", "referrer": "https://www.google.com/"},
    })
    .to_string()
}

/// As many fields as the default limits allow, filling most of the largest body.
pub fn heavy_lead(id: &str) -> String {
    let fields = (0..9_980).map(|field| (format!("field {field}"), "line\n".repeat(14)));
    lead_with(id, fields.collect())
}

pub async fn post(url: &str, header: Option<String>, body: &str) -> reqwest::Result<(u16, Value)> {
    let mut request = CLIENT
        .post(url)
        .header("content-type", "application/json")
        .body(body.to_owned());
    if let Some(header) = header {
        request = request.header("x-octaforms-signature", header);
    }
    let response = request.send().await?;
    Ok((
        response.status().as_u16(),
        serde_json::from_slice(&response.bytes().await?).unwrap_or_default(),
    ))
}

/// The cookie of a new session at the console that has this URL, if it gives one.
pub async fn sign_in(url: &str, password: &str) -> Option<String> {
    let url = url::Url::parse(url).unwrap().join("/sign-in").unwrap();
    let request = CLIENT
        .post(url)
        .header("content-type", "application/x-www-form-urlencoded");
    let response = request
        .body(format!("password={password}"))
        .send()
        .await
        .unwrap();
    let cookie = response.headers().get("set-cookie")?.to_str().unwrap();
    cookie.split(';').next().map(str::to_owned)
}

/// Sends a request to a console, signed in with the tests' usual password.
pub async fn send_as_admin(request: reqwest::RequestBuilder) -> reqwest::Response {
    let url = request
        .try_clone()
        .unwrap()
        .build()
        .unwrap()
        .url()
        .to_string();
    let cookie = sign_in(&url, "sesame").await.unwrap_or_default();
    request.header("cookie", cookie).send().await.unwrap()
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
pub fn run(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {command:?}: {error}; use scripts/test"));
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}

/// A child that is stopped when the test ends.
pub struct Process {
    pub child: Child,
    stop_with: Signal,
}

impl Process {
    pub fn spawn(command: &mut Command, stop_with: Signal) -> Self {
        let child = command
            .spawn()
            .unwrap_or_else(|error| panic!("cannot run {command:?}: {error}; use scripts/test"));
        Self { child, stop_with }
    }

    /// `key` is `VmRSS` for now, or `VmHWM` for the peak.
    pub fn megabytes(&self, key: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(key)).unwrap();
        let kibibytes: f64 = line.split_whitespace().nth(1).unwrap().parse().unwrap();
        kibibytes * 1024.0 / 1e6
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub async fn exit_code(&mut self) -> Option<i32> {
        eventually("the process exits", async || {
            self.child.try_wait().unwrap().is_some()
        })
        .await;
        self.child.wait().unwrap().code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.signal(self.stop_with);
            self.child.wait().unwrap();
        }
    }
}

/// Writes `ca.pem`, and `cert.pem` with `key.pem` for localhost.
pub fn make_certificates(folder: &Path) {
    let issue = |arguments: &str| {
        let common = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
        run(Command::new("openssl")
            .args(common.split(' ').chain(arguments.split(' ')))
            .current_dir(folder));
    };
    issue("-subj /CN=test-ca -keyout ca.key -out ca.pem");
    issue(
        "-subj /CN=localhost -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key -addext \
         subjectAltName=DNS:localhost,IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    );
}

/// A new key file, as Google's console gives one.
pub fn service_account(token_uri: &str) -> Value {
    use aws_lc_rs::encoding::AsDer;
    use base64::prelude::{BASE64_STANDARD, Engine};
    let key = aws_lc_rs::rsa::KeyPair::generate(aws_lc_rs::rsa::KeySize::Rsa2048).unwrap();
    let encoded = BASE64_STANDARD.encode(key.as_der().unwrap().as_ref());
    json!({
        "type": "service_account",
        "private_key_id": "key-1",
        "private_key": format!("-----BEGIN PRIVATE KEY-----\n{encoded}\n-----END PRIVATE KEY-----\n"),
        "client_email": "leads@project.iam.gserviceaccount.com",
        "token_uri": token_uri,
    })
}

/// Builds the library that, preloaded, makes a process's disk slow, full or failing.
pub fn disk_shim(folder: &Path) -> PathBuf {
    let source = project_file("tests/e2e/support/disk.c");
    let library = folder.join("disk.so");
    run(Command::new("cc")
        .args([
            "-shared", "-fPIC", "-O2", "-Wall", "-Wextra", "-Werror", "-o",
        ])
        .arg(&library)
        .arg(source)
        .arg("-ldl"));
    library
}

pub const HOSTILE_TEXT: &str = "\"quoted\" ' \\ &a=b\r\nBcc: evil@example.com\r\n\r\n<script>alert(1)</script> {{ 7*7 }} \
                                <!channel> @everyone ``` [x](https://example.org) $(touch pwned) \u{1b}[31m\u{9b}";

pub fn hostile_lead(id: &str) -> String {
    let fields = json!({
        "name": HOSTILE_TEXT,
        "message": "😀".repeat(9000),
        "email": "jan@example.com",
        "phone": "500 600 700",
    });
    lead_with(id, fields)
}

pub fn contact_cases(kind: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../../cases/contacts.json")).unwrap();
    all[kind].as_array().unwrap().clone()
}
