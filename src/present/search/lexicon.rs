//! Synonyms: the built-in ones of `lexicon.txt`, and the user's.

use foldhash::HashMap;

use super::terms::{is_stop_word, stems, tokens};
use crate::present::vocabulary::LEXICON;

/// The stems of the words of a phrase.
type Phrase = Vec<String>;

/// How much a synonym counts for, by the sign that `lexicon.txt` writes it with.
const SAME: f32 = 1.0;
const NEAR: f32 = 0.6;

/// For each phrase, what else it may mean and how surely.
#[derive(Default)]
pub(super) struct Lexicon(HashMap<Phrase, Vec<(Phrase, f32)>>);

impl Lexicon {
    pub(super) fn new<'a>(own: impl IntoIterator<Item = (&'a String, &'a Vec<String>)>) -> Self {
        let mut lexicon = Self::default();
        for line in LEXICON.lines().filter(|line| !line.starts_with('#')) {
            if let Some((said, meant)) = line.split_once('>') {
                lexicon.add(said.split(','), meant.split(','), NEAR);
            } else {
                let (sign, strength) = if line.contains('=') { ('=', SAME) } else { ('~', NEAR) };
                lexicon.add(line.split(sign), line.split(sign), strength);
            }
        }
        for (word, others) in own {
            let group = || others.iter().chain([word]).map(String::as_str);
            lexicon.add(group(), group(), SAME);
        }
        lexicon
    }

    fn add<'a>(
        &mut self,
        said: impl Iterator<Item = &'a str>,
        meant: impl Iterator<Item = &'a str>,
        strength: f32,
    ) {
        let meant: Vec<_> = meant.map(stems).collect();
        for phrase in said.map(stems) {
            let others = meant.iter().filter(|other| **other != phrase).map(|other| {
                (other.iter().filter(|word| !is_stop_word(word)).cloned().collect(), strength)
            });
            let others: Vec<_> = others.collect();
            self.0.entry(phrase).or_default().extend(others);
        }
    }

    /// Lets `pvc` mean `PersistentVolumeClaim`, where `is_free` says that it is no word of the API.
    pub(super) fn add_acronym(&mut self, name: &str, is_free: impl Fn(&str) -> bool) {
        if !(3..=5).contains(&tokens(name).count()) {
            return;
        }
        let initials = tokens(name).filter_map(|word| word.chars().next());
        let acronym = initials.collect::<String>().to_lowercase();
        if is_free(&acronym) && !is_stop_word(&acronym) {
            self.0.entry(vec![acronym]).or_insert_with(|| vec![(stems(name), NEAR)]);
        }
    }

    pub(super) fn meanings(&self, phrase: &[String]) -> &[(Phrase, f32)] {
        self.0.get(phrase).map_or(&[], Vec::as_slice)
    }
}
