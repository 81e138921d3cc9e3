//! Which Rust types a schema gives. `round_trip` shows that they compile and lose nothing.

use std::fmt::Write;

use crate::support::{Project, repository};

/// The module of a spec, with each run of white space as one space.
fn module(project: &Project, name: &str) -> String {
    project.run(&["generate", "--emit", "rust"]).ok();
    let text = project.read(&format!("generated/rust/{name}.rs"));
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn awkward(config: &str) -> String {
    let project = Project::new();
    let spec = std::fs::read(repository("tests/it/rust/awkward.yaml")).unwrap();
    module(project.file("specs/awkward.yaml", spec).file("mcpgen.toml", config), "awkward")
}

#[track_caller]
fn assert_has(module: &str, wanted: &[&str]) {
    for code in wanted {
        assert!(module.contains(code), "no `{code}` in {module}");
    }
}

#[test]
fn any_name_becomes_an_identifier_and_keeps_its_key() {
    let wanted = [
        "pub r#type: String",
        r#"#[serde(rename = "self")] pub self_: i64"#,
        r#"#[serde(rename = "2fa", skip_serializing_if = "Option::is_none")] pub n2fa:"#,
        r#"#[serde(rename = "+1")] Plus1, #[serde(rename = "-1")] Minus1"#,
        r#"#[serde(rename = "a")] A, #[serde(rename = "A")] A2"#,
        "pub struct OptionArgs",
        "pub struct OptionModel",
        "pub upper: Option<Pet>",
        "pub lower: Option<PetModel>",
    ];
    assert_has(&awkward(""), &wanted);
}

#[test]
fn null_is_told_from_absent_only_where_the_api_does() {
    let wanted =
        ["pub unlisted: Nullable<String>", "pub extra: Option<String>", "pub crate_: Option<bool>"];
    assert_has(&awkward(""), &wanted);
}

#[test]
fn only_a_cycle_with_no_list_in_it_has_a_box() {
    let wanted = [
        "pub next: Option<Box<Node>>",
        "pub children: Option<Vec<Node>>",
        "pub node: Option<Node>",
    ];
    assert_has(&awkward(""), &wanted);
}

#[test]
fn a_discriminated_union_is_a_tagged_enum() {
    let wanted = [
        r#"#[serde(tag = "kind")] pub enum Animal { #[serde(rename = "cat")] Cat(CatFields), #[serde(rename = "dog")] Dog(Dog),"#,
        "#[serde(untagged)] Unlisted(Value)",
        "Default, Serialize, Deserialize)] pub struct Cat { pub kind: CatKind,",
    ];
    assert_has(&awkward(""), &wanted);
}

#[test]
fn a_union_of_scalars_is_named_after_them() {
    assert_has(&awkward(""), &["pub size: Nullable<IntegerOrString>"]);
}

#[test]
fn replies_have_types_only_on_request() {
    assert!(!awkward("").contains("ResultModel"));
    let wanted = [
        "type Reply = Option<ResultModel>;",
        "type Reply = ();",
        "type Reply = Vec<u8>;",
        "type Reply = String;",
    ];
    assert_has(&awkward("rust = 'responses'"), &wanted);
}

#[test]
fn an_id_has_one_type_in_arguments_and_replies() {
    let project = Project::new();
    let spec = repository("examples/library/specs/library.yaml");
    project.file("mcpgen.toml", format!("inputs = ['{}']\nrust = 'client'", spec.display()));
    let wanted = [
        "pub struct BookId(pub i64);",
        "pub book_id: BookId",
        "pub id: Option<BookId>",
        "pub async fn list_books( &self, arguments: ListBooks, ) -> Result<Vec<Book>, runtime::CallError>",
    ];
    assert_has(&module(&project, "library"), &wanted);
}

/// A spec whose body is `S0`, in which each schema has `width` properties that hold the next.
fn ladder(width: usize, depth: usize) -> Project {
    let mut spec = String::from(
        "paths: {/a: {post: {operationId: add, responses: {'204': {description: ok}}, requestBody: \
         {content: {application/json: {schema: {$ref: '#/components/schemas/S0'}}}}}}}\ncomponents:\n  schemas:\n",
    );
    for at in 0..depth {
        let next = |key| format!("p{key}: {{$ref: '#/components/schemas/S{}'}}", at + 1);
        let properties = (0..width).map(next).collect::<Vec<_>>().join(", ");
        writeln!(spec, "    S{at}: {{type: object, properties: {{{properties}}}}}").unwrap();
    }
    Project::with_spec(&format!("{spec}    S{depth}: {{type: string}}\n"))
}

#[test]
fn a_type_that_would_be_huge_is_boxed() {
    assert_has(
        &module(&ladder(10, 40), "demo"),
        &["pub p0: Option<S39>", "pub p0: Option<Box<S37>>"],
    );
}

#[test]
fn a_long_chain_costs_no_stack_and_is_split_from_its_module() {
    let project = ladder(1, 5000);
    assert_has(&module(&project, "demo"), &[r#"include!("demo/a.rs");"#]);
    assert!(project.read("generated/rust/demo/a.rs").contains("pub struct S4999 {"));
}
