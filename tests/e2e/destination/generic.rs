//! `http`, `file` and `command`, `when`, and `check --destination`.

use base64::prelude::{BASE64_STANDARD, Engine};
use octaforms_receiver::signature::hmac_sha256;
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn http_sends_the_raw_body_signed_and_under_one_id_on_every_retry() {
    let crm = Mock::answering(500).await;
    let keys = format!(
        "method = 'put'\nsecret = 'whsec_{}'\nheaders = {{ X-Api-Key = 'k' }}",
        BASE64_STANDARD.encode("the key")
    );
    let site = Site::with_form(Db::Sqlite, &["crm"], &(crm.as_destination("crm") + &keys))
        .with_fast_retries();
    let _server = site.start().await;
    let body = format!(" {}\r\n", hostile_lead("a.b\n"));
    site.accept(&body).await;
    let seen = crm.wait_for(2).await;
    for request in &seen {
        let id = seen[0].header("webhook-id");
        let time = request.header("webhook-timestamp");
        let digest = hmac_sha256(b"the key", &[format!("{id}.{time}.{body}").as_bytes()]);
        assert_eq!(
            request.header("webhook-signature"),
            format!("v1,{}", BASE64_STANDARD.encode(digest))
        );
        assert_eq!(
            [
                request.method.as_str(),
                &request.body,
                request.header("idempotency-key"),
                request.header("x-api-key")
            ],
            ["PUT", &body, id, "k"]
        );
    }
}

#[tokio::test]
async fn a_hostile_lead_stays_text_in_mapped_bodies_files_and_commands() {
    let as_json = Mock::answering(200).await;
    let as_form = Mock::answering(200).await;
    let config = as_json.as_destination("json")
        + "json = { fullName = '{{ fields.name }}', n = 1.5, in = { List = ['{{ fields.nope is \
           defined }}', 'Mr {{ contact.phone }}'] } }"
        + &as_form.as_destination("form")
        + "urlencoded = { Name = '{{ fields.name }}', 'tag[]' = ['a', '{{ form }}'] }
           [destinations.file]\ntype = 'file'\npath = 'file.jsonl'
           [destinations.run]\ntype = 'command'\nrun = ['sh', '-c', 'cat > stdin.json; env > \
           env.txt; echo \"$0\" > argument', '{{ id }} $HOME']";
    let site = Site::with_form(Db::Sqlite, &["json", "form", "file", "run"], &config)
        .with_variable("KEPT", "yes");
    site.write("file.jsonl", "{\"torn\":");
    let _server = site.start().await;
    site.accept(&hostile_lead("1")).await;
    site.deliveries_reach("delivered", 4).await;

    assert_eq!(
        as_json.seen()[0].json(),
        json!({"fullName": HOSTILE_TEXT, "n": 1.5, "in": {"List": [false, "Mr 500 600 700"]}})
    );
    let pairs: Vec<(String, String)> =
        url::form_urlencoded::parse(as_form.seen()[0].body.as_bytes())
            .into_owned()
            .collect();
    assert_eq!(
        json!(pairs),
        json!([["Name", HOSTILE_TEXT], ["tag[]", "a"], ["tag[]", "contact"]])
    );
    assert_eq!(
        site.read("file.jsonl"),
        format!("{{\"torn\":\n{}", site.read("stdin.json"))
    );
    assert_eq!(
        json_lines(&site.read("stdin.json"))[0]["fields"]["name"],
        HOSTILE_TEXT
    );
    assert_eq!(
        (site.read("argument").as_str(), site.path("pwned").exists()),
        ("{{ id }} $HOME\n", false)
    );
    assert_has(&site.read("env.txt"), &["KEPT=yes"]);
    assert_lacks(&site.read("env.txt"), &["OCTAFORMS_"]);
}

#[tokio::test]
async fn a_command_is_killed_with_its_children_at_the_timeout() {
    let config = "[destinations.run]\ntype = 'command'\ntimeout = '1s'\nretry_first = '1h'\nrun = \
                  ['sh', '-c', 'sleep 300 & echo $! > child; wait']";
    let site = Site::with_form(Db::Sqlite, &["run"], config);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.logs("no answer within the timeout").await;
    let child: u32 = site.read("child").trim().parse().unwrap();
    let is_dead = || {
        std::fs::read_to_string(format!("/proc/{child}/stat"))
            .map_or(true, |stat| stat.contains(") Z"))
    };
    eventually("the child is dead", async || is_dead()).await;
}

#[tokio::test]
async fn a_commands_exit_status_decides_whatever_it_does_with_its_pipes() {
    let config = "[destinations.noisy]\ntype = 'command'\nrun = ['head', '-c', '5000000', \
                  '/dev/zero']
                  [destinations.daemon]\ntype = 'command'\ntimeout = '4s'\nrun = ['sh', '-c', \
                  'sleep 6 &']
                  [destinations.broken]\ntype = 'command'\ngive_up_after = '1ms'\nrun = ['sh', \
                  '-c', 'echo oops >&2; exit 3']";
    let site = Site::with_form(Db::Sqlite, &["noisy", "daemon", "broken"], config);
    let _server = site.start().await;
    site.accept(&lead_with("1", json!({"long": "x".repeat(200_000)})))
        .await;
    site.deliveries_reach("pending", 0).await;
    assert_eq!(site.delivered_at_first_try().await, 2);
    assert_eq!(site.attempts_with_reply_over(1024).await, 0);
    assert_has(&site.cli("leads show 1").await, &["exit status: 3", "oops"]);
}

#[tokio::test]
async fn a_false_condition_skips_and_a_failing_template_keeps_the_lead() {
    let crm = Mock::answering(200).await;
    let site = Site::with_form(
        Db::Sqlite,
        &["crm"],
        &(crm.as_destination("crm") + "when = 'fields.zgoda'\njson = { n = '{{ fields.n + 1 }}' }"),
    );
    let _server = site.start().await;
    for (id, fields) in [
        ("yes", json!({"zgoda": true, "n": 1})),
        ("no", json!({"zgoda": false})),
        ("none", json!([])),
        ("odd", json!({"zgoda": true, "n": "x"})),
    ] {
        site.accept(&lead_with(id, fields)).await;
    }
    for (state, count) in [("delivered", 1), ("skipped", 2), ("failed", 1)] {
        site.deliveries_reach(state, count).await;
    }
    assert_eq!(
        crm.seen().iter().map(Seen::json).collect::<Vec<_>>(),
        [json!({"n": 2})]
    );
}

#[tokio::test]
async fn check_tries_a_destination_and_a_dry_run_sends_nothing_and_hides_credentials() {
    let mock = Mock::answering(200).await;
    let url = &mock.url;
    let config = format!(
        "[smtp]\nurl = 'smtp://u:TOKEN@127.0.0.1:1'\nfrom = 'forms@example.com'
         [destinations]
         http = {{ type = 'http', url = '{url}/TOKEN?k=TOKEN', headers = {{ Authorization = \
         'Bearer TOKEN' }} }}
         slack = {{ type = 'slack', url = '{url}/TOKEN' }}
         discord = {{ type = 'discord', url = '{url}/1/TOKEN' }}
         telegram = {{ type = 'telegram', api_url = '{url}', token = '1:TOKEN', chat_id = 1 }}
         hubspot = {{ type = 'hubspot', api_url = '{url}', token = 'TOKEN' }}
         pipedrive = {{ type = 'pipedrive', api_url = '{url}', token = 'TOKEN' }}
         email = {{ type = 'email', to = 'sales@example.com' }}
         file = {{ type = 'file', path = 'out' }}
         command = {{ type = 'command', run = ['touch', 'out', 'TOKEN'] }}"
    );
    let site = Site::with_form(Db::Sqlite, &[], &config);
    for name in [
        "http",
        "slack",
        "discord",
        "telegram",
        "hubspot",
        "pipedrive",
        "email",
        "file",
        "command",
    ] {
        let printed = site
            .cli(&format!("check --destination {name} --dry-run"))
            .await;
        assert_has(&printed, &["TEST Jan"]);
        assert_lacks(&printed, &["TOKEN"]);
    }
    assert_eq!(
        (
            mock.count(),
            site.path("out").exists(),
            site.path("data").exists()
        ),
        (0, false, false)
    );
    assert_has(
        &site.cli("check --destination http").await,
        &["delivered", "HTTP 200"],
    );
    assert_eq!(mock.seen()[0].json()["meta"]["test"], true);
    mock.behave(|seen| reply(401, format!("bad {}", seen.header("authorization"))));
    assert_has(
        &site.cli_error("check --destination http").await,
        &["HTTP 401", "bad [hidden]"],
    );
}

#[tokio::test]
async fn the_error_page_of_apps_script_fails_a_lead_unless_delivered_when_decides() {
    let page = "<!DOCTYPE html><html><head><title>Error</title></head><body><img \
                src=\"//ssl.gstatic.com/docs/script/images/logo.png\">TypeError: x</body></html>";
    let proxy = Mock::start(move |seen| {
        reply(
            200,
            if seen.uri.contains("/good/") {
                "OK"
            } else {
                page
            },
        )
    })
    .await;
    let script = |name: &str| {
        let url = format!("http://script.google.com/macros/s/{name}/exec");
        format!("\n[destinations.{name}]\ntype = 'http'\nurl = '{url}'\n")
    };
    let names = ["good", "broken", "overridden"];
    let config = names.map(script).concat() + "delivered_when = 'status == 200'";
    let site = Site::with_form(Db::Sqlite, &names, &config).with_variable("HTTP_PROXY", &proxy.url);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("delivered", 2).await;
    site.deliveries_reach("failed", 1).await;
    let failed = site.json("deliveries list --state failed").await.remove(0);
    assert_eq!(failed["destination"], "broken");
    let error = failed["error"].as_str().unwrap();
    assert!(
        error.starts_with("HTTP 200 OK; the script failed"),
        "{error}"
    );
    assert_eq!(proxy.count(), 3);
}

#[tokio::test]
async fn damaged_progress_fails_the_delivery_and_repeats_no_step() {
    let crm = Mock::answering(200).await;
    let config = |paused: bool| {
        format!(
            "[destinations.crm]\ntype = 'hubspot'\ntoken = 'token'\napi_url = '{}'\npaused = {paused}",
            crm.url
        )
    };
    let site = Site::with_form(Db::Sqlite, &["crm"], &config(true));
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("pending", 1).await;
    site.set_progress(r#"{"contact":"#).await;
    site.configure_form(&["crm"], &config(false));
    site.deliveries_reach("failed", 1).await;
    assert_eq!(site.progress(), r#"{"contact":"#);
    let failed = site.json("deliveries list --state failed").await.remove(0);
    assert_has(failed["error"].as_str().unwrap(), &["progress is damaged"]);
    assert_eq!(crm.count(), 0);
}
