//! A JSON definition per tool, and each service's full schemas.

use super::{Emitter, Files, pretty};
use crate::ir::Service;
use crate::shape::is_literal_secret;
use crate::tool::{Definition, json_len};
use crate::{Compiled, stored};

pub(crate) struct Json;

impl Emitter for Json {
    fn emit_service<'a>(
        &'a self,
        compiled: &'a Compiled,
        service: &'a Service,
        files: &mut Files<'a>,
    ) {
        files.add_with(stored::service_path(&service.name), || storable(service));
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

/// A service as it is stored, which is without any secret that the config spells out.
pub(crate) fn storable(service: &Service) -> String {
    if !service.headers.iter().any(|(name, value)| is_literal_secret(name, value)) {
        return stored::write_service(service);
    }
    let mut service = service.clone();
    service.headers.retain(|name, value| !is_literal_secret(name, value));
    stored::write_service(&service)
}
