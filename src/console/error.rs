//! Why a page or a button failed, kept as a phrase until the error page words it.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::actions::Invalid;
use crate::actions::reference::Outdated;
use crate::words::{Phrase, phrase};

#[derive(Clone)]
pub struct PageError {
    status: StatusCode,
    pub message: Phrase,
}

impl PageError {
    pub fn new(id: &'static str) -> Self {
        Self {
            status: StatusCode::BAD_REQUEST,
            message: Phrase::message(id),
        }
    }

    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    pub fn not_found(self) -> Self {
        self.with_status(StatusCode::NOT_FOUND)
    }

    pub fn bad_request(mistake: Phrase) -> Self {
        Self {
            status: StatusCode::BAD_REQUEST,
            message: phrase!("bad-request", detail = mistake),
        }
    }
}

impl From<anyhow::Error> for PageError {
    fn from(error: anyhow::Error) -> Self {
        if error.is::<Outdated>() {
            return PageError::new("outdated-page").not_found();
        }
        if let Some(Invalid(mistake)) = error.downcast_ref() {
            return PageError::bad_request(mistake.clone());
        }
        Self {
            status: StatusCode::INTERNAL_SERVER_ERROR,
            message: phrase!("failure", detail = &error),
        }
    }
}

impl IntoResponse for PageError {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}
