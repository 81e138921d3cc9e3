//! What an MCP App needs of a call, beyond the result that a model reads.

use serde::Serialize;
use serde_json::Value;

use super::pages::{self, Pages};
use super::reply::Readable;
use super::{Arguments, Target};
use crate::paging::Paging;
use crate::view::View;

/// More than this is too much for one message to a frame.
const MAX_REPLY_BYTES: usize = 4 << 20;

/// How to show one result. `ui/src/app/result.ts` reads it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Display {
    /// What to change in the call's arguments, to get the next page.
    #[serde(skip)]
    pub(crate) next: Option<Arguments>,
    title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    list: Option<Vec<String>>,
    fields: Vec<Value>,
    /// Whether the next call gives the earlier pages again.
    restarts: bool,
    /// The whole reply, where the model gets only a part.
    #[serde(skip_serializing_if = "Option::is_none")]
    reply: Option<String>,
}

impl Display {
    pub(super) fn of(target: Target<'_>, pages: &Pages, max_pages: u64, is_selected: bool) -> Self {
        let (schemas, operation) = (&target.service.schemas, target.operation);
        let view = View::of(schemas, operation);
        let next = Paging::of(operation).and_then(|_| pages::next(operation, &pages.last));
        let next = next.filter(|next| next.call.is_some());
        let changes = next.map(|next| next.changes);
        // A link that no argument can spell is reached by asking for one more page.
        let restarts = changes.as_ref().is_some_and(Arguments::is_empty);
        let one_more = || Arguments::from_iter([("_max_pages".into(), (max_pages + 1).into())]);
        let cut = target.settings.result_budget..MAX_REPLY_BYTES;
        Self {
            next: if restarts { Some(one_more()) } else { changes },
            title: operation.title.clone(),
            fields: view.iter().flat_map(|view| view.fields(schemas)).collect(),
            list: view.and_then(|view| Some(view.list?.into_iter().map(String::from).collect())),
            restarts,
            reply: match &pages.body {
                Some(Readable::Json(json)) if !is_selected && cut.contains(&json.len()) => {
                    Some(json.clone())
                }
                _ => None,
            },
        }
    }
}
