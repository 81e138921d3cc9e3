//! What is wrong with a value, in words that say how to mend it.

use std::fmt;

use serde_json::{Map, Value};

use crate::support::{pointer, text};

const MAX_VIOLATIONS: usize = 50;
const MAX_LISTED: usize = 30;

/// One way in which a value breaks its schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Violation {
    /// A JSON pointer into the value.
    pub(crate) pointer: String,
    pub(crate) message: String,
}

impl Violation {
    /// The one fault of a value as a whole.
    pub(super) fn whole(message: String) -> Vec<Self> {
        vec![Self { pointer: String::new(), message }]
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pointer.strip_prefix('/') {
            Some(place) => write!(f, "{place}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

/// The violations of one value, up to a limit.
#[derive(Default)]
pub(super) struct Found(pub(super) Vec<Violation>);

impl Found {
    pub(super) fn add(&mut self, message: String) {
        self.extend(Violation::whole(message));
    }

    pub(super) fn extend(&mut self, more: Vec<Violation>) {
        self.0.extend(more.into_iter().take(MAX_VIOLATIONS - self.0.len()));
    }

    pub(super) fn within(&mut self, step: impl fmt::Display, mut inner: Vec<Violation>) {
        for violation in &mut inner {
            violation.pointer =
                format!("/{}{}", pointer::escape(&step.to_string()), violation.pointer);
        }
        self.extend(inner);
    }

    pub(super) fn count(
        &mut self,
        count: usize,
        least: Option<u32>,
        most: Option<u32>,
        unit: &str,
    ) {
        if let Some(least) = least.filter(|least| count < *least as usize) {
            self.add(format!("needs at least {least} {unit}, and has {count}"));
        }
        if let Some(most) = most.filter(|most| count > *most as usize) {
            self.add(format!("takes at most {most} {unit}, and has {count}"));
        }
    }

    pub(super) fn exclusive(&mut self, groups: &[Vec<String>], given: &Map<String, Value>) {
        for group in groups {
            let present: Vec<_> = group
                .iter()
                .filter(|name| given.get(*name).is_some_and(|value| !value.is_null()))
                .collect();
            if let [first, second, ..] = present[..] {
                self.add(format!(
                    "`{first}` and `{second}` exclude each other; give at most one of {}",
                    group.join(", ")
                ));
            }
        }
    }
}

pub(super) fn shown(value: &Value) -> String {
    match value {
        Value::Array(_) => "an array".into(),
        Value::Object(_) => "an object".into(),
        scalar => text::shorten(&scalar.to_string(), 60).into_owned(),
    }
}

fn listed(names: impl Iterator<Item = String>) -> String {
    let mut names: Vec<_> = names.take(MAX_LISTED + 1).collect();
    if let Some(extra) = names.get_mut(MAX_LISTED) {
        *extra = "…".into();
    }
    names.join(", ")
}

pub(super) fn not_allowed(value: &Value, allowed: &[Value]) -> String {
    let near = value
        .as_str()
        .filter(|_| allowed.len() > MAX_LISTED)
        .and_then(|wrong| text::nearest(wrong, allowed.iter().filter_map(Value::as_str)));
    let hint = near.map(|near| format!("; did you mean \"{near}\"?")).unwrap_or_default();
    format!("{} is not one of {}{hint}", shown(value), listed(allowed.iter().map(Value::to_string)))
}

pub(super) fn unknown<'a>(
    what: &str,
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> String {
    let name = text::shorten(name, 80);
    match text::nearest(&name, known.clone()) {
        Some(near) => format!("unknown {what} `{name}`; did you mean `{near}`?"),
        None if known.clone().next().is_none() => {
            format!("unknown {what} `{name}`; there are none")
        }
        None => format!(
            "unknown {what} `{name}`; the known ones are {}",
            listed(known.map(str::to_owned))
        ),
    }
}
