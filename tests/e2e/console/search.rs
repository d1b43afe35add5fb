//! A search finds a name or a number however it is spelled, and the console lists its sender first.

use serde_json::{Value, json};

use crate::console::pages::{click, page};
use crate::support::*;

on_both_databases!(each_spelling_finds_its_lead_and_no_other);

async fn each_spelling_finds_its_lead_and_no_other(db: Db) {
    let cases: Value = serde_json::from_str(include_str!("../../cases/values.json")).unwrap();
    let cases = cases["search"].as_array().unwrap();
    let site = Site::with_form(db, &[], "");
    let _server = site.start().await;
    for (id, case) in cases.iter().enumerate() {
        site.accept(&lead_with(&id.to_string(), case["fields"].clone()))
            .await;
    }
    let alike = json!({"termin": "11.05.2026", "opis": "firma", "kraj": "pl"});
    site.accept(&lead_with("alike", alike)).await;
    let found = async |words: &str| {
        let listed = site
            .cli_with(&["leads", "list", "--json", "--search", words])
            .await;
        let leads = json_lines(&listed).into_iter();
        json!(leads.map(|lead| lead["id"].clone()).collect::<Vec<_>>())
    };
    for (id, case) in cases.iter().enumerate() {
        for words in case["finds"].as_array().unwrap() {
            assert_eq!(
                found(words.as_str().unwrap()).await,
                json!([id.to_string()]),
                "{words}"
            );
        }
    }
    for words in ["01.05.2026", "firma.pl"] {
        assert_eq!(found(words).await, json!([]), "{words}");
    }
}

pub fn link(page: &str, rel: &str) -> Option<String> {
    let (_, rest) = page.split_once(&format!("rel=\"{rel}\" href=\""))?;
    let (link, _) = rest.split_once('"')?;
    Some(link.replace("&#x2f;", "/").replace("&amp;", "&"))
}

fn numbers(page: &str) -> Vec<i64> {
    let rows = page.split("<tr id=\"lead-").skip(1);
    rows.map(|row| row.split('"').next().unwrap().parse().unwrap())
        .collect()
}

#[tokio::test]
async fn senders_come_first_each_lead_is_on_one_page_and_a_row_says_why_it_matched() {
    let site = Site::with_form(Db::Sqlite, &[], "labels = { opis = 'Treść' }")
        .with("ADMIN__PASSWORD", "sesame");
    let _server = site.start().await;
    let message = "Dzień dobry. ".repeat(30) + "Jestem <b>zainteresowany</b> ofertą.";
    for id in 1..=115 {
        let fields = match id {
            1..=55 => json!({"name": "Anna Sowa-Bąk"}),
            _ => json!({"name": "Jan Kowalski", "opis": message}),
        };
        site.accept(&lead_with(&id.to_string(), fields)).await;
    }
    let first = page(&site, &click(&site, "/leads", "search=Sowa").await).await;
    assert_has(
        &first,
        &["115 leads", "<bdi>name</bdi>: <bdi>Anna Sowa-Bąk"],
    );
    site.accept(&lead_with("late", json!({"name": "Ewa Sowa"})))
        .await;
    let second = page(&site, &link(&first, "next").unwrap()).await;
    assert_has(
        &second,
        &["<bdi>Treść</bdi>: <bdi>…", "Jestem &lt;b&gt;zainteresowany"],
    );
    let third = page(&site, &link(&second, "next").unwrap()).await;
    assert_eq!(link(&third, "next"), None);
    let expected: Vec<i64> = (1..=55).rev().chain((56..=115).rev()).collect();
    assert_eq!(
        [&first, &second, &third].map(|page| numbers(page)).concat(),
        expected
    );
    let back = page(&site, &link(&third, "prev").unwrap()).await;
    assert_eq!(numbers(&back), numbers(&second));
}
