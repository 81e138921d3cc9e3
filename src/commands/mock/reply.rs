//! Makes replies that keep to their schema, from the spec's examples and from what is remembered.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::routes::Route;
use crate::commands::ids;
use crate::model::ir::{Schema, SchemaId, Schemas};
use crate::model::schema::{self, Direction};
use crate::support::media::MediaKind;

const MAX_DEPTH: usize = 32;

/// A schema, and a value of it that stands in for whatever the mock was not told.
pub(super) struct Pattern<'a> {
    schemas: &'a Schemas,
    schema: Option<&'a Schema>,
    pub(super) example: Value,
}

impl<'a> Pattern<'a> {
    /// The pattern of an operation's success.
    pub(super) fn of_reply(route: &Route<'a>) -> Self {
        let success = route.operation.success();
        let schema = success.and_then(|success| success.schema.as_deref());
        Self::new(
            &route.service.schemas,
            schema,
            success.and_then(|success| success.example.as_deref()),
        )
    }

    /// The spec's example is used only if it is right.
    pub(super) fn new(
        schemas: &'a Schemas,
        schema: Option<&'a Schema>,
        given: Option<&Value>,
    ) -> Self {
        let given =
            given.filter(|given| schema.is_none_or(|schema| passes(schemas, schema, given)));
        let made = || Some(schema::example(schemas, schema?, "", Direction::Reply));
        Self { schemas, schema, example: given.cloned().or_else(made).unwrap_or_default() }
    }

    /// Names the kind of thing, by its wrapper or by its shared schema.
    pub(super) fn kind(&self) -> Option<String> {
        let shared = || self.schemas.resolve(self.schema?).id.map(SchemaId::as_str);
        ids::wrapper(&self.example)
            .filter(|key| !["data", "result"].contains(key))
            .or_else(shared)
            .map(String::from)
    }

    /// The example with as much of `facts` in it as the schema allows.
    pub(super) fn fill(&self, facts: &Value) -> Value {
        let anything = Schema::default();
        let schema = self.schema.unwrap_or(&anything);
        blend(self.schemas, schema, Some(&self.example), facts, MAX_DEPTH)
            .unwrap_or_else(|| self.example.clone())
    }

    /// As [`fill`](Self::fill), for facts about the thing in a reply that may wrap it.
    pub(super) fn fill_thing(&self, facts: &Value) -> Value {
        match ids::wrapper(&self.example) {
            Some(key) => self.fill(&Value::from_iter([(key, facts.clone())])),
            None if self.example.is_object() => self.fill(facts),
            None => self.example.clone(),
        }
    }
}

fn passes(schemas: &Schemas, schema: &Schema, value: &Value) -> bool {
    schema::validate(schemas, schema, value, Direction::Reply).is_empty()
}

/// `facts` laid over `base`, less each part that breaks the schema, which `base` then keeps.
fn blend(
    schemas: &Schemas,
    schema: &Schema,
    base: Option<&Value>,
    facts: &Value,
    depth: usize,
) -> Option<Value> {
    let depth = depth.checked_sub(1)?;
    let resolved = schemas.resolve(schema);
    let blended = match facts {
        Value::Object(_) if resolved.properties.is_empty() && !resolved.any_of.is_empty() => {
            let fits = |branch: &&Schema| {
                schema::validate(schemas, branch, facts, Direction::Request).is_empty()
            };
            let has_base =
                |branch: &&Schema| base.is_some_and(|base| passes(schemas, branch, base));
            let branch = resolved
                .any_of
                .iter()
                .find(fits)
                .or_else(|| resolved.any_of.iter().find(has_base))?;
            blend(schemas, branch, base.filter(|_| has_base(&branch)), facts, depth)?
        }
        Value::Object(facts) => {
            let made = || schema::example(schemas, schema, "", Direction::Reply);
            let base = base.filter(|base| base.is_object()).cloned().unwrap_or_else(made);
            let mut fields =
                if let Value::Object(fields) = base { fields } else { Default::default() };
            for (key, fact) in facts {
                let value = match resolved.properties.get(key) {
                    Some(field) if schemas.resolve(field).write_only => None,
                    Some(field) => blend(schemas, field, fields.get(key), fact, depth),
                    None => (resolved.properties.is_empty() || fields.contains_key(key))
                        .then(|| fact.clone()),
                };
                fields.extend(value.map(|value| (key.clone(), value)));
            }
            fields.into()
        }
        Value::Array(items) if !passes(schemas, schema, facts) => {
            let item = |fact| {
                blend(
                    schemas,
                    resolved.items.as_ref()?,
                    base.and_then(|base| base.get(0)),
                    fact,
                    depth,
                )
            };
            items.iter().map(item).collect::<Option<_>>()?
        }
        other => other.clone(),
    };
    passes(schemas, schema, &blended).then_some(blended)
}

/// The operation's success, with `body` written in its media type.
pub(super) fn respond(route: &Route, body: &Value) -> Response {
    let success = route.operation.success();
    let status = success.and_then(|success| success.status.parse().ok()).unwrap_or(StatusCode::OK);
    let media_type = success.and_then(|success| success.media_types.first());
    let Some(media_type) = media_type.filter(|_| status != StatusCode::NO_CONTENT) else {
        return status.into_response();
    };
    let media_type = match media_type.as_str() {
        "*/*" | "application/*" | "application/*+json" => "application/json",
        "text/*" => "text/plain",
        concrete => concrete,
    };
    let is_described = success.is_some_and(|success| success.schema.is_some());
    let text = match (MediaKind::of(media_type), body) {
        (MediaKind::Json, Value::Null) if !is_described => "{}".into(),
        (MediaKind::Json, _) => body.to_string(),
        (_, Value::Null) => String::new(),
        _ => ids::text(body),
    };
    (status, [(header::CONTENT_TYPE, media_type)], text).into_response()
}
