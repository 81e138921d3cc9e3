//! How `generate` scales, as ratios taken in one run, each beside its floor.
//!
//! `cargo bench --bench scale -- [SPEC_OR_FOLDER…]` measures made-up specs of growing size,
//! reruns, and then each input that is named, such as GitHub's GraphQL schema. The floor is the time only to scan the input's JSON and to
//! write the same files, on one core.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Map, Value, json};
use tempfile::TempDir;
use wait4::Wait4;
use walkdir::WalkDir;

/// Each figure is the median of this many runs, or of one where a run is long.
const RUNS: usize = 5;
const LONG_RUN_SECONDS: f64 = 5.0;

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    megabytes: f64,
}

fn main() {
    let scratch = TempDir::new().unwrap();
    let small = made_up(scratch.path(), 1, 100);
    let base = cold(&small, None);
    println!("{:<28}{:>9}{:>9}{:>9}  note", "input", "seconds", "floor", "MB");
    report("500 operations", &small, base, "");
    for (name, specs, resources) in [("10x the operations", 1, 1000), ("10x the specs", 10, 100)] {
        let input = made_up(scratch.path(), specs, resources);
        let cost = cold(&input, None);
        report(name, &input, cost, &format!("{:.1}x the time", cost.seconds / base.seconds));
    }
    let (small, large) =
        (made_up_schema(scratch.path(), 100), made_up_schema(scratch.path(), 1000));
    let (base, cost) = (cold(&small, None), cold(&large, None));
    report("GraphQL, 200 types", &small, base, "");
    report("10x the types", &large, cost, &format!("{:.1}x the time", cost.seconds / base.seconds));
    again(&made_up(scratch.path(), 20, 50));
    for input in
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).map(PathBuf::from)
    {
        let (two, one) = (cold(&input, Some(2)), cold(&input, Some(1)));
        let name = input.file_name().unwrap_or_default().to_string_lossy();
        report(&name, &input, two, &format!("two cores are {:.2}x one", one.seconds / two.seconds));
    }
}

/// Generates into the same folder again, with no spec changed and then with one.
fn again(input: &Path) {
    let (first, scratch) = (cold(input, None), TempDir::new().unwrap());
    report("20 specs", input, first, "");
    let (output, edited) = (scratch.path().join("output"), files(input).next().unwrap());
    generate(input, &output, None);
    for (name, addition) in [("  again, none changed", ""), ("  again, one changed", "A")] {
        let run = |_| {
            let text = fs::read_to_string(&edited).unwrap();
            let title = r#""title":""#;
            fs::write(&edited, text.replacen(title, &format!("{title}{addition}"), 1)).unwrap();
            generate(input, &output, None)
        };
        let Cost { seconds, megabytes } = median((0..RUNS).map(run).collect());
        let ratio = first.seconds / seconds;
        println!("{name:<28}{seconds:>9.3}{:>9}{megabytes:>9.0}  {ratio:.1}x as fast", "");
    }
}

fn report(name: &str, input: &Path, cost: Cost, note: &str) {
    println!("{name:<28}{:>9.3}{:>9.3}{:>9.0}  {note}", cost.seconds, floor(input), cost.megabytes);
}

/// Generates into an empty folder.
fn cold(input: &Path, threads: Option<usize>) -> Cost {
    // The folders go only at the end: ext4 is slow to create files just after it deleted some.
    let scratch = TempDir::new().unwrap();
    let mut costs: Vec<Cost> = Vec::new();
    while costs.len() < RUNS && costs.iter().all(|cost| cost.seconds < LONG_RUN_SECONDS) {
        costs.push(generate(input, &scratch.path().join(costs.len().to_string()), threads));
    }
    median(costs)
}

fn median(mut costs: Vec<Cost>) -> Cost {
    costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    costs[costs.len() / 2]
}

fn generate(input: &Path, output: &Path, threads: Option<usize>) -> Cost {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcpgen"));
    command
        .arg("generate")
        .arg(input)
        .arg("-o")
        .arg(output)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command.env("XDG_CACHE_HOME", output.with_extension("cache"));
    command.envs(threads.map(|count| ("RAYON_NUM_THREADS", count.to_string())));
    let start = Instant::now();
    let used = command.spawn().and_then(Wait4::wait4).unwrap();
    assert!(used.status.success(), "mcpgen failed on {}", input.display());
    Cost { seconds: start.elapsed().as_secs_f64(), megabytes: used.rusage.maxrss as f64 / 1e6 }
}

fn floor(input: &Path) -> f64 {
    let scratch = TempDir::new().unwrap();
    let (output, copy) = (scratch.path().join("output"), scratch.path().join("copy"));
    generate(input, &output, None);
    let start = Instant::now();
    for spec in files(input) {
        let _ = serde_json::from_slice::<serde::de::IgnoredAny>(&fs::read(spec).unwrap());
    }
    let mut seconds = start.elapsed().as_secs_f64();
    for file in files(&output) {
        let (bytes, target) =
            (fs::read(&file).unwrap(), copy.join(file.strip_prefix(&output).unwrap()));
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        let start = Instant::now();
        fs::write(target, bytes).unwrap();
        seconds += start.elapsed().as_secs_f64();
    }
    seconds
}

fn files(root: &Path) -> impl Iterator<Item = PathBuf> {
    WalkDir::new(root)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
}

/// A folder of specs with five operations on each resource. Resources refer to earlier ones.
fn made_up(scratch: &Path, specs: usize, resources: usize) -> PathBuf {
    let folder = scratch.join(format!("{specs}-{resources}"));
    fs::create_dir(&folder).unwrap();
    let (mut paths, mut schemas) = (Map::new(), Map::new());
    for number in 0..resources {
        let (noun, earlier) = (word(number), word(number / 2));
        let field = |field: usize| {
            (
                word(field),
                json!({"type": "string", "description": format!("Field {field} of a {noun}.")}),
            )
        };
        let mut properties: Map<String, Value> = (0..12).map(field).collect();
        properties.insert(format!("{earlier}_id"), json!({"type": "integer"}));
        schemas.insert(noun.clone(), json!({"type": "object", "properties": properties}));
        let content = json!({"description": "It.", "content": {"application/json": {"schema": {"$ref": format!("#/components/schemas/{noun}")}}}});
        let reads = |verb: &str| json!({"operationId": format!("{verb}_{noun}"), "summary": format!("{verb} a {noun}"), "responses": {"200": content}});
        let writes = |verb: &str| json!({"operationId": format!("{verb}_{noun}"), "requestBody": content, "responses": {"200": content}});
        let id = json!([{"name": format!("{noun}_id"), "in": "path", "required": true, "schema": {"type": "integer"}}]);
        paths.insert(format!("/{noun}s"), json!({"get": reads("list"), "post": writes("create")}));
        paths.insert(format!("/{noun}s/{{{noun}_id}}"), json!({"parameters": id, "get": reads("get"), "put": writes("replace"), "delete": reads("delete")}));
    }
    let spec = json!({"openapi": "3.0.3", "info": {"title": "Made up", "version": "1"}, "paths": paths, "components": {"schemas": schemas}});
    (0..specs).for_each(|number| {
        fs::write(folder.join(format!("{}.json", word(number))), spec.to_string()).unwrap()
    });
    folder
}

/// A GraphQL schema with a type, an input, a query and a mutation for each resource.
fn made_up_schema(scratch: &Path, resources: usize) -> PathBuf {
    let fields: String = (0..12).map(|field| format!("{}: String ", word(field))).collect();
    let resource = |number| {
        let (noun, earlier) = (word(number), word(number / 2));
        format!(
            "type T{noun} {{ id: ID! {fields} owner: T{earlier} }}\n\
             input New{noun} {{ {fields} ownerId: ID }}\n\
             extend type Query {{ {noun}(id: ID!): T{noun} }}\n\
             extend type Mutation {{ create_{noun}(input: New{noun}!): T{noun} }}\n"
        )
    };
    let file = scratch.join(format!("{resources}.graphql"));
    fs::write(&file, (0..resources).map(resource).collect::<String>()).unwrap();
    file
}

/// A pronounceable word of its own for each number below 10,000.
fn word(number: usize) -> String {
    const SYLLABLES: [&str; 10] = ["ba", "do", "fi", "gu", "ke", "lo", "ma", "ni", "po", "tu"];
    [1000, 100, 10, 1].map(|unit| SYLLABLES[number / unit % 10]).concat()
}
