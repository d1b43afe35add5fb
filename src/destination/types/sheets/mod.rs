//! Google Sheets: <https://developers.google.com/sheets/api/reference/rest>

mod account;
mod row;

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use reqwest::header::{AUTHORIZATION, HeaderValue};
use reqwest::{Method, StatusCode};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use url::Url;

use self::account::ServiceAccount;
use self::row::Row;
use crate::config::{Config, Section};
use crate::destination::client::{Reply, Request, read_api_url, under};
use crate::destination::steps::Steps;
use crate::destination::{
    Alerts, Failure, Message, Notes, Outcome, Receipt, Remedy, Sender, Sending,
};
use crate::lead::as_text;
use crate::words::{Locale, Phrase, phrase};

/// Google may go on working at a request for this long after we have stopped waiting.
const WORKS_ON_FOR_SECONDS: i64 = 180;
/// The step whose value is the time until which an append that was sent may still take effect.
const APPEND: &str = "append";
/// This has room for 800,000 ids. The column is read at once: that takes one of the 60 reads a
/// minute, and no row can slip between two pages while somebody sorts the sheet.
const MAX_COLUMN_BYTES: usize = 32 << 20;

struct Sheets {
    account: ServiceAccount,
    values: Url,
    /// The prefix of a range, such as `'Leady'!`. It is empty for the first sheet.
    sheet: String,
    locale: Locale,
}

pub fn build(section: &mut Section, config: &Config) -> Result<Box<dyn Sender>> {
    let key_file = phrase!("a-google-key");
    let an_id = phrase!("a-spreadsheet");
    let credentials = section.long_secret("credentials")?;
    let spreadsheet = section.parsed("spreadsheet", an_id.clone(), spreadsheet_id)?;
    let sheet = section.text("sheet")?;
    let api = read_api_url(section, "https://sheets.googleapis.com")?;
    let credentials = section.finish_with(credentials, "credentials", key_file.clone())?;
    let account = ServiceAccount::parse(credentials.expose_secret());
    let spreadsheet = section.finish_with(spreadsheet, "spreadsheet", an_id)?;
    Ok(Box::new(Sheets {
        account: account.ok_or_else(|| section.must_be("credentials", key_file))?,
        values: under(&api, &["v4", "spreadsheets", &spreadsheet, "values"]),
        sheet: sheet
            .map(|name| format!("'{}'!", name.replace('\'', "''")))
            .unwrap_or_default(),
        locale: config.locale.clone(),
    }))
}

fn spreadsheet_id(text: &str) -> Option<String> {
    let id = text
        .split_once("/d/")
        .map_or(text, |(_, rest)| rest)
        .split(['/', '?', '#'])
        .next()?;
    let is_id = !id.is_empty()
        && id
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    is_id.then(|| id.to_owned())
}

/// Returns `A` for 0, and `AA` for 26.
fn column_name(index: usize) -> String {
    let before = if index < 26 {
        String::new()
    } else {
        column_name(index / 26 - 1)
    };
    format!("{before}{}", char::from(b'A' + (index % 26) as u8))
}

#[derive(Deserialize)]
struct ValueRange<Cell> {
    range: Option<String>,
    values: Option<Vec<Vec<Cell>>>,
}

#[derive(Deserialize)]
struct Appended {
    #[serde(rename = "updates")]
    _updates: serde_json::Map<String, Value>,
}

#[derive(Deserialize)]
struct ErrorBody {
    #[serde(rename = "error")]
    _error: serde_json::Map<String, Value>,
}

/// Returns the cells of one row or one column.
fn cells<'a, Cell: Deserialize<'a>>(
    reply: &'a Reply,
) -> Result<impl Iterator<Item = Cell>, Failure> {
    let ValueRange { range, values } = reply.parse()?;
    // Google leaves `values` out for an empty range, but still names the range.
    if range.is_none() && values.is_none() {
        return Err(reply.wrong_shape());
    }
    Ok(values.into_iter().flatten().flatten())
}

/// Whether a failed request has certainly stopped. A gateway answers while Google works on.
fn has_ended(reply: &Reply) -> bool {
    !reply.status.is_server_error()
        || (reply.status != StatusCode::GATEWAY_TIMEOUT && reply.parse::<ErrorBody>().is_ok())
}

impl Sheets {
    async fn request(&self, method: Method, range: &str) -> Result<Request, Failure> {
        let bearer = format!("Bearer {}", self.account.token().await?.expose_secret());
        let bearer = HeaderValue::try_from(bearer)
            .map_err(|_| Failure::retry(phrase!("sheets-token-unreadable")))?;
        let url = under(&self.values, &[&format!("{}{range}", self.sheet)]);
        Ok(Request::new(method, url).header(AUTHORIZATION, bearer))
    }

    /// `RAW` keeps the values from being read as formulas or numbers.
    async fn write_request(
        &self,
        method: Method,
        range: &str,
        row: Value,
    ) -> Result<Request, Failure> {
        let mut request = self.request(method, range).await?;
        request.url.set_query(Some("valueInputOption=RAW"));
        Ok(request.json(&json!({"values": [row]})))
    }

    async fn call(&self, request: Request) -> Result<Reply, Failure> {
        let reply = request.send().await?;
        self.judge(&reply)?;
        Ok(reply)
    }

    fn judge(&self, reply: &Reply) -> Outcome {
        let advice = match reply.status.as_u16() {
            400 => phrase!("sheets-check-sheet"),
            401 => {
                self.account.tokens.forget();
                return Err(reply.failure(Remedy::Wait, phrase!("sheets-new-token")));
            }
            403 => phrase!(
                "sheets-share",
                account = Phrase::verbatim(&self.account.email)
            ),
            404 => phrase!("sheets-check-spreadsheet"),
            _ => return reply.judge(),
        };
        Err(reply.failure(Remedy::Operator, advice))
    }

    async fn read_headers(&self) -> Result<Vec<String>, Failure> {
        let reply = self.call(self.request(Method::GET, "1:1").await?).await?;
        Ok(cells(&reply)?
            .map(|cell: Value| as_text(&cell).into_owned())
            .collect())
    }

    async fn headers_for(&self, row: &Row) -> Result<Vec<String>, Failure> {
        let headers = self.read_headers().await?;
        let missing = row.missing_headers(&headers);
        if missing.is_empty() {
            return Ok(headers);
        }
        // The write starts at A1, since a range past the grid is refused. A null leaves a cell
        // alone.
        let untouched = headers.iter().map(|_| Value::Null);
        let cells = untouched.chain(missing.into_iter().map(Value::from));
        let request = self
            .write_request(Method::PUT, "A1", cells.collect())
            .await?;
        self.call(request.status_is_enough()).await?;
        let headers = self.read_headers().await?;
        if row.missing_headers(&headers).is_empty() {
            Ok(headers)
        } else {
            Err(Failure::retry(phrase!("sheets-headers-changed")))
        }
    }

    async fn has_row(&self, headers: &[String], id: &str) -> Result<bool, Failure> {
        let column = column_name(Row::id_column(headers).unwrap_or(0));
        let mut request = self
            .request(Method::GET, &format!("{column}:{column}"))
            .await?;
        request
            .url
            .set_query(Some("majorDimension=COLUMNS&prettyPrint=false"));
        request.max_reply_bytes = MAX_COLUMN_BYTES;
        let reply = self.call(request).await?;
        // One cell is decoded at a time, so a long column takes little more than its own size.
        let is_ours =
            |cell: &RawValue| serde_json::from_str(cell.get()).is_ok_and(|text: String| text == id);
        Ok(cells(&reply)?.any(is_ours))
    }

    async fn append(&self, row: Row, mut steps: Steps<'_>) -> Outcome {
        let headers = self.headers_for(&row).await?;
        let now = || Timestamp::now().as_second();
        if let Some(saved) = steps.get(APPEND) {
            let may_land_until = saved.as_i64().ok_or_else(Steps::damaged)?;
            let is_settled = now() >= may_land_until;
            if self.has_row(&headers, &row.id).await? {
                return Ok(Receipt::new(phrase!("sent-earlier")));
            }
            if !is_settled {
                return Err(Failure::retry(phrase!("sheets-row-may-come")));
            }
        }
        // Google puts the row under the table that it finds, from that table's first column.
        let first = headers
            .iter()
            .position(|header| !header.is_empty())
            .unwrap_or(0);
        let values = row.values(&headers).split_off(first);
        let range = format!("{}1:append", column_name(first));
        let mut request = self
            .write_request(Method::POST, &range, values.into())
            .await?;
        request
            .url
            .query_pairs_mut()
            .append_pair("insertDataOption", "INSERT_ROWS");
        steps
            .save(APPEND, (now() + WORKS_ON_FOR_SECONDS).into())
            .await?;
        let reply = request.send().await?;
        if let Err(failure) = self.judge(&reply) {
            if has_ended(&reply) {
                steps.save(APPEND, 0.into()).await?;
            }
            return Err(failure);
        }
        if let Err(unreadable) = reply.parse::<Appended>()
            && !self.has_row(&headers, &row.id).await?
        {
            return Err(unreadable);
        }
        Ok(Receipt::new(phrase!("sheets-row-added")))
    }
}

impl Sender for Sheets {
    fn prepare<'a>(&'a self, message: &Message, notes: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let row = Row::of(message.outgoing()?, &self.locale)?;
        Ok(Box::pin(self.append(row, Steps::resume(notes)?)))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        let row = Row::of(message.outgoing()?, &self.locale)?;
        let headers = row.missing_headers(&[]);
        let cells = headers.iter().zip(row.values(&headers));
        let lines: String = cells
            .map(|(header, text)| format!("{header}: {text}\n"))
            .collect();
        Ok(format!("A row, as {}\n\n{lines}", self.account.email))
    }

    /// Google allows 60 reads and 60 writes a minute.
    fn pace(&self) -> Duration {
        Duration::from_millis(1200)
    }

    fn alerts(&self) -> Alerts {
        Alerts::Never
    }
}
