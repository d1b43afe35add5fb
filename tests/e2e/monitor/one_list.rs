//! Everything shows the same list of problems, and each cause is told once.

use crate::support::*;

on_both_databases!(a_new_cause_is_alerted_and_a_known_one_is_not,);

async fn kinds(site: &Site) -> Vec<String> {
    let lines = site.json("status").await;
    let kinds = lines.iter().filter_map(|line| line["kind"].as_str());
    kinds.map(str::to_owned).collect()
}

async fn gauge_shows(site: &Site, kind: &str) {
    let gauge = format!("octaforms_problems{{kind=\"{kind}\"}} 1");
    eventually(&gauge, async || site.metrics().await.contains(&gauge)).await;
}

#[tokio::test]
async fn status_knows_what_the_gauge_does_and_an_outage_uses_up_no_alerts() {
    let ops = Mock::answering(200).await;
    let site = Site::with_form(Db::Sqlite, &[], &ops.as_alerts()).with("STORAGE__SPOOL", "off");
    let server = site.start().await;
    let lock = site.lock_leads().await;
    let url = site.url("/webhooks/contact");
    post(&url, None, &lead("1")).await.unwrap();
    gauge_shows(&site, "store_unavailable").await;
    assert_eq!(
        kinds(&site).await,
        ["store_unavailable", "requests_refused"]
    );
    ops.alert("requests_refused").await;
    // Each of these outlasts a try to save what the server has seen.
    for id in ["2", "3"] {
        assert_eq!(site.post(&lead(id)).await.0, 503);
    }
    assert_lacks(&site.log(), &["a problem has ended"]);
    drop(lock);
    for id in ["2", "3"] {
        site.accept(&lead(id)).await;
    }
    eventually("it is stored", async || site.problems_stored().await == 1).await;
    server.stop().await;
    let told = ops.alerts("requests_refused");
    let stripped = |alert: &&serde_json::Value| !alert.to_string().contains("could not store");
    assert_eq!(told.iter().filter(stripped).count(), 1, "{told:?}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_failed_reload_ends_once_its_replica_is_gone() {
    let gone = Site::with_form(Db::Postgres, &[], "");
    let staying = gone.replica();
    let servers = (gone.start().await, staying.start().await);
    gone.configure_form(&[], "[server]\nmistake = 1");
    staying.configure_form(&[], "[server]\nother = 1");
    let stored = async || staying.problems_stored_of("reload_failed").await;
    eventually("both have failed", async || stored().await == 2).await;
    drop(servers.0);
    eventually("one has ended", async || stored().await == 1).await;
    staying.configure_form(&[], "");
    staying.becomes_well().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_failed_reload_stands_until_its_own_replica_reloads_or_restarts_or_it_is_dismissed() {
    let broken = Site::with_form(Db::Postgres, &[], "");
    let sound = broken.replica();
    let server = broken.start().await;
    let sound_server = sound.start().await;
    let fail = async || {
        broken.configure_form(&[], "[server]\nmistake = 1");
        let port = format!(":{}", broken.port);
        assert_has(
            &sound.problem("reload_failed").await,
            &["server.mistake", &port],
        );
    };
    fail().await;
    sound.reload(&sound_server).await;
    sound_server.stop().await;
    assert_eq!(kinds(&sound).await, ["reload_failed"]);
    sound.cli("dismiss reload_failed").await;
    assert!(sound.is_well().await);
    broken.configure_form(&[], "");
    broken.reload(&server).await;

    fail().await;
    drop(server);
    broken.configure_form(&[], "");
    let _server = broken.start().await;
    sound.becomes_well().await;
}

async fn a_new_cause_is_alerted_and_a_known_one_is_not(db: Db) {
    let ops = Mock::answering(200).await;
    let site = Site::with_form(db, &[], &ops.as_alerts());
    let server = site.start().await;
    let url = site.url("/webhooks/contact");
    post(&url, None, r#"{"id":1}"#).await.unwrap();
    ops.alert("requests_refused").await;
    for id in 0..20 {
        site.post_as("contact", "rotated", now(), &lead(&id.to_string()))
            .await;
    }
    assert_has(&ops.wait_for(2).await[1].body, &["no secret matches"]);
    post(&url, None, r#"{"id":2}"#).await.unwrap();
    server.stop().await;
    assert_eq!(ops.count(), 2);
}

#[tokio::test]
async fn a_broken_destination_is_one_problem_which_names_its_forms() {
    let crm = Mock::answering(500).await;
    let rest = crm.as_destination("crm")
        + "[destinations.typo]\ntype = 'file'\npth = 'x'
           [forms.other]\nsecret = 'other'\ndeliver_to = ['typo']";
    let site = Site::with_form(Db::Sqlite, &["crm"], &rest);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.post_as("other", "other", now(), &lead("1")).await;
    site.problem("destination_failing").await;
    site.age_deliveries(3_600_000).await;
    assert_eq!(
        kinds(&site).await,
        ["config_mistake", "destination_failing"]
    );
    let problems = site.json("status").await;
    assert_eq!(problems[0]["forms"][0], "other");
    assert_eq!(problems[1]["forms"][0], "contact");
}
