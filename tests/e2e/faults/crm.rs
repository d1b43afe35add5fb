//! A destination that enters what it takes in the log, and misbehaves on demand.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::lead_log::LeadLog;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Behaviour {
    Works,
    Hangs,
    Resets,
    /// Takes the lead first.
    RepliesWithoutEnd,
}

pub struct Crm {
    pub url: String,
    pub behaviour: Mutex<Behaviour>,
    log: Arc<LeadLog>,
}

impl Crm {
    pub async fn start(log: Arc<LeadLog>) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let crm = Arc::new(Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            behaviour: Mutex::new(Behaviour::Works),
            log,
        });
        let shared = crm.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(shared.clone().serve(stream));
            }
        });
        crm
    }

    async fn serve(self: Arc<Self>, stream: TcpStream) -> Option<()> {
        let mut stream = BufReader::new(stream);
        loop {
            let body = read_request(&mut stream).await?;
            let behaviour = *self.behaviour.lock();
            match behaviour {
                Behaviour::Hangs => return stream.read_u8().await.ok().map(drop),
                Behaviour::Resets => return stream.get_ref().set_zero_linger().ok(),
                Behaviour::RepliesWithoutEnd => {
                    self.log.deliver(&body);
                    stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.ok()?;
                    loop {
                        stream.write_all(&[b'x'; 16384]).await.ok()?;
                    }
                }
                Behaviour::Works => {
                    self.log.deliver(&body);
                    let reply = b"HTTP/1.1 204 No Content\r\n\r\n";
                    stream.write_all(reply).await.ok()?;
                }
            }
        }
    }
}

async fn read_request(stream: &mut BufReader<TcpStream>) -> Option<Vec<u8>> {
    let mut line = String::new();
    let mut length = 0;
    while line != "\r\n" {
        line.clear();
        if stream.read_line(&mut line).await.ok()? == 0 {
            return None;
        }
        if let Some(value) = line.strip_prefix("content-length: ") {
            length = value.trim().parse().ok()?;
        }
    }
    let mut body = vec![0; length];
    stream.read_exact(&mut body).await.ok()?;
    Some(body)
}
