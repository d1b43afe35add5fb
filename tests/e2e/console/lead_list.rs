//! The console's list of leads, with its exports, its report and its erasure.

use serde_json::json;

use crate::console::pages::{click, form_of, page};
use crate::support::*;

async fn with_leads(db: Db, count: usize, rest: &str) -> (Site, Server) {
    let site = Site::with_form(db, &["log"], rest).with("ADMIN__PASSWORD", "sesame");
    let server = site.start().await;
    for id in 0..count {
        site.accept(&visitor(id)).await;
    }
    (site, server)
}

fn visitor(id: usize) -> String {
    let fields = json!({
        "name": format!("Gość {id}."),
        "email": format!("gosc{id}@example.com"),
        "telefon": format!("500 600 {id:03}"),
        "zgoda": "Wyrażam zgodę na przetwarzanie moich danych w celu odpowiedzi na pytanie.",
        "pole_3": "Proszę\n o ofertę.",
    });
    lead_with(&id.to_string(), fields)
}

/// The address that the first link which starts so leads back to.
fn way_back(page: &str, link: &str) -> String {
    let page = page.replace("&#x2f;", "/").replace("&amp;", "&");
    let (_, rest) = page.split_once(&format!("href=\"{link}")).unwrap();
    let (_, query) = rest.split('"').next().unwrap().split_once('?').unwrap();
    let mut pairs = url::form_urlencoded::parse(query.as_bytes());
    pairs.find(|(name, _)| name == "back").unwrap().1.into()
}

async fn post_form(site: &Site, path: &str, form: String) -> reqwest::Response {
    let request = CLIENT.post(site.admin_url(path)).body(form);
    let request = request.header("content-type", "application/x-www-form-urlencoded");
    send_as_admin(request).await
}

on_both_databases!(
    a_page_and_its_export_stay_as_they_were_when_new_leads_come,
    a_report_says_what_it_has_and_leaves_out,
    erasing_by_a_filter_takes_the_count_of_what_is_ticked,
    a_preview_stays_small_and_erases_exactly_what_it_counted,
);

async fn a_page_and_its_export_stay_as_they_were_when_new_leads_come(db: Db) {
    let (site, _server) = with_leads(db, 52, "").await;
    site.deliveries_reach("delivered", 52).await;
    let list = page(&site, "/leads").await;
    let row = list.split("<tr id=").nth(1).unwrap();
    assert_has(row, &["500 600 051", "gosc51@", "Proszę o ofertę."]);
    assert_eq!(row.matches("class=\"tag").count(), 1);
    let back = way_back(&list, "/leads/3-");
    assert_lacks(&page(&site, &back).await, &["Newer"]);

    for id in 52..55 {
        site.accept(&visitor(id)).await;
    }
    let returned = page(&site, &back).await;
    assert_has(&returned, &["Gość 51.", "Gość 2.", "Newer", "55 leads"]);
    assert_lacks(&returned, &["Gość 52.", "Gość 1."]);
    let file = post_form(&site, "/leads/export", form_of(&list, "CSV (52)")).await;
    let file = file.text().await.unwrap();
    assert_eq!(file.matches("Gość").count(), 52);
}

#[tokio::test]
async fn a_long_list_is_not_counted_to_its_end() {
    let (site, _server) = with_leads(Db::Sqlite, 1, "").await;
    site.copy_lead(10_000).await;
    let list = page(&site, "/leads").await;
    assert_has(&list, &["Over 10000 leads", ">CSV<"]);
}

#[tokio::test]
async fn after_a_restart_a_link_keeps_its_other_filters_and_never_erases_more() {
    let (site, server) = with_leads(Db::Sqlite, 2, "[forms.other]\nsecret = 'other'").await;
    site.post_as("other", "other", now(), &visitor(7)).await;
    let link = click(&site, "/leads", "search=gosc1%40example.com&form=contact").await;
    server.stop().await;
    let _server = site.start().await;
    let list = page(&site, &link).await;
    assert_has(&list, &["no longer remembered", "Gość 0.", "Gość 1."]);
    assert_lacks(&list, &["Gość 7."]);
    for path in ["/erase?", "/leads/export?format=csv&"] {
        let refused = page(&site, &link.replace("/leads?", path)).await;
        assert_has(&refused, &["no longer remembered"]);
        assert_lacks(&refused, &["Gość"]);
    }
}

async fn a_report_says_what_it_has_and_leaves_out(db: Db) {
    let (site, server) = with_leads(db, 1, "").await;
    let hotel = "title = 'Pod Różą'\n[forms.wesela]\nsecret = 'w'\ndeliver_to = ['log']";
    site.write("config/clients/hotel.toml", hotel);
    site.reload(&server).await;
    for id in 1..=4 {
        site.post_as("wesela", "w", now(), &visitor(id)).await;
    }
    let test = json!({"id": "test", "fields": {"name": "Gość"}, "meta": {"test": true}});
    site.post_as("wesela", "w", now(), &test.to_string()).await;
    site.cli("leads junk --id 1 --yes").await;
    let month = jiff::Timestamp::now().strftime("%Y-%m");
    let chosen = page(&site, &format!("/report?client=hotel&month={month}")).await;
    assert_has(
        &chosen,
        &[
            "Pod Różą, ",
            ">3 leads</a>",
            "1 lead marked as junk; 1 test lead",
        ],
    );
    site.post_as("wesela", "w", now(), &visitor(5)).await;
    let form = form_of(&chosen, "Download the report");
    let download = |client| {
        CLIENT.get(site.admin_url(&format!(
            "/report?{form}&client={client}&month={month}&format=csv"
        )))
    };
    let own = send_as_admin(download("")).await.text().await.unwrap();
    assert_eq!(
        (own.matches("Gość").count(), own.contains("Gość 0.")),
        (1, true)
    );
    let file = send_as_admin(download("hotel")).await;
    assert_has(
        file.headers()["content-disposition"].to_str().unwrap(),
        &[&format!("report_hotel_{month}.csv")],
    );
    assert_eq!(file.text().await.unwrap().matches("Gość").count(), 3);
}

async fn erasing_by_a_filter_takes_the_count_of_what_is_ticked(db: Db) {
    let (site, _server) = with_leads(db, 3, "").await;
    let preview = page(&site, "/erase?person=gosc1@example.com").await;
    assert_lacks(&preview, &["name=\"count\""]);
    let back = way_back(&preview, "/leads/2-");
    assert_lacks(&back, &["gosc"]);
    assert_has(&page(&site, &back).await, &["Erase 1 lead?", "Gość 1."]);

    let form = form_of(&page(&site, "/erase?form=contact").await, "Erase for good");
    let mut asked_again = String::new();
    for count in ["", "&count=", "&count=2", "&count=three"] {
        let answer = post_form(&site, "/erase", form.clone() + count).await;
        asked_again = answer.text().await.unwrap();
        assert_has(&asked_again, &["Nothing was erased", "which is 3"]);
    }
    let unticked: Vec<&str> = form
        .split('&')
        .filter(|pair| !pair.starts_with("leads="))
        .collect();
    let again = page(&site, &click(&site, "/erase", &unticked.join("&")).await).await;
    assert_has(
        &again,
        &["notice neutral", "nothing was ticked", "Erase 3 leads?"],
    );
    assert_eq!(site.json("leads list").await.len(), 3);
    let form = form_of(&asked_again, "Erase for good") + "&count=+3+";
    let done = click(&site, "/erase", &form).await;
    assert_has(&page(&site, &done).await, &["Erased 3 leads"]);
}

async fn a_preview_stays_small_and_erases_exactly_what_it_counted(db: Db) {
    let (site, server) = with_leads(db, 0, "").await;
    site.fill("contact", 1..=5000, 1, "log", "delivered").await;
    for id in 10_000..10_250 {
        let (status, _) = site.post_as("contact", "wrong", now(), &visitor(id)).await;
        assert_eq!(status, 400);
    }
    let are_kept = async || site.json("rejected list").await.len() == 250;
    eventually("the requests are kept", are_kept).await;
    let preview = async || page(&site, "/erase?form=contact").await;
    let first = preview().await;
    assert_has(
        &first,
        &["Erase 5000 leads?", "go too: 250", "not listed here: 4850"],
    );
    assert_eq!(first.matches("type=\"checkbox\"").count(), 401);
    assert!(first.len() < 300_000, "{}", first.len());

    server.stop().await;
    let _server = site.start().await;
    let confirmed = |preview: &str| form_of(preview, "Erase for good") + "&count=5250";
    let answer = post_form(&site, "/erase", confirmed(&first)).await;
    assert_eq!(answer.status(), 404);
    assert_has(&answer.text().await.unwrap(), &["Nothing was changed"]);

    let form = confirmed(&preview().await);
    site.accept(&visitor(9000)).await;
    let done = click(&site, "/erase", &form).await;
    assert_has(&page(&site, &done).await, &["Erased 5000 leads", "250"]);
    assert_eq!(site.json("leads list").await.len(), 1);
    assert_eq!(site.json("rejected list").await.len(), 0);
}
