//! Arazzo's simple conditions, such as `$statusCode == 200 && $response.body.state != 'open'`.

use std::cmp::Ordering;

use serde_json::Value;

use super::expression::Expression;

const MAX_NESTING: usize = 32;

/// A condition, or a value within one.
#[derive(Debug)]
pub(crate) enum Condition<'t> {
    Literal(Value),
    /// A string, which may have expressions in braces.
    Text(String),
    Value(Expression<'t>),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    /// Holds if the left is to the right as one of the orderings says.
    Compare(Box<[Self; 2]>, &'static [Ordering]),
}

/// The longer signs come first. `!=` is read as the negation of `==`.
const COMPARISONS: [(&str, &[Ordering]); 6] = [
    ("==", &[Ordering::Equal]),
    ("!=", &[Ordering::Equal]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<", &[Ordering::Less]),
    (">", &[Ordering::Greater]),
];

type Parsed<'t> = Result<Condition<'t>, String>;

impl<'t> Condition<'t> {
    pub(crate) fn parse(text: &'t str) -> Parsed<'t> {
        let mut parser = Parser { rest: text, depth: 0 };
        let condition = parser.any()?;
        match parser.rest.trim() {
            "" => Ok(condition),
            _ => Err(parser.expected("an operator")),
        }
    }

    /// Calls `visit` on this condition and on each part of it.
    pub(crate) fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        match self {
            Self::Literal(_) | Self::Text(_) | Self::Value(_) => {}
            Self::Not(inner) => inner.walk(visit),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.walk(visit)),
            Self::Compare(sides, _) => sides.iter().for_each(|side| side.walk(visit)),
        }
    }
}

struct Parser<'t> {
    rest: &'t str,
    depth: usize,
}

impl<'t> Parser<'t> {
    fn any(&mut self) -> Parsed<'t> {
        self.joined("||", Self::all, Condition::Any)
    }

    fn all(&mut self) -> Parsed<'t> {
        self.joined("&&", Self::comparison, Condition::All)
    }

    fn joined(
        &mut self,
        sign: &str,
        part: fn(&mut Self) -> Parsed<'t>,
        join: fn(Vec<Condition<'t>>) -> Condition<'t>,
    ) -> Parsed<'t> {
        let mut parts = vec![part(self)?];
        while self.take(sign) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn comparison(&mut self) -> Parsed<'t> {
        let left = self.operand()?;
        let Some((sign, orderings)) = COMPARISONS.into_iter().find(|(sign, _)| self.take(sign))
        else {
            return Ok(left);
        };
        let comparison = Condition::Compare(Box::new([left, self.operand()?]), orderings);
        Ok(if sign == "!=" { Condition::Not(Box::new(comparison)) } else { comparison })
    }

    fn operand(&mut self) -> Parsed<'t> {
        if self.take("!") {
            return Ok(Condition::Not(Box::new(self.nested(Self::operand)?)));
        }
        if self.take("(") {
            let inner = self.nested(Self::any)?;
            return if self.take(")") { Ok(inner) } else { Err(self.expected("`)`")) };
        }
        match ["'", "\""].into_iter().find(|quote| self.take(quote)) {
            Some(quote) => self.string(quote),
            None => self.word(),
        }
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Parsed<'t>) -> Parsed<'t> {
        if self.depth == MAX_NESTING {
            return Err(format!("the condition nests past the limit of {MAX_NESTING} levels"));
        }
        self.depth += 1;
        let inner = parse(self);
        self.depth -= 1;
        inner
    }

    /// Within a string, two quotes stand for one.
    fn string(&mut self, quote: &str) -> Parsed<'t> {
        let mut parts = Vec::new();
        loop {
            let (part, rest) = self.rest.split_once(quote).ok_or("a string is not closed")?;
            parts.push(part);
            self.rest = rest.strip_prefix(quote).unwrap_or(rest);
            if !rest.starts_with(quote) {
                return Ok(Condition::Text(parts.join(quote)));
            }
        }
    }

    fn word(&mut self) -> Parsed<'t> {
        let end = self.rest.find(|c: char| c.is_whitespace() || "=!<>&|()".contains(c));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        let bare = word.strip_prefix('{').and_then(|word| word.strip_suffix('}')).unwrap_or(word);
        let operand = match (Expression::parse(bare)?, serde_json::from_str(word)) {
            (Some(expression), _) => Condition::Value(expression),
            (None, Ok(literal)) => Condition::Literal(literal),
            (None, Err(_)) => return Err(self.expected("an expression, a number or a 'string'")),
        };
        self.rest = rest;
        Ok(operand)
    }

    fn take(&mut self, sign: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.split_whitespace().next() {
            Some(found) => format!("expected {what}, found `{found}`"),
            None => format!("expected {what} at the end of the condition"),
        }
    }
}
