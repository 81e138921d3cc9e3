//! A server's tools as a service. They are lowered as the operations of a made-up OpenAPI document.

pub(crate) mod address;

use std::collections::BTreeSet;

use rmcp::model::Tool;
use serde_json::{Map, Value, json};

use crate::compile::Lowered;
use crate::compile::load::{self, Source};
use crate::compile::resolve::Spec;
use crate::model::Diagnostic;
use crate::model::ir::{Hints, Kind, Operation, Service};
use crate::model::ir::{Listing, Upstream};
use crate::model::{Config, Error};
use crate::support::text;

const TITLE_BYTES: usize = 80;

/// A server, with the name of its service.
pub(crate) struct Server {
    pub(crate) name: String,
    pub(crate) upstream: Upstream,
}

impl Server {
    pub(crate) fn new(name: &str, upstream: Upstream, config: &Config) -> Self {
        let upstream = Upstream { only_origins: config.only_origins.clone(), ..upstream };
        let name = crate::compile::assemble::usable_service_name(name);
        let upstream = Upstream { name: name.clone(), ..upstream };
        Self { upstream: address::withhold(upstream, &name), name }
    }

    /// The services of the config that have a `server`.
    pub(crate) fn all_in(config: &Config) -> Result<Vec<Self>, Error> {
        let mut servers = Vec::new();
        for (name, service) in &config.services {
            let Some(written) = &service.server else { continue };
            let refusal = |why| Error::Usage(format!("the server `{name}` of the config: {why}"));
            let mut upstream = address::parse(written).map_err(refusal)?;
            upstream.env.extend(service.env.clone());
            upstream.headers.clone_from(&service.headers);
            upstream.folder = std::path::absolute(config.folder().join(".")).ok();
            servers.push(Self::new(&text::snake_case(name), upstream, config));
        }
        Ok(servers)
    }
}

pub(crate) fn lower(server: Server, listing: Result<Listing, String>) -> Lowered {
    let mut diagnostics = Vec::new();
    let service = listing
        .map_err(|why| {
            let message = format!("the server `{}` gave no tools: {why}", server.name);
            Diagnostic::error("server-failed", message)
                .with_help(format!("check that `{}` works", server.upstream))
        })
        .and_then(|listing| service(&server, &listing, &mut diagnostics));
    let service = service.map_err(|fault| diagnostics.push(fault)).ok();
    Lowered { name: server.name, service, diagnostics }
}

fn service(
    server: &Server,
    listing: &Listing,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Service, Diagnostic> {
    let unreadable = |why: String| {
        Diagnostic::error("server-failed", format!("the server `{}`: {why}", server.name))
    };
    let source = Source::in_memory(&format!("{}.json", server.name), String::new(), &[]);
    let source = source.map_err(|why| unreadable(why.to_string()))?;
    let document = load::spec(&source, format!("{:#}", document(listing)), warnings)?
        .ok_or_else(|| unreadable("its list is empty".into()))?;
    let spec = Spec::resolve(document, &source.scope, warnings);
    let mut service = crate::compile::openapi::lower(
        &spec,
        &crate::compile::openapi::Options::default(),
        warnings,
    )?
    .service;
    for operation in &mut service.operations {
        let index = operation.path.trim_start_matches('/').parse::<usize>().ok();
        if let Some(tool) = index.and_then(|index| listing.tools.get(index)) {
            adopt(operation, tool, &server.name);
        }
    }
    Ok(Service {
        sources: vec![server.upstream.to_string()],
        upstream: Some(Upstream {
            read_only_tools: listing.read_only_tools(),
            listing_digest: Some(listing.digest()),
            ..server.upstream.clone()
        }),
        server: None,
        ..service
    })
}

/// Puts what the server says in the place of what was made up. The defaults of hints are MCP's.
fn adopt(operation: &mut Operation, tool: &Tool, group: &str) {
    let notes = tool.annotations.clone().unwrap_or_default();
    let read_only = notes.read_only_hint.unwrap_or(false);
    operation.hints = Hints {
        read_only,
        destructive: !read_only && notes.destructive_hint.unwrap_or(true),
        idempotent: read_only || notes.idempotent_hint.unwrap_or(false),
    };
    (operation.method, operation.path, operation.group) =
        (String::new(), String::new(), group.into());
    operation.kind = Kind::Mcp;
    let schema = &tool.input_schema;
    let is_open = schema.get("additionalProperties").is_some_and(|others| *others != false)
        || schema.contains_key("patternProperties");
    let declared =
        schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys);
    let inherited = operation.arguments.iter().map(|argument| &argument.name);
    operation.open_beyond = is_open
        .then(|| declared.chain(inherited).cloned().collect::<BTreeSet<_>>().into_iter().collect());
    operation.responses.retain(|reply| reply.schema.is_some());
}

fn document(listing: &Listing) -> Value {
    let (mut paths, mut schemas) = (Map::new(), Map::new());
    for (index, tool) in listing.tools.iter().enumerate().filter(|(_, tool)| is_for_models(tool)) {
        let mut content = |part: &str, schema: &Map<String, Value>| {
            let name = format!("{}_{part}", text::snake_case(&tool.name));
            let name = if schemas.contains_key(&name) { format!("{name}_{index}") } else { name };
            let (root, mut schema) =
                (format!("#/components/schemas/{name}"), Value::from(schema.clone()));
            rebase(&mut schema, &root);
            schemas.insert(name, schema);
            json!({"application/json": {"schema": {"$ref": root}}})
        };
        let description = tool
            .description
            .as_deref()
            .filter(|text| !text.trim().is_empty())
            .unwrap_or(&tool.name);
        let title = tool
            .title
            .as_deref()
            .or(tool.annotations.as_ref().and_then(|notes| notes.title.as_deref()));
        let title = title.unwrap_or_else(|| text::first_sentence(description.trim_start()));
        let mut operation = json!({
            "operationId": tool.name,
            "summary": text::shorten(title, TITLE_BYTES),
            "description": description,
            "responses": {"200": {"description": ""}},
        });
        if let Some(schema) = input_schema(tool) {
            let is_required = ["required", "$ref", "allOf", "anyOf", "oneOf"]
                .iter()
                .any(|key| schema.get(*key).is_some_and(|rule| *rule != json!([])));
            operation["requestBody"] =
                json!({"required": is_required, "content": content("input", &schema)});
        }
        if let Some(schema) = &tool.output_schema {
            operation["responses"]["200"]["content"] = content("output", schema);
        }
        paths.insert(format!("/{index}"), json!({"post": operation}));
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": listing.title, "version": listing.version, "description": listing.instructions},
        "servers": [{"url": "http://localhost"}],
        "paths": paths,
        "components": {"schemas": schemas},
    })
}

/// A server with MCP Apps may keep a tool for the buttons of its App.
fn is_for_models(tool: &Tool) -> bool {
    let readers = tool.meta.as_ref().and_then(|meta| meta.0.get("ui")?["visibility"].as_array());
    readers.is_none_or(|readers| readers.iter().any(|reader| reader == "model"))
}

/// None for a tool without arguments. Named ones stay at the top, even if others may join them.
fn input_schema(tool: &Tool) -> Option<Map<String, Value>> {
    let mut schema = (*tool.input_schema).clone();
    schema.entry("type").or_insert("object".into());
    let has_named =
        schema.get("properties").and_then(Value::as_object).is_some_and(|all| !all.is_empty());
    if has_named {
        schema.shift_remove("additionalProperties");
    }
    let is_map = schema
        .get("additionalProperties")
        .is_some_and(|others| *others != false && *others != json!({}));
    let is_composed = ["$ref", "allOf", "anyOf", "oneOf", "patternProperties"]
        .iter()
        .any(|key| schema.contains_key(*key));
    (has_named || is_map || is_composed).then_some(schema)
}

/// Points references at the schema's new place. Those to other documents are never followed.
fn rebase(value: &mut Value, root: &str) {
    match value {
        Value::Object(members) => {
            members.retain(|key, value| match (key.as_str(), value) {
                ("$id" | "$schema", Value::String(_)) => false,
                // In OpenAPI these keep a property out of a request or a reply. Here they are notes.
                ("readOnly" | "writeOnly", Value::Bool(_)) => false,
                ("$ref", Value::String(target)) => {
                    let pointer = target
                        .strip_prefix('#')
                        .filter(|rest| rest.is_empty() || rest.starts_with('/'));
                    pointer
                        .map(|pointer| format!("{root}{pointer}"))
                        .map(|moved| *target = moved)
                        .is_some()
                }
                _ => true,
            });
            members.values_mut().for_each(|member| rebase(member, root));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| rebase(item, root)),
        _ => {}
    }
}
