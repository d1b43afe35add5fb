//! An invented lead, marked as a test, for `send` and `check`.

use jiff::Timestamp;
use serde_json::{Value, json};

pub fn id(now: Timestamp) -> String {
    format!("test-{:x}", now.as_nanosecond())
}

pub fn body(id: &str, form_id: Option<&str>, now: Timestamp) -> Value {
    json!({
        "id": id,
        "formId": form_id.unwrap_or("00000000-0000-4000-8000-000000000000"),
        "overviewUrl": "https://panel.octaforms.pl/leads/test",
        "created": now.strftime("%Y-%m-%dT%H:%M:%S%z").to_string(),
        "fields": {
            "name": "TEST Jan Kowalski",
            "email": "test@example.com",
            "phone": "+48000000000",
            "message": "A test from octaforms-receiver. Zażółć gęślą jaźń.",
            "zgoda": true,
        },
        "meta": {"form-url": "https://example.com/kontakt", "referrer": "", "test": true},
    })
}

#[cfg(test)]
pub fn with_fields(fields: &Value) -> super::Lead {
    let body = json!({"id": "1", "fields": fields}).to_string();
    let form = crate::support::name::Name::new("contact");
    super::Lead::parse(form, Timestamp::UNIX_EPOCH, body.as_bytes()).unwrap()
}
