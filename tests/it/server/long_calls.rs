//! Tasks, and cancelling over HTTP.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use super::http::start;
use super::stdio::stateless;
use super::{Served, call, command, project, request};
use crate::runtime::operation;
use crate::runtime::stub::{Stub, answer, ok, silence};
use crate::support::Project;

fn with_tasks(request: Value) -> Value {
    let mut request = stateless(request);
    request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
        json!({"extensions": {"io.modelcontextprotocol/tasks": {}}});
    request
}

fn about(task: &Value, method: &str) -> Value {
    with_tasks(request(2, method, json!({"taskId": task["taskId"]})))
}

/// Asks for a task until `holds` is true of it.
fn until(mut ask: impl FnMut() -> Value, holds: impl Fn(&Value) -> bool) -> Value {
    let mut states = (0..600).map(|_| {
        std::thread::sleep(Duration::from_millis(100));
        ask()["result"].take()
    });
    states.find(holds).unwrap()
}

fn send(address: &str, headers: &[&str], message: &Value) -> TcpStream {
    let (mut stream, body) = (TcpStream::connect(address).unwrap(), message.to_string());
    let mut head = format!("POST /mcp HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n");
    head += "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n";
    head.extend(headers.iter().map(|header| format!("{header}\r\n")));
    let params = &message["params"];
    if params["_meta"].is_object() {
        let name = params["name"].as_str().or(params["taskId"].as_str()).unwrap();
        let method = message["method"].as_str().unwrap();
        head += &format!(
            "Mcp-Protocol-Version: 2026-07-28\r\nMcp-Method: {method}\r\nMcp-Name: {name}\r\n"
        );
    }
    write!(stream, "{head}Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    stream
}

fn answer_on(stream: TcpStream) -> Value {
    let text = std::io::read_to_string(stream).unwrap();
    serde_json::from_str(text.split_once("\r\n\r\n").unwrap().1).unwrap_or_default()
}

#[test]
fn a_slow_call_becomes_a_task_that_tells_its_progress_and_its_result() {
    let (project, api) =
        (project(), Stub::new([answer(202, "").header("location", "/7"), ok("done").held()]));
    let mut server = Served::start(&mut command(&project, &api, &["--timeout", "600"]));
    let waiting = request(1, "tools/call", json!({"name": "demo_op", "arguments": {"_wait": 600}}));
    let task = server.ask(&with_tasks(waiting))["result"].take();
    assert_eq!((&task["resultType"], &task["status"]), (&json!("task"), &json!("working")));
    let mut get = || server.ask(&about(&task, "tasks/get"));
    until(&mut get, |task| task["statusMessage"].to_string().contains("for the job"));
    api.release();
    let done = until(get, |task| task["status"] != "working");
    assert_eq!(
        (&done["status"], &done["result"]["content"][0]["text"]),
        (&json!("completed"), &json!("done"))
    );
}

#[test]
fn only_its_owner_sees_and_cancels_a_task() {
    let api = Stub::new([silence()]);
    let (_server, address) =
        start(&api, &["--timeout", "600", "--credential-header", "X-Key"], &[]);
    let ask = |caller, message: Value| answer_on(send(&address, &[caller], &message));
    let task = ask("X-Key: ada", with_tasks(call(1)))["result"].take();
    for method in ["tasks/get", "tasks/cancel"] {
        assert_eq!(ask("X-Key: bob", about(&task, method))["error"]["code"], -32602);
    }
    assert!(ask("X-Key: ada", about(&task, "tasks/cancel"))["result"].is_object());
    api.wait_for_a_hang_up();
    let get = || ask("X-Key: ada", about(&task, "tasks/get"));
    assert_eq!(until(get, |task| task["status"] != "working")["status"], "cancelled");
}

#[test]
fn a_task_keeps_no_server_alive_that_its_client_has_left() {
    let project = project();
    let mut server =
        Served::start(&mut command(&project, &Stub::new([silence()]), &["--timeout", "600"]));
    assert_eq!(server.ask(&with_tasks(call(1)))["result"]["resultType"], "task");
    drop(server.process.stdin.take());
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn an_older_client_cancels_its_own_call_and_no_other() {
    let api = Stub::with(|_, at| if at == 0 { ok("done").held() } else { silence() });
    let (_server, address) = start(&api, &["--timeout", "600"], &[]);
    let [ada, bob] = [(); 2].map(|()| {
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        let said = std::io::read_to_string(send(&address, &[], &request(0, "initialize", hello)));
        said.unwrap().lines().find(|line| line.starts_with("mcp-session-id")).unwrap().to_owned()
    });
    let kept = send(&address, &[&ada], &call(1));
    api.wait_for_a_request();
    let cancelled = send(&address, &[&bob], &call(1));
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    answer_on(send(&address, &[], &cancel));
    answer_on(send(&address, &[&bob], &cancel));
    assert_eq!(answer_on(cancelled)["error"]["message"], "the call was cancelled");
    api.release();
    assert_eq!(answer_on(kept)["result"]["content"][0]["text"], "done");
}

#[test]
fn callers_on_other_machines_who_cannot_be_told_apart_get_no_files() {
    let (folder, api) = (project(), Stub::new([ok("")]));
    let flags = ["--behind-proxy", "--files", &folder.path("").display().to_string()];
    let (_server, address) = start(&api, &flags, &[]);
    let saving = request(1, "tools/call", json!({"name": "demo_op", "arguments": {"_save": "a"}}));
    let refusal = answer_on(send(&address, &[], &saving))["result"].to_string();
    assert!(refusal.contains("cannot tell its callers apart") && api.seen().is_empty());
}

#[test]
fn pages_and_streams_tell_their_progress() {
    let pages = vec![ok("[1]").header("link", "</a?page=2>; rel=next"), silence()];
    let events = vec![ok("data: 1\n\n").header("content-type", "text/event-stream").endless()];
    for (answers, message) in [(pages, "page 2"), (events, "of the stream")] {
        let project = Project::with_spec(&operation("GET /a", ""));
        let mut server =
            Served::start(&mut command(&project, &Stub::new(answers), &["--timeout", "600"]));
        let params = json!({"name": "demo_op", "arguments": {"_max_pages": 2}});
        let mut call = stateless(request(1, "tools/call", params));
        call["params"]["_meta"]["progressToken"] = 7.into();
        let heard = server.ask(&call)["params"]["message"].to_string();
        assert!(heard.contains(message), "{heard}");
    }
}
