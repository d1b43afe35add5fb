//! How long a connection may wait, and for what.
//!
//! hyper's own header timeout also runs while a connection is idle. At 10 s it would close the
//! connections that a proxy keeps for reuse, which gives stray 502s. Here the two are apart.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep_until};

const HEADERS_WITHIN: Duration = Duration::from_secs(10);
/// This is longer than the defaults of Caddy (120 s), Traefik (90 s) and nginx (60 s).
const IDLE_FOR: Duration = Duration::from_secs(150);

#[derive(Clone, Copy)]
enum Phase {
    Headers {
        since: Instant,
    },
    /// The handler has deadlines of its own.
    Handling,
    Idle {
        since: Instant,
    },
}

pub struct Deadline(Mutex<Phase>);

impl Deadline {
    pub fn new() -> Self {
        Self(Mutex::new(Phase::Headers {
            since: Instant::now(),
        }))
    }

    pub fn request_began(&self) {
        *self.phase() = Phase::Handling;
    }

    pub fn request_ended(&self) {
        *self.phase() = Phase::Idle {
            since: Instant::now(),
        };
    }

    /// Waits for the deadline. When connections run short, an idle one gets as long as a new one.
    pub async fn passed(&self, is_crowded: impl Fn() -> bool) {
        loop {
            let now = Instant::now();
            // No phase is shorter than this, so looking again by then misses no deadline.
            let next_look = now + HEADERS_WITHIN;
            let deadline = match *self.phase() {
                Phase::Handling => next_look,
                Phase::Idle { since } if !is_crowded() => since + IDLE_FOR,
                Phase::Headers { since } | Phase::Idle { since } => since + HEADERS_WITHIN,
            };
            if deadline <= now {
                return;
            }
            sleep_until(deadline.min(next_look)).await;
        }
    }

    fn when_idle(&self, next: impl FnOnce(Instant) -> Phase) {
        let mut phase = self.phase();
        if matches!(*phase, Phase::Idle { .. }) {
            *phase = next(Instant::now());
        }
    }

    fn phase(&self) -> MutexGuard<'_, Phase> {
        self.0.lock()
    }
}

/// A stream that tells its deadline when a request starts, and that a long answer is still moving.
pub struct Watched<'a> {
    pub stream: TcpStream,
    pub deadline: &'a Deadline,
}

impl AsyncRead for Watched<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_read(cx, buf))?;
        self.deadline.when_idle(|since| Phase::Headers { since });
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Watched<'_> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = ready!(Pin::new(&mut self.stream).poll_write(cx, buf));
        self.deadline.when_idle(|since| Phase::Idle { since });
        Poll::Ready(written)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
