//! Finds the next page in a reply: by a link, by a cursor, or by counting.

use serde_json::Value;
use url::Url;

use super::link;
use super::names::{HAS_MORE, IS_LAST, LINKS, LOOSE_TOKENS, PAGE_COUNTS, TOKENS, TOTALS};
use super::page::{self, Page};
use crate::model::ir::{Argument, Operation, Place, Types};
use crate::model::paging::Paging;
use crate::runtime::reply::Route;
use crate::runtime::{Arguments, Call, Reply};
use crate::support::json;
use crate::support::text::fold;

/// The way on from a page.
pub(in crate::runtime) struct Next {
    /// Nothing if the page is on another origin, where no call goes.
    pub(in crate::runtime) call: Option<Call>,
    /// A sentence, with a space before it, that gives the arguments for the page. It may be empty.
    pub(super) hint: String,
    /// What the page changes in the arguments. It is empty if only a link can say.
    pub(in crate::runtime) changes: Arguments,
    /// Whether the API says that there is more, or we only suppose so.
    pub(super) is_certain: bool,
}

/// The next value of an argument that counts.
struct Step<'a> {
    argument: &'a Argument,
    next: u64,
    /// How many items come before those of this page.
    items_before: u64,
    is_more: Option<bool>,
}

struct Search<'a> {
    operation: &'a Operation,
    paging: Paging<'a>,
    reply: &'a Reply,
    route: &'a Route,
    page: Page<'a>,
}

pub(in crate::runtime) fn next(operation: &Operation, reply: &Reply) -> Option<Next> {
    let paging =
        Paging::of(operation).or_else(|| operation.hints.read_only.then(Paging::default))?;
    let route = reply.route.as_ref()?;
    let search = Search { operation, paging, reply, route, page: Page::of(reply) };
    if let Some(target) = link::target(&reply.headers, "next") {
        return search.by_link(target);
    }
    let has_more =
        search.page.flag(HAS_MORE).or_else(|| search.page.flag(IS_LAST).map(|last| !last));
    if has_more == Some(false) {
        return None;
    }
    if let Some(target) = search.link_in_body() {
        return search.by_link(target);
    }
    if reply.call.link.is_some() {
        return None;
    }
    match search.token(has_more.is_some()) {
        Some((argument, token)) => search.by_argument(argument, token, true),
        None if has_more.is_none() && search.would_have_said() => None,
        None => search.by_counting(has_more.is_some()),
    }
}

impl<'a> Search<'a> {
    fn link_in_body(&self) -> Option<&str> {
        // Base64 may start with a slash too.
        let is_path = |text: &str| {
            text.starts_with('/') && (text.contains('?') || self.paging.cursor.is_none())
        };
        let is_url = |text: &&str| {
            ["http://", "https://", "?"].iter().any(|start| text.starts_with(start))
                || is_path(text)
        };
        let odata = || {
            self.page.facts(&LINKS[..2]).filter_map(Value::as_str).find(|link| link.contains('?'))
        };
        self.page.facts(LINKS).filter_map(Value::as_str).find(is_url).or_else(odata)
    }

    fn by_link(&self, target: &str) -> Option<Next> {
        let link =
            self.route.answered.join(target).ok().filter(|link| *link != self.route.answered)?;
        let changes = self.arguments_of(&link);
        let hint = changes.as_ref().map(hint).unwrap_or_default();
        let is_own = link.origin() == self.route.asked.origin();
        let call = is_own.then(|| Call { link: Some(link), ..self.reply.call().clone() });
        Some(Next { call, hint, changes: changes.unwrap_or_default(), is_certain: true })
    }

    /// What a link changes in the arguments, if arguments can say it all.
    fn arguments_of(&self, link: &Url) -> Option<Arguments> {
        let is_new = |pair: &_| !self.route.asked.query_pairs().any(|asked| asked == *pair);
        let to_argument = |(name, text): (std::borrow::Cow<'_, str>, std::borrow::Cow<'_, str>)| {
            let mut arguments = self.operation.arguments.iter();
            let argument = arguments
                .find(|argument| argument.place == Place::Query && argument.name == name)?;
            Some((argument.key.clone(), typed(argument, text.into())))
        };
        let changed: Arguments =
            link.query_pairs().filter(is_new).map(to_argument).collect::<Option<_>>()?;
        (!changed.is_empty()).then_some(changed)
    }

    /// The argument that the reply gives a value for.
    fn token(&self, has_more: bool) -> Option<(&'a Argument, Value)> {
        let find = |names: &[&str]| self.page.facts(names).find(|value| is_token(value)).cloned();
        let by_cursor = self.paging.cursor.and_then(|cursor| {
            let name = fold(&cursor.name);
            let is_last_page = || self.page.facts(TOKENS).next().is_some();
            let loose =
                || find(&[&name]).or_else(|| find(LOOSE_TOKENS)).filter(|_| !is_last_page());
            let last_id = || find(&["lastid"]).or_else(|| self.last_id(&name, has_more));
            Some((
                cursor,
                find(&[&format!("next{name}")])
                    .or_else(|| find(TOKENS))
                    .or_else(loose)
                    .or_else(last_id)?,
            ))
        });
        let by_page = || {
            Some((
                self.paging.page?,
                find(&["nextpage", "nextpagenumber", "nextpagetoken", "next"])?,
            ))
        };
        let by_offset = || {
            let opaque = || find(&["offset"]).filter(|offset| json::count(offset).is_none());
            Some((
                self.paging.offset?,
                find(&["nextoffset", "nextpageoffset", "nextpagestart", "next"]).or_else(opaque)?,
            ))
        };
        let by_name = || {
            let mut arguments =
                self.operation.arguments.iter().filter(|argument| argument.place == Place::Query);
            arguments.find_map(|argument| {
                Some((argument, find(&[&format!("next{}", fold(&argument.name))])?))
            })
        };
        by_cursor.or_else(by_page).or_else(by_offset).or_else(by_name)
    }

    /// Stripe's way: the next page starts after the last item.
    fn last_id(&self, cursor: &str, has_more: bool) -> Option<Value> {
        let takes_an_id =
            matches!(cursor, "startingafter" | "afterid") || cursor == "after" && has_more;
        let last =
            self.page.items.last().filter(|_| takes_an_id && (has_more || !self.is_short()))?;
        page::scalar(json::members(last)?.get("id")?)
    }

    /// Whether the API is one that names its next page, so that silence means the end.
    fn would_have_said(&self) -> bool {
        let mut declared = self.operation.responses.iter().flat_map(|response| &response.headers);
        let is_odata = self.paging.offset.is_some_and(|offset| offset.name == "$skip");
        declared.any(|name| name.eq_ignore_ascii_case("link"))
            || ["prev", "first", "last"]
                .iter()
                .any(|rel| link::target(&self.reply.headers, rel).is_some())
            || self.page.facts(LINKS).chain(self.page.facts(TOKENS)).next().is_some()
            || self.page.facts(&["nextoffset"]).next().is_some()
            || self.given(self.paging.cursor).is_some()
            || is_odata && self.given(self.paging.size).is_none()
    }

    fn by_counting(&self, has_more: bool) -> Option<Next> {
        let count = Some(self.page.items.len() as u64).filter(|count| *count > 0)?;
        let offset = self.paging.offset.filter(|_| self.given(self.paging.page).is_none());
        let step = match offset {
            Some(offset) => self.step_by_offset(offset, count)?,
            None => self.step_by_page(self.paging.page?, count)?,
        };
        let seen = step.items_before.saturating_add(count);
        let total = self.page.count(TOTALS).filter(|total| *total >= count);
        let is_more = has_more.then_some(true).or(step.is_more).or(total.map(|total| seen < total));
        let mut next = self.by_argument(step.argument, step.next.into(), is_more.is_some())?;
        next.call.as_mut()?.items_before = Some(seen);
        is_more.unwrap_or_else(|| !self.is_short()).then_some(next)
    }

    fn step_by_offset(&self, argument: &'a Argument, count: u64) -> Option<Step<'a>> {
        let first = first_of(argument, 0);
        let start = self.given(Some(argument)).map_or(Some(first), json::count)?;
        let (next, items_before) = (start.saturating_add(count), start.saturating_sub(first));
        Some(Step { argument, next, items_before, is_more: None })
    }

    fn step_by_page(&self, argument: &'a Argument, count: u64) -> Option<Step<'a>> {
        let first = first_of(argument, 1);
        let stated = || self.page.count(&[&fold(&argument.name), "currentpage"]).or(Some(first));
        let current = self.given(Some(argument)).map_or_else(stated, json::count)?;
        let before = current.saturating_sub(first);
        // An API may give less than was asked for, so pages that were not seen count as this one.
        let items_before = self.reply.call.items_before.unwrap_or(before.saturating_mul(count));
        let is_more = self.page.count(PAGE_COUNTS).map(|pages| before.saturating_add(1) < pages);
        Some(Step { argument, next: current.saturating_add(1), items_before, is_more })
    }

    fn by_argument(&self, argument: &Argument, value: Value, is_certain: bool) -> Option<Next> {
        let value =
            Some(typed(argument, value)).filter(|new| self.given(Some(argument)) != Some(new))?;
        let changed = Arguments::from_iter([(argument.key.clone(), value)]);
        let (hint, mut call) = (hint(&changed), self.reply.call().clone());
        call.arguments.extend(changed.clone());
        Some(Next { call: Some(call), hint, changes: changed, is_certain })
    }

    /// Whether the page has fewer items than were asked for.
    fn is_short(&self) -> bool {
        let size = self.given(self.paging.size).and_then(json::count);
        size.is_some_and(|size| (self.page.items.len() as u64) < size)
    }

    fn given(&self, argument: Option<&Argument>) -> Option<&'a Value> {
        self.reply.call.arguments.get(&argument?.key).filter(|value| !value.is_null())
    }
}

fn is_token(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty())
        || value.as_i64().is_some_and(|number| number > 0)
}

/// Where an argument starts to count: 0 or 1.
fn first_of(argument: &Argument, usual: u64) -> u64 {
    let default = argument.schema.default.as_deref().and_then(json::count);
    let minimum = argument.schema.limits().minimum.as_ref().and_then(serde_json::Number::as_u64);
    default.or(minimum).filter(|first| *first <= 1).unwrap_or(usual)
}

/// A number as text, or text as a number, where the argument's type wants that.
fn typed(argument: &Argument, value: Value) -> Value {
    let types = argument.schema.types;
    match value {
        Value::Number(number) if !types.admits(Types::INTEGER) => number.to_string().into(),
        Value::String(text) if !types.admits(Types::STRING) => {
            serde_json::from_str(&text).unwrap_or(text.into())
        }
        value => value,
    }
}

fn hint(changed: &Arguments) -> String {
    format!(" For the next, add {}.", json::to_text(changed))
}
