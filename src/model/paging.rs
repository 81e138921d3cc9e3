//! Whether a tool pages, and by which arguments.
//!
//! Only arguments and declared headers decide, so that a server can answer without response
//! schemas. Where the next page is, the runtime reads from each reply.

use crate::model::ir::{Argument, Operation, Place, Types};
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
    "pagekey",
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
const OFFSETS: &[&str] = &[
    "offset",
    "pageoffset",
    "skip",
    "skipcount",
    "startat",
    "startindex",
    "startposition",
    "startrow",
    "startrecord",
    "firstresult",
];
/// These are as often the start of a period, so they count only beside a page size.
const VAGUE_OFFSETS: &[&str] = &["start", "from", "first", "startfrom", "position", "index"];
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
    "maxresultcount",
    "resultrecordcount",
    "maxrecords",
    "maxcount",
    "itemsperpage",
    "hitsperpage",
    "max",
    "num",
    "length",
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
        if let Some((cursor, _)) = operation.pages.as_ref().and_then(|it| it.target(operation)) {
            return Some(Self { cursor: Some(cursor), ..Self::default() });
        }
        if !only_reads(operation) || operation.workflow().is_some() {
            return None;
        }
        let candidates: Vec<(String, &Argument)> = (operation.arguments.iter())
            .filter(|it| matches!(it.place, Place::Query | Place::BodyField | Place::Header))
            .flat_map(|argument| names_of(argument).map(move |name| (name, argument)))
            .collect();
        let such = |fits: &dyn Fn(&str, &Argument) -> bool| {
            candidates.iter().find(|(name, it)| fits(name, it)).map(|(_, argument)| *argument)
        };
        let named = |names: &[&str]| names.iter().find_map(|known| such(&|name, _| name == *known));
        let size = named(SIZES).or_else(|| such(&|name, _| name.ends_with("limit")));
        // Such as `sysparm_offset`, but not `utc_offset`.
        let is_offset = |name: &str, argument: &Argument| {
            let is_of_time =
                ["time", "zone", "tz", "utc", "gmt"].iter().any(|it| name.contains(it));
            name.ends_with("offset") && !is_of_time
                || counts(argument)
                    && (VAGUE_OFFSETS.contains(&name) || says(argument, &[" to skip"]))
        };
        let paging = Self {
            cursor: named(CURSORS).or_else(|| such(&|name, _| is_cursor(name))),
            page: named(PAGES),
            offset: named(OFFSETS).or_else(|| size.and_then(|_| such(&is_offset))),
            size,
        };
        let has_position = paging.cursor.or(paging.page).or(paging.offset).is_some();
        let is_odata = size.is_some_and(|size| size.name == "$top");
        let mut headers = operation.responses.iter().flat_map(|response| &response.headers);
        let links = headers.any(|name| name.eq_ignore_ascii_case("link"));
        (has_position || is_odata || links).then_some(paging)
    }
}

/// What an argument goes by, as [`fold`] leaves it. `pagination.key` is also `key` and `pagekey`,
/// and the header `x-ms-continuation` is `continuation`.
pub(crate) fn names_of(argument: &Argument) -> impl Iterator<Item = String> + use<> {
    let name = argument.name.to_ascii_lowercase();
    let is_header = argument.place == Place::Header;
    let parts = if is_header { name.rsplit_once('-') } else { name.rsplit_once(['.', '[']) };
    let is_about_pages = |(group, last): &(&str, &str)| {
        ["pag", "cursor", "options"].iter().any(|word| group.contains(word))
            || ["cursor", "offset", "limit", "continuation"]
                .iter()
                .any(|word| last.starts_with(word))
    };
    let last = parts.filter(is_about_pages).map(|(_, last)| fold(last));
    let whole = fold(name.strip_prefix("x-").filter(|_| is_header).unwrap_or(&name));
    [whole].into_iter().chain(last.into_iter().flat_map(|last| [format!("page{last}"), last]))
}

/// Whether an argument's description has one of these phrases.
pub(crate) fn says(argument: &Argument, phrases: &[&str]) -> bool {
    let words = argument.schema.description.to_lowercase();
    phrases.iter().any(|phrase| words.contains(phrase))
}

/// Such as `after_cursor`, but not one that leads back.
fn is_cursor(name: &str) -> bool {
    ["cursor", "pagetoken", "continuationtoken"].iter().any(|end| name.ends_with(end))
        && !["prev", "before", "end"].iter().any(|word| name.contains(word))
}

/// Searches are often POSTs, for the sake of a body. Any other POST must never be repeated.
pub(crate) fn only_reads(operation: &Operation) -> bool {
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
    argument.schema.types.has(Types::INTEGER | Types::NUMBER)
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
