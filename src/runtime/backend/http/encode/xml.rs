//! Writes a value as XML, as the schema's `xml` objects say.

use std::sync::LazyLock;

use serde_json::Value;

use super::style;
use crate::model::ir::{Schema, Schemas, Xml};
use crate::runtime::{Arguments, CallError};

static PLAIN: LazyLock<(Schema, Xml)> = LazyLock::new(Default::default);

struct Writer<'a> {
    schemas: &'a Schemas,
    text: String,
}

pub(super) fn write(
    schemas: &Schemas,
    schema: &Schema,
    root: Option<&Xml>,
    value: &Value,
) -> Result<String, CallError> {
    let mut writer = Writer { schemas, text: String::new() };
    // A document has one root, so an array is wrapped whatever its schema says.
    let xml = Xml { wrapped: true, ..root.unwrap_or(writer.xml_of(schema)).clone() };
    let name = schemas.resolve(schema).id.map_or("root", |id| id.as_str());
    writer.element(name, &xml, schema, value)?;
    Ok(writer.text)
}

impl<'a> Writer<'a> {
    fn xml_of(&self, schema: &'a Schema) -> &'a Xml {
        let shared = || self.schemas.resolve(schema).schema.details().xml.as_ref();
        schema.details().xml.as_ref().or_else(shared).unwrap_or(&PLAIN.1)
    }

    fn element(
        &mut self,
        name: &str,
        xml: &Xml,
        schema: &'a Schema,
        value: &Value,
    ) -> Result<(), CallError> {
        let shape = self.schemas.resolve(schema).schema;
        match value {
            Value::Null => return Ok(()),
            // The name of an array counts only for a wrapper.
            Value::Array(items) if !xml.wrapped => return self.items(name, shape, items),
            _ => {}
        }
        let tag = qualified(name, xml)?;
        self.text += &format!("<{tag}{}", declaration(xml)?);
        match value {
            Value::Object(members) => self.members(shape, members)?,
            Value::Array(items) => {
                self.text.push('>');
                self.items(xml.name.as_deref().unwrap_or(name), shape, items)?;
            }
            scalar => self.text += &format!(">{}", escape(&style::text(scalar), false)?),
        }
        self.text += &format!("</{tag}>");
        Ok(())
    }

    fn items(&mut self, name: &str, array: &'a Schema, items: &[Value]) -> Result<(), CallError> {
        let schema = array.items.as_deref().unwrap_or(&PLAIN.0);
        items.iter().try_for_each(|item| self.element(name, self.xml_of(schema), schema, item))
    }

    /// The attributes, the end of the start tag, and the children in the order of the schema.
    fn members(&mut self, object: &'a Schema, members: &Arguments) -> Result<(), CallError> {
        let mut ordered: Vec<_> = members.iter().filter(|(_, value)| !value.is_null()).collect();
        ordered
            .sort_by_key(|(name, _)| object.properties.get_index_of(*name).unwrap_or(usize::MAX));
        let schema_of = |name: &str| object.properties.get(name).unwrap_or(&PLAIN.0);
        let (attributes, children): (Vec<_>, Vec<_>) =
            ordered.into_iter().partition(|(name, _)| self.xml_of(schema_of(name)).attribute);
        let tag_start = self.text.rfind('<').unwrap_or_default();
        for (name, value) in attributes {
            let xml = self.xml_of(schema_of(name));
            let namespace = declaration(xml)?;
            if xml.prefix.is_some() && !self.text[tag_start..].contains(&namespace) {
                self.text += &namespace;
            }
            self.text +=
                &format!(" {}=\"{}\"", qualified(name, xml)?, escape(&style::text(value), true)?);
        }
        self.text.push('>');
        for (name, value) in children {
            match self.xml_of(schema_of(name)) {
                xml if xml.text => self.text += &escape(&style::text(value), false)?,
                xml => self.element(name, xml, schema_of(name), value)?,
            }
        }
        Ok(())
    }
}

fn qualified(name: &str, xml: &Xml) -> Result<String, CallError> {
    let name = checked(xml.name.as_deref().unwrap_or(name))?;
    Ok(match &xml.prefix {
        Some(prefix) => format!("{}:{name}", checked(prefix)?),
        None => name.to_owned(),
    })
}

fn declaration(xml: &Xml) -> Result<String, CallError> {
    let Some(namespace) = &xml.namespace else { return Ok(String::new()) };
    Ok(match &xml.prefix {
        Some(prefix) => format!(" xmlns:{}=\"{}\"", checked(prefix)?, escape(namespace, true)?),
        None => format!(" xmlns=\"{}\"", escape(namespace, true)?),
    })
}

/// The key of a map is the caller's text, and a name cannot be escaped.
fn checked(name: &str) -> Result<&str, CallError> {
    let starts_well = name.starts_with(|c: char| c.is_alphabetic() || c == '_');
    if starts_well && name.chars().all(|c| c.is_alphanumeric() || "_-.:".contains(c)) {
        return Ok(name);
    }
    Err(CallError::user(format!("`{name}` cannot be a name in XML")))
}

fn escape(text: &str, in_attribute: bool) -> Result<String, CallError> {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' if in_attribute => escaped.push_str("&quot;"),
            '\t' | '\n' if !in_attribute => escaped.push(c),
            '\t' | '\n' | '\r' => escaped.push_str(&format!("&#{};", u32::from(c))),
            '\0'..' ' => return Err(CallError::user("XML cannot hold control characters")),
            _ => escaped.push(c),
        }
    }
    Ok(escaped)
}
