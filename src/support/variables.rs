//! `${NAME}` and `${NAME:-default}` in the text of a setting.

/// The variables that a text names.
pub(crate) fn names(text: &str) -> impl Iterator<Item = &str> {
    with_defaults(text).map(|(name, _)| name)
}

/// The same, each with its default.
pub(crate) fn with_defaults(mut text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    std::iter::from_fn(move || {
        let (_, name, default, after) = split(text)?;
        text = after;
        Some((name, default))
    })
}

/// The text around the variables.
pub(crate) fn between(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let parts = split(text);
        rest = parts.map(|(.., after)| after);
        Some(parts.map_or(text, |(before, ..)| before))
    })
}

/// Replaces each variable with what `value_of` makes of its name and its default.
pub(crate) fn expand<E>(
    mut text: &str,
    mut value_of: impl FnMut(&str, Option<&str>) -> Result<String, E>,
) -> Result<String, E> {
    let mut expanded = String::new();
    while let Some((before, name, default, after)) = split(text) {
        expanded += before;
        expanded += &value_of(name, default)?;
        text = after;
    }
    Ok(expanded + text)
}

/// What is before the first variable, its name and default, and what is after it.
fn split(text: &str) -> Option<(&str, &str, Option<&str>, &str)> {
    let (before, rest) = text.split_once("${")?;
    let (inner, after) = rest.split_once('}')?;
    let (name, default) = inner.split_once(":-").unzip();
    Some((before, name.unwrap_or(inner), default, after))
}

/// A variable's value. MCP clients pass one that is unset as nothing, or as `${NAME}` itself.
pub(crate) fn set_value(text: &str) -> Option<String> {
    let value = text.trim();
    let is_placeholder = value.starts_with("${") && value.ends_with('}');
    (!value.is_empty() && !is_placeholder).then(|| value.to_owned())
}
