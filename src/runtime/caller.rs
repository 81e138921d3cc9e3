//! Who is calling, where callers sign in.

#![allow(dead_code)]

use super::Arguments;

/// Someone whose token the server has checked.
#[derive(PartialEq)]
pub(crate) struct Caller {
    /// The token's `sub`.
    pub(crate) id: String,
    pub(crate) claims: Arguments,
    /// The token itself. It goes back to the issuer in an exchange, and never to an API.
    pub(crate) token: String,
}
