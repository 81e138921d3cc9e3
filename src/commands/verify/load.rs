//! Measures one read-only tool under load.

use std::collections::BTreeMap;
use std::time::Instant;

use futures::StreamExt;
use serde::Serialize;

use super::Verifier;
use super::judge::milliseconds;
use crate::model::Error;

/// What many calls of one tool came to.
#[derive(Debug, Serialize)]
pub(crate) struct Load {
    pub(super) tool: String,
    pub(super) requests: usize,
    pub(super) concurrency: usize,
    pub(super) seconds: f64,
    pub(super) requests_per_second: f64,
    /// The calls that got no 2xx.
    pub(super) errors: usize,
    pub(super) error_rate: f64,
    /// How many calls ended in each status, or in `no reply`.
    pub(super) statuses: BTreeMap<String, usize>,
    /// In milliseconds, by percentile.
    pub(super) latency: crate::model::ir::Map<f64>,
}

impl Load {
    pub(crate) fn passed(&self) -> bool {
        self.errors == 0 && self.requests > 0
    }
}

impl Verifier<'_> {
    /// Makes `requests` calls of a tool, `concurrency` at a time, with the ids that a read would use.
    pub(crate) async fn load(
        mut self,
        name: &str,
        requests: usize,
        concurrency: usize,
    ) -> Result<Load, Error> {
        let Some((_, operation)) = self.compiled.tool(name) else {
            return Err(Error::Usage(self.api.0.unknown_tool(name).message));
        };
        if !operation.hints.read_only {
            return Err(Error::Usage(format!(
                "--load takes a read-only tool, and {name} is {}",
                operation.route()
            )));
        }
        let tool = self.tools[operation.name.as_str()];
        let choices = self.choices(tool, 0).await;
        let choices = choices.map_err(|why| Error::Failed(format!("cannot call {name}: {why}")))?;
        let arguments = choices.into_iter().next().unwrap_or_default();

        let start = Instant::now();
        let calls = futures::stream::iter(0..requests).take_until(self.stop.cancelled());
        let timed = calls.map(|_| self.api.time(tool, &arguments)).buffer_unordered(concurrency);
        let mut timed: Vec<_> = timed.collect().await;
        let seconds = start.elapsed().as_secs_f64();

        timed.sort();
        let mut statuses = BTreeMap::new();
        for (_, status) in &timed {
            *statuses
                .entry(status.map_or("no reply".into(), |status| status.to_string()))
                .or_default() += 1;
        }
        let requests = timed.len();
        let errors = timed.iter().filter(|(_, status)| !matches!(status, Some(200..300))).count();
        let percentile = |(name, rank): (&str, usize)| {
            let (elapsed, _) = timed.get((requests * rank).div_ceil(100).checked_sub(1)?)?;
            Some((name.to_owned(), milliseconds(*elapsed)))
        };
        let ranks = [("p50", 50), ("p90", 90), ("p95", 95), ("p99", 99), ("max", 100)];
        Ok(Load {
            tool: operation.name.clone(),
            requests,
            concurrency,
            seconds,
            requests_per_second: requests as f64 / seconds,
            errors,
            error_rate: errors as f64 / requests.max(1) as f64,
            statuses,
            latency: ranks.into_iter().filter_map(percentile).collect(),
        })
    }
}
