//! Doing a button's work once however often it is clicked, and saying once what came of it.

use std::hash::Hash;

use axum::extract::{Form, FromRequest, RawForm, Request};
use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};
use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use url::form_urlencoded;

use super::Console;
use super::render::Trouble;

const REMEMBERED: usize = 256;

pub type Outcome = Result<Notice, Trouble>;

#[derive(Clone)]
pub struct Notice {
    pub id: &'static str,
    pub count: u64,
    pub name: String,
}

impl Notice {
    pub fn new(id: &'static str, count: u64, name: impl ToString) -> Self {
        let id = if count == 0 { "done-nothing" } else { id };
        Self {
            id,
            count,
            name: name.to_string(),
        }
    }
}

#[derive(Default)]
pub struct Memory {
    actions: Mutex<IndexMap<[u8; 32], Shared<BoxFuture<'static, Outcome>>>>,
    notices: Mutex<IndexMap<u64, Notice>>,
    searches: Mutex<IndexMap<u64, String>>,
    /// Of a download, which has no page of its own to show it on.
    pub for_next_page: Mutex<Option<Notice>>,
}

impl Memory {
    pub fn keep_search(&self, text: &str) -> u64 {
        let token = fastrand::u64(..);
        remember(&mut self.searches.lock(), token, text.to_owned());
        token
    }

    pub fn search(&self, token: u64) -> Option<String> {
        self.searches.lock().get(&token).cloned()
    }

    pub fn take_notice(&self, id: u64) -> Option<Notice> {
        self.notices.lock().shift_remove(&id)
    }
}

fn remember<K: Hash + Eq, V>(map: &mut IndexMap<K, V>, key: K, value: V) {
    if map.len() == REMEMBERED {
        map.shift_remove_index(0);
    }
    map.insert(key, value);
}

/// A posted form: its own fields, and the click that sent them.
pub struct Posted<T>(pub T, pub Click);

pub struct Click {
    console: Console,
    /// The same for two clicks on one button of one page. A script's request has none.
    identity: Option<[u8; 32]>,
    back: Option<String>,
    /// The form as it came.
    pub body: Bytes,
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
    /// Runs `action`, or waits for the run that an earlier click began, and goes back to the page.
    pub async fn perform<Action>(
        self,
        usual_page: &str,
        action: impl FnOnce(Console) -> Action,
    ) -> Result<Redirect, Trouble>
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
                // In a task of its own, so that closing the tab does not stop it halfway.
                let task = tokio::spawn(action(self.console.clone()));
                let outcome = async { task.await.map_err(anyhow::Error::from)? }
                    .boxed()
                    .shared();
                if let Some(identity) = self.identity {
                    remember(&mut actions, identity, outcome.clone());
                }
                outcome
            })
        };
        let notice = outcome.await?;
        let id = fastrand::u64(..);
        remember(&mut memory.notices.lock(), id, notice);
        let page = self.back.as_deref().unwrap_or(usual_page);
        let separator = if page.contains('?') { '&' } else { '?' };
        Ok(Redirect::to(&format!("{page}{separator}notice={id}")))
    }
}
