//! Parameters into arguments.

use indexmap::IndexMap;

use super::context::Lowering;
use super::placeholder;
use crate::compile::load::Node;
use crate::model::Diagnostic;
use crate::model::ir::{Argument, Encoding, Operation, Place, Schema, Style, Types};
use crate::support::text::{placeholders, unbraced_placeholder};

/// A parameter as the spec declares it.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub(super) name: &'a str,
    /// The value of `in`.
    pub(super) place: &'a str,
    pub(super) node: Node<'a>,
    /// Where it is listed, which is elsewhere if a reference brought it in.
    listed: Node<'a>,
}

impl<'a> Lowering<'_, 'a> {
    /// The parameters of a path item and its operation. The operation's own win.
    pub(super) fn declared_parameters(
        &mut self,
        owners: &[Node<'a>],
        path: &str,
    ) -> Result<Vec<Declared<'a>>, Diagnostic> {
        let mut declared = IndexMap::new();
        for owner in owners {
            owner.get("parameters").map(|list| self.spec.follow(list)).transpose()?;
            for listed in self.items(*owner, "parameters") {
                let node = self.spec.follow(listed)?;
                let place = node.text_at("in");
                let name = node
                    .text_at("name")
                    .or(place.filter(|place| matches!(*place, "body" | "querystring")));
                let Some(name) = name.filter(|name| !name.is_empty()) else {
                    self.unexpected(node, "a parameter with a `name`");
                    continue;
                };
                let place = self.place_of(node, name, place, path);
                let key =
                    if place == "header" { name.to_ascii_lowercase() } else { name.to_owned() };
                declared.insert((place, key), Declared { name, place, node, listed });
            }
        }
        Ok(declared.into_values().collect())
    }

    fn place_of(
        &mut self,
        node: Node<'a>,
        name: &str,
        written: Option<&str>,
        path: &str,
    ) -> &'static str {
        const PLACES: [&str; 7] =
            ["path", "query", "header", "cookie", "querystring", "body", "formData"];
        let known = PLACES
            .into_iter()
            .find(|place| written.is_some_and(|written| written.eq_ignore_ascii_case(place)));
        known.unwrap_or_else(|| {
            let assumed =
                if placeholders(path).any(|held| held == name) { "path" } else { "query" };
            let message =
                format!("`{name}` has no known `in`; it is taken for a {assumed} parameter");
            self.repaired(
                node,
                "bad-parameter",
                message,
                "set `in` to path, query, header or cookie",
            );
            assumed
        })
    }

    /// The arguments that fill the URL, the headers and the cookies. Their keys are given later.
    pub(super) fn parameters(
        &mut self,
        declared: &[Declared<'a>],
        operation: &Operation,
        at: Node<'a>,
    ) -> Result<Vec<Argument>, Diagnostic> {
        let (path, fixed_query) = operation.path_and_query();
        let fixed: Vec<_> = fixed_query
            .into_iter()
            .flat_map(|query| query.split('&'))
            .map(|pair| pair.split_once('=').unwrap_or((pair, "")))
            .collect();
        let mut arguments = self.path_arguments(declared, path, at)?;
        for parameter in declared {
            let name = parameter.name;
            let templated =
                fixed.iter().find(|(_, value)| placeholders(value).any(|held| held == name));
            let (place, name) = match (parameter.place, templated) {
                ("path" | "query", Some((key, _))) => (Place::Query, *key),
                ("query", None)
                    if fixed.iter().all(|(key, value)| *key != name || value.contains('{')) =>
                {
                    (Place::Query, name)
                }
                ("querystring", _) => (Place::QueryString, name),
                ("cookie", _) => (Place::Cookie, name),
                ("header", _) if self.is_open_header(parameter) => (Place::Header, name),
                ("path", None) if is_unbraced(path, name) => {
                    let mut argument = self.path_argument(parameter, name)?;
                    let written = unbraced_placeholder(path, name).map(|span| &path[span]);
                    argument.encoding.multi_segment |=
                        written.is_some_and(placeholder::unbraced_holds_segments);
                    arguments.push(argument);
                    continue;
                }
                ("path", None) if !placeholders(&operation.path).any(|held| is_for(held, name)) => {
                    let message =
                        format!("the path has no `{{{name}}}`, so the parameter is left out");
                    self.repaired(
                        parameter.listed,
                        "bad-parameter",
                        message,
                        "add it to the path, or change its `in`",
                    );
                    continue;
                }
                _ => continue,
            };
            arguments.push(self.argument(parameter, place, name)?);
        }
        Ok(arguments)
    }

    fn path_arguments(
        &mut self,
        declared: &[Declared<'a>],
        path: &str,
        at: Node<'a>,
    ) -> Result<Vec<Argument>, Diagnostic> {
        let mut arguments = Vec::new();
        for held in placeholders(path).collect::<indexmap::IndexSet<_>>() {
            let of_path = || declared.iter().filter(|parameter| parameter.place == "path");
            let literal = of_path().find(|parameter| parameter.name == held);
            let parameter = literal.or_else(|| of_path().find(|it| is_for(held, it.name)));
            let mut argument = match parameter {
                Some(parameter) => self.path_argument(parameter, held)?,
                None => {
                    let message = format!(
                        "`{{{held}}}` is in the path but is not declared; it is taken for a string"
                    );
                    self.repaired(
                        at,
                        "undeclared-parameter",
                        message,
                        "declare it under `parameters` with `in: path`",
                    );
                    let encoding = Encoding { style: Some(Style::Simple), ..Encoding::default() };
                    Argument {
                        name: held.into(),
                        place: Place::Path,
                        encoding,
                        schema: Schema::of(Types::STRING),
                        ..Argument::default()
                    }
                }
            };
            argument.required = true;
            argument.encoding.multi_segment |=
                placeholder::holds_segments(held) || placeholder::is_link(path, held);
            argument.encoding.allow_reserved |=
                argument.encoding.multi_segment && placeholder::is_href(held);
            if literal.is_none() {
                argument.key = placeholder::name(held).into();
            }
            arguments.push(argument);
        }
        Ok(arguments)
    }

    fn path_argument(
        &mut self,
        parameter: &Declared<'a>,
        held: &str,
    ) -> Result<Argument, Diagnostic> {
        let mut argument = self.argument(parameter, Place::Path, held)?;
        // As it is written, since a pattern that is not portable does not reach the IR.
        let schema = parameter.node.get("schema").and_then(|schema| self.spec.follow(schema).ok());
        let pattern = schema.unwrap_or(parameter.node).text_at("pattern");
        argument.encoding.multi_segment |= pattern.is_some_and(placeholder::demands_slash);
        Ok(Argument { required: true, ..argument })
    }

    fn is_open_header(&mut self, parameter: &Declared<'a>) -> bool {
        let name = parameter.name;
        let is_token = name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte));
        if !is_token {
            self.repaired(
                parameter.node,
                "bad-parameter",
                format!("`{name}` cannot name a header, so it is left out"),
                "use letters, digits and `-`",
            );
        }
        is_token && !crate::support::headers::is_reserved(name)
    }

    pub(super) fn argument(
        &mut self,
        parameter: &Declared<'a>,
        place: Place,
        name: &str,
    ) -> Result<Argument, Diagnostic> {
        let node = parameter.node;
        let content = self.entries(node, "content").next();
        let mut encoding = self.encoding(node, place);
        if let Some((media_type, _)) = content {
            encoding = Encoding { media_type: Some(media_type.to_owned()), ..Encoding::default() };
        }
        let holder = content.map_or(Ok(node), |(_, media)| self.spec.follow(media))?;
        // Swagger 2.0 has the schema's keywords on the parameter itself, and so do careless later specs.
        let mut schema = match holder.get("schema").or(node.get("type").map(|_| node)) {
            Some(schema) => self.required_schema(schema)?,
            None => Schema::of(if content.is_some() { Types::ANY } else { Types::STRING }),
        };
        let words = self.description(parameter.listed, node);
        if !words.is_empty() {
            schema.description = words;
        }
        schema.deprecated |= node.flag("deprecated");
        let mut examples = self.examples(node);
        if content.is_some() {
            examples.extend(self.examples(holder));
        }
        if !examples.is_empty() {
            schema.examples.splice(..0, examples);
        }
        schema.extensions.extend(self.extensions(node));
        Ok(Argument {
            key: String::new(),
            alias: None,
            name: name.to_owned(),
            place,
            required: node.flag("required"),
            encoding,
            schema,
        })
    }
}

/// Whether the text between braces stands for the parameter of this name.
fn is_for(held: &str, name: &str) -> bool {
    placeholder::name(held) == placeholder::name(name)
}

fn is_unbraced(path: &str, name: &str) -> bool {
    !placeholders(path).any(|held| is_for(held, name)) && unbraced_placeholder(path, name).is_some()
}
