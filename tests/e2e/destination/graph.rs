//! Mail through Microsoft Graph, against a mock written from Microsoft's pages on `sendMail` and on
//! the grant of client credentials.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use axum::response::Response;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::support::*;

const CONFIRMATION: &str = "to_visitor = true\nsubject = 'Thanks'\ntext = 'Thanks'";

/// A message that was accepted.
#[derive(Clone)]
pub struct Mime(String);

#[derive(Default)]
pub struct Microsoft {
    pub sent: Vec<Mime>,
    tokens: usize,
    /// For the next messages: a status and an error's code. 202 takes the message.
    pub script: VecDeque<(u16, &'static str)>,
}

impl Mime {
    pub fn header(&self, name: &str) -> String {
        let head = self
            .0
            .split("\r\n\r\n")
            .next()
            .unwrap()
            .replace("\r\n ", " ");
        let prefix = format!("{name}: ");
        let value = head.lines().find_map(|line| line.strip_prefix(&prefix));
        value.unwrap_or_default().to_owned()
    }

    /// Decoded, or empty if there is no part of this type.
    pub fn part(&self, kind: &str) -> String {
        let Some((_, part)) = self.0.split_once(&format!("Content-Type: text/{kind}")) else {
            return String::new();
        };
        let (head, rest) = part.split_once("\r\n\r\n").unwrap();
        let boundary = self
            .0
            .split('"')
            .find(|text| rest.contains(&format!("\r\n--{text}")));
        let (body, _) = rest
            .split_once(&format!("\r\n--{}", boundary.unwrap()))
            .unwrap();
        let bytes = if head.contains("base64") {
            BASE64_STANDARD.decode(body.replace("\r\n", "")).unwrap()
        } else if head.contains("quoted-printable") {
            let escaped = body
                .replace("=\r\n", "")
                .replace('%', "%25")
                .replace('=', "%");
            percent_encoding::percent_decode_str(&escaped).collect()
        } else {
            body.into()
        };
        String::from_utf8(bytes).unwrap().replace("\r\n", "\n")
    }
}

fn refusal(status: u16, code: &str) -> Option<Response> {
    let mut response = reply(status, json!({"error": {"code": code, "message": "No."}}))?;
    if status == 429 {
        response.headers_mut().insert("retry-after", 1.into());
    }
    Some(response)
}

impl Microsoft {
    pub fn answer(&mut self, seen: &Seen) -> Option<Response> {
        if seen.uri == "/token" {
            return self.grant(seen);
        }
        if !seen.header("authorization").starts_with("Bearer ACCESS-") {
            return refusal(401, "InvalidAuthenticationToken");
        }
        if seen.method != "POST" || seen.uri != "/v1.0/users/forms@hotel.example/sendMail" {
            return refusal(404, "ErrorInvalidUser");
        }
        if seen.body.len() > 4 << 20 {
            return refusal(413, "RequestEntityTooLarge");
        }
        let mime = match BASE64_STANDARD.decode(&seen.body) {
            Ok(mime) if seen.header("content-type") == "text/plain" => mime,
            _ => return refusal(400, "ErrorMimeContentInvalidBase64String"),
        };
        let mime = Mime(String::from_utf8(mime).unwrap());
        if (mime.header("To") + &mime.header("Cc")).contains("dead@") {
            return refusal(400, "ErrorInvalidRecipients");
        }
        match self.script.pop_front() {
            Some((202, _)) | None => self.sent.push(mime),
            Some((status, code)) => return refusal(status, code),
        }
        reply(202, "")
    }

    fn grant(&mut self, seen: &Seen) -> Option<Response> {
        let form: HashMap<_, _> = url::form_urlencoded::parse(seen.body.as_bytes()).collect();
        let expected = json!({
            "grant_type": "client_credentials",
            "client_id": "app",
            "client_secret": "s&cret",
            "scope": "https://graph.microsoft.com/.default",
        });
        if json!(form) != expected {
            return reply(401, json!({"error": "invalid_client"}));
        }
        self.tokens += 1;
        let token = format!("ACCESS-{}", self.tokens);
        let granted = json!({"token_type": "Bearer", "expires_in": 3599, "access_token": token});
        reply(200, granted)
    }
}

/// The keys of an account whose token server and Graph are both at `url`.
pub fn account(url: &str) -> String {
    format!(
        "url = '{url}'\nuser = 'forms@hotel.example'\nfrom = 'forms@hotel.example'
         oauth = {{ token_url = '{url}/token', client_id = 'app', client_secret = 's&cret' }}\n"
    )
}

pub struct Tenant {
    pub mock: Mock,
    state: Arc<Mutex<Microsoft>>,
}

impl Tenant {
    pub async fn start(script: &[(u16, &'static str)]) -> Self {
        let state = Arc::new(Mutex::new(Microsoft {
            script: script.iter().copied().collect(),
            ..Microsoft::default()
        }));
        let shared = state.clone();
        let mock = Mock::start(move |seen| shared.lock().unwrap().answer(seen)).await;
        Self { mock, state }
    }

    /// The form delivers to `out`, which has these keys.
    pub fn site(&self, keys: &str) -> Site {
        let account = account(&self.mock.url);
        let tables = format!("[smtp]\n{account}[destinations.out]\ntype = 'email'\n{keys}");
        Site::with_form(Db::Sqlite, &["out"], &tables).with_fast_retries()
    }

    pub fn sent(&self) -> Vec<Mime> {
        self.state.lock().unwrap().sent.clone()
    }

    fn headers(&self, name: &str) -> Vec<String> {
        self.sent().iter().map(|mail| mail.header(name)).collect()
    }
}

#[tokio::test]
async fn each_hidden_recipient_gets_one_message_of_its_own_across_retries() {
    let script = [(202, ""), (202, ""), (429, "ApplicationThrottled")];
    let tenant = Tenant::start(&script).await;
    let site = tenant.site(
        "to = 'a@example.com'\ncc = 'b@example.com'
         bcc = ['x@example.com', 'A@example.com', 'y@example.com']",
    );
    let _server = site.start().await;
    site.accept(&hostile_lead("1")).await;
    site.deliveries_reach("delivered", 1).await;
    let to = ["a@example.com", "x@example.com", "y@example.com"];
    assert_eq!(tenant.headers("To"), to);
    assert_eq!(tenant.headers("Cc"), ["b@example.com", "", ""]);
    assert_eq!(tenant.headers("Bcc"), [""; 3]);
    assert_eq!(tenant.headers("Reply-To"), ["jan@example.com"; 3]);
    assert_lacks(&tenant.sent()[0].0, &to[1..]);
    let mut ids = tenant.headers("Message-ID");
    ids.dedup();
    assert_eq!(ids.len(), 3);
    let seen = tenant.mock.seen();
    let [_token, _, _, throttled, again] = &seen[..] else {
        panic!("{} requests", seen.len())
    };
    assert!((again.at - throttled.at).as_millis() >= 990);
}

#[tokio::test]
async fn an_address_that_graph_refuses_costs_the_others_nothing_and_is_named() {
    let tenant = Tenant::start(&[]).await;
    let site = tenant.site("to = ['dead@example.com', 'a@example.com']\ncc = 'b@example.com'");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("delivered", 1).await;
    assert_eq!(tenant.headers("To"), ["a@example.com", "b@example.com"]);
    let problem = site.problem("recipient_refused").await;
    assert_has(&problem, &["dead@example.com"]);
}

#[tokio::test]
async fn a_fault_of_the_account_makes_the_lead_wait_and_names_its_remedy() {
    let tenant = Tenant::start(&[
        (401, "InvalidAuthenticationToken"),
        (403, "ErrorAccessDenied"),
        (404, "ErrorInvalidUser"),
        (200, "a page of some proxy"),
        (400, "ErrorNewToUs"),
        (403, "ErrorNewToUs"),
    ])
    .await;
    let site = tenant.site("to = 'a@example.com'");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("delivered", 1).await;
    assert_eq!(tenant.sent().len(), 1);
    assert_eq!(tenant.state.lock().unwrap().tokens, 4);
    assert_eq!(site.attempts_saying("look up the code").await, 2);
    for remedy in ["Mail.Send", "two hours", "check `user`"] {
        assert_eq!(site.attempts_saying(remedy).await, 1, "{remedy}");
    }
    assert_lacks(&site.log(), &["ACCESS", "s&cret"]);
}

#[tokio::test]
async fn a_confirmation_is_retried_after_a_refusal_and_never_after_an_unclear_reply() {
    let script = [
        (503, "ServiceUnavailable"),
        (202, ""),
        (504, "UnknownError"),
    ];
    let tenant = Tenant::start(&script).await;
    let site = tenant.site(CONFIRMATION);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("delivered", 1).await;
    for (count, email) in [(1, "ewa@example.com"), (2, "dead@example.com")] {
        site.accept(&lead_with(email, json!({"email": email})))
            .await;
        site.deliveries_reach("skipped", count).await;
    }
    assert_eq!(tenant.headers("To"), ["jan@example.com"]);
}

#[tokio::test]
async fn a_confirmation_waits_while_graph_cannot_be_reached() {
    let tenant = Tenant::start(&[]).await;
    let closed = format!("http://127.0.0.1:{}", free_port());
    let site = tenant.site(CONFIRMATION);
    let working = site.read("config/receiver.toml");
    let url = format!("\nurl = '{}'", tenant.mock.url);
    let broken = working.replace(&url, &format!("\nurl = '{closed}'"));
    site.write("config/receiver.toml", broken);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.logs("cannot connect").await;
    site.write("config/receiver.toml", working);
    site.deliveries_reach("delivered", 1).await;
}

#[tokio::test]
async fn a_lead_too_large_for_graph_as_html_goes_whole_as_text() {
    let tenant = Tenant::start(&[]).await;
    let site = tenant.site("to = 'a@example.com'");
    let _server = site.start().await;
    site.accept(&heavy_lead("1")).await;
    site.deliveries_reach("delivered", 1).await;
    assert_has(&tenant.sent()[0].part("plain"), &["field 9979"]);
}

#[tokio::test]
async fn check_and_alerts_go_through_graph() {
    let tenant = Tenant::start(&[]).await;
    let site = tenant.site("to = 'a@example.com'\n[alerts]\ndeliver_to = ['out']");
    assert_has(&site.cli("check --destination out").await, &["HTTP 202"]);
    let _server = site.start().await;
    site.post_as("contact", "wrong", now(), &lead("1")).await;
    eventually("an alert is mailed", async || tenant.sent().len() > 1).await;
    assert_has(&tenant.sent()[1].part("html"), &["Alert", "contact"]);
}

#[tokio::test]
async fn a_graph_account_needs_an_application_and_tls() {
    let password = "url = 'https://graph.microsoft.com'\nuser = 'a@example.com'\npassword = 'p'";
    let clear = account("http://graph.example");
    for (keys, cause) in [(password, "smtp.hotel.oauth"), (&clear, "use https://")] {
        let site = Site::with_form(Db::Sqlite, &[], &format!("[smtp.hotel]\n{keys}"));
        assert_has(&site.cli_error("check").await, &[cause]);
    }
}

#[tokio::test]
async fn a_clients_report_goes_through_graph_with_its_workbook() {
    let tenant = Tenant::start(&[]).await;
    let site = Site::new(
        Db::Sqlite,
        &format!("[smtp]\n{}", account(&tenant.mock.url)),
    );
    let client = format!("report_to = ['boss@example.com']\n[forms.contact]\nsecret = '{SECRET}'");
    site.write("config/clients/hotel.toml", client);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    let month = jiff::Timestamp::now().strftime("%Y-%m");
    let command = format!("reports send --client hotel --month {month}");
    assert_has(&site.cli(&command).await, &["with 1 lead"]);
    assert_eq!(tenant.headers("To"), ["boss@example.com"]);
    let attachment = [&format!("hotel-{month}.xlsx"), "spreadsheetml", "\r\nUEsDB"];
    assert_has(&tenant.sent()[0].0, &attachment);
}

#[tokio::test]
async fn leads_with_no_name_share_neither_a_subject_nor_a_thread() {
    let tenant = Tenant::start(&[]).await;
    let site = tenant.site("to = 'a@example.com'");
    let _server = site.start().await;
    for id in ["1", "2"] {
        site.accept(&lead_with(id, json!({"message": "Dzień dobry"})))
            .await;
    }
    site.deliveries_reach("delivered", 2).await;
    for header in ["Subject", "References"] {
        let values = tenant.headers(header);
        assert_ne!(values[0], values[1], "{header}");
    }
    assert_eq!(
        tenant.headers("X-Auto-Response-Suppress"),
        ["OOF, AutoReply"; 2]
    );
}

#[tokio::test]
async fn a_token_url_in_clear_text_gets_no_secret_and_the_lead_waits() {
    let proxy = Mock::answering(200).await;
    let rest = "[smtp]\nurl = 'https://graph.invalid'\nuser = 'a@example.com'
        oauth = { token_url = 'http://login.invalid/token', client_id = 'app', client_secret = 's' }
        [destinations.mail]\ntype = 'email'\nfrom = 'a@example.com'\nto = 'b@example.com'";
    let site = Site::with_form(Db::Sqlite, &["mail"], rest)
        .with_variable("HTTP_PROXY", &proxy.url)
        .with_variable("HTTPS_PROXY", &proxy.url);
    let _server = site.start().await;
    site.cli("send").await;
    assert_has(
        &site.problem("config_mistake").await,
        &["token_url", "https://"],
    );
    site.deliveries_reach("pending", 1).await;
    assert_eq!(proxy.count(), 0);
}
