//! JMESPath's functions, and three for long or encoded text: `from_base64`, `lines` and `skip`.

use std::cmp::Ordering;

use jmespath::ast::Ast;

use super::evaluate::{Evaluator, Outcome};
use super::value::Value;
use crate::support::{json, text};

/// Each function with what it takes. `…` repeats the parameter before it.
const FUNCTIONS: [(&str, &str); 29] = [
    ("abs", "number"),
    ("avg", "array of numbers"),
    ("ceil", "number"),
    ("contains", "array or string, any"),
    ("ends_with", "string, string"),
    ("floor", "number"),
    ("from_base64", "string of text in base64"),
    ("join", "string, array of strings"),
    ("keys", "object"),
    ("length", "array or object or string"),
    ("lines", "string"),
    ("map", "&expression, array"),
    ("max", "array of numbers or of strings"),
    ("max_by", "array, &number or string"),
    ("merge", "object…"),
    ("min", "array of numbers or of strings"),
    ("min_by", "array, &number or string"),
    ("not_null", "any…"),
    ("reverse", "array or string"),
    ("skip", "string, number"),
    ("sort", "array of numbers or of strings"),
    ("sort_by", "array, &number or string"),
    ("starts_with", "string, string"),
    ("sum", "array of numbers"),
    ("to_array", "any"),
    ("to_number", "any"),
    ("to_string", "any"),
    ("type", "any"),
    ("values", "object"),
];

/// Refuses a call that could work on no reply.
pub(super) fn check(name: &str, arguments: &[Ast]) -> Result<(), String> {
    let Some(parameters) = parameters_of(name) else {
        let known = FUNCTIONS.map(|(name, _)| name).join(", ");
        return Err(format!("has no function `{}`; there are {known}", text::shorten(name, 80)));
    };
    let (count, repeats) = (parameters.split(", ").count(), parameters.ends_with('…'));
    let is_placed = |(argument, parameter): (&Ast, &str)| {
        matches!(argument, Ast::Expref { .. }) == parameter.starts_with('&')
    };
    let fits = (arguments.len() == count || repeats && arguments.len() > count)
        && arguments.iter().zip(parameters.split(", ").cycle()).all(is_placed);
    fits.then_some(()).ok_or_else(|| format!("must call `{name}` as `{name}({parameters})`"))
}

/// The expression after an `&`, or else the argument itself.
pub(super) fn without_reference(argument: &Ast) -> &Ast {
    if let Ast::Expref { ast, .. } = argument { ast } else { argument }
}

fn parameters_of(name: &str) -> Option<&'static str> {
    FUNCTIONS.iter().find(|(known, _)| *known == name).map(|(_, parameters)| *parameters)
}

impl<'a> Evaluator<'a> {
    /// Calls a function whose arguments [`check`] has passed.
    pub(super) fn call(&self, name: &str, arguments: &'a [Ast], here: &Value<'a>) -> Outcome<'a> {
        let (references, plain): (Vec<_>, Vec<_>) =
            arguments.iter().partition(|argument| matches!(argument, Ast::Expref { .. }));
        let values = plain.into_iter().map(|argument| self.evaluate(argument, here));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        self.budget.read(values.iter().map(Value::size).sum())?;
        let each = references.first().map(|reference| without_reference(reference));
        self.apply(name, &values, each).unwrap_or_else(|| {
            let given: Vec<_> = values.iter().take(3).map(Value::kind).collect();
            let (parameters, given) = (parameters_of(name).unwrap_or_default(), given.join(", "));
            Err(format!("`{name}({parameters})` does not fit what it was given ({given})"))
        })
    }

    /// Nothing if an argument, or an item of one, has the wrong type.
    fn apply(
        &self,
        name: &str,
        values: &[Value<'a>],
        each: Option<&'a Ast>,
    ) -> Option<Outcome<'a>> {
        let (first, last) = (values.first()?, values.last()?);
        let is = |holds: bool| Ok(Value::of_bool(holds));
        Some(match name {
            "abs" => first.number().map(|_| self.scalar(first.json().trim_start_matches('-')))?,
            "ceil" | "floor" if first.json().parse::<i128>().is_ok() => Ok(first.clone()),
            "ceil" => self.float(first.number()?.ceil()),
            "floor" => self.float(first.number()?.floor()),
            "avg" | "sum" => self.total(first, name == "avg")?,
            "contains" => self.contains(first, last)?,
            "starts_with" => is(first.text()?.starts_with(&*last.text()?)),
            "ends_with" => is(first.text()?.ends_with(&*last.text()?)),
            "join" => self.join(&first.text()?, last)?,
            "from_base64" => {
                self.string(&String::from_utf8(text::from_base64(&first.text()?)?).ok()?)
            }
            "lines" => self.array(first.text()?.lines().map(|line| self.string(line))),
            "keys" => self.array(first.members()?.map(|(name, _)| self.string(&name))),
            "values" => first.members().map(|_| self.values(first))?,
            "length" => {
                let count = first.items().map(Iterator::count);
                let count = count.or_else(|| Some(first.members()?.count()));
                self.scalar(&count.or_else(|| Some(first.text()?.chars().count()))?.to_string())
            }
            "map" => each
                .zip(first.items())
                .map(|(each, items)| self.array(items.map(|item| self.evaluate(each, &item))))?,
            "max" | "max_by" | "min" | "min_by" | "sort" | "sort_by" => {
                self.ordered(name, first, each).transpose()?
            }
            "merge" => {
                let objects = values.iter().map(Value::members).collect::<Option<Vec<_>>>()?;
                self.object(objects.into_iter().flatten().map(Ok))
            }
            "not_null" => Ok(values.iter().find(|value| !value.is_null()).unwrap_or(last).clone()),
            "reverse" => match first.items() {
                Some(items) => (self.budget.collect(items.map(Ok)))
                    .map(|items| Value::Array(items.into_iter().rev().collect())),
                None => self.string(&first.text()?.chars().rev().collect::<String>()),
            },
            "skip" => {
                let (text, count) = (first.text()?, last.number()? as usize);
                self.string(text.char_indices().nth(count).map_or("", |(at, _)| &text[at..]))
            }
            "to_array" if first.kind() != "array" => self.array([Ok(first.clone())].into_iter()),
            "to_string" if first.kind() != "string" => {
                let mut json = String::new();
                first.write(&mut json, self.budget).and_then(|()| self.string(&json))
            }
            "to_number" if first.kind() != "number" => {
                let is_number =
                    |text: &str| serde_json::from_str::<serde_json::Number>(text).is_ok();
                let text = first.text().filter(|text| is_number(text));
                text.map_or(Ok(Value::NULL), |text| self.scalar(text.trim()))
            }
            "type" => self.string(first.kind()),
            // A conversion to the type that the value has.
            _ => Ok(first.clone()),
        })
    }

    fn scalar(&self, json: &str) -> Outcome<'a> {
        self.budget.make(json.len() + 16).map(|()| Value::Scalar(json.into()))
    }

    fn string(&self, text: &str) -> Outcome<'a> {
        self.scalar(&json::to_text(&text))
    }

    fn float(&self, number: f64) -> Outcome<'a> {
        match number.is_finite() {
            true => self.scalar(&(number + 0.0).to_string()),
            false => Err("a number is too large".into()),
        }
    }

    /// A sum of integers is exact.
    fn total(&self, array: &Value<'a>, is_mean: bool) -> Option<Outcome<'a>> {
        let (mut count, mut float, mut whole) = (0.0, 0.0, Some(0_i128));
        for item in array.items()? {
            (count, float) = (count + 1.0, float + item.number()?);
            whole = whole.and_then(|sum| sum.checked_add(item.json().parse().ok()?));
        }
        Some(match whole {
            _ if is_mean && count == 0.0 => Ok(Value::NULL),
            _ if is_mean => self.float(float / count),
            Some(whole) => self.scalar(&whole.to_string()),
            None => self.float(float),
        })
    }

    fn contains(&self, whole: &Value<'a>, part: &Value<'a>) -> Option<Outcome<'a>> {
        let Some(items) = whole.items() else {
            let text = whole.text()?;
            return Some(Ok(Value::of_bool(part.text().is_some_and(|part| text.contains(&*part)))));
        };
        let mut verdicts = items.map(|item| item.equals(part, self.budget));
        Some(
            verdicts.find(|verdict| *verdict != Ok(false)).unwrap_or(Ok(false)).map(Value::of_bool),
        )
    }

    fn join(&self, glue: &str, array: &Value<'a>) -> Option<Outcome<'a>> {
        let mut joined = String::new();
        for (at, item) in array.items()?.enumerate() {
            let (glue, text) = (if at == 0 { "" } else { glue }, item.text()?);
            if let Err(refusal) = self.budget.make(glue.len() + text.len()) {
                return Some(Err(refusal));
            }
            joined.extend([glue, &text]);
        }
        Some(self.string(&joined))
    }

    /// Sorts the items, or picks the least or the greatest. Nothing if they have no order.
    fn ordered(
        &self,
        name: &str,
        array: &Value<'a>,
        by: Option<&'a Ast>,
    ) -> Result<Option<Value<'a>>, String> {
        let Some(items) = array.items() else { return Ok(None) };
        let measured = self.budget.collect(items.map(|item| {
            let measure = by.map_or_else(|| Ok(item.clone()), |by| self.evaluate(by, &item))?;
            self.budget.read(measure.size()).map(|()| (measure, item))
        }))?;
        let is_comparable = |(it, _): &(Value<'_>, _)| {
            matches!(it.kind(), "number" | "string") && it.kind() == measured[0].0.kind()
        };
        if !measured.iter().all(is_comparable) {
            return Ok(None);
        }
        let keyed = measured.iter().map(|(measure, item)| (measure.key(), item));
        let order =
            |a: &(_, _), b: &(_, _)| Option::partial_cmp(&a.0, &b.0).unwrap_or(Ordering::Equal);
        let picked = match name {
            "min" | "min_by" => keyed.min_by(order),
            // Of several that are greatest, the first.
            "max" | "max_by" => keyed.min_by(|a, b| order(b, a)),
            _ => {
                // A key that had an escape is a copy.
                let escaped = measured.iter().filter(|(it, _)| it.json().contains('\\'));
                self.budget.make(escaped.map(|(it, _)| it.size()).sum())?;
                let mut keyed = self.budget.collect(keyed.map(Ok))?;
                keyed.sort_by(order);
                return self.array(keyed.into_iter().map(|(_, item)| Ok(item.clone()))).map(Some);
            }
        };
        Ok(Some(picked.map_or(Value::NULL, |(_, item)| item.clone())))
    }
}
