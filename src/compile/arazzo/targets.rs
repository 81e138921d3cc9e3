//! Finds the operation or the workflow that a step or an action names.

use percent_encoding::percent_decode_str;

use super::documents::SourceDescription;
use super::reader::Reader;
use super::{Declared, identity};
use crate::compile::load::Node;
use crate::model::ir::{Operation, Service};
use crate::support::pointer;

const SOURCES: &str = "$sourceDescriptions.";

/// What a step calls.
#[derive(Clone, Copy)]
pub(super) enum Callee<'a> {
    Operation(&'a Service, &'a Operation),
    Workflow(&'a Declared<'a>),
}

impl<'a> Callee<'a> {
    pub(super) fn operation(self) -> &'a Operation {
        match self {
            Self::Operation(_, operation) => operation,
            Self::Workflow(declared) => &declared.operation,
        }
    }

    pub(super) fn identity(self) -> String {
        match self {
            Self::Operation(service, operation) => identity(&service.name, operation),
            Self::Workflow(declared) => declared.identity.clone(),
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn callee_of(&mut self, step: Node<'a>) -> Option<Callee<'a>> {
        match ["operationId", "operationPath", "workflowId"].map(|key| step.get(key)) {
            [Some(id), None, None] => self.operation_named(id),
            [None, Some(path), None] => self.operation_at(path),
            [None, None, Some(id)] => self.workflow_named(id).map(Callee::Workflow),
            _ => {
                let why = "a step needs one of `operationId`, `operationPath` and `workflowId`";
                self.fault(step, why, "give exactly one")
            }
        }
    }

    pub(super) fn workflow_named(&mut self, node: Node<'a>) -> Option<&'a Declared<'a>> {
        let text = self.text(node)?;
        let (document, id) = match in_source(text) {
            None => (self.own.document, text.strip_prefix("$workflows.").unwrap_or(text)),
            Some((name, id)) => match self.source(node, name)? {
                SourceDescription::Workflows(document) => (*document, id),
                SourceDescription::Api { .. } => {
                    let why = format!("`{name}` is an API, which has no workflows");
                    return self.fault(node, why, "give the source `type: arazzo`");
                }
            },
        };
        let all = self.declared.iter().filter(|declared| declared.document == document);
        let id_of = |declared: &'a Declared<'a>| declared.operation.operation_id.as_deref();
        let found = all.clone().find(|declared| id_of(declared) == Some(id));
        found.or_else(|| self.unknown(node, ("workflow", id), all.filter_map(id_of)))
    }

    fn operation_named(&mut self, node: Node<'a>) -> Option<Callee<'a>> {
        let text = self.text(node)?;
        let (source, id) = in_source(text).map_or((None, text), |(name, id)| (Some(name), id));
        let id_of = |operation: &Operation| operation.operation_id.clone();
        self.operation(node, source, id, id_of)
    }

    /// Such as `{$sourceDescriptions.shop.url}#/paths/~1orders/post`.
    fn operation_at(&mut self, node: Node<'a>) -> Option<Callee<'a>> {
        let (address, fragment) = self.text(node)?.split_once('#').unwrap_or_default();
        let address = address.trim_matches(['{', '}']).strip_prefix(SOURCES);
        let source = address.map(|name| name.strip_suffix(".url").unwrap_or(name));
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let steps: Vec<_> = pointer::steps(&fragment).collect();
        match &steps[..] {
            [table, path, .., method] if table == "paths" => {
                let route = format!("{} {path}", method.to_ascii_uppercase());
                self.operation(node, source, &route, |operation| Some(operation.route()))
            }
            _ => {
                let help = "write `{$sourceDescriptions.NAME.url}#/paths/~1orders/post`";
                self.fault(node, "this is not the pointer of an operation, with its method", help)
            }
        }
    }

    /// The one operation of which `key` gives what is `wanted`. With no source, any API may have it.
    fn operation(
        &mut self,
        node: Node<'a>,
        source: Option<&str>,
        wanted: &str,
        key: impl Fn(&Operation) -> Option<String>,
    ) -> Option<Callee<'a>> {
        let all = &self.document().sources;
        let sources = match source {
            Some(name) => vec![self.source(node, name)?],
            None => all.values().flatten().collect(),
        };
        let candidates: Vec<_> =
            sources.into_iter().flat_map(|it| self.operations_of(it)).collect();
        let mut found =
            candidates.iter().filter(|it| key(it.operation()).as_deref() == Some(wanted));
        let missing = all.values().find_map(|it| it.as_ref().err()).filter(|_| source.is_none());
        match (found.next(), missing) {
            (Some(first), _) if found.all(|other| other.identity() == first.identity()) => {
                Some(*first)
            }
            (Some(_), _) => {
                let help = "write `$sourceDescriptions.NAME.ID`, or use `operationPath`";
                self.fault(node, format!("more than one operation is `{wanted}`"), help)
            }
            (None, Some(fault)) => {
                self.add_fault(fault.clone());
                None
            }
            (None, None) => {
                let known: Vec<_> =
                    candidates.iter().filter_map(|it| key(it.operation())).collect();
                self.unknown(node, ("operation", wanted), known.iter().map(String::as_str))
            }
        }
    }

    fn operations_of(&self, source: &SourceDescription) -> Vec<Callee<'a>> {
        let SourceDescription::Api { service, file } = source else { return Vec::new() };
        let service = self.services.iter().filter(|known| known.name == *service);
        let own = service.flat_map(|service| {
            let is_of_another_spec = move |operation: &&Operation| {
                let origin = &operation.origin.file;
                file.as_ref().is_some_and(|file| file != origin) && service.sources.contains(origin)
            };
            let own = service.operations.iter().filter(move |it| !is_of_another_spec(it));
            own.map(move |operation| Callee::Operation(service, operation))
        });
        own.collect()
    }

    fn source(&mut self, node: Node<'a>, name: &str) -> Option<&'a SourceDescription> {
        let sources = &self.document().sources;
        match sources.get(name) {
            Some(source) => source.as_ref().map_err(|fault| self.add_fault(fault.clone())).ok(),
            None => self.unknown(node, ("source", name), sources.keys().map(String::as_str)),
        }
    }
}

/// The source's name in `$sourceDescriptions.NAME.REST`, and the rest.
pub(super) fn in_source(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix(SOURCES)?.split_once('.')
}
