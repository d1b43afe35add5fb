//! One selection means the same leads everywhere, one month has one number, and every page is bounded.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};

use super::pages::{as_admin, page};
use crate::support::*;

on_both_databases!(one_selection_gives_the_same_leads_by_command_and_by_console);

fn ids(leads: &[Value]) -> BTreeSet<String> {
    leads
        .iter()
        .map(|lead| lead["id"].as_str().unwrap().to_owned())
        .collect()
}

/// Each lead's sender is named after its id.
fn ids_on(page: &str) -> BTreeSet<String> {
    let names = page.split("<bdi>Visitor ").skip(1);
    names
        .map(|rest| rest.split('<').next().unwrap().to_owned())
        .collect()
}

/// Two clients with two forms each. Some of the leads are held, junk, tests or a month old.
async fn agency(db: Db, random: &mut fastrand::Rng) -> (Site, Server) {
    let site =
        Site::new(db, "[defaults]\nhold_when = 'fields.spam'").with("ADMIN__PASSWORD", "sesame");
    for client in ["hotel", "salon"] {
        let forms = [1, 2].map(|n| format!("[forms.{client}{n}]\nsecret = '{client}{n}'\n"));
        site.write(&format!("config/clients/{client}.toml"), forms.concat());
    }
    let server = site.start().await;
    for number in 1..=40 {
        let form = random
            .choice(["hotel1", "hotel2", "salon1", "salon2"])
            .unwrap();
        let fields = json!({
            "name": format!("Visitor n{number}"),
            "topic": random.choice(["wesele", "nocleg"]),
            "spam": random.u8(..5) == 0,
        });
        let body = json!({"id": format!("n{number}"), "fields": fields, "meta": {"test": random.u8(..5) == 0}});
        site.post_as(form, form, now(), &body.to_string()).await;
    }
    eventually("all are routed", async || {
        site.deliveries_in("pending").await == 0
    })
    .await;
    for number in 1..=40 {
        match random.u8(..6) {
            0 => drop(site.cli(&format!("leads junk --id n{number} --yes")).await),
            1 => site.age_lead(&format!("n{number}"), 32 * 86_400_000).await,
            _ => {}
        }
    }
    (site, server)
}

async fn one_selection_gives_the_same_leads_by_command_and_by_console(db: Db) {
    let mut random = fastrand::Rng::with_seed(1);
    let (site, _server) = agency(db, &mut random).await;
    let filters = [
        &["client=hotel", "client=salon", "form=*1", "form=salon2"][..],
        &["", "search=wesele", "state=held", "state=delivered"],
        &["", "", "since=7d", "until=7d"],
        &["", "", "reported=true", "junk=true"],
    ];
    let mut selected = 0;
    for _ in 0..15 {
        let mut chosen = filters.map(|kind| *random.choice(kind).unwrap()).to_vec();
        chosen.retain(|filter| !filter.is_empty());
        let query = chosen.join("&");
        let flags = format!("--{}", chosen.join(" --")).replace("=true", "");
        let listed = site.json(&format!("leads list {flags}")).await;
        let expected = ids(&listed);
        selected += expected.len();

        assert_eq!(
            ids(&json_lines(
                &site
                    .cli(&format!("leads export --format jsonl {flags}"))
                    .await
            )),
            expected
        );
        assert_eq!(
            ids_on(&page(&site, &format!("/leads?{query}")).await),
            expected,
            "{query}"
        );
        assert_eq!(
            ids(&json_lines(
                &page(&site, &format!("/leads/export?format=jsonl&{query}")).await
            )),
            expected
        );
        assert_eq!(
            ids_on(&page(&site, &format!("/erase?{query}")).await),
            expected,
            "{query}"
        );

        let mut taken = listed;
        taken.retain(|lead| lead["verdict"] != "junk");
        let preview = site.cli(&format!("leads junk {flags} --limit 2")).await;
        taken.truncate(2);
        assert_has(&preview, &[&format!("mark {} lead", taken.len())]);
        let before = ids(&site.json("leads list --junk").await);
        site.cli(&format!("leads junk {flags} --limit 2 --yes"))
            .await;
        assert_eq!(
            &ids(&site.json("leads list --junk").await) - &before,
            ids(&taken)
        );
    }
    assert!(selected > 40, "{selected}");
}

#[tokio::test]
async fn a_month_has_one_number_which_links_to_a_list_that_says_what_it_leaves_out() {
    let (site, _server) = agency(Db::Sqlite, &mut fastrand::Rng::with_seed(2)).await;
    let month = jiff::Timestamp::now().strftime("%Y-%m");
    let report = site
        .cli(&format!(
            "leads export --report --format csv --client hotel --month {month}"
        ))
        .await;
    let count = report.lines().count() - 1;
    let list = format!("/leads?client=hotel&month={month}&reported=true");
    for path in [
        "/",
        "/clients/hotel",
        &format!("/report?client=hotel&month={month}"),
    ] {
        let html = page(&site, path)
            .await
            .replace("&#x2f;", "/")
            .replace("&amp;", "&")
            .replace("<strong>", "");
        let (_, figure) = html.split_once(&format!("href=\"{list}\">")).unwrap();
        assert_eq!(
            figure.split([' ', '<']).next().unwrap(),
            count.to_string(),
            "{path}"
        );
    }
    let listed = page(&site, &list).await;
    assert_eq!(ids_on(&listed).len(), count);
    assert_has(&listed, &["Left out: ", "held", "junk", "test lead"]);

    for widened in [
        "client=",
        "form=",
        "state=",
        "id=",
        "lead=",
        "client=hotl",
        "state=sent",
    ] {
        for path in ["/leads/export?format=csv&since=7d&", "/erase?since=7d&"] {
            assert_eq!(
                as_admin(CLIENT.get(site.admin_url(&format!("{path}{widened}"))))
                    .await
                    .0,
                400
            );
        }
    }
    for command in [
        "export --format csv --search=",
        "release --id=",
        "resend --to log --form hotel1 --search=",
    ] {
        assert_has(
            &site.cli_error(&format!("leads {command}")).await,
            &["is empty"],
        );
    }
    assert_has(
        &page(&site, "/leads?client=&form=&search=").await,
        &["40 leads"],
    );
    assert_has(
        &page(&site, "/erase?client=salon&person=a@example.com").await,
        &["Look in all forms"],
    );
}

#[tokio::test]
async fn pages_stay_small_however_many_clients_and_groups_there_are() {
    let site =
        Site::new(Db::Sqlite, "[defaults]\nhold_when = 'true'").with("ADMIN__PASSWORD", "sesame");
    for client in 0..150 {
        site.write(
            &format!("config/clients/k{client}.toml"),
            format!("[forms.k{client}]\nsecret = 'k{client}'"),
        );
    }
    let _server = site.start().await;
    for client in 0..150 {
        let form = format!("k{client}");
        site.post_as(&form, &form, now(), &lead("1")).await;
        site.post_as(&form, &form, now() - 900, &lead("2")).await;
    }
    site.deliveries_reach("held", 150).await;
    for path in ["/", "/decisions", "/leads", "/report"] {
        assert!(page(&site, path).await.len() < 100_000, "{path}");
    }
    assert_has(
        &page(&site, "/").await,
        &["150 things to look at", "More on the next page"],
    );
    assert_has(
        &page(&site, "/decisions?page=29").await,
        &["k9</h2>", "Previous"],
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn every_page_answers_while_the_database_hangs() {
    let site = Site::with_form(Db::Postgres, &["log"], "").with("ADMIN__PASSWORD", "sesame");
    let link = Link::to(site.postgres.as_ref().unwrap(), Duration::ZERO);
    let site = site.with("STORAGE__URL", &link.url);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    link.freeze(true);
    let paths = [
        "/history",
        "/leads",
        "/leads/1",
        "/decisions",
        "/report",
        "/person",
        "/leads/add",
        "/erase?id=1",
        "/clients/x",
    ];
    // The store's own time limits end in other words.
    for shown in futures_util::future::join_all(paths.map(|path| page(&site, path))).await {
        assert_has(&shown, &["The database does not answer"]);
    }
}

#[tokio::test]
async fn a_form_with_a_mistake_is_not_said_to_be_only_stored() {
    let site = Site::with_form(Db::Sqlite, &[], "").with("ADMIN__PASSWORD", "sesame");
    site.write(
        "config/clients/hotel.toml",
        "[forms.wesela]\nsecret = 'w'\ndeliver_to = ['log']\ntitel = 'x'",
    );
    let _server = site.start().await;
    for path in ["/clients/hotel", "/forms/wesela"] {
        assert_lacks(&page(&site, path).await, &["only stored"]);
    }
    assert_has(&page(&site, "/forms/contact").await, &["only stored"]);
}
