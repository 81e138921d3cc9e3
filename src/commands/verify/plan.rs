//! Decides whether a create is safe to send, and with which arguments.
//!
//! A thing is made only if a tool can delete it, and only under parents that this run made or
//! that the user named.

use std::collections::HashMap;

use super::arguments;
use super::marks::{Mark, defuse, is_naming};
use super::reads::with_thing;
use super::things::{Thing, path_parameters};
use super::{Tool, Verifier};
use crate::commands::ids;
use crate::model::graph::{Action, Need, Resource};
use crate::model::ir::{Argument, SchemaId};
use crate::model::schema::{Direction, example};
use crate::runtime::Arguments;

/// A create that is ready to be sent.
pub(super) struct Plan<'a> {
    pub(super) resource: &'a Resource,
    /// The resource whose tools read and delete the new thing. As a rule it is the same one.
    pub(super) home: &'a Resource,
    pub(super) create: Tool<'a>,
    pub(super) delete: Tool<'a>,
    pub(super) arguments: Arguments,
    pub(super) mark: Mark,
}

/// The resources that have no create of their own, by their service and the schema of their `get`.
pub(super) type Homes<'a> = HashMap<(&'a str, &'a SchemaId), Vec<&'a Resource>>;

impl<'a> Verifier<'a> {
    /// What is made at `/user/repos` may live at `/repos/{owner}/{repo}`. Their schema tells.
    pub(super) fn homes(&self) -> Homes<'a> {
        let mut homes = Homes::new();
        for resource in self.graph.resources().filter(|it| it.tool(Action::Create).is_none()) {
            if let Some(kind) = self.tools_of(resource, Action::Get).into_iter().find_map(kind_of) {
                homes.entry((&resource.service, kind)).or_default().push(resource);
            }
        }
        homes
    }

    pub(super) async fn plan(
        &mut self,
        resource: &'a Resource,
        create: Tool<'a>,
        homes: &Homes<'a>,
    ) -> Result<Plan<'a>, String> {
        let elsewhere =
            kind_of(create).and_then(|kind| homes.get(&(resource.service.as_str(), kind)));
        let namesakes =
            elsewhere.into_iter().flatten().copied().filter(|home| is_namesake(home, resource));
        let mut deletes = Vec::new();
        for home in std::iter::once(resource).chain(namesakes) {
            let all = self.tools_of(home, Action::Delete).into_iter();
            deletes.extend(
                all.filter(|delete| self.own_parameter(*delete, home).is_some())
                    .map(|delete| (home, delete)),
            );
        }
        if deletes.is_empty() {
            return Err("no tool deletes what it makes".into());
        }
        let mut mark = Mark::new();
        let arguments = self.arguments_of_create(resource, create, &mut mark).await?;

        let schema = create.operation.success().and_then(|success| success.schema.as_deref());
        let reply = schema.map(|schema| example(create.schemas, schema, "", Direction::Reply));
        let trial = Thing::new(ids::thing(&reply.unwrap_or_default()).clone(), create, &arguments);
        let is_in_reach = |delete: Tool| {
            path_parameters(delete)
                .iter()
                .rev()
                .skip(1)
                .all(|parent| trial.parent(delete, parent).is_some())
        };
        let (home, delete) = deletes
            .into_iter()
            .find(|(_, delete)| is_in_reach(*delete))
            .ok_or("it does not give all that its delete needs")?;
        Ok(Plan { resource, home, create, delete, arguments, mark })
    }

    async fn arguments_of_create(
        &mut self,
        resource: &'a Resource,
        create: Tool<'a>,
        mark: &mut Mark,
    ) -> Result<Arguments, String> {
        let needs: Vec<Need> = self.graph.needs(create.name()).collect();
        let mut given = self.given.for_tool(create);
        // A PUT to an id of the user's could overwrite what is there.
        if let Some(own) = self.own_parameter(create, resource) {
            given.insert(own.key.clone(), mark.word().into());
        } else if create.operation.method != "POST" {
            return Err("it could overwrite what exists".into());
        }
        for parameter in path_parameters(create).into_iter().rev() {
            if !given.contains_key(&parameter.key) {
                let need = needs.iter().find(|need| need.argument == parameter.key);
                let parent = need.and_then(|need| self.made_of(need.resource));
                let filled =
                    parent.and_then(|parent| with_thing(create, parameter, &given, parent));
                given = filled.ok_or_else(|| not_ours(&parameter.key))?;
            }
        }

        let mut arguments = arguments::required(create);
        arguments.values_mut().for_each(defuse);
        let (mut taken, mut unmet) =
            (given.keys().map(String::as_str).collect::<Vec<_>>(), Vec::new());
        for need in needs.iter().filter(|need| !given.contains_key(need.argument)) {
            let Some(place) = arguments::place_of(&mut arguments, need) else { continue };
            // A write may refer to what this run made, or to what nobody makes, such as a region.
            // The name of what exists is never sent, since it may be taken for the new thing's own.
            let is_fixed =
                need.resource.tool(Action::Create).or(need.resource.tool(Action::Delete)).is_none();
            let things = match is_fixed && !is_naming(need.via) {
                true => self.things(need, 0).await,
                false => self.made_of(need.resource).into_iter().cloned().collect(),
            };
            if things.iter().any(|thing| arguments::refer(place, need, thing)) {
                taken.push(need.via);
            } else {
                unmet.push(need);
            }
        }
        mark.name(create, &mut arguments, &taken);
        // A field that took the mark refers to nothing. Often it is the new thing's own name.
        for need in unmet {
            if !arguments::place_of(&mut arguments, need).is_some_and(|value| mark.is_in(value)) {
                return Err(not_ours(need.argument));
            }
        }
        arguments.extend(given.clone());
        arguments::objection(create, &arguments).map_or(Ok(arguments), Err)
    }

    /// The parameter that ends a tool's path, if it is an argument that names one of `resource`.
    pub(super) fn own_parameter(
        &self,
        tool: Tool<'a>,
        resource: &Resource,
    ) -> Option<&'a Argument> {
        let last = path_parameters(tool).pop()?;
        let is_end =
            tool.operation.path.trim_end_matches('/').ends_with(&format!("{{{}}}", last.name));
        let names_it = |need: Need| need.argument == last.key && need.resource.id == resource.id;
        (is_end && self.graph.needs(tool.name()).any(names_it)).then_some(last)
    }
}

fn kind_of(tool: Tool<'_>) -> Option<&SchemaId> {
    tool.schemas.resolve(tool.operation.success()?.schema.as_deref()?).id
}

/// As `repo` and `repository` are.
fn is_namesake(a: &Resource, b: &Resource) -> bool {
    a.name.starts_with(&b.name) || b.name.starts_with(&a.name)
}

fn not_ours(key: &str) -> String {
    format!("this run made no `{key}`; name one to write in with --arg {key}=VALUE")
}
