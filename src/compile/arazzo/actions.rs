//! Reads criteria, and the actions that follow a step.

use super::reader::Reader;
use crate::compile::load::Node;
use crate::model::ir::workflow::{Action, Criterion, Effect, Jump};
use crate::model::limits::MAX_RETRY_SECONDS;
use crate::model::workflow::condition::Condition;

const FIELDS: &str = "name type stepId workflowId parameters criteria retryAfter retryLimit";

impl<'a> Reader<'a> {
    /// A step's own actions under the first key, and then those of its workflow under the second,
    /// unless the step has one of their name.
    pub(super) fn actions(&mut self, step: Node<'a>, [own, table]: [&str; 2]) -> Vec<Action> {
        let workflow = self.own.node;
        let mut listed = |owner: Node<'a>, key: &str| -> Vec<_> {
            self.list(owner, key).into_iter().filter_map(|node| self.reused(node, table)).collect()
        };
        let (own, mut shared) = (listed(step, own), listed(workflow, table));
        let names: Vec<_> = own.iter().filter_map(|action| action.text_at("name")).collect();
        shared.retain(|action| action.text_at("name").is_none_or(|name| !names.contains(&name)));
        let may_retry = table == "failureActions";
        own.into_iter().chain(shared).filter_map(|node| self.action(node, may_retry)).collect()
    }

    fn action(&mut self, node: Node<'a>, may_retry: bool) -> Option<Action> {
        self.check_fields(node, FIELDS);
        let criteria = self.criteria(node, "criteria");
        let effect = match self.required_text(node, "type")? {
            (_, "end") => Effect::End,
            (_, "goto") => Effect::Goto { to: self.jump(node)? },
            (_, "retry") if may_retry => {
                let has_jump = node.get("stepId").or(node.get("workflowId")).is_some();
                Effect::Retry {
                    after: self.number(node, "retryAfter", MAX_RETRY_SECONDS).unwrap_or(0.0),
                    limit: self
                        .number(node, "retryLimit", f64::from(u32::MAX))
                        .map_or(1, |n| n as u32),
                    first: if has_jump { self.jump(node) } else { None },
                }
            }
            (place, other) => {
                let known = ["end", "goto"].into_iter().chain(may_retry.then_some("retry"));
                return self.unknown(place, ("such action here as", other), known);
            }
        };
        Some(Action { effect, criteria })
    }

    fn jump(&mut self, action: Node<'a>) -> Option<Jump> {
        match (action.get("stepId"), action.get("workflowId")) {
            (Some(step), None) => {
                let id = self.text(step)?;
                self.step_named(step, id).map(|_| Jump::Step(id.to_owned()))
            }
            (None, Some(id)) => {
                let (tool, inputs) = self.followed(id, Some(action))?;
                Some(Jump::Workflow { tool, inputs })
            }
            _ => self.fault(action, "the action needs a `stepId` or a `workflowId`", "give one"),
        }
    }

    pub(super) fn criteria(&mut self, owner: Node<'a>, key: &str) -> Vec<Criterion> {
        self.list(owner, key).into_iter().filter_map(|node| self.criterion(node)).collect()
    }

    fn criterion(&mut self, node: Node<'a>) -> Option<Criterion> {
        self.check_fields(node, "context condition type version");
        let (place, text) = self.required_text(node, "condition")?;
        let kind = node.get("type").map(|kind| kind.get("type").unwrap_or(kind));
        let condition = text.trim().to_owned();
        match kind.map_or(Some("simple"), |kind| self.text(kind))? {
            "simple" => {
                self.check_condition(place, text);
                Some(Criterion::Simple { condition })
            }
            "regex" => {
                let pattern = self.check_text(place, text);
                if let Err(why) = regex_lite::Regex::new(&pattern) {
                    let help = "mend it; there is no look-around and no back-reference";
                    return self.fault(
                        place,
                        format!("this is no regular expression: {why}"),
                        help,
                    );
                }
                Some(Criterion::Regex { context: self.context(node)?, condition })
            }
            language @ ("jsonpath" | "xpath") => {
                self.check_query(place, language, &condition);
                Some(Criterion::JsonPath { context: self.context(node)?, condition })
            }
            other => {
                self.unknown(kind?, ("type of criterion", other), ["simple", "regex", "jsonpath"])
            }
        }
    }

    fn check_condition(&mut self, place: Node<'a>, text: &str) -> Option<()> {
        let help = "write a condition such as `$statusCode == 200`";
        let condition =
            Condition::parse(text).map_or_else(|why| self.fault(place, why, help), Some)?;
        condition.walk(&mut |part| match part {
            Condition::Value(expression) => _ = self.check_expression(place, *expression),
            Condition::Text(text) => _ = self.check_text(place, text),
            _ => {}
        });
        Some(())
    }
}
