//! Reads OpenTelemetry's standard variables. As its SDKs do, it warns of a wrong one and goes on.

use std::time::Duration;

use axum::http::HeaderMap;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::model::ir::Map;
use crate::runtime::record::Sampler;

pub(super) struct Settings {
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) timeout: Duration,
    pub(super) interval: Duration,
    pub(super) resource: Map<String>,
    pub(super) sampler: Sampler,
}

impl Settings {
    /// Nothing unless an endpoint or the exporter is named.
    pub(super) fn of_environment() -> Option<Self> {
        let exporter = variable("TRACES_EXPORTER");
        let is_off = variable("SDK_DISABLED").is_some_and(|it| it.eq_ignore_ascii_case("true"))
            || exporter.as_ref().is_some_and(|names| !names.contains("otlp"));
        let base =
            variable("EXPORTER_OTLP_ENDPOINT").or(exporter.map(|_| "http://localhost:4318".into()));
        let below = || Some(format!("{}/v1/traces", base?.trim_end_matches('/')));
        let url = variable("EXPORTER_OTLP_TRACES_ENDPOINT").or_else(below).filter(|_| !is_off)?;
        let is_http = of_exporter("PROTOCOL").is_none_or(|name| name.starts_with("http/"));
        let Some(url) = Url::parse(&url).ok().filter(|url| is_http && url.has_host()) else {
            tracing::warn!("no spans are sent: OTEL_* must name an http(s) URL and http/protobuf");
            return None;
        };
        let header = |(name, value): (String, String)| name.parse().ok().zip(value.parse().ok());
        let mut resource = pairs(variable("RESOURCE_ATTRIBUTES"));
        resource.extend(variable("SERVICE_NAME").map(|name| ("service.name".into(), name)));
        resource.entry("service.name".into()).or_insert("mcpgen".into());
        Some(Self {
            url,
            headers: pairs(of_exporter("HEADERS")).into_iter().filter_map(header).collect(),
            timeout: milliseconds(of_exporter("TIMEOUT"), 10_000),
            interval: milliseconds(variable("BSP_SCHEDULE_DELAY"), 5000),
            resource,
            sampler: sampler(),
        })
    }
}

fn sampler() -> Sampler {
    let name = variable("TRACES_SAMPLER").unwrap_or("parentbased_always_on".into());
    let share = match name.trim_start_matches("parentbased_") {
        "always_off" => 0.0,
        "traceidratio" => {
            variable("TRACES_SAMPLER_ARG").and_then(|it| it.parse().ok()).unwrap_or(1.0)
        }
        _ => 1.0,
    };
    Sampler { share, follows_parent: name.starts_with("parentbased_") }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(format!("OTEL_{name}")).ok().filter(|value| !value.is_empty())
}

fn of_exporter(name: &str) -> Option<String> {
    let of = |signal: &str| variable(&format!("EXPORTER_OTLP_{signal}{name}"));
    of("TRACES_").or_else(|| of(""))
}

fn milliseconds(text: Option<String>, default: u32) -> Duration {
    let given = text.and_then(|text| text.parse().ok()).filter(|count| *count > 0);
    Duration::from_millis(given.unwrap_or(default).into())
}

/// `a=1,b=2`, with percent escapes.
fn pairs(text: Option<String>) -> Map<String> {
    let decode = |part: &str| percent_decode_str(part.trim()).decode_utf8_lossy().into_owned();
    let pairs = text.iter().flat_map(|text| text.split(',')).filter_map(|it| it.split_once('='));
    pairs.map(|(name, value)| (decode(name), decode(value))).collect()
}
