//! A form's leads follow it to its new name, once each.

use crate::support::*;

on_both_databases!(
    spooled_leads_follow_the_alias_and_no_id_is_delivered_twice,
    leads_of_a_form_that_is_gone_are_reported_at_once_and_follow_a_later_alias,
);

const HOLDS: &str = "hold_when = \"id == 'spam'\"\n";

fn rename(site: &Site, crm: &Mock, aliases: &[&str]) {
    let form = format!(
        "[forms.kontakt]\nsecret = '{SECRET}'\ndeliver_to = ['crm']\naliases = {aliases:?}\n"
    );
    site.write(
        "config/receiver.toml",
        form + HOLDS + &crm.as_destination("crm"),
    );
}

/// Leaves the lead `before` delivered, and these in the spool of a killed server.
async fn spool(db: Db, rules: &str, ids: &[&str]) -> Site {
    let site = Site::with_form(db, &["log"], rules);
    let server = site.start().await;
    site.accept(&lead("before")).await;
    site.deliveries_reach("delivered", 1).await;
    server.stop().await;
    let server = site.start().await;
    let _lock = site.lock_leads().await;
    for id in ids {
        site.accept(&lead(id)).await;
    }
    drop(server);
    site
}

async fn spooled_leads_follow_the_alias_and_no_id_is_delivered_twice(db: Db) {
    for rules in [HOLDS, ""] {
        let crm = Mock::answering(200).await;
        let site = spool(db, rules, &["before", "spam", "real"]).await;
        rename(&site, &crm, &["contact"]);
        let _server = site.start().await;
        site.deliveries_reach("held", 1).await;
        site.deliveries_reach("delivered", 2).await;
        for id in ["before", "real"] {
            assert_eq!(site.post(&lead(id)).await.1["status"], "duplicate");
        }
        assert_eq!(site.json("leads list --form kontakt").await.len(), 2);
        assert_eq!(site.json("leads list").await.len(), 3);
        assert_eq!(crm.seen()[0].json()["id"], "real");
    }
}

async fn leads_of_a_form_that_is_gone_are_reported_at_once_and_follow_a_later_alias(db: Db) {
    let crm = Mock::answering(200).await;
    let site = spool(db, HOLDS, &["spam", "real", "twice"]).await;
    rename(&site, &crm, &[]);
    let server = site.start().await;
    assert_has(
        &site.problem("destination_backlog").await,
        &[
            "3 leads",
            "no form answers to the name `contact`",
            "`aliases`",
        ],
    );
    site.post_as("kontakt", SECRET, now(), &lead("twice")).await;
    if db == Db::Sqlite {
        site.cli("backup stranded.db").await;
    }

    rename(&site, &crm, &["contact"]);
    site.reload(&server).await;
    site.deliveries_reach("held", 1).await;
    site.deliveries_reach("pending", 0).await;
    assert_eq!(crm.count(), 2);
    assert_eq!(site.json("leads list --form kontakt").await.len(), 3);
    assert_eq!(site.json("leads list").await.len(), 4);
    assert_lacks(&site.cli("status").await, &["no form answers"]);
    if db == Db::Sqlite {
        site.cli("leads erase --id real --yes").await;
        rename(&site, &crm, &[]);
        site.reload(&server).await;
        site.cli("restore stranded.db --yes").await;
        assert_eq!(site.json("leads list").await.len(), 3);
    }
}
