//! Text to terms: the stems that tools and requests are compared by.

use rust_stemmers::{Algorithm, Stemmer};

use crate::model::graph::words::words;
use crate::present::vocabulary::STOP_WORDS;

/// The words of a text. In scripts that are written without spaces, each character is one.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_unspaced = |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}');
    words(text).flat_map(move |word| {
        let mut rest = word;
        std::iter::from_fn(move || {
            let first = rest.chars().next()?;
            let end =
                if is_unspaced(first) { Some(first.len_utf8()) } else { rest.find(is_unspaced) };
            let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
            rest = after;
            Some(token)
        })
    })
}

/// The stem of a word in lower case.
pub(super) fn stem(word: &str) -> String {
    match word {
        // The stemmer would merge these with the verb `set`.
        "setting" | "settings" => "setting".to_owned(),
        _ => Stemmer::create(Algorithm::English).stem(word).into_owned(),
    }
}

pub(super) fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.contains(&word)
}

/// The stems of all the words of a phrase.
pub(super) fn stems(phrase: &str) -> Vec<String> {
    tokens(phrase).map(|word| stem(&word.to_lowercase())).collect()
}
