//! The ways to name a schema, and the commands that work on one.

use apollo_compiler::{ExecutableDocument, Schema, introspection};
use serde_json::{Value, json};

use super::library;
use crate::runtime::stub::{Seen, Stub, answer, ok};
use crate::support::{Project, Run};

fn project() -> Project {
    let project = Project::new();
    project.file("library.graphql", library());
    project
}

/// What a server that knows no `isOneOf` answers to an introspection.
fn introspect(request: &Seen) -> Result<String, String> {
    let schema = format!("directive @oneOf on INPUT_OBJECT\n{}", library());
    let schema = Schema::parse_and_validate(schema, "library.graphql").unwrap();
    let request: Value = serde_json::from_str(&request.body).unwrap();
    let query = request["query"].as_str().unwrap();
    let document = ExecutableDocument::parse_and_validate(&schema, query, "query")
        .map_err(|_| json!({"errors": [{"message": "Cannot query that."}]}).to_string())?;
    let (operation, implementers) =
        (document.operations.get(None).unwrap(), schema.implementers_map());
    let variables =
        apollo_compiler::request::coerce_variable_values(&schema, operation, &Default::default())
            .unwrap();
    let response =
        introspection::partial_execute(&schema, &implementers, &document, operation, &variables);
    Ok(json!(response.unwrap()).to_string())
}

#[test]
fn an_endpoint_and_its_saved_introspection_give_the_tools_of_the_schema() {
    let server = Stub::with(|seen, _| introspect(seen).map_or_else(|why| answer(400, why), ok));
    let (project, url) = (project(), format!("{}/graphql", server.url));
    project.file("mcpgen.toml", format!("[services.library]\nspec = '{url}'"));
    let show = |inputs: &[&str]| {
        project.run(&[&["show", "library_books", "--json"], inputs].concat()).ok().stdout
    };
    assert_eq!(show(&[]), show(&["library.graphql"]));
    let request = project.run(&["call", "library_members", "--dry-run"]).ok().stdout;
    assert!(request.starts_with(&format!("POST {url}\n")), "{request}");

    project.file("saved/library.json", introspect(&server.seen()[1]).unwrap());
    assert_eq!(show(&["saved/library.json"]), show(&["library.graphql"]));
    assert!(project.run(&["list", "saved"]).stderr.contains("no spec was found"));
}

#[test]
fn any_url_is_an_endpoint_if_the_config_says_so_and_gets_its_headers() {
    let server = Stub::with(|seen, _| match seen.header("x-key") {
        Some("made-up") => introspect(seen).map_or_else(|why| answer(400, why), ok),
        _ => answer(401, r#"{"errors": [{"message": "Who are you?"}]}"#),
    });
    let (project, config) =
        (Project::new(), format!("[services.a]\nspec = '{}/api'\ngraphql = true\n", server.url));
    let said = project.file("mcpgen.toml", &config).run(&["list"]).stderr;
    assert!(said.contains("401: Who are you?") && said.contains("introspection is off"), "{said}");
    project.file("mcpgen.toml", config + "headers = { X-Key = '${KEY}' }");
    assert!(
        Run::of(project.command().arg("list").env("KEY", "made-up"))
            .ok()
            .stdout
            .contains("a_books")
    );
}

#[test]
fn an_introspection_is_sent_the_services_token() {
    let server = Stub::with(|seen, _| introspect(seen).map_or_else(|why| answer(400, why), ok));
    let project = Project::new();
    project.file("mcpgen.toml", format!("[services.a]\nspec = '{}/graphql'", server.url));
    Run::of(project.command().arg("list").env("A_TOKEN", "made-up")).ok();
    assert_eq!(server.seen()[0].header("authorization"), Some("Bearer made-up"));
}

#[test]
fn a_folder_passes_a_schema_over_and_a_glob_joins_its_files() {
    let project = Project::new();
    project.file("shop/a.graphql", "type Query { a: T }");
    project.file("shop/b.gql", "\u{feff}type T { id: ID }\r\nextend type Query { b: Int }\r\n");
    let advice = "A GraphQL schema in a folder is passed over";
    assert!(project.run(&["list", "shop"]).stderr.contains(advice));
    project.file("shop/pets.yaml", crate::support::spec("paths: {/pets: {get: {}}}"));
    assert!(project.run(&["scan", "shop"]).ok().stderr.contains(advice));

    let tools = || {
        project.run(&["generate", "shop/*"]).ok();
        project.json("generated/registry.json")["services"]["shop"]["tools"].take()
    };
    assert_eq!([tools(), tools()][1], json!(["shop_a", "shop_b"]));
    project.file("shop/c.graphql", "extend type Query { c: Int }");
    assert_eq!(tools(), json!(["shop_a", "shop_b", "shop_c"]));
}

#[test]
fn written_operations_are_the_only_tools() {
    let project = project();
    let config = "[services.library]\nspec = 'library.graphql'\noperations = ['ours/*.graphql']\n";
    project
        .file("mcpgen.toml", config)
        .file("ours/parts.graphql", "fragment Made on Book { author { who: name } }");
    project.file("ours/books.graphql", "# Not this.\n\n# Who wrote\n# a book.\nquery AuthorOf($id: ID!) { book(id: $id) { ...Made } }\nquery Broken {\n  boks }");
    let said = project.run(&["generate"]).ok().stderr;
    assert!(said.contains("Broken is skipped") && said.contains("books.graphql:7:3"), "{said}");
    assert_eq!(
        project.json("generated/tools/library/library_author_of.json")["description"],
        "Who wrote\na book."
    );
    let call = ["call", "library_author_of", "--mock", "--args", r#"{"id": "1"}"#];
    assert!(project.run(&call).ok().stdout.starts_with(r#"{"author":{"who":"#));
    project.file("mcpgen.toml", format!("{config}redact = ['name']"));
    assert!(project.run(&call).stdout.contains("renames `name`"));
}

#[test]
fn a_generated_folder_checks_selections_and_an_older_program_refuses_it() {
    let project = project();
    project.run(&["generate", "library.graphql", "--emit", "json,rust,skills,html"]).ok();
    assert_eq!(project.json("generated/registry.json")["format_version"], 2);
    project.run(&["validate", "generated", "--strict"]).ok();
    let call = |fields: &str| {
        let arguments = json!({"id": "7", "_fields": fields}).to_string();
        project.run(&["call", "library_book", "generated", "--mock", "--args", &arguments]).stdout
    };
    assert_eq!(call("id genre"), "{\"id\":\"7\",\"genre\":\"FICTION\"}\n");
    assert!(call("gerne").contains("did you mean `genre`?"));
}

#[test]
fn diff_new_and_verify_know_a_schema() {
    let project = project();
    project.file(
        "next.graphql",
        library().replace("due: Date)", "due: Date!)").replace("  email: String\n", ""),
    );
    let said = project.run(&["diff", "library.graphql", "next.graphql", "--fail-on", "breaking"]);
    assert!(
        said.code == 1 && said.stdout.contains("`due`") && said.stdout.contains("email"),
        "{said:?}"
    );

    project.file("ours/a.graphql", "query All { members { id } }");
    project.file(
        "mcpgen.toml",
        "[services.library]\nspec = 'library.graphql'\noperations = ['ours/*.graphql']",
    );
    project.run(&["new", "server"]).ok();
    assert_eq!(project.read("server/Cargo.toml").matches("\"graphql\"").count(), 2);
    let listed = project.run(&["list", "--config", "server/mcpgen.toml"]).ok().stdout;
    assert!(listed.starts_with("library_all"), "{listed}");

    let said = project.run(&["verify", "--base-url", "http://127.0.0.1:1"]);
    assert!(said.code == 2 && said.stderr.contains("`library` is not checked"), "{said:?}");
}
