//! Any HTTP endpoint, signed by Standard Webhooks: <https://www.standardwebhooks.com>

mod address;
mod verdict;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use config::ValueKind;
use jiff::Timestamp;
use reqwest::Method;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretSlice, SecretString};
use serde_json::Value;
use url::form_urlencoded;

use self::address::Address;
use self::verdict::Verdict;
use crate::config::{Config, Section};
use crate::destination::client::{Request, secret_header};
use crate::destination::{Alerts, Content, Failure, Message, Notes, Sender, Sending};
use crate::lead::as_text;
use crate::signature::hmac_sha256;
use crate::template::{Template, Unfilled, Variables};
use crate::words::phrase;

struct Http {
    address: Address,
    method: Method,
    verdict: Verdict,
    headers: HeaderMap,
    keys: Vec<SecretSlice<u8>>,
    body: Body,
}

enum Body {
    Raw,
    Json(Shape),
    Urlencoded(Shape),
}

/// A body is built as data and then serialised, so no text can break out of its value.
enum Shape {
    Template(Box<Template>),
    Constant(Value),
    List(Vec<Shape>),
    Table(Vec<(String, Shape)>),
}

pub fn build(section: &mut Section, _: &Config) -> Result<Box<dyn Sender>> {
    let methods = [
        ("POST", Method::POST),
        ("PUT", Method::PUT),
        ("PATCH", Method::PATCH),
    ];
    let method = section.choice("method", &methods)?.unwrap_or(Method::POST);
    let body = match (
        read_shape(section, "json")?,
        read_shape(section, "urlencoded")?,
    ) {
        (None, None) => Body::Raw,
        (Some(shape), None) => Body::Json(shape),
        (None, Some(shape)) => Body::Urlencoded(shape),
        (Some(_), Some(_)) => {
            return Err(section.error("json", phrase!("setting-two-bodies")));
        }
    };
    let secrets = section.secrets("secret")?.unwrap_or_default();
    let keys = secrets
        .iter()
        .map(signing_key)
        .collect::<Option<_>>()
        .ok_or_else(|| section.error("secret", phrase!("setting-bad-signing-key")))?;
    let headers = read_headers(section)?;
    Ok(Box::new(Http {
        method,
        headers,
        keys,
        body,
        verdict: Verdict::read(section)?,
        address: Address::read(section)?,
    }))
}

fn signing_key(secret: &SecretString) -> Option<SecretSlice<u8>> {
    let encoded = secret.expose_secret();
    let key = BASE64_STANDARD
        .decode(encoded.strip_prefix("whsec_").unwrap_or(encoded))
        .ok()?;
    (!key.is_empty()).then(|| key.into())
}

fn sign(key: &SecretSlice<u8>, id: &str, timestamp: &str, body: &[u8]) -> String {
    let digest = hmac_sha256(
        key.expose_secret(),
        &[id.as_bytes(), b".", timestamp.as_bytes(), b".", body],
    );
    format!("v1,{}", BASE64_STANDARD.encode(digest))
}

/// Any header may be a credential, so each has a `_file` twin and is hidden.
fn read_headers(section: &mut Section) -> Result<HeaderMap> {
    let mut table = section.section("headers")?;
    let mut headers = HeaderMap::new();
    for written in table.keys() {
        let is_twin = |(_, suffix): &(&str, &str)| suffix.eq_ignore_ascii_case("file");
        let key = written
            .rsplit_once(['_', '-'])
            .filter(is_twin)
            .map_or(written.as_str(), |(key, _)| key);
        let name = HeaderName::try_from(key)
            .map_err(|_| table.error(key, phrase!("setting-bad-header")))?;
        let Some(secret) = table.secret(key)? else {
            continue;
        };
        let mut value = secret_header(&table, key, "", &secret)?;
        if [header::CONTENT_TYPE, header::ACCEPT, header::USER_AGENT].contains(&name) {
            value.set_sensitive(false);
        } else {
            section.adopt_credential(secret);
        }
        headers.insert(name, value);
    }
    table.finish()?;
    Ok(headers)
}

fn read_shape(section: &mut Section, key: &str) -> Result<Option<Shape>> {
    match section.any(key).map(|value| value.kind) {
        None => Ok(None),
        Some(table @ ValueKind::Table(_)) => Shape::compile(table, section, key).map(Some),
        Some(_) => Err(section.must_be(key, phrase!("a-table-of-templates"))),
    }
}

impl Shape {
    fn compile(value: ValueKind, section: &Section, key: &str) -> Result<Self> {
        Ok(match value {
            ValueKind::String(source) => Self::Template(Box::new(section.compile(key, &source)?)),
            ValueKind::Array(items) => Self::List(
                items
                    .into_iter()
                    .map(|item| Self::compile(item.kind, section, key))
                    .collect::<Result<_>>()?,
            ),
            ValueKind::Table(members) => {
                let member = |(name, value): (String, config::Value)| {
                    Self::compile(value.kind, section, &format!("{key}.{name}"))
                        .map(|shape| (name, shape))
                };
                Self::Table(members.into_iter().map(member).collect::<Result<_>>()?)
            }
            scalar => Self::Constant(scalar.to_string().parse().unwrap_or_default()),
        })
    }

    fn fill(&self, variables: &Variables) -> Result<Value, Unfilled> {
        match self {
            Self::Template(template) => template.to_json(variables),
            Self::Constant(value) => Ok(value.clone()),
            Self::List(items) => items.iter().map(|item| item.fill(variables)).collect(),
            Self::Table(members) => members
                .iter()
                .map(|(name, shape)| Ok((name.clone(), shape.fill(variables)?)))
                .collect(),
        }
    }
}

/// A list repeats its key; anything deeper is written as JSON.
fn urlencode(table: &Value) -> String {
    let mut encoded = form_urlencoded::Serializer::new(String::new());
    for (name, value) in table.as_object().into_iter().flatten() {
        for item in value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
        {
            encoded.append_pair(name, &as_text(item));
        }
    }
    encoded.finish()
}

impl Http {
    fn request(&self, message: &Message) -> Result<Request, Failure> {
        let request = Request::new(self.method.clone(), self.address.of(message)?);
        let mut request = match (&message.content, &self.body) {
            (Content::Alerts(_), _) => request.body("application/json", message.json_line()?),
            (Content::Lead(outgoing), Body::Raw) => {
                request.body("application/json", outgoing.body.clone())
            }
            (Content::Lead(outgoing), Body::Json(shape)) => {
                request.json(&shape.fill(outgoing.variables()?)?)
            }
            (Content::Lead(outgoing), Body::Urlencoded(shape)) => {
                let table = shape.fill(outgoing.variables()?)?;
                request.body("application/x-www-form-urlencoded", urlencode(&table))
            }
        };
        self.verdict.prepare(&mut request);
        request.headers.extend(self.headers.clone());

        let mut ours = vec![
            ("webhook-id", message.id.clone()),
            ("idempotency-key", message.id.clone()),
        ];
        if !self.keys.is_empty() {
            let now = Timestamp::now().as_second().to_string();
            let signatures: Vec<String> = self
                .keys
                .iter()
                .map(|key| sign(key, &message.id, &now, &request.body))
                .collect();
            ours.extend([
                ("webhook-timestamp", now),
                ("webhook-signature", signatures.join(" ")),
            ]);
        }
        for (name, value) in ours {
            let value = HeaderValue::try_from(value)
                .map_err(|_| Failure::permanent(phrase!("header-unwritable")))?;
            request.headers.insert(name, value);
        }
        Ok(request)
    }
}

impl Sender for Http {
    fn prepare<'a>(&'a self, message: &Message, _: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let request = self.request(message)?;
        let url = request.url.clone();
        Ok(Box::pin(async move {
            self.verdict.judge(&url, &request.send().await?)
        }))
    }

    fn alerts(&self) -> Alerts {
        match self.address {
            Address::Fixed(_) => Alerts::OneByOne,
            Address::Templated { .. } => Alerts::Never,
        }
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        Ok(self.request(message)?.preview())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_standard_webhooks_vector_is_reproduced() {
        let key = signing_key(&"whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw".into()).unwrap();
        let signature = sign(
            &key,
            "msg_p5jXN8AQM9LWM0D4loKWxJek",
            "1614265330",
            br#"{"test": 2432232314}"#,
        );
        assert_eq!(signature, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }
}
