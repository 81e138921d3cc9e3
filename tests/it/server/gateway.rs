//! Other MCP servers behind `serve` and `call`: over HTTP, cancelled and interrupted.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use serde_json::{Value, json};

use super::stdio::session;
use super::{Served, request};
use crate::runtime::operation;
use crate::runtime::stub::{Answer, Seen, Stub, answer, ok};
use crate::support::{Project, Run};

/// Has the tool `wait`, which never answers. It notes calls and cancellations in `heard`.
const SLOW: &str = r#"
while read -r line; do
  id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\),.*/\1/p')
  case $line in
    *'"initialize"'*) result='"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"Slow","version":"1"}' ;;
    *tools/list*) result='"tools":[{"name":"wait","inputSchema":{"type":"object"}}]' ;;
    *tools/call*) exec 3>heard; echo call >&3; continue ;;
    *notifications/cancelled*) echo cancelled >&3; continue ;;
    *) continue ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,"result":{%s}}\n' "$id" "$result"
done
"#;

fn with_slow_server() -> Project {
    let project = Project::with_spec(&operation("GET /a", ""));
    project.file("slow.sh", SLOW);
    project.file("mcpgen.toml", "inputs = ['specs']\n[services.slow]\nserver = 'sh slow.sh'");
    assert!(Command::new("mkfifo").arg(project.path("heard")).status().unwrap().success());
    project
}

/// Waits for the slow server to be called. The lines end when it does.
fn heard(project: &Project) -> impl Iterator<Item = String> {
    let mut lines = BufReader::new(File::open(project.path("heard")).unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "call");
    lines.map(Result::unwrap)
}

#[test]
fn a_cancellation_is_passed_on() {
    let project = with_slow_server();
    let mut server = session(&project, &Stub::new([ok("")]), &["--timeout", "600"]);
    server.send(&request(1, "tools/call", json!({"name": "slow_wait"})));
    let mut heard = heard(&project);
    server.send(
        &json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}),
    );
    assert_eq!(heard.next().unwrap(), "cancelled");
}

#[test]
fn ctrl_c_ends_a_call_and_its_server() {
    let project = with_slow_server();
    let mut call = Served::start(project.command().args(["call", "slow_wait", "--timeout", "600"]));
    let heard = heard(&project);
    call.signal("INT");
    assert_eq!(call.process.wait().unwrap().code(), Some(1));
    assert!(heard.count() <= 1);
}

#[test]
fn ctrl_c_works_again_once_the_servers_are_listed() {
    let project = with_slow_server();
    let mut call = Served::start(project.command().args(["call", "--batch", "heard"]));
    let _batch = File::options().write(true).open(project.path("heard")).unwrap();
    call.signal("INT");
    assert_eq!(call.process.wait().unwrap().signal(), Some(2));
}

#[test]
fn commands_for_specs_alone_start_no_server() {
    let project = with_slow_server();
    project.file("slow.sh", "touch started");
    let mut mock = Served::start(project.command().args(["mock", "--http", "0"]));
    let url = mock.output.next().unwrap().unwrap();
    project.run(&["verify", "--base-url", &url]).ok();
    project.run(&["new", "own"]).ok();
    assert!(!project.read("own/mcpgen.toml").contains("slow"));
    assert!(!fs::exists(project.path("started")).unwrap());
}

/// An MCP server whose tool `echo` ends as its argument `how` says.
fn over_http(seen: &Seen, _: usize) -> Answer {
    if !seen.line.ends_with('/') {
        return answer(307, "").header("location", "/mcp/");
    }
    let message: Value = serde_json::from_str(&seen.body).unwrap_or_default();
    let schema = json!({"type": "object", "properties": {"how": {"type": "string"}}});
    let (key, outcome) = match (
        message["method"].as_str(),
        message["params"]["arguments"]["how"].as_str(),
    ) {
        (Some("initialize"), _) => {
            let about = json!({"name": "Web", "version": "1"});
            (
                "result",
                json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": about}),
            )
        }
        (Some("tools/list"), _) => {
            ("result", json!({"tools": [{"name": "echo", "inputSchema": schema}]}))
        }
        (_, Some("busy")) => return answer(429, ""),
        (_, Some("broken")) => ("error", json!({"code": -32603, "message": "out of order"})),
        (_, Some("well")) => {
            ("result", json!({"content": [{"type": "text", "text": seen.header("authorization")}]}))
        }
        (None, _) => return answer(405, ""),
        _ => return answer(202, ""),
    };
    let reply = json!({"jsonrpc": "2.0", "id": message["id"], key: outcome});
    ok(reply.to_string()).header("content-type", "application/json")
}

#[test]
fn a_server_on_http_gets_its_headers_and_keeps_its_session_through_failures() {
    let (project, web) = (Project::new(), Stub::with(over_http));
    let headers = "headers = { Authorization = 'Bearer ${WEB_TOKEN:-s3cret-value}' }";
    project.file("mcpgen.toml", format!("[services.web]\nserver = '{}/mcp'\n{headers}", web.url));
    project.file(
        "calls",
        ["busy", "broken", "well"].map(|how| json!({"how": how}).to_string()).join("\n"),
    );
    // A small container has no certificates, and plain HTTP needs none.
    let mut command = project.command();
    command.envs([("SSL_CERT_FILE", "/dev/null"), ("SSL_CERT_DIR", "none")]);
    let run = Run::of(command.args(["call", "web_echo", "--batch", "calls", "--concurrency", "1"]));
    let lines: Vec<_> = run.stdout.lines().collect();
    assert!(lines.len() == 3 && lines[0].contains("rate_limit"), "{run:?}");
    assert!(lines[1].contains("system") && lines[1].contains("out of order"), "{run:?}");
    assert!(lines[2].contains("Bearer ***"), "{run:?}");
    let is_start =
        |seen: &&Seen| seen.line == "POST /mcp/" && seen.body.contains(r#""initialize""#);
    assert_eq!(web.seen().iter().filter(is_start).count(), 2, "one to list, and one to call");
    project.run(&["serve"]).ok();
}
