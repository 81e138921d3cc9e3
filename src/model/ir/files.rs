//! Which parts of a body are files. Compiling and calling must agree on it.

use serde_json::Value;

use super::{Schema, Schemas};

impl Schemas {
    /// A schema, and the branches right under it.
    pub(crate) fn branches<'a>(&'a self, schema: &'a Schema) -> impl Iterator<Item = &'a Schema> {
        let shape = self.resolve(schema).schema;
        std::iter::once(shape).chain(shape.any_of.iter().map(|branch| self.resolve(branch).schema))
    }

    /// What an object, and each branch of a union of objects, says of one field.
    pub(crate) fn field<'a>(
        &'a self,
        object: &'a Schema,
        name: &str,
    ) -> impl Iterator<Item = &'a Schema> {
        self.branches(object).filter_map(move |shape| shape.properties.get(name))
    }

    /// Whether a value may be bytes.
    pub(crate) fn is_file(&self, schema: &Schema) -> bool {
        self.branches(schema).any(Schema::is_binary)
    }

    /// Whether a value may be bytes or a list of them.
    pub(crate) fn holds_files(&self, schema: &Schema) -> bool {
        self.branches(schema).any(|shape| {
            shape.is_binary() || shape.items.as_ref().is_some_and(|items| self.is_file(items))
        })
    }

    /// Whether a value gives a file, by itself or in one of its fields.
    pub(crate) fn gives_file(&self, schema: &Schema, value: &Value) -> bool {
        let is_given = |value: &Value| value.is_string() || value[0].is_string();
        let in_field = |(name, value): (&String, &Value)| {
            is_given(value) && self.field(schema, name).any(|field| self.holds_files(field))
        };
        match value {
            Value::Object(fields) => fields.iter().any(in_field),
            value => is_given(value) && self.holds_files(schema),
        }
    }
}
