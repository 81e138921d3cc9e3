//! Reads the media types that a request's body can have.

use serde_json::Value;

use super::Version;
use super::context::Lowering;
use super::parameters::Declared;
use crate::compile::load::Node;
use crate::model::Diagnostic;
use crate::model::ir::{Encoding, Map, Place, Schema, Types};
use crate::support::media::MediaKind;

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
    pub(super) prefix_encodings: Vec<Encoding>,
    pub(super) item_encoding: Option<Encoding>,
    pub(super) examples: Vec<Value>,
    /// Whether a property with no type is a file, as in multipart from OpenAPI 3.1 on.
    pub(super) has_untyped_files: bool,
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
            let schema = self.content_schema(media, media_type)?;
            let encodings = self
                .entries(media, "encoding")
                .map(|(name, node)| (name.to_owned(), self.field_encoding(node, media_type)))
                .collect();
            let prefixes = media.get("prefixEncoding").into_iter().flat_map(Node::items);
            offers.push(Offer {
                media_type: media_type.to_owned(),
                schema,
                encodings,
                prefix_encodings: prefixes
                    .map(|node| self.field_encoding(node, media_type))
                    .collect(),
                item_encoding: media
                    .get("itemEncoding")
                    .map(|node| self.field_encoding(node, media_type)),
                examples: self.examples(media),
                has_untyped_files: self.context.version >= Version::V3_1
                    && MediaKind::of(media_type) == MediaKind::Multipart,
            });
        }
        let description = self.description(listed, body);
        Ok((!offers.is_empty()).then(|| Offered {
            required: body.flag("required"),
            description,
            offers,
        }))
    }

    /// A sequence of JSON values or of parts is an array, of which `itemSchema` has the items.
    fn content_schema(&mut self, media: Node<'a>, media_type: &str) -> Result<Schema, Diagnostic> {
        let takes_array = media_type.contains("json") || media_type.starts_with("multipart/");
        if let Some(item) = media.get("itemSchema").filter(|_| takes_array) {
            let mut sequence = Schema::of(Types::ARRAY);
            sequence.items = Some(Box::new(self.required_schema(item)?));
            return Ok(sequence);
        }
        media.get("schema").map_or(Ok(Schema::default()), |schema| self.required_schema(schema))
    }

    /// Swagger 2.0's `in: body` and `in: formData`.
    fn body_of_parameters(
        &mut self,
        operation: Node<'a>,
        declared: &[Declared<'a>],
    ) -> Result<Option<Offered>, Diagnostic> {
        let mut consumes = self.inherited_texts(operation, "consumes");
        let (mut offered, mut offer) = (Offered::default(), Offer::default());
        if let Some(body) = declared.iter().rfind(|parameter| parameter.place == "body") {
            offer.schema = self.content_schema(body.node, "")?;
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
