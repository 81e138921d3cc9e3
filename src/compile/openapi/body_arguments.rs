//! Turns a body's schema into arguments.

use foldhash::HashSet;
use serde_json::Value;

use super::body::{Offer, Offered};
use super::{keys, offers};
use crate::model::ir::{
    Additional, Argument, Body, Media, Operation, Place, Resolved, Schema, Schemas, Types, Xml,
};
use crate::support::media::MediaKind;

/// Adds the body to an operation whose parameters are there.
pub(super) fn add(operation: &mut Operation, offered: Offered, schemas: &Schemas) {
    let Offered { required, description, mut offers } = offered;
    offers::settle(&mut offers, &operation.method, schemas);
    let default = &offers[0];
    let root = schemas.resolve(&default.schema);
    let mut body =
        Body { required, xml: xml_root(&offers, schemas).map(Box::new), ..Body::default() };
    let fields = fields_of(&offers, schemas).filter(|fields| are_free(fields, operation));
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
        prefix_encodings: offer.prefix_encodings,
        item_encoding: offer.item_encoding.map(Box::new),
    };
    body.media = offers.into_iter().zip(differs).map(media).collect();
    operation.body = Some(body);
}

/// One argument for each property, if the default body is a plain object.
fn fields_of(offers: &[Offer], schemas: &Schemas) -> Option<Vec<Argument>> {
    let mut fields = plain_fields(&offers[0], schemas)?;
    // What only another media type has can be given once `_content_type` picks that one.
    for other in offers.iter().filter(|offer| offer.schema != offers[0].schema) {
        let mut more = plain_fields(other, schemas).unwrap_or_default();
        let known: HashSet<_> = fields.iter().map(|field| &field.name).collect();
        more.retain(|field| !known.contains(&field.name));
        fields.extend(more.into_iter().map(|field| Argument { required: false, ..field }));
    }
    Some(fields)
}

fn plain_fields(offer: &Offer, schemas: &Schemas) -> Option<Vec<Argument>> {
    let root = schemas.resolve(&offer.schema);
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
    let required: HashSet<&String> = root.required.iter().collect();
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
        schema: (offer.has_untyped_files.then(|| as_file(offer, name, schemas)).flatten())
            .unwrap_or_else(|| schema.clone()),
        ..Argument::default()
    };
    Some(writable.map(field).collect())
}

/// A part of which neither its schema nor its encoding says more is a file, and so is each of a list.
fn as_file(offer: &Offer, name: &str, schemas: &Schemas) -> Option<Schema> {
    let part = schemas.resolve(schemas.resolve(&offer.schema).schema.properties.get(name)?);
    let content = part.schema.items.as_deref().map_or(part, |items| schemas.resolve(items));
    offers::is_untyped_file(&content, offer.encodings.get(name)).then(|| {
        let mut file = offers::bytes();
        if part.items.is_some() {
            let each = std::mem::replace(&mut file, part.schema.clone());
            file.items = Some(Box::new(each));
        }
        file.description = part.description.to_owned();
        file
    })
}

/// Whether the name of each property can be an argument's key as it is.
fn are_free(fields: &[Argument], operation: &Operation) -> bool {
    let taken: HashSet<_> =
        operation.arguments.iter().map(|parameter| keys::usable(&parameter.name)).collect();
    fields.iter().all(|field| keys::is_usable(&field.name) && !taken.contains(field.name.as_str()))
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
