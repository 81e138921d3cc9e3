//! Why a request is turned away at the door.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

pub(super) enum Denial {
    NoToken,
    /// The reason holds no quote, and nothing of the token.
    BadToken(&'static str),
    /// The caller with this id fits no role.
    NoRole(String),
    /// There is no way to tell who may call.
    Unavailable,
}

impl Denial {
    /// `challenge` tells a client where to get a token.
    pub(super) fn into_response(self, challenge: &str) -> Response {
        let (status, error, text) = match self {
            // RFC 6750 names an error only if a token was tried.
            Self::NoToken => {
                tracing::info!("refused a request with no bearer token");
                (StatusCode::UNAUTHORIZED, String::new(), "Send a bearer token.")
            }
            Self::BadToken(reason) => {
                tracing::warn!(reason, "refused a request without the right bearer token");
                let error = format!(r#", error="invalid_token", error_description="{reason}""#);
                (StatusCode::UNAUTHORIZED, error, reason)
            }
            Self::NoRole(caller) => {
                tracing::warn!(caller, "refused a caller who fits no role");
                return (StatusCode::FORBIDDEN, "You have no role on this server.\n")
                    .into_response();
            }
            Self::Unavailable => {
                let text = "The server cannot check tokens just now.\n";
                return (StatusCode::SERVICE_UNAVAILABLE, text).into_response();
            }
        };
        let challenge = [(header::WWW_AUTHENTICATE, format!("Bearer {challenge}{error}"))];
        (status, challenge, format!("{text}\n")).into_response()
    }
}
