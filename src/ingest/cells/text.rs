//! Unicode that looks alike, made alike.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Text with its accents composed, as macOS does not store them.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { Cow::Borrowed(text) } else { Cow::Owned(text.nfc().collect()) }
}

/// Text with plain digits, spaces and dashes in place of full-width and typographic ones.
pub(crate) fn plain(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let simple = |c: char| match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        '\u{2019}' => Some('\''),
        '\u{200e}' | '\u{200f}' => None,
        // A raised digit is a footnote or a power, and never one more digit.
        '¹' | '²' | '³' | '⁰'..='⁹' => Some('*'),
        _ => Some(c),
    };
    Cow::Owned(text.chars().filter_map(simple).nfkc().collect())
}

/// What the spellings of one label have in common.
pub(crate) fn loosely(label: &str) -> String {
    plain(label).trim_end_matches('.').to_lowercase()
}
