//! Serving HTTP/1 with bounded connections, deadlines and a prompt shutdown.

mod deadline;

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use axum::Router;
use futures_util::FutureExt;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::warn;

use self::deadline::{Deadline, Watched};

const MAX_CONNECTIONS: usize = 8192;
/// Connections must leave this many descriptors for the store and the deliveries.
const RESERVED_FILES: usize = 256;
const MAX_HEADER_BYTES: usize = 32 << 10;
/// The wait is short, because a successor cannot take the port until this process has gone.
const ANSWER_IN_FLIGHT_WITHIN: Duration = Duration::from_secs(3);

/// `key` is the setting that the address came from.
pub fn bind(address: SocketAddr, key: &str) -> Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() {
            TcpSocket::new_v4()
        } else {
            TcpSocket::new_v6()
        }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(4096)
    };
    listen().map_err(|error| {
        anyhow!(
            "cannot listen on {address}: {error}; stop the program that uses this port, or change \
             `{key}`"
        )
    })
}

/// Raises the limit on open files as far as it goes, and returns how many connections fit.
pub fn room_for_connections() -> usize {
    let hard = getrlimit(Resource::Nofile).maximum;
    // If this is refused, the limit read below is the old one.
    let _ = setrlimit(
        Resource::Nofile,
        Rlimit {
            current: hard,
            maximum: hard,
        },
    );
    let files = getrlimit(Resource::Nofile)
        .current
        .and_then(|files| usize::try_from(files).ok())
        .unwrap_or(usize::MAX);
    let room = files
        .saturating_sub(RESERVED_FILES)
        .max(files / 2)
        .min(MAX_CONNECTIONS);
    if room < 4096 {
        warn!(
            connections = room,
            "the limit on open files leaves room for few connections; raise it (ulimit -n)"
        );
    }
    room
}

/// Serves until `stop`; then closes the port and answers what is in flight.
pub async fn serve(
    listener: TcpListener,
    router: Router,
    max_connections: usize,
    stop: CancellationToken,
) {
    let slots = Arc::new(Semaphore::new(max_connections));
    let connections = TaskTracker::new();
    let accept = async || {
        let slot = slots.clone().acquire_owned().await?;
        let (stream, _) = listener.accept().await?;
        let slots = slots.clone();
        let is_crowded = move || slots.available_permits() < max_connections / 4;
        connections.spawn(
            converse(stream, router.clone(), is_crowded, stop.child_token()).map(|()| drop(slot)),
        );
        anyhow::Ok(())
    };
    while let Some(accepted) = stop.run_until_cancelled(accept()).await {
        if let Err(error) = accepted {
            warn!(%error, "cannot accept a connection");
            sleep(Duration::from_millis(250)).await;
        }
    }
    // Closing the port would reset the connections that the kernel has accepted for us.
    while let Some(Ok(())) = accept().now_or_never() {}
    drop(listener);
    connections.close();
    // Connections that stall past this are dropped.
    let _ = timeout(ANSWER_IN_FLIGHT_WITHIN, connections.wait()).await;
}

async fn converse(
    stream: TcpStream,
    router: Router,
    is_crowded: impl Fn() -> bool,
    stop: CancellationToken,
) {
    // This only improves speed, so a failure is ignored.
    let _ = stream.set_nodelay(true);
    let deadline = Deadline::new();
    let router = TowerToHyperService::new(router);
    let service = service_fn(|request| {
        deadline.request_began();
        let response = router.call(request);
        let deadline = &deadline;
        async move {
            let response = response.await?;
            deadline.request_ended();
            Ok::<_, Infallible>(response)
        }
    });
    let mut connection = pin!(
        http1::Builder::new()
            .half_close(true)
            .header_read_timeout(None)
            .max_header_size(MAX_HEADER_BYTES)
            .max_buf_size(2 * MAX_HEADER_BYTES)
            .serve_connection(
                TokioIo::new(Watched {
                    stream,
                    deadline: &deadline
                }),
                service
            )
    );
    let stopping = async {
        stop.cancelled().await;
        // A request that is already on the wire gets a moment to arrive.
        sleep(Duration::from_millis(50)).await;
    };
    tokio::select! {
        biased;
        _ = connection.as_mut() => {}
        () = deadline.passed(is_crowded) => {}
        () = stopping => {
            connection.as_mut().graceful_shutdown();
            // An error means that the client has gone.
            let _ = connection.await;
        }
    }
}
