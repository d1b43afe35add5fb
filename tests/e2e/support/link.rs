//! The network between a server and its PostgreSQL: slow, counted, and frozen on demand.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use super::Postgres;

pub struct Link {
    pub url: String,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    requests: AtomicUsize,
    is_frozen: AtomicBool,
}

impl Link {
    /// On threads, because tokio's timers are no finer than a millisecond.
    pub fn to(postgres: &Postgres, round_trip: Duration) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let far_port = postgres.port;
        let near_port = listener.local_addr().unwrap().port();
        let url = postgres
            .url()
            .replace(&format!(":{far_port}/"), &format!(":{near_port}/"));
        let state = Arc::new(State::default());
        let shared = state.clone();
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let Ok(far) = TcpStream::connect(("127.0.0.1", far_port)) else {
                    continue;
                };
                let state = shared.clone();
                carry(&far, &near, || {});
                carry(&near, &far, move || {
                    state.requests.fetch_add(1, Ordering::Relaxed);
                    thread::sleep(round_trip);
                    while state.is_frozen.load(Ordering::Relaxed) {
                        thread::sleep(Duration::from_millis(10));
                    }
                });
            }
        });
        Self { url, state }
    }

    /// The round trips so far, of which a statement takes at least one.
    pub fn requests(&self) -> usize {
        self.state.requests.load(Ordering::Relaxed)
    }

    pub fn freeze(&self, is_frozen: bool) {
        self.state.is_frozen.store(is_frozen, Ordering::Relaxed);
    }
}

fn carry(from: &TcpStream, to: &TcpStream, before_each: impl Fn() + Send + 'static) {
    let mut from = from.try_clone().unwrap();
    let mut to = to.try_clone().unwrap();
    to.set_nodelay(true).unwrap();
    thread::spawn(move || {
        let mut bytes = vec![0; 1 << 16];
        while let Ok(count @ 1..) = from.read(&mut bytes) {
            before_each();
            if to.write_all(&bytes[..count]).is_err() {
                break;
            }
        }
        to.shutdown(Shutdown::Both).ok();
    });
}
