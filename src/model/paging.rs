//! Whether a tool pages, and by which arguments.
//!
//! Only arguments and declared headers decide, so that a server can answer without response
//! schemas. Where the next page is, the runtime reads from each reply.

use crate::model::ir::{Argument, Operation, Place};
use crate::support::text::fold;

/// Names of arguments that say where a page starts, the surest first, as [`fold`] leaves them.
const CURSORS: &[&str] = &[
    "cursor",
    "pagetoken",
    "nextpagetoken",
    "nexttoken",
    "nextcursor",
    "startcursor",
    "pagecursor",
    "paginationtoken",
    "continuationtoken",
    "continuation",
    "continue",
    "skiptoken",
    "marker",
    "startingafter",
    "pageafter",
    "afterid",
    "after",
    "nextpage",
    "next",
];
const PAGES: &[&str] = &["page", "pagenumber", "pagenum", "pageno", "pageindex", "currentpage"];
const OFFSETS: &[&str] = &["offset", "pageoffset", "skip", "startat", "startindex"];
/// These are as often the start of a period, so they count only beside a page size.
const VAGUE_OFFSETS: &[&str] = &["start", "from"];
const SIZES: &[&str] = &[
    "perpage",
    "pagesize",
    "limit",
    "pagelimit",
    "maxresults",
    "top",
    "pagelen",
    "maxitems",
    "size",
    "count",
    "rows",
    "take",
];

/// The arguments by which a tool pages. With none of them, its replies link to the next page.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Paging<'a> {
    pub(crate) cursor: Option<&'a Argument>,
    pub(crate) page: Option<&'a Argument>,
    pub(crate) offset: Option<&'a Argument>,
    pub(crate) size: Option<&'a Argument>,
}

impl<'a> Paging<'a> {
    /// How the operation pages, if it does and asking it again changes nothing.
    pub(crate) fn of(operation: &'a Operation) -> Option<Self> {
        if !only_reads(operation) || operation.workflow().is_some() {
            return None;
        }
        let candidates: Vec<(String, &Argument)> = (operation.arguments.iter())
            .filter(|argument| matches!(argument.place, Place::Query | Place::BodyField))
            .map(|argument| (fold(&argument.name), argument))
            .collect();
        let named = |names: &[&str]| {
            let find = |name: &&str| candidates.iter().find(|(folded, _)| folded == name);
            names.iter().find_map(find).map(|(_, argument)| *argument)
        };
        let size = named(SIZES);
        let vague = || size.and(named(VAGUE_OFFSETS)).filter(|start| counts(start));
        let paging = Self {
            cursor: named(CURSORS),
            page: named(PAGES),
            offset: named(OFFSETS).or_else(vague),
            size,
        };
        let has_position = paging.cursor.or(paging.page).or(paging.offset).is_some();
        let is_odata = size.is_some_and(|size| size.name == "$top");
        let mut headers = operation.responses.iter().flat_map(|response| &response.headers);
        let links = headers.any(|name| name.eq_ignore_ascii_case("link"));
        (has_position || is_odata || links).then_some(paging)
    }
}

/// Searches are often POSTs, for the sake of a body. Any other POST must never be repeated.
fn only_reads(operation: &Operation) -> bool {
    const READS: [&str; 6] = ["search", "list", "query", "find", "filter", "describe"];
    const WRITES: [&str; 8] = ["create", "add", "update", "delete", "remove", "set", "save", "new"];
    if operation.hints.read_only || operation.method != "POST" {
        return operation.hints.read_only;
    }
    let last_segment = operation.path.rsplit('/').next().unwrap_or_default();
    let id = operation.operation_id.as_deref().unwrap_or_default();
    let words = crate::support::text::snake_case(&format!("{id} {last_segment}"));
    let has = |known: &[&str]| words.split('_').any(|word| known.contains(&word));
    has(&READS) && !has(&WRITES)
}

fn counts(argument: &Argument) -> bool {
    argument.schema.types.has(crate::model::ir::Types::INTEGER)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ir::Hints;

    fn pages(route: &str, names: &[&str]) -> bool {
        let (method, path) = route.split_once(' ').unwrap();
        let argument = |name: &&str| Argument { name: (*name).into(), ..Argument::default() };
        let operation = Operation {
            method: method.into(),
            path: path.into(),
            hints: Hints::of_method(method),
            arguments: names.iter().map(argument).collect(),
            ..Operation::default()
        };
        Paging::of(&operation).is_some()
    }

    #[test]
    fn a_tool_pages_if_an_argument_says_where_to_start() {
        for name in ["page", "page[number]", "pageToken", "starting_after", "$skip", "continue"] {
            assert!(pages("GET /pets", &[name]), "{name}");
        }
        assert!(!pages("GET /pets", &["limit", "start"]));
    }

    #[test]
    fn a_post_pages_only_if_it_is_a_search() {
        assert!(pages("POST /pets/search", &["cursor"]));
        assert!(!pages("POST /bookmarks", &["page"]));
    }
}
