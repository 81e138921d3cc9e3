//! A service as a login sees it: its file, its OAuth server, and the way out to that.

use super::{LoginFile, file_of};
use crate::model::ir::{Operation, Service};
use crate::runtime::auth::oauth::{Sending, Transport, web_url};
use crate::runtime::auth::provider::Provider;
use crate::runtime::{CallError, Request, Runtime, Target};

/// A service that a user can log in to, and the file for that login.
#[derive(Clone)]
pub(crate) struct Account {
    runtime: Runtime,
    /// The service's place in the runtime.
    at: usize,
    pub(crate) file: LoginFile,
}

impl Account {
    /// That of an API.
    pub(crate) fn of_service(runtime: &Runtime, at: usize) -> Result<Self, CallError> {
        let file = file_of(&runtime.compiled().services()[at], &runtime.0.states[at]);
        Self::new(runtime.clone(), at, file)
    }

    pub(super) fn new(
        runtime: Runtime,
        at: usize,
        file: Option<LoginFile>,
    ) -> Result<Self, CallError> {
        let file =
            file.ok_or_else(|| CallError::system("the home folder is not known; set HOME"))?;
        Ok(Self { runtime, at, file })
    }

    pub(crate) fn service(&self) -> &Service {
        &self.runtime.compiled().services()[self.at]
    }

    /// Forgets the login, if there is one, and says whether its server has revoked it too.
    pub(crate) async fn log_out(&self) -> Result<Option<bool>, CallError> {
        let Some(login) = self.file.remove().await? else { return Ok(None) };
        let Some(url) = login.revocation_url.as_deref().and_then(web_url) else {
            return Ok(Some(false));
        };
        let token = login.refresh_token.as_ref().unwrap_or(&login.access_token);
        Ok(Some(login.client.revoke(self, &url, token).await))
    }

    /// An operation to stand for the service, with no server of its own if there is such a one.
    pub(super) fn target(&self) -> Result<Target<'_>, CallError> {
        let service = self.service();
        let operation = service.all_operations().min_by_key(|operation| operation.server.is_some());
        let operation = operation
            .ok_or_else(|| CallError::user(format!("no tool of `{}` is kept", service.name)))?;
        Ok(self.runtime.target_at(self.at, operation))
    }

    /// The scheme that most tools take, of those that have a login.
    pub(super) fn provider(&self) -> Result<Provider<'_>, CallError> {
        let (service, target) = (self.service(), self.target()?);
        let takers = |name: &str| {
            let takes = |tool: &&Operation| tool.security.iter().any(|way| way.contains_key(name));
            service.all_operations().filter(takes).count()
        };
        let best = service.login_schemes().min_by_key(|(name, _)| std::cmp::Reverse(takers(name)));
        let (name, urls) = best.ok_or_else(|| {
            let name = &service.name;
            let help = format!("If it has one, give its `issuer` under [services.{name}.oauth].");
            CallError::auth(format!("the spec of `{name}` names no page where a user signs in"))
                .with_help(help)
        })?;
        Ok(Provider::new(target, name, urls))
    }
}

impl Transport for Account {
    fn send(&self, request: Request) -> Result<Sending, CallError> {
        self.target()?.send(request)
    }
}
