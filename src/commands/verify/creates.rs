//! Creates one thing of each resource, each after those that the graph says it needs.

use serde_json::{Value, json};

use super::arguments;
use super::call::Reply;
use super::lifecycle::Made;
use super::plan::Plan;
use super::report::{Kind, Outcome, Step};
use super::things::{Thing, path_parameters};
use super::{Tool, Verifier};
use crate::commands::ids;
use crate::model::graph::{Action, EdgeKind, Need, Resource};
use crate::runtime::Arguments;

impl<'a> Verifier<'a> {
    /// Each round makes what the earlier rounds have made possible.
    pub(super) async fn make_all(&mut self) {
        let homes = self.homes();
        let creates = |resource| {
            self.tools_of(resource, Action::Create).into_iter().map(move |tool| (resource, tool))
        };
        let mut waiting: Vec<_> = self
            .graph
            .resources()
            .flat_map(creates)
            .map(|(resource, tool)| (resource, tool, String::new()))
            .collect();
        let mut has_progressed = true;
        while std::mem::take(&mut has_progressed) {
            for (resource, create, _) in std::mem::take(&mut waiting) {
                if self.stop.is_cancelled() {
                    return;
                } else if self.made_of(resource).is_some() {
                    continue;
                }
                match self.plan(resource, create, &homes).await {
                    Ok(plan) => {
                        self.create(&plan).await;
                        has_progressed = true;
                    }
                    Err(why) => waiting.push((resource, create, why)),
                }
            }
        }
        for (_, create, why) in waiting {
            self.skip(create, Step::Create, why);
        }
    }

    pub(super) fn made_of(&self, resource: &Resource) -> Option<&Thing> {
        let is_one = |made: &&Made| made.resource.id == resource.id || made.home.id == resource.id;
        self.made.iter().find(is_one).map(|made| &made.thing)
    }

    pub(super) fn tools_of(&self, resource: &Resource, action: Action) -> Vec<Tool<'a>> {
        let names = resource.tools.iter().filter(|(_, does)| *does == action);
        names.filter_map(|(name, _)| self.tools.get(name.as_str()).copied()).collect()
    }

    /// Sends a create, and then reads and updates what it made.
    async fn create(&mut self, plan: &Plan<'a>) {
        let before = self.list_beside(plan).await;
        let (mut check, reply) = self.call(plan.create, Step::Create, &plan.arguments).await;
        let is_refused = reply.as_ref().is_some_and(|reply| (400..500).contains(&reply.status));
        if is_refused || check.outcome == Outcome::Skipped {
            return self.checks.push(check);
        }
        let found = self.identify(plan, reply.as_ref()).await;
        let was_there = |path: &Arguments| {
            before.iter().any(|old| old.path_for(plan.delete).as_ref() == Some(path))
        };
        match found {
            Some((thing, path))
                if was_there(&path) || plan.mark.is_contradicted_by(&thing.value) =>
            {
                let message =
                    format!("the reply is not of a new thing, so {} was left alone", json!(path));
                check.fail(Kind::State, message);
                self.checks.push(check);
            }
            Some((thing, path)) => {
                self.checks.push(check);
                self.exercise(
                    plan,
                    Made {
                        resource: plan.resource,
                        home: plan.home,
                        thing,
                        delete: plan.delete,
                        path,
                    },
                )
                .await;
            }
            None => {
                // What is under a parent of this run's goes with that parent.
                let given = self.given.for_tool(plan.create);
                let is_ours = |need: Need| {
                    need.kind == EdgeKind::Parent && !given.contains_key(need.argument)
                };
                if reply.is_none_or(|reply| reply.is_success())
                    && !self.graph.needs(plan.create.name()).any(is_ours)
                {
                    check.fail(
                        Kind::LeftBehind,
                        format!("no id came back; look for `{}`", plan.mark.word()),
                    );
                }
                self.checks.push(check);
            }
        }
    }

    /// What a create made, and its path. One that failed or timed out may still have made it.
    async fn identify(&self, plan: &Plan<'a>, reply: Option<&Reply>) -> Option<(Thing, Arguments)> {
        let with_path = |thing: Thing| thing.path_for(plan.delete).map(|path| (thing, path));
        let located = |value: Value| with_path(Thing::new(value, plan.create, &plan.arguments));
        let success = reply.filter(|reply| reply.is_success());
        if let Some(own) = success.and(self.own_parameter(plan.create, plan.resource)) {
            return located(plan.arguments[&own.key].clone());
        }
        let in_body =
            success.and_then(Reply::success).map(ids::thing).filter(|thing| thing.is_object());
        if let Some(found) = in_body.cloned().and_then(located) {
            return Some(found);
        }
        let mut listed = self.list_beside(plan).await.into_iter();
        if let Some(found) = listed.find(|thing| plan.mark.is_in(&thing.value)).and_then(with_path)
        {
            return Some(found);
        }
        let by_name = || {
            located(plan.arguments.clone().into()).filter(|(_, path)| plan.mark.is_in(&json!(path)))
        };
        success?.id_in_location().and_then(located).or_else(by_name)
    }

    /// The first page of the collection that a create adds to.
    async fn list_beside(&self, plan: &Plan<'a>) -> Vec<Thing> {
        let place = Thing::new(Value::Null, plan.create, &plan.arguments);
        let mut lists = self.tools_of(plan.resource, Action::List);
        lists.sort_by_key(|list| list.operation.path != plan.create.operation.path);
        for list in lists.into_iter().filter(|list| list.operation.hints.read_only) {
            let path = path_parameters(list)
                .into_iter()
                .map(|it| Some((it.key.clone(), place.parent(list, it)?)));
            let Some(mut arguments) = path.collect::<Option<Arguments>>() else { continue };
            arguments.extend(arguments::required(list));
            let reply = self.api.call(list, &arguments).await.reply.ok();
            let body = reply.as_ref().and_then(Reply::success);
            return body.map(|body| Thing::all_in(body, list, &arguments)).unwrap_or_default();
        }
        Vec::new()
    }
}
