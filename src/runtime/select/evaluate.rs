//! Works out a JMESPath expression, and pays for each step.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use jmespath::ast::{Ast, Comparator};

use super::budget::Budget;
use super::value::{Member, Value};

/// One step counts as reading this many bytes.
const STEP: usize = 16;

/// The JSON of each literal, by the address of its value in the expression.
pub(super) type Literals = foldhash::HashMap<usize, String>;
pub(super) type Outcome<'a> = Result<Value<'a>, String>;

pub(super) struct Evaluator<'a> {
    pub(super) literals: &'a Literals,
    pub(super) budget: &'a Budget,
}

impl<'a> Evaluator<'a> {
    pub(super) fn evaluate(&self, ast: &'a Ast, here: &Value<'a>) -> Outcome<'a> {
        self.budget.read(STEP)?;
        let of = |ast: &'a Ast| self.evaluate(ast, here);
        match ast {
            Ast::Identity { .. } => Ok(here.clone()),
            Ast::Literal { value, .. } => {
                Ok(Value::Json(&self.literals[&Arc::as_ptr(value).addr()]))
            }
            Ast::Field { name, .. } => self.field(here, name),
            Ast::Index { idx, .. } => self.index(here, *idx),
            Ast::Slice { start, stop, step, .. } => self.slice(here, *start, *stop, *step),
            Ast::Subexpr { lhs, rhs, .. } => self.evaluate(rhs, &of(lhs)?),
            Ast::Or { lhs, rhs, .. } => {
                of(lhs).and_then(|it| if it.is_true() { Ok(it) } else { of(rhs) })
            }
            Ast::And { lhs, rhs, .. } => {
                of(lhs).and_then(|it| if it.is_true() { of(rhs) } else { Ok(it) })
            }
            Ast::Not { node, .. } => Ok(Value::of_bool(!of(node)?.is_true())),
            Ast::Comparison { comparator, lhs, rhs, .. } => {
                self.compare(comparator, &of(lhs)?, &of(rhs)?)
            }
            Ast::Condition { predicate, then, .. } if of(predicate)?.is_true() => of(then),
            Ast::Condition { .. } | Ast::Expref { .. } => Ok(Value::NULL),
            Ast::Projection { lhs, rhs, .. } => self.project(&of(lhs)?, rhs),
            Ast::Flatten { node, .. } => self.flatten(&of(node)?),
            Ast::ObjectValues { node, .. } => self.values(&of(node)?),
            Ast::MultiList { .. } | Ast::MultiHash { .. } if here.is_null() => Ok(Value::NULL),
            Ast::MultiList { elements, .. } => self.array(elements.iter().map(of)),
            Ast::MultiHash { elements, .. } => self.object(
                elements.iter().map(|pair| Ok((pair.key.as_str().into(), of(&pair.value)?))),
            ),
            Ast::Function { name, args, .. } => self.call(name, args, here),
        }
    }

    pub(super) fn array(&self, items: impl Iterator<Item = Outcome<'a>>) -> Outcome<'a> {
        Ok(Value::Array(self.budget.collect(items)?.into()))
    }

    /// Of two members with one name, the later wins.
    pub(super) fn object(
        &self,
        members: impl Iterator<Item = Result<Member<'a>, String>>,
    ) -> Outcome<'a> {
        let mut unique = indexmap::IndexMap::<_, _, foldhash::fast::RandomState>::default();
        for (name, member) in self.budget.collect(members)? {
            // A name that had an escape is a copy.
            self.budget.make(if matches!(name, Cow::Owned(_)) { name.len() } else { 0 })?;
            self.budget.read(name.len())?;
            unique.insert(name, member);
        }
        Ok(Value::Object(unique.into_iter().collect()))
    }

    pub(super) fn values(&self, object: &Value<'a>) -> Outcome<'a> {
        self.budget.read(object.size())?;
        let Some(members) = object.members() else { return Ok(Value::NULL) };
        self.array(members.map(|(_, member)| Ok(member)))
    }

    fn field(&self, object: &Value<'a>, wanted: &str) -> Outcome<'a> {
        self.budget.read(object.size())?;
        let found = object.members().and_then(|mut all| all.find(|(name, _)| name == wanted));
        Ok(found.map_or(Value::NULL, |(_, member)| member))
    }

    fn index(&self, array: &Value<'a>, index: i32) -> Outcome<'a> {
        self.budget.read(array.size())?;
        let from_the_end = || array.items()?.count().checked_sub(index.unsigned_abs() as usize);
        let at = usize::try_from(index).ok().or_else(from_the_end);
        Ok(at.and_then(|at| array.items()?.nth(at)).unwrap_or(Value::NULL))
    }

    fn slice(
        &self,
        array: &Value<'a>,
        start: Option<i32>,
        stop: Option<i32>,
        step: i32,
    ) -> Outcome<'a> {
        self.budget.read(array.size())?;
        let Some((counted, items)) = array.items().zip(array.items()) else {
            return Ok(Value::NULL);
        };
        let (length, step) = (counted.count() as i64, i64::from(step));
        // A slice that runs backwards ends before the first item.
        let (first, last) = if step > 0 { (0, length) } else { (length - 1, -1) };
        let bound = |given: Option<i32>, usual: i64| {
            let from_start = |at: i32| i64::from(at) + if at < 0 { length } else { 0 };
            given.map_or(usual, |at| from_start(at).clamp(first.min(last), first.max(last)))
        };
        let (start, stop) = (bound(start, first), bound(stop, last));
        let range = if step > 0 { start..stop } else { stop + 1..start + 1 };
        let kept =
            (0..).zip(items).filter(|(at, _)| range.contains(at) && (at - start) % step == 0);
        let mut kept = self.budget.collect(kept.map(|(_, item)| Ok(item)))?;
        if step < 0 {
            kept.reverse();
        }
        Ok(Value::Array(kept.into()))
    }

    fn project(&self, array: &Value<'a>, each: &'a Ast) -> Outcome<'a> {
        self.budget.read(array.size())?;
        let Some(items) = array.items() else { return Ok(Value::NULL) };
        let projected = items.map(|item| self.evaluate(each, &item));
        self.array(projected.filter(|item| !item.as_ref().is_ok_and(Value::is_null)))
    }

    fn flatten(&self, array: &Value<'a>) -> Outcome<'a> {
        self.budget.read(array.size())?;
        let Some(items) = array.items() else { return Ok(Value::NULL) };
        if array.items().is_some_and(|mut items| items.all(|item| item.kind() != "array")) {
            return Ok(array.clone());
        }
        let mut flat = Vec::new();
        for item in items {
            self.budget.read(item.size())?;
            for inner in item.items().unwrap_or_else(|| Box::new([item.clone()].into_iter())) {
                self.budget.make(size_of::<Value<'_>>())?;
                flat.push(inner);
            }
        }
        Ok(Value::Array(flat.into()))
    }

    fn compare(&self, comparator: &Comparator, left: &Value<'a>, right: &Value<'a>) -> Outcome<'a> {
        let holds: fn(Ordering) -> bool = match comparator {
            Comparator::Equal => return Ok(Value::of_bool(left.equals(right, self.budget)?)),
            Comparator::NotEqual => return Ok(Value::of_bool(!left.equals(right, self.budget)?)),
            Comparator::LessThan => Ordering::is_lt,
            Comparator::LessThanEqual => Ordering::is_le,
            Comparator::GreaterThan => Ordering::is_gt,
            Comparator::GreaterThanEqual => Ordering::is_ge,
        };
        self.budget.read(left.size() + right.size())?;
        Ok(left.order(right).map_or(Value::NULL, |order| Value::of_bool(holds(order))))
    }
}
