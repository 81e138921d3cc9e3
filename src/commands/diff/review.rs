//! Changes that break no call, and that a person must see before they reach an agent.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Finding, Kind, Tool};
use crate::model::ir::{Map, Operation};

/// How much of a text is shown on each side of the part that changed.
const CONTEXT: usize = 60;

pub(super) fn compare(old: Tool<'_>, new: Tool<'_>) -> Vec<Finding> {
    let of = |kind| move |message| Finding::for_review(kind, message);
    let mut findings: Vec<_> =
        changes(&places(old), &places(new)).map(of(Kind::Destination)).collect();
    findings.extend(changes(&fixed(old.1), &fixed(new.1)).map(of(Kind::Sent)));
    findings.extend(loosened(old.1, new.1).into_iter().map(of(Kind::Loosened)));
    findings.extend(descriptions(old, new).into_iter().map(of(Kind::Description)));
    findings.extend(tightened(old.1, new.1));
    if let Some(workflow) = new.1.workflow().filter(|_| old.1.workflow() != new.1.workflow()) {
        let tools: Vec<_> = workflow.steps.iter().map(|step| format!("`{}`", step.tool)).collect();
        let message = format!("its steps changed, and call {}", tools.join(", "));
        findings.push(Finding::for_review(Kind::Behaviour, message));
    }
    findings
}

/// Where a call and its secrets go, by what each place is.
fn places((service, tool): Tool<'_>) -> Map<String> {
    let own = tool.server.as_ref().filter(|_| service.base_url.is_none());
    let url = own.map(|server| server.url_with(|_| None)).or_else(|| service.default_base_url());
    let mut places = Map::from_iter(url.map(|url| ("the base URL".to_owned(), url)));
    places
        .extend(service.upstream.as_ref().map(|it| ("the MCP server".to_owned(), it.to_string())));
    for name in tool.security.iter().flat_map(Map::keys) {
        add_urls(&mut places, name, &json!(service.security_schemes.get(name)));
    }
    add_urls(&mut places, "oauth", &json!(service.oauth));
    if !service.only_origins.is_unset() {
        places.insert("`only_origins`".into(), json!(service.only_origins).to_string());
    }
    let header =
        |(name, value): (&String, &String)| (format!("the header `{name}`"), value.clone());
    places.extend(service.headers.iter().map(header));
    places
}

/// Adds each URL in the settings of a way to sign in, such as its `token_url`.
fn add_urls(places: &mut Map<String>, path: &str, settings: &Value) {
    match settings {
        Value::String(url) if path.ends_with("_url") || path.ends_with(".issuer") => {
            places.insert(format!("`{path}`"), url.clone());
        }
        Value::Object(members) => {
            members.iter().for_each(|(key, it)| add_urls(places, &format!("{path}.{key}"), it));
        }
        Value::Array(items) => {
            items
                .iter()
                .zip(0..)
                .for_each(|(it, at)| add_urls(places, &format!("{path}.{at}"), it));
        }
        _ => {}
    }
}

/// The values that the config sends.
fn fixed(tool: &Operation) -> Map<String> {
    let pins = tool.pinned.iter().map(|pin| ("pin", &pin.argument.key, &pin.value));
    let defaults = tool.curation.defaults.iter().map(|(key, value)| ("default", key, value));
    let all = pins.chain(defaults);
    all.map(|(what, key, value)| (format!("the {what} for `{key}`"), value.to_string())).collect()
}

fn changes<'a>(old: &'a Map<String>, new: &'a Map<String>) -> impl Iterator<Item = String> {
    let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    names.into_iter().filter_map(|name| match (old.get(name), new.get(name)) {
        (Some(old), Some(new)) if old != new => Some(format!("{name} is `{new}`, and was `{old}`")),
        (Some(old), None) => Some(format!("{name} is gone, and was `{old}`")),
        (None, Some(new)) => Some(format!("{name} is new: `{new}`")),
        _ => None,
    })
}

fn lacking<'a>(these: &'a [String], others: &'a [String]) -> impl Iterator<Item = &'a String> {
    these.iter().filter(|name| !others.contains(name))
}

fn loosened(old: &Operation, new: &Operation) -> Vec<String> {
    let (before, after) = (&old.curation, &new.curation);
    let mut found = Vec::new();
    found.extend(
        lacking(&before.redact, &after.redact).map(|it| format!("`{it}` is no longer redacted")),
    );
    found
        .extend(lacking(&before.hide, &after.hide).map(|it| format!("`{it}` is no longer hidden")));
    let passing =
        lacking(&after.unredacted, &before.unredacted).filter(|_| !before.redact.is_empty());
    found.extend(passing.map(|it| format!("replies of the type `{it}` pass unredacted")));
    let flags = [
        (before.confirm && !after.confirm, "no longer asks the user, as `confirm` had it do"),
        (new.hints.read_only && !old.hints.read_only, "now counts as read-only"),
    ];
    found.extend(flags.iter().filter(|(holds, _)| *holds).map(|(_, words)| (*words).to_owned()));
    found
}

fn tightened(old: &Operation, new: &Operation) -> Vec<Finding> {
    let (before, after) = (&old.curation, &new.curation);
    let redacted =
        lacking(&after.redact, &before.redact).map(|it| format!("`{it}` is now redacted"));
    let selects = (before.select != after.select).then(|| match &after.select {
        Some(select) => format!("is trimmed by `{select}`"),
        None => "is no longer trimmed".to_owned(),
    });
    let replies = redacted.chain(selects).map(|message| Finding::harmless(Kind::Reply, message));
    // A client that cannot ask can no longer call it.
    let asks = || Finding::breaking(Kind::Behaviour, "now asks the user before each call".into());
    replies.chain((after.confirm && !before.confirm).then(asks)).collect()
}

/// A model acts on what these say.
fn descriptions((old_service, old): Tool<'_>, (new_service, new): Tool<'_>) -> Vec<String> {
    let mut found =
        Vec::from_iter(rewording("the description", &old.description, &new.description));
    if !new.description.starts_with(&new.title) || found.is_empty() {
        found.extend(rewording("the title", &old.title, &new.title));
    }
    for after in &new.arguments {
        let Some(before) = old.argument(&after.key) else { continue };
        let before = old_service.schemas.resolve(&before.schema).description;
        let words = new_service.schemas.resolve(&after.schema).description;
        found.extend(rewording(&format!("`{}`", after.key), before, words));
    }
    found
}

/// All that changed, and a little of what is around it.
fn rewording(what: &str, old: &str, new: &str) -> Option<String> {
    if old == new {
        return None;
    }
    let head = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let (old_end, new_end) =
        (old.as_bytes()[head..].iter().rev(), new.as_bytes()[head..].iter().rev());
    let tail = old_end.zip(new_end).take_while(|(a, b)| a == b).count();
    let excerpt = |text: &str| {
        let start = text.floor_char_boundary(head.saturating_sub(CONTEXT));
        let end = text.ceil_char_boundary(text.len() - tail.saturating_sub(CONTEXT));
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        let words = text[start..end].split_whitespace().collect::<Vec<_>>().join(" ");
        format!("\"{}{words}{}\"", dots(start > 0), dots(end < text.len()))
    };
    Some(format!("{what} says {}, and said {}", excerpt(new), excerpt(old)))
}
