//! Refused requests: explained, kept within bounds, and recovered only when genuine.

use futures_util::{StreamExt, stream};
use serde_json::json;

use crate::support::*;

on_both_databases!(
    a_secret_rotated_without_notice_loses_no_lead_and_lets_no_forgery_in,
    each_refusal_is_explained_and_mended_by_its_own_remedy,
    a_flood_of_forgeries_stays_within_the_cap_and_pushes_out_nothing,
);

async fn a_secret_rotated_without_notice_loses_no_lead_and_lets_no_forgery_in(db: Db) {
    let crm = Mock::answering(200).await;
    let ops = Mock::answering(200).await;
    let rest = crm.as_destination("crm") + &ops.as_alerts();
    let site = Site::with_form(db, &["crm"], &rest);
    let _server = site.start().await;
    let refused = async |secret, at, id: &str| {
        assert_eq!(site.post_as("contact", secret, at, &lead(id)).await.0, 400)
    };
    refused("guess", now(), "0").await;
    refused("guess", now(), "forged").await;
    refused("rotated", now() - 900, "stale").await;
    stream::iter((0..100).cycle().take(300))
        .for_each_concurrent(16, async |id| {
            refused("rotated", now(), &id.to_string()).await
        })
        .await;
    assert_has(
        &ops.alert("requests_refused").await,
        &["contact", "no secret matches"],
    );
    assert_eq!(site.json("rejected list").await.len(), 102);
    // A wrong secret and a stale time are two causes, and each may have its own alert.
    assert!(ops.alerts("requests_refused").len() <= 2);

    site.write(
        "config/receiver.toml",
        site.read("config/receiver.toml").replace(SECRET, "rotated"),
    );
    site.deliveries_reach("delivered", 100).await;
    let left = site.json("rejected list").await;
    assert_eq!(
        json!(
            left.iter()
                .map(|kept| [&kept["reason"], &kept["verified"]])
                .collect::<Vec<_>>()
        ),
        json!([["invalid_signature", false], ["stale_timestamp", true]])
    );
    assert_has(
        &site
            .cli_error(&format!("rejected accept {}", left[0]["number"]))
            .await,
        &["cannot become a lead"],
    );
    assert_eq!(site.leads_stored().await, 100);
}

async fn each_refusal_is_explained_and_mended_by_its_own_remedy(db: Db) {
    let site = Site::with_form(
        db,
        &["log"],
        "[forms.other]\nsecret = 'other'\nform_id = 'mistyped'",
    );
    let server = site.start().await;
    site.post_as("contact", SECRET, now() + 1000, &lead("clock"))
        .await;
    site.post_as("contact", "other", now(), &lead("swapped"))
        .await;
    site.post_as("other", "other", now(), &lead("form-id"))
        .await;
    site.post_as("New-Client", "new", now(), &lead("early"))
        .await;
    site.post("not JSON \u{1b}[2J").await;
    site.post_as("contact", "guess", now(), "junk").await;
    post(&site.url("/webhooks/contact"), None, &lead("bare"))
        .await
        .unwrap();
    let causes = [
        "s behind the sender's",
        "the secret of form `other`",
        "is not this form's `form_id`",
        "no form has this name",
        "not a JSON object",
        "stripped by a proxy",
    ];
    eventually("the counts are saved", async || {
        site.refusal_tallies().await == 2
    })
    .await;
    assert_has(&site.cli("rejected list").await, &causes);
    assert_has(&site.log(), &causes);
    assert_has(&site.cli("rejected show 5").await, &["not JSON \\u001b[2J"]);
    assert_has(&site.cli_error("rejected accept 3").await, &["form_id"]);

    site.cli("rejected accept 1").await;
    server.stop().await;
    site.configure_form(
        &["log"],
        "[forms.other]\nsecret = 'other'\n[forms.new_client]\nsecret = 'new'",
    );
    let _server = site.start().await;
    site.deliveries_reach("delivered", 3).await;
    let ids: Vec<_> = site
        .json("leads list")
        .await
        .iter()
        .map(|lead| json!([lead["form"], lead["id"]]))
        .collect();
    assert_eq!(
        json!(ids),
        json!([
            ["new_client", "early"],
            ["other", "form-id"],
            ["contact", "clock"]
        ])
    );
    assert_has(
        &site.cli("rejected clear --form contact --yes").await,
        &["2 kept requests"],
    );
    assert_has(&site.cli("status").await, &["All is well"]);
}

async fn a_flood_of_forgeries_stays_within_the_cap_and_pushes_out_nothing(db: Db) {
    let ops = Mock::answering(200).await;
    let site = Site::with_form(db, &[], &ops.as_alerts());
    let _server = site.start().await;
    site.post_as("contact", SECRET, now() - 900, &lead("genuine before"))
        .await;
    let flood = async |form: fn(usize) -> String, count, padding: usize| {
        let forge = async |id: usize| {
            drop(
                site.post_as(
                    &form(id),
                    "guess",
                    now(),
                    &(lead(&id.to_string()) + &" ".repeat(padding)),
                )
                .await,
            )
        };
        stream::iter(0..count).for_each_concurrent(8, forge).await;
    };
    flood(|_| "contact".into(), 40, 1_000_000).await;
    assert_has(&ops.alert("rejected_full").await, &["contact", "dropped"]);
    flood(|id| format!("unknown-{id}"), 2000, 0).await;
    site.post_as(
        "contact",
        SECRET,
        now() - 900,
        &(lead("genuine after") + &" ".repeat(1_000_000)),
    )
    .await;
    site.accept(&lead("real")).await;
    assert_eq!(
        (
            site.requests_verified().await,
            site.requests_unverified_for("contact").await
        ),
        (2, 16)
    );
    let elsewhere = site.requests_kept().await - site.requests_kept_for("contact").await;
    assert!((400..=1000).contains(&elsewhere));
}

#[tokio::test]
async fn the_count_of_unverified_requests_is_capped_too() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    site.post_as("contact", "guess", now(), &lead("0")).await;
    site.copy_kept_request(998).await;
    for id in ["last", "too many"] {
        site.post_as("contact", "guess", now(), &lead(id)).await;
    }
    assert_eq!(site.requests_kept().await, 1000);
}

#[tokio::test]
async fn kept_requests_leave_after_keep_rejected_and_zero_keeps_none() {
    for (keep, kept) in [("2s", 1), ("0s", 0)] {
        let site = Site::with_form(Db::Sqlite, &[], "").with("STORAGE__KEEP_REJECTED", keep);
        let _server = site.start().await;
        site.post("signed, but no lead").await;
        assert_eq!(site.requests_ever_kept().await, kept);
        eventually("none is kept", async || site.requests_kept().await == 0).await;
    }
}
