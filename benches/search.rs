//! What searching costs, beside what starting the server does.
//!
//! `cargo bench --bench search -- [SPEC_OR_FOLDER…]` measures each input, or else a made-up API of
//! 11,000 tools. The first search builds the graph and the index. It should cost no more than the
//! start, and a later one under a hundredth of that.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Map, Value, json};

/// Each figure is the median of this many servers.
const RUNS: usize = 5;

const REQUESTS: [&str; 6] = [
    "send a message to a user",
    "list the members of a group",
    "remove an event from my calendar",
    "which files changed",
    "create a team and then add a channel",
    "change the owner of an application",
];

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let mut inputs: Vec<_> =
        std::env::args().skip(1).filter(|it| !it.starts_with("--")).map(PathBuf::from).collect();
    if inputs.is_empty() {
        inputs.push(made_up(scratch.path()));
    }
    println!(
        "{:<24}{:>10}{:>10}{:>10}{:>10}{:>13}{:>13}",
        "input, in ms", "graph", "start", "first", "later", "first/start", "later/start"
    );
    for input in inputs {
        let runs: Vec<_> = (0..RUNS).map(|_| serve(&input)).collect();
        let [start, first, later] = [0, 1, 2].map(|at| median(runs.iter().map(|run| run[at])));
        let graph = median((0..RUNS).map(|_| {
            let compiled = mcpgen::Compiler::new().input(&input).compile().unwrap();
            milliseconds(|| _ = compiled.graph())
        }));
        let name = input.file_name().unwrap_or_default().to_string_lossy();
        println!(
            "{name:<24}{graph:>10.1}{start:>10.1}{first:>10.1}{later:>10.2}{:>13.2}{:>13.4}",
            first / start,
            later / start
        );
    }
}

/// The time to the list of tools, of the first search, and of a later one.
fn serve(input: &Path) -> [f64; 3] {
    let cache = tempfile::tempdir().unwrap();
    let started = Instant::now();
    let mut server = Command::new(env!("CARGO_BIN_EXE_mcpgen"))
        .args(["serve", "--mode", "search", "--anonymous", "--log-level", "off"])
        .args(["--base-url", "http://127.0.0.1:9"])
        .arg(input)
        .env("XDG_CACHE_HOME", cache.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ask = |method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        server.stdin.as_ref().unwrap().write_all(format!("{request}\n").as_bytes()).unwrap();
        let reply = replies.next().unwrap().unwrap();
        assert!(reply.contains("\"result\"") && !reply.contains("\"isError\":true"), "{reply}");
    };
    let client = json!({"name": "bench", "version": "1"});
    ask(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
    );
    ask("tools/list", json!({}));
    let start = started.elapsed().as_secs_f64() * 1e3;
    let mut search = |query: &&str| {
        milliseconds(|| {
            ask("tools/call", json!({"name": "search_tools", "arguments": {"query": query}}))
        })
    };
    let times = [start, search(&REQUESTS[0]), median(REQUESTS[1..].iter().map(search))];
    drop(server.stdin.take());
    server.wait().unwrap();
    times
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1e3
}

fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut all: Vec<_> = figures.collect();
    all.sort_by(f64::total_cmp);
    all[all.len() / 2]
}

/// Every three of fourteen nouns make a nested resource with four tools.
fn made_up(folder: &Path) -> PathBuf {
    let nouns = [
        "user",
        "group",
        "team",
        "channel",
        "message",
        "event",
        "calendar",
        "file",
        "drive",
        "site",
        "application",
        "owner",
        "member",
        "task",
    ];
    let id = |name: &str| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}});
    let mut paths = Map::new();
    for index in 0..nouns.len().pow(3) {
        let [top, middle, noun] =
            [1, nouns.len(), nouns.len().pow(2)].map(|step| nouns[index / step % nouns.len()]);
        let operation = |verb: &str| json!({"summary": format!("{verb} a {noun} of a {middle} in a {top}"), "responses": {}});
        let path = format!("/{top}s/{{a}}/{middle}s/{{b}}/{noun}s");
        let item = json!({"parameters": [id("a"), id("b"), id("c")], "get": operation("Get"), "delete": operation("Delete")});
        paths.insert(format!("{path}/{{c}}"), item);
        paths.insert(path, json!({"parameters": [id("a"), id("b")], "get": operation("List"), "post": operation("Create")}));
    }
    let file = folder.join("made_up.json");
    let spec =
        json!({"openapi": "3.0.3", "info": {"title": "Made up", "version": "1"}, "paths": paths});
    std::fs::write(&file, spec.to_string()).unwrap();
    file
}
