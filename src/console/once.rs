//! Doing a button's work once however often it is clicked, and saying once what came of it.

use axum::extract::{Form, FromRequest, RawForm, Request};
use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};
use bytes::Bytes;
use futures_util::FutureExt;
use indexmap::IndexSet;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use url::form_urlencoded;

use super::Console;
use super::error::PageError;
use super::memory::{Batch, Outcome, REMEMBERED, remember};
use crate::words::phrase;

/// A posted form: its own fields, and the click that sent them.
pub struct Posted<T>(pub T, pub Click);

pub struct Click {
    console: Console,
    /// Two clicks on one button of one page share an identity. A script's request has none.
    identity: Option<[u8; 32]>,
    back: Option<String>,
    /// The form's raw body.
    body: Bytes,
}

impl<T: DeserializeOwned> FromRequest<Console> for Posted<T> {
    type Rejection = Response;

    async fn from_request(request: Request, console: &Console) -> Result<Self, Response> {
        let path = request.uri().path().to_owned();
        let (mut head, body) = request.into_parts();
        // A script may post an empty body with no type.
        let form_type = header::HeaderValue::from_static("application/x-www-form-urlencoded");
        head.headers
            .entry(header::CONTENT_TYPE)
            .or_insert(form_type);
        let raw = RawForm::from_request(Request::from_parts(head.clone(), body), &()).await;
        let RawForm(bytes) = raw.map_err(IntoResponse::into_response)?;
        let field = |name: &str| {
            form_urlencoded::parse(&bytes)
                .find(|(key, _)| key == name)
                .map(|(_, value)| value.into_owned())
        };
        let click = Click {
            console: console.clone(),
            identity: field("once").map(|_| {
                Sha256::new_with_prefix(path)
                    .chain_update(&bytes)
                    .finalize()
                    .into()
            }),
            body: bytes.clone(),
            back: field("back").filter(|back| is_local(back)),
        };
        let fields = Form::from_request(Request::from_parts(head, bytes.into()), &()).await;
        let Form(fields) = fields.map_err(IntoResponse::into_response)?;
        Ok(Self(fields, click))
    }
}

pub fn is_local(path: &str) -> bool {
    let is_plain = path
        .bytes()
        .all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    is_plain && path.starts_with('/') && !path.starts_with("//")
}

impl Click {
    pub fn back(&self) -> Option<&str> {
        self.back.as_deref()
    }

    pub fn returning_to(mut self, page: Option<String>) -> Self {
        self.back = page.filter(|page| is_local(page));
        self
    }

    /// Everything that was ticked, alone or in a batch.
    pub fn ticked(&self) -> Result<Batch, PageError> {
        let malformed = || PageError::bad_request(phrase!("not-a-number"));
        let mut ticked = Batch::default();
        let fields: IndexSet<_> = form_urlencoded::parse(&self.body).collect();
        for (name, value) in fields {
            match name.as_ref() {
                "leads" => ticked.leads.push(value.parse().map_err(|_| malformed())?),
                "requests" => ticked
                    .requests
                    .push(value.parse().map_err(|_| malformed())?),
                "batch" => {
                    let token = value.parse().map_err(|_| malformed())?;
                    let batch = self.console.memory.batch(token);
                    let batch = batch.ok_or(PageError::new("preview-is-forgotten").not_found())?;
                    ticked.leads.extend(batch.leads);
                    ticked.requests.extend(batch.requests);
                }
                _ => {}
            }
        }
        Ok(ticked)
    }

    /// Runs `action`, or waits for the run that an earlier click began, and goes back to the page.
    pub async fn perform<Action>(
        self,
        usual_page: &str,
        action: impl FnOnce(Console) -> Action,
    ) -> Result<Redirect, PageError>
    where
        Action: Future<Output = Outcome> + Send + 'static,
    {
        let memory = &self.console.memory;
        let outcome = {
            let mut actions = memory.actions.lock();
            let earlier = self
                .identity
                .and_then(|identity| actions.get(&identity).cloned());
            earlier.unwrap_or_else(|| {
                // The action gets its own task, so that closing the tab does not stop it halfway.
                let task = tokio::spawn(action(self.console.clone()));
                let outcome = async { task.await.map_err(anyhow::Error::from)? }
                    .boxed()
                    .shared();
                if let Some(identity) = self.identity {
                    remember(&mut actions, REMEMBERED, identity, outcome.clone());
                }
                outcome
            })
        };
        // A failed click is forgotten, so that reloading its error page tries again.
        let notice = outcome.await.inspect_err(|_| {
            if let Some(identity) = &self.identity {
                memory.actions.lock().shift_remove(identity);
            }
        })?;
        let id = memory.keep_notice(notice);
        let page = self.back.as_deref().unwrap_or(usual_page);
        let (page, anchor) = page.split_at(page.find('#').unwrap_or(page.len()));
        let separator = if page.contains('?') { '&' } else { '?' };
        Ok(Redirect::to(&format!(
            "{page}{separator}notice={id}{anchor}"
        )))
    }
}
