//! Where a library user's code joins the compiler. The built-in stages use the same traits.

use crate::model::Diagnostic;
use crate::model::ir::{Operation, Service};

/// Changes each spec's IR after it is lowered, while its `x-*` fields are still there.
///
/// Tools are named, filtered and checked afterwards, and the config overrides what is set here.
///
/// ```
/// use mcpgen::{Compiler, Transformer, ir::Service};
///
/// /// Reads a vendor's `x-must`, which names a property that is required.
/// struct Must;
///
/// impl Transformer for Must {
///     fn transform(&self, service: &mut Service) {
///         service.for_each_schema_mut(|schema| {
///             let must = schema.extensions().find(|(name, _)| *name == "x-must");
///             if let Some(name) = must.and_then(|(_, name)| name.as_str()).map(str::to_owned) {
///                 schema.set_required(&name, true);
///             }
///         });
///     }
/// }
///
/// let spec = "
/// openapi: 3.1.0
/// paths:
///   /pets:
///     get:
///       parameters:
///         - {name: like, in: query, schema: {x-must: kind, properties: {kind: {type: string}}}}
/// ";
/// let compiled = Compiler::new().text("pets.yaml", spec).transformer(Must).compile()?;
/// let (_, tool) = compiled.tools().next().unwrap();
/// assert!(tool.arguments[0].schema.is_required("kind"));
/// # Ok::<(), mcpgen::Error>(())
/// ```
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
///
/// ```
/// use mcpgen::ir::{Operation, Service};
/// use mcpgen::{Compiler, Diagnostic, Validator};
///
/// struct NoDeletes;
///
/// impl Validator for NoDeletes {
///     fn validate(&self, _: &Service, tool: &Operation) -> Vec<Diagnostic> {
///         let fault = || Diagnostic::error("policy", "agents may not delete");
///         (tool.method == "DELETE").then(fault).into_iter().collect()
///     }
/// }
///
/// let compiled = Compiler::new().input("specs/shop.yaml").validator(NoDeletes).compile()?;
/// assert!(compiled.tool("shop_delete_customer").is_none());
/// # Ok::<(), mcpgen::Error>(())
/// ```
pub trait Validator: Send + Sync {
    /// The tool's faults, which are then placed at its operation. An error leaves the tool out.
    fn validate(&self, service: &Service, operation: &Operation) -> Vec<Diagnostic>;
}

/// Names the service of a spec that the config does not name.
///
/// ```
/// struct ByTitle;
///
/// impl mcpgen::ServiceNamer for ByTitle {
///     fn name(&self, _source: &str, title: &str) -> Option<String> {
///         Some(title.to_owned())
///     }
/// }
///
/// let compiler = mcpgen::Compiler::new().input("specs/shop.yaml").service_namer(ByTitle);
/// assert_eq!(compiler.compile()?.services()[0].name, "corner_shop");
/// # Ok::<(), mcpgen::Error>(())
/// ```
pub trait ServiceNamer: Send + Sync {
    /// `source` is the spec's path from its input folder, or its URL. The name is put in snake
    /// case, and `None` leaves the choice to the built-in rule.
    fn name(&self, source: &str, title: &str) -> Option<String>;
}
