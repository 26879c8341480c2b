use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::series::civil::DAY;
use crate::series::{Calendar, Frequency, StampStyle, Zone};

fn calendars() -> impl Strategy<Value = Calendar> {
    let frequencies =
        vec!["PT0.25S", "PT1S", "PT15S", "PT5M", "PT1H", "PT6H", "P1D", "weekdays", "P1W", "P2W", "P1M", "P3M", "P1Y"];
    let zones = vec![
        ("UTC", StampStyle::Date),
        ("UTC", StampStyle::Local),
        ("+05:30", StampStyle::Rfc3339),
        ("America/New_York", StampStyle::Rfc3339),
    ];
    (0..20_000i64, select(frequencies), select(zones)).prop_map(|(day, frequency, (zone, style))| {
        Calendar::starting(day * DAY, Frequency::parse(frequency).unwrap(), Zone::parse(zone).unwrap(), style)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_written_series_reads_back_in_any_row_order(
        calendar in calendars(),
        cells in prop::collection::vec(prop::option::weighted(0.95, -1e9..1e9f64), 40..90),
        separator in select(vec![',', ';', '\t', '|']),
        seed: u64,
    ) {
        let cells = [vec![Some(1.5)], cells, vec![Some(2.5)]].concat();
        let line = |(step, cell): (i64, &Option<f64>)| Some(format!("{}{separator}{}\n", calendar.stamp(step)?, (*cell)?));
        let mut rows: Vec<String> = (0..).zip(&cells).filter_map(line).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut rows);
        let series = read(format!("when{separator}load\n{}", rows.concat()), "");
        prop_assert_eq!(values(&series.tracks[0]), cells.clone());
        prop_assert_eq!(series.calendar.frequency(), calendar.frequency());
        let last = cells.len() as i64 - 1;
        prop_assert_eq!(series.calendar.epoch_ms(last), calendar.epoch_ms(last));
        // Offsets alone do not say when the clocks change next.
        if calendar.zone.name() != Some("America/New_York") {
            prop_assert_eq!(series.calendar.stamp(last + 9), calendar.stamp(last + 9));
        }
    }

    #[test]
    fn numbers_read_back_in_any_style(cents in prop::collection::vec(-900_000_000..900_000_000i64, 2..20), marks in select(vec![(",", '.'), (".", ','), (" ", ','), ("'", '.'), ("", ',')])) {
        let write = |&cents: &i64| {
            let digits = (cents.abs() / 100).to_string();
            let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
            let text = format!("{}{}{:02}", groups.join(marks.0), marks.1, cents.abs() % 100);
            if cents < 0 { format!("({text})") } else { text }
        };
        let rows: String = days(20).zip(&cents).map(|(day, cents)| format!("{day};{}\n", write(cents))).collect();
        let expected: Vec<f64> = cents.iter().map(|&cents| cents as f64 / 100.0).collect();
        prop_assert_eq!(&read(rows, "missing=none").tracks[0].values, &expected);
    }

    #[test]
    fn appending_the_rest_of_a_file_gives_the_whole(calendar in calendars(), cut in 30..59usize) {
        let text = csv("when,load", (0..60).filter_map(|step| calendar.stamp(step)));
        let rows: Vec<&str> = text.split_inclusive('\n').collect();
        let mut series = read(rows[..cut].concat(), "");
        series.apply(&read_patch(&body(rows[cut..].concat()), &mut Options::default(), &series, &Limits::DEFAULT).unwrap());
        prop_assert_eq!(values(&series.tracks[0]), values(&read(&text, "").tracks[0]));
    }
}
