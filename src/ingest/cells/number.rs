//! A number as people write it: `1.234,5`, `($12.50)`, `13 %`, `7.2 p`.

use super::text::plain;

const MISSING: [&str; 27] = [
    "na",
    "n/a",
    "n.a.",
    "n.a",
    "nan",
    "-nan",
    "null",
    "none",
    "nil",
    "missing",
    "undefined",
    "no data",
    "nd",
    "n.d.",
    "k.a.",
    "n/d",
    "<na>",
    "\\n",
    "(null)",
    "(na)",
    "nat",
    "x",
    "[x]",
    "m",
    "无",
    "缺失",
    "暂无",
];
const CURRENCY_CODES: &str = "USD EUR GBP JPY CNY RMB CHF CAD AUD NZD INR BRL MXN SEK NOK DKK PLN CZK HUF RUB ZAR KRW \
                              SGD HKD TRY US$ R$ A$ C$ HK$ NT$ NZ$ S$ kr kr. Rs Rs. Rp Fr. zł Kč";
const POWERS_OF_TEN: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// A cell cut into its parts, before it is known which mark is the decimal one.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Written {
    negative: bool,
    /// Digits and the marks between them.
    digits: String,
    exponent: String,
    pub unit: String,
}

pub(crate) fn is_missing(cell: &str) -> bool {
    // Eurostat writes ": c" for a value that it withholds.
    let mark = if cell.starts_with(": ") { ":" } else { cell };
    mark.chars().all(|c| matches!(c, '.' | '-' | '?' | ':' | '*' | '/' | '_' | '–' | '—' | '…' | '－'))
        || MISSING.iter().any(|known| known.eq_ignore_ascii_case(mark))
        || mark.starts_with('#') && (mark.ends_with(['!', '?']) || ["#N/A", "#NV", "#N/D", "#NA"].contains(&mark))
}

/// The few marks that are missing even among words, where `none` or `x` may be a category.
pub(crate) fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "null" | "NULL" | "NA" | "N/A" | "n/a" | "NaN" | "nan" | "#N/A")
}

/// The usual case, quickly: up to 15 digits, with a sign and a decimal mark at most. The division is exact.
#[inline]
pub(crate) fn simple(cell: &str, decimal: u8) -> Option<f64> {
    let (sign, bytes) = cell.strip_prefix('-').map_or((1.0, cell), |rest| (-1.0, rest));
    let (mut whole, mut mark) = (0u64, None);
    for (at, &byte) in bytes.as_bytes().iter().enumerate() {
        match byte {
            b'0'..=b'9' => whole = whole.wrapping_mul(10).wrapping_add(u64::from(byte - b'0')),
            _ if byte == decimal && mark.is_none() => mark = Some(at + 1),
            _ => return None,
        }
    }
    match bytes.len() - usize::from(mark.is_some()) {
        1..=15 => Some(sign * whole as f64 / POWERS_OF_TEN[mark.map_or(0, |after| bytes.len() - after)]),
        _ if decimal == b'.' => cell.parse().ok().filter(|value: &f64| value.is_finite()),
        _ => None,
    }
}

pub(crate) fn is_bare_number(cell: &str) -> bool {
    simple(cell, b'.').or_else(|| simple(cell, b',')).is_some()
}

pub(crate) fn is_number(cell: &str) -> bool {
    Written::of(cell).is_some_and(|written| written.value(b'.').or_else(|| written.value(b',')).is_some())
}

pub(crate) fn is_written_with_commas(cell: &str) -> bool {
    cell.contains(',') && Written::of(cell).is_some_and(|written| written.digits.contains(',')) && is_number(cell)
}

pub(crate) fn flag(cell: &str) -> Option<f64> {
    let among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    if among(&["true", "yes"]) { Some(1.0) } else { among(&["false", "no"]).then_some(0.0) }
}

/// Units such as `$` and `°C` never scale a number, so a cell may leave them out. `%` and `k` may not be.
pub(crate) fn may_be_left_out(unit: &str) -> bool {
    is_currency(unit) || unit.starts_with('°')
}

fn is_currency(text: &str) -> bool {
    let is_symbol = |c: char| matches!(c, '$' | '£' | '¥' | '¢' | '元' | '円' | '\u{20a0}'..='\u{20bf}');
    text.chars().all(is_symbol) || CURRENCY_CODES.split(' ').any(|code| code == text)
}

impl Written {
    pub(crate) fn of(cell: &str) -> Option<Self> {
        let cell = plain(cell);
        // Excel's accounting format writes zero as "$ -".
        if let Some(unit) = cell.strip_suffix('-').map(str::trim).filter(|unit| !unit.is_empty() && is_currency(unit)) {
            return Some(Self {
                negative: false,
                digits: "0".to_owned(),
                exponent: String::new(),
                unit: unit.to_owned(),
            });
        }
        let bytes = cell.as_bytes();
        let digit_at = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
        let first = bytes.iter().position(u8::is_ascii_digit)?;
        let bare_fraction =
            matches!(bytes[..first], [b'.' | b','] | [.., b'-' | b'+' | b'$' | b'(' | b' ', b'.' | b',']);
        let start = first - usize::from(bare_fraction);
        let continues =
            |&at: &usize| digit_at(at) || matches!(bytes[at], b'.' | b',' | b' ' | b'\'') && digit_at(at + 1);
        let end = (start..bytes.len()).find(|at| !continues(at)).unwrap_or(bytes.len());
        let signed = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        let has_exponent = matches!(bytes.get(end), Some(b'e' | b'E')) && digit_at(signed);
        let rest = if has_exponent { (signed..).find(|&at| !digit_at(at))? } else { end };

        let (before, after) = (&cell[..start], without_flag(cell[rest..].trim_start_matches('.')));
        let bracketed = before.contains('(') && after.contains(')');
        let minuses = before.matches('-').count() + usize::from(after.starts_with('-') || after.ends_with('-'));
        let unsigned = |text: &'_ str| -> String {
            text.trim_matches(|c| matches!(c, ' ' | '-' | '+' | '\'') || bracketed && matches!(c, '(' | ')')).to_owned()
        };
        let (prefix, suffix) = (unsigned(before), unsigned(after));
        let is_sound =
            minuses + usize::from(bracketed) <= 1 && (is_currency(&prefix) || prefix == "%") && is_unit(&suffix);
        is_sound.then(|| Self {
            negative: bracketed || minuses == 1,
            digits: cell[start..end].to_owned(),
            exponent: cell[end..rest].to_owned(),
            unit: prefix + &suffix,
        })
    }

    /// None if the marks are not where this decimal mark needs them.
    pub(crate) fn value(&self, decimal: u8) -> Option<f64> {
        let (whole, fraction) = self.digits.split_once(char::from(decimal)).unwrap_or((&self.digits, ""));
        let groups: Vec<&str> = whole.split(['.', ',', ' ', '\'']).collect();
        if let [first, middle @ .., last] = &groups[..] {
            // In India the groups between the first and the last have two digits.
            let even = [2, 3].iter().any(|&size| middle.iter().all(|group| group.len() == size));
            let one_mark = whole.matches(&whole[first.len()..=first.len()]).count() == groups.len() - 1;
            if !(1..=3).contains(&first.len()) || first.starts_with('0') || last.len() != 3 || !even || !one_mark {
                return None;
            }
        }
        let value: f64 = format!("0{}.{fraction}{}", groups.concat(), self.exponent).parse().ok()?;
        value.is_finite().then_some(if self.negative { -value } else { value })
    }
}

/// Removes a statistical flag or a footnote mark: `12 p`, `12 (e)`, `12[1]`, `12*`.
fn without_flag(after: &str) -> &str {
    let after = after.trim_end_matches(['*', '#', '†', '‡', ' ']);
    if let Some((kept, note)) = after.strip_suffix([')', ']']).and_then(|open| open.rsplit_once(['(', '[']))
        && note.len() <= 2
        && note.bytes().all(|byte| byte.is_ascii_alphanumeric())
    {
        return kept;
    }
    match after.rsplit_once(' ') {
        Some((kept, "A" | "E" | "P" | "R" | "U")) => kept,
        Some((kept, flags))
            if flags.len() <= 3 && flags.bytes().all(|byte| b"bcdefnprsuz".contains(&byte)) && !is_time_unit(flags) =>
        {
            kept
        }
        _ if matches!(after, "p" | "e" | "r" | "E" | "P" | "R") => "",
        _ => after,
    }
}

fn is_time_unit(text: &str) -> bool {
    matches!(text, "ns" | "us" | "sec")
}

fn is_unit(text: &str) -> bool {
    let name = text.strip_suffix(['2', '3']).filter(|name| name.ends_with('m')).unwrap_or(text);
    let allowed = |c: char| c.is_alphabetic() || "%‰°/.* ".contains(c) || is_currency(c.encode_utf8(&mut [0; 4]));
    name.chars().count() <= 12
        && name.chars().all(allowed)
        && !name.starts_with(['/', '.', '*'])
        && name.matches(' ').count() <= 1
}
