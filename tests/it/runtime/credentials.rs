//! Keys and tokens: where they go, and where they never do.

use mcpgen::runtime::{Builder, Call};
use serde_json::json;

use super::stub::{Answer, Seen, Stub, answer, hang_up, ok};
use super::{arguments, call, error_of, operation, runtime};
use crate::support::Project;

const SECRET: &str = "s3cret/value";

/// A runtime for an operation that needs `security`, with these variables set.
fn secured(security: &str, api: &Stub, variables: &[(&str, &str)]) -> Builder {
    let schemes = "components: {securitySchemes: {
        header: {type: apiKey, in: header, name: X-Key},
        query: {type: apiKey, in: query, name: key},
        cookie: {type: apiKey, in: cookie, name: sid},
        basic: {type: http, scheme: basic},
        bearer: {type: http, scheme: bearer},
        oauth: {type: oauth2, flows: {clientCredentials: {tokenUrl: /token, scopes: {}}}}}}";
    let fields =
        format!("security: [{security}], parameters: [{{name: lang, in: cookie, schema: {{}}}}]");
    let builder = runtime(&(operation("GET /a", &fields) + schemes), api);
    variables.iter().fold(builder, |builder, (name, value)| builder.variable(*name, *value))
}

async fn sent(security: &str, variables: &[(&str, &str)]) -> Seen {
    let api = Stub::new([ok("{}")]);
    call(secured(security, &api, variables), json!({"lang": "en"})).await;
    api.seen().remove(0)
}

fn token(name: &str, more: &str) -> Answer {
    ok(format!(r#"{{"access_token": "{name}", {more}}}"#))
}

#[tokio::test]
async fn each_scheme_goes_to_its_place() {
    let keys = [("DEMO_HEADER", "h"), ("DEMO_QUERY", "q&"), ("DEMO_COOKIE", "c=")];
    let seen = sent("{header: [], query: [], cookie: []}", &keys).await;
    assert_eq!((&*seen.line, seen.header("x-key")), ("GET /a?key=q%26", Some("h")));
    assert_eq!(seen.header("cookie"), Some("lang=en; sid=c="));
    let basic =
        sent("{basic: []}", &[("DEMO_BASIC_USERNAME", "a"), ("DEMO_BASIC_PASSWORD", "b")]).await;
    assert_eq!(basic.header("authorization"), Some("Basic YTpi"));
    for value in ["t", "Bearer t", "bearer t"] {
        assert_eq!(
            sent("{bearer: []}", &[("DEMO_BEARER", value)]).await.header("authorization"),
            Some("Bearer t")
        );
    }
}

#[tokio::test]
async fn the_first_way_that_is_set_is_the_only_one_sent() {
    let set = [("DEMO_BEARER", "${DEMO_BEARER}"), ("DEMO_HEADER", "h"), ("DEMO_QUERY", "q")];
    let seen = sent("{}, {bearer: []}, {header: []}, {query: []}", &set).await;
    assert_eq!(
        (&*seen.line, seen.header("x-key"), seen.header("authorization")),
        ("GET /a", Some("h"), None)
    );
    assert_eq!(sent("", &set).await.header("x-key"), None);
}

#[tokio::test]
async fn missing_credentials_are_named() {
    let api = Stub::new([answer(401, "")]);
    let lacking = || secured("{basic: []}, {header: [], query: []}", &api, &[("DEMO_HEADER", "h")]);
    let names = "DEMO_BASIC_USERNAME and DEMO_BASIC_PASSWORD, or DEMO_HEADER and DEMO_QUERY";
    assert!(
        lacking().build().unwrap().check_credentials().unwrap_err().to_string().contains(names)
    );
    assert!(lacking().anonymous(true).build().unwrap().check_credentials().is_ok());
    assert!(error_of(&call(lacking(), json!({})).await)["help"].as_str().unwrap().contains(names));
}

#[tokio::test]
async fn a_secret_in_a_file_is_read_again() {
    let (api, project) = (Stub::new([ok("{}")]), Project::new());
    let file = project.path("key").display().to_string();
    let runtime = secured("{header: []}", &api, &[("DEMO_HEADER_FILE", &file)]).build().unwrap();
    for key in ["old", "new"] {
        project.file("key", format!("{key}\n"));
        runtime.call("demo_op", arguments(json!({}))).await;
        assert_eq!(api.seen().pop().unwrap().header("x-key"), Some(key));
    }
}

#[tokio::test]
async fn a_secret_never_shows_in_a_result() {
    let echoes = [
        ok(r#"{"key": "s3cret\/value"}"#).header("location", "/b?key=s3cret%2Fvalue"),
        answer(401, format!("bad key {SECRET}")),
        hang_up(),
    ];
    for echo in echoes {
        let result =
            call(secured("{query: []}", &Stub::new([echo]), &[("DEMO_QUERY", SECRET)]), json!({}))
                .await;
        assert!(!result.to_text().contains("s3cret"), "{}", result.to_text());
    }
}

#[tokio::test]
async fn credentials_follow_a_redirect_only_within_the_origin() {
    let other = Stub::new([ok("file")]);
    let away = format!("{}/c?key=q&sig=1", other.url);
    let api = Stub::new(["/b?key=q", &away].map(|to| answer(302, "").header("location", to)));
    let builder =
        secured("{header: [], query: []}", &api, &[("DEMO_HEADER", "h"), ("DEMO_QUERY", "q")]);
    assert_eq!(call(builder.header("X-Fixed", "f"), json!({"lang": "en"})).await.to_text(), "file");
    let (within, beyond) = (api.seen().remove(1), other.seen().remove(0));
    assert_eq!((&*within.line, within.header("x-key")), ("GET /b?key=q", Some("h")));
    assert_eq!(beyond.line, "GET /c?sig=1");
    assert_eq!(["x-key", "x-fixed", "cookie"].map(|name| beyond.header(name)), [None; 3]);
}

const CLIENT: [(&str, &str); 2] =
    [("DEMO_OAUTH_CLIENT_ID", "a"), ("DEMO_OAUTH_CLIENT_SECRET", "b")];

#[tokio::test]
async fn concurrent_calls_share_one_token_and_one_renewal() {
    let api = Stub::with(|seen, at| match seen.header("authorization").unwrap() {
        "Basic YTpi" => token(if at == 0 { "stale" } else { "fresh" }, r#""expires_in": 3600"#),
        "Bearer fresh" => ok("{}"),
        _ => answer(401, ""),
    });
    let runtime = secured("{oauth: [read, write]}", &api, &CLIENT).build().unwrap();
    let calls = (0..10).map(|_| runtime.call("demo_op", arguments(json!({}))));
    assert!(futures::future::join_all(calls).await.iter().all(|result| !result.is_error));
    let fetches: Vec<_> = api
        .seen()
        .into_iter()
        .filter(|seen| seen.line == "POST /token")
        .map(|seen| seen.body)
        .collect();
    assert_eq!(fetches, ["grant_type=client_credentials&scope=read+write"; 2]);
}

#[tokio::test]
async fn a_token_is_renewed_only_once_for_a_call() {
    let api = Stub::with(|seen, _| {
        if seen.line == "POST /token" { token("t", r#""a": 1"#) } else { answer(401, "") }
    });
    assert_eq!(
        error_of(&call(secured("{oauth: []}", &api, &CLIENT), json!({})).await)["category"],
        "auth"
    );
    assert_eq!(api.lines(), ["POST /token", "GET /a", "POST /token", "GET /a"]);
}

#[tokio::test]
async fn an_expired_token_is_renewed_with_the_latest_refresh_token() {
    let brief = token("t", r#""expires_in": 0, "refresh_token": "second""#);
    let api = Stub::new([brief.clone(), ok("{}"), brief, ok("{}")]);
    let variables = [("DEMO_OAUTH_CLIENT_ID", "a"), ("DEMO_OAUTH_REFRESH_TOKEN", "first")];
    let runtime = secured("{oauth: [read]}", &api, &variables).build().unwrap();
    for _ in 0..2 {
        runtime.call("demo_op", arguments(json!({}))).await;
    }
    assert_eq!(api.seen()[0].body, "grant_type=refresh_token&refresh_token=first&client_id=a");
    assert_eq!(api.seen()[2].body, "grant_type=refresh_token&refresh_token=second&client_id=a");
}

#[tokio::test]
async fn the_latest_refresh_token_outlives_a_new_client_secret_and_an_empty_one() {
    let brief = |next| token("t", &format!(r#""expires_in": 0, "refresh_token": "{next}""#));
    let api = Stub::new([brief("second"), ok("{}"), brief(""), ok("{}"), brief("")]);
    let project = Project::new();
    let file = project.path("secret").display().to_string();
    let variables = [
        CLIENT[0],
        ("DEMO_OAUTH_CLIENT_SECRET_FILE", &file),
        ("DEMO_OAUTH_REFRESH_TOKEN", "first"),
    ];
    let runtime = secured("{oauth: []}", &api, &variables).build().unwrap();
    for secret in ["old", "new", "new"] {
        project.file("secret", secret);
        runtime.call("demo_op", arguments(json!({}))).await;
    }
    assert_eq!(api.seen()[4].body, "grant_type=refresh_token&refresh_token=second");
}

#[tokio::test]
async fn the_reason_in_a_challenge_reaches_the_caller() {
    let challenge = r#"Bearer error="insufficient_scope", scope="write""#;
    let api = Stub::new([answer(403, "").header("www-authenticate", challenge)]);
    let result = call(secured("{bearer: []}", &api, &[("DEMO_BEARER", "t")]), json!({})).await;
    assert_eq!(error_of(&result)["message"], format!("403 Forbidden: {challenge}"));
}

#[tokio::test]
async fn a_busy_token_endpoint_is_no_fault_of_the_credentials() {
    let result =
        call(secured("{oauth: []}", &Stub::new([answer(429, "")]), &CLIENT), json!({})).await;
    assert_eq!(error_of(&result)["category"], "rate_limit");
}

#[tokio::test]
async fn a_refusal_by_the_token_endpoint_is_an_auth_error() {
    let api = Stub::new([answer(
        400,
        format!(r#"{{"error": "invalid_client", "error_description": "{SECRET}"}}"#),
    )]);
    let variables = [CLIENT[0], ("DEMO_OAUTH_CLIENT_SECRET", SECRET)];
    let error = error_of(&call(secured("{oauth: []}", &api, &variables), json!({})).await);
    assert_eq!(error["category"], "auth");
    assert_eq!(
        error["message"],
        "the token endpoint gave no token: 400 Bad Request: invalid_client: ***"
    );
}

#[tokio::test]
async fn a_caller_has_its_own_credential_and_its_own_rate_limit() {
    let api = Stub::new([answer(429, "").header("retry-after", "3600"), ok("{}")]);
    let builder = secured("{basic: []}, {bearer: []}", &api, &[("DEMO_BEARER", "operator")]);
    let runtime = builder.per_caller_credentials(true).build().unwrap();
    let call = || Call::new("demo_op", arguments(json!({})));
    assert_eq!(error_of(&runtime.run(call()).await)["category"], "auth");
    assert!(runtime.run(call().with_credential("ann")).await.is_error);
    assert!(!runtime.run(call().with_credential("a:b")).await.is_error);
    let sent: Vec<_> =
        api.seen().iter().map(|seen| seen.header("authorization").unwrap().to_owned()).collect();
    assert_eq!(sent, ["Bearer ann", "Basic YTpi"]);
}

#[tokio::test]
async fn a_caller_whose_credential_does_not_fit_gets_no_fixed_one() {
    let api = Stub::new([ok("{}")]);
    let builder = secured("{basic: []}", &api, &[]).header("Authorization", "Basic operator");
    let runtime = builder.per_caller_credentials(true).build().unwrap();
    let result =
        runtime.run(Call::new("demo_op", arguments(json!({}))).with_credential("ann")).await;
    assert_eq!((&error_of(&result)["category"], api.seen().len()), (&json!("auth"), 0));
}
