//! `serve --code`.

use serde_json::{Value, json};

use super::{Served, command, project, request};
use crate::runtime::stub::{Stub, ok, silence};

fn start(api: &Stub, flags: &[&str]) -> Served {
    let project = project();
    let mut served = Served::start(command(&project, api, flags).arg("--code"));
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    served.ask(&request(0, "initialize", hello));
    served.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    served
}

fn run(id: u32, tool: &str, code: &str) -> Value {
    request(id, "tools/call", json!({"name": tool, "arguments": {"code": code}}))
}

fn text(answer: &Value) -> &str {
    answer["result"]["content"][0]["text"].as_str().unwrap()
}

#[test]
fn a_busy_script_holds_up_no_other_and_leaves_nothing_behind() {
    let api = Stub::new([ok("{}")]);
    let mut served = start(&api, &["--script-cpu", "600"]);
    served.ask(&run(1, "run_code", "globalThis.left = 1"));
    served.send(&run(2, "run_code", "await tools.demo_op(); for (;;);"));
    api.wait_for_a_request();
    assert_eq!(text(&served.ask(&run(3, "run_code", "return typeof left"))), r#""undefined""#);
}

#[test]
fn to_cancel_a_script_ends_its_calls_and_frees_its_turn() {
    let api = Stub::new([silence()]);
    let mut served = start(&api, &["--max-scripts", "1"]);
    served.send(&run(1, "run_code", "await tools.demo_op()"));
    api.wait_for_a_request();
    served.send(&run(2, "run_code", "return 2"));
    assert_eq!(served.ask(&request(3, "ping", json!({})))["id"], 3);
    let cancel = json!({"requestId": 1});
    served.send(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": cancel}));
    api.wait_for_a_hang_up();
    let second = std::iter::repeat_with(|| served.receive()).find(|answer| answer["id"] == 2);
    assert_eq!(text(&second.unwrap()), "2");
}

#[test]
fn the_tool_teaches_its_use_in_under_250_tokens() {
    let list = start(&Stub::new([ok("{}")]), &[]).ask(&request(1, "tools/list", json!({})));
    let tool = &list["result"]["tools"][1];
    let tokens = tiktoken_rs::o200k_base_singleton().encode_ordinary(&tool.to_string()).len();
    assert!(tool["name"] == "run_code" && tokens < 250, "{tokens}: {tool}");
}

#[test]
fn with_split_calls_the_tool_for_reads_cannot_write() {
    let api = Stub::new([ok("{}")]);
    let mut served = start(&api, &["--split-calls"]);
    let list = served.ask(&request(1, "tools/list", json!({})));
    let hints = list["result"]["tools"].as_array().unwrap().iter();
    let hints: Vec<_> =
        hints.map(|it| json!([it["name"], it["annotations"]["readOnlyHint"]])).collect();
    assert_eq!(hints[1..], [json!(["run_code", true]), json!(["run_write_code", false])]);

    let code = "return tools.demo_op()";
    assert!(text(&served.ask(&run(2, "run_code", code))).contains("run_write_code"));
    assert!(api.seen().is_empty());
    assert_eq!(text(&served.ask(&run(3, "run_write_code", code))), "{}");
}
