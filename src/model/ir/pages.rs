//! A way of paging that the config names.

use serde::{Deserialize, Serialize};

use super::{Argument, Operation, Place};

/// How a tool pages, where its replies do not show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Pages {
    /// JMESPath for the items of a page.
    pub(crate) items: String,
    /// JMESPath for the token of the next page, which is null or empty on the last.
    pub(crate) next: String,
    /// The argument that takes the token. `page.cursor` may be a field of the argument `page`.
    pub(crate) argument: String,
}

impl Pages {
    /// The argument that takes the token, and the fields that lead to it within that argument.
    pub(crate) fn target<'a>(
        &'a self,
        operation: &'a Operation,
    ) -> Option<(&'a Argument, Vec<&'a str>)> {
        let named = |name: &str| {
            operation
                .argument(name)
                .or_else(|| operation.arguments.iter().find(|it| it.name == name))
        };
        let steps: Vec<&str> = self.argument.split('.').collect();
        let in_body = || operation.arguments.iter().find(|argument| argument.place == Place::Body);
        (named(&self.argument).map(|argument| (argument, Vec::new())))
            .or_else(|| Some((named(steps[0])?, steps[1..].to_vec())))
            .or_else(|| Some((in_body()?, steps)))
    }
}
