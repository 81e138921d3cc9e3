use serde_json::json;

use super::{RESOURCE, Setup, encode, now};
use crate::support::Project;

#[test]
fn a_client_with_only_the_url_finds_the_issuer() {
    let team = Setup { config: "scopes = ['mcp']", ..Setup::default() }.start();
    let refusal = team.client.send("POST /mcp", &["Host: mcp.example.com"], "{}");
    let path = "/.well-known/oauth-protected-resource/mcp";
    let challenge =
        format!(r#"Bearer resource_metadata="https://mcp.example.com{path}", scope="mcp""#);
    assert_eq!((refusal.status, refusal.header("www-authenticate")), (401, &*challenge));
    let metadata = team.client.send(&format!("GET {path}"), &[], "").json();
    assert_eq!(metadata["resource"], RESOURCE);
    assert_eq!(metadata["authorization_servers"], json!([team.issuer.url]));
    let (token, list) = (team.issuer.token("ada", ""), super::request(1, "tools/list", json!({})));
    assert_eq!(team.client.post("/mcp", &token, &["Host: mcp.example.com"], list).status, 200);
}

#[test]
fn a_token_needs_the_signature_the_audience_and_an_expiry() {
    let team = Setup::default().start();
    let status = |changes| team.client.list(&team.issuer.signed(1, changes)).status;
    assert_eq!(status(json!({"aud": ["other", RESOURCE], "nbf": now() + 5})), 200);
    for changes in [
        json!({"aud": "other"}),
        json!({"aud": null}),
        json!({"iss": "https://other.example"}),
        json!({"iss": null}),
        json!({"exp": null}),
        json!({"exp": now() - 1}),
        json!({"nbf": now() + 500}),
        json!({"sub": null}),
        json!({"cnf": {"jkt": "a key"}}),
    ] {
        assert_eq!(status(changes.clone()), 401, "{changes}");
    }
    let [ada, eve] = ["ada", "eve"].map(|name| team.issuer.token(name, ""));
    let ([header, claims, _], [.., signature]) = (parts(&ada), parts(&eve));
    let unsigned = format!("{}.{claims}.", encode(r#"{"alg":"none"}"#));
    for token in [format!("{header}.{claims}.{signature}"), unsigned, "hello".into()] {
        assert_eq!(team.client.list(&token).status, 401, "{token}");
    }
}

fn parts(token: &str) -> [&str; 3] {
    Vec::from_iter(token.split('.')).try_into().unwrap()
}

#[test]
fn a_new_key_is_fetched_and_unknown_ones_do_not_flood_the_issuer() {
    let team = Setup::default().start();
    assert_eq!(team.client.list(&team.issuer.signed(1, json!({}))).status, 200);
    team.issuer.keys.lock().unwrap().push(2);
    assert_eq!(team.client.list(&team.issuer.signed(2, json!({}))).status, 200);
    let started = now();
    for key in 3..20 {
        assert_eq!(team.client.list(&team.issuer.signed(key, json!({}))).status, 401);
    }
    let reads = team.issuer.asked("GET /realm/keys").len() as u64;
    assert!(reads <= 3 + (now() - started) / 10, "{reads}");
}

#[test]
fn an_opaque_token_is_asked_about_once() {
    let variables = &[("MCPGEN_CLIENT_ID", "server"), ("MCPGEN_CLIENT_SECRET", "its-secret")];
    let team = Setup { config: "audience = 'tools'", variables, ..Setup::default() }.start();
    let tokens = ["opaque~tools", "opaque~tools", "opaque~other", "revoked"];
    assert_eq!(tokens.map(|token| team.client.list(token).status), [200, 200, 401, 401]);
    let asked = team.issuer.asked("POST /realm/introspect");
    assert!(asked.len() == 3 && asked[0].header("authorization").unwrap().starts_with("Basic "));
}

#[test]
fn googles_tokeninfo_stands_in_for_introspection() {
    let google = super::Stub::with(|seen, _| match seen.body.as_str() {
        "access_token=ya29.good" => super::ok(
            json!({"aud": "app", "sub": "7", "exp": (now() + 600).to_string()}).to_string(),
        ),
        _ => super::answer(400, r#"{"error": "invalid_token"}"#),
    });
    let config = &format!("audience = 'app'\ntokeninfo = '{}'", google.url);
    let team = Setup { config, ..Setup::default() }.start();
    assert_eq!(["ya29.good", "ya29.bad"].map(|token| team.client.list(token).status), [200, 401]);
}

#[test]
fn a_config_that_would_leave_a_gap_is_refused() {
    let callers = "[callers]\nissuer = 'https://id.example'\nresource = 'https://a.example/mcp'\n";
    for (config, complaint) in [
        (
            callers.replace("https://id", "http://id"),
            "mcpgen.toml:2: `callers.issuer` must be an https",
        ),
        ("[callers]\nroles = [{}]".into(), "both `issuer` and `resource`"),
        (format!("{callers}roles = [{{claim = 'groups'}}]"), "`has`"),
        (format!("{callers}roles = [{{rate = '5/week'}}]"), "60/minute"),
        (format!("{callers}roles = [{{profile = 'reeder'}}]\n[profiles.reader]"), "mean `reader`"),
        ("[services.demo]\nidentity = 'exchange'".into(), "DEMO_OAUTH_CLIENT_ID"),
        ("[services.demo.headers]\nX-User = '${caller.sub}'".into(), "needs --http, and `issuer`"),
        ("[services.demo]\ncredential_header = 'Authorization'".into(), "a header of its own"),
    ] {
        let project = Project::with_spec(super::SPEC);
        project.file("mcpgen.toml", &config);
        let run =
            crate::support::Run::of(project.command().arg("serve").env("DEMO_OAUTH", "token"));
        assert!(run.code == 2 && run.stderr.contains(complaint), "{config}\n{run:?}");
    }
}
