//! Resources, and what each needs of the others.

use crate::ir::Service;

/// The resources of a run and the dependencies between them.
#[derive(Debug, Default)]
pub struct Graph {}

impl Graph {
    pub(crate) fn build(_services: &[Service]) -> Self {
        Self {}
    }
}
