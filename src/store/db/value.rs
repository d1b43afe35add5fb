//! One value, on its way into a statement or out of a column.

use std::time::Duration;

use jiff::Timestamp;

use crate::destination::Trace;
use crate::problem::incident::Outcome;
use crate::problem::{Finding, Kind, Misdirection};
use crate::support::month::Month;
use crate::support::name::Name;
use crate::words::Phrase;

/// NULL has a type, because PostgreSQL asks for one.
#[derive(Clone)]
pub(in crate::store) enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

macro_rules! arguments {
    ($($type:ty => $variant:ident($convert:expr),)*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Some(value).into()
            }
        }

        impl From<Option<$type>> for Value {
            fn from(value: Option<$type>) -> Self {
                Self::$variant(value.map($convert))
            }
        }
    )*};
}

arguments! {
    i64 => Integer(|number| number),
    usize => Integer(|count| count.try_into().unwrap_or(i64::MAX)),
    Timestamp => Integer(Timestamp::as_millisecond),
    Duration => Integer(|span| span.as_millis().try_into().unwrap_or(i64::MAX)),
    &str => Text(str::to_owned),
    Month => Text(|month| month.to_string()),
    &Name => Text(|name| name.key().to_owned()),
    &Misdirection => Text(|found| serde_json::json!(found).to_string()),
    &Finding => Text(|finding| serde_json::json!(finding).to_string()),
    &Trace => Text(|trace| serde_json::json!(trace).to_string()),
    &Phrase => Text(|phrase| serde_json::json!(phrase).to_string()),
    Outcome => Text(|outcome| <&str>::from(outcome).to_owned()),
    bool => Integer(i64::from),
    &[u8] => Bytes(<[u8]>::to_vec),
}

pub(in crate::store) trait Column: Sized {
    fn read(value: Value) -> Option<Self>;
}

macro_rules! columns {
    ($($type:ty: $($pattern:pat => $read:expr),*;)*) => {$(
        impl Column for $type {
            fn read(value: Value) -> Option<Self> {
                match value {
                    $($pattern => $read,)*
                    _ => None,
                }
            }
        }
    )*};
}

columns! {
    i64: Value::Integer(number) => number;
    bool: Value::Integer(number) => Some(number? != 0);
    Timestamp: Value::Integer(millis) => Timestamp::from_millisecond(millis?).ok();
    Duration: Value::Integer(millis) => Some(Duration::from_millis(millis?.try_into().unwrap_or(0)));
    String: Value::Text(text) => text, Value::Bytes(bytes) => String::from_utf8(bytes?).ok();
    Month: Value::Text(text) => Month::parse(&text?);
    Name: Value::Text(text) => Some(Name::new(&text?));
    Misdirection: Value::Text(json) => serde_json::from_str(&json?).ok();
    Finding: Value::Text(json) => serde_json::from_str(&json?).ok();
    Trace: Value::Text(json) => serde_json::from_str(&json?).ok();
    Outcome: Value::Text(text) => text?.parse().ok();
    Kind: Value::Text(text) => text?.parse().ok();
    Phrase: Value::Text(text) => text.map(phrase_or_quotation);
    Vec<u8>: Value::Bytes(bytes) => bytes;
}

/// Formats 1 and 2 stored an error as English text.
fn phrase_or_quotation(text: String) -> Phrase {
    serde_json::from_str(&text).unwrap_or(Phrase::Quotation(text))
}

impl<T: Column> Column for Option<T> {
    fn read(value: Value) -> Option<Self> {
        match value {
            Value::Integer(None) | Value::Text(None) | Value::Bytes(None) => Some(None),
            value => T::read(value).map(Some),
        }
    }
}
