//! Reads a page as the config's `pages` says.

use serde_json::Value;

use super::page;
use crate::model::ir::Pages;
use crate::runtime::reply::Decoded;
use crate::runtime::select::Selection;

/// The token of the next page, if there is one.
pub(super) fn token(pages: &Pages, body: &Decoded) -> Result<Option<Value>, String> {
    items(pages, body)?;
    let token = page::scalar(&select("next", &pages.next, body)?);
    Ok(token.filter(|token| !token.is_null() && token != "" && token != false))
}

/// The items of a page, as an array.
pub(super) fn items(pages: &Pages, body: &Decoded) -> Result<String, String> {
    match select("items", &pages.items, body)? {
        list if list.starts_with('[') => Ok(list),
        // Some APIs leave out a list that is empty.
        null if null == "null" => Ok("[]".into()),
        _ => Err("`items` gives no list".into()),
    }
}

/// The members that lead to the items, if the expression only names them.
pub(in crate::runtime) fn items_path(pages: &Pages) -> Option<Vec<String>> {
    Selection::parse(&pages.items).ok()?.path()
}

fn select(key: &str, expression: &str, body: &Decoded) -> Result<String, String> {
    let selection = Selection::parse(expression).map_err(|error| error.message);
    match selection.and_then(|selection| selection.apply(body)) {
        Ok(Decoded::Json(json)) => Ok(json),
        Ok(Decoded::Text(_)) => Err("the reply is not JSON".into()),
        Err(why) => Err(format!("`{key}`: {why}")),
    }
}
