//! Tools that live inside a program.

use std::fmt;

use rayon::prelude::*;

#[cfg(feature = "runtime")]
use crate::runtime::{Builder, Runtime};
use crate::{Compiled, Error, stored};

/// The tools that a build put into the program. Generated code has one, called `API`.
///
/// They are kept as data, so that their number costs no compile time.
#[derive(Clone, Copy)]
pub struct Api {
    services: &'static [&'static str],
}

impl Api {
    #[doc(hidden)]
    pub const fn new(services: &'static [&'static str]) -> Self {
        Self { services }
    }

    /// Reads the tools.
    pub fn compiled(&self) -> Result<Compiled, Error> {
        let services = self.services.par_iter().map(|text| stored::read_service(text));
        services.collect::<Result<_, _>>().map(Compiled::new)
    }

    /// Starts to set up a runtime for the tools.
    #[cfg(feature = "runtime")]
    pub fn runtime(&self) -> Result<Builder, Error> {
        self.compiled().map(Runtime::builder)
    }
}

impl fmt::Debug for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Api").field("services", &self.services.len()).finish()
    }
}
