//! Replies. A fault in one is a warning, since a call can be made without it.

use super::context::{Lowering, value_of};
use super::prose;
use crate::compile::Detail;
use crate::compile::load::Node;
use crate::model::ir::{Link, Response};
use crate::support::media::MediaKind;
use crate::support::{pointer, text};

const MAX_DESCRIPTION: usize = 160;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn responses(&mut self, operation: Node<'a>) -> Vec<Response> {
        let listed =
            self.entries(operation, "responses").filter(|(status, _)| !status.starts_with("x-"));
        let has_success = listed.clone().any(|(status, _)| status.starts_with('2'));
        let mut responses = Vec::with_capacity(listed.clone().count());
        let response = |(status, listed): (&str, Node<'a>)| {
            let status = if status.eq_ignore_ascii_case("default") {
                "default".into()
            } else {
                status.to_ascii_uppercase()
            };
            let mut response = Response { status, ..Response::default() };
            let Some(node) = self.tolerate(self.spec.follow(listed)) else { return response };
            let mut words = self.description(listed, node);
            if words.is_empty() {
                words = self.prose(node, "summary");
            }
            let words = prose::one_line(text::first_sentence(&words));
            response.description = text::shorten(&words, MAX_DESCRIPTION).into_owned();
            if response.status.starts_with(['2', '3'])
                || response.status == "default" && !has_success
            {
                self.read_success(&mut response, node, operation);
            }
            response
        };
        responses.extend(listed.map(response));
        responses
    }

    fn read_success(&mut self, response: &mut Response, node: Node<'a>, operation: Node<'a>) {
        let headers = self.entries(node, "headers").map(|(name, _)| name.to_owned());
        response.headers =
            headers.filter(|name| !name.eq_ignore_ascii_case("content-type")).collect();
        response.links = self
            .entries(node, "links")
            .filter_map(|(_, link)| link_of(self.spec.follow(link).ok()?))
            .collect();
        let mut media: Vec<(&str, Node<'a>)> = self.entries(node, "content").collect();
        if media.is_empty() && node.get("schema").is_some() {
            let produces = self.inherited_texts(operation, "produces");
            media = produces.into_iter().map(|media_type| (media_type, node)).collect();
            media.extend(media.is_empty().then_some(("application/json", node)));
        }
        media.sort_by_key(|(media_type, _)| {
            (*media_type != "application/json", MediaKind::of(media_type) != MediaKind::Json)
        });
        response.media_types =
            media.iter().map(|(media_type, _)| (*media_type).to_owned()).collect();
        let first = media.first().filter(|_| self.context.options.detail >= Detail::Responses);
        let Some((media_type, first)) = first.and_then(|(media_type, first)| {
            Some((media_type, self.tolerate(self.spec.follow(*first))?))
        }) else {
            return;
        };
        response.schema = first.get("schema").map(|schema| Box::new(self.schema(schema)));
        if self.context.options.detail >= Detail::Examples {
            let by_media_type = || value_of(first.get("examples")?.get(media_type)?);
            response.example =
                self.examples(first).into_iter().next().or_else(by_media_type).map(Box::new);
        }
    }
}

fn link_of(node: Node<'_>) -> Option<Link> {
    let by_route = || {
        let decoded =
            percent_encoding::percent_decode_str(node.text_at("operationRef")?.split_once('#')?.1)
                .decode_utf8_lossy();
        let steps: Vec<_> = pointer::steps(&decoded).collect();
        Some(format!("{} {}", steps.get(2)?.to_uppercase(), steps.get(1)?))
    };
    let parameters = node.get("parameters").into_iter().flat_map(Node::entries);
    Some(Link {
        operation: node.text_at("operationId").map(str::to_owned).or_else(by_route)?,
        parameters: parameters
            .filter_map(|(name, value)| Some((name.to_owned(), value.text()?.to_owned())))
            .collect(),
    })
}
