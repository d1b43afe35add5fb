//! One set of bad replies, against each step of each type of destination that speaks HTTP.
//!
//! Each case is a destination with a service of its own, which does what it is asked and then spoils
//! one reply. It must end up holding what it holds when no reply is spoilt.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::{Body, Bytes, to_bytes};
use axum::response::Response;
use futures_util::{FutureExt, StreamExt, stream};
use serde_json::{Value, json};

use super::crms::Account;
use super::graph::Microsoft;
use super::sheets::Google;
use super::{chats, crms, graph, sheets};
use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Bad {
    CutOff,
    Instead(&'static str),
    TooLarge,
}

const BAD_REPLIES: [Bad; 7] = [
    Bad::CutOff,
    Bad::Instead(""),
    Bad::Instead("<!DOCTYPE html><html><body>Sign in to this network</body></html>"),
    Bad::Instead("[]"),
    Bad::Instead("{}"),
    Bad::Instead(r#"{"success":true,"data":{},"id":null,"list":[],"values":7}"#),
    Bad::TooLarge,
];

impl Bad {
    fn spoil(self, good: Response) -> Response {
        static SPACES: [u8; 1 << 16] = [b' '; 1 << 16];
        let (head, body) = good.into_parts();
        let body = to_bytes(body, usize::MAX).now_or_never().unwrap().unwrap();
        let body = match self {
            Self::Instead(text) => Body::from(text),
            Self::CutOff => {
                let half = stream::iter([Ok(body.slice(..body.len() / 2))]);
                let hang_up = stream::once(async {
                    // Lets the first half leave.
                    tokio::time::sleep(Duration::from_millis(20)).await;
                    Err(io::Error::other("cut off"))
                });
                Body::from_stream(half.chain(hang_up))
            }
            // The part that fits is a good reply.
            Self::TooLarge => {
                let spaces = std::iter::repeat_n(Bytes::from_static(&SPACES), 600);
                let chunks = std::iter::once(body).chain(spaces);
                Body::from_stream(stream::iter(chunks.map(io::Result::Ok)))
            }
        };
        Response::from_parts(head, body)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    Http,
    HttpByStatus,
    HttpByReply,
    Slack,
    Discord,
    DiscordRefusing,
    Teams,
    Telegram,
    TelegramRefusing,
    SmsApi,
    HubSpot,
    HubSpotKnowingThem,
    HubSpotRefusing,
    Pipedrive,
    PipedriveKnowingThem,
    PipedriveLosingReplies,
    Sheets,
    SheetsLosingAReply,
    Graph,
    GraphRefusing,
}

/// The setting, the method and a part of the address of the step, and whether a bad reply to it costs
/// an attempt. Where it does not, the status is enough, or the result is read back.
const STEPS: [(Setting, &str, &str, bool); 29] = [
    (Setting::Http, "POST", "/", false),
    (Setting::HttpByStatus, "POST", "/", false),
    (Setting::HttpByReply, "POST", "/", true),
    (Setting::Slack, "POST", "/", false),
    (Setting::Discord, "POST", "/", false),
    (Setting::DiscordRefusing, "POST", "/", false),
    (Setting::Teams, "POST", "/", false),
    (Setting::Telegram, "POST", "/", true),
    (Setting::TelegramRefusing, "POST", "/", true),
    (Setting::SmsApi, "POST", "/", true),
    (Setting::HubSpot, "POST", "/contacts", true),
    (Setting::HubSpot, "POST", "/notes", true),
    (Setting::HubSpotKnowingThem, "GET", "/contacts", true),
    (Setting::HubSpotKnowingThem, "PATCH", "/contacts", true),
    (Setting::HubSpotRefusing, "POST", "/contacts", true),
    (Setting::PipedriveKnowingThem, "GET", "/search", true),
    (Setting::Pipedrive, "POST", "/persons", true),
    (Setting::Pipedrive, "POST", "/leads", true),
    (Setting::Pipedrive, "POST", "/notes", true),
    (Setting::PipedriveLosingReplies, "GET", "/leads", true),
    (Setting::PipedriveLosingReplies, "GET", "/notes", true),
    (Setting::Sheets, "POST", "/token", true),
    (Setting::Sheets, "GET", "1:1", true),
    (Setting::Sheets, "PUT", "A1", false),
    (Setting::Sheets, "POST", ":append", false),
    (Setting::SheetsLosingAReply, "GET", "COLUMNS", true),
    (Setting::Graph, "POST", "/token", true),
    (Setting::Graph, "POST", "/sendMail", false),
    (Setting::GraphRefusing, "POST", "/sendMail", true),
];

#[derive(Default)]
struct Service {
    account: Account,
    google: Google,
    microsoft: Microsoft,
    /// SMSAPI's `idx` of each text that was sent.
    texts: Vec<String>,
    requests: usize,
    /// Gone once it has been used.
    bad: Option<Bad>,
}

impl Setting {
    fn keys(self, name: &str, url: &str, key_file: &str) -> String {
        let hook = |kind: &str| format!("type = '{kind}'\nurl = '{url}'\n");
        let api = |kind: &str| format!("type = '{kind}'\napi_url = '{url}'\n");
        match self {
            Self::Http => hook("http"),
            Self::HttpByStatus => hook("http") + "delivered_when = 'status == 200'",
            Self::HttpByReply => hook("http") + "delivered_when = 'reply.ok'",
            Self::Slack => hook("slack"),
            Self::Discord | Self::DiscordRefusing => hook("discord"),
            Self::Teams => hook("teams"),
            Self::Telegram | Self::TelegramRefusing => {
                api("telegram") + "token = '12:token'\nchat_id = 5"
            }
            Self::SmsApi => api("smsapi") + "token = 'token'\nto = '500100200'",
            Self::HubSpot | Self::HubSpotKnowingThem => api("hubspot") + "token = 'token'",
            Self::HubSpotRefusing => {
                api("hubspot") + "token = 'token'\nmap = { industry = 'Unknown', city = 'Łódź' }"
            }
            Self::Pipedrive | Self::PipedriveKnowingThem | Self::PipedriveLosingReplies => {
                api("pipedrive") + "token = 'token'"
            }
            Self::Sheets | Self::SheetsLosingAReply => sheets::keys(url, key_file),
            Self::Graph | Self::GraphRefusing => {
                let first = if self == Self::Graph { "a" } else { "dead" };
                format!(
                    "type = 'email'\nto = ['{first}@example.com', 'b@example.com']
                     bcc = 'c@example.com'\nsmtp = '{name}'\n[smtp.{name}]\n{}",
                    graph::account(url)
                )
            }
        }
    }

    fn service(self) -> Service {
        let mut service = Service::default();
        service.google.grid = vec![vec![json!("Status"), json!("Phone")]];
        match self {
            Self::HubSpotKnowingThem => {
                let contact =
                    json!({"email": "jan@example.com", "firstname": "Janusz", "phone": "1"});
                service.account.all("contacts").push(contact);
            }
            Self::PipedriveKnowingThem => {
                let person = json!({"name": "Janusz", "emails": [{"value": "jan@example.com"}]});
                service.account.all("persons").push(person);
            }
            Self::PipedriveLosingReplies => {
                service.account.mishaps = [("leads", true), ("notes", true)].into()
            }
            Self::SheetsLosingAReply => service.google.mishap = Some((true, Some(503))),
            _ => {}
        }
        service
    }

    fn answer(self, service: &mut Service, seen: &Seen) -> Option<Response> {
        service.requests += 1;
        let is_first = service.requests == 1;
        match self {
            Self::Http | Self::HttpByStatus | Self::HttpByReply => reply(200, json!({"ok": true})),
            Self::Slack => chats::slack(seen),
            Self::DiscordRefusing if is_first => reply(400, json!({"code": 220_001})),
            Self::Discord | Self::DiscordRefusing => chats::discord(seen),
            Self::Teams => reply(202, ""),
            Self::TelegramRefusing if seen.json()["chat_id"] == 5 => reply(
                400,
                json!({"ok": false, "parameters": {"migrate_to_chat_id": -100}}),
            ),
            Self::Telegram | Self::TelegramRefusing => chats::telegram(seen),
            Self::SmsApi => {
                let (_, key) = url::form_urlencoded::parse(seen.body.as_bytes())
                    .find(|(name, _)| name == "idx")?;
                if service.texts.iter().any(|sent| *sent == key) {
                    return reply(200, json!({"error": 53}));
                }
                service.texts.push(key.into_owned());
                reply(200, json!({"count": 1, "list": [{"id": "1"}]}))
            }
            Self::HubSpot | Self::HubSpotKnowingThem | Self::HubSpotRefusing => {
                crms::hubspot(&mut service.account, seen)
            }
            Self::Pipedrive | Self::PipedriveKnowingThem | Self::PipedriveLosingReplies => {
                crms::pipedrive(&mut service.account, seen)
            }
            Self::Sheets | Self::SheetsLosingAReply => service.google.answer(seen),
            Self::Graph | Self::GraphRefusing => service.microsoft.answer(seen),
        }
    }
}

struct Case {
    name: String,
    service: Arc<Mutex<Service>>,
    keys: String,
}

impl Case {
    async fn start(
        site: &Site,
        key_file: &Value,
        step: usize,
        name: String,
        bad: Option<Bad>,
    ) -> Self {
        let (setting, method, address, _) = STEPS[step];
        let service = Arc::new(Mutex::new(Service {
            bad,
            ..setting.service()
        }));
        let shared = service.clone();
        let mock = Mock::start(move |seen| {
            let service = &mut *shared.lock().unwrap();
            let good = setting.answer(service, seen)?;
            let is_the_step = seen.method == method && seen.uri.contains(address);
            Some(match service.bad.take_if(|_| is_the_step) {
                Some(bad) => bad.spoil(good),
                None => good,
            })
        })
        .await;
        let mut key_file = key_file.clone();
        key_file["token_uri"] = format!("{}/token", mock.url).into();
        let path = format!("keys/{name}.json");
        site.write(&path, key_file.to_string());
        service.lock().unwrap().google.key_file = key_file;
        Self {
            keys: setting.keys(&name, &mock.url, &path),
            name,
            service,
        }
    }

    fn holdings(&self, setting: Setting) -> Value {
        let service = &mut *self.service.lock().unwrap();
        if setting == Setting::HubSpot {
            // HubSpot cannot be asked for the note, so it may get the same one twice.
            service.account.all("notes").dedup();
        }
        let objects =
            ["contacts", "persons", "leads", "notes"].map(|kind| service.account.all(kind).clone());
        let mailed = service.microsoft.sent.iter().map(|mail| mail.header("To"));
        let mailed: Vec<String> = mailed.collect();
        json!([objects, service.google.grid, service.texts.len(), mailed])
    }

    async fn attempts(&self, site: &Site) -> i64 {
        site.attempts_to(&self.name).await
    }
}

#[tokio::test]
async fn no_step_acts_on_a_bad_reply_and_the_lead_arrives_after_it() {
    let site = Site::new(Db::Sqlite, "").with_fast_retries();
    let key_file = service_account("");
    let mut steps = Vec::new();
    for step in 0..STEPS.len() {
        let mut cases = vec![Case::start(&site, &key_file, step, format!("s{step}"), None).await];
        for (index, bad) in BAD_REPLIES.into_iter().enumerate() {
            let name = format!("s{step}x{index}");
            cases.push(Case::start(&site, &key_file, step, name, Some(bad)).await);
        }
        steps.push(cases);
    }
    let names: Vec<&str> = steps.iter().flatten().map(|case| &*case.name).collect();
    let table = |case: &Case| format!("[destinations.{}]\n{}\n", case.name, case.keys);
    let tables: String = steps.iter().flatten().map(table).collect();
    site.configure_form(&names, &tables);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("pending", 0).await;

    let delivered = site.deliveries_in("delivered").await;
    assert_eq!(delivered, names.len() as i64);
    for (step, cases) in STEPS.into_iter().zip(&steps) {
        let (setting, _, _, costs_an_attempt) = step;
        let (good, spoilt) = cases.split_first().unwrap();
        let attempts = good.attempts(&site).await + i64::from(costs_an_attempt);
        for (bad, case) in BAD_REPLIES.into_iter().zip(spoilt) {
            let what = format!("{step:?} {bad:?}");
            assert!(case.service.lock().unwrap().bad.is_none(), "unused: {what}");
            assert_eq!(case.holdings(setting), good.holdings(setting), "{what}");
            assert_eq!(case.attempts(&site).await, attempts, "{what}");
        }
    }
    assert_eq!(site.attempts_with_reply("%\"access_token%").await, 0);
}

#[tokio::test]
async fn a_body_that_never_ends_does_not_undo_a_status_that_is_enough() {
    let endless = || Body::from_stream(stream::pending::<io::Result<Bytes>>());
    let mock = Mock::start(move |_| Some(Response::new(endless()))).await;
    let settings = [
        ("http", Setting::HttpByStatus),
        ("slack", Setting::Slack),
        ("discord", Setting::Discord),
        ("teams", Setting::Teams),
    ];
    let tables = settings.map(|(name, setting)| {
        format!(
            "[destinations.{name}]\n{}\n",
            setting.keys(name, &mock.url, "")
        )
    });
    let site = Site::with_form(
        Db::Sqlite,
        &settings.map(|(name, _)| name),
        &tables.concat(),
    );
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("delivered", 4).await;
    assert_eq!(mock.count(), 4);
}
