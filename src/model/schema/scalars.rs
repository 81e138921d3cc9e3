//! Makes a text or a number that keeps to a format, bounds and a pattern.

use serde_json::Number;

use super::pattern;
use crate::model::ir::{Limits, Schema};

const MAX_LENGTH: usize = 4096;
pub(super) const BYTES: &str = "aGVsbG8=";

pub(super) fn text(schema: &Schema, name: &str, variant: usize) -> String {
    let limits = schema.limits();
    let least = (limits.min_length.unwrap_or(0) as usize).min(MAX_LENGTH);
    let most = limits.max_length.map_or(MAX_LENGTH, |most| most as usize);
    let suffix = if variant == 0 { String::new() } else { variant.to_string() };
    let plain = match (by_format(&schema.format), by_name(name)) {
        (Some(formatted), _) => formatted.to_owned(),
        (None, named) => {
            format!("{:x<least$}", format!("{named}{suffix}")).chars().take(most).collect()
        }
    };
    let Some(pattern) =
        limits.pattern.as_ref().filter(|pattern| !pattern::matches(pattern, &plain))
    else {
        return format!("{plain:x<least$}").chars().take(most).collect();
    };
    pattern::sample(pattern, least.max(1) + variant)
        .map_or(plain, |sample| format!("{sample:a<least$}"))
}

fn by_format(format: &str) -> Option<&'static str> {
    Some(match format {
        "date-time" | "google-datetime" => "2025-01-31T09:30:00Z",
        "date" => "2025-01-31",
        "time" => "09:30:00Z",
        "duration" => "PT1H",
        "email" | "idn-email" => "user@example.com",
        "uri" | "url" | "iri" | "uri-reference" => "https://example.com",
        "hostname" | "idn-hostname" => "example.com",
        "ipv4" => "192.0.2.1",
        "ipv6" => "2001:db8::1",
        "uuid" | "guid" => "3f2b8c1e-5a47-4d09-9b6e-7c1d2e3f4a5b",
        "binary" | "byte" | "base64" | "base64url" => BYTES,
        "int32" | "int64" | "uint32" | "uint64" | "decimal" => "1",
        _ => return None,
    })
}

fn by_name(name: &str) -> &'static str {
    let name = crate::support::text::snake_case(name);
    match name.rsplit('_').next().unwrap_or_default().trim_end_matches(char::is_numeric) {
        "email" => "user@example.com",
        "url" | "uri" => "https://example.com",
        "domain" | "hostname" => "example.com",
        "currency" => "usd",
        "country" => "US",
        "id" => "123",
        _ => "example",
    }
}

pub(super) fn number(limits: &Limits, is_whole: bool, variant: usize) -> Option<Number> {
    let read = |bound: &Option<Number>| bound.as_ref().and_then(Number::as_f64);
    let (low, high) = (
        read(&limits.minimum).or(read(&limits.exclusive_minimum)),
        read(&limits.maximum).or(read(&limits.exclusive_maximum)),
    );
    let step = read(&limits.multiple_of).filter(|step| (1.0 / step).fract() != 0.0).unwrap_or(1.0);
    let in_range = |n: &f64| {
        read(&limits.minimum).is_none_or(|bound| *n >= bound)
            && read(&limits.exclusive_minimum).is_none_or(|bound| *n > bound)
            && read(&limits.maximum).is_none_or(|bound| *n <= bound)
            && read(&limits.exclusive_maximum).is_none_or(|bound| *n < bound)
    };
    let near_low = low.into_iter().flat_map(|low| {
        [0.0, 1.0].map(|more| ((low / step).ceil() + more + variant as f64) * step)
    });
    let near_high = high
        .into_iter()
        .flat_map(|high| [0.0, 1.0].map(|less| ((high / step).floor() - less) * step));
    let between = low.zip(high).map(|(low, high)| low.midpoint(high)).filter(|_| !is_whole);
    let found = [step * (1 + variant) as f64]
        .into_iter()
        .chain(near_low)
        .chain(near_high)
        .chain(between)
        .find(in_range)?;
    if found.fract() == 0.0 && found.abs() < i64::MAX as f64 {
        Some((found as i64).into())
    } else {
        Number::from_f64(found)
    }
}
