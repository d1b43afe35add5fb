//! Why a page or a button failed, kept as a message's id until the error page words it.

use std::fmt::Display;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::actions::reference::Outdated;

#[derive(Clone)]
pub struct Trouble {
    status: StatusCode,
    pub id: &'static str,
    pub detail: String,
}

impl Trouble {
    pub fn new(id: &'static str) -> Self {
        Self {
            status: StatusCode::BAD_REQUEST,
            id,
            detail: String::new(),
        }
    }

    pub fn not_found(self) -> Self {
        Self {
            status: StatusCode::NOT_FOUND,
            ..self
        }
    }

    pub fn bad_request(error: impl Display) -> Self {
        Self {
            detail: format!("{error:#}"),
            ..Trouble::new("bad-request")
        }
    }
}

impl From<anyhow::Error> for Trouble {
    fn from(error: anyhow::Error) -> Self {
        if error.is::<Outdated>() {
            return Trouble::new("outdated-page").not_found();
        }
        Self {
            status: StatusCode::INTERNAL_SERVER_ERROR,
            detail: format!("{error:#}"),
            ..Trouble::new("failure")
        }
    }
}

impl IntoResponse for Trouble {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}
