//! `mcpgen verify`: against the mock, and against an API with planted faults.

mod zoo;

use serde_json::{Value, json};

use self::zoo::{Fault, Zoo, first_things};
use crate::mock::{Mock, ZOO};
use crate::support::{Project, Run, repository};

fn run(zoo: &Zoo, flags: &[&str]) -> Run {
    Project::with_spec(ZOO).run(&[&["verify", "--base-url", &zoo.url], flags].concat())
}

/// Each finding as its tool, step, kind and pointer.
fn findings(zoo: &Zoo, flags: &[&str]) -> Vec<String> {
    let run = run(zoo, &[flags, &["--json"]].concat());
    let report: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    let mut all = Vec::new();
    for check in report["checks"].as_array().unwrap() {
        for finding in check["findings"].as_array().unwrap() {
            let words = [&check["tool"], &check["step"], &finding["kind"], &finding["pointer"]];
            all.push(words.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "));
        }
    }
    assert_eq!(run.code, i32::from(!all.is_empty()), "{}", run.stdout);
    all
}

#[test]
fn it_finds_nothing_against_the_mock() {
    let own = ["specs/shop.yaml", "specs/helpdesk.json"]
        .map(|path| std::fs::read_to_string(repository(path)).unwrap());
    for spec in [
        ZOO.to_owned(),
        own[0].clone(),
        serde_yaml::to_string(&serde_json::from_str::<Value>(&own[1]).unwrap()).unwrap(),
    ] {
        let mock = Mock::start(&spec, &[]);
        let run =
            mock.project.run(&["verify", "--base-url", &mock.url, "--anonymous", "--write"]).ok();
        assert!(
            run.stdout.contains("(delete)") && run.stdout.contains("0 failed, 0 refused"),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn without_the_flag_nothing_is_written() {
    let zoo = Zoo::start(Fault::None);
    assert!(run(&zoo, &[]).ok().stdout.ends_with("3 passed, 0 failed, 0 refused, 0 skipped\n"));
    assert_eq!(zoo.world().writes, [""; 0]);
}

#[test]
fn writes_go_in_the_graphs_order_and_leave_the_api_as_it_was() {
    let zoo = Zoo::start(Fault::None);
    run(&zoo, &["--write"]).ok();
    let world = zoo.world();
    let order = [
        "POST /pens",
        "PATCH /pens/4",
        "POST /pens/4/animals",
        "DELETE /pens/4/animals/5",
        "DELETE /pens/4",
    ];
    assert_eq!(world.writes, order);
    assert_eq!(world.things, first_things());
    assert!(world.bodies.contains(r#""photo":"https://mcpgen.invalid/""#), "{}", world.bodies);
}

#[test]
fn each_planted_fault_of_a_read_is_found() {
    let bad_fields = [
        "demo_list_pens read schema /0/climate",
        "demo_list_animals read schema /data/0/id",
        "demo_list_animals read schema /data/60",
    ];
    for (fault, expected) in [
        (Fault::BadFields, &bad_fields[..]),
        (Fault::Html, &["demo_get_pen read media-type"]),
        (Fault::BrokenJson, &["demo_get_pen read schema"]),
        (Fault::ServerError, &["demo_get_pen read status"]),
        (Fault::ListedButMissing, &["demo_get_pen read state"]),
    ] {
        assert_eq!(findings(&Zoo::start(fault), &[]), expected, "{fault:?}");
    }
}

#[test]
fn each_planted_fault_of_a_write_is_found_and_what_was_made_is_removed() {
    for (fault, first) in [
        (Fault::WrongStatus, "demo_create_pen create status"),
        (Fault::LostUpdate, "demo_get_pen read-updated state /description"),
        (Fault::ServerError, "demo_get_pen read-created status"),
        (Fault::CreateFailsLate, "demo_create_pen create status"),
        (Fault::CreateGivesOld, "demo_create_pen create state"),
    ] {
        let zoo = Zoo::start(fault);
        assert_eq!(findings(&zoo, &["--write"])[0], first, "{fault:?}");
        assert_eq!(zoo.world().things, first_things(), "{fault:?}");
    }
    assert_eq!(
        findings(&Zoo::start(Fault::DeleteKeeps), &["--write"]),
        ["demo_get_pen read-deleted left-behind"]
    );
}

#[test]
fn an_id_that_leads_to_another_thing_is_left_alone() {
    let zoo = Zoo::start(Fault::CreateGivesWrongId);
    let found = findings(&zoo, &["--write", "--exclude", "id:listPens"]);
    assert_eq!(found, ["demo_get_pen read-created left-behind"]);
    assert_eq!(zoo.world().writes, ["POST /pens"]);
}

#[test]
fn it_writes_under_a_parent_that_it_did_not_make_only_when_told_to() {
    let zoo = Zoo::start(Fault::None);
    let text = run(&zoo, &["--write", "--exclude", "id:deletePen"]).ok().stdout;
    assert!(
        text.contains("no tool deletes what it makes") && text.contains("--arg pen_id=VALUE"),
        "{text}"
    );
    assert_eq!(zoo.world().writes, [""; 0]);

    run(&zoo, &["--write", "--arg", "pen_id=2", "--arg", "animal_id=3"]).ok();
    let order = [
        "POST /pens",
        "PATCH /pens/4",
        "POST /pens/2/animals",
        "DELETE /pens/2/animals/5",
        "DELETE /pens/4",
    ];
    assert_eq!(zoo.world().writes, order);
}

#[cfg(unix)]
#[test]
fn a_signal_stops_it_after_it_has_cleaned_up() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let (zoo, project) = (Zoo::start(Fault::UpdateHangs), Project::with_spec(ZOO));
    let mut command = project.command();
    command.args(["verify", "--write", "--base-url", &zoo.url]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    while zoo.world().writes.len() < 2 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap();
    let note = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    zoo.world().fault = Fault::None;

    assert!(note.starts_with("Stopping"), "{note}");
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(zoo.world().writes, ["POST /pens", "PATCH /pens/4", "DELETE /pens/4"]);
}

#[test]
fn two_environments_are_compared_field_by_field() {
    let (here, there) = (Zoo::start(Fault::None), Zoo::start(Fault::None));
    there.world().things.insert("/pens/2".into(), json!({"id": 2, "name": "Desert"}));
    let text = run(&here, &["--against", &there.url]).stdout;
    assert!(text.contains(r#"differs: /1/name: is "Dune" here and "Desert" there"#), "{text}");
    assert!(text.contains(r#"differs: /1/climate: is "dry" here and absent there"#), "{text}");
    run(&here, &["--against", &there.url, "--ignore", "name", "--ignore", "/*/climate"]).ok();
}

#[test]
fn load_counts_errors_and_takes_only_a_read() {
    let mock = Mock::start(ZOO, &["--fail-rate", "0.25"]);
    let load = |tool| {
        mock.project.run(&[
            "verify",
            "--base-url",
            &mock.url,
            "--json",
            "--requests",
            "40",
            "--load",
            tool,
        ])
    };
    let report: Value = serde_json::from_str(&load("demo_get_pen").stdout).unwrap();
    assert_eq!(
        (&report["error_rate"], &report["statuses"]),
        (&json!(0.25), &json!({"200": 30, "503": 10}))
    );
    assert!(
        report["latency"]["p50"].as_f64().unwrap() <= report["latency"]["p99"].as_f64().unwrap()
    );
    assert_eq!(load("demo_delete_pen").code, 2);
}

#[test]
fn junit_has_a_case_for_each_call_and_keeps_text_as_text() {
    let zoo = Zoo::start(Fault::None);
    zoo.world()
        .things
        .insert("/pens/2".into(), json!({"id": 2, "name": "Dune", "climate": "<a>&"}));
    let xml = run(&zoo, &["--format", "junit"]).stdout;
    assert!(xml.contains(r#"tests="3" failures="1" skipped="0""#), "{xml}");
    assert!(xml.contains("&lt;a&gt;&amp;") && !xml.contains("<a>"), "{xml}");
}

#[test]
fn it_needs_a_base_url_and_known_arguments() {
    let unaimed = Project::with_spec(ZOO).run(&["verify"]);
    assert!(unaimed.code == 2 && unaimed.stderr.contains("--base-url"), "{unaimed:?}");
    let slip = run(&Zoo::start(Fault::None), &["--arg", "penid=1"]);
    assert!(slip.code == 2 && slip.stderr.contains("did you mean `pen_id`?"), "{slip:?}");
}
