use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::{Served, call, command, project};
use crate::runtime::stub::{Stub, ok, silence};

/// A server on a free port, and its address.
pub(super) fn start(api: &Stub, flags: &[&str], variables: &[(&str, &str)]) -> (Served, String) {
    let project = project();
    let mut server = Served::start(
        command(&project, api, flags).args(["--http", "0"]).envs(variables.iter().copied()),
    );
    let url = server.logged("serving")["url"]
        .as_str()
        .unwrap()
        .replace("http://", "")
        .replace("/mcp", "");
    (server, url)
}

fn send(address: &str, line: &str, headers: &[&str]) -> TcpStream {
    let (mut stream, body) = (TcpStream::connect(address).unwrap(), call(1).to_string());
    let mut head =
        format!("{line} HTTP/1.1\r\nConnection: close\r\nContent-Length: {}\r\n", body.len());
    head += "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n";
    if !headers.iter().any(|header| header.starts_with("Host")) {
        head += &format!("Host: {address}\r\n");
    }
    head.extend(headers.iter().map(|header| format!("{header}\r\n")));
    stream.write_all(format!("{head}\r\n{body}").as_bytes()).unwrap();
    stream
}

pub(super) fn receive(mut stream: TcpStream) -> (u16, Value) {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    assert!(!head.contains("mcp-session-id"));
    (head[9..12].parse().unwrap(), serde_json::from_str(body).unwrap_or_default())
}

fn post(address: &str, headers: &[&str]) -> (u16, Value) {
    receive(send(address, "POST /mcp", headers))
}

#[test]
fn a_call_needs_no_session_and_is_logged_under_its_request_id() {
    let (mut server, address) = start(&Stub::new([ok("done")]), &[], &[]);
    assert!(address.starts_with("127.0.0.1:"));
    assert_eq!(post(&address, &["X-Request-Id: r-7"]).1["result"]["content"][0]["text"], "done");
    assert_eq!(server.logged("answered")["span"]["request_id"], "r-7");
    assert_eq!(
        receive(send(&address, "GET /health", &[])),
        (200, json!({"status": "ok", "tools": 1}))
    );
}

#[test]
fn a_client_that_hangs_up_cancels_its_call() {
    let api = Stub::new([silence()]);
    let (_server, address) = start(&api, &["--timeout", "600"], &[]);
    let stream = send(&address, "POST /mcp", &[]);
    api.wait_for_a_request();
    drop(stream);
    api.wait_for_a_hang_up();
}

#[test]
fn host_and_origin_are_checked() {
    let flags = ["--allow-host", "tools.example", "--allow-origin", "https://app.example"];
    let (_server, address) = start(&Stub::new([ok("")]), &flags, &[]);
    for (header, status) in [
        ("Host: other.example", 403),
        ("Host: tools.example", 200),
        ("Origin: https://other.example", 403),
        ("Origin: https://app.example:8443", 403),
        ("Origin: https://app.example", 200),
        ("Origin: http://localhost:6274", 200),
    ] {
        assert_eq!(post(&address, &[header]).0, status, "{header}");
    }
}

#[test]
fn the_token_lets_a_caller_in_and_goes_no_further() {
    let api = Stub::new([ok("")]);
    let (_server, address) = start(&api, &[], &[("MCPGEN_HTTP_TOKEN", "door")]);
    assert_eq!(post(&address, &[]).0, 401);
    let refusal =
        std::io::read_to_string(send(&address, "POST /mcp", &["Authorization: Bearer doors"]));
    let refusal = refusal.unwrap();
    assert!(refusal.contains(" 401 ") && refusal.contains(r#"error="invalid_token""#), "{refusal}");
    assert_eq!(post(&address, &["Authorization: Bearer door"]).0, 200);
    assert_eq!(
        api.seen().iter().map(|seen| seen.header("authorization")).collect::<Vec<_>>(),
        [None]
    );
    assert_eq!(receive(send(&address, "GET /health", &[])).0, 200);
}

#[test]
fn each_caller_brings_its_own_credential() {
    let api = Stub::new([ok("")]);
    let (_server, address) = start(&api, &["--credential-header", "X-Api-Token"], &[]);
    post(&address, &["X-Api-Token: ann"]);
    assert_eq!(post(&address, &["Authorization: Bearer eve"]).1["result"]["isError"], true);
    post(&address, &["X-Api-Token: token bob"]);
    let seen = api.seen();
    assert_eq!(
        seen.iter().map(|seen| seen.header("authorization")).collect::<Vec<_>>(),
        [Some("Bearer ann"), Some("token bob")]
    );
}

#[test]
fn an_unguarded_server_does_not_start() {
    let run = project().run(&["serve", "--http", "0.0.0.0:0"]);
    assert!(run.code == 2 && run.stderr.contains("MCPGEN_HTTP_TOKEN"), "{run:?}");
    let run = project().run(&["serve", "--http", "0", "--credential-header", "Authorization"]);
    assert!(run.code == 2 && run.stderr.contains("name another header"), "{run:?}");
}

#[test]
#[cfg(unix)]
fn a_call_in_flight_outlives_a_signal() {
    let api = Stub::new([ok("done").held()]);
    let (mut server, address) = start(&api, &[], &[]);
    let stream = send(&address, "POST /mcp", &[]);
    api.wait_for_a_request();
    server.terminate();
    api.release();
    assert_eq!(receive(stream).1["result"]["content"][0]["text"], "done");
    assert!(server.process.wait().unwrap().success());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_credential_header_in_the_library_never_falls_back_on_the_servers_own() {
    use mcpgen::server::{Http, Server};

    let api = Stub::new([ok("")]);
    let compiled = crate::support::compile(&crate::runtime::operation("POST /a", ""));
    let runtime = mcpgen::runtime::Runtime::builder(compiled).base_url(&api.url).build().unwrap();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let http = Http::with_listener(listener).unwrap().credential_header("x-token".parse().unwrap());
    tokio::spawn(async move { Server::new(runtime).serve_http(http).await });
    assert_eq!(post(&address, &[]).1["result"]["isError"], true);
    assert_eq!(post(&address, &["X-Token: ann"]).1["result"]["isError"], false);
    assert_eq!(api.seen().len(), 1);
}
