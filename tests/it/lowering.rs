//! What a spec's schemas, parameters and bodies become.

use mcpgen::ir::{Place, Style};
use serde_json::{Value, json};

use crate::support::{accepts, codes, compile, only_tool};

/// A spec of one operation with this required JSON body.
fn with_body(schema: &str, rest: &str) -> String {
    format!(
        "paths: {{/a: {{post: {{requestBody: {{required: true, content: {{application/json: {{schema: {schema}}}}}}}}}}}}}\n{rest}"
    )
}

fn properties(yaml: &str) -> Value {
    only_tool(yaml)["inputSchema"]["properties"].take()
}

fn keys(yaml: &str) -> Vec<String> {
    properties(yaml).as_object().unwrap().keys().cloned().collect()
}

#[test]
fn all_of_is_merged_and_read_only_properties_are_not_asked_for() {
    let body = "{allOf: [{$ref: '#/components/schemas/Base'}, {additionalProperties: false, properties: {n: {maximum: 5}}}]}";
    let base = "components: {schemas: {Base: {required: [id, n], properties: {id: {readOnly: true}, n: {type: integer, minimum: 1}}}}}";
    let expected = json!({"type": "object", "properties": {"n": {"type": "integer", "minimum": 1, "maximum": 5}}, "required": ["n"]});
    assert_eq!(only_tool(&with_body(body, base))["inputSchema"], expected);
}

#[test]
fn constraints_beside_a_reference_count_from_3_1_on() {
    let spec = with_body(
        "{properties: {n: {$ref: '#/components/schemas/N', description: near, maximum: 5}}}",
        "components: {schemas: {N: {type: integer, description: far}}}",
    );
    assert_eq!(properties(&spec)["n"], json!({"type": "integer", "description": "near"}));
    assert_eq!(
        properties(&format!("openapi: 3.1.0\n{spec}"))["n"],
        json!({"type": "integer", "description": "near", "maximum": 5})
    );
}

#[test]
fn every_way_to_say_nullable_gives_a_type_list() {
    let body = "{properties: {a: {nullable: true, allOf: [$ref: '#/components/schemas/E']}, b: {type: string, enum: [x], nullable: true}, \
                c: {anyOf: [$ref: '#/components/schemas/E', {type: 'null'}]}, d: {type: [string, null], const: x}}}";
    for schema in
        properties(&with_body(body, "components: {schemas: {E: {type: string, enum: [x]}}}"))
            .as_object()
            .unwrap()
            .values()
    {
        assert_eq!(*schema, json!({"type": ["string", "null"], "enum": ["x", null]}));
    }
}

#[test]
fn slips_are_repaired_with_a_warning_each() {
    let body = "{properties: {a: {type: int, minimum: '1', default: ''}, b: {type: string, required: true, enum: [1, 1]}, c: {type: array, enum: [x]}, \
                d: {type: number, minimum: 0, exclusiveMinimum: true}}}";
    let spec = with_body(body, "");
    assert_eq!(
        codes(&compile(&spec)),
        ["unknown-type", "bad-bound", "bad-default", "misplaced-required", "bad-enum", "bad-enum"]
    );
    let expected = json!({
        "a": {"type": "integer", "minimum": 1},
        "b": {"type": "string", "enum": ["1"]},
        "c": {"type": "array", "items": {"enum": ["x"]}},
        "d": {"type": "number", "exclusiveMinimum": 0},
    });
    assert_eq!(properties(&spec), expected);
}

#[test]
fn only_a_plain_object_is_spread_into_arguments() {
    for whole in [
        "{type: array}",
        "{type: object}",
        "{properties: {a: {}}, additionalProperties: {type: string}}",
        "{oneOf: [{required: [a]}, {required: [b]}]}",
        "{properties: {kind: {type: string}}, discriminator: {propertyName: kind}}",
        "{properties: {'@type': {}}}",
        "{properties: {_select: {}}}",
    ] {
        assert_eq!(keys(&with_body(whole, "")), ["body"], "{whole}");
    }
    assert_eq!(keys(&with_body("{properties: {title: {}, body: {}}}", "")), ["title", "body"]);
}

#[test]
fn keys_are_made_acceptable_and_distinct() {
    let spec = "
paths:
  /a/{id}:
    post:
      parameters:
        - {name: id, in: query}
        - {name: id, in: path}
        - {name: 'filter[id]', in: query}
        - {name: $top, in: query}
        - {name: 'sent<', in: query}
        - {name: 'sent>=', in: query}
        - {name: v, in: query}
        - {name: v, in: header}
        - {name: Authorization, in: header}
        - {name: key, in: query}
      requestBody: {content: {application/json: {schema: {properties: {id: {}}}}}}
components: {securitySchemes: {key: {type: apiKey, in: query, name: key}}}";
    assert_eq!(
        keys(spec),
        [
            "id",
            "id_query",
            "filter_id",
            "top",
            "sent_lt",
            "sent_gte",
            "v_query",
            "v_header",
            "body"
        ]
    );
    assert_eq!(properties(spec)["top"]["description"], "(The query parameter `$top`.)");
}

#[test]
fn the_default_media_type_suits_the_schema() {
    let default_of = |method: &str, content: &str| {
        let compiled = compile(&format!(
            "paths: {{/a: {{{method}: {{requestBody: {{content: {{{content}}}}}}}}}}}"
        ));
        json!(compiled.services()[0].operations[0])["body"]["media"][0]["media_type"].clone()
    };
    let file = "{schema: {properties: {file: {type: string, format: binary}}}}";
    assert_eq!(
        default_of("post", &format!("application/json: {{}}, multipart/form-data: {file}")),
        "multipart/form-data"
    );
    assert_eq!(
        default_of("patch", "application/json: {}, application/merge-patch+json: {}"),
        "application/merge-patch+json"
    );
    assert_eq!(
        default_of("post", "application/xml: {}, application/json-patch+json: {}, '*/*': {}"),
        "application/json"
    );
}

#[test]
fn swagger_2_gives_the_same_ir() {
    let compiled = compile(
        "
swagger: '2.0'
host: api.example
basePath: /v1
paths:
  /a:
    post:
      parameters:
        - {name: joined, in: query, type: array, items: {type: string}}
        - {name: piped, in: query, type: array, items: {type: string}, collectionFormat: pipes}
        - {name: each, in: query, type: array, items: {type: string}, collectionFormat: multi}
        - {name: file, in: formData, type: file, required: true}",
    );
    let (service, tool) = compiled.tools().next().unwrap();
    let encodings: Vec<_> = tool.arguments[..3]
        .iter()
        .map(|argument| (argument.encoding.style.unwrap(), argument.encoding.explode))
        .collect();
    assert_eq!(
        encodings,
        [(Style::Form, false), (Style::PipeDelimited, false), (Style::Form, true)]
    );
    assert!(
        tool.arguments[3].required
            && tool.arguments[3].schema.is_binary()
            && tool.arguments[3].place == Place::BodyField
    );
    assert_eq!(json!(tool)["body"]["media"][0]["media_type"], "multipart/form-data");
    assert_eq!(service.default_base_url().unwrap(), "https://api.example/v1");
}

#[test]
fn openapi_3_2_has_more_methods_and_a_whole_query() {
    let compiled = compile(
        "
openapi: 3.2.0
paths:
  /a:
    query: {parameters: [{name: q, in: querystring, content: {application/x-www-form-urlencoded: {schema: {type: object}}}}]}
    additionalOperations: {PURGE: {}}",
    );
    let tools: Vec<_> = compiled.tools().map(|(_, tool)| tool).collect();
    assert!(tools[0].hints.read_only && tools[0].arguments[0].place == Place::QueryString);
    assert_eq!((tools[1].name.as_str(), tools[1].hints.read_only), ("demo_purge_a", false));
}

#[test]
fn a_cycle_is_cut_and_says_so() {
    let node = "components: {schemas: {Node: {properties: {v: {type: integer}, next: {$ref: '#/components/schemas/Node'}}}}}";
    let tool = only_tool(&with_body("{$ref: '#/components/schemas/Node'}", node));
    assert_eq!(
        tool["inputSchema"]["properties"]["next"]["properties"]["next"],
        json!({"type": "object", "description": "[cut]"})
    );
    assert!(
        accepts(&tool, &json!({"next": {"next": {"next": {"v": 1}}}}))
            && !accepts(&tool, &json!({"next": {"v": "1"}}))
    );
}

#[test]
fn an_example_is_the_specs_own_where_valid_and_else_made() {
    let body = r"{required: [own, wrong, code, when, count, tags, pick], properties: {
        own: {type: string, example: rye}, wrong: {type: integer, example: 7.5, minimum: 3},
        code: {type: string, pattern: '^[A-Z]{2}-\d+$', minLength: 6}, when: {type: string, format: date},
        count: {type: integer, minimum: 11, multipleOf: 5}, tags: {type: array, minItems: 2, uniqueItems: true, items: {type: string}},
        pick: {oneOf: [{type: object, required: [k], properties: {k: {const: a}}}, {type: integer}]}, unasked: {type: string}}}";
    let expected = json!({"own": "rye", "wrong": 3, "code": "AA-111", "when": "2025-01-31", "count": 15, "tags": ["example", "example1"], "pick": {"k": "a"}});
    assert_eq!(only_tool(&with_body(body, ""))["_meta"]["mcpgen/operation"]["example"], expected);
}

#[test]
fn f5_extensions_become_plain_schema() {
    let tool = only_tool(
        r#"
paths:
  /api/config/pools:
    post:
      operationId: ves.io.schema.views.origin_pool.API.Create
      requestBody:
        required: true
        content:
          application/json:
            schema:
              x-ves-oneof-field-tls: '["no_tls","use_tls"]'
              properties:
                port: {type: integer, x-ves-required: 'true', x-ves-example: '8080', x-ves-validation-rules: {ves.io.schema.rules.uint32.lte: '65535'}}
                no_tls: {type: object, description: "X-example: {}\nTurns TLS off."}
                use_tls: {type: object}"#,
    );
    assert_eq!(tool["name"], "demo_origin_pool_create");
    assert_eq!(tool["inputSchema"]["properties"]["no_tls"]["description"], "Turns TLS off.");
    assert_eq!(tool["inputSchema"]["description"], "At most one of no_tls|use_tls.");
    assert_eq!(
        tool["inputSchema"]["properties"]["port"],
        json!({"type": "integer", "maximum": 65535})
    );
    assert_eq!(tool["_meta"]["mcpgen/operation"]["example"], json!({"port": 8080}));
}

#[test]
fn f5s_rules_become_limits_and_its_observed_lengths_go() {
    let tool = only_tool(
        r#"
paths:
  /a:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                name: {type: string, minLength: 9, maxLength: 9, x-reconciled-from-discovery: true, x-original-maxLength: 64, x-ves-example: web}
                mode: {type: string, x-ves-validation-rules: {ves.io.schema.rules.string.in: '[\"on\",\"off\",\"on\"]'}}
                hosts:
                  type: array
                  items: {type: string}
                  x-ves-validation-rules: {ves.io.schema.rules.repeated.max_items: '8', ves.io.schema.rules.repeated.items.string.hostname: 'true'}"#,
    );
    assert_eq!(
        tool["inputSchema"]["properties"],
        json!({
            "name": {"type": "string", "maxLength": 64},
            "mode": {"type": "string", "enum": ["on", "off"]},
            "hosts": {"type": "array", "maxItems": 8, "items": {"type": "string", "format": "hostname"}},
        })
    );
}

#[test]
fn azure_paths_are_operations_too() {
    let spec = "paths: {}\nx-ms-paths: {'/blobs?comp=list': {get: {operationId: list, parameters: [{name: comp, in: query}, {name: prefix, in: query}]}}}";
    assert_eq!(keys(spec), ["prefix"]);
}

#[test]
fn a_pasted_schema_finds_its_own_definitions_and_a_lone_required_name_counts() {
    let body = "{required: n, $defs: {N: {type: integer}}, properties: {n: {$ref: '#/$defs/N'}}}";
    let expected =
        json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
    assert_eq!(only_tool(&with_body(body, ""))["inputSchema"], expected);
}
