//! Reads the media types that a request's body can have.

use serde_json::Value;

use super::context::Lowering;
use super::parameters::Declared;
use crate::Diagnostic;
use crate::ir::{Encoding, Map, Place, Schema, Types};
use crate::load::Node;
use crate::media::MediaKind;

/// A body as the spec offers it, before one media type is made the default.
#[derive(Default)]
pub(super) struct Offered {
    pub(super) required: bool,
    pub(super) description: String,
    pub(super) offers: Vec<Offer>,
}

#[derive(Clone, Default)]
pub(super) struct Offer {
    pub(super) media_type: String,
    pub(super) schema: Schema,
    pub(super) encodings: Map<Encoding>,
    pub(super) examples: Vec<Value>,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn body(
        &mut self,
        operation: Node<'a>,
        declared: &[Declared<'a>],
    ) -> Result<Option<Offered>, Diagnostic> {
        let Some(listed) = operation.get("requestBody").filter(|body| !body.is_null()) else {
            return self.body_of_parameters(operation, declared);
        };
        let body = self.spec.follow(listed)?;
        let mut offers = Vec::new();
        for (media_type, media) in self.entries(body, "content") {
            let media = self.spec.follow(media)?;
            let schema = media
                .get("schema")
                .map(|schema| self.required_schema(schema))
                .transpose()?
                .unwrap_or_default();
            let encodings = self
                .entries(media, "encoding")
                .map(|(name, node)| (name.to_owned(), self.field_encoding(node, media_type)))
                .collect();
            offers.push(Offer {
                media_type: media_type.to_owned(),
                schema,
                encodings,
                examples: self.examples(media),
            });
        }
        let description = self.prose(body, "description");
        Ok((!offers.is_empty()).then(|| Offered {
            required: body.flag("required"),
            description,
            offers,
        }))
    }

    /// A field is written in a style if the spec gives any part of one, else as its media type.
    fn field_encoding(&mut self, node: Node<'a>, body_type: &str) -> Encoding {
        let has_style =
            ["style", "explode", "allowReserved"].iter().any(|key| node.get(key).is_some());
        match node.text_at("contentType") {
            Some(types) if !has_style || MediaKind::of(body_type) == MediaKind::Multipart => {
                Encoding {
                    media_type: types.split(',').next().map(|first| first.trim().to_owned()),
                    ..Encoding::default()
                }
            }
            _ if has_style => self.encoding(node, Place::BodyField),
            _ => Encoding::default(),
        }
    }

    /// Swagger 2.0's `in: body` and `in: formData`.
    fn body_of_parameters(
        &mut self,
        operation: Node<'a>,
        declared: &[Declared<'a>],
    ) -> Result<Option<Offered>, Diagnostic> {
        let owner = if operation.get("consumes").is_some() { operation } else { self.spec.root() };
        let mut consumes = self.texts(owner, "consumes");
        let (mut offered, mut offer) = (Offered::default(), Offer::default());
        if let Some(body) = declared.iter().rfind(|parameter| parameter.place == "body") {
            offer.schema = body
                .node
                .get("schema")
                .map(|schema| self.required_schema(schema))
                .transpose()?
                .unwrap_or_default();
            (offered.required, offered.description) =
                (body.node.flag("required"), self.prose(body.node, "description"));
            consumes.extend(consumes.is_empty().then_some("*/*"));
        } else if declared.iter().any(|parameter| parameter.place == "formData") {
            offer = self.form(declared)?;
            offered.required = !offer.schema.required.is_empty();
            let has_file = offer
                .schema
                .properties
                .values()
                .any(|field| field.items.as_deref().unwrap_or(field).is_binary());
            consumes.retain(|media_type| match MediaKind::of(media_type) {
                MediaKind::Multipart => true,
                kind => kind == MediaKind::Form && !has_file,
            });
            let usual =
                if has_file { "multipart/form-data" } else { "application/x-www-form-urlencoded" };
            consumes.extend(consumes.is_empty().then_some(usual));
        } else {
            return Ok(None);
        }
        offered.offers = consumes
            .into_iter()
            .map(|media_type| Offer { media_type: media_type.to_owned(), ..offer.clone() })
            .collect();
        Ok(Some(offered))
    }

    fn form(&mut self, declared: &[Declared<'a>]) -> Result<Offer, Diagnostic> {
        let mut offer = Offer { schema: Schema::of(Types::OBJECT), ..Offer::default() };
        for parameter in declared.iter().filter(|parameter| parameter.place == "formData") {
            let field = self.argument(parameter, Place::BodyField, parameter.name)?;
            offer.schema.required.extend(field.required.then(|| field.name.clone()));
            if field.schema.items.as_ref().is_some_and(|items| !items.is_binary()) {
                offer.encodings.insert(field.name.clone(), field.encoding);
            }
            offer.schema.properties.insert(field.name, field.schema);
        }
        Ok(offer)
    }
}
