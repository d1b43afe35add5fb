//! The console's first page and a client's page, for someone who has no shell.

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde_json::json;

use crate::console::pages::page;
use crate::support::*;

/// Its words, without the markup.
async fn text(site: &Site, path: &str) -> String {
    let html = page(site, path).await.replace("&#x2f;", "/");
    let between_tags = html.split('<').filter_map(|part| part.split_once('>'));
    let text: String = between_tags.map(|(_, text)| text).collect();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn write_client(site: &Site, name: &str, title: &str, form: &str, rest: &str) {
    let form = format!("[forms.{form}]\ntitle = 'Wesela'\nsecret = '{name}'");
    let file = format!("title = '{title}'\n{form}\n{rest}");
    site.write(&format!("config/clients/{name}.toml"), file);
}

on_both_databases!(a_row_counts_a_clients_own_real_leads_of_this_month_and_the_last);

async fn a_row_counts_a_clients_own_real_leads_of_this_month_and_the_last(db: Db) {
    let site = Site::with_form(db, &[], "title = 'Own'").with("ADMIN__PASSWORD", "sesame");
    let holding = "deliver_to = ['log']\nhold_when = 'fields.spam'";
    write_client(&site, "k1", "Hotel", "k23", holding);
    let server = site.start().await;
    for id in ["old", "last", "also last", "this", "junk"] {
        site.post_as("k23", "k1", now(), &lead(id)).await;
    }
    let spam = lead_with("held", json!({"spam": true}));
    site.post_as("k23", "k1", now(), &spam).await;
    site.deliveries_reach("held", 1).await;
    site.deliveries_reach("delivered", 5).await;
    site.cli("leads junk --id junk --yes").await;
    let today = TimeZone::UTC.to_datetime(Timestamp::now()).date();
    let first = today.first_of_month();
    let [last, this] = [first - 1.month(), first].map(|date| {
        let midnight = TimeZone::UTC.to_timestamp(date.at(0, 0, 0, 0));
        midnight.unwrap().as_millisecond()
    });
    for (number, at) in [(1, last - 1), (2, last), (3, this - 1), (4, this)] {
        site.date_lead(number, at).await;
    }
    let figures = "This month 1 /, last 2";
    let shown = text(&site, "/").await;
    assert_has(&shown, &["Hotel 1 to decide", figures, "Own only stored"]);
    assert_lacks(&shown, &["k23"]);
    assert_has(&text(&site, "/clients/k1").await, &["Wesela", figures]);
    assert_has(
        &text(&site, "/clients/contact").await,
        &["Own", "No leads yet"],
    );
    assert_has(&text(&site, "/clients/nobody").await, &["no such page"]);

    site.remove("config/clients/k1.toml");
    write_client(&site, "k2", "Salon", "k23", "");
    site.reload(&server).await;
    site.post_as("k23", "k2", now(), &lead("theirs")).await;
    assert_has(&text(&site, "/clients/k1").await, &[figures]);
    assert_has(
        &text(&site, "/clients/k2").await,
        &["This month 1 /, last 0"],
    );
}

#[tokio::test]
async fn a_problem_has_titles_a_button_its_setting_and_a_link_from_its_alert() {
    let ops = Mock::answering(200).await;
    let crm = Mock::answering(422).await;
    let site = Site::new(Db::Sqlite, &ops.as_alerts())
        .with("ADMIN__PASSWORD", "sesame")
        .with("ADMIN__PUBLIC_URL", "https://console.example.com/");
    let rest = format!("deliver_to = ['crm']{}", crm.as_destination("crm"));
    write_client(&site, "k1", "Hotel", "k23", &rest);
    write_client(&site, "k2", "Salon", "k24", "");
    let _server = site.start().await;
    site.post_as("k23", "k1", now(), &lead("1")).await;
    site.post_as("k23", "guess", now(), &lead("2")).await;
    ops.alert("delivery_failed").await;
    let alert = ops.alert("requests_refused").await;
    let (_, anchor) = alert.split_once("https://console.example.com/#").unwrap();
    assert_has(&page(&site, "/").await, &[&format!("id=\"{anchor}\"")]);

    for path in ["/", "/clients/k1", "/forms/k23"] {
        let shown = text(&site, path).await;
        assert_has(
            &shown,
            &[
                "Form Wesela has 1 refused request",
                "forms.k23.secret in config/clients/k1.toml",
                "Choose “Show them” to retry",
            ],
        );
        assert_lacks(&shown, &["deliveries retry", "(k23)"]);
    }
    assert_lacks(&text(&site, "/clients/k2").await, &["refused", "crm"]);
}
