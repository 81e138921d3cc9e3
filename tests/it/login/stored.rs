//! A login after it is made: its file, its renewal and its end.

use std::process::Stdio;

use serde_json::Value;

use super::login;
use super::provider::Provider;
use crate::runtime::stub::{Stub, ok};
use crate::support::{Project, Run, tree};

/// A project that has logged in, with a token that lasts this many seconds.
fn logged_in(lifetime: u64) -> (Provider, Project) {
    let provider = Provider::start();
    let project = provider.project();
    provider.state().first_lifetime = Some(lifetime);
    login(&project, &["demo"]).consent().ok();
    (provider, project)
}

#[cfg(unix)]
#[test]
fn only_the_user_can_read_it_and_the_state_shows_no_token() {
    use std::os::unix::fs::PermissionsExt;

    let (_provider, project) = logged_in(3600);
    let folder = project.path(".home/.mcpgen/logins");
    for path in tree(&folder).keys().map(|name| folder.join(name)).chain([folder.clone()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
    let state = project.run(&["login", "specs", "--json"]).ok().stdout;
    let row = &serde_json::from_str::<Value>(&state).unwrap()["credentials"][0];
    assert!(row["source"] == "login" && row["expires_at"].is_u64() && !state.contains("access-"));
}

#[test]
fn it_goes_to_no_other_origin() {
    let ((_provider, project), other) = (logged_in(3600), Stub::new([ok("{}")]));
    project.run(&["call", "demo_me", "--base-url", &other.url]).ok();
    let own_server = format!("operationId: me, servers: [{{url: '{}'}}]", other.url);
    project.file(
        "specs/demo.yaml",
        project.read("specs/demo.yaml").replace("operationId: me", &own_server),
    );
    project.run(&["call", "demo_me"]).ok();
    assert_eq!(
        Vec::from_iter(other.seen().iter().map(|seen| seen.header("authorization"))),
        [None; 2]
    );
}

#[test]
fn a_later_spec_has_no_say_in_where_it_is_renewed() {
    let ((_provider, project), other) = (logged_in(0), Stub::new([ok("{}")]));
    let spec = project.read("specs/demo.yaml").replace("/token", &format!("'{}/token'", other.url));
    project.file("specs/demo.yaml", spec).run(&["call", "demo_me"]).ok();
    assert!(other.seen().is_empty());
}

#[test]
fn a_variable_or_a_header_wins() {
    let (provider, project) = logged_in(0);
    Run::of(project.command().args(["call", "demo_me"]).env("DEMO_USER", "given"));
    project.run(&["call", "demo_me", "--header", "Authorization: Bearer given"]);
    let sent = provider.stub.seen().split_off(1);
    assert_eq!(
        Vec::from_iter(sent.iter().map(|seen| seen.header("authorization"))),
        [Some("Bearer given"); 2]
    );
    let state = Run::of(project.command().arg("login").env("DEMO_USER", "given"));
    assert_eq!(state.stdout, "demo  variable  DEMO_USER\n");
}

#[test]
fn processes_share_one_renewal() {
    let (provider, project) = logged_in(0);
    for renewals in 1..=2 {
        std::thread::scope(|scope| {
            (0..6).for_each(|_| drop(scope.spawn(|| project.run(&["call", "demo_me"]).ok())));
        });
        assert_eq!(provider.forms("/token").len(), 1 + renewals);
        provider.state().access_ended = true;
    }
}

#[test]
fn a_process_that_is_killed_as_it_renews_leaves_the_login_whole() {
    let (provider, project) = logged_in(0);
    provider.state().hangs = true;
    let mut doomed =
        project.command().args(["call", "demo_me"]).stdout(Stdio::null()).spawn().unwrap();
    while provider.forms("/token").len() < 2 {
        assert!(doomed.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    doomed.kill().unwrap();
    doomed.wait().unwrap();
    provider.state().hangs = false;
    project.run(&["call", "demo_me"]).ok();
}

#[test]
fn an_expired_login_gives_a_command_that_works_from_any_folder() {
    let (provider, project) = logged_in(0);
    provider.state().refresh_ended = true;
    let errors = [(); 2].map(|()| project.run(&["call", "demo_me"]).stdout);
    assert_eq!(provider.forms("/token").len(), 2);
    let error = &serde_json::from_str::<Value>(&errors[1]).unwrap()["error"];
    assert!(
        error["category"] == "auth" && errors[0].contains("the login has expired"),
        "{errors:?}"
    );
    assert!(project.run(&["login"]).stdout.contains("has expired; run `mcpgen login demo"));

    let command = error["help"].as_str().unwrap().split('`').nth(1).unwrap();
    let mut again = project.command();
    again.current_dir(project.path(".home")).args(&shlex::split(command).unwrap()[1..]);
    super::Waiting::start(&mut again).consent().ok();
    project.run(&["call", "demo_me"]).ok();
}
