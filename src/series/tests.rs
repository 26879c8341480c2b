use jiff::ToSpan;
use jiff::civil::date;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::civil::{DAY, HOUR, day_of};
use super::*;

const NAN: f64 = f64::NAN;

fn stamps(calendar: &Calendar, steps: std::ops::Range<i64>) -> Vec<String> {
    steps.map(|step| calendar.stamp(step).unwrap()).collect()
}

fn berlin(day: i64, frequency: Frequency) -> Calendar {
    Calendar::starting(day * DAY, frequency, Zone::parse("Europe/Berlin").unwrap(), StampStyle::Rfc3339)
}

#[test]
fn months_return_to_their_day_after_a_short_one() {
    let ends = Calendar::parse("2023-11-30", "P1M").unwrap();
    assert_eq!(stamps(&ends, 1..5), ["2023-12-31", "2024-01-31", "2024-02-29", "2024-03-31"]);
    let thirtieth = Calendar::parse("2024-01-30", "monthly").unwrap();
    assert_eq!(stamps(&thirtieth, 1..3), ["2024-02-29", "2024-03-30"]);
}

#[test]
fn a_working_week_skips_its_weekend() {
    let calendar = Calendar::parse("2024-01-06", "weekdays").unwrap();
    assert_eq!(stamps(&calendar, -1..1), ["2024-01-05", "2024-01-08"]);
    assert_eq!((calendar.days_per_week(), calendar.frequency().unwrap().as_str()), (5, "P1D"));
}

#[test]
fn hours_step_by_instant_and_days_by_the_local_calendar() {
    let change = day_of(date(2023, 10, 29));
    let hourly = berlin(change, Frequency::Elapsed(HOUR));
    assert_eq!(stamps(&hourly, 2..4), ["2023-10-29T02:00:00+02:00", "2023-10-29T02:00:00+01:00"]);
    assert_eq!((hourly.local_step(2), hourly.local_step(25)), (2, 24));
    let daily = berlin(change, Frequency::Days(1));
    assert_eq!(stamps(&daily, 0..2), ["2023-10-29T00:00:00+02:00", "2023-10-30T00:00:00+01:00"]);
}

#[test]
fn frequencies_are_written_in_their_largest_unit() {
    for (given, written) in
        [("PT60M", "PT1H"), ("PT24H", "P1D"), ("P14D", "P2W"), ("P12M", "P1Y"), ("PT0.25S", "PT0.25S")]
    {
        assert_eq!(Frequency::parse(given).unwrap().to_string(), written);
    }
    for wrong in ["P0D", "-P1D", "P1M1D", "P500Y", "often"] {
        assert!(Frequency::parse(wrong).is_err(), "{wrong}");
    }
}

#[test]
fn steps_past_the_year_9999_are_refused() {
    for frequency in ["P1Y", "P1W", "PT23H", "weekdays"] {
        let calendar = Calendar::parse("9990-01-01", frequency).unwrap();
        assert!(calendar.check_step(9).is_ok());
        assert!(calendar.check_step(10_000).is_err() && calendar.check_step(i64::MAX).is_err(), "{frequency}");
    }
}

#[test]
fn keep_counts_months_and_days_on_the_calendar() {
    let kept = |calendar: &Calendar, keep: &str, latest| {
        latest + 1 - calendar.first_within(keep.parse().unwrap(), latest).unwrap()
    };
    for start in ["2023-01-01", "2023-01-31"] {
        let months = Calendar::parse(start, "monthly").unwrap();
        assert!((0..30).all(|latest| (kept(&months, "P1Y", latest), kept(&months, "P1M", latest)) == (12, 1)));
    }
    assert_eq!(kept(&Calendar::parse("2024-01-01", "weekdays").unwrap(), "P2W", 50), 10);
    assert_eq!(kept(&Calendar::parse("2024-01-01", "weekly").unwrap(), "P10D", 50), 2);
    assert_eq!(kept(&Calendar::parse("2024-01-01", "daily").unwrap(), "PT1H", 50), 1);
    assert_eq!(kept(&Calendar::counted(Some(Frequency::Months(1))), "P6M", 50), 6);
}

fn grids() -> impl Strategy<Value = TimeGrid> {
    let month_day = prop_oneof![
        (1..=31u8).prop_map(MonthDay::Day),
        Just(MonthDay::FirstWorking),
        Just(MonthDay::LastWorking),
        (0..7u8, 0..5u8).prop_map(|(weekday, nth)| MonthDay::Weekday { weekday, nth }),
    ];
    let days = prop_oneof![
        (0..20_000i64, 1..30i64).prop_map(|(anchor, every)| Days::Every { anchor, every }),
        (1..128u8).prop_map(Days::Weekdays),
        (1..=16u8).prop_map(|day| Days::HalfMonths([day, day + 15])),
        (24_000..24_300i64, 1..=12i64, month_day).prop_map(|(anchor, every, day)| Days::Months { anchor, every, day }),
    ];
    let elapsed = |seconds: i64| TimeGrid::through(19_000 * DAY, Frequency::Elapsed(seconds * civil::SECOND));
    prop_oneof![
        (1..90_000i64).prop_map(elapsed),
        (days, 4..24i64).prop_map(|(days, hour)| TimeGrid::Dated { days, time: hour * HOUR })
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn steps_rise_and_are_found_from_their_instants(grid in grids(), step in -20..500i64) {
        let calendar = Calendar { grid, origin: grid.floor(19_000 * DAY), ..berlin(0, Frequency::Days(1)) };
        let (now, next) = (calendar.epoch_ms(step).unwrap(), calendar.epoch_ms(step + 1).unwrap());
        prop_assert!(now < next);
        prop_assert_eq!(calendar.step_at_or_before(now), Some(step));
        prop_assert_eq!(calendar.step_at_or_before(next - 1), Some(step));
        let written: jiff::Timestamp = calendar.stamp(step).unwrap().parse().unwrap();
        prop_assert_eq!(written.as_millisecond(), now);
    }

    #[test]
    fn months_step_as_the_date_library_does(day in -30_000..30_000i64, every in 1..=12i64, step in 0..300i64) {
        let start = civil::date_of(day);
        let expected = start + (every * step).months();
        let expected = if start == start.last_of_month() { expected.last_of_month() } else { expected };
        let calendar = Calendar::parse(&start.to_string(), &format!("P{every}M")).unwrap();
        prop_assert_eq!(calendar.stamp(step), Some(expected.to_string()));
    }

    #[test]
    fn patches_agree_with_a_map_of_steps(changes in prop::collection::vec((-20..40i64, prop::option::of(0..9)), 1..30)) {
        let mut series = Series::from_values(Calendar::unstamped(), vec![1.0]);
        let mut expected = std::collections::BTreeMap::from([(0, 1.0)]);
        for (step, value) in changes {
            let value = value.map_or(NAN, f64::from);
            let mut change = TrackPatch { first: step, ..TrackPatch::default() };
            change.values.push(step, value, None);
            series.apply(&Patch { tracks: vec![change], ..Patch::default() });
            expected.insert(step, value);
        }
        expected.retain(|_, value| !value.is_nan());
        let track = &series.tracks[0];
        let found = (track.start..).zip(track.values.iter().copied()).filter(|(_, value)| !value.is_nan());
        prop_assert!(found.eq(expected));
        prop_assert_eq!(series.summary().missing, track.missing());
        prop_assert!(track.values.last().is_none_or(|last| !last.is_nan()));
    }
}
