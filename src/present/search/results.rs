//! Puts a list of results together: the best hits, and the tools that they need called first.

use indexmap::IndexMap;
use serde::Serialize;

use super::intent::Intent;
use super::query::Query;
use super::terms::{stem, tokens};
use super::{Index, Request};
use crate::model::Compiled;
use crate::model::graph::{Action, Graph};
use crate::model::ir::{Argument, Operation, Place, Schemas, Service};

/// The best hit is a guess if the request covers less of its title, and of its path, than this.
const SURE_COVERAGE: f32 = 0.4;

pub(super) struct Found<'a> {
    /// Best first.
    pub(super) hits: Vec<Hit<'a>>,
    /// Whether the request has little in common even with the best.
    pub(super) is_weak: bool,
}

/// One result.
#[derive(Debug, Serialize)]
pub(crate) struct Hit<'a> {
    pub(crate) name: &'a str,
    pub(crate) summary: &'a str,
    /// Left out of a tool that is only to be called first.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) route: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) required: Vec<String>,
    /// The result that this one gives ids to, if that is why it is here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) before: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) deprecated: bool,
}

impl Index {
    /// At most `limit` tools for a request, best first, among those that `keep` admits.
    pub(crate) fn search<'a>(
        &self,
        compiled: &'a Compiled,
        request: &str,
        limit: usize,
        keep: &dyn Fn(&Operation) -> bool,
    ) -> Vec<Hit<'a>> {
        self.find(compiled, &Request::new(request, &[]), limit, &|_, tool| keep(tool)).hits
    }

    pub(super) fn find<'a>(
        &self,
        compiled: &'a Compiled,
        request: &Request,
        limit: usize,
        keep: &dyn Fn(&Service, &Operation) -> bool,
    ) -> Found<'a> {
        let keep = |tool| {
            let (service, operation) = self.tool(compiled, tool);
            keep(service, operation)
        };
        let limit = limit.min(self.tools.len());
        let hits = self.hits(request, limit, &keep);
        let is_weak = hits.first().is_none_or(|&(best, _)| self.is_guess(request, best));
        // The first hits are never displaced: a tool to call first is no use without them.
        let strong = hits.iter().take(5).filter(|(_, score)| *score > 0.6).count();
        let kept = hits.len().min(limit.min(strong.max(4)).max(limit / 2));
        let mut chosen: IndexMap<_, _> =
            hits[..kept].iter().map(|&(tool, _)| (tool, None)).collect();
        let room = kept + (limit - kept).min(4);
        for (first, then) in self.prerequisites(compiled, &request.parts[0].text, &hits[..kept]) {
            if chosen.len() < room && keep(first) {
                chosen.entry(first).or_insert(Some(then));
            }
        }
        for (tool, _) in hits {
            chosen.entry(tool).or_default();
        }
        let hit = |(tool, before): (usize, Option<usize>)| {
            let (service, operation) = self.tool(compiled, tool);
            let route = if before.is_none() { operation.route() } else { String::new() };
            Hit {
                name: &operation.name,
                summary: &operation.title,
                route: route.trim().to_owned(),
                required: required(&service.schemas, operation),
                before: before.map(|then| self.tool(compiled, then).1.name.as_str()),
                deprecated: operation.deprecated,
            }
        };
        Found { hits: chosen.into_iter().take(limit).map(hit).collect(), is_weak }
    }

    fn is_guess(&self, request: &Request, tool: usize) -> bool {
        !request.parts.iter().any(|part| {
            let coverage = self.tally(&self.query(&part.text))[tool].coverage;
            self.by_name.contains_key(&part.text) || coverage.iter().any(|it| *it >= SURE_COVERAGE)
        })
    }

    /// The tools that match, scored from 0 to 1. Each part of a request gets its own best.
    fn hits(
        &self,
        request: &Request,
        limit: usize,
        keep: &dyn Fn(usize) -> bool,
    ) -> Vec<(usize, f32)> {
        let named = request.parts.iter().filter_map(|part| self.by_name.get(&part.text));
        let mut scores: IndexMap<_, _> =
            named.filter(|&&tool| keep(tool)).map(|&tool| (tool, 1.0_f32)).collect();
        for part in &request.parts {
            let ranked = self.rank(&self.query(&part.text), &part.closeness, limit, keep);
            for &(tool, score) in &ranked {
                let known = scores.entry(tool).or_default();
                *known = known.max(part.weight * score / ranked[0].1);
            }
        }
        scores.sort_by(|_, a, _, b| b.total_cmp(a));
        scores.into_iter().collect()
    }

    /// Tools to call first, each with the hit that needs it, the most needed first.
    fn prerequisites(
        &self,
        compiled: &Compiled,
        request: &str,
        hits: &[(usize, f32)],
    ) -> Vec<(usize, usize)> {
        let graph = compiled.graph();
        let mut found = IndexMap::<usize, (f32, usize)>::new();
        let has_names = self.has_names(request);
        for &(tool, score) in hits.iter().take(8) {
            let (service, operation) = self.tool(compiled, tool);
            let lookups = graph.searches(&service.name).iter().filter(|_| has_names);
            let lookups = lookups.map(|name| (name.as_str(), 1.0));
            for (name, weight) in lookups.chain(first_calls(graph, &operation.name)) {
                if let Some(&first) = self.by_name.get(name) {
                    found.entry(first).or_insert((0.0, tool)).0 += weight * score * score;
                }
            }
        }
        // A change is worked out from reads of the things that the request speaks of.
        let query = Query { intent: Intent::Read, wants_many: false, ..self.query(request) };
        if let Some(&(best, _)) =
            hits.first().filter(|(best, _)| !self.tools[*best].effect.read_only)
        {
            let is_new_read = |tool: usize| {
                self.tools[tool].effect.read_only && hits.iter().all(|(hit, _)| *hit != tool)
            };
            for (read, _) in self.rank(&query, &[], 2, &is_new_read) {
                found.entry(read).or_insert((0.0, best)).0 += 0.3;
            }
        }
        found.sort_by(|_, a, _, b| b.0.total_cmp(&a.0));
        found
            .into_iter()
            .filter(|(_, (need, _))| *need > 0.2)
            .map(|(first, (_, then))| (first, then))
            .collect()
    }

    /// Whether a request names particular things, whose ids have to be looked up.
    fn has_names(&self, request: &str) -> bool {
        let is_name = |word: &str| {
            word.starts_with(char::is_uppercase) && !self.terms.has(&stem(&word.to_lowercase()))
        };
        tokens(request).skip(1).any(|word| word.len() > 1 && is_name(word))
    }
}

/// The arguments that a call needs. Many specs call a body optional whose fields are not, so those
/// count too, as `body.name` where the body is one argument.
fn required(schemas: &Schemas, operation: &Operation) -> Vec<String> {
    let of_body = operation.body.as_ref().map_or(&[][..], |body| &body.required_fields);
    let names = |argument: &Argument| {
        let mut names = Vec::new();
        if argument.place == Place::Body {
            let body = schemas.resolve(&argument.schema).schema;
            let is_sent = |name: &&String| {
                !body.properties.get(*name).is_some_and(|field| schemas.resolve(field).read_only)
            };
            let fields = body.required.iter().filter(is_sent);
            names.extend(fields.map(|name| format!("{}.{name}", argument.key)));
        }
        let is_of_body = argument.place == Place::BodyField && of_body.contains(&argument.name);
        if names.is_empty() && (argument.required || is_of_body) {
            names.push(argument.key.clone());
        }
        names
    };
    operation.arguments.iter().flat_map(names).collect()
}

/// The tools that give a tool its ids, each with how much it is needed.
fn first_calls<'a>(graph: &'a Graph, tool: &str) -> Vec<(&'a str, f32)> {
    let mut all = Vec::new();
    for need in graph.needs(tool) {
        let weight = if need.required { 1.0 } else { 0.4 };
        all.extend(
            need.givers.iter().zip([weight, weight * 0.6]).map(|(&giver, weight)| (giver, weight)),
        );
    }
    // A thing is read before it is changed.
    if let Some((resource, Action::Update | Action::Delete)) = graph.resource_of(tool) {
        all.extend(
            resource.tool(Action::Get).or(resource.tool(Action::List)).map(|reader| (reader, 0.5)),
        );
    }
    all
}
