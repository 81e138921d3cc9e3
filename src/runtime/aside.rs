//! Keeps heavy work on a reply off the threads that answer requests.

use std::sync::LazyLock;

use tokio::sync::Semaphore;

use super::Target;

/// Work on fewer bytes than this is done in place, which is cheaper than handing it over.
const LIGHT_BYTES: usize = 64 << 10;

/// More at once would end no sooner, and each takes a few times its reply's size.
static TURNS: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from)));

/// Does work on a reply of this many bytes.
pub(super) async fn aside<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    if bytes < LIGHT_BYTES {
        return work();
    }
    let turn = TURNS.acquire().await;
    // The work goes on if its call is cancelled, and so it keeps its turn.
    let outcome = tokio::task::spawn_blocking(move || (work(), drop(turn)).0).await;
    outcome.unwrap_or_else(|why| std::panic::resume_unwind(why.into_panic()))
}

impl Target<'_> {
    /// As [`aside`], for work that needs the target.
    pub(super) async fn aside<T: Send + 'static>(
        self,
        bytes: usize,
        work: impl FnOnce(Target<'_>) -> T + Send + 'static,
    ) -> T {
        let mut services = self.runtime.compiled().services().iter();
        let position = || services.position(|service| std::ptr::eq(service, self.service));
        let Some(at) = (bytes >= LIGHT_BYTES).then(position).flatten() else { return work(self) };
        let (runtime, operation) = (self.runtime.clone(), self.operation.clone());
        aside(bytes, move || work(runtime.target_at(at, &operation))).await
    }
}
