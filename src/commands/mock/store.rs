//! What the mock remembers, so that create, get, update, list and delete agree.
//!
//! A thing is known by its path. A collection is a path that has a route for one item under it.

use std::collections::{HashMap, HashSet};

use axum::http::{StatusCode, header};
use axum::response::Response;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::facts::{first_facts, merge, name_parents, numbered, sent_thing, set};
use super::reply::{Pattern, respond};
use super::request::Request;
use super::routes::Route;
use super::{Refusal, page};
use crate::commands::ids::{field_for, text};
use crate::model::ir::Schema;
use crate::present::reply_shape::ReplyShape;

#[derive(Default)]
pub(super) struct Store {
    /// How many items a list starts with.
    seeds: usize,
    things: Vec<Thing>,
    by_path: HashMap<String, usize>,
    /// The id and the index of each thing in a collection, oldest first.
    collections: HashMap<String, Vec<(String, usize)>>,
    /// The collections that have been given their first items.
    seeded: HashSet<String>,
    /// The collections in which something was created, and where an unknown id is not found.
    closed: HashSet<String>,
    serial: u64,
}

struct Thing {
    facts: Value,
    /// The kind of reply that created it, by which another route can know it.
    kind: Option<String>,
    is_deleted: bool,
}

impl Store {
    pub(super) fn new(seeds: usize) -> Self {
        Self { seeds, ..Self::default() }
    }

    pub(super) fn apply(&mut self, route: &Route, request: &Request) -> Result<Response, Refusal> {
        let sent = percent_decode_str(request.head.uri.path()).decode_utf8_lossy();
        let path = format!("{}{}", route.service.name, sent.trim_end_matches('/'));
        let not_found =
            || Refusal::new(StatusCode::NOT_FOUND, format!("there is nothing at {sent}"));
        if path.match_indices('/').any(|(end, _)| self.is_deleted(&path[..end])) {
            return Err(not_found());
        }
        let method = route.operation.method.as_str();
        let view = ReplyShape::of(&route.service.schemas, route.operation);
        if route.operation.hints.read_only
            && !self.is_deleted(&path)
            && let Some(ReplyShape { list: Some(keys), item }) = view
        {
            return Ok(self.list(route, request, &path, &keys, item));
        }

        let pattern = Pattern::of_reply(route);
        if method == "POST" && (route.own.is_none() || route.child.is_some()) {
            return self.create(route, request, &path, &pattern);
        }
        let may_create = matches!(method, "PUT" | "POST") || route.own.is_none();
        let at = self.find(route, request, &path, &pattern, may_create).ok_or_else(not_found)?;
        let thing = &mut self.things[at];
        match method {
            "DELETE" => thing.is_deleted = route.own.is_some(),
            "PUT" | "PATCH" | "POST" => merge(&mut thing.facts, sent_thing(request, &pattern)),
            _ => {}
        }
        Ok(respond(route, &pattern.fill_thing(&thing.facts)))
    }

    fn is_deleted(&self, path: &str) -> bool {
        self.by_path.get(path).is_some_and(|at| self.things[*at].is_deleted)
    }

    fn list(
        &mut self,
        route: &Route,
        request: &Request,
        path: &str,
        keys: &[&str],
        item: &Schema,
    ) -> Response {
        let schemas = &route.service.schemas;
        let reply = Pattern::of_reply(route).example;
        let examples = keys
            .iter()
            .fold(&reply, |inner, key| &inner[key])
            .as_array()
            .map_or(&[][..], Vec::as_slice);
        let pattern =
            |at: usize| Pattern::new(schemas, Some(item), examples.get(at % examples.len().max(1)));
        if self.seeded.insert(path.into()) {
            for at in 0..self.seeds {
                let mut facts = pattern(at).example;
                name_parents(&mut facts, route, request);
                if at >= examples.len().max(1) {
                    for name in ["/name", "/title"] {
                        if let Some(Value::String(name)) = facts.pointer_mut(name) {
                            *name += &format!("-{}", at + 1);
                        }
                    }
                }
                // The spec's own examples keep their ids, which its other examples may use.
                let given = if at < examples.len() { facts.clone() } else { Value::Null };
                let id = self
                    .free_id(route, path, &mut facts, &given)
                    .or_else(|| self.free_id(route, path, &mut facts, &Value::Null));
                if let Some(id) = id {
                    self.insert(path, &id, Thing { facts, kind: None, is_deleted: false });
                }
            }
        }
        let members = self.collections.get(path).into_iter().flatten();
        let things = members.map(|(id, at)| (id.as_str(), &self.things[*at]));
        let items: Vec<_> = things
            .filter(|(_, thing)| !thing.is_deleted)
            .map(|(id, thing)| (id, &thing.facts))
            .collect();
        page::respond_with(route, request, keys, &items, &pattern(0))
    }

    fn create(
        &mut self,
        route: &Route,
        request: &Request,
        path: &str,
        pattern: &Pattern,
    ) -> Result<Response, Refusal> {
        let given = sent_thing(request, pattern);
        let mut facts = first_facts(route, request, pattern);
        // A request may call `username` what the reply calls `login`.
        let field_in = |thing: &Value| field_for(&route.service.schemas, route.child?, thing);
        let (shown, sent) = (field_in(&facts), field_in(given));
        merge(&mut facts, given);
        if let (Some(shown), Some(sent)) = (shown, sent)
            && field_in(&facts).as_ref() == Some(&sent)
        {
            set(&mut facts, &shown, given.pointer(&sent).unwrap_or(given));
        }
        let id = self.free_id(route, path, &mut facts, given);
        let id = id
            .ok_or_else(|| Refusal::new(StatusCode::CONFLICT, "one with this name or id exists"))?;
        let mut response = respond(route, &pattern.fill_thing(&facts));
        self.insert(path, &id, Thing { facts, kind: pattern.kind(), is_deleted: false });
        self.closed.insert(path.into());
        let location = format!(
            "{}/{}",
            request.head.uri.path().trim_end_matches('/'),
            utf8_percent_encode(&id, SEGMENT)
        );
        if let (Some(_), Ok(location)) = (route.child, location.parse()) {
            response.headers_mut().insert(header::LOCATION, location);
        }
        Ok(response)
    }

    /// The thing at a path. One that was never heard of is made up, unless its collection is closed.
    fn find(
        &mut self,
        route: &Route,
        request: &Request,
        path: &str,
        pattern: &Pattern,
        may_create: bool,
    ) -> Option<usize> {
        let (collection, id) = path.rsplit_once('/').unwrap_or(("", path));
        let known =
            self.by_path.get(path).copied().or_else(|| self.created_elsewhere(route, id, pattern));
        match known {
            Some(at) if !self.things[at].is_deleted => {
                self.by_path.insert(path.into(), at);
                return Some(at);
            }
            _ if !may_create && (known.is_some() || self.closed.contains(collection)) => {
                return None;
            }
            _ => {}
        }
        let mut facts = first_facts(route, request, pattern);
        if let Some(own) = route.own {
            let field = field_for(&route.service.schemas, own, &facts);
            set(
                &mut facts,
                field.as_deref().unwrap_or("/id"),
                request.arguments.get(&own.key).unwrap_or(&Value::Null),
            );
        }
        let at = self.insert(collection, id, Thing { facts, kind: None, is_deleted: false });
        if route.own.is_none() {
            // `/pets/mine` is no member of `/pets`.
            self.collections.get_mut(collection).and_then(Vec::pop);
        }
        Some(at)
    }

    /// Finds at `/repos/{owner}/{repo}` what was created at `/user/repos`.
    fn created_elsewhere(&self, route: &Route, id: &str, pattern: &Pattern) -> Option<usize> {
        let (own, kind) = (route.own?, pattern.kind()?);
        self.things.iter().rposition(|thing| {
            let field =
                || thing.facts.pointer(&field_for(&route.service.schemas, own, &thing.facts)?);
            thing.kind.as_ref() == Some(&kind) && field().is_some_and(|value| text(value) == id)
        })
    }

    /// Gives a new thing the ids that `given` lacks. There is none if a given one is taken.
    fn free_id(
        &mut self,
        route: &Route,
        collection: &str,
        facts: &mut Value,
        given: &Value,
    ) -> Option<String> {
        let field = route.child.and_then(|child| field_for(&route.service.schemas, child, facts));
        let field = field.as_deref().unwrap_or("/id");
        loop {
            self.serial += 1;
            for id in [field, "/id"].into_iter().filter(|id| given.pointer(id).is_none()) {
                if let Some(value) = facts.pointer_mut(id) {
                    *value = numbered(value, self.serial);
                }
            }
            let id = facts.pointer(field).filter(|id| id.is_string() || id.is_number());
            let id = id.map_or_else(|| self.serial.to_string(), text);
            match self.by_path.get(&format!("{collection}/{id}")) {
                None => return Some(id),
                Some(at) if given.pointer(field).is_some() => {
                    return self.things[*at].is_deleted.then_some(id);
                }
                Some(_) => {}
            }
        }
    }

    fn insert(&mut self, collection: &str, id: &str, thing: Thing) -> usize {
        let (at, path) = (self.things.len(), format!("{collection}/{id}"));
        self.things.push(thing);
        if self.by_path.insert(path.clone(), at).is_some() {
            // What was under a deleted thing does not come back with its name.
            let below = format!("{path}/");
            self.by_path.retain(|path, _| !path.starts_with(&below));
            self.collections.retain(|path, _| !path.starts_with(&below));
        }
        self.collections.entry(collection.into()).or_default().push((id.into(), at));
        at
    }
}

const SEGMENT: &percent_encoding::AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
