//! Finds a spec's operations, and lowers each.

use super::body::Offered;
use super::context::Lowering;
use super::{Version, prose, security};
use crate::compile::load::Node;
use crate::compile::resolve::reference_in;
use crate::model::Diagnostic;
use crate::model::ir::{Hints, Operation, Requirement, Service};
use crate::model::limits::{MAX_DESCRIPTION, MAX_TITLE};
use crate::support::text;

pub(super) const METHODS: [&str; 9] =
    ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

/// An operation in the spec.
pub(super) struct Route<'a> {
    pub(super) path: &'a str,
    pub(super) method: String,
    /// Its path item: what a `$ref` brought in, then what stands beside that.
    pub(super) items: Vec<Node<'a>>,
    pub(super) node: Node<'a>,
}

/// An operation whose body is not arguments yet, since that takes the shared schemas.
pub(super) struct Draft {
    pub(super) operation: Operation,
    pub(super) body: Option<Offered>,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn routes(&mut self, sections: &[&str]) -> Vec<Route<'a>> {
        let mut routes = Vec::new();
        for section in sections {
            for (path, listed) in
                self.entries(self.spec.root(), section).filter(|(path, _)| !path.starts_with("x-"))
            {
                let brought =
                    reference_in(listed).and_then(|_| self.tolerate(self.spec.follow(listed)));
                let items: Vec<_> = brought.into_iter().chain([listed]).collect();
                let mut by_method = indexmap::IndexMap::new();
                for item in &items {
                    by_method.extend(self.operations_in(*item));
                }
                routes.extend(by_method.into_iter().map(|(method, node)| Route {
                    path,
                    method,
                    items: items.clone(),
                    node,
                }));
            }
        }
        routes
    }

    fn operations_in(&mut self, item: Node<'a>) -> Vec<(String, Node<'a>)> {
        if !item.is_object() && !item.is_null() {
            self.unexpected(item, "a path item");
        }
        let standard = item
            .entries()
            .filter(|(key, _)| METHODS.iter().any(|method| key.eq_ignore_ascii_case(method)));
        let others = (self.context.version >= Version::V3_2)
            .then(|| self.entries(item, "additionalOperations"));
        standard
            .chain(others.into_iter().flatten())
            .map(|(method, node)| (method.to_ascii_uppercase(), node))
            .collect()
    }

    /// Fails if a request could not be made as the spec means it.
    pub(super) fn operation(
        &mut self,
        route: &Route<'a>,
        service: &Service,
        usual_security: &[Requirement],
    ) -> Result<Draft, Diagnostic> {
        let node = self.spec.follow(route.node)?;
        if !node.is_object() {
            return Err(node.warning(
                "wrong-shape",
                format!("expected an operation, found {}", node.kind()),
                "write an object here",
            ));
        }
        let owners: Vec<_> = route.items.iter().copied().chain([node]).collect();
        let own_server = owners.iter().rev().find_map(|owner| self.own_server(*owner));
        let mut operation = Operation {
            operation_id: node
                .text_at("operationId")
                .filter(|id| !id.trim().is_empty())
                .map(str::to_owned),
            method: route.method.clone(),
            path: route.path.to_owned(),
            tags: self.texts(node, "tags").into_iter().map(prose::clean).collect(),
            deprecated: node.flag("deprecated"),
            internal: owners.iter().any(|owner| owner.flag("x-internal")),
            hints: Hints::of_method(&route.method),
            security: self
                .requirements(node, &service.security_schemes)
                .unwrap_or_else(|| usual_security.to_vec()),
            server: own_server.filter(|server| Some(server) != service.server.as_ref()),
            extensions: self.extensions(node),
            origin: node.location(),
            ..Operation::default()
        };
        let declared = self.declared_parameters(&owners, route.path)?;
        operation.arguments = self.parameters(&declared, &operation, node)?;
        security::absorb_parameters(&mut operation, &service.security_schemes);
        let body = self.body(node, &declared)?;
        operation.responses = self.responses(node);
        let mut words = |owner: &Node<'a>| {
            (prose::one_line(&self.prose(*owner, "summary")), self.prose(*owner, "description"))
        };
        let (summary, details) = owners
            .iter()
            .rev()
            .map(&mut words)
            .find(|words| *words != Default::default())
            .unwrap_or_default();
        describe(&mut operation, &summary, details);
        Ok(Draft { operation, body })
    }
}

/// Sets the title, and a description that opens with what the call does.
pub(in crate::compile) fn describe(operation: &mut Operation, summary: &str, details: String) {
    let description = if summary.is_empty() && details.is_empty() {
        let words = text::snake_case(operation.operation_id.as_deref().unwrap_or_default())
            .replace('_', " ");
        match words.split_at_checked(1) {
            Some((first, rest)) => {
                format!("{}{rest} ({}).", first.to_uppercase(), operation.route())
            }
            None => operation.route(),
        }
    } else if details.is_empty() {
        summary.to_owned()
    } else if opens_with(&details, summary) {
        details
    } else {
        format!(
            "{summary}{}\n\n{details}",
            if summary.ends_with(char::is_alphanumeric) { "." } else { "" }
        )
    };
    let title = prose::one_line(text::first_sentence(if summary.is_empty() {
        &description
    } else {
        summary
    }));
    operation.title = text::shorten(title.trim_end_matches('.'), MAX_TITLE).into_owned();
    operation.description = text::shorten(&description, MAX_DESCRIPTION).into_owned();
}

/// Whether a text starts with the letters of `words`, whatever their case and punctuation.
fn opens_with(text: &str, words: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).take(200)
    }
    let mut opening = letters(text);
    letters(words).all(|letter| opening.next() == Some(letter))
}
