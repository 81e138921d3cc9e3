//! Serves one client on stdin and stdout.

use rmcp::model::{ClientJsonRpcMessage, GetExtensions, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::{Transport, stdio_pipes};
use rmcp::{Peer, RoleServer, ServiceExt};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::{Handler, Server};
use crate::model::Error;

/// Holds back the end of the input until every call is answered, since rmcp waits only seconds.
struct Draining<T> {
    transport: T,
    calls: TaskTracker,
    stopping: CancellationToken,
}

pub(super) async fn serve(server: &Server) -> Result<(), Error> {
    let (input, output) = stdio_pipes();
    let transport = Draining {
        transport: AsyncRwTransport::new_server(input, output),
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

impl<T: Transport<RoleServer>> Transport<RoleServer> for Draining<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.transport.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if let Some(Some(mut message)) =
            self.stopping.run_until_cancelled(self.transport.receive()).await
        {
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
