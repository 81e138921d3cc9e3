//! Which kind of Rust value a tool's reply becomes.

use crate::model::ir::Operation;
use crate::support::media::MediaKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReplyKind {
    Nothing,
    Json,
    Text,
    Bytes,
}

impl ReplyKind {
    pub(crate) fn of(operation: &Operation) -> Self {
        let Some(success) = operation.success() else { return Self::Json };
        // Many specs list no content for a reply that has some, so only these two are believed.
        let Some(media_type) = success.media_types.first() else {
            let is_empty = success.status == "204" || operation.method == "HEAD";
            return if is_empty { Self::Nothing } else { Self::Json };
        };
        let is_binary = success.schema.as_ref().is_some_and(|schema| schema.is_binary());
        match MediaKind::of(media_type) {
            _ if success.status == "204" => Self::Nothing,
            _ if is_binary => Self::Bytes,
            MediaKind::Json => Self::Json,
            _ if media_type == "*/*" => Self::Json,
            MediaKind::Text | MediaKind::Xml | MediaKind::Form => Self::Text,
            MediaKind::Multipart | MediaKind::Binary => Self::Bytes,
        }
    }
}
