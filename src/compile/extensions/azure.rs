//! Azure's AutoRest extensions.

use crate::compile::Transformer;
use crate::model::ir::Service;

/// `x-ms-paths` holds the operations that share a path and differ by a fixed query.
pub(super) struct Azure;

impl Transformer for Azure {
    fn extensions(&self) -> &[&str] {
        &[]
    }

    fn path_sections(&self) -> &[&str] {
        &["x-ms-paths"]
    }

    fn transform(&self, service: &mut Service) {
        for operation in &mut service.operations {
            // This query only keeps two keys apart. As a fragment it does that and is not sent.
            if let Some((path, marker)) = operation.path.split_once("?_overload=") {
                operation.path = format!("{path}#{marker}");
            }
        }
    }
}
