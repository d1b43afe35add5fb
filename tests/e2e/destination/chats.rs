//! Slack, Discord and Telegram, against mocks that hold them to their documented limits.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::support::*;

fn units(text: &Value) -> usize {
    text.as_str().unwrap_or_default().encode_utf16().count()
}

pub fn slack(seen: &Seen) -> Option<Response> {
    let fits = seen.json()["blocks"]
        .as_array()?
        .iter()
        .all(|block| (1..=3000).contains(&units(&block["text"]["text"])));
    if fits {
        reply(200, "ok")
    } else {
        reply(400, "invalid_payload")
    }
}

pub fn discord(seen: &Seen) -> Option<Response> {
    match units(&seen.json()["content"]) {
        _ if !seen.header("user-agent").starts_with("DiscordBot (") => {
            reply(403, json!({"code": 40333}))
        }
        0 => reply(400, json!({"code": 50006})),
        2001.. => reply(400, json!({"code": 50035})),
        _ => reply(200, json!({"id": "1"})),
    }
}

pub fn telegram(seen: &Seen) -> Option<Response> {
    let failure = |code: u16, description: &str| {
        reply(
            code,
            json!({"ok": false, "error_code": code, "description": description}),
        )
    };
    match units(&seen.json()["text"]) {
        _ if seen.uri != "/bot12:token/sendMessage" => failure(401, "Unauthorized"),
        0 | 4097.. => failure(400, "Bad Request: message is too long"),
        _ => reply(200, json!({"ok": true, "result": {}})),
    }
}

fn site_for(kind: &str, chat: &Mock, keys: &str) -> Site {
    let address = match kind {
        "telegram" => format!("api_url = '{}'\ntoken = '12:token'\nchat_id = 5", chat.url),
        _ => format!("url = '{}/hook?thread_id=7'", chat.url),
    };
    Site::with_form(
        Db::Sqlite,
        &["chat"],
        &format!("[destinations.chat]\ntype = '{kind}'\n{address}\n{keys}"),
    )
    .with_fast_retries()
}

async fn deliver(site: Site, chat: &Mock, bodies: &[String]) -> Vec<Seen> {
    let _server = site.start().await;
    for body in bodies {
        site.accept(body).await;
    }
    site.deliveries_reach("delivered", bodies.len() as i64)
        .await;
    chat.seen()
}

const LINK: &str = "https://panel.octaforms.pl/leads/1";

#[tokio::test]
async fn slack_gets_a_hostile_lead_as_plain_text_shortened_and_paced() {
    let chat = Mock::start(slack).await;
    let many_fields = (0..2000).map(|n| (n.to_string(), json!("<&>"))).collect();
    let seen = deliver(
        site_for("slack", &chat, ""),
        &chat,
        &[hostile_lead("1"), lead_with("2", many_fields), lead("3")],
    )
    .await;
    let body = seen[0].json();
    assert_eq!(
        json!([
            body["text"],
            body["unfurl_links"],
            body["unfurl_media"],
            body["blocks"][0]["text"]["type"]
        ]),
        json!(["New lead (contact)", false, false, "plain_text"])
    );
    assert_has(
        body["blocks"][0]["text"]["text"].as_str().unwrap(),
        &["&lt;!channel&gt;", "{{ 7*7 }}", "😀…", "phone: 500 600 700"],
    );
    assert_eq!(
        body["blocks"][1]["text"]["text"],
        format!("<{LINK}|Open in OctaForms>")
    );
    assert!(seen[2].at - seen[0].at > Duration::from_millis(1200));
}

#[tokio::test]
async fn discord_gets_a_hostile_lead_in_one_code_block_with_no_pings() {
    let chat = Mock::start(discord).await;
    let seen = deliver(site_for("discord", &chat, ""), &chat, &[hostile_lead("1")])
        .await
        .remove(0);
    let body = seen.json();
    assert_eq!(
        json!([seen.uri, body["allowed_mentions"], body["flags"]]),
        json!(["/hook?thread_id=7&wait=true", {"parse": []}, 4])
    );
    let parts: Vec<&str> = body["content"].as_str().unwrap().split("```").collect();
    assert_eq!(
        (parts.len(), parts[0], parts[2]),
        (3, "", format!("\n<{LINK}>").as_str())
    );
    assert_has(parts[1], &["@everyone", "{{ 7*7 }}", "phone: 500 600 700"]);
}

#[tokio::test]
async fn telegram_gets_a_hostile_template_covered_by_pre_with_the_link_kept() {
    let chat = Mock::start(telegram).await;
    let site = site_for(
        "telegram",
        &chat,
        "text = '{{ fields.name }} {{ fields.message }}'",
    );
    let body = deliver(
        site,
        &chat,
        &[hostile_lead("1"), lead_with("empty", json!({}))],
    )
    .await[0]
        .json();
    let text = body["text"].as_str().unwrap();
    assert!(text.starts_with(HOSTILE_TEXT) && text.ends_with(&format!("😀…\n{LINK}")));
    assert_eq!(
        body["entities"],
        json!([{"type": "pre", "offset": 0, "length": units(&body["text"]) - LINK.len() - 1}])
    );
    assert_eq!(
        json!([
            body["chat_id"],
            body["parse_mode"],
            body["link_preview_options"]
        ]),
        json!([5, null, {"is_disabled": true}])
    );
}

#[tokio::test]
async fn the_built_in_message_reads_well_in_polish_and_links_only_to_the_web() {
    let chat = Mock::start(telegram).await;
    let site = site_for("telegram", &chat, "")
        .with("LANGUAGE", "pl")
        .with("TIMEZONE", "Europe/Warsaw");
    let body = json!({
        "id": "1", "created": "2026-07-15T10:30:00+0000", "overviewUrl": "javascript:alert(1)",
        "fields": {
            "zgoda": true,
            "newsletter": false,
            "usługi": ["seo", "www"],
            "Telefon": "500 600 700",
        },
        "meta": {"tab": "callback", "form-url": "https://example.com/"},
    });
    let expected = "Prośba o oddzwonienie: 500 600 700 (contact)\n\nzgoda: tak\nnewsletter: nie\nusługi: seo, www\nTelefon: 500 600 700\n\n\
                    Formularz: contact\nCzas: 2026-07-15 12:30:00 CEST\nStrona: https://example.com/\nŹródło: wejście bezpośrednie\nID: 1";
    assert_eq!(
        deliver(site, &chat, &[body.to_string()]).await[0].json()["text"],
        expected
    );
}

#[tokio::test]
async fn each_services_own_way_of_asking_for_a_wait_is_obeyed() {
    let spent = [
        ("x-ratelimit-remaining", "0"),
        ("x-ratelimit-reset-after", "2.0"),
    ];
    let waits = [
        (
            "slack",
            Some((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "2")]).into_response()),
            slack as fn(&Seen) -> _,
        ),
        ("discord", reply(429, json!({"retry_after": 1.99})), discord),
        (
            "discord",
            Some((StatusCode::OK, spent).into_response()),
            discord,
        ),
        (
            "telegram",
            reply(429, json!({"ok": false, "parameters": {"retry_after": 2}})),
            telegram,
        ),
    ];
    futures_util::future::join_all(waits.map(async |(kind, mut first, then)| {
        let chat = Mock::start(move |seen| first.take().or_else(|| then(seen))).await;
        let seen = deliver(site_for(kind, &chat, ""), &chat, &[lead("1"), lead("2")]).await;
        assert!(
            seen[1].at - seen[0].at > Duration::from_millis(1900),
            "{kind}"
        );
    }))
    .await;
}

#[tokio::test]
async fn credential_errors_are_retried_and_hopeless_requests_are_not() {
    for (kind, status, body, outcome) in [
        ("slack", 403, json!("invalid_token"), "retry"),
        ("slack", 404, json!("no_service"), "retry"),
        ("slack", 410, json!("channel_is_archived"), "retry"),
        ("slack", 400, json!("invalid_payload"), "failed"),
        ("discord", 404, json!({"code": 10015}), "retry"),
        ("discord", 400, json!({"code": 220_001}), "retry"),
        ("discord", 400, json!({"code": 200_000}), "failed"),
        ("telegram", 401, json!({"ok": false}), "retry"),
        ("telegram", 200, json!({"ok": false}), "retry"),
        (
            "telegram",
            400,
            json!({"ok": false, "description": "Bad Request: chat not found"}),
            "retry",
        ),
        (
            "telegram",
            400,
            json!({"ok": false, "description": "Bad Request: message is too long"}),
            "failed",
        ),
    ] {
        let chat = Mock::start(move |_| reply(status, &body)).await;
        let site = site_for(kind, &chat, "");
        let _server = site.start().await;
        site.accept(&lead("1")).await;
        eventually("an attempt is recorded", async || site.attempts().await > 0).await;
        assert_eq!(
            site.json("leads show 1").await[0]["attempts"][0]["outcome"],
            outcome,
            "{kind} {status}"
        );
    }
}

#[tokio::test]
async fn a_telegram_group_that_became_a_supergroup_still_gets_its_leads() {
    let moved =
        json!({"ok": false, "error_code": 400, "parameters": {"migrate_to_chat_id": -100_123}});
    let chat = Mock::start(move |seen| {
        if seen.json()["chat_id"] == 5 {
            reply(400, &moved)
        } else {
            telegram(seen)
        }
    })
    .await;
    assert_eq!(
        deliver(site_for("telegram", &chat, ""), &chat, &[lead("1")]).await[1].json()["chat_id"],
        -100_123
    );
}

#[tokio::test]
async fn telegram_posts_into_a_forums_topic() {
    let chat = Mock::start(|_| reply(200, json!({"ok": true}))).await;
    let site = site_for("telegram", &chat, "message_thread_id = 42");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    assert_eq!(chat.wait_for(1).await[0].json()["message_thread_id"], 42);
}
