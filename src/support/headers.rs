//! The headers that no argument may set.

/// The first three are the call's own, by OpenAPI. The rest say where a request goes and where it
/// ends, or are about one connection (RFC 9110, 7.6.1). Some specs list them as parameters.
const RESERVED: [&str; 11] = [
    "accept",
    "authorization",
    "content-type",
    "connection",
    "content-length",
    "host",
    "keep-alive",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];

pub(crate) fn is_reserved(name: &str) -> bool {
    RESERVED.iter().any(|reserved| name.eq_ignore_ascii_case(reserved))
}
