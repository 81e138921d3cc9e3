//! Serves one client on stdin and stdout.

use std::io::{self, Cursor};

use rmcp::model::{ClientJsonRpcMessage, GetExtensions, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::{Transport, stdio_pipes};
use rmcp::{Peer, RoleServer, ServiceExt};
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::sync::mpsc;
use tokio_util::io::StreamReader;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::oversize::Incoming;
use super::{Handler, Server};
use crate::model::Error;

/// Holds back the end of the input until every call is answered, since rmcp waits only seconds.
struct Draining<T> {
    transport: T,
    calls: TaskTracker,
    /// The answers to lines that were too large for the transport to be given.
    refusals: mpsc::UnboundedReceiver<ServerJsonRpcMessage>,
    stopping: CancellationToken,
}

pub(super) async fn serve(server: &Server) -> Result<(), Error> {
    let (input, output) = stdio_pipes();
    let (refuse, refusals) = mpsc::unbounded_channel();
    let transport = Draining {
        transport: AsyncRwTransport::new_server(within_limits(input, refuse), output),
        refusals,
        calls: TaskTracker::new(),
        stopping: server.stopping.clone(),
    };
    tracing::info!(tools = server.offer().tool_count(), "serving on stdio");
    let running = match Handler(server.clone()).serve(transport).await {
        Ok(running) => running,
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        Err(error) => {
            return Err(Error::Failed(format!("the client did not start a session: {error}")));
        }
    };
    let announcing = announce_reloads(server, running.peer().clone());
    tokio::select! {
        ended = running.waiting() => ended.map(drop).map_err(|error| Error::Failed(error.to_string())),
        never = announcing => match never {},
    }
}

/// The input less the lines that are too large.
fn within_limits(
    input: impl AsyncRead + Send + Unpin + 'static,
    refuse: mpsc::UnboundedSender<ServerJsonRpcMessage>,
) -> impl AsyncRead + Send + Unpin {
    let state = (BufReader::with_capacity(64 << 10, input), refuse);
    let lines = futures::stream::try_unfold(state, |(mut input, refuse)| async move {
        while let Some(line) = next_line(&mut input).await? {
            match line.finish() {
                Ok(text) => return Ok(Some((Cursor::new(text), (input, refuse)))),
                Err(refusal) => drop(refuse.send(*refusal)),
            }
        }
        io::Result::Ok(None)
    });
    StreamReader::new(Box::pin(lines))
}

async fn next_line(input: &mut BufReader<impl AsyncRead + Unpin>) -> io::Result<Option<Incoming>> {
    let mut line = None;
    while let available @ [_, ..] = input.fill_buf().await? {
        let end = available.iter().position(|&byte| byte == b'\n');
        let length = end.map_or(available.len(), |at| at + 1);
        line.get_or_insert_with(Incoming::default).push(&available[..length]);
        input.consume(length);
        if end.is_some() {
            break;
        }
    }
    Ok(line)
}

/// Clients from before MCP 2026-07-28 do not subscribe, and are told unasked.
async fn announce_reloads(server: &Server, client: Peer<RoleServer>) -> std::convert::Infallible {
    let mut reloads = server.offer.subscribe();
    let has_session = client.peer_info().is_some_and(|info| info.protocol_version.has_initialize());
    while has_session && reloads.changed().await.is_ok() {
        // This fails only if the client has gone, and then serving ends too.
        let _ = client.notify_tool_list_changed().await;
    }
    std::future::pending().await
}

impl<T: Transport<RoleServer>> Draining<T> {
    /// Nothing at the end of the input, or at a stop.
    async fn next_message(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let refusal = tokio::select! {
                biased;
                Some(refusal) = self.refusals.recv() => refusal,
                () = self.stopping.cancelled() => return None,
                message = self.transport.receive() => match message {
                    None => self.refusals.try_recv().ok()?,
                    message => return message,
                },
            };
            let sending = self.transport.send(refusal);
            self.calls.spawn(async { drop(sending.await) });
        }
    }
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Draining<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.transport.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if let Some(mut message) = self.next_message().await {
            if let ClientJsonRpcMessage::Request(request) = &mut message {
                // The token lives in the request's context, and so for as long as its handler runs.
                request.request.extensions_mut().insert(self.calls.token());
            }
            return Some(message);
        }
        self.stopping.cancel();
        self.calls.close();
        self.calls.wait().await;
        None
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.transport.close()
    }
}
