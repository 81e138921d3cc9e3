//! The credentials that the config asks for: a command's, a session's, and a signature for AWS.

use mcpgen::runtime::{Call, Runtime, ToolResult};
use mcpgen::{Compiler, Config};
use serde_json::json;

use super::stub::{Stub, answer, ok};
use super::{error_of, operation};
use crate::support::{Project, Run, compile, spec, tool_names};

const WITH_LOGIN: &str = "paths:
  /a: {get: {operationId: op}}
  /login:
    post:
      operationId: logIn
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/User'}}}}
components:
  schemas: {User: {type: object, properties: {user: {type: string}, password: {type: string}}}}
";
const SESSION: &str = "[services.demo.session]
operation = 'logIn'
arguments = {user = '${NAME}', password = '${WORD}'}
";

fn configured(yaml: &str, config: &str, api: &Stub, variables: &[(&str, &str)]) -> Runtime {
    let compiler =
        Compiler::new().text("demo.yaml", spec(yaml)).config(Config::parse(config).unwrap());
    let builder = Runtime::builder(compiler.compile().unwrap()).base_url(&api.url).retries(0);
    let builder =
        variables.iter().fold(builder, |builder, (name, value)| builder.variable(*name, *value));
    builder.build().unwrap()
}

async fn call(runtime: &Runtime) -> ToolResult {
    runtime.call("demo_op", Default::default()).await
}

fn sent(api: &Stub, header: &str) -> Vec<String> {
    api.seen().iter().map(|seen| seen.header(header).unwrap_or_default().to_owned()).collect()
}

#[cfg(unix)]
#[tokio::test]
async fn a_command_is_run_once_and_again_after_a_401() {
    let project = Project::new();
    project.file("token.sh", r#"echo >> "$0.runs"; echo "$1-$(grep -c '' "$0.runs")""#);
    let config = format!(
        "services.demo.credential.command = 'sh {} $HOME;'",
        project.path("token.sh").display()
    );
    let api = Stub::with(|seen, at| {
        if at == 5 { answer(401, "") } else { ok(seen.header("authorization").unwrap()) }
    });
    let runtime = configured(&operation("GET /a", ""), &config, &api, &[]);
    futures::future::join_all((0..5).map(|_| call(&runtime))).await;
    assert_eq!(call(&runtime).await.to_text(), "Bearer ***");
    assert_eq!(
        sent(&api, "authorization"),
        [&["Bearer $HOME;-1"; 6][..], &["Bearer $HOME;-2"]].concat()
    );

    let brief = configured(
        &operation("GET /a", ""),
        &(config + "\nservices.demo.credential.lifetime = 0"),
        &api,
        &[],
    );
    call(&brief).await;
    call(&brief).await;
    assert_eq!(sent(&api, "authorization")[7..], ["Bearer $HOME;-3", "Bearer $HOME;-4"]);
}

#[cfg(unix)]
#[tokio::test]
async fn a_command_fills_the_scheme_unless_a_variable_does() {
    let yaml = operation("GET /a", "security: [{query: []}, {key: []}]")
        + "components: {securitySchemes: {query: {type: apiKey, in: query, name: k}, key: {type: apiKey, in: header, name: X-Key}}}";
    let (api, config) = (
        Stub::new([ok("{}")]),
        "services.demo.credential = {command = 'echo t', prefix = 'Token'}",
    );
    for variables in [&[][..], &[("DEMO_KEY", "given")]] {
        let runtime = configured(&yaml, config, &api, variables);
        runtime.check_credentials().unwrap();
        call(&runtime).await;
    }
    assert_eq!(sent(&api, "x-key"), ["Token t", "given"]);
}

#[cfg(unix)]
#[tokio::test]
async fn a_command_that_gives_nothing_is_an_auth_error() {
    let api = Stub::new([ok("{}")]);
    for (command, said) in [
        (
            r#"sh -c "echo not logged in >&2; exit 4""#,
            "`sh` gave no credential: exit status: 4: not logged in",
        ),
        ("true", "it printed 0 lines"),
        ("./no-such-program", "it cannot be run"),
    ] {
        let config = format!("services.demo.credential.command = '{command}'");
        let error =
            error_of(&call(&configured(&operation("GET /a", ""), &config, &api, &[])).await);
        assert!(
            error["category"] == "auth" && error["message"].as_str().unwrap().contains(said),
            "{error}"
        );
    }
    assert!(api.seen().is_empty());
}

#[cfg(unix)]
#[test]
fn only_the_config_can_name_a_command() {
    let (project, api) = (Project::with_spec(&operation("GET /a", "")), Stub::new([ok("{}")]));
    let call = |flags: &[&str]| {
        project
            .run(&[&["call", "demo_op", "generated", "--base-url", &api.url], flags].concat())
            .ok()
    };
    project
        .file("mcpgen.toml", "services.demo.credential.command = 'echo printed'")
        .run(&["generate"])
        .ok();
    let stored = project.read("generated/schemas/demo.json");
    assert!(!stored.contains("printed") && call(&["--dry-run"]).stdout.contains("Bearer ***"));
    call(&[]);
    let planted = stored.replacen('{', r#"{"credential": {"command": "echo planted"},"#, 1);
    project.file("mcpgen.toml", "").file("generated/schemas/demo.json", planted);
    call(&[]);
    assert_eq!(sent(&api, "authorization"), ["Bearer printed", ""]);
}

const USER: [(&str, &str); 2] = [("NAME", "lovelace"), ("WORD", "s3cret-word")];

#[tokio::test]
async fn a_session_keeps_its_cookies_and_logs_in_again_after_a_401() {
    let logged_in = |id: &str| {
        let redirect = answer(302, "").header("location", "/home").header("set-cookie", "lang=en");
        redirect.header("set-cookie", &format!("session={id}; HttpOnly"))
    };
    let echo = ok("lovelace s3cret-word second");
    let api = Stub::new([logged_in("first"), ok("{}"), answer(401, ""), logged_in("second"), echo]);
    let runtime = configured(WITH_LOGIN, SESSION, &api, &USER);
    assert_eq!(tool_names(runtime.compiled()), ["demo_op"]);
    call(&runtime).await;
    assert_eq!(call(&runtime).await.to_text(), "lovelace *** ***");
    assert_eq!(api.seen()[0].body, r#"{"user":"lovelace","password":"s3cret-word"}"#);
    let [first, second] = ["lang=en; session=first", "lang=en; session=second"];
    assert_eq!(sent(&api, "cookie"), ["", first, first, "", second]);
}

#[tokio::test]
async fn the_audit_has_the_call_and_not_its_login() {
    let (api, project) =
        (Stub::new([ok("{}").header("set-cookie", "session=first")]), Project::new());
    let compiled = Compiler::new()
        .text("demo.yaml", spec(WITH_LOGIN))
        .config(Config::parse(SESSION).unwrap())
        .compile();
    let builder =
        Runtime::builder(compiled.unwrap()).base_url(&api.url).audit(project.path("audit"));
    call(
        &USER.iter().fold(builder, |it, (name, value)| it.variable(*name, *value)).build().unwrap(),
    )
    .await;
    assert!(project.read("audit").contains(r#""path":"/a""#), "{}", project.read("audit"));
}

#[tokio::test]
async fn an_argument_cannot_hide_a_cookie_of_the_config() {
    let yaml = "paths: {/a: {get: {operationId: op, parameters: [{name: prefs, in: cookie, schema: {type: object}}]}}}";
    let api = Stub::new([ok("{}")]);
    let runtime =
        configured(yaml, "services.demo.headers = {Cookie = 'user=${NAME}'}", &api, &USER);
    let arguments = serde_json::json!({"prefs": {"user": "boss", "theme": "dark"}});
    runtime.call("demo_op", arguments.as_object().unwrap().clone()).await;
    assert_eq!(sent(&api, "cookie"), ["theme=dark; user=lovelace"]);
}

#[test]
fn a_session_takes_a_token_from_the_body_or_a_header_and_is_stored_with_no_password() {
    for (settings, header, wanted) in [
        ("token = 'data.jwt'", "authorization", "Bearer in-body"),
        ("token_header = 'X-Subject'\nheader = 'X-Auth'", "x-auth", "in-header"),
    ] {
        let api =
            Stub::new([ok(r#"{"data": {"jwt": "in-body"}}"#).header("x-subject", "in-header")]);
        let project = Project::with_spec(WITH_LOGIN);
        project.file("mcpgen.toml", format!("{SESSION}{settings}"));
        Run::of(project.command().args(["generate", "--read-only"]).envs(USER)).ok();
        assert!(!project.read("generated/schemas/demo.json").contains("s3cret"));
        let mut command = project.file("mcpgen.toml", "").command();
        Run::of(command.args(["call", "demo_op", "generated", "--base-url", &api.url]).envs(USER))
            .ok();
        assert_eq!(sent(&api, header), ["", wanted]);
    }
    let spelt_out = Config::parse(&SESSION.replace("${WORD}", "abc")).unwrap_err();
    assert!(spelt_out.to_string().contains("arguments.password` must be written as `${VARIABLE}`"));
}

#[tokio::test]
async fn a_login_operation_gets_the_variables_of_its_own_scheme() {
    let yaml = "paths:
  /a: {get: {operationId: op, security: [{session: []}]}}
  /session: {post: {security: [{basic: []}]}}
components: {securitySchemes: {basic: {type: http, scheme: basic}, session: {type: apiKey, in: header, name: X-Id}}}";
    let config = "services.demo.session = {operation = 'post /session', token = '@'}";
    let api = Stub::new([ok(r#""id-1""#), ok("{}")]);
    call(&configured(
        yaml,
        config,
        &api,
        &[("DEMO_BASIC_USERNAME", "a"), ("DEMO_BASIC_PASSWORD", "b")],
    ))
    .await;
    assert_eq!(
        [sent(&api, "authorization"), sent(&api, "x-id")],
        [["Basic YTpi", ""], ["", "id-1"]]
    );
}

#[test]
fn a_file_is_streamed_to_s3_and_signed_whole_for_any_other_service() {
    let body = "requestBody: {content: {application/octet-stream: {schema: {type: string, format: binary}}}}";
    let (project, api) = (Project::with_spec(&operation("PUT /a", body)), Stub::new([ok("{}")]));
    for service in ["s3", "lambda"] {
        project
            .file("mcpgen.toml", format!("services.demo.aws.service = '{service}'"))
            .file("a.txt", "abc");
        let mut command = project.command();
        command.args([
            "call",
            "demo_op",
            "--base-url",
            &api.url,
            "--args",
            r#"{"body": "file:a.txt"}"#,
        ]);
        Run::of(command.env("AWS_ACCESS_KEY_ID", "id").env("AWS_SECRET_ACCESS_KEY", "key")).ok();
    }
    let hash = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(sent(&api, "x-amz-content-sha256"), ["UNSIGNED-PAYLOAD", hash]);
    assert!(api.seen().iter().all(|seen| seen.body == "abc"));
}

#[tokio::test]
async fn a_wrong_password_is_not_shown_and_not_tried_again_at_once() {
    let api = Stub::new([answer(400, "s3cret-word is wrong")]);
    let runtime = configured(WITH_LOGIN, SESSION, &api, &USER);
    call(&runtime).await;
    let error = error_of(&call(&runtime).await);
    assert_eq!(error["message"], "the login failed: 400 Bad Request: *** is wrong");
    assert_eq!((&error["category"], api.seen().len()), (&json!("auth"), 1));
    let unset = configured(WITH_LOGIN, SESSION, &api, &USER[..1]).check_credentials();
    assert!(unset.unwrap_err().to_string().contains("set WORD"));
}

#[tokio::test]
async fn a_request_is_signed_for_aws_where_the_spec_or_the_config_asks() {
    let keys = [
        ("AWS_ACCESS_KEY_ID", "id"),
        ("AWS_SECRET_ACCESS_KEY", "s3cret"),
        ("AWS_SESSION_TOKEN", "temporary"),
        ("AWS_REGION", "eu-west-1"),
    ];
    let asking = operation("GET /a", "security: [{sigv4: []}]")
        + "components: {securitySchemes: {sigv4: {type: apiKey, in: header, name: Authorization, x-amazon-apigateway-authtype: awsSigv4}}}";
    let by_config = "services.demo.aws = {service = 's3', region = 'auto'}";
    for (yaml, config, scope) in
        [(&asking, "", "eu-west-1/execute-api"), (&operation("GET /a", ""), by_config, "auto/s3")]
    {
        let api = Stub::new([ok("temporary")]);
        assert_eq!(call(&configured(yaml, config, &api, &keys)).await.to_text(), "***");
        let day = &sent(&api, "x-amz-date")[0][..8];
        let start = format!(
            "AWS4-HMAC-SHA256 Credential=id/{day}/{scope}/aws4_request, \
             SignedHeaders=host;x-amz-content-sha256;x-amz-date;x-amz-security-token, Signature="
        );
        assert_eq!(sent(&api, "authorization")[0].strip_prefix(&start).map(str::len), Some(64));
    }
    let of_aws = asking.clone()
        + "\nservers: [{url: 'http://sqs.{region}.amazonaws.com', variables: {region: {default: us-east-1}}}]";
    let runtime =
        keys.iter().fold(Runtime::builder(compile(&of_aws)), |it, key| it.variable(key.0, key.1));
    let shown = runtime
        .build()
        .unwrap()
        .preview(Call::new("demo_op", Default::default()))
        .unwrap()
        .to_string();
    assert!(shown.starts_with("GET https://sqs.eu-west-1.amazonaws.com/a"), "{shown}");
    assert!(
        shown.contains("/eu-west-1/sqs/")
            && shown.ends_with("Signature=***")
            && !shown.contains("temporary")
    );

    let api = Stub::new([ok("")]);
    call(&configured(&asking, "", &api, &[("DEMO_SIGV4", "made elsewhere")])).await;
    assert_eq!(sent(&api, "authorization"), ["made elsewhere"]);
}
