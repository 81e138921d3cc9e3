//! What every HTTP client in the crate needs.

use std::error::Error;
use std::io;

/// Must come before a client is built.
pub(crate) fn choose_cryptography() {
    // This fails only if the program has chosen a provider already, and then that one is used.
    #[expect(
        deprecated,
        reason = "`ring` has no post-quantum algorithms, but builds with no CMake"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// The innermost error, which says the most.
pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    causes(error).last().map(ToString::to_string).unwrap_or_default()
}

pub(crate) fn causes<'a>(
    error: &'a (dyn Error + 'static),
) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    // The `source` of an I/O error skips the error that it wraps.
    std::iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
        None => error.source(),
    })
}
