//! How many o200k_base tokens a text takes, guessed without the vocabulary.
//!
//! The text is split as the tokenizer splits it, and each piece is priced by its look. The guess
//! is about a tenth high for English, identifiers and random strings, and higher for other scripts.

/// Prices are in quarters of a token.
const TOKEN: usize = 4;

/// For each letter, those that commonly follow it. A word with other pairs is split there.
const COMMON_PAIRS: [u32; 26] = letter_sets(
    b"bcdfgilmnprstuvxy aeijlorsuy acehiklorstuy adeimoprsu abcdefgilmnpqrstvwxy aefilortu \
      aeinrsu aeiot abcdefglmnoprstvz e eios adeilostuy abeimopsu acdefgiklnostuv \
      bcdfgiklmnoprstuvw adehiloprstu u acdegiklmnorstuvy acefhiopstu acehiloprstuy \
      abcdeilmnprst aeio aehinos pt mop ae",
);

/// The tokens of `text`, erring high.
pub(crate) fn estimate(text: &str) -> usize {
    let (mut rest, mut quarters) = (text, 0);
    while let Some((length, price)) = first_piece(rest) {
        rest = &rest[length..];
        quarters += price;
    }
    quarters.div_ceil(TOKEN)
}

/// The length in bytes and the price of the piece that `text` starts with.
fn first_piece(text: &str) -> Option<(usize, usize)> {
    let bytes = text.as_bytes();
    Some(match bytes {
        [] => return None,
        [first, ..] if first.is_ascii_alphabetic() => word(bytes),
        [lead @ (b' ' | b'_' | b'.' | b'/' | b'-'), next, ..] if next.is_ascii_alphabetic() => {
            let (length, price) = word(&bytes[1..]);
            (1 + length, price + usize::from(*lead != b' '))
        }
        [b' ', next, ..] if next.is_ascii_punctuation() => (1, 0),
        [b' ', next, ..] if !next.is_ascii() => (1, 1),
        [b'0'..=b'9', ..] => (run(bytes, u8::is_ascii_digit).min(3), TOKEN),
        [first, ..] if first.is_ascii_punctuation() => {
            let marks = run(bytes, u8::is_ascii_punctuation);
            let line_ends = run(&bytes[marks..], |byte| *byte == b'\n');
            (marks + line_ends, TOKEN + 3 * marks.saturating_sub(2))
        }
        [b'\n', b'\n', ..] => (2, TOKEN),
        _ => text.chars().next().map(|c| (c.len_utf8(), character(c)))?,
    })
}

/// Capitals and then small letters.
fn word(bytes: &[u8]) -> (usize, usize) {
    let capitals = run(bytes, u8::is_ascii_uppercase);
    let length = capitals + run(&bytes[capitals..], u8::is_ascii_lowercase);
    let index = |letter: u8| usize::from(letter.to_ascii_lowercase() - b'a');
    let is_rare = |pair: &&[u8]| COMMON_PAIRS[index(pair[0])] >> index(pair[1]) & 1 == 0;
    let rare_pairs = bytes[..length].windows(2).filter(is_rare).count();
    (length, TOKEN + length.saturating_sub(7) + capitals.saturating_sub(1) + 3 * rare_pairs)
}

fn character(c: char) -> usize {
    match c {
        // Greek, Cyrillic, Hebrew, Arabic, the scripts of India, and Thai.
        '\u{370}'..'\u{700}' | '\u{900}'..'\u{b00}' | '\u{e00}'..'\u{e80}' => 2,
        // Latin, typographic marks, arrows and kana.
        ..'\u{180}' | '\u{2010}'..'\u{2030}' | '→' | '\u{3000}'..'\u{3100}' => TOKEN,
        // Han and Hangul.
        '\u{4e00}'..'\u{a000}' | '\u{ac00}'..'\u{d7b0}' => 6,
        _ => TOKEN * c.len_utf8(),
    }
}

fn run(bytes: &[u8], belongs: impl Fn(&u8) -> bool) -> usize {
    bytes.iter().take_while(|byte| belongs(byte)).count()
}

const fn letter_sets(lists: &[u8]) -> [u32; 26] {
    let (mut sets, mut letter, mut at) = ([0; 26], 0, 0);
    while at < lists.len() {
        match lists[at] {
            b' ' => letter += 1,
            next => sets[letter] |= 1 << (next - b'a'),
        }
        at += 1;
    }
    sets
}

/// The tokens of `text`. The first call loads the vocabulary, which takes a quarter of a second.
#[cfg(feature = "cli")]
pub(crate) fn count(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_errs_high_for_every_kind_of_text() {
        for text in [
            "Lists the invoices of a customer, newest first. Deleted ones are left out.",
            "- [shop_list_order_items](tools/shop_list_order_items.md): List the items\n",
            r#"{"id":"3fa85f64-5717-4562-b3fc-2c963f66afa6","tags":["a"],"count":12345}"#,
            "eyJhbGciOiJIUzI1NiJ9.dGhpcyBpcyBub3QgYSB0b2tlbg qzxvkj wprtgh",
            "Gibt die Rechnungen eines Kunden zurück, die neueste zuerst.",
            "Возвращает счета клиента, начиная с последнего.",
            "返回客户的发票，最新的排在最前面。顧客の請求書を返します。청구서 🧾🦀",
        ] {
            assert!(estimate(text) >= count(text), "{} < {}: {text}", estimate(text), count(text));
        }
    }

    #[test]
    fn the_estimate_wastes_little_on_english() {
        let text = "Lists the invoices of a customer, newest first. Deleted ones are left out.";
        assert!(estimate(text) * 10 <= count(text) * 13);
    }
}
