//! `tools.NAME.all`: the items of every page, as one array.

use serde_json::Value;

use super::whole::{Body, Whole};
use crate::model::ir::Operation;
use crate::model::paging::Paging;
use crate::runtime::arguments::MAX_PAGES;
use crate::runtime::backend::http::{find_items, items_path};
use crate::runtime::reply::Decoded;
use crate::runtime::{Arguments, CallError};
use crate::support::json;

pub(super) struct All {
    /// Whether the script set no `_max_pages` of its own.
    wants_every_page: bool,
    /// Whether the script's `_select` is to give the list.
    selects: bool,
    /// Whether the tool is known to give lists.
    pages: bool,
    /// Where the config says that the items are.
    path: Option<Vec<String>>,
}

impl All {
    /// Makes a call's arguments ask for every page.
    pub(super) fn ask(operation: Option<&Operation>, arguments: &mut Arguments) -> Self {
        let pages = operation.is_some_and(|it| it.pages.is_some() || Paging::of(it).is_some());
        let wants_every_page = !arguments.contains_key("_max_pages");
        // Any read may turn out to link to a next page.
        if wants_every_page && (pages || operation.is_some_and(|it| it.hints.read_only)) {
            arguments.insert("_max_pages".into(), MAX_PAGES.into());
        }
        let path = operation.and_then(|it| items_path(it.pages.as_deref()?));
        Self { wants_every_page, selects: arguments.contains_key("_select"), pages, path }
    }

    /// With a page missing, or another list taken for the items, a count would be wrong in silence.
    pub(super) fn items(self, whole: Whole) -> Result<Whole, CallError> {
        if let Some(Value::String(why)) = whole.notes.get("more").filter(|_| self.wants_every_page)
        {
            return Err(CallError::system(format!("`all` did not get every page. {why}")));
        }
        let no_list =
            || CallError::user("the reply has no list of items; call the tool without `all`");
        let Body::Decoded(Decoded::Json(json)) = &whole.body else { return Err(no_list()) };
        if json.starts_with('[') {
            return Ok(whole);
        }
        if self.selects {
            return Err(CallError::user(
                "`_select` gave no list; it sees the reply, not its items",
            ));
        }
        // A thing with an id is more than the lists that it holds.
        let is_one = || json::members(json).is_some_and(|members| members.contains_key("id"));
        let items = match json.as_str() {
            "null" => String::new(),
            _ if !self.pages && is_one() => return Err(no_list()),
            _ => find_items(json, self.path).ok_or_else(no_list)?.1.join(","),
        };
        Ok(Whole { body: Body::Decoded(Decoded::Json(format!("[{items}]"))), ..whole })
    }
}
