//! A JSON definition per tool, and each service's full schemas.

use super::{Emitter, Files, pretty};
use crate::model::ir::Service;
use crate::model::{Compiled, stored};
use crate::present::definitions::Definition;
use crate::support::json::json_len;

pub(crate) struct Json;

impl Emitter for Json {
    fn emit_service<'a>(
        &'a self,
        compiled: &'a Compiled,
        service: &'a Service,
        files: &mut Files<'a>,
    ) {
        files.add_with(stored::service_path(&service.name), || stored::write_service(service));
        for operation in &service.operations {
            let path = format!("tools/{}/{}.json", service.name, operation.name);
            files.add_with(path, move || {
                let definition = Definition::new(service, operation).fit();
                compiled.note_definition_size(operation, json_len(&definition));
                pretty(&definition.with_meta())
            });
        }
    }
}
