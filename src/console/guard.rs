//! What surrounds every page: the check of its origin, security headers, a proxy's prefix and a time limit.

use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tokio::time::{sleep, timeout};

use super::Console;
use super::error::PageError;
use crate::words::{Phrase, phrase};

const HEADERS: [(header::HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'; \
         frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::X_FRAME_OPTIONS, "DENY"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];
/// A page that has taken this long asks whether the store answers at all.
const SLOW_AFTER: Duration = Duration::from_secs(1);
const HANGS_AFTER: Duration = Duration::from_millis(1500);

pub async fn protect(State(console): State<Console>, request: Request, next: Next) -> Response {
    let setup = console.setup.get();
    let refusal =
        |status: StatusCode, why: Phrase| (status, why.word(&setup.config.locale)).into_response();
    let mut response = if setup.config.admin.passwords.is_none() {
        refusal(StatusCode::NOT_FOUND, phrase!("console-is-off"))
    } else if !request.method().is_safe() && is_cross_site(request.headers()) {
        refusal(StatusCode::FORBIDDEN, phrase!("from-another-site"))
    } else {
        next.run(request).await
    };
    let headers = response.headers_mut();
    headers.extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    if let Some(location) = headers.get_mut(header::LOCATION) {
        let public = [setup.config.admin.prefix().as_bytes(), location.as_bytes()].concat();
        if let Ok(public) = public.try_into() {
            *location = public;
        }
    }
    response
}

/// Browsers send one of these headers with every POST. A request with neither is a script's, and
/// carries no cookie that a browser remembered.
fn is_cross_site(headers: &HeaderMap) -> bool {
    let text = |name: &str| {
        headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    match (text("sec-fetch-site"), text("origin")) {
        (Some(site), _) => !matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => origin
            .split_once("://")
            .is_none_or(|(_, host)| Some(host) != text("host")),
        (None, None) => false,
    }
}

/// A link has the prefix, and still has it on arrival if it came through a tunnel.
pub fn without_prefix(mut request: Request, console: &Console) -> Request {
    let prefix = console.setup.get().config.admin.prefix();
    let whole = request.uri().path_and_query().map_or("", |it| it.as_str());
    if let Some(rest) = whole.strip_prefix(&prefix)
        && let Ok(uri) = format!("/{}", rest.trim_start_matches('/')).parse()
    {
        *request.uri_mut() = uri;
    }
    request
}

/// A long search may take its time, but no page waits for a database that hangs. A button does,
/// since it must say what came of it.
pub async fn unless_store_hangs(
    State(console): State<Console>,
    request: Request,
    next: Next,
) -> Response {
    let is_page = request.method().is_safe();
    let hanging = async {
        sleep(SLOW_AFTER).await;
        while timeout(HANGS_AFTER, console.store.touch_tables())
            .await
            .is_ok()
        {
            sleep(SLOW_AFTER).await;
        }
    };
    tokio::select! {
        response = next.run(request) => response,
        () = hanging, if is_page => PageError::new("store-hangs").with_status(StatusCode::SERVICE_UNAVAILABLE).into_response(),
    }
}
