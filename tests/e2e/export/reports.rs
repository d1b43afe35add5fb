//! A client's month, from the commands and from the console.

use serde_json::json;

use crate::console::pages::page;
use crate::support::*;

async fn with_leads(count: usize) -> (Site, Server) {
    let rest = "title = 'Hotel Nad Wisłą'\nlabels = { name = 'Imię i nazwisko', uslugi = 'Usługi' }
                hold_when = 'fields.spam'\n[forms.other]\nsecret = 'other'\ndeliver_to = ['theirs']
                [destinations.theirs]\ntype = 'log'";
    let site = Site::with_form(Db::Sqlite, &["log"], rest).with("ADMIN__PASSWORD", "sesame");
    let server = site.start().await;
    for id in 0..count {
        let fields = json!({
            "name": format!("Gość {id}."),
            "uslugi": ["Spa", "Basen"],
            "zgoda": true,
            "tel": "500 600 700",
            "uwagi": "=1+1",
        });
        let meta =
            json!({"form-url": "https://example.com/?utm_source=gazeta&utm_campaign=%C5%BCaluzje"});
        site.accept(
            &json!({"id": format!("secret-id-{id}"), "fields": fields, "meta": meta}).to_string(),
        )
        .await;
    }
    site.accept(&lead_with("held", json!({"name": "Spammer", "spam": true})))
        .await;
    site.cli("send --form contact").await;
    site.post_as("other", "other", now(), &lead("theirs")).await;
    site.deliveries_reach("pending", 0).await;
    (site, server)
}

#[tokio::test]
#[ignore = "needs openpyxl"]
async fn a_report_reads_as_it_is_and_has_only_real_leads() {
    let (site, _server) = with_leads(3).await;
    let site = site.with("LANGUAGE", "pl");
    let csv = site
        .cli("leads export --report --format csv --form contact")
        .await;
    assert_has(
        &csv,
        &[
            "Odebrano;Formularz;Imię i nazwisko;Usługi;zgoda;tel;uwagi;Źródło;Kampania;Kanał;Platforma",
            ";Hotel Nad Wisłą;Gość 2.;Spa, Basen;tak;500 600 700;'=1+1;gazeta;żaluzje;Inne strony;gazeta",
        ],
    );
    assert_lacks(&csv, &["Spammer", "TEST", "secret-id", "Kowalski", "https"]);

    site.cli("leads export --report --form contact --output report.xlsx")
        .await;
    let read = "import json, openpyxl; book = openpyxl.load_workbook('report.xlsx'); first, leads = book; \
                print(json.dumps([book.sheetnames, len(first._charts), first['A1'].value, first['A5'].value, \
                first['B5'].value, leads.auto_filter.ref, leads['G2'].data_type]))";
    let seen = json_lines(&run(site.command("/usr/bin/python3").args(["-c", read])));
    assert_eq!(
        seen[0],
        json!([
            ["Podsumowanie", "Zgłoszenia"],
            1,
            "Raport zgłoszeń",
            "Wszystkie zgłoszenia",
            3,
            "A1:K4",
            "s"
        ])
    );
}

#[tokio::test]
async fn an_export_takes_the_controls_names_its_file_and_refuses_what_it_does_not_know() {
    let (site, _server) = with_leads(1).await;
    let export = async |form: &str| {
        let request = CLIENT.post(site.admin_url("/leads/export"));
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        send_as_admin(request.body(form.to_owned())).await
    };
    let response = export("form=other&since=2020-01-01&format=jsonl").await;
    assert_has(
        response.headers()["content-disposition"].to_str().unwrap(),
        &["leads_other_from_2020-01-01.jsonl"],
    );
    assert_eq!(response.text().await.unwrap().lines().count(), 1);
    assert_has(
        &page(&site, "/leads/export?format=csv&from=other").await,
        &["is no filter"],
    );

    assert_has(
        &site.cli_error("leads export --report --format jsonl").await,
        &["xlsx or csv"],
    );

    site.accept(&lead_with("long", json!({"text": "x".repeat(40_000)})))
        .await;
    export("format=xlsx").await.bytes().await.unwrap();
    assert_has(&page(&site, "/leads").await, &["were cut: 1"]);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn in_a_browser_the_list_keeps_its_place_and_another_clients_destination_takes_a_confirmation()
 {
    let (site, _server) = with_leads(120).await;
    let browser = Browser::start().await;
    browser.sign_in_to(&site.admin_url("/leads")).await;
    browser.shows("Excel (123)").await;
    browser.type_and_enter("search", "gosc").await;
    browser.shows("120 leads").await;
    for (button, first) in [
        ("Next", "Gość 69."),
        ("Next", "Gość 19."),
        ("Previous", "Gość 69."),
    ] {
        browser.click(button).await;
        browser.shows(first).await;
    }
    browser.click("Gość 40.").await;
    browser.shows("Spa, Basen").await;
    assert_eq!(
        browser
            .evaluate("document.querySelector('dd a').href")
            .await,
        "tel:+48500600700"
    );
    browser
        .evaluate("document.querySelector('select').value = 'theirs'")
        .await;
    browser.click("Next").await;
    browser
        .shows("theirs is not a destination of this lead")
        .await;
    assert_eq!(site.deliveries_to("theirs").await, 1);
    browser.click("all the same").await;
    browser.shows("Queued 1 delivery for theirs").await;
    browser.click("←").await;
    browser.shows("Gość 69.").await;
    assert_lacks(
        browser.evaluate("location.href").await.as_str().unwrap(),
        &["gosc"],
    );
    browser.click("Last month").await;
    browser.shows("0 leads").await;
}
