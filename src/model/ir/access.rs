//! The public way to the fields whose types are not promised, so that they can still be made smaller.

use serde_json::Value;

use super::{Operation, Response, Schema};

impl Operation {
    /// The operation's `x-*` fields. They are there only while transformers run.
    pub fn extensions(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.extensions.iter().map(|(name, value)| (name.as_str(), value))
    }
}

impl Response {
    /// The body in the first media type.
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_deref()
    }
}

impl Schema {
    /// Such as `date-time`.
    pub fn format(&self) -> Option<&str> {
        Some(self.format.as_str()).filter(|format| !format.is_empty())
    }

    /// The only values that pass, unless there are none.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// The known properties of an object.
    pub fn properties(&self) -> impl Iterator<Item = (&str, &Schema)> {
        self.properties.iter().map(|(name, schema)| (name.as_str(), schema))
    }

    /// Whether an object must have this property. A request need not have a read-only one.
    pub fn is_required(&self, property: &str) -> bool {
        self.required.iter().any(|name| name == property)
    }

    /// What the items of an array hold.
    pub fn items(&self) -> Option<&Schema> {
        self.items.as_deref()
    }

    /// Branches of which at least one must pass, if there are any.
    pub fn any_of(&self) -> &[Schema] {
        &self.any_of
    }

    /// The schema's `x-*` fields. They are there only while transformers run.
    pub fn extensions(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.extensions.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Sets whether an object must have this property.
    pub fn set_required(&mut self, property: &str, is_required: bool) {
        self.required.retain(|name| name != property);
        self.required.extend(is_required.then(|| property.to_owned()));
    }

    /// Sets the only values that pass. With none, any value of the schema's types does.
    pub fn set_values(&mut self, values: impl IntoIterator<Item = Value>) {
        self.values = values.into_iter().collect();
    }

    /// Adds a value that a tool's example may use.
    pub fn add_example(&mut self, example: Value) {
        self.examples.push(example);
    }

    /// Tells the graph that the value names a resource of this kind, or with `""` of the kind that
    /// its field's name suggests.
    pub fn set_refers_to(&mut self, kind: &str) {
        self.details_mut().refers_to = Some(kind.to_owned());
    }
}
