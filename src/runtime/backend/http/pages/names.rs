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
