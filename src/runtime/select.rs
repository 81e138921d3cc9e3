//! `_select`: trims a body with JMESPath, and keeps the numbers that it passes on as they were.

use std::fmt;
use std::sync::{Arc, LazyLock};

use jmespath::ast::Ast;
use jmespath::functions::{ArgumentType, CustomFunction, Signature};
use jmespath::{Context, Rcvar, Variable};

use crate::runtime::CallError;
use crate::runtime::reply::Decoded;
use crate::support::json;

/// The parser and the interpreter recurse once for each operator.
const MAX_OPERATORS: usize = 100;
/// How many times larger than the reply a selection may be able to grow.
const MAX_GROWTH: usize = 1000;
const MAX_DEPTH: usize = 128;

/// JMESPath's functions, and `skip(text, n)`, since it cannot slice a string.
static FUNCTIONS: LazyLock<jmespath::Runtime> = LazyLock::new(|| {
    let skip = |arguments: &[Rcvar], _: &mut Context<'_>| {
        let text = arguments[0].as_string().map_or("", String::as_str);
        let skipped = arguments[1].as_number().unwrap_or_default() as usize;
        Ok(Arc::new(Variable::String(text.chars().skip(skipped).collect())))
    };
    let signature = Signature::new(vec![ArgumentType::String, ArgumentType::Number], None);
    let mut functions = jmespath::Runtime::new();
    functions.register_builtin_functions();
    functions.register_function("skip", Box::new(CustomFunction::new(signature, Box::new(skip))));
    functions
});

/// An expression that has been parsed.
pub(super) struct Selection {
    text: String,
    ast: Ast,
}

/// The text of the numbers that a float would write otherwise, by the address of their value.
/// The interpreter shares values and never copies them, and the document keeps them alive.
#[derive(Default)]
struct Spellings<'a>(foldhash::HashMap<*const Variable, (Rcvar, &'a str)>);

impl Selection {
    pub(super) fn parse(text: &str) -> Result<Self, CallError> {
        let refuse = |why: String| {
            CallError::user(format!("`_select` {why}")).with_help(
                "It is JMESPath, such as `items[].{id: id, name: name}`. Nothing was sent.",
            )
        };
        if text.matches(|c| "([{.|&!*<>=".contains(c)).count() > MAX_OPERATORS {
            return Err(refuse(format!("has more than {MAX_OPERATORS} operators")));
        }
        let ast = jmespath::parse(text).map_err(|error| {
            refuse(format!("is invalid at character {}: {}", error.column + 1, error.reason))
        })?;
        if growth(&ast) > MAX_GROWTH {
            return Err(refuse("could give far more than the reply holds".into()));
        }
        Ok(Self { text: text.to_owned(), ast })
    }

    /// A body that is not JSON counts as one string.
    pub(super) fn apply(&self, body: &Decoded) -> Result<Decoded, String> {
        let mut spellings = Spellings::default();
        let document = match body {
            Decoded::Json(json) => {
                spellings.read(json, MAX_DEPTH).ok_or("the reply cannot be read as JSON")?
            }
            Decoded::Text(text) => Arc::new(Variable::String(text.clone())),
        };
        let selected =
            jmespath::interpret(&document, &self.ast, &mut Context::new(&self.text, &FUNCTIONS))
                .map_err(|error| error.reason.to_string())?;
        match (body, &*selected) {
            (Decoded::Text(_), Variable::String(text)) => Ok(Decoded::Text(text.clone())),
            (Decoded::Text(_), Variable::Null) => Err("the reply is not JSON".into()),
            _ => Ok(Decoded::Json(spellings.write(&selected))),
        }
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl<'a> Spellings<'a> {
    fn read(&mut self, json: &'a str, depth: usize) -> Option<Rcvar> {
        let depth = depth.checked_sub(1)?;
        let value = if let Some(items) = json::items(json) {
            Variable::Array(
                items.into_iter().map(|item| self.read(item, depth)).collect::<Option<_>>()?,
            )
        } else if let Some(members) = json::members(json) {
            let members =
                members.into_iter().map(|(name, value)| Some((name, self.read(value, depth)?)));
            Variable::Object(members.collect::<Option<_>>()?)
        } else {
            Variable::try_from(serde_json::from_str::<serde_json::Value>(json).ok()?).ok()?
        };
        let value = Arc::new(value);
        if matches!(&*value, Variable::Number(number) if number.is_f64()) {
            self.0.insert(Arc::as_ptr(&value), (Arc::clone(&value), json));
        }
        Some(value)
    }

    fn write(&self, value: &Rcvar) -> String {
        match (&**value, self.0.get(&Arc::as_ptr(value))) {
            (_, Some((_, spelling))) => (*spelling).to_owned(),
            (Variable::Array(items), _) => {
                format!(
                    "[{}]",
                    items.iter().map(|item| self.write(item)).collect::<Vec<_>>().join(",")
                )
            }
            (Variable::Object(members), _) => {
                let values: Vec<String> =
                    members.values().map(|member| self.write(member)).collect();
                json::object(
                    members.keys().map(String::as_str).zip(values.iter().map(String::as_str)),
                )
            }
            (scalar, _) => json::to_text(scalar),
        }
    }
}

/// A bound on how many copies of its input an expression can make, as `[@, @] | [@, @]` does.
fn growth(ast: &Ast) -> usize {
    let sum = |parts: &mut dyn Iterator<Item = &Ast>| {
        parts.map(growth).fold(0, usize::saturating_add).max(1)
    };
    match ast {
        Ast::Subexpr { lhs, rhs, .. } | Ast::Projection { lhs, rhs, .. } => {
            growth(lhs).saturating_mul(growth(rhs))
        }
        Ast::And { lhs, rhs, .. } | Ast::Or { lhs, rhs, .. } | Ast::Comparison { lhs, rhs, .. } => {
            growth(lhs).max(growth(rhs))
        }
        Ast::Condition { predicate, then, .. } => growth(predicate).max(growth(then)),
        Ast::Not { node, .. } | Ast::Flatten { node, .. } | Ast::ObjectValues { node, .. } => {
            growth(node)
        }
        Ast::Expref { ast, .. } => growth(ast),
        Ast::MultiList { elements, .. } => sum(&mut elements.iter()),
        Ast::MultiHash { elements, .. } => sum(&mut elements.iter().map(|pair| &pair.value)),
        // Doubled, since `to_string` doubles every backslash.
        Ast::Function { args, .. } => args.iter().map(growth).fold(2, usize::saturating_mul),
        // The interpreter's index would overflow.
        Ast::Slice { step, .. } if step.unsigned_abs() > 1 << 24 => usize::MAX,
        Ast::Slice { .. }
        | Ast::Field { .. }
        | Ast::Index { .. }
        | Ast::Identity { .. }
        | Ast::Literal { .. } => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn select(expression: &str, json: &str) -> String {
        match Selection::parse(expression).unwrap().apply(&Decoded::Json(json.into())) {
            Ok(Decoded::Json(text) | Decoded::Text(text)) | Err(text) => text,
        }
    }

    #[test]
    fn numbers_stay_exact_and_still_compare() {
        let rows = r#"[{"id":123456789012345678901234,"sum":1.10},{"id":2,"sum":0.5}]"#;
        assert_eq!(select("[?sum > `1`].[id, sum]", rows), "[[123456789012345678901234,1.10]]");
    }

    #[test]
    fn skip_gives_the_rest_of_a_string() {
        assert_eq!(select("skip(text, `3`)", r#"{"text":"größer"}"#), r#""ßer""#);
    }

    #[test]
    fn an_expression_that_would_exhaust_the_server_is_refused() {
        for expression in
            ["(".repeat(5000), "[@,@][] | ".repeat(20) + "@", "[1::2147483647]".into()]
        {
            assert!(Selection::parse(&expression).is_err(), "{expression}");
        }
    }
}
