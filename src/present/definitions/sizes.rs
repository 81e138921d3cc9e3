//! How large the definitions are. Each is measured once, often while it is rendered anyway.

use std::sync::{MutexGuard, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use super::Definition;
use crate::model::Compiled;
use crate::model::ir::{Operation, Service};
use crate::support::json::json_len;

impl Compiled {
    /// The bytes of compact JSON that a service's tools take in a client's list.
    pub(crate) fn definition_bytes(&self, service: &Service) -> usize {
        self.definition_sizes(service).into_iter().sum()
    }

    /// The size of each of a service's definitions. Only those not yet rendered are measured.
    pub(crate) fn definition_sizes(&self, service: &Service) -> Vec<usize> {
        let size = |operation: &Operation| {
            let known = self.known_sizes().get(&operation.name).copied();
            known.unwrap_or_else(|| {
                let size = json_len(&Definition::new(service, operation));
                self.note_definition_size(operation, size);
                size
            })
        };
        service.operations.par_iter().map(size).collect()
    }

    pub(crate) fn note_definition_size(&self, operation: &Operation, size: usize) {
        self.known_sizes().insert(operation.name.clone(), size);
    }

    fn known_sizes(&self) -> MutexGuard<'_, HashMap<String, usize>> {
        self.definition_sizes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
