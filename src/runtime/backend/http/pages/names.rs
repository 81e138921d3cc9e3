//! What replies call their paging fields: in lower case with no punctuation, the surest first.

pub(super) const HAS_MORE: &[&str] =
    &["hasmore", "hasnext", "hasnextpage", "hasmorepages", "istruncated", "more"];
pub(super) const IS_LAST: &[&str] = &["islast", "islastpage", "lastpage", "last"];
pub(super) const LINKS: &[&str] = &[
    "odatanextlink",
    "nextlink",
    "nexturl",
    "nexthref",
    "nextpageurl",
    "nextpageuri",
    "nextpagelink",
    "nextrecordsurl",
    "nextpage",
    "next",
];
pub(super) const TOKENS: &[&str] = &[
    "nextcursor",
    "nextpagetoken",
    "nexttoken",
    "nextpagecursor",
    "nextcontinuationtoken",
    "nextmarker",
    "nextpagekey",
    "aftercursor",
    "cursornext",
    "endcursor",
    "nextpage",
    "next",
];
/// These name the next page in some APIs and this one in others.
pub(super) const LOOSE_TOKENS: &[&str] = &["continuationtoken", "continuation", "cursor", "after"];
pub(super) const TOTALS: &[&str] =
    &["totalcount", "total", "totalitems", "totalresults", "totalelements", "odatacount"];
pub(super) const PAGE_COUNTS: &[&str] =
    &["totalpages", "pagecount", "lastpage", "numpages", "pages"];
/// Words of the headers that lead to a next page, which vendors put their own name before.
pub(super) const SIGNPOSTS: &[&str] = &["next", "continuation", "cursor", "marker", "page", "link"];
/// The number of the page itself.
pub(super) const PAGE_NUMBERS: &[&str] =
    &["currentpage", "pagenumber", "pageindex", "page", "number"];
/// How a description says that an argument counts from 0, or from 1.
pub(super) const FROM_ZERO: &[&str] = &[
    "zero-based",
    "zero based",
    "0-based",
    "0 based",
    "zero-indexed",
    "0-indexed",
    "(0..",
    "from 0",
    "at 0",
    "from zero",
    "at zero",
    "page is 0",
];
pub(super) const FROM_ONE: &[&str] = &["one-based", "1-based", "1 based", "1-indexed"];
