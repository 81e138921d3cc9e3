//! `not`, `if` and dependencies between properties.
//!
//! Lowering only ever loosens a schema, and under `not` or `if` that would refuse good values.
//! So these are kept only where their test is simple enough to come through exactly.

use crate::compile::load::Node;
use crate::compile::openapi::context::Lowering;
use crate::model::ir::{Condition, Schema, Types};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn read_conditions(&mut self, schema: &mut Schema, node: Node<'a>, depth: usize) {
        for (key, value) in node.entries() {
            match key {
                "not" if is_exact(value) => {
                    let not = self.merged(&[value], depth + 1);
                    if not.required.len() == 2 && value.len() == 1 {
                        schema.details_mut().exclusive.push(not.required.to_vec());
                    } else {
                        schema.details_mut().not = Some(Box::new(not));
                    }
                }
                "if" if is_exact(value) => {
                    let mut branch = |key: &str| {
                        node.get(key)
                            .map(|branch| self.merged(&[branch], depth + 1))
                            .unwrap_or_default()
                    };
                    let condition = Condition {
                        when: branch("if"),
                        then: branch("then"),
                        otherwise: branch("else"),
                    };
                    schema.details_mut().conditions.push(condition);
                }
                "dependentRequired" | "dependentSchemas" | "dependencies" => {
                    for (name, needs) in value.entries() {
                        let then = if needs.is_array() {
                            requiring(needs.items().filter_map(Node::text))
                        } else {
                            self.merged(&[needs], depth + 1)
                        };
                        let mut when = requiring([name]);
                        when.types = Types::OBJECT;
                        let condition = Condition { when, then, ..Condition::default() };
                        schema.details_mut().conditions.push(condition);
                    }
                }
                _ => {}
            }
        }
    }
}

fn requiring<'a>(names: impl IntoIterator<Item = &'a str>) -> Schema {
    let mut schema = Schema::default();
    schema.required = names.into_iter().map(str::to_owned).collect();
    schema
}

fn is_exact(test: Node<'_>) -> bool {
    test.len() > 0
        && test.is_object()
        && test.entries().all(|(key, value)| match key {
            "type" => value.as_str().and_then(Types::named).is_some(),
            "enum" | "required" => value.is_array() && value.len() > 0,
            "const" => true,
            "properties" => value.entries().all(|(_, property)| is_exact(property)),
            _ => false,
        })
}
