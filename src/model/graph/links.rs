//! OpenAPI links, which say outright which tool's reply fills which argument.

use foldhash::HashMap;

use super::paths::Tool;
use super::resources::Api;
use super::{Action, EdgeKind, Use};
use crate::model::ir::Argument;

/// Adds the links to the uses of each tool.
pub(super) fn add(api: &Api<'_>, uses: &mut [Vec<Use>]) {
    let links = |tool: &Tool<'_>| {
        tool.operation.responses.iter().any(|response| !response.links.is_empty())
    };
    if !api.tree.tools.iter().any(links) {
        return;
    }
    let mut by_name = HashMap::default();
    for (index, Tool { service, operation, .. }) in api.tree.tools.iter().enumerate() {
        for name in operation.operation_id.clone().into_iter().chain([operation.route()]) {
            by_name.insert((&service.name, name), index);
        }
    }
    for (giver, Tool { service, operation, .. }) in api.tree.tools.iter().enumerate() {
        for link in operation.responses.iter().flat_map(|response| &response.links) {
            let Some(&taker) = by_name.get(&(&service.name, link.operation.clone())) else {
                continue;
            };
            // A value that is copied from the request is not one that the reply gives.
            let given = link.parameters.iter().filter(|(_, value)| value.contains("$response."));
            for (name, _) in given.filter(|_| taker != giver) {
                add_link(api, giver, taker, name, &mut uses[taker]);
            }
        }
    }
}

fn add_link(api: &Api<'_>, giver: usize, taker: usize, parameter: &str, uses: &mut Vec<Use>) {
    // A link may name its parameter with a place, as `path.id`.
    let is_meant = |it: &&Argument| {
        it.name == parameter || parameter.split_once('.') == Some((it.place.name(), &it.name))
    };
    let Some(argument) = api.tree.tools[taker].operation.arguments.iter().find(is_meant) else {
        return;
    };
    let ((source, _), (own, _)) = (api.roles[giver], api.roles[taker]);
    let at = uses.iter().position(|used| used.via == argument.key).unwrap_or_else(|| {
        uses.push(Use::new(
            argument,
            argument.key.clone(),
            source,
            EdgeKind::Link,
            argument.required,
        ));
        uses.len() - 1
    });
    let used = &mut uses[at];
    // An order that links to its customer does not make the customer need the order.
    let is_made_by_giver = used.resource == own
        && !api.tree.tools[giver].operation.hints.read_only
        && !api.can(own, Action::Create);
    if used.resource == source || is_made_by_giver {
        (used.resource, used.kind) = (source, EdgeKind::Link);
    }
    used.linked_from.push(api.tree.tools[giver].operation.name.clone());
}
