//! Any value, in every place and style that an argument can have. Nothing is sent.
//! It must stay in its place, and leave alone what the spec, the config and the credentials fix.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzz_target;
use mcpgen::ir::{Argument, Operation, Place};
use mcpgen::runtime::{Arguments, Call, Request, Runtime, Url};
use mcpgen::{Compiler, Config};
use mcpgen_fuzz::{BASE_URL, text, value};
use serde_json::{Value, json};

const WORDS: [&str; 30] = [
    "pin", "fixed", "key", "session", "crumb", "owner", "file", "a", ".", "..", "/", "\\", "%2e",
    "%2F", "%", "?", "#", "&", "=", ";", ",", " ", "\r\n", "\t", "\"", "<", "@", "data:",
    ";base64,", ";name=",
];
const MEDIA_TYPES: [&str; 7] = [
    "application/json",
    "application/merge-patch+json",
    "application/x-www-form-urlencoded",
    "multipart/form-data",
    "application/xml",
    "application/x-ndjson",
    "text/plain",
];
const HEADERS: [&str; 4] = ["v", "cookie", "accept", "content-type"];

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let config = Config::parse("services.zoo.pin = { pin = 1, crumb = 1, owner = 1 }").unwrap();
    let compiler = Compiler::new().text("zoo.json", spec().to_string()).config(config);
    let runtime = Runtime::builder(compiler.compile().unwrap().ok().unwrap());
    let runtime = runtime.variable("ZOO_KEY", "secret").variable("ZOO_SESSION", "secret");
    runtime.base_url(BASE_URL).build().unwrap()
});

fuzz_target!(|input: &[u8]| {
    let Ok((tool, arguments)) = call(&mut Unstructured::new(input)) else { return };
    if let Ok(request) = RUNTIME.preview(Call::new(&tool.name, arguments.clone())) {
        let fault = fault(tool, &arguments, &request);
        assert!(fault.is_none(), "{fault:?}: {:?}\n{arguments:?}\n{request}", tool.arguments);
    }
});

fn call(input: &mut Unstructured<'_>) -> Result<(&'static Operation, Arguments)> {
    let tool = input.choose(&RUNTIME.compiled().services()[0].operations)?;
    let mut arguments = Arguments::new();
    for argument in &tool.arguments {
        arguments.insert(argument.key.clone(), value(input, &WORDS, 3)?);
    }
    if input.arbitrary::<u8>()? > 247 {
        let key = *input.choose(&["_accept", "_content_type", "_select"])?;
        arguments.insert(key.into(), text(input, &WORDS)?.into());
    }
    Ok((tool, arguments))
}

fn fault(tool: &Operation, arguments: &Arguments, request: &Request) -> Option<&'static str> {
    let (url, base) = (&request.url, Url::parse(BASE_URL).unwrap());
    let template = format!("{}{}", base.path(), tool.path_and_query().0);
    let (start, end) = (template.split('{').next()?, template.rsplit('}').next()?);
    let slashes = |path: &str| path.matches('/').count();
    let has_segments = tool.arguments.iter().any(|argument| argument.encoding.multi_segment);
    let cookies = request.headers.get("cookie").map_or(&[][..], |cookies| cookies.as_bytes());
    let cookies = String::from_utf8_lossy(cookies);
    let only = |pairs: &[(String, String)], name: &str, value: &str| {
        pairs.iter().filter(|pair| pair.0 == name).map(|pair| &pair.1).eq([value])
    };
    let in_cookies: Vec<_> = (cookies.split("; ").filter_map(|pair| pair.split_once('=')))
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect();
    let in_query: Vec<_> = url.query_pairs().into_owned().collect();
    let body = String::from_utf8_lossy(request.body.as_deref().unwrap_or_default());
    let is_form = request.headers.get("content-type").is_some_and(|sent| sent == MEDIA_TYPES[2]);
    let in_form = Url::parse(&format!("{BASE_URL}?{body}")).ok().filter(|_| is_form);
    let comes_back = tool.arguments.iter().all(|argument| match &arguments[&argument.key] {
        Value::String(given) if argument.place == Place::Query && is_plain(argument) => {
            only(&in_query, &argument.name, given)
        }
        _ => true,
    });
    let rules = [
        ("the origin", url.origin() == base.origin() && url.fragment().is_none()),
        ("the path", url.path().starts_with(start) && url.path().ends_with(end)),
        ("the segments", has_segments || slashes(url.path()) == slashes(&template)),
        ("the headers", request.headers.keys().all(|name| HEADERS.contains(&name.as_str()))),
        ("the fixed query", only(&in_query, "fixed", "1")),
        ("the pinned query", only(&in_query, "pin", "1")),
        ("the pinned cookie", only(&in_cookies, "crumb", "1")),
        ("the key in the query", only(&in_query, "key", "***")),
        ("the key in a cookie", only(&in_cookies, "session", "***")),
        ("the value", comes_back),
        (
            "the pinned field",
            in_form.is_none_or(|form| {
                only(&form.query_pairs().into_owned().collect::<Vec<_>>(), "owner", "1")
            }),
        ),
    ];
    rules.into_iter().find(|(_, holds)| !holds).map(|(broken, _)| broken)
}

/// Whether a string is sent so that a server decodes it to itself.
fn is_plain(argument: &Argument) -> bool {
    !argument.encoding.allow_reserved && argument.encoding.style.is_some()
}

/// An operation for each way to write a parameter or a body, beside values that are fixed.
fn spec() -> Value {
    let mut paths = json!({});
    let mut add = |path: &str, parameters: &[Value], body: Value| {
        let pinned =
            [json!({"name": "pin", "in": "query"}), json!({"name": "crumb", "in": "cookie"})];
        let mut operation = json!({"parameters": ([parameters, &pinned].concat())});
        if !body.is_null() {
            operation["requestBody"] = json!({"content": body});
        }
        let path = format!("/n{}{path}?fixed=1", paths.as_object().unwrap().len());
        paths[path] = json!({"post": operation});
    };
    for encoding in encodings() {
        let parameter = |name: &str, place: &str| {
            let mut parameter = encoding.clone();
            (parameter["name"], parameter["in"]) = (name.into(), place.into());
            parameter
        };
        for place in ["query", "header", "cookie", "querystring"] {
            add("", &[parameter("v", place)], Value::Null);
        }
        for path in ["/{v}/end", "/{v}", "/{+v}/end", "/a{v}.b"] {
            add(path, &[parameter("v", "path")], Value::Null);
        }
        add("/{v}{w}/end", &[parameter("v", "path"), parameter("w", "path")], Value::Null);
        let file = json!({"type": "string", "format": "binary"});
        let fields = json!({"properties": {"owner": {}, "a": {}, "file": {"anyOf": [file, {}]}}});
        for media_type in MEDIA_TYPES {
            for schema in [fields.clone(), json!({"anyOf": [fields, {"type": "string"}]})] {
                add("", &[], json!({media_type: {"schema": schema, "encoding": {"a": encoding}}}));
            }
        }
    }
    let schemes = json!({
        "key": {"type": "apiKey", "in": "query", "name": "key"},
        "session": {"type": "apiKey", "in": "cookie", "name": "session"},
    });
    json!({
        "openapi": "3.2.0",
        "paths": paths,
        "security": [{"key": [], "session": []}],
        "components": {"securitySchemes": schemes},
    })
}

fn encodings() -> Vec<Value> {
    let styles = [
        "simple",
        "label",
        "matrix",
        "form",
        "spaceDelimited",
        "pipeDelimited",
        "deepObject",
        "cookie",
    ];
    let styled = styles.into_iter().flat_map(|style| {
        [(false, false), (false, true), (true, false), (true, true)].map(|(explode, reserved)| {
            json!({"schema": {}, "style": style, "explode": explode, "allowReserved": reserved})
        })
    });
    let typed = [0, 2, 6].map(|at| json!({"content": {MEDIA_TYPES[at]: {"schema": {}}}}));
    styled.chain(typed).collect()
}
