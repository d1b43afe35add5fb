//! No lead reaches another client's destinations, exports, reports or erasures.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::console::pages::page;
use crate::support::*;

on_both_databases!(
    of_seeded_leads_to_many_clients_none_shows_at_another,
    nothing_sends_a_waiting_lead_to_the_client_that_took_its_names,
    leads_without_a_client_take_their_forms_first_and_no_later_one,
    a_reused_name_hands_over_neither_repeats_nor_retention,
);

const DAY_MS: i64 = 86_400_000;

fn write_client(site: &Site, name: &str, text: &str) {
    let title = format!("title = 'Firma {}'\n", name.to_uppercase());
    site.write(&format!("config/clients/{name}.toml"), title + text);
}

/// The form `contact`, which delivers to the file `out/OUT` through the destination `crm`.
fn contact(out: &str, rules: &str) -> String {
    format!(
        "[forms.contact]\nsecret = '{SECRET}'\ntitle = 'Kontakt {out}'\ndeliver_to = ['crm']\n{rules}
         [destinations.crm]\ntype = 'file'\npath = 'out/{out}'\n"
    )
}

/// The hotel leaves, and the salon takes the names of its form and its destination.
fn hand_names_to_salon(site: &Site, rules: &str) {
    site.remove("config/clients/hotel.toml");
    write_client(site, "salon", &contact("salon", rules));
}

fn ids(leads: &[Value]) -> BTreeSet<String> {
    let ids = leads.iter().map(|lead| lead["id"].as_str().unwrap().into());
    ids.collect()
}

async fn leads_of(site: &Site, client: &str) -> Vec<String> {
    let listed = site.json(&format!("leads list --client {client}")).await;
    ids(&listed).into_iter().collect()
}

fn delivered(site: &Site, out: &str) -> Vec<String> {
    let lines = json_lines(&site.read(&format!("out/{out}")));
    ids(&lines).into_iter().collect()
}

async fn of_seeded_leads_to_many_clients_none_shows_at_another(db: Db) {
    const CLIENTS: [&str; 6] = ["hotel", "hotel-gorski", "hotel-g", "salon", "sal", "kino"];
    const LEADS: i64 = 90;
    let mut random = fastrand::Rng::with_seed(22);
    let shared = "[destinations.all]\ntype = 'file'\npath = 'out/all'";
    let site = Site::new(db, shared);
    // One form's name goes from client to client.
    let configure = |holder: &str| {
        for name in CLIENTS {
            let mut text = format!(
                "[defaults]\ndeliver_to = ['{name}-out', 'all']\nhold_when = \"client != '{name}'\"
                 [destinations.{name}-out]\ntype = 'file'\npath = 'out/{name}'
                 [forms.{name}-main]\nsecret = '{name}-main'\n"
            );
            if name == holder {
                text += "[forms.promo]\nsecret = 'promo'\n";
            }
            write_client(&site, name, &text);
        }
    };
    let mut sent: Vec<(&str, String)> = Vec::new();
    for round in 1..=3 {
        let holder = CLIENTS[round - 1];
        configure(holder);
        let server = site.start().await;
        for _ in 0..LEADS / 3 {
            let any = random.choice(CLIENTS).unwrap();
            let (client, form) = match random.u8(..4) {
                0 => (holder, "promo".to_owned()),
                _ => (any, format!("{any}-main")),
            };
            let id = format!("lead{}x", sent.len());
            let fields = json!({"name": "Jan Kot", "email": "jan@example.com", "mark": id});
            let answer = site
                .post_as(&form, &form, now(), &lead_with(&id, fields))
                .await;
            assert_eq!(answer.0, 200);
            sent.push((client, id));
        }
        site.deliveries_reach("delivered", 2 * sent.len() as i64)
            .await;
        server.stop().await;
    }
    let marks_in = |text: &str| -> BTreeSet<String> {
        let all = sent.iter().map(|(_, id)| id.clone());
        all.filter(|id| text.contains(id)).collect()
    };
    let mixed = site
        .cli_error("leads export --report --form hotel-* --output mixed.csv")
        .await;
    assert_has(
        &mixed,
        &["Firma HOTEL (hotel)", "(hotel-gorski)", "--client"],
    );
    assert!(!site.path("mixed.csv").exists());
    assert_has(
        &site.cli_error("status --client hotl").await,
        &["no client `hotl`"],
    );
    site.cli("leads export --report --client hotel --client kino --output two.csv")
        .await;

    let mut left = marks_in(&site.read("out/all"));
    assert_eq!(left.len(), sent.len());
    for client in CLIENTS {
        let own = sent.iter().filter(|(owner, _)| *owner == client);
        let own: BTreeSet<String> = own.map(|(_, id)| id.clone()).collect();
        assert!(!own.is_empty());
        assert_eq!(marks_in(&site.read(&format!("out/{client}"))), own);
        for command in [
            "leads export --format jsonl",
            "leads export --format csv --report",
            "deliveries list",
            "leads erase --person jan@example.com",
        ] {
            let output = site.cli(&format!("{command} --client {client}")).await;
            assert_eq!(marks_in(&output), own, "{command} of {client}");
        }
        let status = site.json(&format!("status --client {client}")).await;
        let sum = |key: &str| {
            status
                .iter()
                .filter_map(|row| row[key].as_u64())
                .sum::<u64>()
        };
        assert_eq!([sum("leads"), sum("delivered") / 2], [own.len() as u64; 2]);
        let export = site
            .output(&["leads", "export", "--format", "csv", "--client", client])
            .await;
        let forms = format!("({client}): {client}-main (");
        assert_has(&String::from_utf8_lossy(&export.stderr), &[&forms]);
        let erased = site
            .cli(&format!("leads erase --client {client} --yes"))
            .await;
        assert_has(&erased, &[&forms]);
        left.retain(|id| !own.contains(id));
        assert_eq!(ids(&site.json("leads list").await), left);
    }
}

async fn nothing_sends_a_waiting_lead_to_the_client_that_took_its_names(db: Db) {
    let site = Site::new(db, "").with("ADMIN__PASSWORD", "sesame");
    let holds = "hold_when = \"id == 'held'\"";
    write_client(&site, "hotel", &(contact("hotel", holds) + "paused = true"));
    let server = site.start().await;
    for id in ["held", "pending"] {
        site.accept(&lead(id)).await;
    }
    site.post_as("contact", "next", now(), &lead("kept")).await;
    site.post_as("contact", SECRET, now() - 900, &lead("stale"))
        .await;
    eventually("both are screened", async || {
        site.leads_screened().await == 2
    })
    .await;
    let lock = site.lock_leads().await;
    site.accept(&lead("spooled")).await;
    drop((server, lock));

    hand_names_to_salon(&site, "");
    let salon = site.read("config/clients/salon.toml");
    let salon = salon.replace(&format!("'{SECRET}'"), &format!("['{SECRET}', 'next']"));
    site.write("config/clients/salon.toml", salon);
    let _server = site.start().await;
    site.deliveries_reach("failed", 1).await;
    site.deliveries_reach("pending", 2).await;
    assert_has(
        &site.problem("destination_backlog").await,
        &["2 leads", "no longer belongs", "Client: hotel."],
    );
    let stale = site.json("rejected list --client hotel").await[0]["number"].clone();
    assert!(site.json("rejected list --client salon").await.is_empty());
    assert_has(
        &site.cli("rejected clear --client salon --yes").await,
        &["Removed 0"],
    );
    site.cli_error(&format!("rejected accept {stale} --into contact"))
        .await;
    assert_has(
        &site.cli(&format!("rejected accept {stale}")).await,
        &["waits"],
    );
    site.accept(&lead("theirs")).await;
    for choice in ["--client hotel", "--form contact --yes", "--id held --yes"] {
        let refusal = site
            .cli_error(&format!("leads resend --to crm {choice}"))
            .await;
        assert_has(&refusal, &["belongs to Firma SALON (salon)"]);
    }
    site.cli("leads release --client hotel --yes").await;
    site.cli("deliveries retry").await;
    site.deliveries_reach("failed", 2).await;
    site.deliveries_reach("delivered", 1).await;
    assert_eq!(delivered(&site, "salon"), ["theirs"]);
    assert_eq!(leads_of(&site, "salon").await, ["theirs"]);
    let hotels = ["held", "kept", "pending", "spooled", "stale"];
    assert_eq!(leads_of(&site, "hotel").await, hotels);
    assert_has(&site.problem("delivery_failed").await, &["another client"]);
    site.cli("dismiss client_changed salon").await;
    site.cli("status --check --client salon").await;
    assert_has(
        &page(&site, "/leads?client=hotel").await,
        &["5 leads", "All clients"],
    );
    assert_has(
        &page(&site, "/erase?client=salon").await,
        &["Forms of Firma SALON: ", "(1)"],
    );
    assert_has(
        &page(&site, "/leads/export?report=true").await,
        &["several clients"],
    );
    let report = site
        .cli("leads export --report --format csv --client hotel")
        .await;
    assert_lacks(&report, &["salon"]);

    // What the problem advises ends it.
    site.cli("leads resend --to log --client hotel --yes").await;
    let preview = site
        .cli("deliveries cancel --client hotel --destination (undecided)")
        .await;
    assert_has(&preview, &["Forms of hotel: contact (3)."]);
    site.cli("deliveries cancel --client hotel --yes").await;
    site.deliveries_reach("pending", 0).await;
}

async fn leads_without_a_client_take_their_forms_first_and_no_later_one(db: Db) {
    let site = Site::new(db, &contact("main", ""));
    let mut count = 0;
    let mut receive = async |id: &str| {
        let server = site.start().await;
        site.accept(&lead(id)).await;
        count += 1;
        site.deliveries_reach("delivered", count).await;
        server.stop().await;
    };
    receive("early").await;
    site.write("config/receiver.toml", "");
    write_client(&site, "hotel", &contact("hotel", ""));
    assert_eq!(leads_of(&site, "hotel").await, ["early"]);
    receive("late").await;
    hand_names_to_salon(&site, "");
    receive("salons").await;
    site.remove("config/clients/salon.toml");
    site.write("config/receiver.toml", contact("main", ""));
    receive("ours").await;
    assert_eq!(leads_of(&site, "hotel").await, ["early", "late"]);
    assert_eq!(leads_of(&site, "salon").await, ["salons"]);
    if db != Db::Sqlite {
        return;
    }

    site.cli("backup copy.db").await;
    let other = Site::new(db, "");
    write_client(&other, "kino", &contact("kino", "retention = '1s'"));
    other.start().await.stop().await;
    let copy = site.path("copy.db");
    other
        .cli_with(&["restore", copy.to_str().unwrap(), "--yes"])
        .await;
    assert_eq!(leads_of(&other, "hotel").await, ["early", "late"]);
    assert_eq!(leads_of(&other, "salon").await, ["salons"]);
}

async fn a_reused_name_hands_over_neither_repeats_nor_retention(db: Db) {
    let site = Site::new(db, "");
    let rules = |days| format!("hold_repeats = '1h'\nhold_above = 2\nretention = '{days}d'");
    write_client(&site, "hotel", &contact("hotel", &rules(30)));
    let server = site.start().await;
    site.accept(&lead("hotel-new")).await;
    site.accept(&lead_with("hotel-old", json!({"name": "Ola"})))
        .await;
    site.deliveries_reach("delivered", 2).await;
    server.stop().await;
    hand_names_to_salon(&site, &rules(5));
    let server = site.start().await;
    site.accept(&lead("salon")).await;
    site.deliveries_reach("delivered", 3).await;
    site.age_leads(10 * DAY_MS).await;
    site.age_lead("hotel-old", 30 * DAY_MS).await;
    site.reload(&server).await;
    let stored = async || site.leads_stored().await;
    eventually("two have expired", async || stored().await <= 1).await;
    assert_eq!(leads_of(&site, "hotel").await, ["hotel-new"]);
}

#[tokio::test]
async fn problems_and_alerts_name_the_client_and_its_forms_by_title() {
    let ops = Mock::answering(200).await;
    let crm = Mock::answering(400).await;
    let site = Site::new(Db::Sqlite, &ops.as_alerts());
    let form =
        format!("[forms.contact]\nsecret = '{SECRET}'\ntitle = 'Wesela'\ndeliver_to = ['crm']");
    write_client(&site, "hotel", &(form + &crm.as_destination("crm")));
    write_client(&site, "salon", "[forms.other]\nsecret = 'other'");
    let _server = site.start().await;
    site.accept(&lead("refused")).await;
    site.post_as("contact", "wrong", now(), &lead("kept")).await;
    for kind in ["delivery_failed", "requests_refused"] {
        let named = ["Wesela (contact)", "Client: Firma HOTEL (hotel)."];
        assert_has(&ops.alert(kind).await, &named);
        assert_has(&site.problem(kind).await, &named);
        assert_eq!(ops.alerts(kind)[0]["client"], "hotel");
    }
    site.cli_error("status --check --client hotel").await;
    let salons = site.cli("status --check --client salon").await;
    assert_lacks(&salons, &["contact", "crm"]);
}
