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

/// The start of a client for HTTPS, or for plain HTTP alone.
pub(crate) fn client(is_secure: bool) -> reqwest::ClientBuilder {
    choose_cryptography();
    let builder =
        reqwest::Client::builder().user_agent(concat!("mcpgen/", env!("CARGO_PKG_VERSION")));
    // The system's roots are slow to load, and small containers have none.
    if is_secure { builder } else { builder.tls_certs_only([]) }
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
