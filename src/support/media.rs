//! What a media type says about how a body is written.

/// The families of media type that are written or read in a way of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MediaKind {
    Json,
    Form,
    Multipart,
    Xml,
    Text,
    Binary,
}

/// The type and subtype in lower case, without parameters.
pub(crate) fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

/// Whether a body is events or lines, which a server may go on sending for ever.
#[cfg(feature = "runtime")]
pub(crate) fn is_stream(media_type: &str) -> bool {
    ["event-stream", "ndjson", "jsonl", "json-seq", "stream+json"]
        .iter()
        .any(|it| media_type.contains(it))
}

impl MediaKind {
    pub(crate) fn of(media_type: &str) -> Self {
        let essence = essence(media_type);
        let (kind, subtype) = essence.split_once('/').unwrap_or(("", &essence));
        let syntax = subtype.rsplit('+').next().unwrap_or_default();
        match (kind, syntax.strip_prefix("x-").unwrap_or(syntax)) {
            (_, "json") => Self::Json,
            (_, syntax) if syntax.starts_with("amz-json") => Self::Json,
            (_, "www-form-urlencoded") => Self::Form,
            ("multipart", _) => Self::Multipart,
            ("application" | "text", "xml") => Self::Xml,
            ("text", _) => Self::Text,
            (
                _,
                "yaml" | "ndjson" | "jsonl" | "json-seq" | "graphql" | "javascript" | "sql" | "sdp"
                | "jwt" | "toml",
            ) => Self::Text,
            _ => Self::Binary,
        }
    }
}
