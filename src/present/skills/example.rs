//! The Example section of a tool's page.

use foldhash::HashSet;
use serde_json::Value;

use super::budget::TokenBudget;
use crate::model::ir::Operation;

/// As much of the tool's example as fits. Any part that is shown is itself a valid call.
pub(super) struct Example<'a> {
    operation: &'a Operation,
    /// The JSON members that are shown, once the required ones fit.
    members: Option<Vec<String>>,
    pub(super) text: String,
}

impl<'a> Example<'a> {
    pub(super) fn new(operation: &'a Operation, budget: &mut TokenBudget) -> Self {
        let text = if operation.example.is_some() { "Too long to show." } else { "None." };
        budget.spend(text);
        Self { operation, members: None, text: text.into() }
    }

    /// The members of the example that are required, or those that are not.
    fn members(&self, required: bool) -> impl Iterator<Item = String> + use<'a> {
        let operation = self.operation;
        // A body that may be left out can have fields that go together.
        let together = operation.body.iter().flat_map(|body| &body.required_fields);
        let arguments = operation.arguments.iter().filter(|argument| argument.required);
        let keys: HashSet<_> = arguments.map(|argument| &argument.key).chain(together).collect();
        let member = |(key, value): (&String, &Value)| format!("\"{key}\":{value}");
        let all = operation.example.iter().flatten();
        all.filter(move |(key, _)| keys.contains(key) == required).map(member)
    }

    pub(super) fn add_required(&mut self, budget: &mut TokenBudget) {
        if self.operation.example.is_some() {
            self.show(self.members(true).collect(), budget);
        }
    }

    pub(super) fn add_optional(&mut self, budget: &mut TokenBudget, limit: usize) {
        for member in self.members(false).take(limit) {
            if let Some(shown) = &self.members {
                self.show([shown.as_slice(), &[member]].concat(), budget);
            }
        }
    }

    fn show(&mut self, members: Vec<String>, budget: &mut TokenBudget) {
        let json = members.join(",").replace('`', "\\u0060");
        if budget.replace(&mut self.text, format!("`{{{json}}}`")) {
            self.members = Some(members);
        }
    }
}
