//! The README of a new crate.

use crate::Compiled;
use crate::emit::report;

pub(super) fn text(name: &str, compiled: &Compiled) -> String {
    let guide = include_str!("templates/README.md").replace("{{name}}", name);
    compiled.services().iter().fold(guide, |text, service| text + "\n" + &report::catalog(service))
}
