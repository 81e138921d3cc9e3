//! Bounds and patterns. Where merged parts each set one, the tighter holds.

use serde_json::Number;

use super::pattern;
use crate::compile::load::Node;
use crate::compile::openapi::context::Lowering;
use crate::model::ir::{Limits, Schema, Types};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn read_limits(&mut self, schema: &mut Schema, node: Node<'a>) {
        let (types, mut has_bounds) = (schema.types, false);
        for (key, value) in node.entries() {
            match key {
                _ if !types.admits(subject_of(key)) => {}
                "pattern" => {
                    if let Some(pattern) = value.text().and_then(pattern::portable) {
                        schema.limits_mut().pattern = Some(pattern);
                    }
                }
                "uniqueItems" if value.is_true() => schema.limits_mut().unique_items = true,
                // Before OpenAPI 3.1 these are flags on `minimum` and `maximum`.
                "exclusiveMinimum" | "exclusiveMaximum" if value.as_bool().is_some() => {}
                "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf"
                | "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties"
                | "maxProperties" => {
                    if let Some(number) = self.bound(value) {
                        set_bound(schema.limits_mut(), node, key, number);
                        has_bounds = true;
                    }
                }
                _ => {}
            }
        }
        if has_bounds && drop_crossed(schema.limits_mut()) {
            self.repaired(
                node,
                "bad-bound",
                "a minimum is above its maximum; both are left out",
                "swap or mend them",
            );
        }
    }

    fn bound(&mut self, node: Node<'a>) -> Option<Number> {
        let number = node.to_number();
        match (&number, node.as_str()) {
            (None, _) if !node.is_null() => self.unexpected(node, "a number"),
            (Some(number), Some(_)) => self.repaired(
                node,
                "bad-bound",
                format!("the bound is text; it is read as {number}"),
                "remove the quotes",
            ),
            _ => {}
        }
        number
    }
}

/// The type of value that a keyword limits. On another type it would only cost tokens.
fn subject_of(keyword: &str) -> Types {
    match keyword {
        "pattern" | "minLength" | "maxLength" => Types::STRING,
        "uniqueItems" | "minItems" | "maxItems" => Types::ARRAY,
        "minProperties" | "maxProperties" => Types::OBJECT,
        _ => Types::NUMBER | Types::INTEGER,
    }
}

fn set_bound(limits: &mut Limits, node: Node<'_>, key: &str, number: Number) {
    let count = number.as_u64().and_then(|count| u32::try_from(count).ok());
    let at_least =
        |bound: &mut Option<u32>| *bound = (*bound).max(count.filter(|count| *count > 0));
    let at_most = |bound: &mut Option<u32>| *bound = bound.iter().copied().chain(count).min();
    let tighten = |bound: &mut Option<Number>, is_lower: bool| {
        if bound.as_ref().is_none_or(|old| (number.as_f64() > old.as_f64()) == is_lower) {
            *bound = Some(number.clone());
        }
    };
    match key {
        "minimum" if !node.flag("exclusiveMinimum") => tighten(&mut limits.minimum, true),
        "maximum" if !node.flag("exclusiveMaximum") => tighten(&mut limits.maximum, false),
        "minimum" | "exclusiveMinimum" => tighten(&mut limits.exclusive_minimum, true),
        "maximum" | "exclusiveMaximum" => tighten(&mut limits.exclusive_maximum, false),
        "multipleOf" => limits.multiple_of = (number.as_f64() > Some(0.0)).then(|| number.clone()),
        "minLength" => at_least(&mut limits.min_length),
        "minItems" => at_least(&mut limits.min_items),
        "minProperties" => at_least(&mut limits.min_properties),
        "maxLength" => at_most(&mut limits.max_length),
        "maxItems" => at_most(&mut limits.max_items),
        _ => at_most(&mut limits.max_properties),
    }
}

/// Removes pairs of bounds that no value can meet, and says whether there was one.
fn drop_crossed(limits: &mut Limits) -> bool {
    fn pair<T>(
        low: &mut Option<T>,
        high: &mut Option<T>,
        value: impl Fn(&T) -> Option<f64>,
    ) -> bool {
        let is_crossed =
            low.as_ref().zip(high.as_ref()).is_some_and(|(low, high)| value(low) > value(high));
        if is_crossed {
            (*low, *high) = (None, None);
        }
        is_crossed
    }
    let count = |count: &u32| Some(f64::from(*count));
    pair(&mut limits.minimum, &mut limits.maximum, Number::as_f64)
        | pair(&mut limits.min_length, &mut limits.max_length, count)
        | pair(&mut limits.min_items, &mut limits.max_items, count)
}
