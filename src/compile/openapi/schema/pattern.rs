//! Keeps the patterns that ECMAScript, RE2, Python and Rust all read alike.

use regex_syntax::ast::{
    self, AssertionKind, Ast, ClassSet, ClassSetItem, GroupKind, HexLiteralKind, Literal,
    LiteralKind, RepetitionKind, RepetitionRange, SpecialLiteralKind,
};

/// RE2 refuses a pattern whose counts multiply to more.
const MAX_REPEATS: u32 = 1000;
const MAX_BYTES: usize = 2000;

/// The pattern as every dialect accepts it, or `None` if one would refuse or misread it.
pub(crate) fn portable(pattern: &str) -> Option<String> {
    // Some authors write a JavaScript literal, slashes and all.
    let literal = pattern.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
    let pattern =
        literal.filter(|inner| inner.starts_with('^') || inner.ends_with('$')).unwrap_or(pattern);
    if pattern.is_empty() || pattern.len() > MAX_BYTES || pattern.starts_with("/^") {
        return None;
    }
    let pattern = with_strict_escapes(pattern);
    let tree = ast::parse::ParserBuilder::new().nest_limit(32).build().parse(&pattern).ok()?;
    is_portable(&tree, 1).then_some(pattern)
}

/// ECMAScript's Unicode mode refuses a needless backslash, and a closing bracket without one.
fn with_strict_escapes(pattern: &str) -> String {
    let mut out = String::with_capacity(pattern.len());
    let (mut in_class, mut in_count) = (false, false);
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => {
                let next = chars.next();
                let is_needed = |next: char| {
                    next.is_ascii_alphanumeric()
                        || r"^$\.*+?()[]{}|/<>".contains(next)
                        || in_class && next == '-'
                };
                out.extend(next.is_none_or(is_needed).then_some('\\').into_iter().chain(next));
                continue;
            }
            '[' if in_class && !chars.as_str().starts_with(':') => out.push('\\'),
            '[' => in_class = true,
            ']' if in_class => in_class = false,
            '{' if !in_class => in_count = true,
            '}' if in_count => in_count = false,
            ']' | '}' if !in_class => out.push('\\'),
            _ => {}
        }
        out.push(c);
    }
    out
}

fn is_portable(tree: &Ast, repeats: u32) -> bool {
    match tree {
        Ast::Empty(_) | Ast::Dot(_) | Ast::ClassPerl(_) => true,
        Ast::Flags(_) | Ast::ClassUnicode(_) => false,
        Ast::Literal(literal) => is_portable_literal(literal),
        Ast::Assertion(assertion) => {
            matches!(
                assertion.kind,
                AssertionKind::StartLine | AssertionKind::EndLine | AssertionKind::WordBoundary
            )
        }
        Ast::ClassBracketed(class) => {
            matches!(&class.kind, ClassSet::Item(item) if is_portable_item(item))
        }
        Ast::Repetition(repetition) => {
            let count = match repetition.op.kind {
                RepetitionKind::Range(
                    RepetitionRange::Exactly(n)
                    | RepetitionRange::AtLeast(n)
                    | RepetitionRange::Bounded(_, n),
                ) => n,
                _ => 1,
            };
            let repeats = repeats.saturating_mul(count.max(1));
            // Java reads `a++` as possessive, and only Rust allows spaces in `{1, 5}`.
            let is_plain =
                !matches!(*repetition.ast, Ast::Repetition(_) | Ast::Assertion(_) | Ast::Empty(_));
            let has_spaces = repetition.op.span.end.offset - repetition.op.span.start.offset
                > written_len(repetition);
            is_plain
                && !has_spaces
                && repeats <= MAX_REPEATS
                && is_portable(&repetition.ast, repeats)
        }
        Ast::Group(group) => match &group.kind {
            GroupKind::CaptureName { .. } => false,
            GroupKind::NonCapturing(flags) if !flags.items.is_empty() => false,
            _ => is_portable(&group.ast, repeats),
        },
        Ast::Alternation(alternation) => {
            alternation.asts.iter().all(|tree| is_portable(tree, repeats))
        }
        Ast::Concat(concat) => concat.asts.iter().all(|tree| is_portable(tree, repeats)),
    }
}

/// The length of a repetition's operator when it is written with no spaces.
fn written_len(repetition: &ast::Repetition) -> usize {
    let operator = match repetition.op.kind {
        RepetitionKind::Range(RepetitionRange::Exactly(n)) => format!("{{{n}}}").len(),
        RepetitionKind::Range(RepetitionRange::AtLeast(n)) => format!("{{{n},}}").len(),
        RepetitionKind::Range(RepetitionRange::Bounded(m, n)) => format!("{{{m},{n}}}").len(),
        _ => 1,
    };
    operator + usize::from(!repetition.greedy)
}

fn is_portable_item(item: &ClassSetItem) -> bool {
    match item {
        ClassSetItem::Perl(_) => true,
        // Some dialects take a `]` that opens a class for its end.
        ClassSetItem::Literal(literal) => {
            is_portable_literal(literal)
                && (literal.c != ']' || literal.kind != LiteralKind::Verbatim)
        }
        ClassSetItem::Range(range) => {
            is_portable_literal(&range.start) && is_portable_literal(&range.end)
        }
        ClassSetItem::Union(union) => union.items.iter().all(is_portable_item),
        _ => false,
    }
}

fn is_portable_literal(literal: &Literal) -> bool {
    !matches!(
        literal.kind,
        LiteralKind::Octal
            | LiteralKind::HexBrace(_)
            | LiteralKind::HexFixed(HexLiteralKind::UnicodeShort | HexLiteralKind::UnicodeLong)
            | LiteralKind::Special(SpecialLiteralKind::Bell)
    )
}

#[cfg(test)]
mod tests {
    use super::portable;

    #[test]
    fn other_dialects_are_left_out() {
        for pattern in [
            r"\A\w+\z",
            r"[\p{Alnum}]",
            "a++",
            "(?i)a",
            "(?=a)b",
            "[[:alpha:]]",
            "(?<n>a)",
            "a{1, 2}",
            "(a{99}){99}",
            "[a&&b]",
            "(",
        ] {
            assert_eq!(portable(pattern), None, "{pattern}");
        }
    }

    #[test]
    fn harmless_spellings_are_mended() {
        assert_eq!(portable(r"^\d{3}\-[a\-\_]+\:$").unwrap(), r"^\d{3}-[a\-_]+:$");
        assert_eq!(portable("/^[a-z]+$/").unwrap(), "^[a-z]+$");
        assert_eq!(portable("a]").unwrap(), r"a\]");
    }
}
