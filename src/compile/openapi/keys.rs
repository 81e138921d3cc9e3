//! Gives each argument a key that clients accept and that no other argument has.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use crate::model::ir::{Argument, Place};
use crate::model::limits::{CONTROL_KEYS, MAX_KEY_LENGTH, is_accepted_key, is_key_character};
use crate::support::text::short_hash;

pub(super) fn is_usable(name: &str) -> bool {
    is_accepted_key(name) && !CONTROL_KEYS.contains(&name)
}

/// The name itself, or the nearest to it that clients accept: `filter[id]` gives `filter_id`.
pub(super) fn usable(name: &str) -> Cow<'_, str> {
    const OPERATORS: [(&str, &str); 5] =
        [("<=", " lte"), (">=", " gte"), ("<", " lt"), (">", " gt"), ("!", " not")];
    if is_accepted_key(name) {
        return name.into();
    }
    let operator = OPERATORS.iter().find_map(|(sign, word)| {
        Some([name.strip_suffix(sign).filter(|rest| !rest.contains('<'))?, word].concat())
    });
    let name = operator.as_deref().unwrap_or(name);
    let spelt = if name.contains(|c: char| c.is_ascii_alphanumeric()) {
        name.into()
    } else {
        deunicode::deunicode(name)
    };
    let words: Vec<_> =
        spelt.split(|c| !is_key_character(c)).filter(|word| !word.is_empty()).collect();
    match words.join("_") {
        key if key.is_empty() => "parameter".into(),
        key if key.len() > MAX_KEY_LENGTH => with_suffix(&key, &short_hash(name)).into(),
        key => key.into(),
    }
}

/// A key that an argument has already is a better one than its name gives, as `id` for `{id:int}`.
/// It is taken only if it is free, so that no key of an earlier release changes its meaning.
pub(in crate::compile) fn assign(arguments: &mut [Argument]) {
    let keys = arguments.iter_mut().map(|argument| std::mem::take(&mut argument.key));
    let better: Vec<_> = keys.enumerate().filter(|(_, key)| is_usable(key)).collect();
    assign_by_name(arguments);
    for (at, key) in better {
        if arguments.iter().all(|argument| argument.key != key) {
            arguments[at].alias = Some(std::mem::replace(&mut arguments[at].key, key).into());
        }
    }
}

fn assign_by_name(arguments: &mut [Argument]) {
    let wished: Vec<String> =
        arguments.iter().map(|argument| usable(&argument.name).into_owned()).collect();
    let mut rivals = HashMap::<&str, Vec<usize>>::default();
    for (index, key) in wished.iter().enumerate() {
        rivals.entry(key).or_default().push(index);
    }
    let keeps = |index: &usize| {
        let key = wished[*index].as_str();
        is_usable(key) && keeper(&rivals[key], arguments, key) == Some(*index)
    };
    let (kept, renamed): (Vec<usize>, Vec<usize>) = (0..arguments.len()).partition(keeps);
    let mut taken: HashSet<String> = kept.iter().map(|index| wished[*index].clone()).collect();
    for index in kept {
        arguments[index].key.clone_from(&wished[index]);
    }
    for index in renamed {
        let argument = &mut arguments[index];
        let placed = with_suffix(&wished[index], argument.place.name());
        let hashed = || {
            with_suffix(
                &wished[index],
                &short_hash(&format!("{} {}", argument.place.name(), argument.name)),
            )
        };
        argument.key = if taken.insert(placed.clone()) { placed } else { hashed() };
    }
}

/// Which of the arguments that wish for one key keeps it, if any does.
fn keeper(rivals: &[usize], arguments: &[Argument], key: &str) -> Option<usize> {
    let at = |place: Place| rivals.iter().copied().find(|index| arguments[*index].place == place);
    let share_a_place =
        rivals.iter().all(|index| arguments[*index].place == arguments[rivals[0]].place);
    let unrenamed = rivals.iter().copied().find(|index| arguments[*index].name == key);
    at(Place::Body).or(at(Place::Path)).or(share_a_place.then(|| unrenamed.unwrap_or(rivals[0])))
}

fn with_suffix(key: &str, suffix: &str) -> String {
    format!("{}_{suffix}", &key[..key.len().min(MAX_KEY_LENGTH - suffix.len() - 1)])
}
