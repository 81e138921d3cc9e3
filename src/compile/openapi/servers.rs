//! Where an API is.

use super::context::Lowering;
use crate::compile::load::Node;
use crate::model::ir::{Map, Server};
use crate::support::text::placeholders;

impl<'a> Lowering<'_, 'a> {
    /// The server of the whole spec. Without one, a spec from a URL means that URL's origin.
    pub(super) fn root_server(&mut self) -> Option<Server> {
        let root = self.spec.root();
        let declared =
            if self.is_swagger() { self.swagger_server(root) } else { self.first_server(root) };
        declared.or_else(|| Some(Server { url: absolute("/", root)?, ..Server::default() }))
    }

    /// The server that a path item or an operation has of its own.
    pub(super) fn own_server(&mut self, owner: Node<'a>) -> Option<Server> {
        if self.is_swagger() && owner.get("schemes").is_some_and(|schemes| schemes.len() > 0) {
            return self.swagger_server(owner);
        }
        self.first_server(owner)
    }

    fn first_server(&mut self, owner: Node<'a>) -> Option<Server> {
        let servers = self
            .items(owner, "servers")
            .into_iter()
            .filter_map(|server| self.spec.follow(server).ok());
        let (server, url) = servers
            .filter_map(|server| Some((server, server.text_at("url").or(server.as_str())?.trim())))
            .next()?;
        let default_of = |name: &str| {
            let variable = server.get("variables")?.get(name)?;
            variable.text_at("default").or_else(|| variable.get("enum")?.items().next()?.text())
        };
        // A variable with no default stands for itself, so that a call can say what is missing.
        let variable = |name: &str| {
            (name.to_owned(), default_of(name).map_or_else(|| format!("{{{name}}}"), str::to_owned))
        };
        let variables: Map<String> = placeholders(url).map(variable).collect();
        let resolved =
            absolute(url, server).filter(|_| !url.contains("://") && !url.starts_with('{'));
        let url = resolved.unwrap_or_else(|| {
            url.strip_prefix("//").map_or_else(|| url.to_owned(), |rest| format!("https://{rest}"))
        });
        Some(Server { url, variables })
    }

    /// The spec's host and base path, under one of the `schemes` of `owner`.
    fn swagger_server(&mut self, owner: Node<'a>) -> Option<Server> {
        let root = self.spec.root();
        let base =
            format!("/{}", root.text_at("basePath").unwrap_or_default().trim_start_matches('/'));
        let schemes = self.texts(owner, "schemes");
        let origin = &root.document.origin.url;
        let scheme = match schemes.iter().any(|scheme| scheme.eq_ignore_ascii_case("https")) {
            false if !schemes.is_empty() || origin.scheme() == "http" => "http",
            _ => "https",
        };
        let url = match root
            .text_at("host")
            .map(|host| host.trim_end_matches('/'))
            .filter(|host| !host.is_empty())
        {
            Some(host) if host.contains("://") => format!("{host}{base}"),
            Some(host) => format!("{scheme}://{host}{base}"),
            None => absolute(&base, root).or((base != "/").then_some(base))?,
        };
        Some(Server { url, ..Server::default() })
    }
}

/// A relative URL made absolute, if the file that has it at `place` was read from the web.
fn absolute(relative: &str, place: Node<'_>) -> Option<String> {
    let mut url =
        place.document.origin.url.join(relative).ok().filter(|url| url.scheme() != "file")?;
    url.set_query(None);
    url.set_username("").and(url.set_password(None)).ok()?;
    Some(url.as_str().replace("%7B", "{").replace("%7D", "}"))
}
