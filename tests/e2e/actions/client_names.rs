//! No rename, reused name or restore gives a lead to another client.

use std::collections::BTreeMap;

use crate::support::*;

on_both_databases!(
    a_new_client_under_an_old_name_gets_nothing_of_the_earlier_one,
    formerly_joins_one_earlier_client_once_and_never_a_living_one,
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

/// A client as the test knows it, whatever its file is called.
struct Customer {
    form: String,
    formerly: Vec<String>,
    leads: Vec<String>,
}

#[tokio::test]
async fn no_lead_changes_hands_or_vanishes_through_renames_reused_names_and_restores() {
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let site = Site::with_form(Db::Sqlite, &[], "");
        let mut customers: BTreeMap<String, Customer> = BTreeMap::new();
        let mut sent = 0;
        let mut copies = Vec::new();
        let mut server = site.start().await;
        for step in 0..12 {
            let name = format!("c{}", random.u8(..3));
            match (random.u8(..5), customers.remove(&name)) {
                (0, Some(mut customer)) => {
                    remove_client(&site, &name);
                    customer.formerly = vec![name];
                    customers.insert(format!("renamed{step}"), customer);
                }
                (1, Some(_)) => remove_client(&site, &name),
                _ => {
                    let customer = Customer {
                        form: format!("form{step}"),
                        formerly: Vec::new(),
                        leads: Vec::new(),
                    };
                    customers.insert(name, customer);
                }
            }
            for (name, customer) in &customers {
                let keys = format!("formerly = {:?}", customer.formerly);
                write_client(&site, name, &customer.form, &keys, "");
            }
            site.reload(&server).await;
            for customer in customers.values_mut() {
                sent += 1;
                customer.leads.push(format!("{sent:03}"));
                send(&site, &customer.form, &format!("{sent:03}")).await;
            }
            copies.push(format!("copy{step}.db"));
            site.cli(&format!("backup copy{step}.db")).await;
            if step % 4 == 3 {
                server.stop().await;
                std::fs::remove_dir_all(site.path("data")).unwrap();
                server = site.start().await;
                let older = random.choice(&copies).unwrap();
                for copy in [older, copies.last().unwrap()] {
                    site.cli(&format!("restore {copy} --yes")).await;
                }
            }
            for (name, customer) in &customers {
                let own = ids(&site, &format!("--client {name}")).await;
                assert_eq!(own, customer.leads, "seed {seed}, step {step}, {name}");
            }
            assert_eq!(site.leads_stored().await, sent, "seed {seed}, step {step}");
        }
    }
}
