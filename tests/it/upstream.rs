//! `mcpgen map` and the gateway, against a small MCP server in `sh`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Project;

/// Lists `echo` and then `quit`, a page each, and notes each start and each call in `log`.
const SERVER: &str = r##"
echo start >> log
while read -r line; do
  id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\),.*/\1/p')
  case $line in
    *'"initialize"'*) result='"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"Toy","version":"1"}' ;;
    *'"cursor"'*) result='"tools":[{"name":"quit","inputSchema":{"type":"object","properties":{"a b":{}}}}]' ;;
    *tools/list*) result='"nextCursor":"2","tools":[{"name":"echo","description":"Repeats a word.","annotations":{"readOnlyHint":true},
      "inputSchema":{"type":"object","required":["word"],"properties":{"word":{"$ref":"#/$defs/Word"}},"$defs":{"Word":{"enum":["hi","ho"]}}}}]' ;;
    *'"quit"'*) exit ;;
    *tools/call*) echo call >> log; result='"content":[{"type":"text","text":"'$(printf %s "$line" | sed 's/.*"word":"\(..\).*/\1/')" $(printf %0200d 0)"'"}]' ;;
    *) continue ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,"result":{%s}}' "$id" "$result" | tr -d '\n'; echo
done
"##;

fn project() -> Project {
    let project = Project::new();
    project.file("toy.sh", SERVER);
    project
}

#[test]
fn map_documents_every_page_of_tools_and_calls_none() {
    let project = project();
    let entry = json!({"command": "sh", "args": ["toy.sh", "--token", "hunter2"], "env": {"PIN": "hunter2"}});
    project.file("client.json", json!({"mcpServers": {"toy": entry}}).to_string());
    assert!(
        project
            .run(&["map", "--client-config", "client.json"])
            .ok()
            .stdout
            .contains("toy  2 tools")
    );
    assert_eq!(project.read("log"), "start\n");

    let page = project.read("mapped/skills/toy/tools/toy_echo.md");
    assert!(page.contains("Required: word (hi|ho)\n\n## Returns\nNot declared."), "{page}");
    let skill = project.read("mapped/skills/toy/SKILL.md");
    assert!(
        skill.contains("`sh toy.sh --token ${TOY_TOKEN}`") && skill.contains("`PIN`"),
        "{skill}"
    );
    for path in project.read("mapped/mcpgen-manifest.txt").lines().skip(1) {
        assert!(!project.read(&format!("mapped/{path}")).contains("hunter2"), "{path}");
    }
    project.run(&["validate", "mapped", "--strict"]).ok();
}

#[test]
fn a_server_that_fails_stops_no_other_and_leaves_no_process() {
    let project = project();
    project.file("hang.sh", "mkfifo held; sleep 600 3<>held & wait");
    let servers =
        ["toy=sh toy.sh", "hang=sh hang.sh", "crash=sh -c 'echo no luck >&2'", "gone=./nothing"];
    let run = project.run(&[&["map", "--timeout", "2", "--retries", "0"], &servers[..]].concat());
    assert_eq!(run.code, 1);
    for words in ["did not answer in 2 s", "its log ends: no luck", "cannot run `./nothing`"] {
        assert!(run.stderr.contains(words), "{}", run.stderr);
    }
    assert!(project.path("mapped/skills/toy/SKILL.md").exists());
    // A pipe opens for writing without a wait only while some process has it open.
    let mut probe = std::process::Command::new("dd");
    probe.args(["if=/dev/null", "of=held", "oflag=nonblock"]).current_dir(project.path(""));
    assert!(!probe.output().unwrap().status.success());
}

#[test]
fn validate_sees_that_a_live_server_has_changed() {
    let project = project();
    project.run(&["map", "toy=sh toy.sh"]).ok();
    project.run(&["validate", "mapped", "--live", "--strict"]).ok();
    project.file("toy.sh", SERVER.replace(r#","ho""#, ""));
    let run = project.run(&["validate", "mapped", "--live"]);
    assert!(
        run.code == 1 && run.stderr.contains(r#"toy_echo: `word` no longer takes "ho""#),
        "{}",
        run.stderr
    );
}

#[test]
fn the_gateway_starts_a_server_on_first_use_and_again_when_it_dies() {
    let project = project();
    project.file("mcpgen.toml", "[services.toy]\nserver = 'sh toy.sh'");
    project.run(&["list"]).ok();
    let reads = project.run(&["list", "--read-only"]).ok().stdout;
    assert!(reads.contains("toy_echo") && !reads.contains("toy_quit"), "{reads}");
    assert_eq!(project.read("log"), "start\n", "its tools are remembered");

    let echo = |word: &str| json!({"tool": "toy_echo", "arguments": {"word": word}});
    project.file(
        "calls",
        format!("{}\n{}\n{}\n{}", echo("no"), echo("hi"), json!({"tool": "toy_quit"}), echo("ho")),
    );
    let run = project.run(&[
        "call",
        "--batch",
        "calls",
        "--concurrency",
        "1",
        "--max-result-chars",
        "100",
    ]);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert!(lines[0].contains("nothing was sent"), "{}", lines[0]);
    assert!(lines[1].contains(r#""hi 000"#) && lines[1].contains("For the rest"), "{}", lines[1]);
    assert!(lines[2].contains("was lost during the call"), "{}", lines[2]);
    assert!(lines[3].contains(r#""ho 000"#), "{}", lines[3]);
    assert_eq!(project.read("log"), "start\nstart\ncall\nstart\ncall\n");
}

#[test]
fn a_folder_of_skills_is_found_by_search_and_served_as_prompts_and_resources() {
    let project = Project::new();
    project.file("mcpgen.toml", "skills = ['team']").file("team/release/steps.md", "Tag it.");
    project.file(
        "team/release/SKILL.md",
        "---\nname: release\ndescription: >\n  How to ship a version.\n---\nSee steps.md.",
    );
    assert!(project.run(&["search", "ship a version"]).ok().stdout.contains("skills_release"));
    assert_eq!(
        project.run(&["call", "skills_release", "--args", r#"{"file": "steps.md"}"#]).ok().stdout,
        "Tag it.\n"
    );

    let mut server = project
        .command()
        .arg("serve")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut ask = |method: &str, params: Value| -> Value {
        writeln!(
            input,
            "{}",
            json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params})
        )
        .unwrap();
        serde_json::from_str(&output.next().unwrap().unwrap()).unwrap()
    };
    ask(
        "initialize",
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}),
    );
    assert_eq!(
        ask("prompts/get", json!({"name": "release"}))["result"]["messages"][0]["content"]["text"],
        "See steps.md."
    );
    let mut read = |file: &str| {
        ask("resources/read", json!({"uri": format!("mcpgen://skills/skills_release/{file}")}))
    };
    assert_eq!(read("steps.md")["result"]["contents"][0]["text"], "Tag it.");
    assert!(read("../../mcpgen.toml")["error"].is_object());
    drop(input);
    server.wait().unwrap();
}
