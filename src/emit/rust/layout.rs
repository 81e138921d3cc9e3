//! Gives every type a finite, modest size.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use super::model::{Def, DefId, Shape, Ty};

/// A member of more bytes is boxed. Sizes multiply with depth, and would overflow the stack.
const LARGEST_MEMBER: usize = 4096;
/// About the size of a string, a list or a map.
const SMALL_MEMBER: usize = 24;

pub(super) fn settle(defs: &mut [Def<'_>]) {
    // Rust refuses an alias that holds itself, and serde never returns from a union that is itself.
    loosen_cycles(defs, true, |shape| matches!(shape, Shape::Alias(_)));
    loosen_cycles(defs, false, |shape| matches!(shape, Shape::Alias(_) | Shape::Untagged(_)));
    add_boxes(defs);
}

/// Turns one member of each cycle among the `chosen` shapes into plain JSON.
fn loosen_cycles(defs: &mut [Def<'_>], deep: bool, chosen: fn(&Shape<'_>) -> bool) {
    let mut is_done = vec![false; defs.len()];
    for id in members_first(defs, deep, chosen) {
        if chosen(&defs[id].shape) {
            for member in defs[id].shape.members_mut() {
                let core = member.core_mut(deep);
                if core.def().is_some_and(|target| !is_done[target]) {
                    *core = Ty::Any;
                }
            }
        }
        is_done[id] = true;
    }
}

/// Boxes the members that close a cycle, and the very large ones.
fn add_boxes(defs: &mut [Def<'_>]) {
    let mut sizes = vec![usize::MAX; defs.len()];
    for id in members_first(defs, false, |_| true) {
        let is_struct = matches!(defs[id].shape, Shape::Struct { .. });
        let members = defs[id].shape.members_mut().into_iter().map(|member| {
            let core = member.core_mut(false);
            let size = core.def().map_or(SMALL_MEMBER, |target| sizes[target]);
            if size <= LARGEST_MEMBER {
                return size;
            }
            *core = Ty::Boxed(Box::new(core.clone()));
            SMALL_MEMBER
        });
        let size = if is_struct { members.sum() } else { members.max().unwrap_or_default() };
        sizes[id] = size + SMALL_MEMBER;
    }
}

/// Every definition, after the members of the `chosen` ones except where they close a cycle.
fn members_first(defs: &mut [Def<'_>], deep: bool, chosen: fn(&Shape<'_>) -> bool) -> Vec<DefId> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = defs.iter().map(|_| graph.add_node(())).collect();
    for (def, node) in defs.iter_mut().zip(&nodes).filter(|(def, _)| chosen(&def.shape)) {
        for target in def.shape.members_mut().into_iter().filter_map(|ty| ty.core_mut(deep).def()) {
            graph.add_edge(*node, nodes[target], ());
        }
    }
    let mut search = DfsPostOrder::empty(&graph);
    let mut order = Vec::with_capacity(nodes.len());
    for node in nodes {
        search.move_to(node);
        order.extend(std::iter::from_fn(|| search.next(&graph)).map(NodeIndex::index));
    }
    order
}
