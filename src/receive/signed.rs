//! The signature layer. A handler that takes [`Signed`] cannot be reached with any other body.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::HeaderValue;
use axum::response::Response;
use jiff::Timestamp;

use super::refusal::Evidence;
use super::route::{Arrival, Receiver};
use crate::config::Form;
use crate::receive::verify::{self, Unverified, Verified};
use crate::signature::{self, Signature};
use crate::support::name::Name;

pub(super) struct Signed {
    pub arrival: Arrival,
    pub form: Arc<Form>,
    pub body: Verified,
}

impl FromRequest<Arc<Receiver>> for Signed {
    type Rejection = Response;

    async fn from_request(request: Request, receiver: &Arc<Receiver>) -> Result<Self, Response> {
        let started = Instant::now();
        let at = Timestamp::now();
        let setup = receiver.setup.get();
        let (mut head, body) = request.into_parts();
        let path = Path::<String>::from_request_parts(&mut head, &()).await;
        let name = Name::sanitized(path.as_deref().map_or(head.uri.path(), String::as_str));
        let form = setup.config.form_at(&name).cloned();
        let arrival = Arrival {
            form: form.as_ref().map_or(name, |form| form.name.clone()),
            setup,
            started,
        };
        let server = &arrival.setup.config.server;

        let refuse =
            async |reason, evidence| Err(receiver.refuse(&arrival, reason, evidence).await);

        let headers = head.headers.get_all(signature::HEADER);
        let signature = Signature::parse(headers.iter().map(HeaderValue::as_bytes));
        let body = match receiver.buffers.read(body, server.max_body).await {
            Ok(body) => body,
            Err(reason) => {
                let evidence = signature.map_or(Evidence::Nothing, Evidence::Header);
                return refuse(reason, evidence).await;
            }
        };
        let tolerance = server.tolerance;
        match verify::verify(form.as_ref(), signature.as_ref(), &body, at, tolerance) {
            Ok((form, body)) => Ok(Self {
                form: form.clone(),
                arrival,
                body,
            }),
            Err(reason) => {
                let evidence = match signature {
                    Some(signature) => Evidence::Whole(Unverified {
                        signature,
                        body,
                        at,
                    }),
                    None => Evidence::Body(body),
                };
                refuse(reason, evidence).await
            }
        }
    }
}
