//! What generated Rust stands on, short of calls: the tools inside a program, and their types.

#[cfg(any(feature = "compiler", feature = "runtime"))]
mod reply;
mod support;

use std::fmt;

use rayon::prelude::*;

#[cfg(any(feature = "compiler", feature = "runtime"))]
pub(crate) use self::reply::ReplyKind;
pub use self::support::{Base64, Nullable, Tool, ToolInfo};
use crate::model::{Compiled, Error, stored};

/// Includes what `mcpgen::build` wrote: the static `API`, and with types a module per service.
#[macro_export]
macro_rules! include_api {
    () => {
        include!(concat!(env!("OUT_DIR"), "/mcpgen/rust/mod.rs"));
    };
}

/// The tools that a build put into the program. Generated code has one, called `API`.
///
/// They are kept as data, so that their number costs no compile time.
#[derive(Clone, Copy)]
pub struct Api {
    services: &'static [&'static str],
}

impl Api {
    /// Generated code names this where it has format 2, whose rules the first release would ignore.
    #[doc(hidden)]
    pub const READS_FORMAT_2: () = ();

    #[doc(hidden)]
    pub const fn new(services: &'static [&'static str]) -> Self {
        Self { services }
    }

    /// Reads the tools.
    pub fn compiled(&self) -> Result<Compiled, Error> {
        let services = self.services.par_iter().map(|text| stored::read_service(text));
        services.collect::<Result<_, _>>().map(Compiled::new)
    }
}

impl fmt::Debug for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Api").field("services", &self.services.len()).finish()
    }
}
