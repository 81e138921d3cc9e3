//! A value within a selection. What comes from the reply stays the reply's own text.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::rc::Rc;

use super::budget::Budget;
use crate::support::json;

/// Values that are alike down to this depth are not compared further.
const MAX_DEPTH: usize = 128;

pub(super) type Member<'a> = (Cow<'a, str>, Value<'a>);
type Each<'v, T> = Box<dyn Iterator<Item = T> + 'v>;

#[derive(Clone)]
pub(super) enum Value<'a> {
    /// Any value, as compact JSON.
    Json(&'a str),
    /// A string or a number that a function made, as JSON.
    Scalar(Rc<str>),
    Array(Rc<[Value<'a>]>),
    Object(Rc<[Member<'a>]>),
}

/// What a value is sorted by. Integers that one float stands for still differ.
#[derive(PartialEq, PartialOrd)]
pub(super) enum Key<'v> {
    Number(f64, i128),
    Text(Cow<'v, str>),
}

impl<'a> Value<'a> {
    pub(super) const NULL: Self = Self::Json("null");

    pub(super) fn of_bool(value: bool) -> Self {
        Self::Json(if value { "true" } else { "false" })
    }

    /// JMESPath's name for its type.
    pub(super) fn kind(&self) -> &'static str {
        match (self, self.json().bytes().next()) {
            (Self::Array(_), _) | (_, Some(b'[')) => "array",
            (Self::Object(_), _) | (_, Some(b'{')) => "object",
            (_, Some(b'"')) => "string",
            (_, Some(b't' | b'f')) => "boolean",
            (_, Some(b'n')) => "null",
            _ => "number",
        }
    }

    /// Its text, which is empty for an array or an object that was made.
    pub(super) fn json(&self) -> &str {
        match self {
            Self::Json(json) => json,
            Self::Scalar(json) => json,
            Self::Array(_) | Self::Object(_) => "",
        }
    }

    /// What it costs to look into it once.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Array(items) => size_of_val(&**items),
            Self::Object(members) => size_of_val(&**members),
            other => other.json().len(),
        }
    }

    pub(super) fn is_null(&self) -> bool {
        self.json() == "null"
    }

    pub(super) fn is_true(&self) -> bool {
        self.size() > 0 && !matches!(self.json(), "null" | "false" | "\"\"" | "[]" | "{}")
    }

    pub(super) fn text(&self) -> Option<Cow<'_, str>> {
        unquote(self.json())
    }

    pub(super) fn number(&self) -> Option<f64> {
        self.json().parse().ok()
    }

    pub(super) fn key(&self) -> Option<Key<'_>> {
        let of_number = |float| Key::Number(float, self.json().parse().unwrap_or(float as i128));
        self.text().map(Key::Text).or_else(|| self.number().map(of_number))
    }

    /// Numbers have an order, and so have strings, which dates often are.
    pub(super) fn order(&self, other: &Self) -> Option<Ordering> {
        (self.kind() == other.kind()).then(|| self.key()?.partial_cmp(&other.key()?))?
    }

    pub(super) fn items(&self) -> Option<Each<'_, Self>> {
        match self {
            Self::Array(items) => Some(Box::new(items.iter().cloned())),
            Self::Json(json) => Some(Box::new(pieces(json.strip_prefix('[')?).map(Self::Json))),
            _ => None,
        }
    }

    pub(super) fn members(&self) -> Option<Each<'_, Member<'a>>> {
        match self {
            Self::Object(members) => Some(Box::new(members.iter().cloned())),
            Self::Json(json) => {
                let mut pieces = pieces(json.strip_prefix('{')?);
                let member = move || Some((unquote(pieces.next()?)?, Self::Json(pieces.next()?)));
                Some(Box::new(std::iter::from_fn(member)))
            }
            _ => None,
        }
    }

    pub(super) fn equals(&self, other: &Self, budget: &Budget) -> Result<bool, String> {
        self.equals_within(other, budget, MAX_DEPTH)
    }

    fn equals_within(&self, other: &Self, budget: &Budget, depth: usize) -> Result<bool, String> {
        budget.read(self.size() + other.size())?;
        let depth = depth.checked_sub(1).ok_or("it compares values that are nested too deep")?;
        if let (Some(ours), Some(mut theirs)) = (self.items(), other.items()) {
            for item in ours {
                match theirs.next() {
                    Some(their) if item.equals_within(&their, budget, depth)? => {}
                    _ => return Ok(false),
                }
            }
            return Ok(theirs.next().is_none());
        }
        if let (Some(ours), Some(theirs)) = (self.members(), other.members()) {
            let mut theirs: foldhash::HashMap<_, _> = theirs.collect();
            for (name, member) in ours {
                match theirs.remove(&name) {
                    Some(their) if member.equals_within(&their, budget, depth)? => {}
                    _ => return Ok(false),
                }
            }
            return Ok(theirs.is_empty());
        }
        let is_same = self.kind() == other.kind() && self.json() == other.json();
        Ok(is_same || self.order(other) == Some(Ordering::Equal))
    }

    /// Adds it to `out` as compact JSON.
    pub(super) fn write(&self, out: &mut String, budget: &Budget) -> Result<(), String> {
        let push = |out: &mut String, text: &str| budget.make(text.len()).map(|()| *out += text);
        match self {
            Self::Array(items) => {
                push(out, "[")?;
                for (at, item) in items.iter().enumerate() {
                    push(out, if at == 0 { "" } else { "," })?;
                    item.write(out, budget)?;
                }
                push(out, "]")
            }
            Self::Object(members) => {
                push(out, "{")?;
                for (at, (name, member)) in members.iter().enumerate() {
                    push(out, if at == 0 { "" } else { "," })?;
                    push(out, &(json::to_text(name) + ":"))?;
                    member.write(out, budget)?;
                }
                push(out, "}")
            }
            other => push(out, other.json()),
        }
    }
}

fn unquote(json: &str) -> Option<Cow<'_, str>> {
    let inner = json.strip_prefix('"')?.strip_suffix('"')?;
    // Half a surrogate pair stays as it was written.
    let decoded = inner.contains('\\').then(|| json::string(json)).flatten();
    Some(decoded.map_or(inner.into(), Cow::Owned))
}

/// What stands between the commas and colons of an array or object, from after its opening.
fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (bytes, mut at, mut depth) = (rest.as_bytes(), 0, 0_usize);
        loop {
            match bytes.get(at)? {
                b'"' => at += json::string_length(&rest[at..]) - 1,
                b'[' | b'{' => depth += 1,
                b',' | b':' | b']' | b'}' if depth == 0 => break,
                b']' | b'}' => depth -= 1,
                _ => {}
            }
            at += 1;
        }
        let piece = rest[..at].trim_ascii();
        rest = &rest[at + 1..];
        (!piece.is_empty()).then_some(piece)
    })
}
