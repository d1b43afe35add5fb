//! Finding, showing, resending and exporting leads.

use std::process::Command;

use futures_util::{StreamExt, stream};
use serde_json::json;

use crate::support::*;

on_both_databases!(
    someone_asks_where_an_enquiry_went,
    a_resend_is_previewed_and_then_sent_as_a_new_message,
    lists_and_exports_have_every_lead_once_across_pages,
);

async fn someone_asks_where_an_enquiry_went(db: Db) {
    let site = Site::with_form(db, &["log"], "[forms.Klient-B]\nsecret = 'b'");
    let _server = site.start().await;
    let escaped = r#"{"id":"1","fields":{"imi\u0119":"\u0141UCJA \u017b\u00f3\u0142\u0107","tel":"+48 601-202-303","www":"a\/b 5%"}}"#;
    site.accept(escaped).await;
    site.accept(&hostile_lead("2")).await;
    site.post_as("klient_b", "b", now(), &lead("1")).await;
    site.deliveries_reach("delivered", 3).await;

    for (search, found) in [
        ("łucja żÓŁĆ", 1),
        ("601202303", 1),
        ("0048 601 202 303", 1),
        ("a/b", 1),
        ("%", 1),
        ("u0141", 0),
        ("_", 0),
        ("JAN@", 2),
    ] {
        assert_eq!(
            site.cli_with(&["leads", "list", "--json", "--search", search])
                .await
                .lines()
                .count(),
            found,
            "{search}"
        );
    }
    for (filter, found) in [
        ("--since 1h", 3),
        ("--since 2020-01-01", 3),
        ("--since 2999-01-01T10:00", 0),
        ("--limit 2", 2),
        ("--form KLIENT_B", 1),
    ] {
        assert_eq!(
            site.json(&format!("leads list {filter}")).await.len(),
            found,
            "{filter}"
        );
    }
    assert_has(
        &site.cli_error("leads list --since 01/02/2026").await,
        &["2026-07-15"],
    );
    assert_has(
        &site.cli_error("leads list --form contcat").await,
        &["no form `contcat`"],
    );
    assert_has(&site.cli_error("leads show 1").await, &["--form"]);
    assert_has(
        &site.cli("leads show 1 --form contact").await,
        &["ŁUCJA Żółć", "delivered: logged"],
    );
    for command in [
        "leads list",
        "leads list --json",
        "leads show 2",
        "leads show 2 --json",
        "leads erase --id 2",
    ] {
        assert!(
            !site
                .cli(command)
                .await
                .contains(|c: char| c.is_control() && c != '\n'),
            "{command}"
        );
    }
    assert_eq!(
        site.json("leads show 2").await[0]["fields"]["name"],
        HOSTILE_TEXT
    );
}

async fn a_resend_is_previewed_and_then_sent_as_a_new_message(db: Db) {
    let crm = Mock::answering(200).await;
    let new = Mock::answering(200).await;
    let site = Site::with_form(
        db,
        &["crm"],
        &(crm.as_destination("crm") + &new.as_destination("new") + "when = 'fields.zgoda'"),
    );
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("delivered", 1).await;
    site.accept(&lead_with("2", json!({"zgoda": false}))).await;
    assert_has(
        &site.cli("leads resend --form contact --to new").await,
        &["would send 2 leads"],
    );
    assert_eq!(site.deliveries().await, 2);

    site.cli("leads resend --form contact --to new --yes").await;
    site.cli("leads resend --form contact --to crm --id 1 --yes")
        .await;
    site.deliveries_reach("pending", 0).await;
    let seen = crm.seen();
    assert_eq!(
        (new.count(), seen.len(), &seen[2].body),
        (1, 3, &seen[0].body)
    );
    assert_ne!(seen[0].header("webhook-id"), seen[2].header("webhook-id"));
}

async fn lists_and_exports_have_every_lead_once_across_pages(db: Db) {
    let site = Site::with_form(
        db,
        &["log", "Also-Log"],
        "[destinations.Also-Log]\ntype = 'log'",
    );
    let _server = site.start().await;
    stream::iter(0..1100)
        .for_each_concurrent(32, async |id| site.accept(&lead(&id.to_string())).await)
        .await;
    let distinct = |rows: Vec<serde_json::Value>| {
        (
            rows.len(),
            rows.iter()
                .map(|row| format!("{} {} {}", row["id"], row["lead"], row["destination"]))
                .collect::<std::collections::HashSet<_>>()
                .len(),
        )
    };
    assert_eq!(
        distinct(json_lines(&site.cli("leads export --format jsonl").await)),
        (1100, 1100)
    );
    assert_eq!(
        distinct(site.json("leads list --limit 401").await),
        (401, 401)
    );
    assert_eq!(distinct(site.json("deliveries list").await), (2200, 2200));
}

async fn site_with_awkward_leads() -> (Site, Server) {
    let site = Site::with_form(Db::Sqlite, &[], "").with("TIMEZONE", "Europe/Warsaw");
    let server = site.start().await;
    site.accept(&lead_with(
        "2",
        json!({"long": "😀".repeat(20_000), "id": " @x"}),
    ))
    .await;
    site.accept(&lead_with(
        "1",
        json!({
            "phone": "+48500600700",
            "code": "00123",
            "=header": "=1+1",
            "sum": -1.5,
            "big": 8_202_522_731_445_525_542_i64,
        }),
    ))
    .await;
    (site, server)
}

#[tokio::test]
async fn no_cell_or_header_of_a_csv_can_run_as_a_formula() {
    let (site, _server) = site_with_awkward_leads().await;
    let text = site.cli("leads export --format csv --delimiter ;").await;
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(b';')
        .has_headers(false)
        .from_reader(text.strip_prefix('\u{feff}').unwrap().as_bytes());
    let rows: Vec<Vec<String>> = reader.deserialize().map(Result::unwrap).collect();
    assert_eq!(
        rows[0][3..11],
        [
            "created",
            "phone",
            "code",
            "'=header",
            "sum",
            "big",
            "long",
            "fields.id"
        ]
    );
    assert_eq!(
        rows[1][3..11],
        [
            "2026-07-15 12:30:00",
            "'+48500600700",
            "00123",
            "'=1+1",
            "-1.5",
            "8202522731445525542",
            "",
            ""
        ]
    );
    assert_eq!(rows[2][9..11], ["😀".repeat(20_000).as_str(), "' @x"]);
    assert_has(
        &site
            .cli_error("leads export --format csv --output data/leads.db")
            .await,
        &["the store itself"],
    );
}

#[tokio::test]
#[ignore = "needs openpyxl"]
async fn in_a_workbook_text_is_text_times_are_dates_and_cuts_are_reported() {
    let (site, _server) = site_with_awkward_leads().await;
    let output = site
        .output(&[
            "leads",
            "export",
            "--format",
            "xlsx",
            "--output",
            "leads.xlsx",
        ])
        .await;
    assert_has(
        &String::from_utf8_lossy(&output.stderr),
        &["Exported 2 leads", "Cut 1 value"],
    );
    let read = "import openpyxl, sys; sheet = openpyxl.load_workbook(sys.argv[1]).active
print([f'{cell.data_type} {cell.value}' for cell in sheet[2][3:9]], len(sheet['J3'].value))";
    let cells = run(Command::new("/usr/bin/python3")
        .args(["-c", read])
        .arg(site.path("leads.xlsx")));
    assert_eq!(
        cells.trim(),
        "['d 2026-07-15 12:30:00', 's +48500600700', 's 00123', 's =1+1', 'n -1.5', 's \
         8202522731445525542'] 16384"
    );
}
