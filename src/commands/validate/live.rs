//! Whether mapped servers still have the tools that a folder says.

use super::Findings;
use crate::commands::diff::Diff;
use crate::commands::gateway::{self, RetryPolicy};
use crate::compile::Compiler;
use crate::compile::mcp::Server;
use crate::model::ir::Service;
use crate::model::{Compiled, Error, stored};

pub(super) fn check(stored: &Compiled, findings: &mut Findings) -> Result<(), Error> {
    let server = |service: &Service| {
        Some(Server { name: service.name.clone(), upstream: service.upstream.clone()? })
    };
    let servers: Vec<_> = stored.services().iter().filter_map(server).collect();
    if servers.is_empty() {
        return Err(Error::Usage(
            "--live needs a folder that `mcpgen map` wrote; for an API, use `mcpgen verify`".into(),
        ));
    }
    let live =
        Compiler::new().only(gateway::map(servers, |_| RetryPolicy::default())?).compile()?;
    findings.all.extend(live.diagnostics().iter().filter(|fault| fault.is_error()).cloned());
    for mut now in live.services {
        let Some(before) = stored.services().iter().find(|service| service.name == now.name) else {
            continue;
        };
        // The config that named the stored tools is not at hand, and names are ours anyway.
        for tool in &mut now.operations {
            if let Some(known) =
                before.operations.iter().find(|known| known.operation_id == tool.operation_id)
            {
                tool.name.clone_from(&known.name);
                tool.arguments.retain(|argument| {
                    known.pinned.iter().all(|pin| pin.argument.key != argument.key)
                });
            }
        }
        let path = stored::service_path(&now.name);
        for (line, is_breaking) in
            Diff::between(&Compiled::new(vec![before.clone()]), &Compiled::new(vec![now])).lines()
        {
            let report = if is_breaking { Findings::error } else { Findings::warning };
            report(findings, "server-changed", &path, line, "run `mcpgen map` again");
        }
    }
    Ok(())
}
