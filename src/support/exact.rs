//! Numbers with more digits than a float holds, on their way through a `Value`.
//!
//! Such a number travels as a string that starts with a mark. The mark is random, so that no text
//! of a caller's is ever taken for one.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value};

use super::json;

/// A float keeps any number of this many digits.
const SAFE_DIGITS: usize = 15;

static MARK: OnceLock<String> = OnceLock::new();

/// Parses JSON, and rounds none of its numbers.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(&mark(text))
}

/// The same JSON, with a marked string for each number that a float would round.
pub(crate) fn mark(text: &str) -> Cow<'_, str> {
    let (mut marked, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        let length = match rest.as_bytes()[0] {
            b'"' => json::string_length(rest),
            b'-' | b'0'..=b'9' => {
                let is_part =
                    |byte: &u8| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E');
                let number = &rest[..rest.bytes().take_while(is_part).count()];
                if would_be_rounded(number) {
                    let mark = MARK.get_or_init(|| format!("number {:016x} ", super::random()));
                    marked.extend([&text[copied..at], "\"", mark, number, "\""]);
                    copied = at + number.len();
                }
                number.len()
            }
            _ => rest.ceil_char_boundary(1),
        };
        at += length;
    }
    if copied == 0 { text.into() } else { (marked + &text[copied..]).into() }
}

/// The digits of a value that is a marked number.
pub(crate) fn digits(value: &Value) -> Option<&str> {
    value.as_str()?.strip_prefix(MARK.get()?.as_str())
}

/// A value as compact JSON, in which the marked numbers are numbers again.
pub(crate) fn to_json(value: &impl serde::Serialize) -> String {
    let text = json::to_text(value);
    let Some(mark) = MARK.get().filter(|mark| text.contains(*mark)) else { return text };
    let opening = format!("\"{mark}");
    let mut pieces = text.split(&opening);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, piece| all + &piece.replacen('"', "", 1))
}

/// The members with the nearest float for each marked number. They are borrowed if there is none.
pub(crate) fn rounded(members: &Map<String, Value>) -> Cow<'_, Map<String, Value>> {
    if MARK.get().is_none() || !members.values().any(|it| holds(it, |_| true)) {
        return Cow::Borrowed(members);
    }
    let mut members = members.clone();
    members.values_mut().for_each(round);
    Cow::Owned(members)
}

/// The value with the digits of each marked number as a plain string, to be shown or compared.
pub(crate) fn spelt(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(spelt).collect(),
        Value::Object(members) => members.iter().map(|(name, it)| (name, spelt(it))).collect(),
        scalar => digits(scalar).map_or_else(|| scalar.clone(), Value::from),
    }
}

/// Whether a value holds a marked number whose digits pass `test`.
pub(crate) fn holds(value: &Value, test: fn(&str) -> bool) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| holds(item, test)),
        Value::Object(members) => members.values().any(|member| holds(member, test)),
        scalar => digits(scalar).is_some_and(test),
    }
}

fn round(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(round),
        Value::Object(members) => members.values_mut().for_each(round),
        scalar => {
            if let Some(float) = digits(scalar).and_then(|digits| digits.parse::<f64>().ok()) {
                *scalar = float.into();
            }
        }
    }
}

fn would_be_rounded(number: &str) -> bool {
    if number.len() <= SAFE_DIGITS
        || number.parse::<u64>().is_ok()
        || number.parse::<i64>().is_ok()
        || serde_json::from_str::<IgnoredAny>(number).is_err()
    {
        return false;
    }
    let significant = |number: &str| {
        let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
    };
    // A long integer would keep its value at best, and be written with an exponent.
    let is_integer = !number.contains(['.', 'e', 'E']);
    let differs = |float: f64| significant(&format!("{float:e}")) != significant(number);
    number.parse().is_ok_and(|float: f64| float.is_finite() && (is_integer || differs(float)))
}
