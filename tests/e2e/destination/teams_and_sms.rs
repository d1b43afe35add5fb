//! Teams and SMSAPI, against mocks of their contracts.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn teams_gets_a_hostile_lead_as_plain_runs_within_its_size() {
    let flow = Mock::start(|seen| match seen.uri.as_str() {
        _ if !seen.header("authorization").is_empty() => reply(401, ""),
        "/invoke?sig=SIGNATURE" => reply(202, ""),
        _ => reply(401, json!({"error": {"code": "AuthorizationFailed"}})),
    })
    .await;
    let table = format!(
        "[destinations.out]\ntype = 'teams'\nurl = '{}/invoke?sig=SIGNATURE'",
        flow.url
    );
    for body in [
        hostile_lead("1"),
        heavy_lead("1"),
        lead_with("1", json!({"x": "語\u{1}\"".repeat(9000)})),
    ] {
        let site = Site::with_form(Db::Sqlite, &["out"], &table);
        let _server = site.start().await;
        site.accept(&body).await;
        site.deliveries_reach("delivered", 1).await;
    }
    for seen in flow.seen() {
        assert!(seen.body.len() < 14_000, "{}", seen.body.len());
        let card = &seen.json()["attachments"][0]["content"];
        let blocks = card["body"].as_array().unwrap();
        assert!(blocks.len() > 2);
        for block in blocks {
            assert_eq!(
                [&block["type"], &block["inlines"][0]["type"]],
                ["RichTextBlock", "TextRun"]
            );
            assert_lacks(block["inlines"][0]["text"].as_str().unwrap(), &["{{"]);
        }
        assert_eq!(
            card["actions"][0]["url"],
            "https://panel.octaforms.pl/leads/1"
        );
    }
    assert_has(&flow.seen()[0].body, &["500 600 700"]);
}

fn form(seen: &Seen) -> HashMap<String, String> {
    url::form_urlencoded::parse(seen.body.as_bytes())
        .into_owned()
        .collect()
}

/// Has no credit at first, and loses its first reply after that.
fn smsapi() -> impl FnMut(&Seen) -> Option<axum::response::Response> {
    let mut keys = HashSet::new();
    let mut has_credit = false;
    move |seen| {
        let form = form(seen);
        let error = |code: u16| reply(200, json!({"error": code, "message": "…"}));
        if seen.uri != "/sms.do" || seen.header("authorization") != "Bearer token" {
            return error(101);
        }
        assert_eq!(
            [&form["format"], &form["encoding"], &form["check_idx"]],
            ["json", "utf-8", "1"]
        );
        assert!(form["idx"].chars().all(|c| c.is_ascii_alphanumeric()));
        if !std::mem::replace(&mut has_credit, true) {
            error(103)
        } else if !form["to"].starts_with("485") {
            error(13)
        } else if !keys.insert(form["idx"].clone()) {
            error(53)
        } else if keys.len() == 1 {
            reply(502, "")
        } else {
            reply(
                200,
                json!({"count": 1, "list": [{"id": "1", "status": "QUEUE"}]}),
            )
        }
    }
}

#[tokio::test]
async fn an_sms_is_short_charged_once_and_its_errors_are_read_from_a_200() {
    let service = Mock::start(smsapi()).await;
    let table = format!(
        "[destinations.sms]\ntype = 'smsapi'\ntoken = 'token'\napi_url = '{}'\nfrom = 'Hotel'
         to = ['+48 500 100 200', '100 200 300', '500-300-400']
         [destinations.own]\ntype = 'smsapi'\ntoken = 'token'\nto = '500100200'\ntext = '{{{{ fields.name }}}}{{{{ fields.x }}}}'",
        service.url
    );
    let site = Site::with_form(Db::Sqlite, &["sms"], &table).with_fast_retries();
    let _server = site.start().await;
    let fields: Value =
        json!({"name": "Żaneta [%idzdo:a.pl%]", "phone": "601 602 603", "x": "😀".repeat(500)});
    site.accept(&lead_with("1", fields)).await;
    site.deliveries_reach("delivered", 1).await;
    let forms: Vec<_> = service.seen().iter().map(form).collect();
    let numbers: Vec<&str> = forms.iter().map(|form| form["to"].as_str()).collect();
    assert_eq!(numbers[2..], ["48500100200", "48100200300", "48500300400"]);
    assert_eq!(
        forms[0]["message"],
        "New lead (contact): Żaneta idzdo a pl +48601602603"
    );
    assert_has(&site.log(), &["top the account up"]);
    assert_has(&site.problem("recipient_refused").await, &["48100200300"]);
    let own = site.cli("check --destination own --dry-run --lead 1").await;
    assert_has(&own, &["[ %idzdo"]);
    assert!(own.encode_utf16().count() < 230);
}

#[tokio::test]
async fn an_error_about_one_number_does_not_stop_the_numbers_after_it() {
    let mut is_busy = true;
    // A number's last two digits are its error.
    let service = Mock::start(move |seen| match form(seen)["to"][9..].parse().unwrap() {
        code @ (13 | 32 | 57 | 98) => reply(200, json!({"error": code})),
        52 if std::mem::take(&mut is_busy) => reply(200, json!({"error": 52})),
        _ => reply(200, json!({"count": 1, "list": [{"id": "1"}]})),
    })
    .await;
    let keys = format!(
        "type = 'smsapi'\ntoken = 'token'\napi_url = '{}'",
        service.url
    );
    let table = format!(
        "[destinations.some]\n{keys}\nto = ['500100013', '500100032', '500100057', '500100098', '500100000']
         [destinations.none]\n{keys}\nto = ['500200057', '500200098']
         [destinations.busy]\n{keys}\nto = ['500300052', '500300000']"
    );
    let site = Site::with_form(Db::Sqlite, &["some", "none", "busy"], &table);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.logs("SMSAPI error 98; check `to`").await;
    site.logs("SMSAPI error 52").await;
    site.deliveries_reach("delivered", 1).await;
    let numbers: Vec<String> = service
        .seen()
        .iter()
        .map(|seen| form(seen)["to"].clone())
        .collect();
    assert_has(&numbers.join(" "), &["48500100000", "48500300000"]);
    assert_has(&site.problem("recipient_refused").await, &["485001000"]);
    assert_eq!(site.deliveries_in("pending").await, 2);
}
