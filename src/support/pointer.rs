//! The steps of a JSON pointer (RFC 6901).

use std::borrow::Cow;

pub(crate) fn escape(step: &str) -> Cow<'_, str> {
    if step.bytes().any(|byte| matches!(byte, b'~' | b'/')) {
        step.replace('~', "~0").replace('/', "~1").into()
    } else {
        step.into()
    }
}

pub(crate) fn unescape(step: &str) -> Cow<'_, str> {
    if step.contains('~') { step.replace("~1", "/").replace("~0", "~").into() } else { step.into() }
}

/// The unescaped steps of `/a/b`.
pub(crate) fn steps(pointer: &str) -> impl Iterator<Item = Cow<'_, str>> {
    pointer.split('/').skip(1).map(unescape)
}
