//! Builds a crate of `mcpgen new` and `examples/library`, and calls the latter.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::sync::mpsc;

use serde_json::{Value, json};

use super::cargo::{Crate, read, target};
use crate::support::{Project, repository};

/// One test, since the example borrows the new crate's copy of mcpgen, which is then built once.
#[test]
fn servers_build_from_their_specs_and_call_the_api() {
    let project = Project::new();
    project.file("awkward.yaml", read(&repository("tests/it/rust/awkward.yaml")));
    project.file("mcpgen.toml", "rust = 'client'");
    project.run(&["new", "new-server", "awkward.yaml"]).ok();
    let new = Crate::new("new-server");
    new.copy(&project.path("new-server"), "");
    let printed = new.cargo(&["test"]);
    assert!(printed.contains("the_server_lists_its_tools ... ok"), "{printed}");
    assert!(!printed.contains("(bin \"new-server\") generated"), "there are warnings: {printed}");

    let example = Crate::new("library-server");
    example.copy(&repository("examples/library"), "");
    let manifest = read(&example.0.join("Cargo.toml"));
    example.write("Cargo.toml", manifest.replace("../..", "../new-server/vendor/mcpgen"));
    example.cargo(&["build"]);
    handlers_and_the_client_reach_the_api();
    only_a_change_to_a_spec_rebuilds(&example);
    faults_reach_cargo_with_their_place(&example);
}

fn handlers_and_the_client_reach_the_api() {
    let (url, requests) = library_api();
    let call = |name: &str, arguments: Value| {
        let result = ask(
            &["--base-url", &url],
            "tools/call",
            json!({ "name": name, "arguments": arguments }),
        );
        result["content"][0]["text"].as_str().unwrap().to_owned()
    };
    assert_eq!(call("library_add_book", json!({ "title": " Emma ", "_select": "id" })), "3");
    assert!(call("library_add_book", json!({ "titel": "Emma" })).contains("did you mean `title`"));
    assert_eq!(call("remove_lost_books", json!({})), r#"{"removed":[2]}"#);
    let wanted = [
        r#"POST /books {"title":"Emma"}"#,
        "GET /books ",
        "GET /books?page=2 ",
        "DELETE /books/2 ",
    ];
    assert_eq!(requests.try_iter().collect::<Vec<_>>(), wanted);

    let code = "const book = await tools.library_add_book({title: ' Emma '});
        return [book.id, (await tools.remove_lost_books()).removed]";
    let script = json!({ "name": "run_code", "arguments": { "code": code } });
    let result = ask(&["--base-url", &url, "--code"], "tools/call", script);
    assert_eq!(result["content"][0]["text"], "[3,[2]]");
    assert_eq!(requests.try_iter().collect::<Vec<_>>(), wanted);

    let listed = ask(&["--base-url", &url, "--read-only"], "tools/list", json!({}));
    let names: Vec<_> =
        listed["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["library_list_books"]);
}

fn only_a_change_to_a_spec_rebuilds(example: &Crate) {
    assert!(!example.cargo(&["build"]).contains("Compiling"));
    let book = read(&example.0.join("specs/book.yaml"));
    example.write("specs/book.yaml", book.replace("What shape", "Which shape"));
    assert!(example.cargo(&["build"]).contains("Compiling library-server"));
    assert!(ask(&[], "tools/list", json!({})).to_string().contains("Which shape"));
}

fn faults_reach_cargo_with_their_place(example: &Crate) {
    example.write("mcpgen.toml", "exclude = ['tag:nothing']");
    example.write("specs/book.yaml", read(&repository("examples/library/specs/book.yaml")));
    let printed = example.cargo(&["build"]);
    std::fs::remove_file(example.0.join("mcpgen.toml")).unwrap();
    assert!(printed.contains("warning: library-server@0.1.0: mcpgen.toml:1:1: "), "{printed}");

    example.write("specs/library.yaml", "openapi: 3.1.0\npaths: [}\n");
    let (is_success, printed) = example.try_cargo(&["build"]);
    assert!(
        !is_success && printed.contains("error: library-server@0.1.0: specs/library.yaml:2:"),
        "{printed}"
    );
}

/// Starts the example in a folder with no spec, and gives the result of one request.
fn ask(flags: &[&str], method: &str, params: Value) -> Value {
    let mut command = Command::new(target().join("debug/library-server"));
    command.args(flags).current_dir(target()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = command.stderr(Stdio::null()).spawn().unwrap();
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    let mut input = server.stdin.take().unwrap();
    for (id, method, params) in [(1, "initialize", hello), (2, method, params)] {
        writeln!(
            input,
            "{}",
            json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
        )
        .unwrap();
    }
    let line = BufReader::new(server.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
    drop(input);
    server.wait().unwrap();
    line.parse::<Value>().unwrap()["result"].take()
}

/// Plays the library's API on loopback, and reports each request.
fn library_api() -> (String, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (report, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().map(BufReader::new) {
            let head: Vec<_> = stream
                .by_ref()
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            let length =
                head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            let body = std::io::read_to_string(stream.by_ref().take(length.unwrap_or(0))).unwrap();
            let route = head[0].trim_end_matches(" HTTP/1.1");
            let (status, reply) = match route {
                "POST /books" => ("201 Created", r#"{"id": 3, "title": "Emma"}"#),
                "GET /books" => (
                    "200 OK\r\nlink: </books?page=2>; rel=\"next\"",
                    r#"[{"id": 1, "title": "A", "state": "signed"}]"#,
                ),
                "GET /books?page=2" => (
                    "200 OK\r\nlink: </books>; rel=\"prev\"",
                    r#"[{"id": 2, "title": "B", "state": "lost"}]"#,
                ),
                _ => ("204 No Content", ""),
            };
            report.send(format!("{route} {body}")).unwrap();
            let reply = format!(
                "HTTP/1.1 {status}\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n{reply}"
            );
            stream.get_mut().write_all(reply.as_bytes()).unwrap();
        }
    });
    (url, requests)
}
