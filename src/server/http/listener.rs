//! Stops listening in a way that loses no request that a proxy has sent already.

use std::io;
use std::net::SocketAddr;

use axum::extract::State;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use axum::serve::Listener;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

/// On a stop it closes its socket at once, so that a proxy is refused and goes to another replica.
pub(super) struct ClosingListener {
    socket: Option<TcpListener>,
    address: SocketAddr,
    /// The connections that were waiting when the socket closed, which closing would have reset.
    backlog: Vec<(TcpStream, SocketAddr)>,
    stopping: CancellationToken,
}

impl ClosingListener {
    pub(super) fn new(
        socket: std::net::TcpListener,
        stopping: CancellationToken,
    ) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        let address = socket.local_addr()?;
        Ok(Self {
            socket: Some(TcpListener::from_std(socket)?),
            address,
            backlog: Vec::new(),
            stopping,
        })
    }

    fn close(&mut self) {
        let Some(Ok(socket)) = self.socket.take().map(TcpListener::into_std) else { return };
        let waiting: Vec<_> = std::iter::from_fn(|| socket.accept().ok()).collect();
        drop(socket);
        let register = |(stream, peer): (std::net::TcpStream, SocketAddr)| {
            stream.set_nonblocking(true).ok()?;
            Some((TcpStream::from_std(stream).ok()?, peer))
        };
        self.backlog = waiting.into_iter().filter_map(register).collect();
    }
}

impl Listener for ClosingListener {
    type Io = TcpStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (TcpStream, SocketAddr) {
        if let Some(socket) = &mut self.socket
            && let Some((stream, peer)) =
                self.stopping.run_until_cancelled(Listener::accept(socket)).await
        {
            // Only speed depends on this.
            let _ = stream.set_nodelay(true);
            return (stream, peer);
        }
        self.close();
        match self.backlog.pop() {
            Some(connection) => connection,
            None => std::future::pending().await,
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        Ok(self.address)
    }
}

/// Tells a proxy not to keep the connection for another request.
pub(super) async fn close_when_stopping(
    State(stopping): State<CancellationToken>,
    mut response: Response,
) -> Response {
    if stopping.is_cancelled() {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}
