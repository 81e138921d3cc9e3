//! `assert_fresh`, as a user's test calls it.

use crate::support::Project;

const SPEC: &str =
    "paths: {/pets: {get: {operationId: listPets, responses: {'200': {description: ok}}}}}";

fn generated() -> Project {
    let project = Project::with_spec(SPEC);
    project.run(&["generate"]).ok();
    project
}

#[test]
fn line_ends_that_git_changed_are_no_drift() {
    let project = generated();
    for path in [
        "specs/demo.yaml",
        "generated/rust/demo.rs",
        "generated/registry.json",
        "generated/mcpgen-manifest.txt",
    ] {
        project.file(path, project.read(path).replace('\n', "\r\n"));
    }
    mcpgen::assert_fresh(project.path("specs"), project.path("generated"));
}

#[test]
#[should_panic(expected = "missing  tools/demo/demo_find_pets.json")]
fn a_changed_spec_fails_with_the_files_that_differ() {
    let project = generated();
    project
        .file("specs/demo.yaml", project.read("specs/demo.yaml").replace("listPets", "findPets"));
    mcpgen::assert_fresh(project.path("specs"), project.path("generated"));
}
