//! Rust modules: an argument struct per tool, the types that it reaches, and a table of the tools.
//!
//! `plan` and `unions` choose the types, `layout` boxes them, `names` names them, and `items`,
//! `structs` and `module` spell them. Only that is costly, so it waits until a file is written.

mod docs;
mod idents;
mod items;
mod layout;
mod model;
mod module;
mod names;
mod plan;
mod structs;
mod syntax;
mod unions;

use std::sync::Arc;

use syn::parse_quote;

use self::module::{Module, render};
use super::{Emitter, Files};
use crate::model::ir::{FORMAT_VERSION, RustCode, Service};
use crate::model::{Compiled, stored};
use crate::support::text;

/// Writes `rust/`, for one of two places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rust {
    /// A generated folder. A module needs only serde and serde_json, unless it has a client.
    Folder,
    /// A build's `OUT_DIR`. The code needs only mcpgen, and has a module only on request.
    Build,
}

impl Emitter for Rust {
    fn emit<'a>(&'a self, compiled: &'a Compiled, files: &mut Files<'a>) {
        files.add_with("rust/mod.rs", move || self.root(compiled));
        if self.needs_support(compiled) {
            let source = include_str!("../../model/typed/support.rs").replace('\r', "");
            files.add("rust/support.rs", format!("{}\n{source}", module::HEADER));
        }
    }

    fn emit_service<'a>(
        &'a self,
        compiled: &'a Compiled,
        service: &'a Service,
        files: &mut Files<'a>,
    ) {
        let (stem, is_linked) = (stem(&service.name), self.is_linked(service));
        if is_linked {
            files.add_with(format!("rust/{stem}.json"), || stored::write_service(service));
        }
        let Some(code) = self.code(service) else { return };
        let module = Arc::new(Module::plan(service, compiled.graph(), code, is_linked));
        for (group, path) in module.parts() {
            let module = Arc::clone(&module);
            files.add_with(format!("rust/{path}"), move || module.part(group));
        }
        files.add_with(format!("rust/{stem}.rs"), move || module.main());
    }
}

impl Rust {
    fn code(self, service: &Service) -> Option<RustCode> {
        service.rust.or((self == Self::Folder).then_some(RustCode::Arguments))
    }

    /// Whether a service's code holds its tools as data, and depends on mcpgen in place of serde.
    fn is_linked(self, service: &Service) -> bool {
        self == Self::Build || service.rust == Some(RustCode::Client)
    }

    fn needs_support(self, compiled: &Compiled) -> bool {
        !compiled.services().iter().all(|service| self.is_linked(service))
    }

    /// It has no inner attribute, so that it serves `include!` as well as `mod`.
    fn root(self, compiled: &Compiled) -> String {
        let mut items = Vec::new();
        for service in compiled.services().iter().filter(|service| self.code(service).is_some()) {
            let (doc, name) = (docs::summary(&service.title), idents::ident(&stem(&service.name)));
            // A program uses few of the types, and their names and sizes are the spec's doing.
            items.push(parse_quote! {
                #doc
                #[rustfmt::skip]
                #[allow(dead_code, missing_docs, unreachable_pub, unused_imports, rustdoc::bare_urls)]
                #[allow(clippy::enum_variant_names, clippy::upper_case_acronyms)]
                #[allow(clippy::large_enum_variant, clippy::too_many_arguments, clippy::type_complexity)]
                #[allow(clippy::wrong_self_convention)]
                pub mod #name;
            });
        }
        let linked = compiled.services().iter().filter(|service| self.is_linked(service));
        if linked.clone().any(|service| service.format_version() > FORMAT_VERSION) {
            items.push(parse_quote! {
                #[doc = " If this does not compile, upgrade mcpgen: yours would ignore rules of these tools."]
                const _: () = ::mcpgen::typed::Api::READS_FORMAT_2;
            });
        }
        let paths: Vec<_> = linked.map(|service| stem(&service.name) + ".json").collect();
        items.extend((!paths.is_empty()).then(|| parse_quote! {
            #[doc = " The tools, ready to serve or to call."]
            #[rustfmt::skip]
            #[allow(dead_code, unreachable_pub)]
            pub static API: ::mcpgen::typed::Api = ::mcpgen::typed::Api::new(&[#(include_str!(#paths)),*]);
        }));
        items.extend(self.needs_support(compiled).then(|| {
            parse_quote! {
                #[rustfmt::skip]
                #[allow(dead_code, unreachable_pub)]
                pub mod support;
            }
        }));
        render(items)
    }
}

/// The name of a module or of its file, kept clear of those that Rust, Windows and we give a meaning.
fn stem(name: &str) -> String {
    let name = idents::snake(name);
    let is_taken = matches!(name.as_str(), "mod" | "support") || text::is_device_name(&name);
    if is_taken { name + "_" } else { name }
}
