//! Serves a generated folder on stdio, with a header on each request and a guard before one tool.

use mcpgen::runtime::{CallError, Category, HeaderValue, Runtime};
use mcpgen::server::Server;
use mcpgen::{Compiled, Error};

#[tokio::main]
async fn main() -> Result<(), Error> {
    let runtime = Runtime::builder(Compiled::open("generated")?)
        .on_request(|request| {
            request.headers.insert("x-team", HeaderValue::from_static("billing"));
            Ok(())
        })
        .handler("shop_delete_customer", |runtime, call| async move {
            if call.arguments.get("customer_id").is_some_and(|id| id == "root") {
                return CallError::new(Category::User, "this customer stays").into();
            }
            runtime.call_api(call).await
        })
        .build()?;
    Server::new(runtime).serve_stdio().await?;
    Ok(())
}
