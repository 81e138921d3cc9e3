//! Decides who may call, and takes a caller's API credential from the request.

use std::fmt;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use crate::runtime::{CallError, Environment};

pub(super) const TOKEN_VARIABLE: &str = "MCPGEN_HTTP_TOKEN";

#[derive(Default)]
pub(super) struct Guard {
    pub(super) environment: Environment,
    pub(super) credential_header: Option<HeaderName>,
}

/// What came where callers must bring one. It travels with one request, and nothing else holds it.
#[derive(Clone)]
pub(in crate::server) struct CallerCredential(pub(in crate::server) Option<String>);

impl Guard {
    /// A token's file that is empty or gone, as in the midst of a rotation, lets nobody in.
    pub(super) fn token(&self) -> Result<Option<String>, CallError> {
        match self.environment.secret(TOKEN_VARIABLE)? {
            None if self.environment.has_secret(TOKEN_VARIABLE) => {
                Err(CallError::auth(format!("the file that {TOKEN_VARIABLE}_FILE names is empty")))
            }
            token => Ok(token),
        }
    }
}

pub(super) async fn admit(
    State(guard): State<Arc<Guard>>,
    mut request: Request,
    next: Next,
) -> Response {
    match guard.token() {
        Ok(Some(token)) if !bears(request.headers(), &token) => {
            tracing::warn!("refused a request without the right bearer token");
            // RFC 6750 names an error only if a token was tried.
            let challenge = match request.headers().contains_key(header::AUTHORIZATION) {
                true => r#"Bearer realm="mcp", error="invalid_token""#,
                false => r#"Bearer realm="mcp""#,
            };
            let challenge = [(header::WWW_AUTHENTICATE, challenge)];
            return (StatusCode::UNAUTHORIZED, challenge, "Send this server's bearer token.\n")
                .into_response();
        }
        Ok(_) => {}
        Err(error) => {
            tracing::error!(%error, "cannot tell who may call");
            return StatusCode::SERVICE_UNAVAILABLE.into_response();
        }
    }
    if let Some(name) = &guard.credential_header {
        let given = request.headers_mut().remove(name);
        let secret = given.and_then(|value| Some(value.to_str().ok()?.trim().to_owned()));
        request.extensions_mut().insert(CallerCredential(secret.filter(|it| !it.is_empty())));
    }
    next.run(request).await
}

fn bears(headers: &HeaderMap, token: &str) -> bool {
    let given =
        headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    given.is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer")
            && given.trim().as_bytes().ct_eq(token.as_bytes()).into()
    })
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard")
            .field("credential_header", &self.credential_header)
            .finish_non_exhaustive()
    }
}
