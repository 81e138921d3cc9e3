//! Uses the types that `mcpgen generate specs` wrote, and tests that they are fresh.

#[path = "../generated/rust/mod.rs"]
mod api;

use api::shop::CreateCustomer;
use api::support::Nullable;

fn main() -> serde_json::Result<()> {
    let mut customer = CreateCustomer::new("Ada", "ada@example.com");
    customer.phone = Nullable::Null;
    println!("{}", serde_json::to_string(&customer)?);
    Ok(())
}

#[test]
fn the_tools_are_fresh() {
    mcpgen::assert_fresh("specs", "generated");
}
