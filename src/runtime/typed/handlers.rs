//! A user's own code behind a tool, with typed arguments.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Client;
use crate::model::typed::Tool;
use crate::runtime::{Arguments, Builder, Call, CallError, CustomTool, Runtime, ToolResult};

/// What a handler has beside its arguments.
#[derive(Clone, Debug)]
pub struct Context {
    client: Client,
    /// The arguments that no struct has, such as `_select`.
    controls: Arguments,
}

impl Context {
    /// Does what the tool does with no handler, with the `_select` and `_max_pages` of the call.
    pub async fn forward<T: Tool>(&self, arguments: T) -> Result<ToolResult, CallError> {
        let mut call = self.client.call_of(arguments)?;
        call.arguments.extend(self.controls.clone());
        Ok(self.client.runtime.call_api(call).await)
    }

    /// Calls any tool on behalf of the same caller, past its handler.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Checks a call of a spec's tool as any other is checked, and reads its arguments.
    fn split<A: DeserializeOwned>(
        runtime: Runtime,
        mut call: Call,
    ) -> Result<(A, Self), CallError> {
        let mut controls = Arguments::new();
        if let Some((_, operation)) = runtime.tool(&call.tool) {
            let checked = runtime.checked_arguments(&call)?;
            controls = std::mem::replace(&mut call.arguments, checked);
            controls.retain(|key, _| operation.argument(key).is_none());
        }
        let arguments =
            serde_path_to_error::deserialize(Value::Object(std::mem::take(&mut call.arguments)));
        let arguments =
            arguments.map_err(|why| CallError::user(format!("wrong arguments: {why}")))?;
        Ok((arguments, Self { client: Client { runtime, caller: call }, controls }))
    }
}

impl Builder {
    /// Answers the tool whose arguments are `T`. To wrap the tool, end with [`Context::forward`].
    pub fn typed_handler<T: Tool, F>(
        self,
        handler: impl Fn(T, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<ToolResult, CallError>> + Send + 'static,
    {
        self.handler(T::NAME, move |runtime, call| finish(start(&handler, runtime, call)))
    }

    /// Adds a tool of your own. Arguments that do not fit `A` are refused.
    pub fn typed_tool<A: DeserializeOwned, F>(
        self,
        tool: CustomTool,
        handler: impl Fn(A, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<ToolResult, CallError>> + Send + 'static,
    {
        self.tool(tool, move |runtime, call| finish(start(&handler, runtime, call)))
    }
}

fn start<A: DeserializeOwned, F>(
    handler: &impl Fn(A, Context) -> F,
    runtime: Runtime,
    call: Call,
) -> Result<F, CallError> {
    Context::split(runtime, call).map(|(arguments, context)| handler(arguments, context))
}

async fn finish(
    started: Result<impl Future<Output = Result<ToolResult, CallError>>, CallError>,
) -> ToolResult {
    async { started?.await }.await.unwrap_or_else(ToolResult::from)
}
