//! A spec that is behind a login, and one that says nothing of logins.

use crate::runtime::stub::{Stub, answer, ok};
use crate::support::{Project, Run, spec, tree};

/// Serves a spec of three files, the last of them from `other`, to those who have the token.
fn guarded(other: &Stub) -> Stub {
    let paths = format!("paths: {{/a: {{$ref: a.yaml}}, /b: {{$ref: '{}/b.yaml'}}}}", other.url);
    let away = format!("{}/demo.yaml", other.url);
    Stub::with(move |seen, _| match (seen.header("authorization"), &*seen.line) {
        (Some("token s3cret"), "GET /demo.yaml") => ok(spec(&paths)),
        (Some("token s3cret"), "GET /moved.yaml") => answer(302, "").header("location", &away),
        (Some("token s3cret"), _) => ok("get: {operationId: a}"),
        _ => answer(401, ""),
    })
}

fn run(project: &Project, words: &[&str]) -> Run {
    Run::of(project.command().args(words).env("TOKEN", "s3cret"))
}

#[test]
fn headers_go_to_the_spec_and_follow_nothing_to_another_origin() {
    let other = Stub::new([ok("get: {operationId: b}")]);
    let (host, project) = (guarded(&other), Project::new());
    let generate = |file: &str, settings: &str| {
        let top = format!(
            "allow_refs = ['{}']\n[services.demo]\nspec = '{}/{file}'",
            other.url, host.url
        );
        project.file(
            "mcpgen.toml",
            format!("{top}\n{settings} = {{Authorization = 'token ${{TOKEN}}'}}"),
        );
        run(&project, &["generate"])
    };
    for api in [String::new(), format!("base_url = '{}'", other.url)] {
        let refused = generate("demo.yaml", &format!("{api}\nheaders"));
        assert!(refused.code == 1 && refused.stderr.contains("--spec-header"), "{refused:?}");
    }
    assert!(host.seen().iter().all(|seen| seen.header("authorization").is_none()));

    generate("demo.yaml", &format!("base_url = '{}/v1'\nheaders", host.url)).ok();
    assert_eq!(generate("moved.yaml", "spec_headers").code, 1);
    generate("demo.yaml", "spec_headers").ok();
    assert_eq!(project.json("generated/report.json")["totals"]["tools"], 2);
    assert_eq!(other.lines(), ["GET /b.yaml"; 2]);
    assert!(other.seen().iter().all(|seen| seen.header("authorization").is_none()));
    let output = tree(&project.path("generated")).into_values().flatten().collect();
    assert!(!String::from_utf8(output).unwrap().contains("s3cret"));
    assert!(project.run(&["generate"]).stderr.contains("set TOKEN, for the header"));
}

#[test]
fn flags_give_them_too() {
    let other = Stub::new([ok("")]);
    let (host, project) = (guarded(&other), Project::new());
    let (url, header) = (format!("{}/demo.yaml", host.url), "Authorization: token ${TOKEN}");
    run(&project, &["call", "demo_a", &url, "--base-url", &host.url, "--header", header]).ok();
    run(&project, &["install", "codex", "--from", &url, "--spec-header", header]).ok();
    assert!(project.read(".codex/config.toml").contains("\"TOKEN\""));
    let spelt_out =
        ["install", "codex", "--from", &url, "--spec-header", "Authorization: token s3cret"];
    assert_eq!(run(&project, &spelt_out).code, 2);
    assert_eq!(run(&project, &["list", &url, &other.url, "--spec-header", header]).code, 2);
    assert!(other.seen().is_empty());
}

#[test]
fn a_graphql_endpoint_is_the_api_and_gets_its_headers() {
    let (api, project) = (Stub::new([answer(401, "")]), Project::new());
    let url = format!("{}/graphql", api.url);
    run(&project, &["call", "demo_a", &url, "--header", "Authorization: token ${TOKEN}"]);
    project.file(
        "mcpgen.toml",
        format!("[services.demo]\nspec = '{url}'\nheaders.Authorization = 'token ${{TOKEN}}'"),
    );
    run(&project, &["list"]);
    let seen = api.seen();
    assert_eq!(
        Vec::from_iter(seen.iter().map(|it| it.header("authorization"))),
        [Some("token s3cret"); 2]
    );
}

#[test]
fn what_a_spec_says_of_its_key_is_in_the_report_the_skill_and_install() {
    let scheme =
        "{type: apiKey, in: header, name: Authorization, description: 'Write Token | first'}";
    let project = Project::with_spec(&format!(
        "paths: {{/a: {{get: {{}}}}}}\ncomponents: {{securitySchemes: {{key: {scheme}}}}}"
    ));
    project.run(&["generate"]).ok();
    assert!(project.read("generated/report.md").contains(r"| API key: Write Token \| first |"));
    assert!(project.read("generated/skills/demo/SKILL.md").contains("`DEMO_KEY`: Write Token"));
    assert!(project.run(&["install", "claude"]).ok().stdout.contains("DEMO_KEY: Write Token"));
}

#[test]
fn a_spec_with_no_security_is_told_how_to_pass_a_token() {
    let (api, advice) =
        (Stub::new([answer(401, "")]), "--header 'Authorization: Bearer ${DEMO_TOKEN}'");
    let project = Project::with_spec("paths: {/a: {get: {operationId: a}}}");
    project.run(&["generate"]).ok();
    assert!(project.read("generated/report.md").contains(advice));
    assert!(project.run(&["install", "claude", "--dry-run"]).ok().stdout.contains(advice));
    assert!(project.run(&["call", "demo_a", "--base-url", &api.url]).stdout.contains(advice));
    project.file("mcpgen.toml", "services.demo.headers.Authorization = 'Bearer ${T}'");
    assert!(!project.run(&["install", "claude", "--dry-run"]).ok().stdout.contains(advice));
}
