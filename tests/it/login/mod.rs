//! `mcpgen login`, against an OAuth server on loopback. The tests play the browser.

mod api;
mod provider;
mod server;
mod spec;
mod stored;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Command, Stdio};

use url::Url;

use crate::support::{Project, Run};

type Fields = BTreeMap<String, String>;

fn fields(form: &str) -> Fields {
    url::form_urlencoded::parse(form.as_bytes()).into_owned().collect()
}

/// A `login` that waits for its browser.
struct Waiting {
    process: Child,
    log: BufReader<ChildStderr>,
    /// The query of the page that it has sent the user to.
    asked: Fields,
}

impl Waiting {
    fn start(command: &mut Command) -> Self {
        let command = command.arg("--no-browser").stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let (mut log, mut said) = (BufReader::new(process.stderr.take().unwrap()), String::new());
        while !said.lines().last().is_some_and(|line| line.starts_with("http")) {
            assert!(log.read_line(&mut said).unwrap() > 0, "{said}");
        }
        let page = Url::parse(said.lines().last().unwrap()).unwrap();
        Self { process, log, asked: fields(page.query().unwrap()) }
    }

    /// Comes back with this query, and gives the answer.
    fn visit(&self, query: &str) -> String {
        let back = Url::parse(&self.asked["redirect_uri"]).unwrap();
        let mut stream = TcpStream::connect(("127.0.0.1", back.port().unwrap())).unwrap();
        let path = back.path();
        write!(stream, "GET {path}?{query} HTTP/1.1\r\nhost: x\r\nconnection: close\r\n\r\n")
            .unwrap();
        std::io::read_to_string(stream).unwrap()
    }

    /// Comes back with this query and the right `state`.
    fn answer(mut self, query: &str) -> Run {
        self.visit(&format!("{query}&state={}", self.asked["state"]));
        let mut stderr = String::new();
        self.log.read_to_string(&mut stderr).unwrap();
        let stdout = std::io::read_to_string(self.process.stdout.take().unwrap()).unwrap();
        Run { code: self.process.wait().unwrap().code().unwrap(), stdout, stderr }
    }

    /// The provider takes a code only with the verifier of the challenge in it.
    fn consent(self) -> Run {
        let code = format!("code={}", self.asked["code_challenge"]);
        self.answer(&code)
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn login(project: &Project, words: &[&str]) -> Waiting {
    Waiting::start(project.command().arg("login").args(words))
}
