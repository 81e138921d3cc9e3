//! The paths of one API as a tree of their fixed segments.

use foldhash::HashMap;

use super::words::is_noise;
use crate::model::ir::{Operation, Service};

/// The fixed segments of all paths. A parameter belongs to the segment before it.
pub(super) struct Tree<'a> {
    /// The root comes first, and each node after its parent.
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) tools: Vec<Tool<'a>>,
    /// Each node by its parent, the number of parameters between them, and its label.
    children: HashMap<(usize, usize, &'a str), usize>,
}

/// One fixed segment, at one place.
#[derive(Default)]
pub(super) struct Node<'a> {
    pub(super) label: &'a str,
    pub(super) parent: usize,
    /// Whether a parameter stands between the parent and this segment.
    pub(super) below_item: bool,
    /// A parameter that follows the segment in some path.
    pub(super) parameter: Option<&'a str>,
    /// The tools whose last fixed segment this is.
    pub(super) tools: Vec<usize>,
}

/// An operation at its place in the tree.
pub(super) struct Tool<'a> {
    pub(super) service: &'a Service,
    pub(super) operation: &'a Operation,
    /// Its last fixed segment.
    pub(super) node: usize,
    /// Whether its path ends in a parameter.
    pub(super) on_item: bool,
    /// Its path parameters, each with the segment that it follows.
    pub(super) parameters: Vec<(usize, &'a str)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Segment<'a> {
    Fixed(&'a str),
    Parameter(&'a str),
}

/// A real path has a dozen segments. The limit keeps walks up the tree cheap on any input.
const MAX_SEGMENTS: usize = 48;

impl<'a> Tree<'a> {
    pub(super) fn new(services: &[&'a Service]) -> Self {
        let mut tree =
            Self { nodes: vec![Node::default()], tools: Vec::new(), children: HashMap::default() };
        for &service in services {
            for operation in &service.operations {
                tree.add(service, operation);
            }
        }
        tree
    }

    fn add(&mut self, service: &'a Service, operation: &'a Operation) {
        let (mut node, mut run, mut parameters) = (0, 0, Vec::new());
        for segment in route(operation) {
            match segment {
                Segment::Parameter(name) => {
                    self.nodes[node].parameter.get_or_insert(name);
                    parameters.push((node, name));
                    run += 1;
                }
                Segment::Fixed(label) => {
                    node = *self.children.entry((node, run, label)).or_insert_with(|| {
                        let below_item = run > 0;
                        self.nodes.push(Node {
                            label,
                            parent: node,
                            below_item,
                            ..Node::default()
                        });
                        self.nodes.len() - 1
                    });
                    run = 0;
                }
            }
        }
        self.nodes[node].tools.push(self.tools.len());
        self.tools.push(Tool { service, operation, node, on_item: run > 0, parameters });
    }

    /// A node and those above it, nearest first, without the root.
    pub(super) fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&at| Some(self.nodes[at].parent))
            .take_while(|&at| at != 0)
    }

    /// Whether each item of a collection has this segment below it, as `/users/{id}/messages`.
    pub(super) fn has_part(&self, node: usize, label: &'a str) -> bool {
        self.children.contains_key(&(node, 1, label))
    }

    pub(super) fn tools_at(&self, node: usize) -> impl Iterator<Item = &Tool<'a>> {
        self.nodes[node].tools.iter().map(|&tool| &self.tools[tool])
    }
}

/// The segments of an operation. Where its path names nothing, as `/v1/{name}`, its group does.
fn route(operation: &Operation) -> Vec<Segment<'_>> {
    let mut all = segments(operation.path_and_query().0);
    all.truncate(MAX_SEGMENTS);
    if !all.iter().any(|segment| matches!(segment, Segment::Fixed(label) if !is_noise(label))) {
        all.retain(|segment| matches!(segment, Segment::Parameter(_)));
        all.insert(0, Segment::Fixed(&operation.group));
    }
    all
}

/// Reads `{id}.json` as a parameter, `{id}:cancel` as two segments and `delta(a={a})` as `delta`.
fn segments(path: &str) -> Vec<Segment<'_>> {
    let parts = path.split(['/', ':']).filter(|part| !part.is_empty());
    let read = parts.map(|part| match part.strip_prefix('{') {
        Some(rest) => Segment::Parameter(rest.split('}').next().unwrap_or(rest)),
        None => {
            let label = part.split(['(', '{']).next().unwrap_or(part);
            Segment::Fixed(label.strip_suffix(".json").unwrap_or(label))
        }
    });
    read.collect()
}

#[cfg(test)]
mod tests {
    use super::Segment::{Fixed, Parameter};
    use super::*;

    #[test]
    fn suffixes_and_custom_methods_are_read_apart() {
        assert_eq!(segments("/calls/{sid}.json"), [Fixed("calls"), Parameter("sid")]);
        assert_eq!(
            segments("/jobs/{id}:cancel"),
            [Fixed("jobs"), Parameter("id"), Fixed("cancel")]
        );
        assert_eq!(segments("/mail/delta(since={at})"), [Fixed("mail"), Fixed("delta")]);
    }
}
