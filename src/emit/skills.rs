//! `skills/`: the pages of each service, and their index.

use super::{Emitter, Files};
use crate::model::Compiled;
use crate::model::ir::Service;
use crate::present::skills;

pub(crate) struct Skills;

impl Emitter for Skills {
    fn emit<'a>(&'a self, compiled: &'a Compiled, files: &mut Files<'a>) {
        for (name, text) in skills::index(compiled.services()) {
            files.add(format!("skills/{name}"), text);
        }
    }

    fn emit_service<'a>(
        &'a self,
        compiled: &'a Compiled,
        service: &'a Service,
        files: &mut Files<'a>,
    ) {
        for (path, page) in skills::pages(compiled, service, None) {
            files.add_with(format!("skills/{path}"), page);
        }
    }
}
