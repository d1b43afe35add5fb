//! No rename, reused name or restore gives a lead to another client.

use crate::support::*;

on_both_databases!(
    a_new_client_under_an_old_name_gets_nothing_of_the_earlier_one,
    formerly_joins_one_earlier_client_once_and_never_a_living_one,
    a_lead_that_waits_in_the_spool_stays_its_own_clients,
);

fn write_client(site: &Site, name: &str, form: &str, keys: &str, rest: &str) {
    let text = format!("{keys}\n[forms.{form}]\nsecret = '{form}'\n{rest}");
    site.write(&format!("config/clients/{name}.toml"), text);
}

fn remove_client(site: &Site, name: &str) {
    site.remove(&format!("config/clients/{name}.toml"));
}

async fn send(site: &Site, form: &str, id: &str) {
    assert_eq!(site.post_as(form, form, now(), &lead(id)).await.0, 200);
}

async fn ids(site: &Site, filter: &str) -> Vec<String> {
    let leads = site.json(&format!("leads list {filter}")).await;
    let ids = leads.iter().map(|lead| lead["id"].as_str().unwrap().into());
    let mut ids: Vec<String> = ids.collect();
    ids.sort();
    ids
}

async fn a_new_client_under_an_old_name_gets_nothing_of_the_earlier_one(db: Db) {
    let crm = Mock::answering(200).await;
    let site = Site::with_form(db, &[], "");
    let to_crm = "deliver_to = ['crm']".to_owned() + &crm.as_destination("crm");
    write_client(
        &site,
        "hotel",
        "rooms",
        "",
        &format!("{to_crm}paused = true"),
    );
    let server = site.start().await;
    send(&site, "rooms", "earlier").await;
    write_client(&site, "hotel", "tables", "", &to_crm);
    site.reload(&server).await;
    send(&site, "tables", "later").await;
    site.deliveries_reach("delivered", 1).await;
    site.deliveries_reach("failed", 1).await;
    assert_eq!(crm.count(), 1);
    assert_has(&crm.seen()[0].body, &["later"]);
    assert_eq!(ids(&site, "--client hotel").await, ["later"]);
    assert_eq!(ids(&site, "--form rooms").await, ["earlier"]);
    assert_has(&site.problem("client_changed").await, &["a new client"]);

    site.cli("dismiss client_changed hotel").await;
    site.reload(&server).await;
    assert_lacks(&site.cli("status --json").await, &["client_changed"]);
    assert_eq!(ids(&site, "--client hotel").await, ["later"]);
    write_client(&site, "hotel", "tables", "formerly = ['hotel']", &to_crm);
    assert_eq!(ids(&site, "--client hotel").await, ["earlier", "later"]);
}

async fn formerly_joins_one_earlier_client_once_and_never_a_living_one(db: Db) {
    let site = Site::with_form(db, &[], "");
    write_client(&site, "dental", "teeth", "", "");
    write_client(&site, "smile", "braces", "formerly = ['dental']", "");
    let server = site.start().await;
    send(&site, "teeth", "first").await;
    assert_has(&site.problem("config_mistake").await, &["still has a file"]);
    assert_eq!(ids(&site, "--client smile").await, [""; 0]);

    remove_client(&site, "dental");
    site.reload(&server).await;
    assert_eq!(ids(&site, "--client smile").await, ["first"]);

    write_client(&site, "dental", "pets", "", "");
    site.reload(&server).await;
    send(&site, "pets", "strangers").await;
    site.becomes_well().await;
    remove_client(&site, "dental");
    site.reload(&server).await;
    assert_eq!(ids(&site, "--client smile").await, ["first"]);
}

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn a_file_is_the_same_clients_after_a_short_absence_or_a_mistake_but_not_after_a_day() {
    let site = Site::with_form(Db::Sqlite, &[], "")
        .with("SERVER__TOLERANCE", "3d")
        .with_movable_clock();
    write_client(&site, "hotel", "rooms", "", "");
    let server = site.start().await;
    send(&site, "rooms", "earlier").await;
    let leave = async || {
        remove_client(&site, "hotel");
        site.reload(&server).await;
        eventually("its absence is noted", async || {
            site.clients_gone().await == 1
        })
        .await;
    };
    leave().await;
    site.move_clock("+23h");
    for text in [
        "",
        "title = \"\n[forms.other]",
        "[forms.rooms]\nsecret = 'rooms'",
    ] {
        site.write("config/clients/hotel.toml", text);
        site.reload(&server).await;
        assert_eq!(ids(&site, "--client hotel").await, ["earlier"]);
    }
    leave().await;
    site.move_clock("+48h");
    write_client(&site, "hotel", "rooms", "", "");
    site.reload(&server).await;
    send(&site, "rooms", "later").await;
    assert_eq!(ids(&site, "--client hotel").await, ["later"]);
    assert_eq!(ids(&site, "--form rooms").await, ["earlier", "later"]);
}

async fn a_lead_that_waits_in_the_spool_stays_its_own_clients(db: Db) {
    let site = Site::with_form(db, &[], "");
    write_client(&site, "hotel", "rooms", "", "");
    write_client(&site, "dental", "teeth", "", "");
    let server = site.start().await;
    eventually("both are known", async || site.forms_noted().await == 3).await;
    let lock = site.lock_leads().await;
    send(&site, "rooms", "earlier").await;
    send(&site, "teeth", "renamed").await;
    drop((server, lock));

    write_client(&site, "hotel", "tables", "", "");
    remove_client(&site, "dental");
    write_client(&site, "smile", "teeth", "formerly = ['dental']", "");
    // This command tells the store of the new files before anything is drained.
    site.cli("leads list").await;
    let _server = site.start().await;
    send(&site, "tables", "later").await;
    eventually("all are stored", async || site.leads_stored().await == 3).await;
    assert_eq!(ids(&site, "--client hotel").await, ["later"]);
    assert_eq!(ids(&site, "--client smile").await, ["renamed"]);
}
