//! The shipped proxy files, with the real Caddy and nginx, across restarts and crashes.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use rustix::process::Signal;
use tempfile::TempDir;

use crate::support::*;

struct Proxy {
    url: String,
    process: Process,
    _folder: TempDir,
}

impl Proxy {
    async fn start(folder: TempDir, port: u16, command: &mut Command) -> Self {
        let log = File::create(folder.path().join("log")).unwrap();
        let process = Process::spawn(command.current_dir(folder.path()).stderr(log), Signal::TERM);
        port_opens(port).await;
        Self {
            url: format!("http://127.0.0.1:{port}/webhooks/contact"),
            process,
            _folder: folder,
        }
    }

    async fn caddy(sites: &[&Site]) -> Self {
        let folder = TempDir::new().unwrap();
        let port = free_port();
        let shipped = fs::read_to_string(project_file("config/Caddyfile")).unwrap();
        // As its comment says, only replicas get the health checks.
        let is_wanted = |line: &&str| sites.len() > 1 || !line.trim().starts_with("health_");
        let lines: Vec<&str> = shipped.lines().filter(is_wanted).collect();
        let options = "{\nadmin off\ndefault_bind 127.0.0.1\ngrace_period 1s\n}";
        fs::write(
            folder.path().join("Caddyfile"),
            format!("{options}\n{}\n", lines.join("\n")),
        )
        .unwrap();
        let receivers: Vec<String> = sites
            .iter()
            .map(|site| format!("127.0.0.1:{}", site.port))
            .collect();
        let mut caddy = Command::new("caddy");
        caddy
            .arg("run")
            .env("HOME", folder.path())
            .env("DOMAIN", format!("http://127.0.0.1:{port}"))
            .env("RECEIVERS", receivers.join(" "));
        Self::start(folder, port, &mut caddy).await
    }

    async fn nginx(site: &Site) -> Self {
        let folder = TempDir::new().unwrap();
        let port = free_port();
        fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
        let shipped = fs::read_to_string(project_file("config/nginx.conf")).unwrap();
        let shipped = shipped
            .replace("127.0.0.1:8080", &format!("127.0.0.1:{}", site.port))
            .replace("listen 443 ssl", &format!("listen 127.0.0.1:{port}"));
        let without_tls: Vec<&str> = shipped
            .lines()
            .filter(|line| !line.contains("ssl_certificate"))
            .collect();
        let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|name| format!("{name}_temp_path {name};"))
            .concat();
        let whole = format!(
            "daemon off; pid pid; error_log stderr; events {{}} http {{ access_log off; \
             {folders}\n{}\n}}",
            without_tls.join("\n")
        );
        fs::write(folder.path().join("nginx.conf"), whole).unwrap();
        let mut nginx = Command::new("nginx");
        nginx
            .arg("-p")
            .arg(folder.path())
            .args(["-c", "nginx.conf", "-e", "stderr"]);
        Self::start(folder, port, &mut nginx).await
    }
}

async fn more_leads_arrive(site: &Site) {
    let before = site.leads_stored().await;
    eventually("more leads arrive", async || {
        site.leads_stored().await > before + 10
    })
    .await;
}

async fn a_restart_loses_no_lead(site: Site, proxy: Proxy) {
    let mut server = Some(site.start().await);
    let restarts = async {
        for _ in 0..3 {
            more_leads_arrive(&site).await;
            server.take().unwrap().stop().await;
            server = Some(site.start().await);
        }
    };
    let sent = send_during(&proxy.url, restarts).await;
    site.deliveries_reach("delivered", sent).await;

    // One try alone gets through an outage, so it is the proxy that holds it.
    server.take().unwrap().stop().await;
    let body = lead("held");
    let start_later = async {
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        site.start().await
    };
    let (answer, _server) = tokio::join!(
        post(&proxy.url, Some(sign(SECRET, now(), &body)), &body),
        start_later
    );
    assert_eq!(answer.unwrap().1["status"], "accepted");
}

#[tokio::test]
#[ignore = "needs Caddy"]
async fn a_restart_behind_caddy_loses_no_lead() {
    let site = Site::with_form(Db::Sqlite, &["log"], "");
    let proxy = Proxy::caddy(&[&site]).await;
    a_restart_loses_no_lead(site, proxy).await;
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn a_restart_behind_nginx_loses_no_lead() {
    let site = Site::with_form(Db::Sqlite, &["log"], "");
    let proxy = Proxy::nginx(&site).await;
    a_restart_loses_no_lead(site, proxy).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Caddy and PostgreSQL"]
async fn two_replicas_lose_no_lead_to_a_rolling_restart_a_kill_or_a_database_crash() {
    let a = Site::with_form(Db::Postgres, &["log"], "[delivery]\ntimeout = '1s'");
    let b = a.replica();
    let mut servers = vec![a.start().await, b.start().await];
    let proxy = Proxy::caddy(&[&a, &b]).await;
    let trouble = async {
        for site in [&a, &b] {
            more_leads_arrive(&a).await;
            servers.remove(0).stop().await;
            servers.push(site.start().await);
        }
        more_leads_arrive(&a).await;
        drop(servers.remove(0));
        more_leads_arrive(&a).await;
        let postgres = a.postgres.clone().unwrap();
        tokio::task::spawn_blocking(move || {
            postgres.crash();
            postgres.resume();
        })
        .await
        .unwrap();
        more_leads_arrive(&a).await;
    };
    let sent = send_during(&proxy.url, trouble).await;
    a.deliveries_reach("delivered", sent).await;
}

#[tokio::test]
#[ignore = "needs Caddy"]
async fn caddy_does_not_buffer_a_huge_body_and_the_receiver_hears_of_it() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    let proxy = Proxy::caddy(&[&site]).await;
    let before = proxy.process.megabytes("VmHWM");
    // Caddy may close the connection before all of it is sent.
    let answer = CLIENT
        .post(&proxy.url)
        .body(vec![b' '; 200 << 20])
        .send()
        .await;
    assert!(
        answer
            .ok()
            .is_none_or(|answer| !answer.status().is_success())
    );
    let grown = proxy.process.megabytes("VmHWM") - before;
    assert!(grown < 50.0, "{grown} MB");
    site.logs("body_too_large").await;
}
