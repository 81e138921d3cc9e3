//! Registers a client with a server that lets anyone do so (RFC 7591).

use reqwest::Method;
use reqwest::header::CONTENT_TYPE;
use serde_json::json;
use url::Url;

use super::{Answer, Client, Refusal, Transport, request_for_json};
use crate::runtime::CallError;
use crate::support::secrets::Secrets;

impl Client {
    /// Gets an id: for the authorization code flow, or with no `redirect_uri` for the device flow.
    pub(crate) async fn register(
        &mut self,
        transport: &dyn Transport,
        url: &Url,
        redirect_uri: Option<&str>,
    ) -> Result<(), CallError> {
        let grant = redirect_uri.map_or(super::device::GRANT_TYPE, |_| "authorization_code");
        let description = json!({
            "client_name": "mcpgen",
            "application_type": "native",
            "token_endpoint_auth_method": "none",
            "grant_types": [grant, "refresh_token"],
            "response_types": Vec::from_iter(redirect_uri.map(|_| "code")),
            "redirect_uris": Vec::from_iter(redirect_uri),
        });
        let mut request = request_for_json(Method::POST, url);
        request.set_header(CONTENT_TYPE, "application/json")?;
        request.body = Some(description.to_string().into());
        let answer = Answer::read(transport.send(request)?, "register a client").await?;
        let refusal =
            || Refusal::of(&answer, "the server registered no client", &Secrets::default());
        self.id = Some(answer.text("client_id").ok_or_else(refusal)?);
        // A server may choose another method than the one that was asked for.
        let method = answer.text("token_endpoint_auth_method");
        self.secret = answer.text("client_secret").filter(|_| method.as_deref() != Some("none"));
        self.in_form = method.as_deref() == Some("client_secret_post");
        Ok(())
    }
}
