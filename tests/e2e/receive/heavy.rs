//! Large leads, many destinations and floods, beside which ordinary leads must still get in.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde_json::json;

use crate::support::*;

on_both_databases!(a_lead_of_too_many_values_is_kept_until_the_limit_is_raised);

async fn a_lead_of_too_many_values_is_kept_until_the_limit_is_raised(db: Db) {
    let site = Site::with_form(db, &["log"], "");
    let server = site.start().await;
    // The body, its id and `fields` are three values; names are none.
    let with_values = |count: usize| {
        let fields: serde_json::Value = (3..count).map(|name| (format!("{name:x}"), 0)).collect();
        json!({"id": count, "fields": fields}).to_string()
    };
    site.accept(&with_values(10_000)).await;
    for count in [10_001, 100_000] {
        assert_eq!(
            site.post(&with_values(count)).await.1["error"],
            "invalid_payload"
        );
    }
    assert_has(&site.cli("rejected list").await, &["server.max_values"]);
    site.configure_form(&["log"], "[server]\nmax_values = 100000");
    site.deliveries_reach("delivered", 3).await;

    site.configure_form(&["log"], "[server]\nmax_values = 20");
    site.reload(&server).await;
    let stored = site.json("leads show 100000").await.remove(0);
    assert_eq!(stored["fields"].as_object().unwrap().len(), 99_997);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux")]
async fn a_destination_has_one_heavy_lead_in_flight_and_it_is_not_kept_parsed() {
    let hanging = Mock::start(|_| None).await;
    let names: Vec<String> = (0..20).map(|number| format!("crm{number}")).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let tables = names
        .iter()
        .map(|name| hanging.as_destination(name) + "timeout = '1h'\n");
    let mut rest: String = tables.collect();
    rest += "when = 'fields'\njson = { all = '{{ fields }}' }";
    let site = Site::with_form(Db::Sqlite, &names, &rest);
    let server = site.start().await;
    for id in 0..8 {
        site.accept(&heavy_lead(&id.to_string())).await;
    }
    eventually("all are waiting", async || hanging.count() >= 20).await;
    site.accept(&lead("ordinary")).await;
    assert_eq!(hanging.count(), 20);
    let peak = server.0.megabytes("VmHWM");
    assert!(peak < 200.0, "{peak} MB");
}

#[tokio::test]
async fn a_template_that_would_run_for_hours_fails_its_delivery() {
    let crm = Mock::answering(200).await;
    let endless = "json = { n = '{% for a in fields %}{% for b in fields %}{% for c in fields %}\
                   {% endfor %}{% endfor %}{% endfor %}' }";
    let site = Site::with_form(Db::Sqlite, &["crm"], &(crm.as_destination("crm") + endless));
    let _server = site.start().await;
    site.accept(&heavy_lead("heavy")).await;
    site.accept(&lead("ordinary")).await;
    site.deliveries_reach("failed", 1).await;
    site.deliveries_reach("delivered", 1).await;
    assert_has(&site.cli("leads show heavy").await, &["fuel"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn idle_destinations_cost_no_statements_and_receiving_waits_for_no_shared_row() {
    let mut rest = String::new();
    for number in 0..600 {
        rest += &format!("[destinations.idle{number}]\ntype = 'log'\n");
    }
    let site = Site::with_form(Db::Postgres, &["log"], &rest).with("STORAGE__SPOOL", "off");
    let link = Link::to(site.postgres.as_ref().unwrap(), Duration::from_micros(1500));
    let site = site.with("STORAGE__URL", &link.url);
    let _server = site.start().await;
    let next_probe = async || {
        let began = jiff::Timestamp::now().as_millisecond();
        eventually("the store is probed", async || {
            site.store_checks_after(began).await == 1
        })
        .await;
        link.requests()
    };
    let before = next_probe().await;
    let in_five_seconds = next_probe().await - before;
    // Each query is a transaction of three requests.
    assert!(in_five_seconds / 3 < 100, "{in_five_seconds}");

    let _lock = site.lock_all_but_receiving().await;
    for id in 0..10 {
        site.accept(&lead(&id.to_string())).await;
        assert!(site.is_ready().await);
    }
}

#[tokio::test]
async fn junk_over_many_forms_fills_only_their_shares() {
    let forms = (0..298).map(|form| format!("[forms.f{form}]\nsecret = 'secret {form}'\n"));
    let site = Site::with_form(Db::Sqlite, &[], &forms.collect::<String>());
    let _server = site.start().await;
    let junk = async |id: usize| {
        let body = lead(&id.to_string()) + &" ".repeat(300_000);
        site.post_as(&format!("f{}", id % 10), "guess", now(), &body)
            .await;
    };
    stream::iter(0..50).for_each_concurrent(4, junk).await;
    // A share is 256 MiB over 300, so two of these.
    assert_eq!(site.requests_kept().await, 20);
    site.post_as("contact", "rotated", now(), &lead("real"))
        .await;
    assert_eq!(site.requests_kept_for("contact").await, 1);
}
