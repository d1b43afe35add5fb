//! What a reply to `http` means, and where the request goes.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::json;

use crate::support::*;

async fn first_attempt(
    keys: &str,
    status: u16,
    location: &'static str,
    body: &'static str,
) -> String {
    let status = StatusCode::from_u16(status).unwrap();
    let crm =
        Mock::start(move |_| Some((status, [("location", location)], body).into_response())).await;
    let site = Site::with_form(Db::Sqlite, &["crm"], &(crm.as_destination("crm") + keys));
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    eventually("it is tried", async || site.attempts().await > 0).await;
    let attempt = &site.json("leads show 1").await[0]["attempts"][0];
    format!("{} {}", attempt["outcome"], attempt["summary"])
}

#[tokio::test]
async fn each_ordinary_reply_is_judged_for_what_it_means() {
    let rule = "delivered_when = 'status in [200, 409] and not reply.error'";
    for (keys, status, location, body, expected) in [
        (
            "",
            302,
            "https://script.googleusercontent.com/macros/echo?x",
            "",
            ["delivered", "302"],
        ),
        (
            "",
            302,
            "https://accounts.google.com/?script.googleusercontent.com",
            "",
            ["retry", "302"],
        ),
        ("", 400, "", "Queue is full.", ["retry", "out of credits"]),
        ("", 402, "", "", ["retry", "plan and payments"]),
        ("", 403, "", "", ["retry", "is allowed"]),
        (
            rule,
            200,
            "",
            r#"{"error":103}"#,
            ["retry", "`delivered_when` is false"],
        ),
        (rule, 200, "", r#"{"error":10"#, ["retry", "cut off"]),
        (rule, 409, "", "already added", ["delivered", "409"]),
        (rule, 422, "", "", ["failed", "422"]),
        (
            "delivered_when = \"'OK' in reply\"",
            200,
            "",
            "OK 7",
            ["delivered", "200"],
        ),
        (
            "json = { a = { n = '{{ fields.name + 1 }}' } }",
            200,
            "",
            "",
            ["failed", "`json.a.n` failed"],
        ),
    ] {
        assert_has(
            &first_attempt(keys, status, location, body).await,
            &expected,
        );
    }
}

#[tokio::test]
async fn a_value_in_a_url_stays_one_value_and_out_of_the_log() {
    let crm = Mock::start(|seen| reply(if seen.uri.contains("jan") { 500 } else { 200 }, "")).await;
    let table = format!(
        "[destinations.crm]\ntype = 'http'\nurl = '{}/lists/{{{{ fields.x }}}}/?q={{{{ fields.x | urlencode }}}}'",
        crm.url
    );
    let site = Site::with_form(Db::Sqlite, &["crm"], &table).with_variable("RUST_LOG", "trace");
    let _server = site.start().await;
    site.accept(&lead_with("hostile", json!({"x": "../a b?c=d&e#ż~%2e"})))
        .await;
    let value = "..%2Fa%20b%3Fc%3Dd%26e%23%C5%BC~%252e";
    assert_eq!(
        crm.wait_for(1).await[0].uri,
        format!("/lists/{value}/?q={value}")
    );
    for (id, x) in [
        json!(".."),
        json!("."),
        json!(null),
        json!("jan@example.com"),
    ]
    .iter()
    .enumerate()
    {
        site.accept(&lead_with(&id.to_string(), json!({"x": x})))
            .await;
    }
    site.deliveries_reach("failed", 3).await;
    site.logs("HTTP 500").await;
    assert_lacks(&site.log(), &["jan"]);
}

#[tokio::test]
async fn when_several_leads_fail_for_good_alike_the_rest_wait() {
    let crm = Mock::answering(400).await;
    let site =
        Site::with_form(Db::Sqlite, &["crm"], &crm.as_destination("crm")).with_fast_retries();
    let _server = site.start().await;
    for id in 0..30 {
        site.accept(&lead(&id.to_string())).await;
    }
    assert_has(
        &site.problem("destination_failing").await,
        &["HTTP 400", "the rest wait"],
    );
    crm.behave(|seen| reply(if seen.json()["id"] == "20" { 400 } else { 200 }, ""));
    site.deliveries_reach("delivered", 26).await;
    site.deliveries_reach("failed", 4).await;
}
