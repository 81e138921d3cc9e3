//! What the tests share: a spec compiled in memory, and the program run in a temporary folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use mcpgen::{Compiled, Compiler};
use serde_json::Value;

/// A spec that does not state its version is given that of 3.0.
pub(crate) fn spec(yaml: &str) -> String {
    let has_version =
        yaml.lines().any(|line| line.starts_with("openapi:") || line.starts_with("swagger:"));
    let head = if has_version { "" } else { "openapi: 3.0.3\ninfo: {title: Demo, version: '1'}\n" };
    format!("{head}{yaml}")
}

/// Compiles the service `demo`.
pub(crate) fn compile(yaml: &str) -> Compiled {
    Compiler::new().text("demo.yaml", spec(yaml)).compile().and_then(Compiled::ok).unwrap()
}

/// A path within this repository.
pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A temporary folder to run `mcpgen` in.
pub(crate) struct Project(tempfile::TempDir);

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Project {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A project whose `specs/demo.yaml` is this spec.
    pub(crate) fn with_spec(yaml: &str) -> Self {
        let project = Self::new();
        project.file("specs/demo.yaml", spec(yaml));
        project
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub(crate) fn file(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
        self
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|why| panic!("{path}: {why}"))
    }

    pub(crate) fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// The program, with this folder as its current folder and as its home.
    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcpgen"));
        command
            .current_dir(self.0.path())
            .env("HOME", self.path(".home"))
            .env_remove("XDG_CACHE_HOME");
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Run {
        let output = self.command().args(args).output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Run {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Run {
    /// Asserts that the run succeeded.
    #[track_caller]
    pub(crate) fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self
    }
}
