//! Signatures and payloads: the vectors in `tests/cases`, the kinds they stand for, and properties.

use jiff::Timestamp;
use octaforms_receiver::lead::{Lead, search};
use octaforms_receiver::name::Name;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::*;

fn cases(text: &str) -> (Value, Vec<Value>) {
    let file: Value = serde_json::from_str(text).unwrap();
    (file.clone(), file["cases"].as_array().unwrap().clone())
}

#[tokio::test]
async fn each_signature_vector_gets_its_answer() {
    let (file, cases) = cases(include_str!("../../cases/signatures.json"));
    // The vectors' own time is long past, so only a wide window lets their digests be judged.
    let usual = Site::with_form(Db::Memory, &[], "");
    let wide = Site::with_form(Db::Memory, &[], "[server]\ntolerance = '30000d'");
    let _servers = (usual.start().await, wide.start().await);
    for case in cases {
        let site = if case["expect"] == "stale_timestamp" {
            &usual
        } else {
            &wide
        };
        let header = case["header"].as_str().map(String::from);
        let (status, answer) = post(
            &site.url("/webhooks/contact"),
            header,
            file["body"].as_str().unwrap(),
        )
        .await
        .unwrap();
        let expected = if case["expect"] == "ok" {
            (200, Value::Null)
        } else {
            (400, case["expect"].clone())
        };
        assert_eq!(
            (status, answer["error"].clone()),
            expected,
            "{}",
            case["name"]
        );
    }
    for (offset, status) in [(-330, 400), (-270, 200), (270, 200), (330, 400)] {
        assert_eq!(
            usual
                .post_as("contact", SECRET, now() + offset, &lead("1"))
                .await
                .0,
            status,
            "{offset}"
        );
    }
}

async fn each_payload_is_delivered_in_the_one_shape(db: Db) {
    let site = Site::with_form(
        db,
        &["out"],
        "[destinations.out]\ntype = 'file'\npath = 'out.jsonl'",
    );
    let _server = site.start().await;
    let mut delivered = 0;
    for case in cases(include_str!("../../cases/payloads.json")).1 {
        let (status, answer) = site.post(case["body"].as_str().unwrap()).await;
        assert_eq!(
            (json!(status), &answer["error"]),
            (case["status"].clone(), &case["error"]),
            "{}",
            case["name"]
        );
        let Some(expected) = case["lead"].as_object() else {
            continue;
        };
        delivered += 1;
        site.deliveries_reach("delivered", delivered).await;
        let lead = json_lines(&site.read("out.jsonl")).pop().unwrap();
        let keys: Vec<&String> = lead.as_object().unwrap().keys().collect();
        assert_eq!(
            keys,
            [
                "id",
                "form",
                "formId",
                "overviewUrl",
                "created",
                "receivedAt",
                "fields",
                "meta"
            ]
        );
        for (key, value) in expected {
            // As text, so that order and digits count.
            assert_eq!(lead[key].to_string(), value.to_string(), "{}", case["name"]);
        }
        assert_eq!(
            site.cli(&format!(
                "leads show {} --raw",
                answer["id"].as_str().unwrap()
            ))
            .await,
            case["body"]
        );
    }
}

on_both_databases!(each_payload_is_delivered_in_the_one_shape);

fn parse(body: &[u8]) -> Option<Lead> {
    Lead::parse(Name::new("contact"), Timestamp::UNIX_EPOCH, body).ok()
}

#[test]
fn no_odd_shape_costs_a_signed_lead() {
    let bodies: [(&[u8], &str); 7] = [
        (
            b"\xef\xbb\xbf {\"id\":\"1\",\"fields\":{\"a\":1}}\r\n",
            r#"{"a":1}"#,
        ),
        (
            br#"{"id":"1","fields":{"a":"x\ud83d"}}"#,
            "{\"a\":\"x\u{fffd}\u{fffd}\u{fffd}\"}",
        ),
        (
            b"{\"id\":\"1\",\"fields\":{\"a\":\"\xb3\"}}",
            "{\"a\":\"\u{fffd}\"}",
        ),
        (
            br#"{"id":"1","fields":{"$serde_json::private::Number":"x"}}"#,
            r#"{"$serde_json::private::Number":"x"}"#,
        ),
        (
            br#"{"id":"1","fields":{"a":123456789012345678901234567890.10,"b":1e+999}}"#,
            r#"{"a":123456789012345678901234567890.10,"b":1e+999}"#,
        ),
        (
            br#"{"id":"1","fields":"text","meta":7,"created":[],"formId":{},"overviewUrl":1}"#,
            "{}",
        ),
        (
            br#"{"id":"0","id":"1","fields":{"a":1,"a":2}}"#,
            r#"{"a":2}"#,
        ),
    ];
    for (body, fields) in bodies {
        let lead = parse(body).unwrap();
        assert_eq!(
            (
                lead.id.as_str(),
                serde_json::to_string(&lead.fields).unwrap().as_str()
            ),
            ("1", fields)
        );
    }
}

#[test]
fn the_limits_on_nesting_and_id_are_exact() {
    let nested = |levels: usize| {
        format!(
            r#"{{"id":"1","fields":{}{}}}"#,
            "[".repeat(levels - 1),
            "]".repeat(levels - 1)
        )
    };
    assert_eq!(
        [128, 129, 100_000].map(|levels| parse(nested(levels).as_bytes()).is_some()),
        [true, false, false]
    );
    assert_eq!(
        [255, 256].map(|length| parse(lead(&"x".repeat(length)).as_bytes()).is_some()),
        [true, false]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn whatever_parses_is_written_as_json_that_parses_the_same(edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..4)) {
        let mut body = hostile_lead("1").replace('😀', "").into_bytes();
        for (place, byte) in edits {
            *place.get_mut(&mut body) = byte;
        }
        if let Some(lead) = parse(&body) {
            let again = parse(&serde_json::to_vec(&lead).unwrap()).unwrap();
            let [again, lead] = [again, lead].map(|lead| search::Haystack::of(&lead));
            prop_assert_eq!(again.as_bytes(), lead.as_bytes());
        }
    }
}
