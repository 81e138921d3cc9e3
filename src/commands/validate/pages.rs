//! Holds skill pages to their budgets, and follows their links.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::path::Path;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use regex_lite::Regex;
use serde::Serialize;

use super::{Findings, REGENERATE};
use crate::support::tokens;

const INDEX: &str = "skills/INDEX.md";
const SKILL_LIMIT: usize = 600;
const PAGE_LIMIT: usize = 1000;
const TOOL_PAGE_LIMIT: usize = 250;
const TOOL_PAGE_MEAN: usize = 180;
const WAY_LIMIT: usize = 3000;

/// The text of each Markdown file, by its path in the folder.
pub(super) type Pages = BTreeMap<String, String>;

/// Exact counts of o200k_base tokens.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Figures {
    pub(crate) pages: usize,
    pub(crate) mean_tool_page: usize,
    pub(crate) largest_tool_page: usize,
    /// The most that is read from INDEX.md to the end of a page.
    pub(crate) longest_way: usize,
}

impl std::fmt::Display for Figures {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { pages, mean_tool_page, largest_tool_page, longest_way } = self;
        write!(
            f,
            "{pages} pages: a tool's has {mean_tool_page} tokens on average and {largest_tool_page} \
             at most; the longest way costs {longest_way}"
        )
    }
}

pub(super) fn check(folder: &Path, pages: &Pages, findings: &mut Findings) -> Figures {
    let sizes: BTreeMap<_, _> =
        pages.par_iter().map(|(path, text)| (path.as_str(), tokens::count(text))).collect();
    let ways = ways(folder, pages, &sizes, findings);
    for (&path, &size) in &sizes {
        let is_skill = path.ends_with("/SKILL.md");
        let limit = if is_skill { SKILL_LIMIT } else { PAGE_LIMIT };
        if size > limit {
            findings.error(
                "page-too-long",
                path,
                format!("it has {size} tokens, and may have {limit}"),
                SHORTEN,
            );
        }
        if is_skill && let Err(why) = front_matter(path, &pages[path]) {
            findings.error("bad-front-matter", path, why, REGENERATE);
        }
        match ways.get(path) {
            None if pages.contains_key(INDEX) => {
                findings.warning(
                    "orphan",
                    path,
                    "no link from INDEX.md leads here".into(),
                    "link to it, or remove it",
                );
            }
            Some(way) if *way > WAY_LIMIT => {
                let message = format!("the way here costs {way} tokens, and may cost {WAY_LIMIT}");
                findings.warning(
                    "way-too-long",
                    path,
                    message,
                    "leave tools out with `include` or `exclude`",
                );
            }
            _ => {}
        }
    }
    let longest_way = ways.into_values().max().unwrap_or(0);
    Figures { pages: pages.len(), longest_way, ..tool_pages(&sizes, findings) }
}

const SHORTEN: &str =
    "undo any edit; else shorten the tool in mcpgen.toml with `description` or `pin`";

fn tool_pages(sizes: &BTreeMap<&str, usize>, findings: &mut Findings) -> Figures {
    let tools: Vec<_> =
        sizes.iter().filter(|(path, _)| path.split('/').nth(2) == Some("tools")).collect();
    let mean_tool_page = tools.iter().map(|(_, size)| **size).sum::<usize>() / tools.len().max(1);
    if mean_tool_page >= TOOL_PAGE_MEAN {
        let message =
            format!("tool pages average {mean_tool_page} tokens, not under {TOOL_PAGE_MEAN}");
        findings.warning("page-too-long", INDEX, message, SHORTEN);
    }
    let long: Vec<_> = tools.iter().filter(|(_, size)| **size > TOOL_PAGE_LIMIT).collect();
    if long.len() * 100 > tools.len() {
        for (path, size) in long {
            let message = format!(
                "it has {size} tokens, and 99% of tool pages should have at most {TOOL_PAGE_LIMIT}"
            );
            findings.warning("page-too-long", path, message, SHORTEN);
        }
    }
    let largest_tool_page = tools.iter().map(|(_, size)| **size).max().unwrap_or(0);
    Figures { mean_tool_page, largest_tool_page, ..Figures::default() }
}

/// The tokens that are read on the cheapest way from the index to each page.
fn ways<'a>(
    folder: &Path,
    pages: &Pages,
    sizes: &BTreeMap<&'a str, usize>,
    findings: &mut Findings,
) -> BTreeMap<&'a str, usize> {
    let mut ways = BTreeMap::new();
    let mut queue = BinaryHeap::from_iter(sizes.get(INDEX).map(|size| Reverse((*size, INDEX))));
    while let Some(Reverse((way, page))) = queue.pop() {
        if ways.contains_key(page) {
            continue;
        }
        ways.insert(page, way);
        for link in links(&pages[page]) {
            let target = resolve(page, &link);
            match sizes.get_key_value(target.as_str()) {
                Some((target, size)) => queue.push(Reverse((way + size, target))),
                None if folder.join(&target).exists() => {}
                None => findings.error(
                    "broken-link",
                    page,
                    format!("it links to {link}, which is missing"),
                    REGENERATE,
                ),
            }
        }
    }
    ways
}

/// The targets of the links to other files.
fn links(markdown: &str) -> impl Iterator<Item = String> {
    // Code and escaped characters are matched too, so that nothing in them counts as a link.
    static PIECES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)```.*?```|`[^`\n]*`|\\.|\]\(([^)#\s]+)").expect("the pattern is valid")
    });
    let targets = PIECES.captures_iter(markdown).filter_map(|piece| piece.get(1));
    let local = targets.map(|target| target.as_str()).filter(|target| !target.contains(':'));
    local.map(|target| percent_decode_str(target).decode_utf8_lossy().into_owned())
}

fn resolve(page: &str, link: &str) -> String {
    let mut steps = Vec::new();
    for step in page.split('/').chain([".."]).chain(link.split('/')) {
        match step {
            "." | "" => {}
            ".." if steps.last().is_some_and(|last| *last != "..") => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

/// The rules of the Agent Skills format.
fn front_matter(path: &str, text: &str) -> Result<(), String> {
    let skill = crate::compile::guides::parse(text)?;
    if path.rsplit('/').nth(1) != Some(&skill.name) {
        return Err(format!("its name, `{}`, is not that of its folder", skill.name));
    }
    match skill.description.chars().count() {
        ..=1024 => Ok(()),
        length => Err(format!("its description has {length} characters, and may have 1,024")),
    }
}
