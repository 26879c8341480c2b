//! Every choice that a refusal offers gets past that refusal.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;

/// A file with some of the faults and ambiguities that are asked about.
fn doubtful_file(random: &mut Rng) -> String {
    let long = "the meter could not be read, since the cellar was flooded that week";
    let names = ["Sales", "Sales, net", "none", "*", "2", "a,b", "a", "b", "Größe (kg)", "x\\"];
    let marks = ["closed", "1,5x", long, "see note, 3", "n\\", "a \"b\"", "12o4", "<5"];
    let patterns = ["%F", "%d/%m/%Y", "%m/%d/%y", "%b %d", "%Y%m%d", "%d~%m", "%F %H:%M"];
    let pick = |random: &mut Rng, items: &[&'static str]| items[random.usize(..items.len())];
    let (separator, pattern) = (pick(random, &[",", ";", "\t"]), pick(random, &patterns));
    let (has_keys, has_second_date, amounts) = (random.u8(..3) == 0, random.u8(..5) == 0, random.usize(1..=3));
    let (rows, style, spacing, is_wide) = (random.i64(8..50), random.u8(..3), random.u8(..7), random.u8(..8) == 0);
    let stamp = |random: &mut Rng, row: i64| match spacing {
        0 => (date(2024, 1, 1).at(0, 0, 0, 0) + random.i64(0..900_000).seconds()).strftime("%F %T").to_string(),
        1 if row < 4 => (2020 + row).to_string(),
        1 => (date(2020, 1, 1) + row.months()).strftime("%Y %b").to_string(),
        _ => {
            let day = if spacing == 2 { 7 * row.min(20) + (row - 20).max(0) } else { row };
            let years = if random.u8(..80) == 0 { 90 } else { 0 };
            (date(2024 + years, 1, 1) + day.days()).at(0, 0, 0, 0).strftime(pattern).to_string()
        }
    };
    let number = |random: &mut Rng| match style {
        _ if random.u8(..60) == 0 => pick(random, &marks).to_owned(),
        0 => format!("{}.{:03}", random.u8(1..), random.u16(..1000)),
        _ => random.u16(..500).to_string(),
    };
    let mut table = vec![vec!["when".to_owned()]];
    if is_wide {
        table[0].extend((0..rows).map(|row| stamp(random, row)));
        table.extend(
            ["A", "B", "A"].map(|key| [key.to_owned()].into_iter().chain((0..rows).map(|_| number(random))).collect()),
        );
    } else {
        let more = usize::from(has_second_date) + usize::from(has_keys) + amounts;
        table[0].extend((0..more).map(|_| pick(random, &names).to_owned()));
        for row in 0..rows {
            for key in &["A", "B"][..1 + usize::from(has_keys || random.u8(..50) == 0)] {
                let mut cells = vec![stamp(random, row)];
                cells.extend(has_second_date.then(|| stamp(random, row + 3)));
                cells.extend(has_keys.then(|| (*key).to_owned()));
                cells.extend((0..amounts).map(|_| number(random)));
                table.push(cells);
            }
        }
    }
    let line = |cells: &Vec<String>| {
        cells.iter().map(|cell| format!("\"{}\"", cell.replace('"', "\"\""))).collect::<Vec<_>>().join(separator) + "\n"
    };
    let text: String = table.iter().map(line).collect();
    if random.u8(..8) == 0 { format!("North\n{text}\nSouth\n{text}") } else { text }
}

#[test]
fn every_choice_gets_past_its_refusal() {
    let (mut random, mut asked) = (Rng::with_seed(1), BTreeMap::new());
    for _ in 0..100 {
        let (text, mut given) = (doubtful_file(&mut random), BTreeMap::new());
        let answer = |given: &BTreeMap<String, String>| {
            try_read(&text, &form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish()).err()
        };
        if random.u8(..10) == 0 {
            given.insert("value".to_owned(), "no such".to_owned());
        }
        let mut seen = Vec::new();
        while let Some(refusal) = answer(&given).filter(|refusal| !refusal.choices.is_empty()) {
            assert!(!seen.contains(&given), "{given:?} came again: {refusal}\n{text:.300}");
            seen.push(given.clone());
            *asked.entry(refusal.code).or_insert(0) += 1;
            let offers = refusal
                .choices
                .iter()
                .flat_map(|choice| choice.values.iter().take(6).map(|value| (&choice.option, value)));
            let with = |(option, value): (&String, &String)| {
                given.clone().into_iter().chain([(option.clone(), value.clone())]).collect()
            };
            let mut next: Vec<BTreeMap<_, _>> = offers.map(with).collect();
            for given in &next {
                let after = answer(given);
                let is_stuck = after.as_ref().is_some_and(|after| {
                    after.detail == refusal.detail
                        || ["invalid_option", "unknown_column"].contains(&after.code)
                            && !after.detail.contains("no such")
                });
                assert!(!is_stuck, "{given:?} after {refusal} gives {}\n{text:.300}", after.unwrap());
            }
            given = next.swap_remove(random.usize(..next.len()));
        }
    }
    assert!(asked.len() >= 10, "{asked:?}");
}
