//! A sender and a destination that cost little, since they share the cores with what they measure.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use octaforms_receiver::signature::hmac_sha256;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::support::{SECRET, lead, now};

const CONNECTIONS: usize = 64;

#[derive(Clone, Copy)]
pub struct Load {
    pub port: u16,
    pub duration: Duration,
    pub most: u64,
    /// Requests a second; without it each connection sends as soon as it is answered.
    pub rate: Option<f64>,
    /// Debian's `webhook` can check only an HMAC of the body alone.
    pub sign_body_only: bool,
}

#[derive(Clone, Copy)]
pub struct Measured {
    pub count: usize,
    pub per_second: f64,
    pub p99_ms: f64,
    pub max_ms: f64,
}

impl Load {
    pub fn on(port: u16, duration: Duration) -> Self {
        Self {
            port,
            duration,
            most: u64::MAX,
            rate: None,
            sign_body_only: false,
        }
    }

    /// Panics at any answer but 200.
    pub async fn run(self) -> Measured {
        let started = Instant::now();
        let sent = AtomicU64::new(0);
        let mut times = join_all((0..CONNECTIONS).map(|_| self.converse(started, &sent)))
            .await
            .concat();
        let count = times.len();
        let took = started.elapsed();
        times.sort();
        let ms = |index: usize| times[index].as_secs_f64() * 1000.0;
        Measured {
            count,
            per_second: count as f64 / took.as_secs_f64(),
            p99_ms: ms(count * 99 / 100),
            max_ms: ms(count - 1),
        }
    }

    async fn converse(self, started: Instant, sent: &AtomicU64) -> Vec<Duration> {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let template = lead("@");
        let mut answer = Vec::with_capacity(1024);
        let mut times = Vec::new();
        while started.elapsed() < self.duration
            && let number = sent.fetch_add(1, Ordering::Relaxed)
            && number < self.most
        {
            if let Some(rate) = self.rate {
                tokio::time::sleep_until(
                    (started + Duration::from_secs_f64(number as f64 / rate)).into(),
                )
                .await;
            }
            let request = self.request(&template);
            let asked = Instant::now();
            stream.write_all(request.as_bytes()).await.unwrap();
            answer.clear();
            while !is_whole(&answer) {
                assert_ne!(
                    stream.read_buf(&mut answer).await.unwrap(),
                    0,
                    "the server hung up"
                );
            }
            assert!(
                answer.starts_with(b"HTTP/1.1 200"),
                "{}",
                String::from_utf8_lossy(&answer)
            );
            times.push(asked.elapsed());
        }
        times
    }

    fn request(self, template: &str) -> String {
        // Like the protocol's UUIDv7 ids, these begin with the time.
        let start = jiff::Timestamp::now().as_millisecond();
        let body = template.replacen(
            '@',
            &format!("{start:012x}-{:023x}", fastrand::u128(..1 << 92)),
            2,
        );
        let time = now().to_string();
        let signature = match self.sign_body_only {
            true => format!(
                "sha256={}",
                hex::encode(hmac_sha256(SECRET.as_bytes(), &[body.as_bytes()]))
            ),
            false => format!(
                "t={time}, v1={}",
                hex::encode(hmac_sha256(
                    SECRET.as_bytes(),
                    &[time.as_bytes(), b".", body.as_bytes()]
                ))
            ),
        };
        format!(
            "POST /webhooks/contact HTTP/1.1\r\nHost: localhost\r\nContent-Type: \
             application/json\r\nX-OctaForms-Signature: {signature}\r\nContent-Length: \
             {}\r\n\r\n{body}",
            body.len()
        )
    }
}

fn is_whole(answer: &[u8]) -> bool {
    let Some((head, body)) = str::from_utf8(answer)
        .ok()
        .and_then(|text| text.split_once("\r\n\r\n"))
    else {
        return false;
    };
    let mut headers = head.lines().filter_map(|line| line.split_once(": "));
    let (_, length) = headers
        .find(|(name, _)| name.eq_ignore_ascii_case("content-length"))
        .unwrap();
    body.len() >= length.parse().unwrap()
}

/// A lead with this word is refused for good.
pub const UNWELCOME: &str = "reklamacja";

/// A fast destination, which only counts.
pub struct Sink {
    pub url: String,
    count: Arc<AtomicUsize>,
}

impl Sink {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let sink = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            count: Arc::default(),
        };
        let count = sink.count.clone();
        tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                let count = count.clone();
                let mut request = Vec::with_capacity(2048);
                tokio::spawn(async move {
                    while let Ok(1..) = stream.read_buf(&mut request).await {
                        if !is_whole(&request) {
                            continue;
                        }
                        let answer = match String::from_utf8_lossy(&request).contains(UNWELCOME) {
                            true => {
                                "HTTP/1.1 422 Unprocessable Entity\r\nContent-Length: 0\r\n\r\n"
                            }
                            false => "HTTP/1.1 204 No Content\r\n\r\n",
                        };
                        if stream.write_all(answer.as_bytes()).await.is_ok() {
                            request.clear();
                            count.fetch_add(1, Ordering::Relaxed);
                        }
                    }
                });
            }
        });
        sink
    }

    pub fn count(&self) -> usize {
        self.count.load(Ordering::Relaxed)
    }
}
