//! Each kind of request body.

use serde_json::{Value, json};

use super::{operation, preview};

fn sent(content: &str, given: Value) -> String {
    let spec = operation("PATCH /a", &format!("requestBody: {{content: {{{content}}}}}"));
    preview(&spec, given).replace("PATCH /a\ncontent-type: ", "")
}

#[test]
fn conditions_that_lead_back_to_their_schema_end() {
    let own = "{$ref: '#/components/schemas/A'}";
    let schema = format!("{{required: [c], dependentSchemas: {{a: {own}, b: {own}}}}}");
    let spec = operation(
        "PUT /a",
        &format!("requestBody: {{content: {{application/json: {{schema: {own}}}}}}}"),
    ) + &format!("components: {{schemas: {{A: {schema}}}}}");
    assert!(preview(&spec, json!({"body": {"a": 1, "b": 1, "c": 1}})).starts_with("PUT /a"));
    assert!(preview(&spec, json!({"body": {"a": 1, "b": 1}})).contains("`c` is missing"));
}

#[test]
fn an_optional_body_with_nothing_in_it_is_not_sent() {
    assert_eq!(
        sent("application/json: {schema: {properties: {a: {type: string}}}}", json!({})),
        "PATCH /a"
    );
}

#[test]
fn null_is_sent_only_where_it_means_something() {
    let schema = "{schema: {properties: {a: {type: string}, b: {type: string, nullable: true}}}}";
    let given = || json!({"a": null, "b": null});
    assert_eq!(
        sent(&format!("application/json: {schema}"), given()),
        "application/json\n\n{\"b\":null}"
    );
    let patch = sent(&format!("application/merge-patch+json: {schema}"), given());
    assert_eq!(patch, "application/merge-patch+json\n\n{\"a\":null,\"b\":null}");
}

#[test]
fn a_form_follows_the_encoding_of_each_field() {
    let content = "application/x-www-form-urlencoded: {
        schema: {properties: {tags: {}, csv: {}, meta: {}, lines: {}}},
        encoding: {csv: {explode: false}, lines: {style: deepObject}}}";
    let given = json!({"tags": ["a", "b"], "csv": [1, 2], "meta": {"k": 1}, "lines": [{"n": 2.0}]});
    assert_eq!(
        sent(content, given),
        "application/x-www-form-urlencoded\n\ntags=a&tags=b&csv=1,2&meta=%7B%22k%22%3A1%7D&lines%5B0%5D%5Bn%5D=2"
    );
}

#[test]
fn multipart_has_a_part_for_each_file_and_item() {
    let content = "multipart/form-data: {
        schema: {properties: {files: {type: array, items: {type: string, format: binary}}, tags: {}, meta: {}}},
        encoding: {files: {contentType: 'image/png, image/gif'}}}";
    let files = ["aGk", "data:text/csv;name=a\"b.csv;base64,eCx5"];
    let request = sent(content, json!({"files": files, "tags": ["a", 2], "meta": {"k": 1}}));
    let boundary =
        request.lines().next().unwrap().strip_prefix("multipart/form-data; boundary=").unwrap();
    let parts: Vec<String> = (request.split(&format!("--{boundary}")).skip(1))
        .map(|part| {
            part.trim().replace("Content-Disposition: form-data; ", "").replace("\r\n", "|")
        })
        .collect();
    let wanted = [
        r#"name="files"; filename="files"|Content-Type: image/png||hi"#,
        r#"name="files"; filename="a%22b.csv"|Content-Type: text/csv||x,y"#,
        r#"name="tags"||a"#,
        r#"name="tags"||2"#,
        r#"name="meta"|Content-Type: application/json||{"k":1}"#,
        "--",
    ];
    assert_eq!(parts, wanted);
}

#[test]
fn xml_has_attributes_wrappers_and_namespaces() {
    let content =
        "application/xml: {schema: {xml: {name: pet, prefix: p, namespace: 'urn:p'}, properties: {
        id: {xml: {attribute: true}},
        name: {xml: {name: Name}},
        tags: {type: array, xml: {wrapped: true}, items: {xml: {name: tag}}},
        urls: {type: array, items: {}},
        extra: {type: object}}}}";
    let given = json!({"urls": ["u", "v"], "tags": ["a"], "name": "<&>", "id": "\"1\""});
    let wanted = r#"<p:pet xmlns:p="urn:p" id="&quot;1&quot;"><Name>&lt;&amp;&gt;</Name><tags><tag>a</tag></tags><urls>u</urls><urls>v</urls></p:pet>"#;
    assert_eq!(sent(content, given), format!("application/xml\n\n{wanted}"));
    assert_eq!(sent(content, json!({"extra": {"a><b": 1}})), "`a><b` cannot be a name in XML");
}

#[test]
fn text_goes_as_it_is_and_bytes_are_decoded() {
    assert_eq!(
        sent("text/plain: {schema: {type: string}}", json!({"body": "aGk="})),
        "text/plain\n\naGk="
    );
    assert_eq!(sent("image/png: {}", json!({"body": "aGk="})), "image/png\n\nhi");
    assert_eq!(
        sent("image/png: {}", json!({"body": "not base64!"})),
        "`body` holds bytes, and its value is not base64"
    );
    let lines = sent(
        "application/x-ndjson: {schema: {type: array, items: {}}}",
        json!({"body": [{"a": 1}, 2]}),
    );
    assert_eq!(lines, "application/x-ndjson\n\n{\"a\":1}\n2\n");
}

#[test]
fn content_type_chooses_another_media_type_with_its_own_schema() {
    let content = "application/json: {schema: {properties: {name: {type: string}}}},
        application/x-www-form-urlencoded: {schema: {properties: {title: {type: string}}}},
        application/json-patch+json: {schema: {type: object}},
        text/plain: {schema: {type: string}}";
    let form = json!({"_content_type": "application/x-www-form-urlencoded", "title": "t"});
    assert_eq!(sent(content, form), "application/x-www-form-urlencoded\n\ntitle=t");
    assert_eq!(
        sent(content, json!({"_content_type": "text/plain", "body": "t"})),
        "text/plain\n\nt"
    );
    let patch = json!({"_content_type": "application/json-patch+json", "body": [{"op": "test"}]});
    assert_eq!(sent(content, patch), "application/json-patch+json\n\n[{\"op\":\"test\"}]");
    assert!(
        sent(content, json!({"_content_type": "text/csv"}))
            .starts_with("`_content_type` must be one of application/json, ")
    );
}

#[test]
fn accept_names_the_declared_type_unless_the_caller_chooses() {
    let spec = operation(
        "GET /a",
        "responses: {200: {description: ok, content: {text/csv: {}, application/json: {}}}}",
    );
    assert_eq!(preview(&spec, json!({})), "GET /a\naccept: application/json");
    assert_eq!(preview(&spec, json!({"_accept": "text/csv"})), "GET /a\naccept: text/csv");
}
