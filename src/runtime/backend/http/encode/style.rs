//! OpenAPI's parameter styles: how a value is spelt in a path, query, header, cookie or form.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, percent_encode};
use serde_json::Value;

use crate::model::ir::{Encoding, Style};
use crate::support::exact;
use crate::support::media::MediaKind;
use crate::support::text::RESERVED;

/// How a style spells a value, after RFC 6570.
struct Spelling {
    /// What comes before the value.
    prefix: &'static str,
    /// What is between the items of a value that is not exploded.
    delimiter: &'static str,
    /// What is between exploded items in a path or a header.
    separator: &'static str,
}

const fn spelling(style: Option<Style>) -> Spelling {
    let (prefix, delimiter, separator) = match style {
        Some(Style::Label) => (".", ",", "."),
        Some(Style::Matrix) => (";", ",", ";"),
        Some(Style::SpaceDelimited) => ("", " ", " "),
        Some(Style::PipeDelimited) => ("", "|", "|"),
        Some(Style::TabDelimited) => ("", "\t", "\t"),
        Some(Style::Simple | Style::Form | Style::Cookie | Style::DeepObject) | None => {
            ("", ",", ",")
        }
    };
    Spelling { prefix, delimiter, separator }
}

/// What is percent-encoded in a value.
#[derive(Clone, Copy)]
pub(super) struct Escape {
    set: Option<&'static AsciiSet>,
    /// Whether what the caller has escaped stays as it is, as `allowReserved` says.
    keeps_escapes: bool,
}

const IN_NAMES: &AsciiSet = &RESERVED.remove(b'$');
const ANYWHERE: &AsciiSet = &(IN_NAMES.remove(b':').remove(b'@').remove(b'!').remove(b'\''))
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b',')
    .remove(b';')
    .remove(b'=');
/// With `allowReserved`, only what would end or change the value in its place.
const IN_QUERY: &AsciiSet = &ANYWHERE.remove(b'/').remove(b'?');
const IN_PATH: &AsciiSet = &ANYWHERE.remove(b'&').remove(b'+');
const IN_SEGMENTS: &AsciiSet = &IN_PATH.remove(b'/');
const BUT_SLASHES: &AsciiSet = &RESERVED.remove(b'/');

impl Escape {
    pub(super) const NOTHING: Self = Self { set: None, keeps_escapes: false };
    /// All but letters, digits and `-._~`.
    pub(super) const RESERVED: Self = Self { set: Some(RESERVED), keeps_escapes: false };
    /// For a part of a URL, which is escaped already.
    pub(super) const HREF: Self = Self { set: Some(IN_SEGMENTS), keeps_escapes: true };

    pub(super) fn of_query(encoding: &Encoding) -> Self {
        let set = if encoding.allow_reserved { IN_QUERY } else { RESERVED };
        Self { set: Some(set), keeps_escapes: encoding.allow_reserved }
    }

    pub(super) fn of_path(encoding: &Encoding) -> Self {
        let set = match (encoding.allow_reserved, encoding.multi_segment) {
            (false, false) => RESERVED,
            (false, true) => BUT_SLASHES,
            (true, false) => IN_PATH,
            (true, true) => IN_SEGMENTS,
        };
        Self { set: Some(set), keeps_escapes: encoding.allow_reserved }
    }

    pub(super) fn apply(self, text: &str) -> String {
        let Some(set) = self.set else { return text.to_owned() };
        let escaped: String = percent_encode(text.as_bytes(), set).collect();
        if !self.keeps_escapes {
            return escaped;
        }
        let mut pieces = escaped.split("%25");
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |all, piece| {
            let is_escape = piece.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
            all + if is_escape { "%" } else { "%25" } + piece
        })
    }

    /// Commas, dots and semicolons may stand in a URL, and so differ from those of the items.
    fn delimiter(self, delimiter: &str) -> String {
        if matches!(delimiter, " " | "|" | "\t") { self.apply(delimiter) } else { delimiter.into() }
    }
}

pub(super) fn escape_bytes(bytes: &[u8]) -> String {
    percent_encode(bytes, RESERVED).to_string()
}

/// A scalar as plain text. No style has a spelling for what is nested deeper, so that is JSON.
pub(super) fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => exact::digits(value).unwrap_or(text).into(),
        Value::Null => "".into(),
        // Unlike JSON, this writes no exponent.
        Value::Number(number) if number.is_f64() => {
            number.as_f64().unwrap_or_default().to_string().into()
        }
        other => exact::to_json(other).into(),
    }
}

/// A value as one piece of text, for a path or a header.
pub(super) fn inline(name: &str, value: &Value, encoding: &Encoding, escape: Escape) -> String {
    let Spelling { prefix, delimiter, separator } = spelling(encoding.style);
    let value = &*as_media(value, encoding);
    let pieces: Vec<String> = match value {
        _ if encoding.style == Some(Style::Matrix) => (pairs(name, value, encoding, escape).iter())
            .map(|(name, value)| match value.as_str() {
                "" => Escape::RESERVED.apply(name),
                _ => format!("{}={value}", Escape::RESERVED.apply(name)),
            })
            .collect(),
        Value::Object(members) if encoding.explode => (members.iter())
            .filter(|(_, member)| !member.is_null())
            .map(|(name, member)| format!("{}={}", escape.apply(name), escape.apply(&text(member))))
            .collect(),
        _ => flatten(value, escape),
    };
    match pieces.join(&escape.delimiter(if encoding.explode { separator } else { delimiter })) {
        _ if pieces.is_empty() => String::new(),
        joined => format!("{prefix}{joined}"),
    }
}

/// A value as names, which are not yet escaped, each with its text.
pub(super) fn pairs(
    name: &str,
    value: &Value,
    encoding: &Encoding,
    escape: Escape,
) -> Vec<(String, String)> {
    let each = |name: &str, value: &Value| -> Vec<(String, String)> {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let present = items.iter().filter(|item| !item.is_null());
        present.map(|item| (name.to_owned(), escape.apply(&text(item)))).collect()
    };
    match (&*as_media(value, encoding), encoding.style) {
        (value, None) => each(name, value),
        (value, Some(Style::DeepObject)) => {
            let mut pairs = Vec::new();
            nest(name.to_owned(), value, escape, &mut pairs);
            pairs
        }
        (Value::Object(members), _) if encoding.explode => {
            members.iter().flat_map(|(name, member)| each(name, member)).collect()
        }
        (value, _) if encoding.explode => each(name, value),
        (value, style) => match flatten(value, escape) {
            pieces if pieces.is_empty() => Vec::new(),
            pieces => {
                vec![(name.to_owned(), pieces.join(&escape.delimiter(spelling(style).delimiter)))]
            }
        },
    }
}

pub(super) fn join(pairs: &[(String, String)], separator: &str) -> String {
    let write = |(name, value): &(String, String)| {
        format!("{}={value}", percent_encode(name.as_bytes(), IN_NAMES))
    };
    pairs.iter().map(write).collect::<Vec<_>>().join(separator)
}

/// A parameter that has a media type in place of a style is one string in that type.
fn as_media<'a>(value: &'a Value, encoding: &Encoding) -> Cow<'a, Value> {
    match encoding.media_type.as_deref().map(MediaKind::of) {
        Some(MediaKind::Json) if encoding.style.is_none() && !value.is_null() => {
            Cow::Owned(exact::to_json(value).into())
        }
        _ => Cow::Borrowed(value),
    }
}

/// The items of an array, or the names and values of an object in turn.
fn flatten(value: &Value, escape: Escape) -> Vec<String> {
    let spell = |value: &Value| (!value.is_null()).then(|| escape.apply(&text(value)));
    match value {
        Value::Array(items) => items.iter().filter_map(spell).collect(),
        Value::Object(members) => (members.iter())
            .filter_map(|(name, member)| Some([escape.apply(name), spell(member)?]))
            .flatten()
            .collect(),
        scalar => spell(scalar).into_iter().collect(),
    }
}

/// OpenAPI defines one level of `deepObject`. APIs that use it take `a[0][b]` for the others.
fn nest(name: String, value: &Value, escape: Escape, pairs: &mut Vec<(String, String)>) {
    match value {
        Value::Null => {}
        Value::Array(items) => {
            for (at, item) in items.iter().enumerate() {
                nest(format!("{}[{at}]", name.trim_end_matches("[]")), item, escape, pairs);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                nest(format!("{name}[{key}]"), member, escape, pairs);
            }
        }
        scalar => pairs.push((name, escape.apply(&text(scalar)))),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn spell(style: Style, explode: bool, write: fn(&Value, &Encoding) -> String) -> [String; 3] {
        let encoding = Encoding { style: Some(style), explode, ..Encoding::default() };
        [json!("a b"), json!(["a", "b,c"]), json!({"x": 1, "y": true})]
            .map(|v| write(&v, &encoding))
    }

    #[test]
    fn every_style_of_a_path() {
        let path =
            |style, explode| spell(style, explode, |v, e| inline("k", v, e, Escape::RESERVED));
        assert_eq!(path(Style::Simple, false), ["a%20b", "a,b%2Cc", "x,1,y,true"]);
        assert_eq!(path(Style::Simple, true), ["a%20b", "a,b%2Cc", "x=1,y=true"]);
        assert_eq!(path(Style::Label, false), [".a%20b", ".a,b%2Cc", ".x,1,y,true"]);
        assert_eq!(path(Style::Label, true), [".a%20b", ".a.b%2Cc", ".x=1.y=true"]);
        assert_eq!(path(Style::Matrix, false), [";k=a%20b", ";k=a,b%2Cc", ";k=x,1,y,true"]);
        assert_eq!(path(Style::Matrix, true), [";k=a%20b", ";k=a;k=b%2Cc", ";x=1;y=true"]);
        assert_eq!(path(Style::PipeDelimited, false)[1], "a%7Cb%2Cc");
    }

    #[test]
    fn every_style_of_a_query() {
        let query = |style, explode| {
            spell(style, explode, |v, e| join(&pairs("k", v, e, Escape::RESERVED), "&"))
        };
        assert_eq!(query(Style::Form, false), ["k=a%20b", "k=a,b%2Cc", "k=x,1,y,true"]);
        assert_eq!(query(Style::Form, true), ["k=a%20b", "k=a&k=b%2Cc", "x=1&y=true"]);
        assert_eq!(query(Style::SpaceDelimited, false)[1..], ["k=a%20b%2Cc", "k=x%201%20y%20true"]);
        assert_eq!(query(Style::PipeDelimited, false)[1..], ["k=a%7Cb%2Cc", "k=x%7C1%7Cy%7Ctrue"]);
        assert_eq!(query(Style::PipeDelimited, true)[1], "k=a&k=b%2Cc");
        assert_eq!(query(Style::TabDelimited, false)[1], "k=a%09b%2Cc");
        assert_eq!(query(Style::DeepObject, true)[2], "k%5Bx%5D=1&k%5By%5D=true");
    }

    #[test]
    fn reserved_characters_stay_unless_they_would_end_the_value() {
        let encoding = Encoding { allow_reserved: true, ..Encoding::default() };
        let (query, path) = (Escape::of_query(&encoding), Escape::of_path(&encoding));
        assert_eq!(query.apply("a/b:c?d=%2F&e#f 5%"), "a/b:c?d=%2F%26e%23f%205%25");
        assert_eq!(path.apply("a:b@c/d?e%2e"), "a:b@c%2Fd%3Fe%2e");
    }

    #[test]
    fn a_small_number_has_no_exponent() {
        assert_eq!(text(&json!(0.000_000_1)), "0.0000001");
    }
}
