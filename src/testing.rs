//! What unit tests share.

use crate::{Compiled, Compiler};

/// Compiles the service `demo`. A spec that does not start with its version is given that of 3.0.
pub(crate) fn compile(yaml: &str) -> Compiled {
    let has_version =
        yaml.lines().any(|line| line.starts_with("openapi:") || line.starts_with("swagger:"));
    let head = if has_version { "" } else { "openapi: 3.0.3\ninfo: {title: Demo, version: '1'}\n" };
    Compiler::new()
        .text("demo.yaml", format!("{head}{yaml}"))
        .compile()
        .and_then(Compiled::ok)
        .unwrap()
}
