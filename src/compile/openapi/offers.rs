//! Makes the media types of a body fit to send, and picks the default among them.

use super::body::Offer;
use crate::model::ir::{Encoding, Resolved, Schema, Schemas, Types};
use crate::support::media::{MediaKind, essence};

const JSON: &str = "application/json";
const JSON_PATCH: &str = "application/json-patch+json";
const OCTETS: &str = "application/octet-stream";

/// Leaves each media type once, and the default first.
pub(super) fn settle(offers: &mut Vec<Offer>, method: &str, schemas: &Schemas) {
    // Where a range and a media type within it are both offered, only the latter applies.
    offers.sort_by_key(|offer| offer.media_type.matches('*').count());
    offers.iter_mut().for_each(|offer| make_concrete(offer, schemas));
    offers.iter_mut().for_each(|offer| mark_files_in_list(offer, schemas));
    let mut seen = foldhash::HashSet::default();
    offers.retain(|offer| seen.insert(offer.media_type.clone()));
    offers.sort_by_cached_key(|offer| rank(offer, method, schemas));
}

/// Replaces a wildcard with a media type that can be sent, and gives text and bytes their schema.
fn make_concrete(offer: &mut Offer, schemas: &Schemas) {
    let shape = schemas.resolve(&offer.schema);
    let is_structured =
        !shape.properties.is_empty() || !shape.any_of.is_empty() || shape.types.has(Types::ARRAY);
    let written = essence(&offer.media_type);
    if written.contains('*')
        || !written.contains('/')
        || !offer.media_type.bytes().all(|byte| matches!(byte, b' '..=b'~'))
    {
        let concrete = match MediaKind::of(&written) {
            MediaKind::Multipart => "multipart/form-data",
            MediaKind::Form => "application/x-www-form-urlencoded",
            MediaKind::Xml => "application/xml",
            MediaKind::Text => "text/plain",
            MediaKind::Json => JSON,
            _ if shape.is_binary()
                || ["image/", "audio/", "video/"].iter().any(|kind| written.starts_with(kind)) =>
            {
                OCTETS
            }
            _ => JSON,
        };
        offer.media_type = concrete.into();
    }
    // Generators write `byte` for any array of bytes, so for plain octets it means no encoding.
    let is_encoded =
        shape.format.starts_with("base64") || shape.format == "byte" && offer.media_type != OCTETS;
    let replacement = match MediaKind::of(&offer.media_type) {
        MediaKind::Binary if !is_structured && !shape.is_binary() && !is_encoded => Some(bytes()),
        MediaKind::Text | MediaKind::Xml if !is_structured && shape.types.is_any() => {
            Some(Schema::of(Types::STRING))
        }
        MediaKind::Json
            if written == JSON_PATCH && shape.types == Types::OBJECT && !is_structured =>
        {
            Some(Schema::of(Types::ARRAY))
        }
        _ => None,
    };
    if let Some(mut schema) = replacement {
        schema.description = shape.description.to_owned();
        offer.schema = schema;
    }
}

/// Gives the files of a multipart body that is a list their schema.
fn mark_files_in_list(offer: &mut Offer, schemas: &Schemas) {
    if offer.prefix_encodings.is_empty() && offer.item_encoding.is_none() {
        return;
    }
    let mut list = schemas.resolve(&offer.schema).schema.clone();
    let mark = |part: &mut Schema, encoding: Option<&Encoding>| {
        let shape = schemas.resolve(part);
        if is_untyped_file(&shape, encoding) {
            let description = shape.description.to_owned();
            *part = bytes();
            part.description = description;
        }
    };
    let rest = list.items.get_or_insert_default();
    let unmarked = Schema::clone(rest);
    mark(rest, offer.item_encoding.as_ref());
    let first = &mut list.details_mut().prefix_items;
    first.resize(first.len().max(offer.prefix_encodings.len()), unmarked);
    for (at, part) in first.iter_mut().enumerate() {
        mark(part, offer.prefix_encodings.get(at).or(offer.item_encoding.as_ref()));
    }
    offer.schema = list;
}

/// Whether neither a part's schema nor its encoding says more than that it is bytes.
pub(super) fn is_untyped_file(part: &Resolved<'_>, encoding: Option<&Encoding>) -> bool {
    let is_blank = part.types.is_any()
        && part.any_of.is_empty()
        && part.format.is_empty()
        && part.examples.is_empty()
        && part.default.is_none();
    let is_raw = encoding.is_none_or(|encoding| {
        let kind = encoding.media_type.as_deref().map(MediaKind::of);
        encoding.style.is_none() && kind.is_none_or(|kind| kind == MediaKind::Binary)
    });
    is_blank && is_raw
}

pub(super) fn bytes() -> Schema {
    let mut schema = Schema::of(Types::STRING);
    schema.format = "binary".into();
    schema
}

/// The media type that suits the schema comes first. A call with no file goes past multipart.
fn rank(offer: &Offer, method: &str, schemas: &Schemas) -> u8 {
    let shape = schemas.resolve(&offer.schema);
    let has_files = || shape.properties.values().any(|field| schemas.holds_files(field));
    match (MediaKind::of(&offer.media_type), essence(&offer.media_type).as_str()) {
        (MediaKind::Multipart, _) if has_files() => 0,
        (MediaKind::Binary, _) if shape.is_binary() => 7,
        (MediaKind::Json, _) if shape.is_binary() => 9,
        (_, "application/merge-patch+json")
            if method == "PATCH" && shape.types.admits(Types::OBJECT) =>
        {
            1
        }
        (_, JSON) => 2,
        (_, JSON_PATCH) => 4,
        (MediaKind::Json, _) => 3,
        (MediaKind::Form, _) => 5,
        (MediaKind::Multipart, _) => 6,
        (MediaKind::Xml | MediaKind::Text, _) => 7,
        (MediaKind::Binary, _) => 8,
    }
}
