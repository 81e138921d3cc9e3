//! `short_names`: an id without what its framework added to the author's name for the function.

use super::service_names::is_version;
use crate::model::ir::Operation;
use crate::support::text::snake_case;

const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

/// The author's words in snake case, if the id has others beside them.
pub(super) fn of(operation: &Operation) -> Option<String> {
    let id = operation.operation_id.as_deref()?;
    let short = without_route(id, &operation.path)
        .or_else(|| without_method(id))
        .map(snake_case)
        .or_else(|| without_controller(id))
        .or_else(|| without_root(id, &operation.path))?;
    (!short.is_empty()).then_some(short)
}

/// FastAPI: `get_item_items__id__get`. A route with several methods has one of them in each id.
fn without_route<'a>(id: &'a str, path: &str) -> Option<&'a str> {
    let (rest, _) = id.rsplit_once('_').filter(|(_, method)| METHODS.contains(method))?;
    rest.strip_suffix(&path.replace(|c: char| !c.is_alphanumeric(), "_"))
}

/// Springfox: `getItemUsingGET`, and `getItemUsingGET_1` for the next of that name.
fn without_method(id: &str) -> Option<&str> {
    let (name, method) = id.rsplit_once("Using")?;
    let method = method.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    METHODS.iter().any(|known| known.to_ascii_uppercase() == method).then_some(name)
}

/// NestJS: `ItemsController_findOne`.
fn without_controller(id: &str) -> Option<String> {
    let (class, method) = id.split_once("Controller_")?;
    Some(snake_case(&format!("{class}_{method}")))
}

/// drf-spectacular: `api_v1_items_retrieve`, for a path that starts with `/api/v1`.
fn without_root(id: &str, path: &str) -> Option<String> {
    let steps = path.split('/').filter(|step| !step.is_empty());
    let root = steps.take_while(|step| *step == "api" || is_version(step));
    let root: String = root.map(|step| snake_case(step) + "_").collect();
    snake_case(id).strip_prefix(&root).filter(|_| !root.is_empty()).map(str::to_owned)
}
