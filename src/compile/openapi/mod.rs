//! Swagger 2.0 and OpenAPI 3.0, 3.1 and 3.2 into one IR. No later stage knows OpenAPI.

mod body;
mod body_arguments;
mod context;
mod encoding;
mod keys;
mod oauth;
mod offers;
mod operation;
#[cfg(test)]
mod oracle;
mod parameters;
mod placeholder;
pub(crate) mod prose;
mod responses;
mod schema;
mod security;
mod servers;
mod structure;
mod workflow;

use foldhash::HashSet;
use rayon::prelude::*;

use self::context::{Context, Lowering};
#[cfg(feature = "graphql")]
pub(super) use self::keys::assign as assign_keys;
#[cfg(feature = "graphql")]
pub(super) use self::operation::describe;
use self::operation::{Draft, Route};
pub(crate) use self::schema::portable_pattern;
pub(crate) use self::workflow::declare_workflow;
use crate::compile::Detail;
use crate::compile::load::Node;
use crate::compile::resolve::Spec;
use crate::model::ir::{Operation, SchemaId, Schemas, Service};
use crate::model::{Diagnostic, Severity};
use crate::support::text;

const MAX_SERVICE_DESCRIPTION: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Version {
    Swagger2,
    V3_0,
    V3_1,
    V3_2,
}

/// What is wanted of a spec beside all that calls need.
#[derive(Default)]
pub(crate) struct Options<'a> {
    pub(crate) detail: Detail,
    /// Top-level keys, beside `paths`, that hold operations.
    pub(crate) path_sections: Vec<&'a str>,
    /// What the names of the `x-*` fields to keep start with.
    pub(crate) extensions: Vec<&'a str>,
}

/// One spec as a service that has no name yet.
pub(crate) struct Lowered {
    pub(crate) service: Service,
    /// How many operations could not be compiled.
    pub(crate) skipped: usize,
}

/// Lowers a spec's operations, and the schemas that they reach.
pub(crate) fn lower(
    spec: &Spec,
    options: &Options<'_>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Lowered, Diagnostic> {
    let context =
        Context { spec, version: version_of(spec.root())?, options, subtypes: Default::default() };
    let mut lowering = context.begin();
    let mut service = lowering.service();
    let routes = lowering.routes(&[&["paths"], &*options.path_sections].concat());
    if options.detail == Detail::Structure {
        lowering.check_structure(&routes);
    }
    let drafts = lowering.drafts(&routes, &service);
    service.schemas = lowering.shared_schemas();
    service.operations =
        drafts.into_par_iter().map(|draft| finish(*draft, &service.schemas)).collect();
    warnings.append(&mut lowering.warnings);
    Ok(Lowered { skipped: routes.len() - service.operations.len(), service })
}

fn version_of(root: Node<'_>) -> Result<Version, Diagnostic> {
    let node = root.get("openapi").or(root.get("swagger")).unwrap_or(root);
    let written = node.text().unwrap_or_default().trim();
    let mut numbers = written.split('.');
    match (numbers.next(), numbers.next()) {
        (Some("2"), Some("0") | None) => Ok(Version::Swagger2),
        (Some("3"), Some("0") | None) => Ok(Version::V3_0),
        (Some("3"), Some("1")) => Ok(Version::V3_1),
        (Some("3"), Some("2")) => Ok(Version::V3_2),
        _ => {
            let help = "mcpgen reads Swagger 2.0 and OpenAPI 3.0, 3.1 and 3.2";
            let fault = node.warning(
                "unknown-version",
                format!("version {written} is not supported"),
                help,
            );
            Err(Diagnostic { severity: Severity::Error, ..fault })
        }
    }
}

impl<'c, 'a> Lowering<'c, 'a> {
    fn service(&mut self) -> Service {
        let root = self.spec.root();
        let info = self.field(root, "info").unwrap_or(root);
        let mut service = Service {
            title: prose::one_line(&self.prose(info, "title")),
            version: prose::one_line(&self.prose(info, "version")),
            description: text::shorten(&self.prose(info, "description"), MAX_SERVICE_DESCRIPTION)
                .into_owned(),
            sources: vec![root.document.origin.name.clone()],
            server: self.root_server(),
            ..Service::default()
        };
        self.add_security_schemes(&mut service);
        for tag in self.items(root, "tags") {
            let about = prose::one_line(text::first_sentence(&self.prose(tag, "description")));
            let group = tag.text_at("name").map(text::snake_case).filter(|_| !about.is_empty());
            service.group_descriptions.extend(group.map(|group| (group, about)));
        }
        service
    }

    #[expect(clippy::vec_box, reason = "a draft is large, and moves from list to list")]
    fn drafts(&mut self, routes: &[Route<'a>], service: &Service) -> Vec<Box<Draft>> {
        let is_asked_for = |route: &Route<'_>| {
            self.spec
                .follow(route.node)
                .is_ok_and(|node| node.get("security").is_some_and(|list| list.len() > 0))
        };
        let unasked = if routes.iter().any(is_asked_for) {
            Vec::new()
        } else {
            security::all_optional(&service.security_schemes)
        };
        let usual =
            self.requirements(self.spec.root(), &service.security_schemes).unwrap_or(unasked);
        let drafts = self.in_parallel(routes, |lowering, route| {
            let draft = lowering.operation(route, service, &usual).map_err(|fault| Diagnostic {
                message: format!("{} {} is skipped: {}", route.method, route.path, fault.message),
                ..fault
            });
            lowering.tolerate(draft).map(Box::new)
        });
        drafts.into_iter().flatten().collect()
    }

    /// Lowers the schemas that were referred to, then those that they refer to, and so on.
    fn shared_schemas(&mut self) -> Schemas {
        let (mut schemas, mut seen) = (Schemas::default(), HashSet::<SchemaId>::default());
        while !self.wanted.is_empty() {
            let mut wave = std::mem::take(&mut self.wanted);
            wave.retain(|(id, _)| seen.insert(id.clone()));
            let definitions =
                self.in_parallel(&wave, |lowering, (_, nodes)| lowering.definition(nodes));
            schemas.0.extend(wave.into_iter().map(|(id, _)| id).zip(definitions));
        }
        schemas
    }

    /// Gives each piece of work a lowering of its own, and takes over what they collect, in order.
    fn in_parallel<I: Sync, O: Send>(
        &mut self,
        pieces: &[I],
        work: impl Fn(&mut Lowering<'c, 'a>, &I) -> O + Sync,
    ) -> Vec<O> {
        let context = self.context;
        let run = |piece| {
            let mut lowering = context.begin();
            (work(&mut lowering, piece), lowering)
        };
        let done: Vec<_> = pieces.par_iter().map(run).collect();
        let take_over = |(result, mut lowering): (O, Lowering<'c, 'a>)| {
            self.warnings.append(&mut lowering.warnings);
            self.wanted.append(&mut lowering.wanted);
            result
        };
        done.into_iter().map(take_over).collect()
    }
}

fn finish(Draft { mut operation, body }: Draft, schemas: &Schemas) -> Operation {
    if let Some(body) = body {
        body_arguments::add(&mut operation, body, schemas);
    }
    keys::assign(&mut operation.arguments);
    operation
}
