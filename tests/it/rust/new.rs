//! What `mcpgen new` writes. `crates` builds it.

use crate::support::{Project, spec};

const SPEC: &str = "
security: [{key: []}]
components: {securitySchemes: {key: {type: apiKey, in: header, name: Key}}}
paths:
  /pets:
    get: {operationId: listPets, parameters: [{$ref: parts/limit.yaml}], responses: {'200': {description: ok}}}
    delete: {operationId: removePets, responses: {'204': {description: ok}}}
";

fn project() -> Project {
    let project = Project::new();
    project.file("api/demo.yaml", spec(SPEC));
    project.file("api/parts/limit.yaml", "{name: limit, in: query, schema: {type: integer}}");
    project
}

#[test]
fn the_crate_has_its_own_copy_of_all_that_shapes_the_tools() {
    let project = project();
    let overlay = "{overlay: 1.0.0, info: {title: t, version: '1'}, actions: [{target: $.paths.*.get, update: {summary: Mended}}]}";
    project.file("mend.yaml", overlay).file("api/secrets.json", r#"{"token": "x"}"#);
    project.file("mcpgen.toml", "# Ours.\n[services.demo]\noverlays = ['mend.yaml']\n[services.other]\nspec = 'gone.yaml'\n");
    project.run(&["new", "My Server", "api", "--exclude", "method:DELETE"]).ok();
    std::fs::remove_dir_all(project.path("api")).unwrap();

    let listed = project.run(&["list", "--config", "My Server/mcpgen.toml"]).ok().stdout;
    assert!(listed.contains("Mended") && !listed.contains("remove_pets"), "{listed}");
    assert!(project.read("My Server/mcpgen.toml").contains("# Ours."));
    assert!(!project.path("My Server/specs/secrets.json").exists());
    assert!(project.read("My Server/Cargo.toml").contains(r#"name = "my-server""#));
    let readme = project.read("My Server/README.md");
    assert!(readme.contains("`DEMO_KEY`") && readme.contains("`demo_list_pets`"), "{readme}");
}

#[test]
fn a_generated_folder_serves_as_the_spec() {
    let project = project();
    project.run(&["generate", "api"]).ok();
    project.run(&["new", "server", "generated"]).ok();
    let listed = project.run(&["list", "--config", "server/mcpgen.toml"]).ok().stdout;
    assert!(listed.contains("demo_list_pets"), "{listed}");
}

#[test]
fn a_file_in_the_way_stops_it_before_anything_is_written() {
    let project = project();
    project.file("server/src/main.rs", "mine");
    let run = project.run(&["new", "server", "api/demo.yaml"]);
    assert_eq!(run.code, 1);
    assert!(run.stderr.contains("main.rs is in the way"), "{}", run.stderr);
    assert_eq!(project.read("server/src/main.rs"), "mine");
    assert!(!project.path("server/Cargo.toml").exists());
}
