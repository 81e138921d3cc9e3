//! How far a call has come, for a caller who listens.

use std::fmt::Display;

use tokio::sync::watch;

/// Where a call says what it is doing. Only the latest message is kept.
#[derive(Clone, Default)]
pub(crate) struct Progress(Option<watch::Sender<String>>);

impl Progress {
    /// One that is listened to.
    #[cfg(feature = "server")]
    pub(crate) fn channel() -> (Self, watch::Receiver<String>) {
        let (sender, receiver) = watch::channel(String::new());
        (Self(Some(sender)), receiver)
    }

    /// It never waits, and writes nothing if nobody listens. The message is not masked.
    pub(crate) fn report(&self, message: impl Display) {
        if let Some(sender) = &self.0 {
            sender.send_replace(message.to_string());
        }
    }
}

/// Who listens makes no call another.
impl PartialEq for Progress {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
