//! What stands before a replica, for the sender and the probe alike. It holds no request.

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::support::free_port;

pub struct Proxy {
    port: u16,
    server_port: u16,
    listening: JoinSet<()>,
}

impl Proxy {
    pub async fn before(server_port: u16) -> Self {
        let mut proxy = Self {
            port: free_port(),
            server_port,
            listening: JoinSet::new(),
        };
        proxy.start().await;
        proxy
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub async fn start(&mut self) {
        let listener = TcpListener::bind(("127.0.0.1", self.port)).await.unwrap();
        let server_port = self.server_port;
        self.listening.spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                let (client, _) = listener.accept().await.unwrap();
                connections.spawn(forward(client, server_port));
                while connections.try_join_next().is_some() {}
            }
        });
    }

    /// Closes the port and every open connection.
    pub async fn stop(&mut self) {
        self.listening.shutdown().await;
    }
}

async fn forward(mut client: TcpStream, server_port: u16) -> std::io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", server_port)).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    copy_bidirectional(&mut client, &mut server).await?;
    Ok(())
}
