//! Calls and handlers with the types of generated Rust.

mod client;
mod handlers;

pub use self::client::{Client, Pages};
pub use self::handlers::Context;
use super::{Builder, Runtime};
use crate::model::Error;
use crate::model::typed::Api;

impl Api {
    /// Starts to set up a runtime for the tools.
    pub fn runtime(&self) -> Result<Builder, Error> {
        self.compiled().map(Runtime::builder)
    }
}
