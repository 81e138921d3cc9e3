//! How the types, values and bounds of one schema of a request changed.

use serde_json::{Number, Value};

use super::{Finding, Kind};
use crate::model::ir::{Limits, Resolved, Schema, Types};

/// How many values of an enum a message lists.
const LISTED: usize = 8;

/// The types that pass, less `null`. They follow from the values where none is named.
pub(super) fn types(schema: &Schema) -> Types {
    let named = match schema.types {
        Types::ANY => Types::of_all(&schema.values),
        named => named,
    };
    named.without(Types::NULL)
}

/// Whether no value has a type of both.
pub(super) fn are_disjoint(old: &Schema, new: &Schema) -> bool {
    let (before, after) = (types(old), types(new));
    !before.is_any() && !after.is_any() && (before & after).is_any()
}

pub(super) fn nullability(path: &str, old: &Resolved, new: &Resolved) -> Option<Finding> {
    let refuses_null = !new.nullable && !new.types.is_any();
    let message = || format!("`{path}` no longer takes null");
    (old.nullable && refuses_null).then(|| Finding::breaking(Kind::Narrowed, message()))
}

pub(super) fn compare(path: &str, old: &Schema, new: &Schema) -> Vec<Finding> {
    let narrowed = |what: String| Finding::breaking(Kind::Narrowed, format!("`{path}` {what}"));
    let widened = |what: String| Finding::harmless(Kind::Widened, format!("`{path}` {what}"));
    let (before, after) = (types(old), types(new));
    let retyped = format!("takes {after}, and took {before}");
    if !covers(after, before) {
        return vec![narrowed(retyped)];
    }
    let mut findings: Vec<_> = tighter_bounds(old.limits(), new.limits()).map(narrowed).collect();
    if !covers(before, after) {
        findings.push(widened(retyped));
    }
    match (old.values.is_empty(), new.values.is_empty()) {
        (true, true) => {}
        (true, false) => {
            findings.extend(
                listed(&new.values, &[]).map(|all| narrowed(format!("now takes only {all}"))),
            );
        }
        (false, true) => findings.push(widened("now takes any value".into())),
        (false, false) => {
            let (lost, gained) =
                (listed(&old.values, &new.values), listed(&new.values, &old.values));
            findings.extend(lost.map(|lost| narrowed(format!("no longer takes {lost}"))));
            findings.extend(gained.map(|gained| widened(format!("also takes {gained}"))));
        }
    }
    findings
}

fn covers(wide: Types, narrow: Types) -> bool {
    let wide = if wide.has(Types::NUMBER) { wide | Types::INTEGER } else { wide };
    wide.is_any() || !narrow.is_any() && narrow.without(wide).is_any()
}

/// The values that are not among `others`, if there are any.
fn listed(values: &[Value], others: &[Value]) -> Option<String> {
    let mut only = values.iter().filter(|value| !value.is_null() && !others.contains(value));
    let shown: Vec<_> = only.by_ref().take(LISTED).map(Value::to_string).collect();
    match only.count() {
        _ if shown.is_empty() => None,
        0 => Some(shown.join(", ")),
        more => Some(format!("{} and {more} more", shown.join(", "))),
    }
}

fn tighter_bounds(old: &Limits, new: &Limits) -> impl Iterator<Item = String> {
    let moved = bounds(old).into_iter().zip(bounds(new)).filter_map(|((name, old), (_, new))| {
        let (new, is_lower) = (new?, name.contains("min") || name.contains("Min"));
        match old {
            Some(old) if old == new || (new < old) == is_lower => None,
            Some(old) => Some(format!("has {name} {new}, and had {old}")),
            // No length or count is under zero.
            None if new == 0.0 && is_lower && !name.ends_with("imum") => None,
            None => Some(format!("now has {name} {new}")),
        }
    });
    let pattern = new.pattern.as_ref().filter(|_| new.pattern != old.pattern);
    let step = new.multiple_of.as_ref().filter(|_| new.multiple_of != old.multiple_of);
    moved
        .chain(pattern.map(|pattern| format!("must now match `{pattern}`")))
        .chain(step.map(|step| format!("must now be a multiple of {step}")))
        .chain((new.unique_items && !old.unique_items).then(|| "no longer takes repeats".into()))
}

fn bounds(limits: &Limits) -> [(&'static str, Option<f64>); 10] {
    let number = |bound: &Option<Number>| bound.as_ref().and_then(Number::as_f64);
    let count = |bound: Option<u32>| bound.map(f64::from);
    [
        ("minimum", number(&limits.minimum)),
        ("maximum", number(&limits.maximum)),
        ("exclusiveMinimum", number(&limits.exclusive_minimum)),
        ("exclusiveMaximum", number(&limits.exclusive_maximum)),
        ("minLength", count(limits.min_length)),
        ("maxLength", count(limits.max_length)),
        ("minItems", count(limits.min_items)),
        ("maxItems", count(limits.max_items)),
        ("minProperties", count(limits.min_properties)),
        ("maxProperties", count(limits.max_properties)),
    ]
}
