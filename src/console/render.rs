//! Turning data into HTML. Templates escape everything.

use std::convert::Infallible;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use fluent_bundle::FluentValue;
use jiff::Timestamp;
use minijinja::value::Kwargs;
use minijinja::{Environment, Value, context};
use tokio::time::{Instant, timeout};
use url::form_urlencoded;

use super::Console;
use super::error::PageError;
use super::memory::Notice;
use super::wording::{self};
use crate::actions::awaiting::Awaiting;
use crate::config::TitlesOnly;
use crate::problem::Titles;
use crate::setup::Setup;
use crate::support::name::Name;
use crate::support::units::elapsed;
use crate::words::{Language, Phrase};

/// If the store takes longer, the first page shows only what the server knows.
pub const STORE_WITHIN: Duration = Duration::from_millis(2500);
/// If counting takes longer, the menu is shown without its count.
const COUNT_WITHIN: Duration = Duration::from_millis(1500);

const TEMPLATES: &[(&str, &str)] = &[
    ("layout.html", include_str!("templates/layout.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("state.html", include_str!("templates/state.html")),
    ("client.html", include_str!("templates/client.html")),
    ("history.html", include_str!("templates/history.html")),
    ("overview.html", include_str!("templates/overview.html")),
    ("leads.html", include_str!("templates/leads.html")),
    ("lead.html", include_str!("templates/lead.html")),
    ("lead_rows.html", include_str!("templates/lead_rows.html")),
    ("add.html", include_str!("templates/add.html")),
    ("person.html", include_str!("templates/person.html")),
    ("sign_in.html", include_str!("templates/sign_in.html")),
    ("report.html", include_str!("templates/report.html")),
    ("erase.html", include_str!("templates/erase.html")),
    ("decisions.html", include_str!("templates/decisions.html")),
    ("question.html", include_str!("templates/question.html")),
    ("rows.html", include_str!("templates/rows.html")),
    ("error.html", include_str!("templates/error.html")),
];

static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = Environment::new();
    engine.set_debug(false);
    engine.set_loader(|wanted| {
        let found = TEMPLATES.iter().find(|(name, _)| *name == wanted);
        Ok(found.map(|(_, source)| (*source).to_owned()))
    });
    engine
});

pub type Page = Result<Html<String>, PageError>;

/// What every page has: the settings and the moment that it shows, and the way back to it.
pub struct View {
    pub console: Console,
    pub setup: Arc<Setup>,
    pub now: Timestamp,
    /// A page that must load even if the store hangs stops waiting at this time.
    pub deadline: Instant,
    pub awaiting: Awaiting,
    pub here: String,
    notice: Option<Notice>,
}

impl FromRequestParts<Console> for View {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, console: &Console) -> Result<Self, Infallible> {
        let mut view = Self::new(console);
        let counting = Awaiting::read(&console.store, &view.setup);
        if let Ok(Ok(awaiting)) = timeout(COUNT_WITHIN, counting).await {
            view.awaiting = awaiting;
        }
        let mut query = form_urlencoded::Serializer::new(String::new());
        for (name, value) in form_urlencoded::parse(parts.uri.query().unwrap_or("").as_bytes()) {
            if name == "notice" {
                view.notice = value
                    .parse()
                    .ok()
                    .and_then(|id| console.memory.take_notice(id));
            } else {
                query.append_pair(&name, &value);
            }
        }
        view.notice = view
            .notice
            .or_else(|| console.memory.for_next_page.lock().take());
        view.here = format!("{}?{}", parts.uri.path(), query.finish())
            .trim_end_matches('?')
            .to_owned();
        Ok(view)
    }
}

impl View {
    /// For a page that must not ask the store.
    pub fn new(console: &Console) -> Self {
        Self {
            console: console.clone(),
            setup: console.setup.get(),
            now: Timestamp::now(),
            deadline: Instant::now() + STORE_WITHIN,
            awaiting: Awaiting::default(),
            here: "/".into(),
            notice: None,
        }
    }

    pub fn language(&self) -> Language {
        self.setup.config.locale.language
    }

    pub fn word(&self, phrase: &Phrase) -> String {
        wording::word(phrase, &self.setup.config)
    }

    pub fn render(&self, template: &str, data: Value) -> Page {
        let language = self.language();
        let locale = self.setup.config.locale.clone();
        let now = self.now;
        let notice = self.notice.as_ref().map(|notice| self.word(&notice.text));
        let setup = self.setup.clone();
        let named = move |name: &str| Phrase::from(&Name::new(name)).word(&setup.config.locale);
        let setup = self.setup.clone();
        let client_title = move |name: &str| TitlesOnly(&setup.config).of_client(&Name::new(name));
        let translate = move |id: &str, arguments: Kwargs| say(language, id, &arguments);
        let time = move |time: &str| locale.time(time.parse().unwrap_or(now));
        let age = move |time: &str| language.span(elapsed(time.parse().unwrap_or(now), now));
        let common = context! {
            t => Value::from_function(translate),
            named => Value::from_function(named),
            client_title => Value::from_function(client_title),
            to_decide => self.awaiting.total(),
            time => Value::from_function(time),
            age => Value::from_function(age),
            language => language.code(),
            as_of => now.to_string(),
            once => fastrand::u64(..).to_string(),
            here => self.here.as_str(),
            notice,
            has_changed => self.notice.as_ref().map(|notice| notice.has_changed),
        };
        let mut engine = ENGINE.clone();
        for name in common.try_iter().map_err(anyhow::Error::from)? {
            // The values are globals, so that macros see them too.
            engine.add_global(name.to_string(), common.get_item(&name).unwrap_or_default());
        }
        let page = engine
            .get_template(template)
            .and_then(|template| template.render(data));
        let prefix = self.setup.config.admin.prefix();
        Ok(Html(with_prefix(
            page.map_err(anyhow::Error::from)?,
            &prefix,
        )))
    }
}

/// Templates know nothing of a proxy's prefix. A visitor's text cannot match, since its quotes are escaped.
fn with_prefix(mut page: String, prefix: &str) -> String {
    if !prefix.is_empty() {
        for attribute in ["href=\"", "action=\""] {
            for slash in ["/", "&#x2f;"] {
                page = page.replace(
                    &format!("{attribute}{slash}"),
                    &format!("{attribute}{prefix}/"),
                );
            }
        }
    }
    page
}

fn say(language: Language, id: &str, arguments: &Kwargs) -> Result<String, minijinja::Error> {
    let mut values = Vec::new();
    for name in arguments.args() {
        let value: Value = arguments.get(name)?;
        values.push((
            name,
            value
                .as_i64()
                .map_or_else(|| value.to_string().into(), FluentValue::from),
        ));
    }
    Ok(language.say(&wording::message_id(id), &values))
}

/// Makes a page of each error, axum's own plain ones included.
pub async fn show_error(State(console): State<Console>, response: Response) -> Response {
    if !response.status().is_client_error() && !response.status().is_server_error() {
        return response;
    }
    let (mut head, _) = response.into_parts();
    let error = match head.extensions.remove::<PageError>() {
        Some(error) => error,
        None if head.status == StatusCode::METHOD_NOT_ALLOWED => PageError::new("no-such-page"),
        // The libraries explain themselves only in English.
        None => PageError::new("malformed-request"),
    };
    let view = View::new(&console);
    let message = view.word(&error.message);
    head.headers.remove(header::CONTENT_TYPE);
    head.headers.remove(header::CONTENT_LENGTH);
    match view.render("error.html", context! { message => message.as_str() }) {
        Ok(page) => (head, page).into_response(),
        Err(_) => (head, message).into_response(),
    }
}
