//! Where a credential comes from when it has to be fetched, and can be fetched again.

use url::Url;

use super::grant::Grant;
use super::login::{Login, LoginFile};
use super::session::{self, Encode, LogIn};
use super::{command, oauth};
use crate::model::ir::CredentialCommand;
use crate::runtime::{CallError, Target};
use crate::support::secrets::Secrets;

pub(super) enum Source {
    Grant(Box<Grant>),
    /// A stored login, as it was when the call began.
    Login(LoginFile, Box<Login>),
    Command(CredentialCommand),
    Session(LogIn),
}

impl Source {
    /// A credential that is still good, and is not the one that the API has just `refused`.
    pub(super) async fn fetch(
        &self,
        target: Target<'_>,
        encode: Encode,
        refused: Option<&str>,
    ) -> Result<String, CallError> {
        match (self, &target.service.session) {
            (Self::Grant(grant), _) => grant.token(target, refused).await,
            (Self::Login(file, login), _) => file.token(login, &target, refused).await,
            (Self::Command(command), _) => command::token(target, command, refused).await,
            (Self::Session(login), Some(session)) => {
                login.token(target, session, encode, refused).await
            }
            (Self::Session(_), None) => Err(CallError::system("the service has no session")),
        }
    }

    /// Notes what it gave, and the secrets that it got that with.
    pub(super) fn add_secrets(&self, fetched: &str, secrets: &mut Secrets) {
        secrets.add(fetched);
        match self {
            Self::Grant(grant) => secrets.extend(grant.secrets()),
            Self::Login(_, login) => secrets.extend(login.secrets()),
            Self::Command(_) => {}
            Self::Session(login) => {
                secrets.extend(login.secrets.iter().map(String::as_str));
                // Beside its id, a session's cookies hold such things as a language.
                let cookies = fetched.split("; ").filter_map(|cookie| cookie.split_once('='));
                secrets.extend(cookies.filter_map(|(name, value)| {
                    (crate::support::secrets::names_a_secret(name) || value.len() >= 16)
                        .then_some(value)
                }));
            }
        }
    }

    /// The place, other than the operation's own, that gets a secret.
    pub(super) fn destination(&self, target: Target<'_>) -> Option<Url> {
        match self {
            Self::Grant(grant) => grant.destination(target),
            Self::Login(_, login) => {
                login.refresh_token.as_ref().and(oauth::web_url(&login.refresh_url))
            }
            Self::Command(_) => None,
            Self::Session(_) => {
                Target { operation: &target.service.session.as_ref()?.operation, ..target }
                    .base_url()
                    .ok()
            }
        }
    }

    /// What to do if the API refuses it. For a grant, its variables say that.
    pub(super) fn help(&self, target: Target<'_>) -> Option<String> {
        match self {
            Self::Grant(_) => None,
            Self::Login(_, login) => Some(format!(
                "The login has ended, or lacks a scope that this tool needs. Run `{}`.",
                login.command
            )),
            Self::Command(it) => Some(format!(
                "The credential came from `{}`. Sign in there again.",
                command::program(it)
            )),
            Self::Session(_) => Some(session::help(&target.service.session.as_ref()?.settings)),
        }
    }
}
