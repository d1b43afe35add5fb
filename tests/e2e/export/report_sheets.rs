//! A report's workbook, as a spreadsheet reads it.

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use crate::support::*;

const READ: &str = "
import json, openpyxl
first, leads = openpyxl.load_workbook('report.xlsx')
def rows(a, b):
    rows = first.iter_rows(min_col=a, max_col=b, values_only=True)
    texts = ('|'.join(str(cell) for cell in row if cell is not None) for row in rows)
    return ''.join(text + ';' for text in texts if text)
print(json.dumps({
    'page': rows(1, 5), 'bars': rows(8, 9), 'charts': len(first._charts),
    'paper': [first.page_setup.paperSize, leads.page_setup.paperSize],
    'heights': [leads.row_dimensions[n].height for n in range(2, leads.max_row + 1)]}))";
const AD: &str = "utm_source=fb&utm_medium=cpc&utm_campaign=jesien";

async fn workbook(site: &Site, filters: &str) -> Value {
    site.cli(&format!(
        "leads export --report --output report.xlsx {filters}"
    ))
    .await;
    json_lines(&run(site.command("/usr/bin/python3").args(["-c", READ]))).remove(0)
}

async fn first_page(site: &Site, filters: &str) -> String {
    let book = workbook(site, filters).await;
    book["page"].as_str().unwrap().to_owned()
}

fn tagged(id: &str, tags: &str) -> Value {
    let page = format!("https://example.com/?{tags}");
    json!({"id": id, "fields": {"name": "Jan"}, "meta": {"form-url": page}})
}

async fn backdate_newest(site: &Site, at: &str) {
    let at = at.parse::<Timestamp>().unwrap().as_millisecond();
    site.date_newest_lead(at).await;
}

async fn arrive(site: &Site, at: &str, lead: Value) {
    site.accept(&lead.to_string()).await;
    backdate_newest(site, at).await;
}

#[tokio::test]
#[ignore = "needs openpyxl"]
async fn a_month_stands_beside_the_one_before_and_both_have_only_real_leads() {
    let site = Site::with_form(Db::Sqlite, &["log"], "hold_when = 'fields.spam'")
        .with("TIMEZONE", "Europe/Warsaw");
    let _server = site.start().await;
    for (at, tags) in [
        ("2025-01-31T22:59:00Z", AD),
        ("2025-01-31T23:00:00Z", AD),
        ("2025-02-20T12:00:00Z", "gclid=1"),
        ("2025-03-02T12:00:00Z", AD),
        ("2025-03-02T13:00:00Z", "fbclid=1"),
        ("2025-03-27T12:00:00Z", ""),
    ] {
        arrive(&site, at, tagged(at, tags)).await;
    }
    for at in ["2025-02-10T12:00:00Z", "2025-03-10T12:00:00Z"] {
        let held = json!({"id": format!("held{at}"), "fields": {"spam": true}});
        arrive(&site, at, held).await;
        let test = json!({"id": format!("test{at}"), "meta": {"test": true}});
        arrive(&site, at, test).await;
        arrive(&site, at, tagged(&format!("junk{at}"), AD)).await;
        site.cli(&format!("leads junk --id junk{at} --yes")).await;
    }
    site.deliveries_reach("held", 2).await;

    let march = workbook(&site, "--month 2025-03").await;
    assert_has(
        march["page"].as_str().unwrap(),
        &[
            "2025-03-01 – 2025-03-31;March 2025|February 2025|Change|%;All leads|3|2|1|0.5;",
            ";contact|3|2|1|0.5;",
            ";Paid ads|1|2|-1|-0.5;Direct|1|0|1;Social media|1|0|1;",
            ";facebook|2|1|1|1;google|0|1|-1|-1;direct|1|0|1;",
            ";jesien|1|1|0|0;no campaign|2|1|1|1;",
        ],
    );
    let bars = march["bars"].as_str().unwrap();
    assert_eq!(bars.matches("2025-03-").count(), 31);
    assert_has(bars, &["2025-03-02 00:00:00|2;"]);
    assert_eq!(
        (&march["charts"], &march["paper"]),
        (&json!(1), &json!([9, 9]))
    );

    assert_has(
        &first_page(&site, "--month 2025-04").await,
        &[
            "2025-04-01 – 2025-04-30",
            "All leads|0|3|-3|-1;No leads came",
        ],
    );
    assert_has(
        &first_page(&site, "--since 2025-03-03 --until 2025-03-09").await,
        &["Previous period: 2025-02-24 – 2025-03-02", "All leads|0|2|"],
    );
    assert_has(
        &first_page(&site, "--month 2025-03 --limit 2").await,
        &["All leads|2;"],
    );
    let year = workbook(&site, "--since 2025-01-01 --until 2025-12-31").await;
    let bars = year["bars"].as_str().unwrap();
    assert_eq!(bars.matches("2025-").count(), 12);
    assert_has(bars, &["Month|Leads;", "2025-02-01 00:00:00|2;"]);
}

async fn no_comparison_returns_when_a_retention_is_lengthened(db: Db) {
    let other = "[forms.other]\nsecret = 'other'";
    let site = Site::with_form(db, &[], &format!("retention = '30d'\n{other}"));
    let server = site.start().await;
    arrive(&site, "2025-02-10T12:00:00Z", tagged("old", AD)).await;
    site.reload(&server).await;
    let is_gone = async || site.leads_stored().await == 0;
    eventually("retention has removed the lead", is_gone).await;
    site.configure_form(&[], other);
    site.reload(&server).await;
    let is_lengthened = async || site.retentions_in_force().await == 0;
    eventually("leads are kept for good", is_lengthened).await;
    arrive(&site, "2025-03-10T12:00:00Z", tagged("new", AD)).await;

    let march = first_page(&site, "--month 2025-03").await;
    assert_has(&march, &["All leads|1;There is no comparison"]);
    assert_lacks(&march, &["February", "Change"]);
    for (filters, expected) in [
        ("--month 2025-02", "have been deleted"),
        ("--month 2025-04", "All leads|0|1|"),
        ("--month 2025-03 --form other", "All leads|0|0|"),
    ] {
        assert_has(&first_page(&site, filters).await, &[expected]);
    }
}

#[tokio::test]
#[ignore = "needs openpyxl"]
async fn no_comparison_returns_when_a_retention_is_lengthened_on_sqlite() {
    no_comparison_returns_when_a_retention_is_lengthened(Db::Sqlite).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and openpyxl"]
async fn no_comparison_returns_when_a_retention_is_lengthened_on_postgres() {
    no_comparison_returns_when_a_retention_is_lengthened(Db::Postgres).await;
}

#[tokio::test]
#[ignore = "needs openpyxl"]
async fn last_month_is_the_whole_one_and_its_rows_are_as_high_as_their_messages() {
    let site = Site::with_form(Db::Sqlite, &[], "").with("TIMEZONE", "UTC");
    let _server = site.start().await;
    let today = TimeZone::UTC.to_datetime(Timestamp::now()).date();
    let first = today.first_of_month() - 1.month();
    let messages = ["word ".repeat(40), "a\r\nb\r\nc".into(), "a".into()];
    for (id, message) in messages.iter().enumerate() {
        let lead = json!({"id": id.to_string(), "fields": {"message": message}});
        arrive(&site, &format!("{first}T00:00:00Z"), lead).await;
    }
    site.accept(&lead("this month")).await;
    let book = workbook(&site, "--month last").await;
    let dates = format!("{first} – {}", first.last_of_month());
    assert_has(book["page"].as_str().unwrap(), &[&dates, "All leads|3|0|"]);
    let lines = |row: usize| book["heights"][row].as_f64().unwrap() as u32 / 13;
    assert_eq!([lines(0), lines(1)], [1, 3]);
    assert!(lines(2) >= 6);
}

#[tokio::test]
#[ignore = "needs openpyxl"]
async fn a_form_name_that_is_used_again_brings_nothing_into_another_clients_report() {
    let site = Site::new(Db::Sqlite, "");
    let form = format!("[forms.contact]\nsecret = '{SECRET}'\ndeliver_to = []");
    let hotel = "config/clients/hotel.toml";
    site.write(
        hotel,
        format!("title = 'Hotel & Spa'\n{form}\nretention = '30d'"),
    );
    let server = site.start().await;
    arrive(&site, "2025-02-10T12:00:00Z", tagged("expired", AD)).await;
    site.reload(&server).await;
    let is_gone = async || site.leads_stored().await == 0;
    eventually("retention has removed the lead", is_gone).await;
    site.write(hotel, format!("title = 'Hotel & Spa'\n{form}"));
    site.reload(&server).await;
    let is_lengthened = async || site.retentions_in_force().await == 0;
    eventually("leads are kept for good", is_lengthened).await;
    arrive(&site, "2025-02-20T12:00:00Z", tagged("hotel's", AD)).await;
    site.write(hotel, "title = 'Hotel & Spa'");
    let bakery = format!("title = 'Bakery'\n{form}\ntitle = 'Cakes'\nlabels.name = 'Buyer'");
    site.write("config/clients/bakery.toml", bakery);
    site.reload(&server).await;
    arrive(&site, "2025-03-10T12:00:00Z", tagged("bakery's", "")).await;

    for filters in ["--client bakery", "--form contact"] {
        let page = first_page(&site, &format!("--month 2025-03 {filters}")).await;
        assert_has(
            &page,
            &[
                "Bakery;Lead report",
                "All leads|1;",
                "not yet received",
                "Cakes|1;",
            ],
        );
        assert_lacks(&page, &["jesien"]);
    }
    assert_has(
        &first_page(&site, "--month 2025-04 --form contact").await,
        &["Bakery;", "All leads|0|1|"],
    );
    assert_has(
        &first_page(&site, "--month 2025-03 --client hotel").await,
        &["Hotel & Spa;", "All leads|0;", "There is no comparison"],
    );
    assert_has(&first_page(&site, "--client hotel").await, &[";contact|1;"]);
    let list = site
        .cli("leads export --report --format csv --client hotel")
        .await;
    assert_has(&list, &["Form,name,", ",contact,Jan,"]);
}

#[tokio::test]
#[ignore = "needs openpyxl"]
async fn numbers_can_be_added_up_and_phones_and_codes_stay_text() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    let fields = json!({
        "goście": 120, "kwota": -1500.5, "kod": "00123", "telefon": 500_600_700, "konto": 1_234_567_890_123_456_u64,
    });
    site.accept(&lead_with("1", fields)).await;
    site.cli("leads export --report --output report.xlsx").await;
    let read = "import json, openpyxl; _, leads = openpyxl.load_workbook('report.xlsx'); \
                print(json.dumps([cell.value for cell in leads[2][2:7]]))";
    let seen = json_lines(&run(site.command("/usr/bin/python3").args(["-c", read])));
    assert_eq!(
        seen[0],
        json!([120, -1500.5, "00123", "500600700", "1234567890123456"])
    );
}
