//! What a schema's fields and types become.

use serde_json::{Value, json};

use super::{compile, library};
use crate::support::{accepts, codes, definitions, tool_names};

fn default_selection(schema: &str) -> Value {
    let tools = definitions(&compile(schema, ""));
    tools["demo_a"]["inputSchema"]["properties"]["_fields"]["default"].clone()
}

#[test]
fn queries_and_mutations_are_tools_and_subscriptions_are_not() {
    let schema = "type Query { getIt: Int @deprecated } type Mutation { dropIt: Int } type Subscription { c: Int }";
    let compiled = compile(schema, "");
    let facts = compiled.tools().map(|(_, it)| (&*it.name, it.hints.read_only, it.deprecated));
    assert_eq!(
        Vec::from_iter(facts),
        [("demo_get_it", true, true), ("demo_drop_it", false, false)]
    );
    assert_eq!(tool_names(&compile(schema, "exclude = ['method:mutation']")), ["demo_get_it"]);
}

#[test]
fn inputs_become_schemas_that_hold_their_rules() {
    let schema = r#"
        "A blob." scalar Blob
        scalar DateTime
        enum Size { S L }
        input Part { name: String! size: Size! = S parts: [Part!] }
        input By @oneOf { id: ID at: DateTime }
        type Query { a(part: Part!, by: By, blob: Blob, sizes: [Size!]): Int }"#;
    let tool = &definitions(&compile(schema, ""))["demo_a"];
    let arguments = &tool["inputSchema"]["properties"];
    assert_eq!(arguments["part"]["properties"]["size"]["default"], "S");
    assert_eq!(arguments["by"]["properties"]["at"]["format"], "date-time");
    assert_eq!(arguments["blob"]["description"], "A blob.");
    let part = json!({"name": "a", "parts": [{"name": "b"}]});
    assert!(accepts(tool, &json!({"part": part, "blob": [1, {}], "sizes": null})));
    assert!(accepts(tool, &tool["_meta"]["mcpgen/operation"]["example"]));
    for wrong in [
        json!({}),
        json!({"part": {}}),
        json!({"part": part, "sizes": ["M"]}),
        json!({"part": part, "by": {}}),
    ] {
        assert!(!accepts(tool, &wrong), "{wrong}");
    }
}

#[test]
fn the_default_selection_is_small_and_needs_no_argument() {
    let thing = "type T { on: Boolean old: Int @deprecated size(unit: String!): Int name: String id: ID! other: T }";
    let with = |more: &str| default_selection(&format!("{thing} {more}"));
    assert_eq!(with("type Query { a: [T] }"), "id name on");
    assert_eq!(
        with("type Query { a: P } type P { ok: Boolean t: T q: Query }"),
        "ok t { id name on }"
    );
    assert_eq!(
        with("type Query { a: U } union U = T | V type V { id: ID! name: String! }"),
        "__typename ... on T { id name on } ... on V { id }"
    );
    assert_eq!(
        with(
            "type Query { a: C } type C { total: Int edges: [E] pageInfo: I } type E { node: T } type I { hasNextPage: Boolean endCursor: String }"
        ),
        "total edges { node { id name on } } pageInfo { hasNextPage endCursor }"
    );
    assert_eq!(with("type Query { a: Int }"), Value::Null);
    let fields: String = (0..40).map(|n| format!("f{n}: Int ")).collect();
    let wide = default_selection(&format!("type Query {{ a: W }} type W {{ {fields} }}"));
    assert_eq!(wide.as_str().unwrap().split(' ').count(), 12);
}

#[test]
fn the_graph_has_an_edge_for_each_id_of_a_type() {
    let compiled = compile(&library(), "");
    let (loan, _) = compiled.graph().resource_of("demo_create_loan").unwrap();
    let edges =
        compiled.graph().edges(loan).map(|(edge, to)| (&*edge.via, &*to.name, edge.required));
    assert_eq!(Vec::from_iter(edges), [("bookId", "book", true), ("memberId", "member", true)]);
    let (book, _) = compiled.graph().resource_of("demo_book").unwrap();
    assert_eq!(book.givers, ["demo_books", "demo_add_book"]);
}

#[test]
fn federation_needs_no_definitions_and_small_faults_are_warnings() {
    let subgraph = r#"extend schema @link(url: "x") extend type Query { a: T } type T @key(fields: "id") { id: ID! @external }"#;
    let compiled = compile(subgraph, "");
    assert_eq!((tool_names(&compiled), codes(&compiled)), (vec!["demo_a"], vec![]));

    let compiled = compile("type Query {\n  a: Int\n  a: Int\n  b(at: Instant): Int\n}", "");
    let places =
        compiled.diagnostics().iter().map(|it| (&*it.code, it.is_error(), it.location.line));
    assert_eq!(Vec::from_iter(places), [("bad-graphql", false, 3), ("bad-graphql", false, 4)]);
    assert_eq!(tool_names(&compiled), ["demo_a", "demo_b"]);
}

#[test]
fn a_fault_of_syntax_has_its_place_and_nesting_has_its_limit() {
    let fault = |schema: &str| compile(schema, "").diagnostics()[0].clone();
    let broken = fault("type Query {\n  a: Int\n  b Int\n}");
    assert_eq!(
        (&*broken.code, &*broken.location.file, broken.location.line),
        ("syntax", "demo.graphql", 3)
    );
    let deep = format!("type Query {{ a: {}Int{} }}", "[".repeat(5000), "]".repeat(5000));
    assert_eq!(fault(&deep).code, "too-deep");
    assert_eq!(fault("query A { a }").code, "not-a-spec");
}
