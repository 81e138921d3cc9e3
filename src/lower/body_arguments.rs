//! Picks a body's default media type, and turns its schema into arguments.

use serde_json::Value;

use super::body::{Offer, Offered};
use super::keys;
use crate::ir::{
    Additional, Argument, Body, Media, Operation, Place, Resolved, Schema, Schemas, Types, Xml,
};
use crate::media::{MediaKind, essence};

const JSON: &str = "application/json";
const JSON_PATCH: &str = "application/json-patch+json";

/// Adds the body to an operation whose parameters are there.
pub(super) fn add(operation: &mut Operation, offered: Offered, schemas: &Schemas) {
    let Offered { required, description, mut offers } = offered;
    offers.iter_mut().for_each(|offer| make_concrete(offer, schemas));
    offers.sort_by_cached_key(|offer| rank(offer, &operation.method, schemas));
    let mut seen = foldhash::HashSet::default();
    offers.retain(|offer| seen.insert(offer.media_type.clone()));
    let default = &offers[0];
    let root = schemas.resolve(&default.schema);
    let mut body =
        Body { required, xml: xml_root(&offers, schemas).map(Box::new), ..Body::default() };
    let fields = fields_of(&offers, schemas)
        .filter(|fields| fields.iter().all(|field| is_free(&field.name, operation)));
    let example =
        default.examples.iter().chain(root.examples).next().map(|example| decoded(example, root));
    match fields {
        Some(fields) if fields.is_empty() && !required && operation.method != "POST" => return,
        Some(mut fields) => {
            if !required {
                body.required_fields = fields
                    .iter()
                    .filter(|field| field.required)
                    .map(|field| field.name.clone())
                    .collect();
                fields.iter_mut().for_each(|field| field.required = false);
            }
            operation.arguments.extend(fields);
            operation.exclusive.clone_from(&root.details().exclusive);
            operation.extensions.extend(root.extensions.iter().cloned());
            operation.example = example.and_then(|example| serde_json::from_value(example).ok());
        }
        None => {
            let mut schema = default.schema.clone();
            if !description.is_empty() {
                schema.description = description;
            }
            operation.arguments.push(Argument {
                name: "body".into(),
                place: Place::Body,
                required,
                schema,
                ..Argument::default()
            });
            operation.example =
                example.map(|example| [("body".to_owned(), example)].into_iter().collect());
        }
    }
    let differs: Vec<bool> = offers.iter().map(|offer| offer.schema != default.schema).collect();
    let media = |(offer, differs): (Offer, bool)| Media {
        media_type: offer.media_type,
        schema: differs.then(|| Box::new(offer.schema)),
        encodings: offer.encodings,
    };
    body.media = offers.into_iter().zip(differs).map(media).collect();
    operation.body = Some(body);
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
                "application/octet-stream"
            }
            _ => JSON,
        };
        offer.media_type = concrete.into();
    }
    let replacement = match MediaKind::of(&offer.media_type) {
        MediaKind::Binary if !is_structured && !shape.is_binary() => Some(bytes()),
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

fn bytes() -> Schema {
    let mut schema = Schema::of(Types::STRING);
    schema.format = "binary".into();
    schema
}

/// The media type that suits the schema comes first.
fn rank(offer: &Offer, method: &str, schemas: &Schemas) -> u8 {
    let shape = schemas.resolve(&offer.schema);
    let is_file = |field: &Schema| {
        let field = schemas.resolve(field);
        field.is_binary()
            || field
                .items
                .iter()
                .map(AsRef::as_ref)
                .chain(&field.any_of)
                .any(|inner| schemas.resolve(inner).is_binary())
    };
    match (MediaKind::of(&offer.media_type), essence(&offer.media_type).as_str()) {
        (MediaKind::Multipart, _) if shape.properties.values().any(is_file) => 0,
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

/// One argument for each property, if the default body is a plain object.
fn fields_of(offers: &[Offer], schemas: &Schemas) -> Option<Vec<Argument>> {
    let root = schemas.resolve(&offers[0].schema);
    let mut fields = plain_fields(root, schemas)?;
    // What only another media type has can be given once `_content_type` picks that one.
    for other in offers.iter().filter(|offer| offer.schema != offers[0].schema) {
        for field in plain_fields(schemas.resolve(&other.schema), schemas).into_iter().flatten() {
            if fields.iter().all(|known| known.name != field.name) {
                fields.push(Argument { required: false, ..field });
            }
        }
    }
    Some(fields)
}

fn plain_fields(root: Resolved<'_>, schemas: &Schemas) -> Option<Vec<Argument>> {
    let details = root.details();
    let is_open = match root.additional_properties {
        Additional::Any => root.properties.is_empty(),
        Additional::Forbidden => false,
        Additional::Matching(_) => true,
    };
    let is_union = !root.any_of.is_empty() || details.discriminator.is_some();
    if root.types.without(Types::NULL) != Types::OBJECT
        || is_open
        || is_union
        || !details.pattern_properties.is_empty()
    {
        return None;
    }
    let anything = Schema::default();
    let required: foldhash::HashSet<&String> = root.required.iter().collect();
    let undeclared = root
        .required
        .iter()
        .filter(|name| !root.properties.contains_key(*name))
        .map(|name| (name, &anything));
    let writable = root
        .properties
        .iter()
        .chain(undeclared)
        .filter(|(_, schema)| !schemas.resolve(schema).read_only);
    let field = |(name, schema): (&String, &Schema)| Argument {
        name: name.clone(),
        place: Place::BodyField,
        required: required.contains(name),
        schema: schema.clone(),
        ..Argument::default()
    };
    Some(writable.map(field).collect())
}

/// Whether a property's name can be an argument's key as it is.
fn is_free(name: &str, operation: &Operation) -> bool {
    keys::is_usable(name)
        && operation.arguments.iter().all(|parameter| keys::usable(&parameter.name) != name)
}

fn xml_root(offers: &[Offer], schemas: &Schemas) -> Option<Xml> {
    let offer = offers.iter().find(|offer| MediaKind::of(&offer.media_type) == MediaKind::Xml)?;
    let root = schemas.resolve(&offer.schema);
    let mut xml = offer
        .schema
        .details()
        .xml
        .clone()
        .or_else(|| root.details().xml.clone())
        .unwrap_or_default();
    xml.name = xml
        .name
        .or_else(|| root.id.map(ToString::to_string).filter(|name| !name.contains(['/', '#'])));
    Some(xml)
}

/// Many specs give the example of an object as JSON text.
fn decoded(example: &Value, shape: Resolved<'_>) -> Value {
    let text = example.as_str().filter(|_| !shape.types.admits(Types::STRING));
    text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| example.clone())
}
