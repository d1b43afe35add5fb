//! Reading a body within a size, a time and a budget of memory that all requests share.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use futures_util::StreamExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::problem::Reason;

const BODY_WITHIN: Duration = Duration::from_secs(10);
/// An ordinary lead needs no share of the budget, so stalled uploads cannot lock it out.
const FREE_BYTES: usize = 64 << 10;
const SHARED_BYTES: usize = 128 << 20;

pub struct Buffers(Arc<Semaphore>);

impl Default for Buffers {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(SHARED_BYTES)))
    }
}

/// Holds its share for as long as anything holds the bytes.
struct Buffer {
    bytes: Vec<u8>,
    shares: Vec<OwnedSemaphorePermit>,
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Buffers {
    pub async fn read(&self, body: Body, max: usize) -> Result<Bytes, Reason> {
        let announced_too_large = body.size_hint().lower() > max as u64;
        let mut chunks = body.into_data_stream();
        let read = if announced_too_large {
            Err(Reason::TooLarge)
        } else {
            timeout(BODY_WITHIN, self.collect(&mut chunks, max))
                .await
                .unwrap_or(Err(Reason::TooSlow))
        };
        if matches!(read, Err(Reason::TooLarge | Reason::Unavailable)) {
            // Closing on a client that is still sending would reset it before it reads the answer.
            tokio::spawn(timeout(Duration::from_secs(1), async move {
                while let Some(Ok(_)) = chunks.next().await {}
            }));
        }
        read
    }

    async fn collect(&self, chunks: &mut BodyDataStream, max: usize) -> Result<Bytes, Reason> {
        let mut buffer = Buffer {
            bytes: Vec::new(),
            shares: Vec::new(),
        };
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|_| Reason::TooSlow)?;
            let length = buffer.bytes.len() + chunk.len();
            if length > max {
                return Err(Reason::TooLarge);
            }
            // Memory is taken as the bytes arrive, so announcing a large body reserves nothing.
            while length > FREE_BYTES * (1 + buffer.shares.len()) {
                let share = self.0.clone().try_acquire_many_owned(FREE_BYTES as u32);
                buffer.shares.push(share.map_err(|_| Reason::Unavailable)?);
            }
            buffer.bytes.extend_from_slice(&chunk);
        }
        Ok(Bytes::from_owner(buffer))
    }
}
