//! The probe of `server.public_url`.

use std::fs::File;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use rustix::process::Signal;
use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::sleep;

use crate::support::*;

on_both_databases!(
    an_outage_stops_the_heartbeat_outlasts_a_restart_and_stands_as_a_loss,
    removing_the_address_in_an_outage_leaves_a_loss_and_putting_it_back_adds_none
);

fn probing(url: &str) -> String {
    format!("[server]\npublic_url = '{url}'\nprobe_every = '1s'\n")
}

async fn has_worked(site: &Site) {
    eventually("a probe works", async || {
        site.probes_that_worked().await == 1
    })
    .await;
}

/// A site that trusts the tests' authority, and probes this port over TLS.
fn site_behind(db: Db, port: u16, rest: &str) -> Site {
    let config = probing(&format!("https://localhost:{port}/")) + rest;
    let site = Site::with_form(db, &[], &config);
    make_certificates(site.folder.path());
    let authority = site.path("ca.pem");
    site.with_variable("SSL_CERT_FILE", authority.to_str().unwrap())
}

/// Caddy, with a certificate that is valid between these hours from now.
async fn caddy(site: &Site, port: u16, hours: [i64; 2]) -> Process {
    let [start, end] = hours.map(|hours| {
        (Timestamp::now() + SignedDuration::from_hours(hours)).strftime("%Y%m%d%H%M%SZ")
    });
    site.write("index", "");
    site.write(
        "ca.cnf",
        "[ca]\ndefault_ca=a\n[a]\ndatabase=index\nserial=serial\nnew_certs_dir=.\n\
         default_md=sha256\npolicy=p\ncopy_extensions=copy\n[p]\ncommonName=supplied\n",
    );
    for arguments in [
        "req -new -key key.pem -subj /CN=localhost -addext subjectAltName=DNS:localhost -out csr",
        &format!(
            "ca -batch -notext -config ca.cnf -rand_serial -cert ca.pem -keyfile ca.key -in csr \
             -out cert.pem -startdate {start} -enddate {end}"
        ),
    ] {
        run(Command::new("openssl")
            .args(arguments.split(' '))
            .current_dir(&site.folder));
    }
    let options = "{\nadmin off\nauto_https off\ndefault_bind 127.0.0.1\ngrace_period 1s\n}\n";
    let shipped = std::fs::read_to_string(project_file("config/Caddyfile")).unwrap();
    let with_tls = shipped.replace("{$DOMAIN} {", "{$DOMAIN} {\ntls cert.pem key.pem");
    site.write("Caddyfile", options.to_owned() + &with_tls);
    let mut command = Command::new("caddy");
    command
        .arg("run")
        .current_dir(&site.folder)
        .env("HOME", site.folder.path())
        .env("DOMAIN", format!("https://localhost:{port}"))
        .env("RECEIVERS", format!("127.0.0.1:{}", site.port))
        .stderr(File::create(site.path("caddy.log")).unwrap());
    let process = Process::spawn(&mut command, Signal::TERM);
    port_opens(port).await;
    process
}

/// Passes connections on to a site, or drops them while it is down.
struct Proxy {
    url: String,
    is_down: Arc<AtomicBool>,
}

impl Proxy {
    async fn to(site: &Site) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let is_down = Arc::new(AtomicBool::new(false));
        let drops = is_down.clone();
        let port = site.port;
        tokio::spawn(async move {
            while let Ok((mut near, _)) = listener.accept().await {
                if !drops.load(Ordering::SeqCst)
                    && let Ok(mut far) = TcpStream::connect(("127.0.0.1", port)).await
                {
                    tokio::spawn(async move { copy_bidirectional(&mut near, &mut far).await });
                }
            }
        });
        Self { url, is_down }
    }

    fn set_down(&self, is_down: bool) {
        self.is_down.store(is_down, Ordering::SeqCst);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn by_default_replicas_tell_11_s_without_the_proxy_once_and_one_lost_probe_never() {
    let ops = Mock::answering(200).await;
    let site = Site::with_form(Db::Postgres, &[], "");
    let proxy = Proxy::to(&site).await;
    let config = format!("[server]\npublic_url = '{}'\n", proxy.url);
    site.configure_form(&[], &(config + &ops.as_alerts()));
    let other = site.replica();
    let _servers = (site.start().await, other.start().await);
    has_worked(&site).await;
    let failing = async || site.probes_failed_more_than(0).await == 1;

    proxy.set_down(true);
    eventually("a probe is lost", failing).await;
    // The other replica loses one too, and neither gets to its next.
    sleep(Duration::from_secs(3)).await;
    proxy.set_down(false);
    eventually("a probe works", async || !failing().await).await;
    assert!(site.is_well().await);
    assert_eq!(ops.count(), 0);

    proxy.set_down(true);
    sleep(Duration::from_secs(11)).await;
    proxy.set_down(false);
    ops.alert("receiver_was_down").await;
    assert_eq!(site.unreachable_spans_over(11_000).await, 1);
    assert_eq!(ops.alerts("receiver_was_down").len(), 1);
    assert_eq!(ops.alerts("unreachable").len(), 1);
}

async fn removing_the_address_in_an_outage_leaves_a_loss_and_putting_it_back_adds_none(db: Db) {
    let site = Site::with_form(db, &[], "");
    let proxy = Proxy::to(&site).await;
    site.configure_form(&[], &probing(&proxy.url));
    let server = site.start().await;
    has_worked(&site).await;
    proxy.set_down(true);
    eventually("it has failed for over 7 s", async || {
        site.probes_failed_more_than(7).await == 1
    })
    .await;
    site.configure_form(&[], "");
    site.reload(&server).await;
    assert_has(&site.problem("receiver_was_down").await, &[&proxy.url]);
    site.cli("dismiss receiver_was_down").await;
    site.becomes_well().await;

    proxy.set_down(false);
    site.configure_form(&[], &probing(&proxy.url));
    has_worked(&site).await;
    assert!(site.is_well().await);
}

#[tokio::test]
async fn until_the_copies_are_listed_all_is_not_well_and_nobody_is_woken() {
    let bucket = Mock::start(|_| None).await;
    let switch = Mock::answering(200).await;
    let ops = Mock::answering(200).await;
    let backup = format!(
        "[backup]\nurl = 's3://copies'\nendpoint = '{}'\nregion = 'here'\n\
         key_id = 'id'\nsecret = 'key'\n",
        bucket.url
    );
    let site = Site::with_form(Db::Sqlite, &[], &(backup + &ops.as_alerts()))
        .with("ALERTS__HEARTBEAT_URL", &switch.url);
    let _server = site.start().await;
    bucket.wait_for(1).await;
    assert_has(&site.problem("backup_failing").await, &["not been listed"]);
    assert!(!site.is_well().await);
    eventually("the gauge agrees", async || {
        site.metrics().await.contains("kind=\"backup_failing\"} 1")
    })
    .await;
    // A ping that was due would have gone by now.
    sleep(Duration::from_secs(1)).await;
    assert_eq!(switch.count() + ops.count(), 0);
}

async fn says(site: &Site, kind: &str, text: &str) {
    eventually(text, async || site.problem(kind).await.contains(text)).await;
}

#[tokio::test]
#[ignore = "needs Caddy"]
async fn through_caddy_a_stopped_proxy_and_an_expiring_or_expired_certificate_are_noticed() {
    let port = free_port();
    let site = site_behind(Db::Sqlite, port, "");
    let _server = site.start().await;
    let proxy = caddy(&site, port, [-80, 20]).await;
    has_worked(&site).await;
    site.becomes_well().await;
    assert_eq!(site.requests_kept().await + site.leads_stored().await, 0);
    drop(proxy);
    says(&site, "unreachable", "no connection").await;

    let proxy = caddy(&site, port, [-95, 5]).await;
    says(&site, "certificate_expiring", "https://localhost").await;
    drop(proxy);

    let _proxy = caddy(&site, port, [-95, -1]).await;
    says(&site, "unreachable", "expired").await;
    assert_has(&site.problem("unreachable").await, &["TLS", "since"]);
}

async fn an_outage_stops_the_heartbeat_outlasts_a_restart_and_stands_as_a_loss(db: Db) {
    let switch = Mock::answering(200).await;
    let ops = Mock::answering(200).await;
    let site = Site::with_form(db, &[], "").with("ALERTS__HEARTBEAT_URL", &switch.url);
    site.configure_form(&[], &(probing(&site.url("")) + &ops.as_alerts()));
    let server = site.start().await;
    has_worked(&site).await;
    switch.wait_for(1).await;
    server.stop().await;

    // The URL now leads nowhere, and last worked a minute ago.
    site.fail_probe_since(60_000).await;
    let elsewhere = format!("127.0.0.1:{}", free_port());
    let mut command = site.binary();
    let server = site.spawn(
        command
            .env("OCTAFORMS_SERVER__LISTEN", elsewhere)
            .arg("serve"),
    );
    assert_has(&ops.alert("unreachable").await, &["no connection", "since"]);
    eventually("more probes fail", async || {
        site.probes_failed_more_than(3).await == 1
    })
    .await;
    assert_eq!(switch.count(), 1);
    server.stop().await;

    let _server = site.start().await;
    let losses = async || site.unreachable_spans_over(60_000).await;
    eventually("it is a loss", async || losses().await == 1).await;
    switch.wait_for(2).await;
    site.cli("dismiss receiver_was_down").await;
    assert_eq!(losses().await, 0);
}

#[tokio::test]
async fn a_parked_page_or_an_old_server_does_not_pass_and_is_no_loss() {
    let switch = Mock::answering(200).await;
    let parked = Mock::answering(200).await;
    let site = Site::with_form(Db::Sqlite, &[], &probing(&parked.url))
        .with("ALERTS__HEARTBEAT_URL", &switch.url);
    let _server = site.start().await;
    assert_has(
        &site.problem("unreachable").await,
        &["another server", "remove `server.public_url`"],
    );
    switch.wait_for(1).await;

    let old = Site::with_form(Db::Sqlite, &[], "");
    let _old_server = old.start().await;
    site.configure_form(&[], &probing(&old.url("")));
    says(&site, "unreachable", "HTTP 404").await;
    assert!(old.is_well().await);
    assert_eq!(old.requests_kept().await + old.refusal_tallies().await, 0);

    site.configure_form(&[], &probing(&site.url("")));
    has_worked(&site).await;
    site.becomes_well().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_replica_answers_the_probe() {
    let answering = Site::with_form(Db::Postgres, &[], "");
    let _answering_server = answering.start().await;
    let asking = answering.replica();
    asking.configure_form(&[], &probing(&answering.url("")));
    let _asking_server = asking.start().await;
    has_worked(&asking).await;
}

#[tokio::test]
async fn check_gives_the_address_for_the_panel_or_says_that_it_is_not_watched() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    assert_has(&site.cli("check").await, &["No probe watches"]);
    site.configure_form(&[], &probing(" HTTPS://Forms.Example.com/ "));
    let output = site.cli("check").await;
    assert_has(&output, &["https://forms.example.com/webhooks/contact"]);
    assert_lacks(&output, &["No probe watches"]);
    for wrong in ["forms.example.com", "https://a.example/webhooks/contact"] {
        site.configure_form(&[], &probing(wrong));
        assert_has(&site.cli_error("check").await, &["server.public_url"]);
    }
}

#[tokio::test]
async fn a_firewall_sees_the_probe_as_it_sees_the_sender() {
    let firewall = Mock::answering(403).await;
    let site = Site::with_form(Db::Sqlite, &[], &probing(&firewall.url));
    let _server = site.start().await;
    let probe = firewall.wait_for(1).await.remove(0);
    assert_eq!(probe.header("content-type"), "application/json");
    assert_has(probe.header("x-octaforms-signature"), &["t=", "v1="]);
    assert!(probe.json()["fields"].is_object());
}
