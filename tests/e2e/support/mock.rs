//! An HTTP destination that records what it gets and answers as the test says.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use serde_json::Value;
use tokio::net::TcpListener;

use super::eventually;

#[derive(Clone, Debug)]
pub struct Seen {
    pub method: Method,
    pub uri: String,
    pub headers: HeaderMap,
    pub body: String,
    pub at: std::time::Instant,
}

impl Seen {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    }
}

/// `None` never answers.
type Behaviour = Box<dyn FnMut(&Seen) -> Option<Response> + Send>;

pub struct Mock {
    pub url: String,
    state: Arc<Mutex<(Vec<Seen>, Behaviour)>>,
}

pub fn reply(status: u16, body: impl ToString) -> Option<Response> {
    Some((StatusCode::from_u16(status).unwrap(), body.to_string()).into_response())
}

impl Mock {
    pub async fn answering(status: u16) -> Self {
        Self::start(move |_| reply(status, "")).await
    }

    pub async fn start(behaviour: impl FnMut(&Seen) -> Option<Response> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new((Vec::new(), Box::new(behaviour) as Behaviour)));
        let shared = state.clone();
        let handler = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
            let uri = uri.to_string();
            let body = String::from_utf8_lossy(&body).into_owned();
            let seen = Seen {
                method,
                uri,
                headers,
                body,
                at: std::time::Instant::now(),
            };
            let response = {
                let (all, behaviour) = &mut *shared.lock().unwrap();
                all.push(seen.clone());
                behaviour(&seen)
            };
            match response {
                Some(response) => response,
                None => std::future::pending().await,
            }
        };
        let service = TowerToHyperService::new(
            Router::new()
                .fallback(handler)
                .layer(DefaultBodyLimit::disable()),
        );
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                stream.set_nodelay(true).unwrap();
                tokio::spawn(
                    hyper::server::conn::http1::Builder::new()
                        .serve_connection(TokioIo::new(stream), service.clone()),
                );
            }
        });
        Self { url, state }
    }

    pub fn behave(&self, behaviour: impl FnMut(&Seen) -> Option<Response> + Send + 'static) {
        self.state.lock().unwrap().1 = Box::new(behaviour);
    }

    pub fn answer(&self, status: u16) {
        self.behave(move |_| reply(status, ""));
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.state.lock().unwrap().0.clone()
    }

    pub fn count(&self) -> usize {
        self.state.lock().unwrap().0.len()
    }

    pub async fn wait_for(&self, count: usize) -> Vec<Seen> {
        eventually(&format!("the mock has {count} requests"), async || {
            self.count() >= count
        })
        .await;
        self.seen()
    }

    /// For a mock that alerts are sent to.
    pub fn alerts(&self, kind: &str) -> Vec<Value> {
        self.seen()
            .iter()
            .map(Seen::json)
            .filter(|alert| alert["kind"] == kind)
            .collect()
    }

    /// The message of the first alert of this kind.
    pub async fn alert(&self, kind: &str) -> String {
        eventually(&format!("a {kind} alert"), async || {
            !self.alerts(kind).is_empty()
        })
        .await;
        self.alerts(kind)[0]["message"].as_str().unwrap().to_owned()
    }

    /// TOML for a destination that is this mock.
    pub fn as_destination(&self, name: &str) -> String {
        format!(
            "\n[destinations.{name}]\ntype = 'http'\nurl = '{}'\n",
            self.url
        )
    }

    pub fn as_alerts(&self) -> String {
        self.as_destination("ops") + "[alerts]\ndeliver_to = ['ops']\n"
    }
}
