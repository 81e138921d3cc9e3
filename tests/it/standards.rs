//! The finer points of Swagger, OpenAPI and JSON Schema, each seen in the call that it decides.

use serde_json::{Value, json};

use crate::runtime::{operation, preview};
use crate::support::{Project, compile, only_tool};

/// An OpenAPI 3.2 spec whose one operation takes a body of this content.
fn taking(content: &str) -> String {
    let body = format!("requestBody: {{required: true, content: {{{content}}}}}");
    format!("openapi: 3.2.0\n{}", operation("POST /a", &body))
}

fn sent(content: &str, given: Value) -> String {
    preview(&taking(content), given).replace("POST /a\ncontent-type: ", "")
}

/// Why a call refuses `value` as a property that has this schema, if it does.
fn refusal(schema: &str, components: &str, value: Value) -> Option<String> {
    let spec = taking(&format!("application/json: {{schema: {{properties: {{v: {schema}}}}}}}"));
    let outcome =
        preview(&format!("{spec}components: {{schemas: {{{components}}}}}"), json!({"v": value}));
    outcome.strip_prefix("invalid arguments, so nothing was sent: ").map(str::to_owned)
}

#[test]
fn valid_values_are_never_refused() {
    for (schema, value) in [
        ("{items: [{type: integer}], additionalItems: {type: string}}", json!([1, "a"])),
        ("{dependentSchemas: {a: {type: object}}}", json!(["a"])),
        (r"{pattern: '^a\sb$'}", json!("a\u{3000}b")),
        ("{type: string, format: binary, maxLength: 5}", json!("aGVsbG8=")),
        (
            "{anyOf: [{properties: {a: {}}}, {required: [b]}], unevaluatedProperties: false}",
            json!({"a": 1}),
        ),
    ] {
        assert_eq!(refusal(schema, "", value), None, "{schema}");
    }
}

#[test]
fn unevaluated_properties_are_those_that_no_merged_part_lists() {
    let map =
        "application/json: {schema: {properties: {a: {}}, unevaluatedProperties: {type: string}}}";
    assert!(sent(map, json!({"body": {"a": 1, "b": "x"}})).ends_with(r#"{"a":1,"b":"x"}"#));
    let sealed = "{$ref: '#/components/schemas/Base', properties: {b: {}}, unevaluatedProperties: {not: {}}}";
    let with = |value| refusal(sealed, "Base: {properties: {a: {}}}", value);
    assert_eq!(with(json!({"a": 1, "b": 2})), None);
    assert_eq!(with(json!({"c": 3})).unwrap(), "v: unknown property `c`; the known ones are a, b");
}

#[test]
fn a_generic_schema_takes_what_fills_its_placeholder() {
    let list = "List: {$id: list, type: array, items: {$dynamicRef: '#item'}, $defs: {any: {$dynamicAnchor: item, type: string}}}";
    let numbers =
        "{$id: numbers, $ref: list, $defs: {number: {$dynamicAnchor: item, type: integer}}}";
    assert_eq!(refusal(numbers, list, json!([1])), None);
    assert_eq!(
        refusal(numbers, list, json!([{}])).unwrap(),
        "v/0: expected integer, found an object"
    );
    assert_eq!(refusal("{$ref: list}", list, json!(["a"])), None);
    // A pointer makes a plain reference.
    assert_eq!(refusal(numbers, &list.replace("#item", "#/$defs/any"), json!(["a"])), None);
}

#[test]
fn a_discriminator_picks_among_all_that_inherit() {
    let pets = "Pet: {properties: {kind: {type: string}}, discriminator: {propertyName: kind}},
        Dog: {allOf: [$ref: '#/components/schemas/Pet']},
        Collie: {allOf: [$ref: '#/components/schemas/Dog'], required: [flock]}";
    assert_eq!(
        refusal("{$ref: '#/components/schemas/Pet'}", pets, json!({"kind": "Collie"})).unwrap(),
        "v: the required property `flock` is missing"
    );
}

#[test]
fn an_enum_of_branches_keeps_its_titles_and_is_refused_with_all_its_values() {
    let colours = "{oneOf: [{const: 1, title: Red}, {const: 2, title: Blue}]}";
    assert_eq!(refusal(colours, "", json!(3)).unwrap(), "v: 3 is not one of 1, 2");
    let tool = only_tool(&taking(&format!("application/json: {{schema: {colours}}}")));
    assert_eq!(tool["inputSchema"]["properties"]["body"]["anyOf"][1]["description"], "Blue");
}

#[test]
fn bytes_that_the_spec_has_encoded_are_sent_encoded() {
    let hello = || json!({"body": "aGVsbG8="});
    for schema in ["contentEncoding: base64", "format: byte", "format: base64"] {
        let content = format!("image/png: {{schema: {{type: string, {schema}}}}}");
        assert_eq!(sent(&content, hello()), "image/png\n\naGVsbG8=");
    }
    assert!(sent("application/octet-stream: {schema: {format: byte}}", hello()).ends_with("hello"));
    let form = "application/x-www-form-urlencoded:
        {schema: {properties: {body: {type: string, contentMediaType: image/png, contentEncoding: base64url}}}}";
    assert!(sent(form, hello()).ends_with("body=aGVsbG8%3D"));
}

#[test]
fn a_part_with_no_type_is_a_file() {
    let content = "multipart/form-data: {
        schema: {properties: {one: {}, many: {type: array, items: {}}, note: {}}},
        encoding: {note: {contentType: text/plain}}}";
    let request = sent(content, json!({"one": "aGk", "many": ["aGk"], "note": "aGk"}));
    assert_eq!((request.matches("filename=").count(), request.matches("aGk").count()), (2, 1));
}

#[test]
fn a_sequence_is_an_array_of_its_item_schema() {
    assert_eq!(
        sent("application/jsonl: {itemSchema: {type: object}}", json!({"body": [{"a": 1}, {}]}))
            .trim_end(),
        "application/jsonl\n\n{\"a\":1}\n{}"
    );
}

#[test]
fn a_media_type_overrides_a_range() {
    let content =
        "'*/*': {schema: {type: array}}, application/json: {schema: {properties: {a: {}}}}";
    assert_eq!(sent(content, json!({"a": 1})), "application/json\n\n{\"a\":1}");
}

#[test]
fn references_override_descriptions_and_name_security_schemes() {
    let compiled = compile(
        "
openapi: 3.2.0
paths:
  /a:
    post:
      security: ['#/components/securitySchemes/key': []]
      requestBody: {$ref: '#/components/requestBodies/B', description: Near}
      responses: {200: {$ref: '#/components/responses/R', description: Near}, 404: {summary: Gone}}
components:
  securitySchemes: {key: {type: http, scheme: bearer}}
  requestBodies: {B: {description: Far, content: {text/plain: {}}}}
  responses: {R: {description: Far, headers: {Content-Type: {}, X-Next: {}}}}",
    );
    let (_, tool) = compiled.tools().next().unwrap();
    let said = [
        &tool.arguments[0].schema.description,
        &tool.responses[0].description,
        &tool.responses[1].description,
    ];
    assert_eq!(said, ["Near", "Near", "Gone"]);
    assert_eq!(tool.responses[0].headers, ["X-Next"]);
    assert_eq!(json!(tool)["security"], json!([{"key": []}]));
}

#[test]
fn an_operation_of_swagger_2_has_its_own_scheme() {
    let compiled = compile(
        "swagger: '2.0'\nhost: api.example\nschemes: [http]\npaths: {/a: {get: {schemes: [https]}}}",
    );
    let (_, tool) = compiled.tools().next().unwrap();
    assert_eq!(json!(tool)["server"]["url"], "https://api.example/");
}

#[test]
fn validate_tells_a_name_from_the_keyword_that_it_looks_like() {
    let project = Project::with_spec(
        "
paths:
  /a:
    parameters: [{name: q, in: query, shema: {}}]
    get: {responses: {default: {description: Any}, 200: {description: OK}}}
components:
  schemas:
    Unused: {properties: {value: {$ref: '#/broken'}}, example: {$ref: '#/data'}}",
    );
    let said = project.run(&["validate"]).ok().stderr;
    assert!(said.contains("`#/broken` refers") && !said.contains("`#/data` refers"), "{said}");
    assert!(said.contains("did you mean `schema`?"), "{said}");
}

#[test]
fn a_condition_holds_where_its_test_can_be_read_exactly() {
    let card = "{if: {properties: {kind: {const: card}}, required: [kind]},
                 then: {required: [number]}, else: {required: [iban]}}";
    for (schema, valid, invalid) in [
        (card, json!({"kind": "card", "number": 1}), json!({"kind": "card", "iban": 1})),
        (card, json!({"iban": 1}), json!({"number": 1})),
        ("{dependentRequired: {a: [b]}}", json!({"b": 1}), json!({"a": 1})),
        ("{not: {required: [a, b]}}", json!({"a": 1}), json!({"a": 1, "b": 2})),
        ("{type: string, not: {enum: [root]}}", json!("ada"), json!("root")),
    ] {
        assert_eq!(refusal(schema, "", valid), None, "{schema}");
        assert!(refusal(schema, "", invalid).is_some(), "{schema}");
    }
    // A pattern that is not portable is dropped, and under `not` that would refuse everything.
    assert_eq!(refusal("{not: {pattern: '(?<=a)b'}}", "", json!("c")), None);
}
