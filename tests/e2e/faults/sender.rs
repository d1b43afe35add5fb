//! A steady stream of leads, each tried as OctaForms tries it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{interval, sleep};

use super::lead_log::{Answer, LeadKind, LeadLog};
use crate::support::{SECRET, eventually, now, sign};

pub const RARE_SECRET: &str = "rare-secret";
pub const NEW_RARE_SECRET: &str = "new-rare-secret";
/// Few enough that all are kept while this form's secret is unusable.
const RARE_ONE_IN: usize = 300;
/// A lead that is being retried keeps its place, so the stream slows while none is answered.
const AT_ONCE: usize = 256;
const TICKS_A_SECOND: u32 = 50;

pub struct Sender {
    log: Arc<LeadLog>,
    /// Of each replica's proxy.
    urls: Vec<String>,
    client: reqwest::Client,
    is_paused: AtomicBool,
    is_slow: AtomicBool,
}

impl Sender {
    pub fn start(log: Arc<LeadLog>, urls: Vec<String>, leads_a_second: u32) -> Arc<Self> {
        let client = reqwest::Client::builder()
            .no_proxy()
            .timeout(Duration::from_secs(10));
        let sender = Arc::new(Self {
            log,
            urls,
            client: client.build().unwrap(),
            is_paused: AtomicBool::new(false),
            is_slow: AtomicBool::new(false),
        });
        tokio::spawn(sender.clone().keep_sending(leads_a_second));
        sender
    }

    /// Returns once every lead has had its last answer.
    pub async fn pause(&self) {
        self.is_paused.store(true, Ordering::SeqCst);
        eventually("every lead is answered", async || {
            let records = self.log.records();
            records.answers == records.entries.len()
        })
        .await;
    }

    pub fn resume(&self) {
        self.is_paused.store(false, Ordering::SeqCst);
    }

    /// A slow sender offers one lead a tick.
    pub fn set_slow(&self, is_slow: bool) {
        self.is_slow.store(is_slow, Ordering::SeqCst);
    }

    async fn keep_sending(self: Arc<Self>, leads_a_second: u32) {
        let places = Arc::new(Semaphore::new(AT_ONCE));
        let mut ticks = interval(Duration::from_secs(1) / TICKS_A_SECOND);
        loop {
            ticks.tick().await;
            let is_slow = self.is_slow.load(Ordering::SeqCst);
            let leads = if is_slow {
                1
            } else {
                leads_a_second / TICKS_A_SECOND
            };
            for _ in 0..leads {
                let Ok(place) = places.clone().try_acquire_owned() else {
                    break;
                };
                if self.is_paused.load(Ordering::SeqCst) {
                    break;
                }
                let number = self.log.offer();
                let sender = self.clone();
                tokio::spawn(async move {
                    let answer = sender.send(number).await;
                    sender.log.answer(number, answer);
                    drop(place);
                });
            }
        }
    }

    async fn send(&self, number: usize) -> Answer {
        let body = self.log.body(number);
        for (tries, wait) in [0, 1, 2, 4].into_iter().enumerate() {
            sleep(Duration::from_secs(wait)).await;
            if self.try_once(number, number + tries, &body).await {
                return Answer::Acknowledged(self.log.now());
            }
        }
        Answer::GaveUp(self.log.now())
    }

    /// Like a load balancer, it passes over a replica that refuses or drops the connection.
    async fn try_once(&self, number: usize, first_replica: usize, body: &str) -> bool {
        let kind = self.log.records().entries[number].kind;
        let (form, secret) = match number % RARE_ONE_IN {
            _ if kind == LeadKind::NewlySigned => ("rare", NEW_RARE_SECRET),
            0 => ("rare", RARE_SECRET),
            _ => ("contact", SECRET),
        };
        for replica in first_replica..first_replica + self.urls.len() {
            let url = format!("{}/{form}", self.urls[replica % self.urls.len()]);
            let request = self
                .client
                .post(url)
                .header("x-octaforms-signature", sign(secret, now(), body))
                .body(body.to_owned());
            match request.send().await {
                Ok(response) => {
                    let status = response.status();
                    assert!(matches!(status.as_u16(), 200 | 400 | 503), "{status}");
                    if status.is_client_error() {
                        self.log.records().refused.push(self.log.now());
                    }
                    // Reading to the end frees the connection for the next lead.
                    let _ = response.bytes().await;
                    return status == 200;
                }
                Err(error) if error.is_timeout() => return false,
                Err(_) => {}
            }
        }
        false
    }
}
