//! How a command on the same machine learns what only the running server knows.
//!
//! The socket has a name but no file, so it works when the disk is full or cannot be written.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::time::{sleep, timeout};
use tracing::warn;

use super::Monitor;
use crate::config::{Config, Location};
use crate::problem::Problem;

const ANSWER_WITHIN: Duration = Duration::from_secs(1);
const MAX_ANSWER_BYTES: u64 = 16 << 20;

/// No two servers on a machine have the same port, and a command for another store finds none.
fn name(config: &Config) -> String {
    let location = match &config.storage.location {
        Location::Sqlite(path) => Location::Sqlite(std::path::absolute(path).unwrap_or_default()),
        other => other.clone(),
    };
    let digest = Sha256::digest(format!("{} {location}", config.server.listen));
    format!("\0octaforms-receiver/{}", hex::encode(&digest[..8]))
}

pub async fn serve(monitor: Arc<Monitor>) {
    let listener = match UnixListener::bind(name(&monitor.setup.get().config)) {
        Ok(listener) => listener,
        Err(error) => {
            warn!("`status` will not see what only this server knows: {error}");
            return std::future::pending().await;
        }
    };
    loop {
        match listener.accept().await {
            // The command goes on without an answer.
            Ok((stream, _)) => drop(timeout(ANSWER_WITHIN, answer(stream, &monitor)).await),
            Err(_) => sleep(Duration::from_millis(250)).await,
        }
    }
}

async fn answer(mut stream: UnixStream, monitor: &Monitor) -> Result<()> {
    let own_user = rustix::process::geteuid().as_raw();
    if [0, own_user].contains(&stream.peer_cred()?.uid()) {
        let json = serde_json::to_vec(&monitor.in_server())?;
        stream.write_all(&json).await?;
    }
    Ok(())
}

/// Nothing if no server answers: the store shows that, by when one last wrote.
pub(super) async fn ask(config: &Config) -> Vec<Problem> {
    let asking = async {
        let stream = UnixStream::connect(name(config)).await?;
        let mut json = Vec::new();
        stream.take(MAX_ANSWER_BYTES).read_to_end(&mut json).await?;
        anyhow::Ok(serde_json::from_slice(&json)?)
    };
    let answer = timeout(ANSWER_WITHIN, asking).await;
    answer.ok().and_then(Result::ok).unwrap_or_default()
}
