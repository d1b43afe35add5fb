//! Signing in and out. Sessions are in memory, and each lasts only as long as its password.

use std::time::{Duration, Instant};

use axum::extract::{Form, Query, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use minijinja::context;
use parking_lot::Mutex;
use serde::Deserialize;
use tower::{Layer, ServiceExt};
use tower_sessions::cookie::{SameSite, time};
use tower_sessions::{Expiry, MemoryStore, Session, SessionManagerLayer};
use tracing::warn;

use super::Console;
use super::error::PageError;
use super::once::is_local;
use super::query::address;
use super::render::View;
use crate::config::Admin;
use crate::support::rate::Allowance;
use crate::words::{Phrase, phrase};

/// From signing in, since nothing is written to a session after that.
const LIFE: time::Duration = time::Duration::hours(12);
const PASSWORD_ID: &str = "password";

pub struct Sessions {
    store: MemoryStore,
    /// All callers share one allowance, since behind a proxy they have one address.
    wrong_guesses: Mutex<Allowance>,
}

impl Default for Sessions {
    fn default() -> Self {
        Self {
            store: MemoryStore::default(),
            wrong_guesses: Mutex::new(Allowance::new(10, Duration::from_secs(2))),
        }
    }
}

/// The layer is made for each request, because its cookie depends on that and on the settings.
pub async fn attach(State(console): State<Console>, request: Request, next: Next) -> Response {
    let admin = &console.setup.get().config.admin;
    let prefix = admin.prefix();
    let layer = SessionManagerLayer::new(console.sessions.store.clone())
        .with_name("octaforms_session")
        .with_path(if prefix.is_empty() {
            "/".into()
        } else {
            prefix
        })
        .with_same_site(SameSite::Lax)
        .with_secure(is_behind_https(request.headers(), admin))
        .with_expiry(Expiry::OnInactivity(LIFE));
    layer.layer(next).oneshot(request).await.into_response()
}

/// A browser's own word counts first, since the console may also be reached through a tunnel.
fn is_behind_https(headers: &HeaderMap, admin: &Admin) -> bool {
    let text = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    let origin = text("origin").filter(|origin| origin.starts_with("http"));
    let told = origin
        .or(text("x-forwarded-proto"))
        .or(admin.public_url.as_deref());
    told.is_some_and(|told| told.starts_with("https"))
}

pub async fn is_signed_in(session: &Session, admin: &Admin) -> bool {
    let id: Option<u64> = session.get(PASSWORD_ID).await.unwrap_or_default();
    admin
        .passwords
        .iter()
        .flatten()
        .any(|password| Some(password.id) == id)
}

pub async fn require(
    State(console): State<Console>,
    session: Session,
    request: Request,
    next: Next,
) -> Response {
    if is_signed_in(&session, &console.setup.get().config.admin).await {
        return next.run(request).await;
    }
    if !request.method().is_safe() {
        // A redirect is what a button answers when it has done its work.
        return ask(
            &console,
            StatusCode::UNAUTHORIZED,
            phrase!("signed-out-meanwhile"),
            "/sign-in",
        );
    }
    let wanted = request.uri().path_and_query().map(|it| it.to_string());
    let back = wanted
        .filter(|wanted| wanted != "/")
        .map(|wanted| ("back", wanted));
    Redirect::to(&address("/sign-in", Vec::from_iter(back))).into_response()
}

/// With no `action` the form posts to the page's own address, and a link's `#` part is kept.
fn ask(console: &Console, status: StatusCode, why: Phrase, action: &str) -> Response {
    let view = View::new(console);
    let data = context! { why => view.word(&why), action };
    (status, view.render("sign_in.html", data)).into_response()
}

pub async fn page(State(console): State<Console>) -> Response {
    View::new(&console)
        .render("sign_in.html", context! {})
        .into_response()
}

#[derive(Deserialize)]
pub struct Wanted {
    back: Option<String>,
}

#[derive(Deserialize)]
pub struct Guess {
    #[serde(default)]
    password: String,
}

pub async fn sign_in(
    State(console): State<Console>,
    session: Session,
    Query(wanted): Query<Wanted>,
    Form(guess): Form<Guess>,
) -> Result<Response, PageError> {
    let id = {
        let mut wrong_guesses = console.sessions.wrong_guesses.lock();
        // The right password waits too, or the answer would tell a guesser all the same.
        if wrong_guesses.is_spent(Instant::now()) {
            let page = ask(
                &console,
                StatusCode::TOO_MANY_REQUESTS,
                phrase!("too-many-passwords"),
                "",
            );
            return Ok(([(header::RETRY_AFTER, "2")], page).into_response());
        }
        let setup = console.setup.get();
        let Some(password) = setup.config.admin.password(&guess.password) else {
            wrong_guesses.take(Instant::now());
            warn!("a wrong password was given to the console");
            return Ok(ask(
                &console,
                StatusCode::UNAUTHORIZED,
                phrase!("wrong-password"),
                "",
            ));
        };
        password.id
    };
    session.cycle_id().await.map_err(anyhow::Error::from)?;
    session
        .insert(PASSWORD_ID, id)
        .await
        .map_err(anyhow::Error::from)?;
    let back = wanted.back.filter(|back| is_local(back));
    Ok(Redirect::to(back.as_deref().unwrap_or("/")).into_response())
}

pub async fn sign_out(session: Session) -> Result<Redirect, PageError> {
    session.flush().await.map_err(anyhow::Error::from)?;
    Ok(Redirect::to("/sign-in"))
}
