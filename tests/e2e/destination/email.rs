//! E-mail, through a real SMTP server.

use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::*;

const LOGIN: &str = "forms%40example.com:p%40ss%2F1@";

/// `url` has `PORT` for the server's port.
async fn site_with_server(mode: &str, url: &str, keys: &str) -> (Site, Process) {
    let config = "[smtp]\nurl_file = 'url'\nfrom = 'Formularze <forms@example.com>'
                  [destinations.sales]\ntype = 'email'\nto = ['sales@example.com', 'Szef \
                  <boss@example.com>']\n";
    let site = Site::with_form(Db::Sqlite, &["sales"], &(config.to_owned() + keys))
        .with_fast_retries()
        .with_variable("SSL_CERT_FILE", "ca.pem");
    let port = free_port();
    site.write("url", url.replace("PORT", &port.to_string()));
    let server = mail_server(&site, port, mode).await;
    (site, server)
}

pub async fn mail_server(site: &Site, port: u16, mode: &str) -> Process {
    make_certificates(site.folder.path());
    let mut python = site.command("/usr/bin/python3");
    python
        .arg(project_file("tests/e2e/support/smtp_server.py"))
        .args([&port.to_string(), mode])
        .stderr(Stdio::null());
    let server = Process::spawn(&mut python, Signal::KILL);
    port_opens(port).await;
    server
}

pub fn mail(site: &Site) -> Vec<Value> {
    json_lines(&site.read("mail.jsonl"))
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_hostile_lead_adds_no_header_and_no_markup_over_starttls() {
    let (site, _smtp) = site_with_server(
        "starttls",
        &format!("smtp://{LOGIN}localhost:PORT?tls=required"),
        "",
    )
    .await;
    let _server = site.start().await;
    site.accept(&hostile_lead("1")).await;
    site.deliveries_reach("delivered", 1).await;
    site.accept(&lead_with(
        "2",
        json!({"email": "a@example.com\r\nBcc: evil@example.com"}),
    ))
    .await;
    site.deliveries_reach("delivered", 2).await;

    let [first, second] = &mail(&site)[..] else {
        panic!("two messages")
    };
    assert_eq!(
        json!([first["login"], first["sender"], first["recipients"]]),
        json!([
            true,
            "forms@example.com",
            ["sales@example.com", "boss@example.com"]
        ])
    );
    let mut names: Vec<&String> = first["headers"].as_object().unwrap().keys().collect();
    names.sort();
    assert_eq!(
        names,
        [
            "Auto-Submitted",
            "Content-Type",
            "Date",
            "From",
            "MIME-Version",
            "Message-ID",
            "References",
            "Reply-To",
            "Subject",
            "To",
            "X-Auto-Response-Suppress"
        ]
    );
    assert_eq!(
        json!([first["headers"]["Reply-To"], second["headers"]["Reply-To"]]),
        json!(["jan@example.com", null])
    );
    assert_has(
        first["text"].as_str().unwrap(),
        &[
            "<script>",
            "{{ 7*7 }}",
            &"😀".repeat(9000),
            "https://panel.octaforms.pl/leads/1",
        ],
    );
    assert_has(
        first["html"].as_str().unwrap(),
        &["&lt;script&gt;", "{{ 7*7 }}"],
    );
    assert_lacks(first["html"].as_str().unwrap(), &["<script"]);
    assert_eq!(first["peer"], second["peer"], "the connection is reused");
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_long_polish_subject_survives_over_implicit_tls() {
    let keys = "subject = 'Zapytanie: {{ fields.temat }}'\ntext = '<{{ id }}>'";
    let (site, _smtp) =
        site_with_server("tls", &format!("smtps://{LOGIN}localhost:PORT"), keys).await;
    let _server = site.start().await;
    let topic = "Zażółć gęślą jaźń i źdźbło ".repeat(12);
    site.accept(&lead_with("1", json!({"temat": topic}))).await;
    site.deliveries_reach("delivered", 1).await;
    let mail = mail(&site).remove(0);
    assert_eq!(
        (
            mail["headers"]["Subject"].as_str().unwrap(),
            mail["text"].as_str().unwrap().trim()
        ),
        (format!("Zapytanie: {}", topic.trim()).as_str(), "<1>")
    );
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_timeout_and_a_4xx_are_retried_under_one_message_id_and_a_5xx_fails() {
    let (site, _smtp) = site_with_server("plain", "smtp://127.0.0.1:PORT", "timeout = '3s'").await;
    site.write(
        "replies",
        "hang\n451 later\n250 OK\n554 no mail from jan@example.com",
    );
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("delivered", 1).await;
    site.accept(&lead("2")).await;
    site.deliveries_reach("failed", 1).await;
    let mail = mail(&site);
    let same_as_first = |key: &str| {
        mail.iter()
            .map(|other| other.pointer(key) == mail[0].pointer(key))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        same_as_first("/headers/Message-ID"),
        [true, true, true, false]
    );
    assert_eq!(
        same_as_first("/peer"),
        [true, false, false, false],
        "a connection that timed out is not used again"
    );
    assert_lacks(&site.log(), &["jan@"]);
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_wrong_login_is_retried_until_the_password_is_corrected() {
    let (site, _smtp) = site_with_server(
        "starttls",
        "smtp://forms:wrong@localhost:PORT?tls=required",
        "",
    )
    .await;
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.logs("SMTP 535; check the login").await;
    site.write("url", site.read("url").replace("forms:wrong@", LOGIN));
    site.deliveries_reach("delivered", 1).await;
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn nothing_is_sent_to_a_server_without_starttls_or_with_an_unknown_certificate() {
    for (mode, roots, cause) in [
        ("plain", "ca.pem", "STARTTLS"),
        ("starttls", "/dev/null", "certificate"),
    ] {
        let (site, _smtp) = site_with_server(
            mode,
            &format!("smtp://{LOGIN}localhost:PORT?tls=required"),
            "",
        )
        .await;
        let site = site.with_variable("SSL_CERT_FILE", roots);
        assert_has(&site.cli_error("check --destination sales").await, &[cause]);
        assert!(mail(&site).is_empty());
    }
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn the_heaviest_leads_are_mailed_whole() {
    let (site, _smtp) = site_with_server("plain", "smtp://127.0.0.1:PORT", "").await;
    let _server = site.start().await;
    site.accept(&heavy_lead("fields")).await;
    site.deliveries_reach("delivered", 1).await;
    site.accept(&lead_with(
        "lines",
        json!({"text": "\n".repeat(500_000) + "the end"}),
    ))
    .await;
    site.deliveries_reach("delivered", 2).await;
    let mail = mail(&site);
    assert_has(mail[0]["text"].as_str().unwrap(), &["field 9979"]);
    assert_has(mail[1]["text"].as_str().unwrap(), &["the end"]);
}

fn header<'a>(mail: &'a Value, name: &str) -> &'a str {
    mail["headers"][name].as_str().unwrap_or_default()
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_lead_that_only_its_visitor_heard_of_is_unrouted() {
    let keys = "to_visitor = true\nsubject = 'Thanks'\ntext = 'Thanks'\n\
                [destinations.never]\ntype = 'log'\nwhen = 'false'";
    let (site, _smtp) = site_with_out(keys).await;
    let site = site.with("FORMS__CONTACT__DELIVER_TO", "out,never");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("delivered", 1).await;
    site.deliveries_reach("skipped", 1).await;
    assert_has(&site.problem("lead_unrouted").await, &["contact"]);
}

/// The form delivers to `out`, whose keys follow.
async fn site_with_out(keys: &str) -> (Site, Process) {
    let out = format!("[destinations.out]\ntype = 'email'\n{keys}");
    let (site, smtp) = site_with_server("plain", "smtp://127.0.0.1:PORT", &out).await;
    (site.with("FORMS__CONTACT__DELIVER_TO", "out"), smtp)
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_dead_or_busy_address_costs_the_others_nothing_and_is_named() {
    let keys = "to = ['dead@example.com', 'Biuro <biuro@żółć.pl>']\ncc = 'busy@example.com'\nbcc = 'hidden@example.com'";
    let (site, _smtp) = site_with_out(keys).await;
    site.write("busy", "");
    let _server = site.start().await;
    site.accept(&lead_with("1", json!({"email": "jan@żółć.pl"})))
        .await;
    eventually("it is retried", async || site.attempts().await > 1).await;
    site.remove("busy");
    site.deliveries_reach("delivered", 1).await;
    let mail = mail(&site);
    let recipients: Vec<&Value> = mail.iter().map(|mail| &mail["recipients"]).collect();
    assert_eq!(
        json!(recipients),
        json!([
            ["biuro@xn--kda4b0koi.pl", "hidden@example.com"],
            ["busy@example.com"]
        ])
    );
    assert_eq!(header(&mail[0], "Reply-To"), "jan@xn--kda4b0koi.pl");
    assert_eq!(mail[0]["hello"], "example.com");
    assert_lacks(&mail[0]["headers"].to_string(), &["hidden"]);
    assert_has(
        &site.problem("recipient_refused").await,
        &["dead@example.com"],
    );
    site.write(
        "config/receiver.toml",
        site.read("config/receiver.toml").replace("dead@", "alive@"),
    );
    site.becomes_well().await;
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_spent_quota_and_a_disabled_login_are_not_the_leads_fault() {
    let (site, _smtp) = site_with_out("to = 'a@example.com'").await;
    site.write(
        "replies",
        "550 5.4.5 Daily user sending limit exceeded\n550 5.7.30 Basic is off",
    );
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("delivered", 1).await;
    assert_has(&site.log(), &["daily limit", "set `oauth` as docs/mail.md"]);
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn named_accounts_log_in_with_a_password_as_typed_and_with_oauth() {
    let tokens = Mock::start(|seen| {
        let expected = "grant_type=client_credentials&client_id=app&client_secret=s%26cret\
                        &scope=https%3A%2F%2Foutlook.office365.com%2F.default";
        match seen.body == expected {
            true => reply(200, json!({"access_token": "ACCESS", "expires_in": 3599})),
            false => reply(401, json!({"error": "invalid_client"})),
        }
    })
    .await;
    let tables = format!(
        "[smtp.typed]\nurl_file = 'url'\nfrom = 'a@example.com'\nuser = 'typed'\npassword = 'a%41b'
         [smtp.hotel]\nurl_file = 'url'\nfrom = 'hotel@hotel.example'\nuser = 'hotel@example.com'
         oauth = {{ token_url = '{}', client_id = 'app', client_secret = 's&cret' }}
         [smtp.broken]\nurl_file = 'missing'
         [destinations.a]\ntype = 'email'\nsmtp = 'typed'\nto = 'a@example.com'
         [destinations.b]\ntype = 'email'\nsmtp = 'Hotel'\nto = 'b@example.com'",
        tokens.url
    );
    let (site, _smtp) =
        site_with_server("starttls", "smtp://localhost:PORT?tls=required", &tables).await;
    let site = site.with("FORMS__CONTACT__DELIVER_TO", "a,b");
    let _server = site.start().await;
    for (count, id) in [(2, "1"), (4, "2")] {
        site.accept(&lead(id)).await;
        site.deliveries_reach("delivered", count).await;
    }
    assert!(mail(&site).iter().all(|mail| mail["login"] == true));
    assert_eq!(tokens.count(), 1);
    assert_has(&site.cli_error("check").await, &["smtp.broken.url_file"]);
    assert_lacks(&site.log(), &["ACCESS", "s&cret"]);
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn routes_pick_recipients_and_a_visitors_text_is_never_one() {
    let keys = "to = 'biuro@example.com'\nreply_to = 'szef@example.com'\nto_by = 'fields.miasto'
                routes = { 'Łódź' = 'lodz@example.com', 'Zielona Góra' = ['zg@example.com'] }
                [forms.contact.labels]\nMiasto = 'Twoje miasto'";
    let (site, _smtp) = site_with_out(keys).await;
    let site = site.with("FORMS__CONTACT__TITLE", "Hotel Nad Wisłą");
    let _server = site.start().await;
    let cases = [
        (json!(" LODZ "), json!(["lodz@example.com"])),
        (
            json!(["zielona  gora", "Łódź", "Pcim"]),
            json!(["zg@example.com", "lodz@example.com"]),
        ),
        (json!("evil@example.org"), json!(["biuro@example.com"])),
        (json!(null), json!(["biuro@example.com"])),
    ];
    for (count, (city, recipients)) in (1..).zip(cases) {
        site.accept(&lead_with(&count.to_string(), json!({"miasto": city})))
            .await;
        site.deliveries_reach("delivered", count).await;
        assert_eq!(mail(&site).pop().unwrap()["recipients"], recipients);
    }
    let first = &mail(&site)[0];
    assert_eq!(header(first, "Reply-To"), "szef@example.com");
    let parts = [
        "(Hotel Nad Wisłą)",
        "Twoje miasto:",
        "Source: www.google.com",
    ];
    assert_has(first["text"].as_str().unwrap(), &parts);
    let shown = site.cli("check --destination out --dry-run --lead 1").await;
    assert_has(&shown, &["To: lodz@example.com", "LODZ"]);
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_confirmation_is_no_spam_relay() {
    let (site, _smtp) =
        site_with_out("to_visitor = true\nsubject = 'Dziękujemy'\ntext = 'Odpowiemy.'").await;
    let server = site.start().await;
    let from = |id: &str, email: &str| lead_with(id, json!({"name": HOSTILE_TEXT, "email": email}));
    site.accept(&from("first", "jan@example.com")).await;
    site.deliveries_reach("delivered", 1).await;
    server.stop().await;
    let _server = site.start().await;
    let skipped = [
        "JAN@example.com",
        "j**@example.com",
        "",
        "dead@example.com",
        "a@example.com\r\nBcc: b@example.com",
        "a@example.com; b@example.com",
    ];
    for (id, email) in skipped.iter().enumerate() {
        site.accept(&from(&format!("skipped {id}"), email)).await;
    }
    site.deliveries_reach("skipped", 6).await;
    assert!(site.is_well().await);
    let [only] = &mail(&site)[..] else {
        panic!("{:?}", mail(&site))
    };
    assert_eq!(
        json!([only["recipients"], only["text"].as_str().unwrap().trim()]),
        json!([["jan@example.com"], "Odpowiemy."])
    );

    for id in 0..110 {
        site.accept(&from(&id.to_string(), &format!("{id}@example.com")))
            .await;
    }
    site.deliveries_reach("pending", 0).await;
    // The dead address has used one of the hundred.
    assert_eq!(mail(&site).len(), 99);
}

#[tokio::test]
async fn a_timeout_while_connecting_names_the_port_and_suggests_587() {
    // Nothing accepts from it, so it is as silent as a port that a firewall drops.
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = silent.local_addr().unwrap().port();
    let rest = format!(
        "[smtp]\nurl = 'smtp://127.0.0.1:{port}?tls=required'\nfrom = 'forms@example.com'
         [destinations.sales]\ntype = 'email'\nto = 'sales@example.com'\ntimeout = '2s'"
    );
    let site = Site::with_form(Db::Sqlite, &["sales"], &rest);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.logs("attempt failed").await;
    assert_has(
        &site.log(),
        &[&format!("connecting to port {port}"), "587?tls=required"],
    );
    assert_eq!(site.deliveries_in("pending").await, 1);
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_reply_keeps_the_word_that_the_starttls_url_ends_in() {
    let url = format!("smtp://{LOGIN}localhost:PORT?tls=required");
    let (site, _smtp) = site_with_server("starttls", &url, "").await;
    site.write("replies", "554 a signature is required");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("failed", 1).await;
    assert_has(&site.cli("leads show 1 --json").await, &["is required"]);
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_mail_can_be_traced_until_its_lead_is_erased() {
    let (site, _smtp) =
        site_with_server("plain", "smtp://localhost:PORT", "cc = 'dead@example.com'").await;
    let site = site
        .with("ADMIN__PASSWORD", "sesame")
        .with("ALERTS__DELIVER_TO", "[]");
    site.write("replies", "250 Queued as 4F2A");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("delivered", 1).await;

    let sent = mail(&site).remove(0);
    let id = sent["headers"]["Message-ID"]
        .as_str()
        .unwrap()
        .trim_matches(['<', '>']);
    let trace = [
        "Taken for: sales@example.com, boss@example.com",
        "Refused for: dead@example.com",
        "Queued as 4F2A",
        id,
    ];
    assert_has(&site.cli("leads show 1").await, &trace);
    assert_has(
        &crate::console::pages::page(&site, "/leads/1").await,
        &trace,
    );
    site.cli("leads erase --id 1 --yes").await;
    assert_lacks(&site.read("data/leads.db"), &[id, "4F2A"]);
}
