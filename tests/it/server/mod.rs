//! `mcpgen serve`, as a client and an operator see it.

mod code;
mod confirm;
#[cfg(unix)]
mod gateway;
mod http;
mod limits;
mod long_calls;
pub(crate) mod modes;
mod stdio;
mod team;
#[cfg(unix)]
mod upstreams;

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::runtime::operation;
use crate::runtime::stub::Stub;
use crate::support::Project;

/// A server process, which ends with the test.
struct Served {
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
    log: Lines<BufReader<ChildStderr>>,
}

fn project() -> Project {
    Project::with_spec(&operation("POST /a", ""))
}

fn command(project: &Project, api: &Stub, flags: &[&str]) -> Command {
    let mut command = project.command();
    command.args(["serve", "--mode", "tools", "--base-url", &api.url]).args(flags);
    command
}

fn request(id: u32, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

fn call(id: u32) -> Value {
    request(id, "tools/call", json!({"name": "demo_op"}))
}

impl Served {
    fn start(command: &mut Command) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = piped.spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap()).lines();
        let log = BufReader::new(process.stderr.take().unwrap()).lines();
        Self { process, output, log }
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn receive(&mut self) -> Value {
        serde_json::from_str(&self.output.next().unwrap().unwrap()).unwrap()
    }

    fn ask(&mut self, message: &Value) -> Value {
        self.send(message);
        self.receive()
    }

    /// The next line of the log whose message starts so. Every line must be JSON.
    fn logged(&mut self, start: &str) -> Value {
        let mut lines =
            self.log.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        lines.find(|line| line["message"].as_str().unwrap().starts_with(start)).unwrap()
    }

    #[cfg(unix)]
    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    #[cfg(unix)]
    fn terminate(&mut self) {
        self.signal("TERM");
        self.logged("stopping");
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
