//! The services that `login` knows of. No MCP server is started or asked for its tools.

use super::Which;
use crate::compile::Detail;
use crate::compile::mcp::{Server, address, lower};
use crate::model::Error;
use crate::model::ir::{Listing, Service};
use crate::runtime::auth::login::Account;
use crate::runtime::backend::mcp::url_of;
use crate::runtime::{CallError, Runtime};
use crate::support::text;

pub(super) struct Services {
    pub(super) runtime: Runtime,
    /// The place of the one that the user named.
    pub(super) named: Option<usize>,
}

impl Services {
    pub(super) fn load(which: &Which) -> Result<Self, Error> {
        let (source, written) = (which.source()?, which.service.as_deref());
        let config = source.config()?;
        let given = written.and_then(|it| it.split_once('=')).map(|(name, url)| {
            let upstream = address::parse(url)
                .map_err(|why| Error::Usage(format!("the server `{name}`: {why}")));
            upstream.map(|upstream| Server::new(name, upstream, &config))
        });
        let given = given.transpose()?;
        let name = given.as_ref().map(|it| it.name.clone()).or(written.map(text::snake_case));
        let unlisted = |servers: Vec<Server>| {
            servers.into_iter().map(|it| lower(it, Ok(Listing::default()))).collect()
        };
        let servers = if source.inputs.is_empty() { Server::all_in(&config)? } else { Vec::new() };
        let compiler = source.compiler(config, Detail::Requests);
        let compiled = match given {
            Some(server) => compiler.only(unlisted(vec![server])),
            None => compiler.beside(unlisted(servers)),
        };
        let compiled = compiled.compile()?;
        let place = |name: &str| compiled.services().iter().position(|it| it.name == name);
        let named = name.as_deref().and_then(place);
        // Another service's spec may fail, and is then of no concern.
        let compiled = if named.is_some() { compiled } else { compiled.ok()? };
        if let Some(name) = name.filter(|_| named.is_none()) {
            let known = Vec::from_iter(compiled.services().iter().map(|it| it.name.as_str()));
            return Err(Error::Usage(format!(
                "there is no service `{name}`; the services are {}",
                text::shorten(&known.join(", "), 500)
            )));
        }
        let builder = Runtime::builder(compiled).stored_logins();
        let builder = which.base_url.iter().fold(builder, |builder, url| builder.base_url(url));
        Ok(Self { runtime: builder.build()?, named })
    }

    pub(super) fn all(&self) -> &[Service] {
        self.runtime.compiled().services()
    }

    pub(super) fn get(&self, at: usize) -> &Service {
        &self.all()[at]
    }

    /// Where a service's login is kept.
    pub(super) fn account(&self, at: usize) -> Result<Account, CallError> {
        match &self.get(at).upstream {
            Some(upstream) => Account::of_server(upstream, &url_of(upstream)?),
            None => Account::of_service(&self.runtime, at),
        }
    }

    /// The same, with all that a new login needs.
    pub(super) async fn account_to_log_in(&self, at: usize) -> Result<Account, CallError> {
        let Service { upstream: Some(upstream), oauth, .. } = self.get(at) else {
            return self.account(at);
        };
        Account::ask_server(upstream, &url_of(upstream)?, oauth.clone().unwrap_or_default()).await
    }
}
