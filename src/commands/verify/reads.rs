//! Calls the read-only tools, each after those that give its ids.

use super::arguments;
use super::call::Reply;
use super::judge::judge;
use super::report::{Check, Kind, Outcome, Step};
use super::things::{Thing, path_parameters};
use super::{Tool, Verifier};
use crate::model::graph::{Action, Need};
use crate::model::ir::Argument;
use crate::runtime::Arguments;
use crate::support::text::snake_case;

/// How many parents are tried, to find one whose list is not empty.
const MAX_TRIES: usize = 5;
/// How many tools may wait for each other's ids.
const MAX_DEPTH: usize = 16;

impl<'a> Verifier<'a> {
    pub(super) async fn read_all(&mut self) {
        for (_, operation) in self.compiled.tools().filter(|(_, tool)| tool.hints.read_only) {
            self.read(self.tools[operation.name.as_str()], 0).await;
        }
    }

    /// Calls a tool unless that has been done, and gives the things in its reply.
    async fn read(&mut self, tool: Tool<'a>, depth: usize) -> &[Thing] {
        if !self.seen.contains_key(tool.name()) && depth < MAX_DEPTH && !self.stop.is_cancelled() {
            // Entered first, so that tools which need each other do not wait for ever.
            self.seen.insert(tool.name(), Vec::new());
            let choices = match may_act(tool) && !self.calls_every_read {
                true => {
                    Err("its path suggests that it has an effect; --every-read calls it".into())
                }
                false => Box::pin(self.choices(tool, depth)).await,
            };
            match choices {
                Ok(choices) => self.try_choices(tool, choices).await,
                Err(why) => self.skip(tool, Step::Read, why),
            }
        }
        self.seen.get(tool.name()).map_or(&[], Vec::as_slice)
    }

    async fn try_choices(&mut self, tool: Tool<'a>, choices: Vec<Arguments>) {
        let count = choices.len();
        for (at, arguments) in choices.into_iter().enumerate() {
            let (mut check, reply) = self.call(tool, Step::Read, &arguments).await;
            let body = reply.as_ref().and_then(Reply::success);
            let things = body.map(|body| Thing::all_in(body, tool, &arguments)).unwrap_or_default();
            let is_empty = body.is_some() && things.is_empty() && check.outcome == Outcome::Passed;
            if is_empty && at + 1 < count && !self.stop.is_cancelled() {
                continue;
            }
            if let Some(reply) = &reply {
                if let Some(list) = self.listed_by(tool, &arguments).filter(|_| reply.is_missing())
                {
                    check.fail(
                        Kind::State,
                        format!("{list} has this item, and here it is not found"),
                    );
                }
                if let Some(against) = self.against {
                    against.compare(tool, &arguments, reply, &mut check).await;
                }
            }
            self.seen.insert(tool.name(), things);
            return self.checks.push(check);
        }
    }

    /// The list that has the very item which a call of a resource's `get` asks for.
    fn listed_by(&self, tool: Tool, arguments: &Arguments) -> Option<&'a str> {
        let (resource, _) = self.graph.resource_of(tool.name())?;
        let list = resource
            .tool(Action::List)
            .filter(|_| resource.tool(Action::Get) == Some(tool.name()))?;
        // An id with a slash in it may have been spelt in another way than the API reads.
        let is_asked = |path: Arguments| {
            path.iter().all(|(key, value)| {
                arguments.get(key) == Some(value) && !value.to_string().contains('/')
            })
        };
        self.seen
            .get(list)?
            .iter()
            .filter_map(|thing| thing.path_for(tool))
            .any(is_asked)
            .then_some(list)
    }

    /// Sets of arguments for a read, the best first, or why there is none.
    pub(super) async fn choices(
        &mut self,
        tool: Tool<'a>,
        depth: usize,
    ) -> Result<Vec<Arguments>, String> {
        let given = self.given.for_tool(tool);
        let mut base = arguments::required(tool);
        let needs: Vec<Need> = self.graph.needs(tool.name()).collect();
        for need in needs.iter().filter(|need| !given.contains_key(need.argument)) {
            if let Some(place) = arguments::place_of(&mut base, need) {
                self.things(need, depth)
                    .await
                    .iter()
                    .any(|thing| arguments::refer(place, need, thing));
            }
        }
        base.extend(given);

        // From the right, since a thing knows its parents, and they must be its own.
        let mut choices = vec![base];
        for parameter in path_parameters(tool).into_iter().rev() {
            if choices.iter().all(|choice| choice.contains_key(&parameter.key)) {
                continue;
            }
            let need = needs.iter().find(|need| need.argument == parameter.key);
            let things = match need {
                Some(need) => self.things(need, depth).await,
                None => Vec::new(),
            };
            choices = choices
                .iter()
                .flat_map(|choice| with_each(tool, parameter, choice, &things))
                .take(MAX_TRIES)
                .collect();
            if choices.is_empty() {
                let source = match need.and_then(|need| need.givers.first()) {
                    Some(giver) => format!("{giver} gave no"),
                    None => "no tool gives".into(),
                };
                return Err(format!(
                    "{source} `{0}`; give one with --arg {0}=VALUE",
                    parameter.key
                ));
            }
        }
        choices.first().and_then(|first| arguments::objection(tool, first)).map_or(Ok(choices), Err)
    }

    /// Things of the resource that is needed: the one that was made, then those that a tool gives.
    pub(super) async fn things(&mut self, need: &Need<'a>, depth: usize) -> Vec<Thing> {
        let mut things: Vec<Thing> = self.made_of(need.resource).into_iter().cloned().collect();
        let made = things.len();
        for giver in &need.givers {
            let giver =
                self.tools.get(giver).copied().filter(|giver| giver.operation.hints.read_only);
            if let Some(giver) = giver.filter(|_| things.len() == made) {
                things.extend(self.read(giver, depth + 1).await.iter().take(MAX_TRIES).cloned());
            }
        }
        things
    }

    /// Makes one call and judges it. The caller adds what it knows, and keeps the check.
    pub(super) async fn call(
        &self,
        tool: Tool<'a>,
        step: Step,
        arguments: &Arguments,
    ) -> (Check, Option<Reply>) {
        let exchange = self.api.call(tool, arguments).await;
        (judge(tool, step, &exchange), exchange.reply.ok())
    }

    pub(super) fn skip(&mut self, tool: Tool, step: Step, why: String) {
        self.checks.push(Check::new(tool, step, Outcome::Skipped, why));
    }
}

/// Whether a read's path ends in a deed, as `/logout`, or hands out a token, which makes one.
fn may_act(tool: Tool) -> bool {
    const DEEDS: [&str; 16] = [
        "logout",
        "signout",
        "create",
        "generate",
        "regenerate",
        "delete",
        "remove",
        "reset",
        "revoke",
        "refresh",
        "send",
        "trigger",
        "cancel",
        "start",
        "stop",
        "restart",
    ];
    let last = tool.operation.path_and_query().0.trim_end_matches('/').rsplit(['/', ':']).next();
    let words = snake_case(last.filter(|last| !last.ends_with('}')).unwrap_or_default());
    DEEDS.iter().any(|deed| words.split('_').next() == Some(deed)) || words.ends_with("token")
}

/// `arguments` with `parameter` filled from each thing in turn, or else as the spec suggests.
fn with_each(
    tool: Tool,
    parameter: &Argument,
    arguments: &Arguments,
    things: &[Thing],
) -> Vec<Arguments> {
    if arguments.contains_key(&parameter.key) {
        return vec![arguments.clone()];
    }
    let mut filled: Vec<_> =
        things.iter().filter_map(|thing| with_thing(tool, parameter, arguments, thing)).collect();
    if filled.is_empty() && arguments::is_suggested(tool, parameter) {
        let mut suggested = arguments.clone();
        suggested.insert(parameter.key.clone(), arguments::example_of(tool, parameter));
        filled.push(suggested);
    }
    filled
}

/// `arguments` with the thing's id in `parameter` and its parents before it, unless those differ.
pub(super) fn with_thing(
    tool: Tool,
    parameter: &Argument,
    arguments: &Arguments,
    thing: &Thing,
) -> Option<Arguments> {
    let mut filled = arguments.clone();
    filled.insert(parameter.key.clone(), thing.id(tool, parameter)?);
    for parent in path_parameters(tool).into_iter().take_while(|it| it.key != parameter.key) {
        if let Some(value) = thing.parent(tool, parent)
            && *filled.entry(&parent.key).or_insert_with(|| value.clone()) != value
        {
            return None;
        }
    }
    Some(filled)
}
