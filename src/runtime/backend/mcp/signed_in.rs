//! The HTTP client of a remote MCP server, which sends the user's stored login with each request.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use futures::stream::BoxStream;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse,
    StreamableHttpResponseLimits,
};
use sse_stream::Sse;

use crate::runtime::CallError;
use crate::runtime::auth::login::Account;

type Headers = HashMap<HeaderName, HeaderValue>;
type Outcome<T> = Result<T, StreamableHttpError<reqwest::Error>>;
type Events = BoxStream<'static, Result<Sse, SseError>>;

#[derive(Clone)]
pub(super) struct SignedIn {
    pub(super) client: reqwest::Client,
    /// Nothing if the config gives the credential.
    pub(super) account: Option<Account>,
    /// The command that makes a first login.
    pub(super) command: String,
}

impl SignedIn {
    /// Sends with the login's token, and once more with a new one after a 401.
    async fn with_token<T, F>(&self, send: impl Fn(Option<String>) -> F) -> Outcome<T>
    where
        F: Future<Output = Outcome<T>>,
    {
        let Some(account) = &self.account else { return send(None).await };
        let Some(login) = account.file.read() else {
            return send(None).await.map_err(|error| match is_unauthorized(&error) {
                true => failure(CallError::auth("the server asks for credentials").with_help(
                    format!("Run `{}`, or give them as `headers` in the config.", self.command),
                )),
                false => error,
            });
        };
        let token = account.file.token(&login, account, None).await.map_err(failure)?;
        let error = match send(Some(token.clone())).await {
            Err(error) => error,
            done => return done,
        };
        let error = if is_unauthorized(&error) {
            let token = account.file.token(&login, account, Some(&token)).await.map_err(failure)?;
            match send(Some(token)).await {
                Err(error) => error,
                done => return done,
            }
        } else {
            error
        };
        let (message, more) = match &error {
            StreamableHttpError::InsufficientScope(lack) => {
                let scopes =
                    lack.get_required_scope().and_then(|scopes| shlex::try_quote(scopes).ok());
                ("the login lacks a scope", scopes.map(|scopes| format!(" --scope {scopes}")))
            }
            _ if is_unauthorized(&error) => ("the server refuses the login", None),
            _ => return Err(error),
        };
        let help = format!("Run `{}{}`.", login.command, more.unwrap_or_default());
        Err(failure(CallError::auth(message).with_help(help)))
    }
}

/// rmcp gives a 401 that has no challenge only as text.
fn is_unauthorized(error: &StreamableHttpError<reqwest::Error>) -> bool {
    match error {
        StreamableHttpError::UnexpectedServerResponse(text) => text.starts_with("HTTP 401"),
        other => matches!(other, StreamableHttpError::AuthRequired(_)),
    }
}

fn failure(error: CallError) -> StreamableHttpError<reqwest::Error> {
    StreamableHttpError::Io(io::Error::other(error))
}

/// The failure that [`SignedIn`] put into an error of the transport.
pub(super) fn failure_in(error: &StreamableHttpError<reqwest::Error>) -> Option<CallError> {
    let StreamableHttpError::Io(error) = error else { return None };
    error.get_ref()?.downcast_ref().cloned()
}

#[allow(clippy::mutable_key_type, reason = "the trait gives the headers in this form")]
impl StreamableHttpClient for SignedIn {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Outcome<StreamableHttpPostResponse> {
        self.post_message_with_response_limits(
            uri,
            message,
            session,
            None,
            headers,
            Default::default(),
        )
        .await
    }

    async fn post_message_with_response_limits(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
        limits: StreamableHttpResponseLimits,
    ) -> Outcome<StreamableHttpPostResponse> {
        let send = |token| {
            let (uri, message, session, headers) =
                (uri.clone(), message.clone(), session.clone(), headers.clone());
            self.client
                .post_message_with_response_limits(uri, message, session, token, headers, limits)
        };
        self.with_token(send).await
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Outcome<()> {
        self.with_token(|token| {
            self.client.delete_session(uri.clone(), session.clone(), token, headers.clone())
        })
        .await
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: Headers,
    ) -> Outcome<Events> {
        let limit = StreamableHttpResponseLimits::default().max_sse_event_size;
        self.get_stream_with_max_sse_event_size(uri, session, last_event, None, headers, limit)
            .await
    }

    async fn get_stream_with_max_sse_event_size(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: Headers,
        limit: usize,
    ) -> Outcome<Events> {
        let send = |token| {
            let (uri, session, last_event, headers) =
                (uri.clone(), session.clone(), last_event.clone(), headers.clone());
            self.client
                .get_stream_with_max_sse_event_size(uri, session, last_event, token, headers, limit)
        };
        self.with_token(send).await
    }
}
