//! Rust modules: an argument struct per tool, the types that it reaches, and a table of the tools.
//!
//! `plan` and `unions` choose the types, `layout` boxes them, `names` names them, and `items` and
//! `module` spell them. Only the spelling is costly, so it is put off until a file is written.

mod docs;
mod idents;
mod items;
mod layout;
mod model;
mod module;
mod names;
mod plan;
mod unions;

use std::sync::Arc;

use quote::quote;

use self::module::{Module, render};
use super::{Emitter, Files};
use crate::Compiled;
use crate::ir::Service;

/// The lints that a spec's own names and shapes would set off.
const ALLOWED: &str = "dead_code, missing_docs, unreachable_pub, unused_imports, rustdoc::bare_urls, clippy::enum_variant_names, clippy::large_enum_variant, clippy::too_many_arguments, clippy::type_complexity, clippy::upper_case_acronyms, clippy::wrong_self_convention";

/// Writes `rust/`. By default that is argument types which need only serde and serde_json.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rust {
    /// Adds the types of replies.
    pub(crate) responses: bool,
    /// Adds a client per service. It needs `responses` and `embedded`.
    pub(crate) client: bool,
    /// Puts the tools themselves in the code, which then needs mcpgen and nothing else.
    pub(crate) embedded: bool,
    /// Leaves out the module of each service, since a server needs none.
    pub(crate) untyped: bool,
}

impl Emitter for Rust {
    fn emit<'a>(&'a self, compiled: &'a Compiled, files: &mut Files<'a>) {
        files.add_with("rust/mod.rs", move || self.root(compiled));
        if !self.embedded {
            files.add_with("rust/support.rs", || {
                module::HEADER.to_owned()
                    + "\n"
                    + &include_str!("../../typed/support.rs").replace('\r', "")
            });
        }
    }

    fn emit_service<'a>(
        &'a self,
        compiled: &'a Compiled,
        service: &'a Service,
        files: &mut Files<'a>,
    ) {
        let stem = stem(&service.name);
        if self.embedded {
            files.add_with(format!("rust/{stem}.json"), || {
                serde_json::to_string(service).unwrap_or_default()
            });
        }
        if self.untyped {
            return;
        }
        let module = Arc::new(Module::plan(*self, service, compiled.graph()));
        for (group, path) in module.parts() {
            let module = Arc::clone(&module);
            files.add_with(format!("rust/{path}"), move || module.part(group));
        }
        files.add_with(format!("rust/{stem}.rs"), move || module.main());
    }
}

impl Rust {
    /// It has no inner attribute, so that it serves `include!` as well as `mod`.
    fn root(&self, compiled: &Compiled) -> String {
        let allowed: proc_macro2::TokenStream = ALLOWED.parse().unwrap_or_default();
        let mut items = Vec::new();
        for service in compiled.services().iter().filter(|_| !self.untyped) {
            let (doc, name) = (docs::summary(&service.title), idents::ident(&stem(&service.name)));
            items.push(quote!(#doc #[rustfmt::skip] #[allow(#allowed)] pub mod #name;));
        }
        items.push(if self.embedded {
            let paths = compiled.services().iter().map(|service| stem(&service.name) + ".json");
            quote! {
                #[doc = " Every tool, ready to serve or to call."]
                #[rustfmt::skip]
                #[allow(dead_code, unreachable_pub)]
                pub static API: ::mcpgen::typed::Api = ::mcpgen::typed::Api::new(&[#(include_str!(#paths)),*]);
            }
        } else {
            quote!(#[rustfmt::skip] #[allow(dead_code, unreachable_pub)] pub mod support;)
        });
        render(items)
    }
}

/// The name of a module or of its file, kept clear of those that Rust, Windows and we give a meaning.
fn stem(name: &str) -> String {
    let name = idents::snake(name);
    let is_device = matches!(name.trim_end_matches(|c: char| c.is_ascii_digit()), "com" | "lpt");
    let is_taken =
        is_device || matches!(name.as_str(), "mod" | "support" | "con" | "prn" | "aux" | "nul");
    if is_taken { name + "_" } else { name }
}
