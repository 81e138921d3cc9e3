//! How the value of a parameter, a form field or a part is written.

use super::context::Lowering;
use crate::compile::load::Node;
use crate::model::ir::{Encoding, Place, Style};
use crate::support::media::MediaKind;

impl<'a> Lowering<'_, 'a> {
    /// How a parameter or a form field is written.
    pub(super) fn encoding(&mut self, node: Node<'a>, place: Place) -> Encoding {
        let usual =
            if matches!(place, Place::Path | Place::Header) { Style::Simple } else { Style::Form };
        let style = match node.text_at("style").or(node.text_at("collectionFormat")) {
            None | Some("csv" | "multi") => usual,
            Some("ssv") => Style::SpaceDelimited,
            Some("tsv") => Style::TabDelimited,
            Some("pipes") => Style::PipeDelimited,
            Some(name) => serde_json::from_value(name.into()).unwrap_or_else(|_| {
                self.repaired(
                    node,
                    "bad-parameter",
                    format!("`{name}` is not a style; the usual one is taken"),
                    "use one of OpenAPI's styles",
                );
                usual
            }),
        };
        let explodes = match node.text_at("collectionFormat") {
            Some(format) => format == "multi",
            None => {
                !self.is_swagger()
                    && matches!(style, Style::Form | Style::Cookie | Style::DeepObject)
            }
        };
        Encoding {
            style: Some(style),
            explode: node.get("explode").map_or(explodes, Node::is_true),
            allow_reserved: node.flag("allowReserved"),
            multi_segment: place == Place::Path
                && (node.flag("x-multi-segment") || node.flag("x-ms-skip-url-encoding")),
            media_type: None,
        }
    }

    /// A field is written in a style if the spec gives any part of one, else as its media type.
    pub(super) fn field_encoding(&mut self, node: Node<'a>, body_type: &str) -> Encoding {
        let has_style =
            ["style", "explode", "allowReserved"].iter().any(|key| node.get(key).is_some());
        match node.text_at("contentType") {
            // The standard lets a style win, but tools write the default one beside a part's type.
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
}
