//! JSON text into a table, through `serde_json`.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::builder::{Builder, FaultKind, MAX_NESTING, ParseFault};
use super::document::{Span, Stored, Table};

/// The key under which `serde_json` gives a number when its `arbitrary_precision` is on.
const NUMBER_KEY: &str = "$serde_json::private::Number";

pub(super) fn parse(text: &str) -> Result<Table, ParseFault> {
    let mut builder = Builder::new(text);
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    let Err(error) = Fill(&mut builder).deserialize(&mut parser).and_then(|()| parser.end()) else {
        return Ok(builder.finish());
    };
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let message = error.to_string();
    let kind = if error.is_data() && builder.depth() >= MAX_NESTING {
        FaultKind::Nesting
    } else {
        FaultKind::Json(message.split(" at line ").next().unwrap_or_default().to_owned())
    };
    Err(ParseFault { kind, offset: line_start + error.column().saturating_sub(1) })
}

/// Adds the next value to the table.
struct Fill<'b, 's>(&'b mut Builder<'s>);

impl Fill<'_, '_> {
    fn scalar<E>(self, value: Stored) -> Result<(), E> {
        self.0.push(value);
        Ok(())
    }

    fn number<E>(self, number: impl ToString) -> Result<(), E> {
        let span = self.0.span(&number.to_string());
        self.scalar(Stored::Number(span))
    }
}

impl<'de> DeserializeSeed<'de> for Fill<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Fill<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.scalar(Stored::Null)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.scalar(Stored::Bool(value))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.number(value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.number(value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        // `Debug` keeps the `.0` of `"swagger": 2.0`.
        self.number(format_args!("{value:?}"))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        let span = Text(self.0).visit_str(text)?;
        self.scalar(Stored::String(span))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.0.open_array().map_err(too_deep)?;
        while items.next_element_seed(Fill(self.0))?.is_some() {}
        self.0.close();
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let object = self.0.open_object().map_err(too_deep)?;
        while let Some(key) = members.next_key_seed(Text(self.0))? {
            self.0.key(key);
            members.next_value_seed(Fill(self.0))?;
        }
        self.0.close();
        let slots = &self.0.table.slots[object as usize..];
        if let [_, only] = slots
            && let Stored::String(digits) = only.value
            && self.0.key_of(object + 1) == NUMBER_KEY
        {
            self.0.table.slots.pop();
            self.0.table.slots[object as usize].value = Stored::Number(digits);
        }
        Ok(())
    }
}

fn too_deep<E: Error>(_: FaultKind) -> E {
    E::custom("too deep")
}

/// Reads a key or a string, and notes where it stands.
struct Text<'b, 's>(&'b mut Builder<'s>);

impl<'de> DeserializeSeed<'de> for Text<'_, '_> {
    type Value = Span;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Span, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Text<'_, '_> {
    type Value = Span;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Span, E> {
        if let Some(after_quote) = self.0.offset_of(text) {
            self.0.at(after_quote - 1);
        }
        Ok(self.0.span(text))
    }
}
