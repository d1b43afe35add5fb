//! Alerts and metrics.

use crate::support::*;

on_both_databases!(
    an_alert_that_reached_nobody_is_sent_after_a_restart,
    each_trouble_is_told_once_without_personal_data_even_across_a_restart
);

async fn each_trouble_is_told_once_without_personal_data_even_across_a_restart(db: Db) {
    let crm = Mock::start(|seen| reply(400, &seen.body)).await;
    let ops = Mock::answering(200).await;
    let rest = crm.as_destination("crm")
        + &ops.as_alerts()
        + "[forms.quiet]\nsecret = 'quiet'\nexpect_every = '1s'";
    let site = Site::with_form(db, &["crm"], &rest);
    let kinds = [
        "delivery_failed",
        "secret_rotation",
        "requests_refused",
        "form_silent",
    ];
    for (round, id) in (1..).zip(["first", "second"]) {
        let server = site.start().await;
        let body = lead(id);
        let at = now();
        let rotating = format!(
            "{}, {}",
            sign("the next secret", at, &body),
            sign(SECRET, at, &body)
        );
        assert_eq!(
            post(&site.url("/webhooks/contact"), Some(rotating), &body)
                .await
                .unwrap()
                .0,
            200
        );
        post(&site.url("/webhooks/contact"), None, &body)
            .await
            .unwrap();
        for kind in kinds {
            ops.alert(kind).await;
            eventually("it is raised", async || {
                site.log().matches(&format!("alert=\"{kind}\"")).count() == round
            })
            .await;
        }

        assert_has(
            &site.cli("status").await,
            &[
                "failed deliver",
                "new secret must be in place",
                "stripped by a proxy",
                "quiet has had no lead",
            ],
        );
        server.stop().await;
    }
    assert_eq!(kinds.map(|kind| ops.alerts(kind).len()), [1; 4]);
    for seen in ops.seen() {
        assert_eq!(
            seen.json().as_object().unwrap().keys().collect::<Vec<_>>(),
            ["type", "kind", "subject", "message", "at"]
        );
        assert_lacks(&seen.body, &["Kowalski", "jan@"]);
    }
}

#[tokio::test]
async fn an_alert_is_retried_and_reaches_chats_and_commands_past_their_templates() {
    let mut statuses = [500].into_iter();
    let chat = Mock::start(move |_| reply(statuses.next().unwrap_or(200), "ok")).await;
    let config = format!(
        "[alerts]\ndeliver_to = ['chat', 'run']
         [destinations.chat]\ntype = 'slack'\nurl = '{}'\ntext = '{{{{ fields.name }}}}'\nwhen = \
         'false'
         [destinations.run]\ntype = 'command'\nrun = ['tee', 'alert.json']",
        chat.url
    );
    let site = Site::with_form(Db::Memory, &[], &config).with_fast_retries();
    let _server = site.start().await;
    site.post_as("contact", "guess", now(), &lead("1")).await;
    assert_has(
        &chat.wait_for(2).await[1].body,
        &["Alert: requests refused (contact)", "no secret matches"],
    );
    eventually("the command has run", async || {
        site.read("alert.json").starts_with(r#"{"type":"alert""#)
    })
    .await;
}

#[tokio::test]
async fn metrics_count_what_happened_under_bounded_labels() {
    let crm = Mock::answering(500).await;
    let site = Site::with_form(
        Db::Sqlite,
        &["crm"],
        &(crm.as_destination("crm") + "retry_first = '1h'"),
    );
    let _server = site.start().await;
    for form in ["contact", "contact", "made-up-1", "made-up-2"] {
        site.post_as(form, SECRET, now(), &lead("1")).await;
    }
    site.logs("attempt failed").await;
    let metrics = CLIENT
        .get(site.admin_url("/metrics"))
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    assert_has(
        &metrics,
        &[
            r#"octaforms_requests_total{form="contact",outcome="accepted"} 1"#,
            r#"octaforms_requests_total{form="contact",outcome="duplicate"} 1"#,
            r#"octaforms_requests_total{form="(unknown)",outcome="unknown_form"} 2"#,
            r#"octaforms_delivery_attempts_total{destination="crm",outcome="retry"} 1"#,
            r#"octaforms_delivery_duration_seconds_count{destination="crm"} 1"#,
            r#"octaforms_deliveries_pending{destination="crm"} 1"#,
            r#"octaforms_oldest_pending_age_seconds{destination="crm"}"#,
            "octaforms_request_duration_seconds_count 4",
        ],
    );
    assert_lacks(&metrics, &["made-up"]);
}

async fn an_alert_that_reached_nobody_is_sent_after_a_restart(db: Db) {
    let wrong = Mock::answering(404).await;
    let right = Mock::answering(200).await;
    let site = Site::with_form(db, &[], &wrong.as_alerts());
    let server = site.start().await;
    site.post_as("contact", "guess", now(), &lead("1")).await;
    wrong.wait_for(1).await;
    server.stop().await;
    site.configure_form(&[], &right.as_alerts());
    let _server = site.start().await;
    right.alert("requests_refused").await;
}

#[tokio::test]
async fn a_refused_alert_is_retried_until_it_arrives_and_holds_no_other_back() {
    let run = async |kind: &str, status: u16| {
        let ops = Mock::start(move |seen| match seen.body.contains("no secret matches") {
            true => reply(status, "no"),
            false => reply(200, "ok"),
        })
        .await;
        let crm = Mock::answering(400).await;
        let alerts = ops.as_alerts().replace("'http'", kind);
        let rest = alerts + &crm.as_destination("crm");
        let site = Site::with_form(Db::Sqlite, &["crm"], &rest).with_fast_retries();
        let _server = site.start().await;
        site.post_as("contact", "guess", now(), &lead("1")).await;
        ops.wait_for(2).await;
        site.accept(&lead("2")).await;
        let is_the_other = |seen: &Seen| !seen.body.contains("no secret matches");
        eventually("the other arrives", async || {
            ops.seen().iter().any(is_the_other)
        })
        .await;
        assert_has(
            &site.problem("alerts_failing").await,
            &[&status.to_string()],
        );

        ops.answer(200);
        eventually("the refused one arrives", async || {
            !site.cli("status").await.contains("Alerts to ops")
        })
        .await;
        assert_eq!(ops.seen().into_iter().filter(is_the_other).count(), 1);
    };
    tokio::join!(run("'http'", 400), run("'http'", 500), run("'slack'", 400));
}

#[tokio::test]
async fn a_refused_alert_goes_to_the_destination_that_replaces_its_own() {
    let wrong = Mock::answering(400).await;
    let right = Mock::answering(200).await;
    let site = Site::with_form(Db::Sqlite, &[], &wrong.as_alerts());
    let _server = site.start().await;
    site.post_as("contact", "guess", now(), &lead("1")).await;
    wrong.wait_for(1).await;
    site.configure_form(&[], &right.as_alerts().replace("ops", "other"));
    right.alert("requests_refused").await;
}
