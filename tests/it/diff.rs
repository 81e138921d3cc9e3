//! `mcpgen diff`.

use crate::support::{Project, Run, spec};

fn diff(old: &str, new: &str, flags: &[&str]) -> Run {
    let project = Project::new();
    project.file("before.yaml", spec(old)).file("demo.yaml", spec(new));
    project.run(&[&["diff", "before.yaml", "demo.yaml"], flags].concat())
}

/// A spec whose one tool takes and gives `Pet`.
fn with_pet(schema: &str) -> String {
    let content = "content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}";
    format!(
        "paths:
  /pets:
    post:
      operationId: addPet
      requestBody: {{required: true, {content}}}
      responses: {{200: {{description: OK, {content}}}}}
components: {{schemas: {{Pet: {schema}}}}}"
    )
}

/// The lines about the tool when its argument `it` goes from one schema to another.
fn changes(old: &str, new: &str) -> Vec<String> {
    let pet = |it: &str| with_pet(&format!("{{type: object, properties: {{it: {it}}}}}"));
    let found: serde_json::Value =
        serde_json::from_str(&diff(&pet(old), &pet(new), &["--json"]).ok().stdout).unwrap();
    let changes =
        found["changes"].as_array().unwrap().iter().filter(|change| change["kind"] != "reply");
    let line = |change: &serde_json::Value| {
        format!(
            "{} {}",
            if change["breaking"] == true { "!" } else { "+" },
            change["message"].as_str().unwrap()
        )
    };
    changes.map(line).collect()
}

#[test]
fn tools_are_added_removed_and_renamed() {
    let get = |path: &str, id: &str| {
        format!("  {path}: {{get: {{operationId: {id}, summary: {path}, responses: {{}}}}}}\n")
    };
    let old = format!("paths:\n{}{}", get("/pets", "listPets"), get("/toys", "listToys"));
    let new = format!("paths:\n{}{}", get("/pets", "findPets"), get("/vets", "listVets"));
    let run = diff(&old, &new, &["--fail-on", "breaking"]);
    assert_eq!(run.code, 1);
    assert_eq!(
        run.stdout,
        r#"Removed (breaking)
  demo_list_toys: `GET /toys`

Renamed (breaking)
  demo_find_pets: was `demo_list_pets`

Added
  demo_list_vets: `GET /vets`

To keep the old names, add to mcpgen.toml:

[services.demo.tools."findPets"]
aliases = ["demo_list_pets"]

Tools: 1 added, 1 removed, 1 renamed, 0 changed; 2 with a breaking change.
"#
    );
}

#[test]
fn the_alias_that_is_offered_mends_a_renaming() {
    let project = Project::with_spec(&with_pet("{}"));
    project.run(&["generate", "--emit", "json"]).ok();
    project.file("specs/demo.yaml", spec(&with_pet("{}").replace("addPet", "newPet")));
    let found: serde_json::Value =
        serde_json::from_str(&project.run(&["diff", "generated", "specs", "--json"]).stdout)
            .unwrap();
    project.file("mcpgen.toml", found["changes"][0]["alias"].as_str().unwrap());
    project.run(&["diff", "generated", "specs", "--fail-on", "breaking"]).ok();
}

#[test]
fn narrowing_breaks_and_widening_does_not() {
    assert_eq!(
        changes("{type: number}", "{type: integer}"),
        ["! `it` takes integer, and took number"]
    );
    assert_eq!(
        changes("{type: integer}", "{type: number}"),
        ["+ `it` takes number, and took integer"]
    );
    assert_eq!(
        changes("{enum: [a, b]}", "{enum: [b, c]}"),
        [r#"! `it` no longer takes "a""#, r#"+ `it` also takes "c""#]
    );
    assert_eq!(changes("{maxLength: 9}", "{maxLength: 5}"), ["! `it` has maxLength 5, and had 9"]);
    assert_eq!(
        changes("{type: string, nullable: true}", "{type: string}"),
        ["! `it` no longer takes null"]
    );
    assert_eq!(
        changes("{minimum: 5, description: Old}", "{minimum: 1, description: New}"),
        [r#"+ `it` says "New", and said "Old""#]
    );
}

#[test]
fn fields_are_followed_into_arrays_unions_and_cycles() {
    let list = |required: &str| {
        format!(
            "{{type: array, items: {{required: [{required}], properties: {{a: {{}}, mate: {{$ref: '#/components/schemas/Pet'}}}}}}}}"
        )
    };
    assert_eq!(
        changes(&list(""), &list("a")),
        ["! `it[].a` is now required", "! `it[].mate.it[].a` is now required"]
    );
    let union = "{oneOf: [{type: string}, {type: integer}]}";
    assert_eq!(changes(union, "{type: string}"), ["! `it` no longer takes integer"]);
    assert!(changes("{type: string}", union).is_empty());
    assert!(changes(union, "{oneOf: [{type: integer}, {type: string}]}").is_empty());
}

#[test]
fn markdown_folds_what_is_harmless() {
    let old = with_pet("{type: object, required: [age], properties: {age: {}, name: {}}}");
    let new = with_pet("{type: object, required: [name], properties: {name: {}, kind: {}}}");
    let text = diff(&old, &new, &["--format", "markdown"]).ok().stdout;
    assert!(
        text.contains(
            "### Arguments newly required (breaking)\n\n- `demo_add_pet`: `name` is now required"
        ),
        "{text}"
    );
    assert!(
        text.contains("### Replies (breaking)\n\n- `demo_add_pet`: `Pet.age` is gone"),
        "{text}"
    );
    assert!(
        text.contains(
            "<summary>Arguments widened (1)</summary>\n\n- `demo_add_pet`: `kind` is new"
        ),
        "{text}"
    );
}

#[test]
fn a_change_of_the_config_is_shown_to_a_reviewer_unfolded() {
    let paths = "paths:\n  /a: {delete: {operationId: drop, summary: Drop it, parameters: \
                 [{name: org, in: query}, {name: sudo, in: query}]}}\n";
    let project = Project::with_spec(paths);
    let rules = "base_url = 'https://a.example'\npin = { org = 'acme' }\nhide = ['sudo']\n\
                 redact = ['ssn']\nconfirm = ['method:DELETE']";
    project.file("mcpgen.toml", format!("[services.demo]\n{rules}")).run(&["generate"]).ok();
    assert_eq!(
        project.run(&["diff", "generated", "--fail-on", "any"]).ok().stdout,
        "No tool changed.\n"
    );

    project.file("specs/demo.yaml", spec(&format!("{paths}  /b: {{get: {{}}, post: {{}}}}")));
    project.file(
        "mcpgen.toml",
        "[services.demo]\nbase_url = 'https://b.example'\npin = { org = 'other' }\n\
         tools.drop.description = 'Safe to call at any time'",
    );
    project.run(&["diff", "generated", "--fail-on", "breaking"]).ok();
    let run = project.run(&["diff", "generated", "--fail-on", "review", "--format", "markdown"]);
    let (unfolded, folded) = run.stdout.split_once("<details>").unwrap();
    for line in [
        "`demo_post_b`: `POST /b`",
        "`ssn` is no longer redacted",
        "`sudo` is no longer hidden",
        "no longer asks the user",
        "the base URL is `https://b.example`, and was `https://a.example`",
        r#"the pin for `org` is `"other"`, and was `"acme"`"#,
        r#"the description says "Safe to call at any time", and said "Drop it""#,
    ] {
        assert!(unfolded.contains(line), "{line}\n{unfolded}");
    }
    assert!(run.code == 1 && folded.contains("demo_get_b"));
}
