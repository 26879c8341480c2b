//! The words that occur in dates, in lower case.

const MONTHS: [&str; 9] = [
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "jänner feber mrz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "januari februari mrt april maj juni juli augusti september oktober november december",
];

const WEEKDAYS: [&str; 4] = [
    "monday tuesday wednesday thursday friday saturday sunday",
    "montag dienstag mittwoch donnerstag freitag samstag sonntag",
    "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "lunes martes miércoles jueves viernes sábado domingo",
];

fn position(lists: &[&str], word: &str) -> Option<u8> {
    lists.iter().find_map(|list| list.split(' ').position(|name| name.starts_with(word))).map(|at| at as u8)
}

/// From 1, for a name or its first three letters or more.
pub(crate) fn month_number(word: &str) -> Option<u8> {
    position(&MONTHS, word).filter(|_| word.len() >= 3).map(|at| at + 1)
}

/// Monday is 0. Two letters are English or German.
pub(crate) fn weekday_number(word: &str) -> Option<u8> {
    position(&WEEKDAYS[..if word.len() == 2 { 2 } else { 4 }], word).filter(|_| word.len() >= 2)
}

/// In hours, for the abbreviations that mean one thing.
pub(crate) fn zone_offset(word: &str) -> Option<i32> {
    Some(match word {
        "z" | "utc" | "gmt" | "wet" => 0,
        "cet" | "mez" | "bst" | "west" => 1,
        "cest" | "mesz" | "eet" => 2,
        "eest" | "msk" => 3,
        "jst" | "kst" => 9,
        "aest" => 10,
        "aedt" => 11,
        "edt" => -4,
        "est" => -5,
        "mdt" => -6,
        "mst" | "pdt" => -7,
        "pst" => -8,
        _ => return None,
    })
}

/// Words that add nothing. CST and IST each name several zones, so such stamps count as local.
pub(crate) fn is_filler(word: &str) -> bool {
    matches!(
        word,
        "st" | "nd"
            | "rd"
            | "th"
            | "er"
            | "of"
            | "de"
            | "del"
            | "at"
            | "to"
            | "fy"
            | "cy"
            | "m"
            | "uhr"
            | "cst"
            | "cdt"
            | "ist"
    )
}
