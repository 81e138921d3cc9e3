//! What a server tells its operators' tools: metrics, and spans.

#[cfg(feature = "team")]
mod metrics;
mod protobuf;
mod settings;
mod spans;

use std::sync::Arc;

use self::spans::Spans;
use crate::model::Error;
use crate::runtime::Builder;

/// What has to run beside a server, or after it.
#[derive(Default)]
pub(super) struct Telemetry {
    #[cfg(feature = "team")]
    metrics: Option<(Arc<metrics::Metrics>, std::net::SocketAddr)>,
    spans: Option<Arc<Spans>>,
}

impl Telemetry {
    /// `metrics` is where they are served. Spans are sent if the environment asks for them.
    pub(super) fn new(metrics: Option<std::net::SocketAddr>) -> Result<Self, Error> {
        if cfg!(not(feature = "team")) && metrics.is_some() {
            return Err(Error::Usage("--metrics needs mcpgen's feature `team`".into()));
        }
        Ok(Self {
            #[cfg(feature = "team")]
            metrics: metrics.map(|address| (Arc::default(), address)),
            spans: settings::Settings::of_environment().map(Spans::new),
        })
    }

    pub(super) fn observe(&self, mut builder: Builder) -> Builder {
        #[cfg(feature = "team")]
        if let Some((metrics, _)) = &self.metrics {
            builder = builder.observer(metrics.clone());
        }
        if let Some(spans) = &self.spans {
            builder = builder.observer(spans.clone()).sampler(spans.settings.sampler);
        }
        builder
    }

    /// Runs beside `serving`, and then sends the spans that are left.
    pub(super) async fn beside(
        &self,
        serving: impl Future<Output = Result<(), Error>>,
    ) -> Result<(), Error> {
        #[cfg(feature = "team")]
        let _metrics = match &self.metrics {
            Some((metrics, address)) => Some(metrics.serve(*address).await?),
            None => None,
        };
        let Some(spans) = &self.spans else { return serving.await };
        let outcome = tokio::select! {
            outcome = serving => outcome,
            never = spans.keep_sending() => match never {},
        };
        spans.send().await;
        outcome
    }
}
