//! Where a library user's code joins the compiler. The built-in stages use the same traits.

use crate::Diagnostic;
use crate::ir::{Operation, Service};

/// Changes each spec's IR after it is lowered, while its `x-*` fields are still there.
///
/// Tools are named, filtered and checked afterwards, and the config overrides what is set here.
pub trait Transformer: Send + Sync {
    /// Changes one spec's service.
    fn transform(&self, service: &mut Service);

    /// What the names of the `x-*` fields that it reads start with. Others may be absent.
    fn extensions(&self) -> &[&str] {
        &["x-"]
    }

    /// Top-level keys of a spec, beside `paths`, under which it lists further operations.
    fn path_sections(&self) -> &[&str] {
        &[]
    }
}

/// Checks each finished tool.
pub trait Validator: Send + Sync {
    /// The tool's faults, which are then placed at its operation. An error leaves the tool out.
    fn validate(&self, service: &Service, operation: &Operation) -> Vec<Diagnostic>;
}

/// Names the service of a spec that the config does not name.
pub trait ServiceNamer: Send + Sync {
    /// `source` is the spec's path from its input folder, or its URL. The name is put in snake
    /// case, and `None` leaves the choice to the built-in rule.
    fn name(&self, source: &str, title: &str) -> Option<String>;
}
