//! A mistake in one form's or destination's table stops that one alone.

use crate::support::*;

on_both_databases!(each_broken_table_waits_alone_and_catches_up_when_mended);

async fn status_of(site: &Site, form: &str, secret: &str) -> u16 {
    let body = lead(&fastrand::u64(..).to_string());
    site.post_as(form, secret, now(), &body).await.0
}

#[tokio::test]
async fn a_broken_table_named_log_is_not_replaced_by_the_built_in_one() {
    let site = Site::with_form(Db::Sqlite, &["log"], "[destinations.log]\ntype = 'file'");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    assert_has(&site.problem("config_mistake").await, &["destinations.log"]);
    site.write(
        "config/receiver.toml",
        site.read("config/receiver.toml") + "\npath = 'leads.jsonl'",
    );
    site.deliveries_reach("delivered", 1).await;
    assert_has(&site.read("leads.jsonl"), &["Kowalski"]);
}

async fn each_broken_table_waits_alone_and_catches_up_when_mended(db: Db) {
    let ops = Mock::answering(200).await;
    let mut rest = ops.as_alerts();
    for form in 0..27 {
        rest += &format!("[forms.fine-{form}]\nsecret = 'secret {form}'\n");
    }
    rest += "[forms.no-secret]\nsecret_file = 'missing'
             [forms.typo]\nsecret = 'typo'\nretention = 'for ever'
             [destinations.out]\ntype = 'file'\npth = 'out.jsonl'\n[storage]\nretention = '1h'";
    let site = Site::with_form(db, &["log", "out"], &rest);
    let _server = site.start().await;
    assert_eq!(status_of(&site, "fine-26", "secret 26").await, 200);
    assert_eq!(status_of(&site, "contact", SECRET).await, 200);
    assert_eq!(status_of(&site, "typo", "typo").await, 200);
    assert_eq!(status_of(&site, "typo", "guess").await, 400);
    for secret in ["found", "guess"] {
        let answer = site
            .post_as("no-secret", secret, now(), &lead(secret))
            .await;
        assert_eq!((answer.0, &answer.1["error"]), (503, &"unavailable".into()));
    }
    site.deliveries_reach("delivered", 2).await;
    site.deliveries_reach("pending", 2).await;

    let mistakes = [
        "forms.no-secret.secret_file",
        "forms.typo.retention",
        "destinations.out.pth",
    ];
    assert_has(&site.cli_error("check").await, &mistakes);
    assert_has(&site.cli("status").await, &mistakes);
    eventually("each is alerted", async || {
        ops.alerts("config_mistake").len() == 3
    })
    .await;
    assert_eq!(site.json("leads list").await.len(), 3);

    site.write("missing", "found");
    let mended = site
        .read("config/receiver.toml")
        .replace("for ever", "90d")
        .replace("pth", "path");
    site.write("config/receiver.toml", mended);
    site.deliveries_reach("delivered", 5).await;
    assert_eq!(site.json("rejected list").await.len(), 2);
    assert_lacks(&site.cli("status").await, &mistakes);
}

#[tokio::test]
async fn on_reload_a_broken_table_keeps_its_settings_and_nobody_may_take_its_secret() {
    let site = Site::new(
        Db::Sqlite,
        "forms = { a.secret = 'A', b.secret = 'B', c.secret = 'C' }",
    );
    let server = site.start().await;
    site.write("config/receiver.toml", "forms = { a = { secret = 'A2', oops = 1 }, b.secret = 'A', c.secret = 'C2', d.secret = 'B' }");
    site.reload(&server).await;
    for (form, secret, status) in [
        ("a", "A", 200),
        ("a", "A2", 400),
        ("b", "A", 400),
        ("b", "B", 200),
        ("c", "C2", 200),
        ("d", "B", 503),
    ] {
        assert_eq!(
            status_of(&site, form, secret).await,
            status,
            "{form} {secret}"
        );
    }
}

#[tokio::test]
async fn forms_that_share_a_secret_both_refuse_and_with_no_other_form_stop_the_start() {
    let twins = "[forms.a]\nsecret = 'same'\n[forms.b]\nsecret = 'same'";
    let error = Site::new(Db::Sqlite, twins).cli_error("serve").await;
    assert_has(
        &error,
        &["no form can verify", "is also a secret of form `a`"],
    );
    let site = Site::with_form(Db::Sqlite, &[], twins);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    for form in ["a", "b"] {
        assert_eq!(status_of(&site, form, "same").await, 503);
    }
}
