//! Setting up the log, which goes to stderr.

use std::io::{BufWriter, stderr};

use anyhow::{Result, anyhow, ensure};
use tracing::Level;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::{Targets, filter_fn};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

/// Beyond this, lines are dropped: a log that blocks must not delay an answer.
const WAITING_LINES: usize = 16_384;

/// Dropping the result writes the lines that still wait.
pub fn init(json: bool) -> Result<WorkerGuard> {
    let wanted = std::env::var("RUST_LOG")
        .ok()
        .filter(|wanted| !wanted.trim().is_empty());
    let levels: Targets =
        (wanted.as_deref().unwrap_or("info").trim().parse()).map_err(|error| {
            anyhow!("RUST_LOG is not a level ({error}); use error, warn, info or debug")
        })?;
    // A misspelt level would be read as a module's name, and silence everything.
    let names_us = levels
        .iter()
        .any(|(target, _)| target.starts_with("octaforms"));
    ensure!(
        levels.default_level().is_some() || names_us,
        "RUST_LOG names no level; use error, warn, info or debug"
    );
    // Libraries log URLs, headers and payloads at their lower levels.
    let private = filter_fn(|event| {
        event.target().starts_with("octaforms_receiver") || *event.level() == Level::ERROR
    });
    let (writer, guard) = NonBlockingBuilder::default()
        .buffered_lines_limit(WAITING_LINES)
        .thread_name("log")
        .finish(BufWriter::new(stderr()));
    // A full disk under the log must not take the server with it.
    let format = fmt::layer()
        .with_writer(writer)
        .with_target(false)
        .log_internal_errors(false);
    let format = if json {
        format.json().flatten_event(true).boxed()
    } else {
        format.boxed()
    };
    tracing_subscriber::registry()
        .with(format)
        .with(levels)
        .with(private)
        .try_init()?;
    Ok(guard)
}
