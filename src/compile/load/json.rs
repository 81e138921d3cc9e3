//! JSON text into a table, from the tokens of `jiter`.

use jiter::{Jiter, JiterError, Peek};

use super::builder::{Builder, FaultKind, ParseFault};
use super::document::{Span, Stored, Table};

pub(super) fn parse(text: &str) -> Result<Table, ParseFault> {
    let (mut tokens, mut builder) = (Jiter::new(text.as_bytes()), Builder::new(text));
    let first = tokens.peek()?;
    add_value(&mut tokens, first, &mut builder)?;
    tokens.finish()?;
    Ok(builder.finish())
}

/// Adds the value that starts with `first`. The builder's limit on nesting bounds the recursion.
fn add_value(
    tokens: &mut Jiter<'_>,
    first: Peek,
    builder: &mut Builder<'_>,
) -> Result<(), ParseFault> {
    let start = tokens.current_index();
    let here = |kind| ParseFault { kind, offset: start };
    builder.at(start);
    let scalar = match first {
        Peek::Object => {
            builder.open_object().map_err(here)?;
            let mut key = tokens.known_object()?;
            while let Some(text) = key {
                // A key with an escape is a copy, and leaves the place to its value.
                if let Some(after_quote) = builder.offset_of(text) {
                    builder.at(after_quote - 1);
                }
                let span = builder.span(text);
                builder.key(span);
                let first = tokens.peek()?;
                add_value(tokens, first, builder)?;
                key = tokens.next_key()?;
            }
            builder.close();
            return Ok(());
        }
        Peek::Array => {
            builder.open_array().map_err(here)?;
            let mut item = tokens.known_array()?;
            while let Some(first) = item {
                add_value(tokens, first, builder)?;
                item = tokens.array_step()?;
            }
            builder.close();
            return Ok(());
        }
        Peek::String => Stored::String(builder.span(tokens.known_str()?)),
        Peek::True | Peek::False => Stored::Bool(tokens.known_bool(first)?),
        Peek::Null => tokens.known_null().map(|()| Stored::Null)?,
        _ => {
            let len = tokens.known_number_bytes(first)?.len();
            Stored::Number(Span { start: start as u32, len: len as u32 })
        }
    };
    builder.push(scalar);
    Ok(())
}

impl From<JiterError> for ParseFault {
    fn from(error: JiterError) -> Self {
        Self { kind: FaultKind::Json(error.error_type.to_string()), offset: error.index }
    }
}
