//! How a command on the same machine learns what only the running server knows.
//!
//! The socket has a name but no file, so it works when the disk is full or cannot be written.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::time::{sleep, timeout};
use tracing::warn;

use crate::config::{Config, Location};

const MAX_BYTES: u64 = 16 << 20;

/// Each has a socket of its own. A question and its answer are JSON.
pub struct Topic {
    name: String,
    answer_within: Duration,
}

impl Topic {
    /// The problems that the server has not told the store.
    pub fn problems(config: &Config) -> Self {
        Self::new("problems", config, Duration::from_secs(1))
    }

    /// All of `status`, for a store that no command can open.
    pub fn status(config: &Config) -> Self {
        Self::new("status", config, Duration::from_secs(10))
    }

    /// No two servers on a machine have the same port, and a command for another store finds none.
    fn new(topic: &str, config: &Config, answer_within: Duration) -> Self {
        let location = match &config.storage.location {
            Location::Sqlite(path) => {
                Location::Sqlite(std::path::absolute(path).unwrap_or_default())
            }
            other => other.clone(),
        };
        let digest = Sha256::digest(format!("{} {location}", config.server.listen));
        Self {
            name: format!("\0octaforms-receiver/{}/{topic}", hex::encode(&digest[..8])),
            answer_within,
        }
    }

    pub async fn serve<Question, Answering>(self, answer: impl Fn(Question) -> Answering)
    where
        Question: DeserializeOwned,
        Answering: Future<Output: Serialize>,
    {
        let listener = match UnixListener::bind(&self.name) {
            Ok(listener) => listener,
            Err(error) => {
                warn!("`status` will not see what only this server knows: {error}");
                return std::future::pending().await;
            }
        };
        loop {
            let Ok((mut stream, _)) = listener.accept().await else {
                sleep(Duration::from_millis(250)).await;
                continue;
            };
            let answering = async {
                let own_user = rustix::process::geteuid().as_raw();
                if [0, own_user].contains(&stream.peer_cred()?.uid()) {
                    let question = read(&mut stream).await?;
                    let json = serde_json::to_vec(&answer(question).await)?;
                    stream.write_all(&json).await?;
                }
                anyhow::Ok(())
            };
            // The command goes on without an answer.
            drop(timeout(self.answer_within, answering).await);
        }
    }

    /// `None` if no server answers.
    pub async fn ask<Answer: DeserializeOwned>(self, question: impl Serialize) -> Option<Answer> {
        let asking = async {
            let mut stream = UnixStream::connect(&self.name).await?;
            stream.write_all(&serde_json::to_vec(&question)?).await?;
            stream.shutdown().await?;
            read(&mut stream).await
        };
        timeout(self.answer_within, asking).await.ok()?.ok()
    }
}

async fn read<T: DeserializeOwned>(stream: &mut UnixStream) -> Result<T> {
    let mut json = Vec::new();
    stream.take(MAX_BYTES).read_to_end(&mut json).await?;
    Ok(serde_json::from_slice(&json)?)
}
