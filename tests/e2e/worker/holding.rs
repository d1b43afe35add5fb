//! Junk is stored and answered, and goes nowhere until someone says so.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::*;

on_both_databases!(
    junk_and_repeats_are_held_with_their_reason,
    only_a_real_hour_with_too_many_holds_a_lead_in_any_order
);

async fn only_a_real_hour_with_too_many_holds_a_lead_in_any_order(db: Db) {
    let site = Site::with_form(db, &["log"], "hold_above = 3");
    let _server = site.start().await;
    // The minutes, from now, of the leads that were screened before one that comes now.
    let cases: [(&[i64], bool); 7] = [
        (&[-50, -25, 25, 50], false),
        (&[-59, -58, 5, 58, 61], false),
        (&[-61, -2, -1], false),
        (&[-59, -2, -1], true),
        (&[1, 2, 58], true),
        (&[-55, -30, 10, 25], true),
        (&[-59, -58, -57, -56, -55, 30], true),
    ];
    for (number, (minutes, is_held)) in (1..).zip(cases) {
        let times = minutes.iter().map(|minute| (now() + minute * 60) * 1000);
        site.set_screened_leads(times).await;
        site.accept(&lead(&number.to_string())).await;

        eventually("it is screened", async || {
            site.screenings_of(number).await == 1
        })
        .await;
        let held = site.deliveries_of_in(number, "held").await;
        assert_eq!(held == 1, is_held, "{minutes:?}");
    }
}

async fn junk_and_repeats_are_held_with_their_reason(db: Db) {
    let crm = Mock::answering(200).await;
    let rules = "hold_when = \"'casino' in fields.message | lower or fields.n and fields.n + 1\"
                 hold_repeats = '10m'"
        .to_owned();
    let site = Site::with_form(db, &["crm"], &(rules + &crm.as_destination("crm")));
    let _server = site.start().await;
    for (id, fields) in [
        ("junk", json!({"message": "Best CASINO"})),
        ("first", json!({"name": "Ewa", "message": "Dzień dobry"})),
        ("double", json!({"message": "Dzień dobry", "name": "Ewa"})),
        ("rule-fails", json!({"n": "text"})),
    ] {
        site.accept(&lead_with(id, fields)).await;
    }
    site.deliveries_reach("held", 2).await;
    crm.wait_for(2).await;
    assert!(site.is_well().await);
    let listed = site.cli("deliveries list --state held").await;
    assert_has(&listed, &["`hold_when` is true", "repeats an earlier lead"]);

    assert_has(&site.cli("leads release").await, &["would release 2 leads"]);
    assert_has(
        &site.cli("leads release --id double --yes").await,
        &["Released 1 lead"],
    );
    assert_eq!(crm.wait_for(3).await[2].json()["id"], "double");
    site.cli("deliveries cancel --yes").await;
    site.deliveries_reach("cancelled", 1).await;
    assert_eq!(crm.count(), 3);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_flood_and_a_double_submit_over_two_replicas_are_decided_once() {
    let crm = Mock::answering(200).await;
    let ops = Mock::answering(200).await;
    let rest = "hold_above = 60\nhold_repeats = '10m'".to_owned()
        + &crm.as_destination("crm")
        + &ops.as_alerts();
    let first = Site::with_form(Db::Postgres, &["crm"], &rest).with("ADMIN__PASSWORD", "sesame");
    let sites = [first.replica(), first];
    let _servers = join_all(sites.iter().map(Site::start)).await;
    let send = async |id: usize| {
        let body = lead_with(&id.to_string(), json!({"visitor": id / 2}));
        sites[id % 2].accept(&body).await;
    };
    join_all((0..300).map(send)).await;
    let site = &sites[1];
    site.deliveries_reach("held", 240).await;
    site.deliveries_reach("delivered", 60).await;
    assert_eq!(crm.count(), 60);
    ops.alert("leads_held").await;
    assert_has(&site.problem("leads_held").await, &["90 leads"]);

    let page = crate::console::pages::page(site, "/decisions").await;
    for heading in ["90 held in a flood", "150 held as repeats"] {
        let group = crate::console::decisions::Group::on(&page, heading);
        group.decide_rest(site, "release").await;
    }
    site.deliveries_reach("delivered", 300).await;
    site.becomes_well().await;
}
