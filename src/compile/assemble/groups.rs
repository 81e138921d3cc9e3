//! Puts each tool in a group: its first tag or, where tags say nothing, a step of its path.

use foldhash::{HashMap, HashSet};

use super::service_names::is_version;
use crate::model::ir::{Operation, Service};
use crate::support::text::snake_case;

const EMPTY_TAGS: [&str; 8] =
    ["", "api", "default", "general", "misc", "miscellaneous", "other", "untagged"];
const EMPTY_STEPS: [&str; 4] = ["", "api", "apis", "rest"];
/// A service with no more tools than this needs no dividing.
const FEW: usize = 12;
const MAX_LENGTH: usize = 48;

pub(super) fn assign(service: &mut Service) {
    let count = service.operations.len();
    let first_tag =
        service.operations.first().and_then(|operation| operation.tags.first()).cloned();
    let share_one_tag = count > FEW
        && service.operations.iter().all(|operation| operation.tags.first() == first_tag.as_ref());
    for operation in service.operations.iter_mut().filter(|operation| operation.group.is_empty()) {
        let mut tags =
            operation.tags.iter().skip(usize::from(share_one_tag)).map(|tag| snake_case(tag));
        operation.group = tags.find(|tag| !EMPTY_TAGS.contains(&tag.as_str())).unwrap_or_default();
    }
    let untagged = service.operations.iter_mut().filter(|operation| operation.group.is_empty());
    let untagged: Vec<_> = untagged.map(|operation| (steps_of(operation), operation)).collect();
    let mut uses = HashMap::<String, usize>::default();
    for step in untagged.iter().flat_map(|(steps, _)| steps.iter().collect::<HashSet<_>>()) {
        *uses.entry(step.clone()).or_default() += 1;
    }
    for (steps, operation) in untagged {
        // A step that most paths have, such as `projects`, is a scope and not a subject.
        let subject = steps.iter().find(|step| count <= FEW || uses[*step] * 2 <= count);
        operation.group = subject.or(steps.last()).cloned().unwrap_or_default();
    }
    for operation in &mut service.operations {
        let group = snake_case(&operation.group);
        operation.group = if group.is_empty() {
            "general".into()
        } else {
            group[..group.len().min(MAX_LENGTH)].trim_end_matches('_').into()
        };
    }
    let used: HashSet<&String> =
        service.operations.iter().map(|operation| &operation.group).collect();
    service.group_descriptions.retain(|group, _| used.contains(group));
}

fn steps_of(operation: &Operation) -> Vec<String> {
    let literal = operation
        .path_and_query()
        .0
        .split('/')
        .filter(|step| !step.contains('{') && !is_version(step));
    literal
        .map(|step| snake_case(step.trim_end_matches(".json")))
        .filter(|step| !EMPTY_STEPS.contains(&step.as_str()))
        .collect()
}
