//! Checks a value against a full schema.
//!
//! It works on the IR, so no validator has to be compiled first, and it follows what authors
//! mean: a value may match several branches of a union, and formats are not enforced.

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Number, Value};

use super::violation::{Found, Violation, not_allowed, shown, unknown};
use super::{Direction, pattern};
use crate::model::ir::{Additional, Resolved, Schema, Schemas, Types};
use crate::support::text;

/// Schemas that wait on each other past this depth are a cycle, or too deep to matter.
const MAX_DEPTH: usize = 200;

/// Nothing, if the value is valid.
pub(crate) fn validate(
    schemas: &Schemas,
    schema: &Schema,
    value: &Value,
    direction: Direction,
) -> Vec<Violation> {
    Checker { schemas, direction, depth: 0, verdicts: HashMap::default() }
        .check(schema, value, false)
}

struct Checker<'a> {
    schemas: &'a Schemas,
    direction: Direction,
    depth: usize,
    /// By schema, value and openness. Unions and conditions would otherwise take exponential time.
    verdicts: HashMap<(*const Schema, *const Value, bool), Vec<Violation>>,
}

impl Checker<'_> {
    /// `is_open` allows unlisted properties, which the schema around a branch may declare.
    fn check(&mut self, schema: &Schema, value: &Value, is_open: bool) -> Vec<Violation> {
        let schema = self.schemas.resolve(schema);
        let mut found = Found::default();
        if self.depth > MAX_DEPTH || value.is_null() && schema.nullable {
            return found.0;
        }
        self.depth += 1;
        if !schema.types.admits(Types::of(value)) {
            found.add(format!("expected {}, found {}", schema.types, shown(value)));
        } else if !schema.values.is_empty()
            && !schema.values.iter().any(|allowed| same(allowed, value))
        {
            found.add(not_allowed(value, &schema.values));
        } else {
            match value {
                Value::Number(number) => check_number(&schema, number, &mut found),
                Value::String(text) => self.check_text(&schema, text, &mut found),
                Value::Array(items) => self.check_items(&schema, items, &mut found),
                Value::Object(members) => self.check_members(&schema, members, is_open, &mut found),
                Value::Null | Value::Bool(_) => {}
            }
            self.check_logic(schema, value, is_open, &mut found);
        }
        self.depth -= 1;
        found.0
    }

    fn check_text(&self, schema: &Schema, text: &str, found: &mut Found) {
        let limits = schema.limits();
        found.count(text.chars().count(), limits.min_length, limits.max_length, "characters");
        if let Some(pattern) =
            limits.pattern.as_ref().filter(|pattern| !pattern::matches(pattern, text))
        {
            found.add(format!("{} does not match the pattern {pattern}", shown(&text.into())));
        }
    }

    fn check_items(&mut self, schema: &Schema, items: &[Value], found: &mut Found) {
        let limits = schema.limits();
        found.count(items.len(), limits.min_items, limits.max_items, "items");
        let mut seen = HashSet::default();
        if let Some(repeated) =
            items.iter().take_while(|_| limits.unique_items).find(|item| !seen.insert(*item))
        {
            found.add(format!("items must be unique, and {} repeats", shown(repeated)));
        }
        let schemas =
            schema.details().prefix_items.iter().chain(schema.items.as_deref().into_iter().cycle());
        for (index, (item, schema)) in items.iter().zip(schemas).enumerate() {
            found.within(index, self.check(schema, item, false));
        }
    }

    fn check_members(
        &mut self,
        schema: &Schema,
        members: &Map<String, Value>,
        is_open: bool,
        found: &mut Found,
    ) {
        let (limits, details) = (schema.limits(), schema.details());
        found.count(members.len(), limits.min_properties, limits.max_properties, "properties");
        for name in schema.required.iter().filter(|name| !members.contains_key(*name)) {
            if !schema
                .properties
                .get(name)
                .is_some_and(|property| self.direction.omits(&self.schemas.resolve(property)))
            {
                found.add(format!("the required property `{name}` is missing"));
            }
        }
        for (name, value) in members {
            let by_pattern = details
                .pattern_properties
                .iter()
                .filter(|(pattern, _)| pattern::matches(pattern, name));
            let mut declared = schema
                .properties
                .get(name)
                .into_iter()
                .chain(by_pattern.map(|(_, schema)| schema))
                .peekable();
            match &schema.additional_properties {
                _ if declared.peek().is_some() => {
                    declared.for_each(|schema| found.within(name, self.check(schema, value, false)))
                }
                Additional::Matching(schema) => {
                    found.within(name, self.check(schema, value, false))
                }
                Additional::Forbidden if !is_open => found.add(unknown(
                    "property",
                    name,
                    schema.properties.keys().map(String::as_str),
                )),
                _ => {}
            }
        }
        found.exclusive(&details.exclusive, members);
    }

    fn check_logic(
        &mut self,
        schema: Resolved<'_>,
        value: &Value,
        is_open: bool,
        found: &mut Found,
    ) {
        let details = schema.details();
        let is_open = is_open || !schema.properties.is_empty();
        let has_rules = !details.all_of.is_empty() || !details.conditions.is_empty();
        if has_rules || !schema.any_of.is_empty() {
            let key = (std::ptr::from_ref(schema.schema), std::ptr::from_ref(value), is_open);
            if !self.verdicts.contains_key(&key) {
                let mut verdict = Found::default();
                if !schema.any_of.is_empty() {
                    // A union that holds itself gains nothing from that branch.
                    self.verdicts.insert(key, Violation::whole("matches none of its forms".into()));
                    verdict.extend(self.check_union(&schema, value, is_open));
                }
                if has_rules {
                    // A rule that leads back to its own schema adds nothing to it.
                    self.verdicts.insert(key, Vec::new());
                    self.check_rules(&schema, value, &mut verdict);
                }
                self.verdicts.insert(key, verdict.0);
            }
            found.extend(self.verdicts[&key].clone());
        }
        if details.not.as_ref().is_some_and(|not| self.check(not, value, true).is_empty()) {
            let rule = serde_json::to_string(&details.not).unwrap_or_default();
            found.add(if rule == "{}" {
                "must be left out".into()
            } else {
                format!("must not match {}", text::shorten(&rule, 200))
            });
        }
    }

    fn check_rules(&mut self, schema: &Schema, value: &Value, found: &mut Found) {
        for further in &schema.details().all_of {
            found.extend(self.check(further, value, true));
        }
        for condition in &schema.details().conditions {
            let holds = self.check(&condition.when, value, true).is_empty();
            found.extend(self.check(
                if holds { &condition.then } else { &condition.otherwise },
                value,
                true,
            ));
        }
    }

    /// Nothing if a branch fits, else the faults of the branch that comes nearest.
    fn check_union(&mut self, schema: &Schema, value: &Value, is_open: bool) -> Vec<Violation> {
        let tagged = schema
            .details()
            .discriminator
            .as_ref()
            .and_then(|tag| tag.branches.get(value.get(&tag.property)?.as_str()?));
        if let Some(branch) = tagged.and_then(|index| schema.any_of.get(*index)) {
            return self.check(branch, value, is_open);
        }
        let mut nearest: Option<Vec<Violation>> = None;
        let mut offered = Types::ANY;
        for branch in &schema.any_of {
            let faults = self.check(branch, value, is_open);
            let types = self.schemas.resolve(branch).types;
            offered = offered | types;
            if faults.is_empty() {
                return faults;
            }
            if types.admits(Types::of(value))
                && nearest.as_ref().is_none_or(|best| faults.len() < best.len())
            {
                nearest = Some(faults);
            }
        }
        match (self.listed_values(schema), nearest) {
            (Some(values), _) => Violation::whole(not_allowed(value, &values)),
            (None, Some(nearest)) => nearest,
            (None, None) => Violation::whole(format!("expected {offered}, found {}", shown(value))),
        }
    }

    /// The values of a union whose branches are all enums.
    fn listed_values(&self, union: &Schema) -> Option<Vec<Value>> {
        let branches = union.any_of.iter().map(|branch| self.schemas.resolve(branch).schema);
        let branches = branches.filter(|branch| branch.types != Types::NULL);
        (branches.clone().all(|branch| !branch.values.is_empty()))
            .then(|| branches.flat_map(|branch| branch.values.iter().cloned()).collect())
    }
}

fn check_number(schema: &Schema, number: &Number, found: &mut Found) {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let limits = schema.limits();
    let bounds = [
        (&limits.minimum, [Greater, Equal], "at least"),
        (&limits.exclusive_minimum, [Greater, Greater], "more than"),
        (&limits.maximum, [Less, Equal], "at most"),
        (&limits.exclusive_maximum, [Less, Less], "less than"),
    ];
    for (bound, allowed, words) in bounds {
        if let Some(bound) = bound
            .as_ref()
            .filter(|bound| compare(number, bound).is_some_and(|order| !allowed.contains(&order)))
        {
            found.add(format!("must be {words} {bound}, and is {number}"));
        }
    }
    if let Some(step) = &limits.multiple_of {
        let steps = number.as_f64().unwrap_or(0.0) / step.as_f64().unwrap_or(1.0);
        // 0.3 is a multiple of 0.1, though not in floating point.
        if (steps - steps.round()).abs() > 1e-9_f64.max(steps.abs() * f64::EPSILON * 4.0) {
            found.add(format!("must be a multiple of {step}, and is {number}"));
        }
    }
}

fn compare(a: &Number, b: &Number) -> Option<std::cmp::Ordering> {
    a.as_i128()
        .zip(b.as_i128())
        .map(|(a, b)| a.cmp(&b))
        .or_else(|| a.as_f64()?.partial_cmp(&b.as_f64()?))
}

fn same(a: &Value, b: &Value) -> bool {
    a == b
        || a.as_number()
            .zip(b.as_number())
            .and_then(|(a, b)| compare(a, b))
            .is_some_and(std::cmp::Ordering::is_eq)
}
