//! Tells a client how far its call has come.

use std::convert::Infallible;
use std::time::Duration;

use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::{Peer, RoleServer};
use tokio::sync::watch;

/// The least time between two notifications.
const PAUSE: Duration = Duration::from_millis(200);
/// After this the last message is sent again, since clients give up on a call that is silent.
const HEARTBEAT: Duration = Duration::from_secs(10);

/// Sends the messages of a call as notifications, if its request asked for them.
pub(super) async fn notify(
    mut messages: watch::Receiver<String>,
    client: Peer<RoleServer>,
    token: Option<ProgressToken>,
) -> Infallible {
    if let Some(token) = token {
        for count in 1_u32.. {
            if let Ok(Err(_)) = tokio::time::timeout(HEARTBEAT, messages.changed()).await {
                break;
            }
            let mut notification = ProgressNotificationParam::new(token.clone(), count.into());
            notification.message =
                Some(messages.borrow_and_update().clone()).filter(|message| !message.is_empty());
            // This fails only if the client has gone, and then the call is cancelled too.
            let _ = client.notify_progress(notification).await;
            tokio::time::sleep(PAUSE).await;
        }
    }
    std::future::pending().await
}
