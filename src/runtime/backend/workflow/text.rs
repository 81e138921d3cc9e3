//! Puts a value into a text so that it stays a value, whatever it holds.

use std::borrow::Cow;

use serde_json::Value;

use crate::support::media::MediaKind;
use crate::support::{exact, json, pointer, text};

/// The language of a text that has expressions in braces.
#[derive(Clone, Copy)]
pub(super) enum Syntax {
    Plain,
    /// JSON or JSONPath, and the quote of the string that is open.
    Json {
        quote: Option<char>,
    },
    Form,
    Xml,
    Pointer,
}

impl Syntax {
    pub(super) fn of(media: MediaKind) -> Self {
        match media {
            MediaKind::Json | MediaKind::Multipart => Self::Json { quote: None },
            MediaKind::Form => Self::Form,
            MediaKind::Xml => Self::Xml,
            MediaKind::Text | MediaKind::Binary => Self::Plain,
        }
    }

    /// Adds what the workflow's author wrote.
    pub(super) fn add_own(&mut self, text: &mut String, own: &str) {
        text.push_str(own);
        let Self::Json { quote } = self else { return };
        let mut characters = own.chars();
        while let Some(c) = characters.next() {
            match (c, *quote) {
                ('"' | '\'', None) => *quote = Some(c),
                ('\\', Some(_)) => _ = characters.next(),
                (_, Some(open)) if c == open => *quote = None,
                _ => {}
            }
        }
    }

    pub(super) fn add_value(self, text: &mut String, value: Option<&Value>) {
        let plain = value.map(plain).unwrap_or_default();
        text.push_str(&match self {
            Self::Plain => plain,
            Self::Json { quote: None } => exact::to_json(&value).into(),
            Self::Json { quote: Some(quote) } => {
                let quoted = json::to_text(&plain);
                let inside = &quoted[1..quoted.len() - 1];
                match quote {
                    '\'' => inside.replace("\\\"", "\"").replace('\'', "\\'").into(),
                    _ => inside.to_owned().into(),
                }
            }
            Self::Form => text::percent_encode(&plain).into(),
            Self::Xml => {
                let entities = [
                    ("&", "&amp;"),
                    ("<", "&lt;"),
                    (">", "&gt;"),
                    ("\"", "&quot;"),
                    ("'", "&apos;"),
                ];
                let escape = |text: String, (sign, entity)| text.replace(sign, entity);
                entities.into_iter().fold(plain.into_owned(), escape).into()
            }
            Self::Pointer => pointer::escape(&plain).into_owned().into(),
        });
    }
}

/// A string as it is, and any other value as JSON.
pub(super) fn plain(value: &Value) -> Cow<'_, str> {
    exact::digits(value).or(value.as_str()).map_or_else(|| exact::to_json(value).into(), Cow::from)
}
