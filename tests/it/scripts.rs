//! Scripts, through `mcpgen run`. `server/code.rs` has what is particular to `run_code`.

use serde_json::{Value, json};

use crate::runtime::operation;
use crate::runtime::stub::{Answer, Stub, answer, hang_up, ok, silence};
use crate::support::{Project, Run};

const PAGED: &str = "parameters: [{name: cursor, in: query, schema: {type: string}}]";
const ANY_BODY: &str = "requestBody: {content: {application/json: {schema: {type: object}}}}";

fn run(spec: &str, api: &Stub, code: &str, flags: &[&str]) -> Run {
    let project = Project::with_spec(spec);
    project.file("job.js", code);
    let mut command = project.command();
    command.args(["run", "job.js", "--base-url", &api.url, "--retries", "0"]).args(flags);
    Run::of(command.env("DEMO_SECRET", "s3cret-value"))
}

/// Runs a script whose one tool, `demo_op`, reads and gives these answers.
fn reading(answers: impl IntoIterator<Item = Answer>, code: &str) -> Run {
    run(&operation("GET /rows", PAGED), &Stub::new(answers), code, &[])
}

fn alone(code: &str, flags: &[&str]) -> Run {
    run(&operation("GET /rows", ""), &Stub::new([ok("{}")]), code, flags)
}

#[track_caller]
fn value(run: &Run) -> Value {
    assert_eq!(run.code, 0, "{run:?}");
    serde_json::from_str(&run.stdout).unwrap()
}

#[track_caller]
fn error(run: &Run) -> Value {
    assert_eq!(run.code, 1, "{run:?}");
    serde_json::from_str::<Value>(&run.stdout).unwrap()["error"].take()
}

#[track_caller]
fn assert_has(text: &Value, part: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(part)), "{text} lacks {part}");
}

#[test]
fn a_reply_is_a_value_a_string_bytes_or_null() {
    let typed = |body: &[u8], media_type| ok(body).header("content-type", media_type);
    let answers = [
        ok(r#"{"a": [1]}"#),
        typed(b"123", "text/plain"),
        typed(b"\0\xff", "application/zip"),
        answer(204, ""),
    ];
    let code = "const get = tools.demo_op;
        return [await get(), await get(), [...await get()], await get()]";
    assert_eq!(value(&reading(answers, code)), json!([{"a": [1]}, "123", [0, 255], null]));
}

#[test]
fn all_gives_the_items_of_every_page_or_fails() {
    let first = || ok(r#"{"items": [1, 2], "next_cursor": "c"}"#);
    let code = "return tools.demo_op.all()";
    assert_eq!(value(&reading([first(), ok(r#"{"items": [3]}"#)], code)), json!([1, 2, 3]));
    assert_has(&error(&reading([first(), answer(500, "")], code))["message"], "every page");
    let one_page = reading([first()], "return (await tools.demo_op()).items");
    assert!(one_page.stderr.contains("more pages"), "{one_page:?}");
}

#[test]
fn all_takes_no_other_list_for_the_items() {
    let one = Stub::new([ok(r#"{"id": 1, "labels": []}"#)]);
    let error_of =
        |route| error(&run(&operation(route, ""), &one, "await tools.demo_op.all()", &[]));
    assert_has(&error_of("GET /row")["message"], "no list");
    assert_eq!(error_of("POST /row")["writes"], json!([{"tool": "demo_op", "done": [""]}]));

    let page = || [ok(r#"{"data": [{"n": 1}]}"#)];
    let selecting =
        |select| reading(page(), &format!("return tools.demo_op.all({{_select: '{select}'}})"));
    assert_eq!(value(&selecting("data[].n")), json!([1]));
    assert_has(&error(&selecting("[].n"))["message"], "_select");
}

#[test]
fn large_integers_and_bytes_go_out_exactly() {
    let api = Stub::new([ok(r#"{"id":9007199254740993}"#)]);
    let code = "const {id} = await tools.demo_op({body: {}});
        await tools.demo_op({body: {id, wide: 2n ** 70n, text: new TextEncoder().encode('grün')}});
        return [typeof id, id, new TextDecoder().decode(Uint8Array.fromBase64('Z3LDvG4='))]";
    let run = run(&operation("POST /rows", ANY_BODY), &api, code, &[]);
    assert_eq!(run.stdout, "[\"bigint\",9007199254740993,\"grün\"]\n");
    assert_eq!(
        api.seen()[1].body,
        r#"{"id":9007199254740993,"wide":1180591620717411303424,"text":"Z3LDvG4="}"#
    );
}

#[test]
fn bytes_are_never_mistaken_for_words() {
    let bytes = "requestBody: {content: {image/png: {schema: {type: string, format: binary}}}}";
    let code = "await tools.demo_op({body: Uint8Array.fromBase64('egga')})";
    let api = Stub::new([ok("{}")]);
    let run = run(&operation("PUT /logo", bytes), &api, code, &[]);
    assert_eq!((run.code, api.seen().len()), (0, 1), "{run:?}");
}

#[test]
fn with_headers_gives_what_is_beside_the_body() {
    let created = answer(201, "").header("location", "/rows/7").header("x-total-count", "8");
    let got = value(&reading([created], "return tools.demo_op.withHeaders()"));
    assert_eq!(got, json!({"body": null, "headers": {"Location": "/rows/7"}, "total": 8}));
}

#[test]
fn the_rules_of_the_config_hold_and_files_are_in_the_current_folder() {
    let project = Project::with_spec(&operation("POST /rows", ""));
    let config = "[services.demo]\nredact = ['ssn']\nconfirm = ['method:POST']\n\
        [services.demo.tools.op]\nselect = 'id'";
    let code = "await tools.demo_op({_save: 'row.json'}); return tools.demo_op()";
    project.file("mcpgen.toml", config).file("job.js", format!("\u{feff}{code}\r\n"));
    let api = Stub::new([ok(r#"{"id": 1, "name": "Ada", "ssn": "078-05"}"#)]);
    let flags = ["run", "job.js", "--base-url", &api.url, "--yes"];
    assert_has(&error(&project.run(&flags[..4]))["message"], "confirmation");
    assert!(api.seen().is_empty());
    let run = project.run(&flags);
    assert!(value(&run)["name"] == "Ada" && !run.stdout.contains("078"), "{run:?}");
    assert!(!project.read("row.json").contains("078"));
}

#[test]
fn a_failed_call_throws_and_names_its_line() {
    let gone = || [answer(404, r#"{"message": "gone"}"#)];
    let code = "try { await tools.demo_op() } catch (e) { return [e.category, e.status, e.body] }";
    assert_eq!(value(&reading(gone(), code)), json!(["user", 404, {"message": "gone"}]));
    let error = error(&reading(gone(), "1;\nawait tools.demo_op();\n3"));
    assert_eq!((&error["line"], &error["status"]), (&json!(2), &json!(404)));
}

#[test]
fn a_mistake_comes_with_what_mends_it() {
    let rows = || [ok(r#"[{"title": "a", "user": {}}]"#)];
    assert_has(&error(&reading(rows(), "await tools.demo_opp()"))["message"], "`demo_op`");
    let guess = error(&reading(rows(), "const rows = await tools.demo_op();\nrows.items.at(0)"));
    assert_has(&guess["help"], "demo_op gave [{title, user: {}}]");
    assert_eq!(guess["source"], "rows.items.at(0)");
    let typo = reading(rows(), "return (await tools.demo_op()).map(row => row.titel)");
    assert!(typo.stderr.contains("undefined") && typo.stderr.contains("title"), "{typo:?}");
    assert_eq!(error(&alone("1;\nlet a: number = 1;\n3", &[]))["line"], 2);
    let padding = "void 'größer'; ".repeat(30);
    let long_line = error(&alone(&format!("{padding}btoa('→'); {padding}"), &[]));
    assert_has(&long_line["source"], "btoa(");
    assert_has(&long_line["help"], "TextEncoder");
    assert_has(&error(&alone("tools.demo_op().map(String)", &[]))["help"], "await");
    assert_has(&error(&alone("return [tools.demo_op()]", &[]))["message"], "await");
}

#[test]
fn a_failure_has_the_log_and_the_writes() {
    let api = Stub::new([ok("{}"), answer(409, ""), hang_up()]);
    let code = "for (const n of [1, 2, 3]) await tools.demo_op({body: {n}}).catch(() => {});
        console.log('tried', {all: 3});
        null.total";
    let error = error(&run(&operation("POST /rows", ANY_BODY), &api, code, &[]));
    let writes =
        json!({"tool": "demo_op", "done": ["body: {'n':1}"], "maybe_done": ["body: {'n':3}"]});
    assert_eq!(error["writes"], json!([writes]));
    assert_eq!((&error["log"], &error["line"]), (&json!(r#"tried {"all":3}"#), &json!(3)));
}

#[test]
fn a_call_that_is_not_awaited_is_seen_through() {
    let code =
        "const got = []; [1, 2].forEach(async () => got.push(await tools.demo_op())); return got";
    assert_eq!(value(&reading([ok("[]")], code)), json!([[], []]));
    assert_eq!(error(&reading([answer(403, "")], code))["category"], "auth");
}

#[test]
fn calls_past_the_concurrency_wait_and_a_failure_waits_for_no_read() {
    let api = Stub::new([silence()]);
    let code = "for (let n = 0; n < 5; n++) tools.demo_op(); await new Promise(end => setTimeout(end, 200)); throw 'enough'";
    let flags = ["--script-concurrency", "2", "--timeout", "600"];
    assert_eq!(error(&run(&operation("GET /rows", ""), &api, code, &flags))["message"], "enough");
    assert!(api.seen().len() <= 2);
}

#[test]
fn timers_fire_in_order_and_a_script_that_waits_on_nothing_fails() {
    let code = "const seen = [];
        clearTimeout(setTimeout(() => seen.push('never')));
        setTimeout(() => seen.push('first'));
        await new Promise(resolve => setTimeout(resolve, 20));
        return [new Set(seen), new Map([['a', atob(btoa('b'))]])]";
    assert_eq!(value(&alone(code, &[])), json!([["first"], {"a": "b"}]));
    assert_has(
        &error(&alone("await new Promise(() => {})", &[]))["message"],
        "nothing will settle",
    );
}

#[cfg(unix)]
#[test]
fn a_script_calls_the_tools_of_another_server() {
    let project = Project::with_spec(&operation("GET /rows", ""));
    let api = Stub::new([ok(r#"{"rows": [1, 2]}"#)]);
    let inner = format!("{} serve specs --base-url {}", env!("CARGO_BIN_EXE_mcpgen"), api.url);
    project
        .file("mcpgen.toml", format!("inputs = ['specs']\n[services.inner]\nserver = '{inner}'"));
    project.file("job.js", "return tools.inner_demo_op.all()");
    assert_eq!(value(&project.run(&["run", "job.js"])), json!([1, 2]));
}

#[test]
fn a_script_reaches_no_module_and_sees_no_secret() {
    let api = Stub::new([ok(r#"{"echo": "s3cret-value"}"#)]);
    let code = "const found = ['fetch', 'process', 'require', 'std', 'os'].filter(n => n in globalThis);
        for (const name of ['std', 'qjs:os', './job.js']) await import(name).then(() => found.push(name), () => {});
        return [found, (await tools.demo_op()).echo.includes('s3cret')]";
    let run = run(&operation("GET /rows", ""), &api, code, &["-H", "X-Key: ${DEMO_SECRET}"]);
    assert_eq!(value(&run), json!([[], false]));
}

#[test]
fn each_limit_stops_a_script() {
    let cpu = ["--script-cpu", "0.3"];
    for (code, flags, limit) in [
        ("for (;;) try { for (;;); } catch {}", cpu, "CPU"),
        ("for (;;) await 0", cpu, "CPU"),
        ("/(a+)+b/.test('a'.repeat(60))", cpu, "CPU"),
        // Native code, which heeds no interrupt.
        ("'a'.repeat(1e7).indexOf('a'.repeat(1e6) + 'b')", cpu, "CPU"),
        (
            "for (const all = [];;) all.push(new Array(1e5).fill(0))",
            ["--script-memory", "8"],
            "8 MiB",
        ),
        ("for (let list;;) list = {list}", ["--script-memory", "4"], "4 MiB"),
        ("await new Promise(end => setTimeout(end, 1e9))", ["--script-timeout", "99"], "timer"),
        ("for (;;) await tools.demo_op().catch(() => {})", ["--script-calls", "3"], "3 calls"),
    ] {
        assert_has(&error(&alone(code, &flags))["message"], limit);
    }
    let (api, flags) = (Stub::new([silence()]), ["--script-timeout", "0.3"]);
    let waiting = run(&operation("GET /rows", ""), &api, "await tools.demo_op()", &flags);
    assert_has(&error(&waiting)["message"], "300ms in all");
}

#[test]
fn what_is_too_deep_or_too_large_is_refused() {
    let deep = |levels| format!("let v = []; for (let n = 0; n < {levels}; n++) v = [v];");
    for (code, why) in [
        ("const f = () => f(); f()".into(), "stack"),
        (deep(200_000) + "return v", "stack"),
        (deep(200) + "await tools.demo_op({v})", "recursion"),
        ("await tools.demo_op({v: Array(6e5).fill(0)})".into(), "values"),
        ("await tools.demo_op({v: 'x'.repeat(17 << 20)})".into(), "16 MiB"),
    ] {
        assert_has(&error(&alone(&code, &[]))["message"], why);
    }
}

#[test]
fn the_value_and_the_log_fit_the_budget_together() {
    let logs = "for (let n = 0; n < 1000; n++) console.log('\"'.repeat(99));";
    let budget = ["--max-result-chars", "2000"];
    let run = alone(&format!("{logs} return Array(9999).fill(7)"), &budget);
    assert!(run.stdout.len() + run.stderr.len() <= 2001 && value(&run)[0] == 7);
    assert!(run.stderr.contains("log is cut") && run.stderr.contains("of the 9999 items"));
    let run = alone(&format!("{logs} throw new Error('x'.repeat(1e6))"), &budget);
    assert!(run.stdout.len() <= 2001, "{}", run.stdout.len());
    assert_has(&error(&run)["log"], "log is cut");
    assert_eq!(value(&alone("return 'x'.repeat(99999)", &[])).as_str().unwrap().len(), 99999);
}
