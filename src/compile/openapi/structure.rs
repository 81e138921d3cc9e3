//! Faults in a spec's structure that cost no tool, so only `validate` looks for them.

use super::Version;
use super::context::Lowering;
use super::operation::{METHODS, Route};
use crate::compile::load::Node;
use crate::support::text;

const ROOT: &str = "openapi swagger $self info jsonSchemaDialect servers paths webhooks components security tags externalDocs";
const SWAGGER_ROOT: &str = "swagger info host basePath schemes consumes produces paths definitions parameters responses \
    securityDefinitions security tags externalDocs";
const PATH_ITEM: &str = "$ref summary description servers parameters additionalOperations";
const OPERATION: &str = "tags summary description externalDocs operationId parameters requestBody responses callbacks \
    deprecated security servers consumes produces schemes";
const PARAMETER: &str = "name in description required deprecated allowEmptyValue style explode allowReserved schema example examples content";
const BODY: &str = "description content required";
const RESPONSE: &str = "summary description headers content links schema examples";

impl<'a> Lowering<'_, 'a> {
    pub(super) fn check_structure(&mut self, routes: &[Route<'a>]) {
        let root = self.spec.root();
        let needed: &[_] =
            if self.context.version < Version::V3_1 { &["info", "paths"] } else { &["info"] };
        self.expect_fields(root, if self.is_swagger() { SWAGGER_ROOT } else { ROOT }, needed);
        if let Some(info) = self.field(root, "info") {
            self.expect_fields(
                info,
                "title summary description termsOfService contact license version",
                &["title", "version"],
            );
        }
        let path_item = format!("{PATH_ITEM} {}", METHODS.join(" "));
        for (path, item) in self.entries(root, "paths").filter(|(path, _)| !path.starts_with("x-"))
        {
            if !path.starts_with('/') {
                self.repaired(
                    item,
                    "wrong-shape",
                    format!("expected a path that starts with `/`, found `{path}`"),
                    "add the slash",
                );
            }
            self.expect_fields(item, &path_item, &[]);
            self.check_parameters(item);
        }
        for operation in routes.iter().filter_map(|route| self.spec.follow(route.node).ok()) {
            self.check_operation(operation);
        }
        // Lowering follows only the references that a tool needs.
        let references =
            self.spec.documents().iter().flat_map(|document| document.members_named(&["$ref"]));
        for (_, reference) in
            references.filter(|(_, reference)| reference.as_str().is_some() && !is_data(*reference))
        {
            self.tolerate(self.spec.target(reference));
        }
    }

    fn check_operation(&mut self, operation: Node<'a>) {
        let spec = self.spec;
        self.expect_fields(
            operation,
            OPERATION,
            if self.context.version < Version::V3_1 { &["responses"] } else { &[] },
        );
        self.check_parameters(operation);
        if let Some(body) = self.field(operation, "requestBody") {
            self.expect_fields(body, BODY, &["content"]);
        }
        let responses =
            self.entries(operation, "responses").filter(|(status, _)| !status.starts_with("x-"));
        for response in responses.filter_map(|(_, listed)| spec.follow(listed).ok()) {
            self.expect_fields(
                response,
                RESPONSE,
                if self.context.version < Version::V3_2 { &["description"] } else { &[] },
            );
        }
    }

    fn check_parameters(&mut self, owner: Node<'a>) {
        if self.is_swagger() {
            return;
        }
        let spec = self.spec;
        let listed = self.items(owner, "parameters").into_iter();
        for parameter in listed.filter_map(|listed| spec.follow(listed).ok()) {
            let needed: &[_] =
                if parameter.get("content").is_some() { &["in"] } else { &["in", "schema"] };
            self.expect_fields(parameter, PARAMETER, needed);
        }
    }

    fn expect_fields(&mut self, node: Node<'a>, known: &str, required: &[&str]) {
        for (key, value) in node
            .entries()
            .filter(|(key, _)| !key.starts_with("x-") && !known.split(' ').any(|name| name == *key))
        {
            let help = text::nearest(key, known.split(' ')).map_or_else(
                || format!("remove it, or name it `x-{key}`"),
                |name| format!("did you mean `{name}`?"),
            );
            self.repaired(
                value,
                "unknown-field",
                format!("expected a field that OpenAPI defines here, found `{key}`"),
                &help,
            );
        }
        for key in required.iter().filter(|key| node.get(key).is_none()) {
            self.repaired(
                node,
                "missing-field",
                format!("expected the field `{key}`, found none"),
                &format!("add `{key}`"),
            );
        }
    }
}

/// Whether a `$ref` is part of a value or of an extension, where it may be only data.
fn is_data(reference: Node<'_>) -> bool {
    const DATA: [&str; 6] = ["example", "value", "dataValue", "default", "enum", "const"];
    /// The objects whose keys are names that authors choose, such as a property called `value`.
    const TABLES: [&str; 8] = [
        "properties",
        "responses",
        "headers",
        "parameters",
        "schemas",
        "definitions",
        "$defs",
        "securitySchemes",
    ];
    reference.ancestors().zip(reference.ancestors().skip(1)).any(|(node, parent)| {
        let key = node.key();
        let holds_data =
            DATA.contains(&key) || key.starts_with("x-") || key == "examples" && node.is_array();
        holds_data && !TABLES.contains(&parent.key())
    })
}
