//! Copies in an S3 server that is not ours, opened with the stock tools and with `restore`.

use std::process::{Command, Stdio};

use reqwest::Method;
use rustix::process::Signal;

use crate::support::*;

const PREFIX: &str = "kopie/zażółć gęślą";
const S3_SECRET: &str = "the-buckets-secret";

struct Moto {
    url: String,
    _server: Process,
}

impl Moto {
    async fn start() -> Self {
        let port = free_port();
        let python = concat!(env!("CARGO_TARGET_TMPDIR"), "/../moto/bin/python");
        let mut command = Command::new(python);
        command
            .args(["-m", "moto.server", "-H", "127.0.0.1", "-p"])
            .arg(port.to_string())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let server = Process::spawn(&mut command, Signal::KILL);
        port_opens(port).await;
        Self {
            url: format!("http://127.0.0.1:{port}"),
            _server: server,
        }
    }

    async fn ask(&self, method: Method, path: &str) -> Vec<u8> {
        // moto checks no signature, but shows private objects only to a request that has one.
        let signature = "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/s3/aws4_request";
        let request = CLIENT.request(method, format!("{}/leads{path}", self.url));
        let request = request.header("authorization", signature);
        let response = request.header("content-length", 0).send().await.unwrap();
        let body = response.error_for_status().unwrap().bytes().await;
        body.unwrap().into()
    }

    async fn keys(&self) -> Vec<String> {
        let listing = String::from_utf8(self.ask(Method::GET, "?list-type=2").await).unwrap();
        let keys = listing.split("<Key>").skip(1);
        keys.map(|rest| rest.split('<').next().unwrap().to_owned())
            .collect()
    }

    /// The key of the newest copy, once there are this many.
    async fn copy(&self, count: usize) -> String {
        eventually("the bucket has the copy", async || {
            self.keys().await.len() >= count
        })
        .await;
        self.keys().await.pop().unwrap()
    }
}

/// Everything but the form comes from the environment.
fn backing_up_to(site: Site, endpoint: &str) -> Site {
    site.write("s3-secret", format!("\u{feff}{S3_SECRET}\r\n"));
    site.with("BACKUP__URL", &format!("S3://leads/{PREFIX}/"))
        .with("BACKUP__ENDPOINT", endpoint)
        .with("BACKUP__KEY_ID", "the-keys-id")
        .with("BACKUP__SECRET_FILE", "s3-secret")
}

/// A stopped installation with these leads, and no copy yet.
async fn site_with(leads: &[String]) -> Site {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let server = site.start().await;
    for lead in leads {
        site.accept(lead).await;
    }
    site.becomes_well().await;
    server.stop().await;
    site
}

/// Writes the private key to `file`, and returns the public one.
fn make_key(site: &Site, file: &str) -> String {
    run(site.command("age-keygen").args(["-o", file]));
    run(site.command("age-keygen").args(["-y", file]))
}

#[tokio::test]
#[ignore = "needs moto, age and sqlite3"]
async fn a_lost_machines_leads_open_with_the_stock_tools_and_come_back_on_a_new_one() {
    let s3 = Moto::start().await;
    s3.ask(Method::PUT, "").await;
    let lost = site_with(&[lead("1"), lead("2")]).await;
    let public_key = make_key(&lost, "key.txt");
    let proxy = Mock::answering(502).await;
    let install = |site| {
        backing_up_to(site, &s3.url)
            .with("BACKUP__ENCRYPT_TO", &public_key)
            .with_variable("HTTP_PROXY", &proxy.url)
    };
    let lost = install(lost);
    let server = lost.start().await;
    let key = s3.copy(1).await;
    drop(server);

    assert!(key.starts_with(&format!("{PREFIX}/leads-")), "{key}");
    assert!(key.ends_with(".db.gz.age"), "{key}");
    let copy = s3.ask(Method::GET, &format!("/{key}")).await;
    lost.write("copy.age", copy);
    let open = format!(
        "set -o pipefail; age -d -i key.txt copy.age | gunzip > copy.db &&
         sqlite3 copy.db '{CHECK_AND_COUNT_LEADS}'"
    );
    assert_eq!(run(lost.command("bash").args(["-c", &open])), "ok\n2\n");

    let new = install(Site::with_form(Db::Sqlite, &[], ""));
    let _server = new.start().await;
    s3.copy(2).await;
    assert_has(&new.problem("store_replaced").await, &["restore"]);
    new.accept(&lead("meanwhile")).await;
    new.write("key.txt", lost.read("key.txt"));
    assert_has(&new.cli("restore --identity key.txt").await, &["contact"]);
    assert_eq!(new.leads_stored().await, 1);
    for _ in 0..2 {
        new.cli("restore --identity key.txt --yes").await;
        assert_eq!(new.leads_stored().await, 3);
    }
    assert_eq!(proxy.count(), 0, "clear text left the machine");
    assert_lacks(&(lost.log() + &new.log()), &[S3_SECRET]);
}

#[tokio::test]
#[ignore = "needs moto"]
async fn a_copy_that_is_sent_in_parts_arrives_whole() {
    let s3 = Moto::start().await;
    s3.ask(Method::PUT, "").await;
    let site = backing_up_to(site_with(&[]).await, &s3.url);
    site.add_noise(5_500_000).await;
    let _server = site.start().await;
    let key = s3.copy(1).await;
    let copy = s3.ask(Method::GET, &format!("/{key}")).await;
    assert!(copy.len() > 5 << 20);
    site.write("copy.gz", copy);
    run(site.command("gunzip").args(["--test", "copy.gz"]));
}

#[tokio::test]
#[ignore = "needs moto"]
async fn a_missing_bucket_is_named_and_only_our_expired_copies_leave_it() {
    let s3 = Moto::start().await;
    let site = backing_up_to(site_with(&[lead("1")]).await, &s3.url);
    let server = site.start().await;
    site.logs("The last backup failed").await;
    let problem = site.problem("backup_failing").await;
    assert_has(&problem, &["NoSuchBucket", "create the bucket"]);
    server.stop().await;

    s3.ask(Method::PUT, "").await;
    let server = site.start().await;
    let first = s3.copy(1).await;
    server.stop().await;
    let (_, ending) = first.rsplit_once('-').unwrap();
    let expired = format!("leads-20200101T000000.000Z-{ending}");
    let foreign = [
        format!("{PREFIX}/{expired}.bak"),
        format!("{PREFIX}/deeper/{expired}"),
        format!("{PREFIX}-2/{expired}"),
        format!("{PREFIX}/leads-2020.db.gz"),
    ];
    let expired = format!("{PREFIX}/{expired}");
    for key in foreign.iter().chain([&expired]) {
        s3.ask(Method::PUT, &format!("/{key}")).await;
    }
    let site = site.with("BACKUP__EVERY", "1s").with("BACKUP__KEEP", "1d");
    let _server = site.start().await;
    eventually("the expired copy is removed", async || {
        !s3.keys().await.contains(&expired)
    })
    .await;
    let keys = s3.keys().await;
    for key in foreign.iter().chain([&first]) {
        assert!(keys.contains(key), "{key} is gone");
    }
}

#[tokio::test]
async fn a_refusal_names_its_remedy_and_nothing_of_the_signed_request() {
    let refusal = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Error>\
        <Code>SignatureDoesNotMatch</Code><Message>The signature does not match.</Message>\
        <AWSAccessKeyId>the-keys-id</AWSAccessKeyId>\
        <SignatureProvided>5d672d79c15b</SignatureProvided></Error>";
    let s3 = Mock::start(move |_| reply(403, refusal)).await;
    let site = backing_up_to(Site::with_form(Db::Sqlite, &[], ""), &s3.url);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.logs("The last backup failed").await;
    let problem = site.problem("backup_failing").await;
    for message in [problem, site.cli_error("restore").await] {
        assert_has(&message, &["403", "SignatureDoesNotMatch", "backup.secret"]);
        let said = message + &site.log();
        assert_lacks(&said, &["the-keys-id", "5d672d79c15b", S3_SECRET]);
    }
}

#[tokio::test]
#[ignore = "needs age"]
async fn a_key_opens_a_copy_however_it_was_saved_and_a_wrong_one_changes_nothing() {
    let old = site_with(&[lead("1")]).await;
    let new = Site::with_form(Db::Sqlite, &[], "");
    let public_key = make_key(&new, "key.txt");
    make_key(&new, "other.txt");
    old.cli("backup plain.db").await;
    let encrypt = format!("gzip < plain.db | age -o copy.age -r {public_key}");
    run(old.command("sh").args(["-c", &encrypt]));
    let copy = std::fs::read(old.path("copy.age")).unwrap();
    new.write("copy", &copy);
    new.write("cut", &copy[..copy.len() - 1]);
    new.write("header", &copy[..60]);
    let key = new.read("key.txt");
    let line = key.lines().last().unwrap();
    new.write("public.txt", &public_key);
    new.write("short.txt", &line[..line.len() - 1]);
    for (arguments, expected) in [
        ("copy", "it is encrypted"),
        ("copy --identity other.txt", "cannot decrypt"),
        ("copy --identity absent.txt", "absent.txt"),
        ("copy --identity public.txt", "no age private key"),
        ("copy --identity short.txt", "mistyped or cut off"),
        (&format!("copy --identity {line}"), "a file's path"),
        ("cut --identity key.txt", "cut off"),
        ("header --identity key.txt", "cut off"),
        ("key.txt", "not a store"),
    ] {
        let error = new.cli_error(&format!("restore --yes {arguments}")).await;
        assert_has(&error, &[expected]);
        assert_lacks(&error, &[&line[20..40]]);
        assert!(!new.path("data/leads.db").exists(), "{arguments}");
    }

    let windows = format!("\u{feff}{}", key.replace('\n', " \r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes);
    for saved in [
        utf16.collect(),
        windows.into_bytes(),
        format!("  {}", line.to_lowercase()).into_bytes(),
        (new.read("other.txt") + &key).into_bytes(),
    ] {
        new.write("saved.txt", saved);
        new.cli("restore copy --identity saved.txt --yes").await;
        assert_eq!(new.leads_stored().await, 1);
    }
}

#[tokio::test]
#[ignore = "needs moto"]
async fn a_bucket_with_versions_keeps_none_of_an_expired_copy() {
    let s3 = Moto::start().await;
    s3.ask(Method::PUT, "").await;
    let request = CLIENT.put(format!("{}/leads?versioning", s3.url));
    let versioning = "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>";
    request
        .body(versioning)
        .send()
        .await
        .unwrap()
        .error_for_status()
        .unwrap();
    let site = backing_up_to(site_with(&[lead("1")]).await, &s3.url);
    let server = site.start().await;
    let first = s3.copy(1).await;
    server.stop().await;
    let (_, ending) = first.rsplit_once('-').unwrap();
    for _ in 0..2 {
        s3.ask(
            Method::PUT,
            &format!("/{PREFIX}/leads-20200101T000000.000Z-{ending}"),
        )
        .await;
    }
    let versions = async || String::from_utf8(s3.ask(Method::GET, "?versions").await).unwrap();
    assert_eq!(versions().await.matches("leads-2020").count(), 2);
    let site = site.with("BACKUP__EVERY", "1s").with("BACKUP__KEEP", "1d");
    let _server = site.start().await;
    eventually("no version is left", async || {
        !versions().await.contains("leads-2020")
    })
    .await;
}

#[tokio::test]
async fn a_buckets_own_word_on_its_region_is_passed_on() {
    let refusal = "<Error><Code>AuthorizationHeaderMalformed</Code><Message>The authorization header is \
        malformed; the region 'us-east-1' is wrong; expecting 'waw'</Message></Error>";
    let s3 = Mock::start(move |_| reply(400, refusal)).await;
    let site = backing_up_to(Site::with_form(Db::Sqlite, &[], ""), &s3.url);
    assert_has(
        &site.cli_error("restore").await,
        &["expecting 'waw'", "backup.region"],
    );
}
