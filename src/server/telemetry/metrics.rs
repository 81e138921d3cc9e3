//! `--metrics`: counts for Prometheus. No label holds a caller, or text that a caller chose.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::model::Error;
use crate::runtime::record::{Answerer, Observer, Outcome, Record};

const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels<const N: usize> = [(&'static str, String); N];

pub(super) struct Metrics {
    calls: Family<Labels<2>, Counter>,
    /// By service, since a histogram for each of thousands of tools is too many series.
    durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
    retries: Family<Labels<1>, Counter>,
    scripts: Family<Labels<1>, Counter>,
}

impl Default for Metrics {
    fn default() -> Self {
        let (calls, retries, scripts) = Default::default();
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(0.005, 2.0, 14));
        Self { calls, durations: Family::new_with_constructor(histogram), retries, scripts }
    }
}

impl Metrics {
    /// Serves until the handle is dropped.
    pub(super) async fn serve(&self, address: SocketAddr) -> Result<AbortOnDropHandle<()>, Error> {
        let mut registry = Registry::with_prefix("mcpgen");
        registry.register("calls", "Calls of tools", self.calls.clone());
        let durations = self.durations.clone();
        registry.register_with_unit(
            "call_duration",
            "How long calls took",
            Unit::Seconds,
            durations,
        );
        registry.register("retries", "Requests that were sent again", self.retries.clone());
        registry.register("scripts", "Scripts that were run", self.scripts.clone());
        let registry = Arc::new(registry);
        let scrape = move || {
            let mut text = String::new();
            // Writing to a string cannot fail.
            let _ = encode(&mut text, &registry);
            std::future::ready(([(CONTENT_TYPE, MEDIA_TYPE)], text))
        };
        let failed = |error| Error::Failed(format!("cannot serve metrics on {address}: {error}"));
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        let url = format!("http://{}/metrics", listener.local_addr().map_err(failed)?);
        tracing::info!(url, "offering metrics");
        let router = Router::new().route("/metrics", get(scrape));
        Ok(AbortOnDropHandle::new(tokio::spawn(async { _ = axum::serve(listener, router).await })))
    }
}

impl Observer for Metrics {
    fn call(&self, record: &Record, outcome: Outcome) {
        let named = ("outcome", outcome.name().to_owned());
        if record.answerer == Answerer::Script {
            self.scripts.get_or_create(&[named]).inc();
            return;
        }
        self.calls.get_or_create(&[("tool", record.tool.clone()), named]).inc();
        if outcome != Outcome::Refused {
            let service = [("service", record.service.clone())];
            let seconds = record.started.elapsed().unwrap_or_default().as_secs_f64();
            self.durations.get_or_create(&service).observe(seconds);
            self.retries.get_or_create(&service).inc_by(record.facts().retries);
        }
    }
}
