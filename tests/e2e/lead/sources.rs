//! What an advertiser needs to know of a lead.

use serde_json::{Value, json};

use crate::support::*;

fn cases(kind: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../../cases/values.json")).unwrap();
    all[kind].as_array().unwrap().clone()
}

#[tokio::test]
async fn every_spelling_of_a_network_is_one_platform_with_its_channel() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    let cases = cases("source");
    for (id, case) in cases.iter().enumerate() {
        let lead = json!({"id": id.to_string(), "meta": case});
        site.accept(&lead.to_string()).await;
    }
    let leads = json_lines(&site.cli("leads export --format jsonl --sources").await);
    assert_eq!(leads.len(), cases.len());
    for lead in leads {
        for key in ["platform", "channel"] {
            if let Some(expected) = lead["meta"].get(key) {
                assert_eq!(&lead["source"][key], expected, "{}", lead["meta"]);
            }
        }
    }
}

#[tokio::test]
async fn the_sources_columns_follow_the_others_and_only_when_asked_for() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    let page = "https://example.com/?utm_source=FB#/a?utm_campaign=%3D1&msclkid=m";
    let lead = json!({"id": "1", "fields": {"source.name": "x"}, "meta": {"form-url": page}});
    site.accept(&lead.to_string()).await;
    assert_has(
        &site.cli("leads export --format csv --sources").await,
        &[
            "created,fields.source.name,meta.form-url",
            "overviewUrl,source.utm_source,",
            "source.msclkid,source.name,source.platform,source.channel\r\n",
            ",FB,,'=1,,,,,,,m,FB,facebook,paid\r\n",
        ],
    );
    for format in ["csv", "jsonl"] {
        let plain = site.cli(&format!("leads export --format {format}")).await;
        assert_lacks(&plain, &["platform"]);
    }
}

#[tokio::test]
async fn a_template_gets_a_dialable_number_and_a_digest_or_nothing() {
    let program = Mock::answering(200).await;
    let rest = format!(
        "[destinations.ads]\ntype = 'http'\nurl = '{}'\n[destinations.ads.json]
         id = '{{{{ id }}}}'
         phone = '{{{{ contact.phone_e164 | default(none) }}}}'
         known = '{{{{ fields.text | lower | sha256 }}}}'
         missing = '[{{{{ fields.no | sha256 }}}}{{{{ fields.no | lower | sha256 }}}}]'",
        program.url
    );
    let site = Site::with_form(Db::Sqlite, &["ads"], &rest);
    let _server = site.start().await;
    let cases = cases("phone");
    for (id, case) in cases.iter().enumerate() {
        let fields = json!({"telefon": case["typed"], "text": "ABC"});
        site.accept(&lead_with(&id.to_string(), fields)).await;
    }
    site.deliveries_reach("delivered", cases.len() as i64).await;
    for sent in program.seen().iter().map(Seen::json) {
        let case = &cases[sent["id"].as_str().unwrap().parse::<usize>().unwrap()];
        assert_eq!(sent["phone"], case["is"], "{case}");
        assert_eq!(
            sent["known"],
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
        );
        assert_eq!(sent["missing"], "[]");
    }
}
