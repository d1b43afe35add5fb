//! Google Sheets, against a mock that checks the JWT and keeps a grid.

use std::sync::{Arc, Mutex};

use aws_lc_rs::signature::{KeyPair, RSA_PKCS1_2048_8192_SHA256, RsaKeyPair, UnparsedPublicKey};
use axum::response::Response;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use crate::support::*;

#[derive(Default)]
pub struct Google {
    pub key_file: Value,
    pub grid: Vec<Vec<Value>>,
    /// For the next append: whether it takes effect, and the status, if there is a reply at all.
    pub mishap: Option<(bool, Option<u16>)>,
}

impl Google {
    fn token(&self, seen: &Seen) -> Option<Response> {
        let grant = "grant_type=urn%3Aietf%3Aparams%3Aoauth%3Agrant-type%3Ajwt-bearer&assertion=";
        let (signed, signature) = seen.body.strip_prefix(grant)?.rsplit_once('.')?;
        let pem = self.key_file["private_key"].as_str()?.lines().nth(1)?;
        let key = RsaKeyPair::from_pkcs8(&BASE64_STANDARD.decode(pem).ok()?).ok()?;
        let public = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, key.public_key().as_ref());
        let decode = |part: &str| BASE64_URL_SAFE_NO_PAD.decode(part).unwrap();
        public.verify(signed.as_bytes(), &decode(signature)).ok()?;
        let claims: Value = serde_json::from_slice(&decode(signed.split_once('.')?.1)).ok()?;
        assert_eq!(claims["iss"], self.key_file["client_email"]);
        assert_eq!(
            claims["scope"],
            "https://www.googleapis.com/auth/spreadsheets"
        );
        assert_eq!(claims["aud"], "https://oauth2.googleapis.com/token");
        assert_eq!(claims["exp"].as_i64()? - claims["iat"].as_i64()?, 3600);
        reply(200, json!({"access_token": "ACCESS", "expires_in": 3599}))
    }

    pub fn answer(&mut self, seen: &Seen) -> Option<Response> {
        if seen.uri == "/token" {
            return self
                .token(seen)
                .or_else(|| reply(400, json!({"error": "invalid_grant"})));
        }
        if seen.header("authorization") != "Bearer ACCESS" {
            return reply(401, json!({"error": {"status": "UNAUTHENTICATED"}}));
        }
        let invalid = || reply(400, json!({"error": {"status": "INVALID_ARGUMENT"}}));
        let Some(range) = seen
            .uri
            .strip_prefix("/v4/spreadsheets/1A-b_c/values/'Leady%20O''K'!")
        else {
            return invalid();
        };
        let row = || seen.json()["values"][0].as_array().unwrap().clone();
        match (seen.method.as_str(), range) {
            ("GET", "1:1") if self.grid[0].is_empty() => reply(200, json!({"range": "A1:Z1"})),
            ("GET", "1:1") => reply(200, json!({"range": "A1:Z1", "values": self.grid[..1]})),
            ("GET", column) if column.ends_with("?majorDimension=COLUMNS&prettyPrint=false") => {
                let index = usize::from(column.as_bytes()[0] - b'A');
                let cells = self.grid.iter().map(|row| row.get(index)?.as_str());
                let cells: Vec<&str> = cells.map(Option::unwrap_or_default).collect();
                reply(200, json!({"range": column[..3], "values": [cells]}))
            }
            ("PUT", "A1?valueInputOption=RAW") => {
                let known = self.grid[0].len();
                assert!(row()[..known].iter().all(Value::is_null));
                self.grid[0].extend_from_slice(&row()[known..]);
                reply(200, "{}")
            }
            ("POST", "A1:append?valueInputOption=RAW&insertDataOption=INSERT_ROWS") => {
                if row()
                    .iter()
                    .any(|cell| cell.as_str().unwrap().encode_utf16().count() > 50_000)
                {
                    return invalid();
                }
                let (takes_effect, status) = self.mishap.take().unwrap_or((true, Some(200)));
                self.grid.extend(takes_effect.then(row));
                match status? {
                    200 => reply(200, json!({"updates": {"updatedRows": 1}})),
                    502 => reply(502, "<html>Bad Gateway</html>"),
                    status => reply(status, json!({"error": {"code": status}})),
                }
            }
            _ => invalid(),
        }
    }
}

#[tokio::test]
async fn each_lead_is_one_row_of_text_under_the_sheets_own_headers() {
    let google = Arc::new(Mutex::new(Google::default()));
    let shared = google.clone();
    let service = Mock::start(move |seen| shared.lock().unwrap().answer(seen)).await;
    let key_file = service_account(&format!("{}/token", service.url));
    let table = format!(
        "labels = {{ name = 'Imię' }}\n[destinations.out]\ntype = 'sheets'\ncredentials_file = 'key.json'
         spreadsheet = 'https://docs.google.com/spreadsheets/d/1A-b_c/edit#gid=0'
         sheet = \"Leady O'K\"\napi_url = '{}'\ntimeout = '3s'",
        service.url
    );
    let site = Site::with_form(Db::Sqlite, &["out"], &table).with_fast_retries();
    site.write(
        "key.json",
        serde_json::to_string_pretty(&key_file)
            .unwrap()
            .replace('\n', "\r\n"),
    );
    *google.lock().unwrap() = Google {
        key_file,
        grid: vec![vec![json!("Status"), json!(" PHONE")]],
        mishap: None,
    };
    let _server = site.start().await;
    let leads = [
        (
            None,
            lead_with(
                "plain",
                json!({"name": "=1+1", "phone": "+48500600700", "id": ["a", "b"]}),
            ),
        ),
        (
            Some((true, None)),
            lead_with("timed out", json!({"name": "😀".repeat(40_000)})),
        ),
        (Some((true, Some(503))), lead("took effect")),
        (Some((false, Some(429))), heavy_lead("did not")),
    ];
    for (count, (mishap, body)) in (1..).zip(leads) {
        google.lock().unwrap().mishap = mishap;
        site.accept(&body).await;
        site.deliveries_reach("delivered", count).await;
    }
    let grid = google.lock().unwrap().grid.clone();
    assert_eq!(
        json!(grid[0][..8]),
        json!([
            "Status",
            " PHONE",
            "ID",
            "Time",
            "Form",
            "Source",
            "Imię",
            "fields.id"
        ])
    );
    assert_eq!(
        json!(grid[1]),
        json!([
            "",
            "+48500600700",
            "plain",
            "2026-07-15 10:30:00",
            "contact",
            "www.google.com",
            "=1+1",
            "a, b"
        ])
    );
    let ids: Vec<&Value> = grid.iter().map(|row| &row[2]).collect();
    assert_eq!(ids, ["ID", "plain", "timed out", "took effect", "did not"]);
    assert_eq!(json!(grid[0][60..]), json!(["Other fields"]));
    assert_eq!(
        service
            .seen()
            .iter()
            .filter(|seen| seen.uri == "/token")
            .count(),
        1
    );
}

/// The keys of a destination for the sheet that `Google` keeps.
pub fn keys(url: &str, key_file: &str) -> String {
    format!(
        "type = 'sheets'\ncredentials_file = '{key_file}'\nspreadsheet = '1A-b_c'\nsheet = \"Leady O'K\"\napi_url = '{url}'"
    )
}

async fn site_with(google: Google) -> (Site, Mock, Arc<Mutex<Google>>) {
    let google = Arc::new(Mutex::new(google));
    let shared = google.clone();
    let service = Mock::start(move |seen| shared.lock().unwrap().answer(seen)).await;
    let table = format!("[destinations.out]\n{}", keys(&service.url, "key.json"));
    let site = Site::with_form(Db::Sqlite, &["out"], &table).with_fast_retries();
    let key_file = service_account(&format!("{}/token", service.url));
    site.write("key.json", key_file.to_string());
    google.lock().unwrap().key_file = key_file;
    (site, service, google)
}

#[tokio::test]
async fn one_read_finds_the_row_of_a_lost_reply_among_200_000() {
    let id = |row: u32| format!("7c2e1a9d-0000-4000-8000-{row:012}");
    let mut grid = vec![vec![json!("ID")]];
    grid.extend((0..200_000).map(|row| vec![json!(id(row))]));
    let (site, service, google) = site_with(Google {
        grid,
        mishap: Some((true, Some(502))),
        ..Google::default()
    })
    .await;
    let server = site.start().await;
    let before = server.0.megabytes("VmHWM");
    site.accept(&lead(&id(200_000))).await;
    site.deliveries_reach("delivered", 1).await;
    assert_eq!(google.lock().unwrap().grid.len(), 200_002);
    let seen = service.seen();
    assert_eq!(
        seen.iter().filter(|seen| seen.uri.contains("A:A")).count(),
        1
    );
    let growth = server.0.megabytes("VmHWM") - before;
    assert!(growth < 60.0, "{growth} MB");
}

#[tokio::test]
async fn an_append_that_may_still_land_is_not_repeated_until_its_time_is_up() {
    let (site, _service, google) = site_with(Google {
        grid: vec![Vec::new()],
        mishap: Some((false, Some(502))),
        ..Google::default()
    })
    .await;
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.logs("an earlier attempt may still add the row").await;
    assert_eq!(google.lock().unwrap().grid.len(), 1);
    site.set_progress(r#"{"append":1}"#).await;
    site.deliveries_reach("delivered", 1).await;
    assert_eq!(google.lock().unwrap().grid.len(), 2);
}
