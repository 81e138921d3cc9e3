//! What the config pins, the path holds or a key fills, no value may set as well.

use mcpgen::runtime::{Call, Runtime};
use mcpgen::{Compiler, Config};
use serde_json::{Value, json};

use super::{arguments, operation};
use crate::support::spec;

/// The query and the body of a call with `owner` pinned, or the reason why it is refused.
fn sent(fields: &str, given: Value) -> String {
    let key = "components: {securitySchemes: {sid: {type: apiKey, in: cookie, name: sid}}}";
    let config = Config::parse("services.demo.pin = { owner = 'acme' }").unwrap();
    let spec = spec(&(operation("POST /a?action=list", fields) + key));
    let compiled = Compiler::new().text("demo.yaml", spec).config(config).compile().unwrap();
    let runtime = Runtime::builder(compiled).base_url("http://127.0.0.1:1").build().unwrap();
    match runtime.preview(Call::new("demo_op", arguments(given))) {
        Ok(request) => {
            let body = String::from_utf8(request.body.unwrap_or_default()).unwrap();
            format!("{} {body}", request.url.query().unwrap())
        }
        Err(error) => error.message,
    }
}

#[test]
fn the_keys_of_an_exploded_object() {
    let to = |place| format!("parameters: [{{name: p, in: {place}, schema: {{type: object}}}}]");
    assert_eq!(sent(&to("query"), json!({"p": {"sid": 1}})), "action=list&sid=1 ");
    assert_eq!(sent(&to("query"), json!({"p": {"action": "drop"}})), "`p` may not set `action`");
    assert_eq!(sent(&to("cookie"), json!({"p": {"sid": 1}})), "`p` may not set `sid`");
}

#[test]
fn a_whole_query_given_as_text() {
    let whole = "parameters: [{name: q, in: querystring,
        content: {application/x-www-form-urlencoded: {schema: {type: string}}}}]";
    assert_eq!(sent(whole, json!({"q": "a=1&%61ction=drop"})), "`q` may not set `action`");
    assert_eq!(sent(whole, json!({"q": "act\tion=drop"})), "action=list&act%09ion=drop ");
}

#[test]
fn the_fields_of_a_form() {
    let form = |schema: &str| {
        format!(
            "requestBody: {{content: {{application/x-www-form-urlencoded:
                {{schema: {schema}, encoding: {{more: {{explode: true}}}}}}}}}}"
        )
    };
    let fields = "{type: object, properties: {owner: {}, more: {type: object}}}";
    assert_eq!(sent(&form(fields), json!({"more": {"a": 1}})), "action=list a=1&owner=acme");
    assert_eq!(sent(&form(fields), json!({"more": {"owner": "x"}})), "`more` may not set `owner`");
    let or_text = form(&format!("{{anyOf: [{fields}, {{type: string}}]}}"));
    assert_eq!(
        sent(&or_text, json!({"body": "owner=x"})),
        "`body` must be an object, to hold `owner`"
    );
}
