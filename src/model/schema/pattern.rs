//! Matches text against a schema's pattern, and makes text that matches one.

use std::cell::RefCell;

use foldhash::HashMap;
use regex_lite::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};

const MAX_CACHED: usize = 512;
const MAX_SAMPLE: usize = 4096;

/// A pattern that cannot be compiled is left for the API to enforce.
pub(super) fn matches(pattern: &str, text: &str) -> bool {
    thread_local! {
        static COMPILED: RefCell<HashMap<String, Option<Regex>>> = RefCell::default();
    }
    COMPILED.with_borrow_mut(|compiled| {
        if !compiled.contains_key(pattern) {
            if compiled.len() >= MAX_CACHED {
                compiled.clear();
            }
            compiled.insert(pattern.to_owned(), Regex::new(pattern).ok());
        }
        // To ECMAScript, `\s` is the spaces of every script, and to this engine only ASCII's.
        let is_other_space = |c: char| !c.is_ascii() && c.is_whitespace() || c == '\u{feff}';
        compiled[pattern].as_ref().is_none_or(|regex| {
            regex.is_match(text)
                || pattern.contains(r"\s") && regex.is_match(&text.replace(is_other_space, " "))
        })
    })
}

/// Short text that the pattern matches, stretched to `min_length` where a repetition allows.
pub(super) fn sample(pattern: &str, min_length: usize) -> Option<String> {
    let tree = regex_syntax::ParserBuilder::new()
        .unicode(false)
        .utf8(false)
        .build()
        .parse(pattern)
        .ok()?;
    let mut shortest = String::new();
    write_sample(&tree, &mut shortest, &mut 0)?;
    let mut text = String::new();
    write_sample(&tree, &mut text, &mut min_length.saturating_sub(shortest.chars().count()))?;
    Some(text)
}

fn write_sample(tree: &Hir, out: &mut String, missing: &mut usize) -> Option<()> {
    match tree.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => out.push_str(str::from_utf8(&literal.0).ok()?),
        HirKind::Class(class) => out.push(plainest(class)?),
        HirKind::Capture(group) => write_sample(&group.sub, out, missing)?,
        HirKind::Concat(parts) => {
            parts.iter().try_for_each(|part| write_sample(part, out, missing))?
        }
        HirKind::Alternation(options) => {
            let is_empty = |option: &&Hir| option.properties().maximum_len() == Some(0);
            write_sample(
                options.iter().find(|option| !is_empty(option)).or(options.first())?,
                out,
                missing,
            )?;
        }
        HirKind::Repetition(repetition) => {
            for count in 0..repetition.max.unwrap_or(u32::MAX) {
                let is_extra = count >= repetition.min;
                if is_extra && *missing == 0 {
                    break;
                }
                let before = out.len();
                write_sample(&repetition.sub, out, &mut 0)?;
                if out.len() == before && is_extra {
                    write_sample(&repetition.sub, out, &mut 1)?;
                }
                if is_extra {
                    *missing = missing.saturating_sub((out.len() - before).max(1));
                }
            }
        }
    }
    (out.len() <= MAX_SAMPLE).then_some(())
}

fn plainest(class: &Class) -> Option<char> {
    let ranges: Vec<(char, char)> = match class {
        Class::Unicode(class) => class.iter().map(|range| (range.start(), range.end())).collect(),
        Class::Bytes(class) => {
            class.iter().map(|range| (range.start().into(), range.end().into())).collect()
        }
    };
    let holds = |c: &char| ranges.iter().any(|(start, end)| (start..=end).contains(&c));
    "a1A-_".chars().chain('!'..='~').find(holds).or(ranges.first().map(|range| range.0))
}
