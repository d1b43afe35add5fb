//! Turning data into HTML. Templates escape everything.

use std::sync::LazyLock;

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use jiff::Timestamp;
use minijinja::{Environment, Value, context};

use crate::config::Locale;
use crate::units::{counted, elapsed, rough};

const TEMPLATES: [(&str, &str); 8] = [
    ("layout.html", include_str!("templates/layout.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("overview.html", include_str!("templates/overview.html")),
    ("leads.html", include_str!("templates/leads.html")),
    ("lead.html", include_str!("templates/lead.html")),
    ("erase.html", include_str!("templates/erase.html")),
    ("rejected.html", include_str!("templates/rejected.html")),
    ("trouble.html", include_str!("templates/trouble.html")),
];

static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = Environment::new();
    engine.set_debug(false);
    engine.set_loader(|wanted| {
        Ok(TEMPLATES
            .iter()
            .find(|(name, _)| *name == wanted)
            .map(|(_, source)| (*source).to_owned()))
    });
    engine.add_filter("counted", |count: i64, noun: &str| counted(count, noun));
    engine.add_filter("age", |time: &str| {
        time.parse::<Timestamp>()
            .map(|time| rough(elapsed(time, Timestamp::now())))
            .unwrap_or_default()
    });
    engine
});

pub type Page = Result<Html<String>, Trouble>;

pub fn page(template: &str, locale: &Locale, data: Value) -> Page {
    let locale = locale.clone();
    let time = Value::from_function(move |time: &str| {
        time.parse::<Timestamp>()
            .map(|time| locale.time(time))
            .unwrap_or_default()
    });
    Ok(html(template, context! { time, ..data })?)
}

fn html(template: &str, data: Value) -> anyhow::Result<Html<String>> {
    Ok(Html(ENGINE.get_template(template)?.render(data)?))
}

pub struct Trouble {
    status: StatusCode,
    message: String,
}

impl Trouble {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
        }
    }

    pub fn bad_request(error: anyhow::Error) -> Self {
        Self::new(StatusCode::BAD_REQUEST, format!("{error:#}"))
    }

    pub fn no_such_lead() -> Self {
        Self::new(
            StatusCode::NOT_FOUND,
            "This lead is not stored. It was erased, or its retention has passed.",
        )
    }
}

impl From<anyhow::Error> for Trouble {
    fn from(error: anyhow::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}"))
    }
}

impl IntoResponse for Trouble {
    fn into_response(self) -> Response {
        match html(
            "trouble.html",
            context! { message => self.message.as_str() },
        ) {
            Ok(page) => (self.status, page).into_response(),
            Err(_) => (self.status, self.message).into_response(),
        }
    }
}
