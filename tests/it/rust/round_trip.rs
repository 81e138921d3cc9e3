//! Generated modules compile with serde alone, and each tool's example goes through its struct.

use std::fmt::Write;
use std::path::Path;

use mcpgen::Compiled;

use super::cargo::{Crate, read};
use crate::support::{Project, repository};

const MANIFEST: &str = r#"
package = { name = "NAME", edition = "2024" }
dependencies = { serde = { version = "1", features = ["derive"] }, serde_json = "1" }
workspace = {}
"#;

/// A crate of the folder's modules, with a test that reads and writes every example.
fn crate_of(name: &str, generated: &Path) -> Crate {
    let user = Crate::new(name);
    user.write("Cargo.toml", MANIFEST.replace("NAME", name));
    user.write("src/lib.rs", "#![deny(warnings)]\npub mod api;\n");
    user.copy(&generated.join("rust"), "src/api");
    let compiled = Compiled::open(generated).unwrap();
    let mut cases = String::new();
    for service in compiled.services() {
        // Each row of the table names a struct, in the order of the groups.
        let module = read(&generated.join(format!("rust/{}.rs", service.name)));
        let structs = module.split("ToolInfo::of::<").skip(1).filter_map(|row| row.split_once('>'));
        let mut tools: Vec<_> = service.operations.iter().collect();
        tools.sort_by_key(|tool| &tool.group);
        assert_eq!(structs.clone().count(), tools.len());
        for ((name, _), tool) in structs.zip(tools) {
            let name = name.trim().trim_end_matches(',');
            let Some(example) = &tool.example else { continue };
            let example = serde_json::to_string(example).unwrap();
            writeln!(
                cases,
                "fault::<api::{}::{name}>({:?}, {example:?}),",
                service.name, tool.name
            )
            .unwrap();
        }
    }
    let test = include_str!("examples.rs.txt").replace("CRATE", name).replace("CASES", &cases);
    user.write("tests/examples.rs", test);
    user
}

#[test]
fn our_specs_and_awkward_ones_pass_clippy_and_keep_their_examples() {
    let project = Project::new();
    project.file("mcpgen.toml", "[services.awkward]\nrust = 'responses'");
    let inputs =
        ["specs", "tests/it/rust/awkward.yaml"].map(|path| repository(path).display().to_string());
    project.run(&["generate", &inputs[0], &inputs[1], "--emit", "json,rust"]).ok();
    let user = crate_of("own_modules", &project.path("generated"));
    user.cargo(&["clippy", "--", "-D", "warnings"]);
    user.cargo(&["doc", "--no-deps"]);
    let printed = user.cargo(&["test"]);
    let (_, doc_tests) = printed.rsplit_once("running ").unwrap();
    assert!(doc_tests.starts_with("0 tests"), "{printed}");
}

/// `benches/rust-modules.sh` runs this on real specs.
#[test]
#[ignore = "takes minutes for a large API"]
fn a_generated_folder_of_your_choice() {
    let folder = std::env::var("MCPGEN_GENERATED").expect("MCPGEN_GENERATED names the folder");
    let command =
        std::env::var("MCPGEN_CARGO").unwrap_or("test --test examples -- --nocapture".into());
    let printed =
        crate_of("real_modules", Path::new(&folder)).cargo(&command.split(' ').collect::<Vec<_>>());
    println!("{printed}");
}
