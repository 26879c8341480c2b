use jiff::Timestamp;
use jiff::civil::Weekday;
use jiff::tz::TimeZone;

use super::*;

fn dated(dates: impl Iterator<Item = Date>) -> String {
    csv("date,sales", dates)
}

#[test]
fn months_keep_their_day() {
    assert_continues(&dated(months(37).map(Date::last_of_month)), "", &["2024-02-29", "2024-03-31"]);
    assert_continues(&dated(months(38).map(|month| month.last_of_month().min(month + 29.days()))), "", &["2024-03-30"]);
    assert_continues(&dated(months(36).skip(2).step_by(3).map(Date::last_of_month)), "", &["2024-03-31", "2024-06-30"]);
    assert_continues(
        &dated(months(36).map(|month| month.nth_weekday_of_month(3, Weekday::Friday).unwrap())),
        "",
        &["2024-01-19"],
    );
    let last_working = |month: Date| {
        month.last_of_month().series(-1.day()).find(|day| day.weekday().to_monday_one_offset() < 6).unwrap()
    };
    assert_continues(&dated(months(38).map(last_working)), "", &["2024-03-29"]);
    assert_continues(
        &dated(months(13).flat_map(|month| [month + 14.days(), month.last_of_month()])),
        "",
        &["2022-02-15", "2022-02-28"],
    );
    assert_continues(
        &dated(months(36).enumerate().map(|(at, month)| month + (9 + at as i64 * 7 % 5).days())),
        "",
        &["2024-01-12"],
    );
    assert_continues(&csv("date,n", ["2021-02-28", "2022-02-28", "2023-02-28"]), "", &["2024-02-29"]);
}

#[test]
fn weeks_keep_their_weekday() {
    assert_continues(&dated(days(70).skip(3).step_by(7)), "", &["2024-03-14"]);
    assert_continues(&dated(days(84).step_by(28)), "", &["2024-03-25"]);
    let shifted = dated(days(140).step_by(7)).replace("2024-04-01", "2024-04-02");
    assert_continues(&shifted, "", &["2024-05-20"]);
    assert!(has_warning(&read(shifted, ""), "stamps_moved"));
}

#[test]
fn a_working_week_has_gaps_only_on_its_holidays() {
    let open =
        |days_off: &'static [i8]| days(89).filter(move |day| !days_off.contains(&day.weekday().to_monday_one_offset()));
    let series = read(dated(open(&[6, 7]).filter(|&day| day != date(2024, 1, 15))), "");
    assert_eq!(
        (next_stamps(&series, 1)[0].as_str(), series.missing(), series.calendar.days_per_week()),
        ("2024-04-01", 1, 5)
    );
    assert_continues(&dated(open(&[5, 6])), "", &["2024-03-31"]);
    assert_continues(&dated(open(&[7])), "", &["2024-03-30", "2024-04-01"]);
    assert_eq!(read(dated(days(14).filter(|day| day.day() != 7)), "").calendar.days_per_week(), 7);
}

fn local(zone: &str, start: &str, minutes: i64, count: usize, pattern: &str) -> Vec<String> {
    let instants = start.parse::<Timestamp>().unwrap().series(minutes.minutes()).take(count);
    let zone = TimeZone::get(zone).unwrap();
    instants.map(|instant| instant.to_zoned_datetime(zone.clone()).strftime(pattern).to_string()).collect()
}

#[test]
fn hours_cross_a_clock_change_with_offsets_a_zone_or_neither() {
    let autumn = |pattern| csv("time,load", local("Europe/Berlin", "2023-10-28T00:00Z", 60, 48, pattern));
    assert_continues(&autumn("%FT%T%:z"), "", &["2023-10-30T01:00:00+01:00"]);
    assert_continues(&autumn("%F %T %Z"), "", &["2023-10-30T01:00:00+01:00"]);
    assert_continues(&autumn("%F %T"), "timezone=Europe/Berlin", &["2023-10-30T01:00:00+01:00"]);
    assert_continues(&autumn("%F %T"), "", &["2023-10-30T01:00:00"]);
    assert_eq!(read(autumn("%F %T"), "").tracks[0].values, (0..48).map(amount).collect::<Vec<_>>());
    assert_eq!(read(autumn("%FT%T%:z"), "").calendar.local_step(47), 46);
    assert_continues(
        &csv("time,load", local("America/New_York", "2024-03-09T00:00Z", 15, 192, "%F %T")),
        "",
        &["2024-03-10T20:00:00"],
    );

    let watches = days(120).flat_map(|day| [0, 6, 12, 18].map(|hour| day.at(hour, 0, 0, 0)));
    assert_continues(&csv("time,load", watches), "timezone=Europe/Berlin", &["2024-04-30T00:00:00+02:00"]);

    let mut falling = local("America/New_York", "2023-11-04T00:00Z", 30, 96, "%F %T");
    falling.reverse();
    assert_eq!(read(csv("time,load", falling), "").tracks[0].values, (0..96).rev().map(amount).collect::<Vec<_>>());
}

#[test]
fn days_cross_a_clock_change_on_the_local_calendar() {
    let midnights = || days(100).map(|day| day.in_tz("Europe/London").unwrap());
    assert_continues(
        &csv("time,n", midnights().map(|day| day.strftime("%FT%T%:z").to_string())),
        "",
        &["2024-04-10T00:00:00+01:00"],
    );
    let epochs = csv("time,n", midnights().map(|day| day.timestamp().as_second()));
    assert_continues(&epochs, "", &["2024-04-09T23:00:00Z"]);
    assert_continues(&epochs, "timezone=Europe/London", &["2024-04-10T00:00:00+01:00"]);
    assert_continues(
        &csv("time,kg", days(30).map(|day| format!("{day} {}:17", 6 + day.day_of_year() * 5 % 16))),
        "",
        &["2024-01-31"],
    );
}

#[test]
fn jittered_and_drifting_scrapes_are_snapped_to_their_grid() {
    let scrapes =
        |offset: &dyn Fn(i64) -> i64| csv("time,cpu", (0..600).map(|at| 1_704_067_200_000 + 15_000 * at + offset(at)));
    for size in [100, 2_000, 4_000] {
        let mut random = fastrand::Rng::with_seed(1);
        let errors: Vec<i64> = (0..600).map(|_| random.i64(-size..=size)).collect();
        assert_continues(&scrapes(&|at| errors[at as usize]), "", &["2024-01-01T02:30:00Z"]);
    }
    for drift in [100, -100] {
        let series = read(scrapes(&|at| drift * at + at * 7 % 20), "");
        let summary = series.summary();
        assert_eq!((summary.length, summary.missing, summary.frequency.as_deref()), (600, 0, Some("PT15S")));
        assert!((series.calendar.epoch_ms(600).unwrap() - (1_704_076_200_000 + 599 * drift)).abs() < 100);
        assert!((series.calendar.epoch_ms(0).unwrap() - 1_704_067_200_000).abs() < 100);
    }
    assert_eq!(read(scrapes(&|at| at * 37 % 200 + if at >= 300 { 150_000 } else { 0 }), "").missing(), 10);
}

#[test]
fn repeated_stamps_follow_the_duplicates_rule() {
    assert_clean(clean() + "2024-01-01,900.25\n", "");
    let text = clean() + "2024-01-01,99.75\n";
    refused(&text, "", &["rows 2 and 42", "2024-01-01", "`duplicates`"]);
    for (rule, expected) in [("sum", 1000.0), ("mean", 500.0), ("last", 99.75)] {
        assert_eq!(read(&text, &format!("duplicates={rule}")).tracks[0].values[0], expected);
    }
}

#[test]
fn irregular_events_need_a_frequency_and_are_gathered_into_it() {
    let mut random = fastrand::Rng::with_seed(2);
    let times = (0..400).map(|_| date(2024, 1, 3).at(0, 0, 0, 0) + random.i64(0..20 * 86_400).seconds());
    let orders = times.fold("time,units\n".to_owned(), |text, time| format!("{text}{time},2\n"));
    refused(&orders, "", &["`frequency`", "`duplicates`"]);
    for (frequency, next) in [("daily", "2024-01-23"), ("weekly", "2024-01-22"), ("monthly", "2024-02-01")] {
        let series = read(&orders, &format!("frequency={frequency}&duplicates=sum"));
        let track = &series.tracks[0];
        let sums = values(track).into_iter().flatten().chain(track.withheld.iter().map(|held| held.1));
        assert_eq!((sums.sum::<f64>(), next_stamps(&series, 1)[0].as_str()), (800.0, next));
        assert_eq!(has_warning(&series, "partial_period"), frequency != "daily");
    }
    refused(&orders, "frequency=daily", &["`duplicates`"]);
    let hourly = read(&orders, "frequency=hourly&duplicates=sum&gaps=zero");
    assert!(hourly.missing() == 0 && hourly.tracks[0].values.contains(&0.0));
}

#[test]
fn a_change_of_frequency_is_refused() {
    refused(dated(months(36).chain(days(200))), "", &["frequency"]);
    refused(dated(days(400).take(280).step_by(7).chain(days(340).skip(280))), "", &["frequency changes"]);
}

#[test]
fn values_start_where_they_are_told() {
    for (start, frequency, next) in [
        ("2016-04-01T00:00:00+08:00", "PT1H", "2016-04-01T02:00:00+08:00"),
        ("2024-01-31", "P1M", "2024-03-31"),
        ("2024-01-01", "PT1H", "2024-01-01T02:00:00"),
        ("1704067200", "PT5M", "2024-01-01T00:10:00Z"),
        ("1990", "yearly", "1992-01-01"),
        ("0100-01-01", "P1Y", "0102-01-01"),
        ("2024-Q3", "quarterly", "2025-01-01"),
    ] {
        assert_continues("[1, 2]", &format!("start={start}&frequency={frequency}"), &[next]);
        assert_continues("n\n1\n2\n", &format!("start={start}&frequency={frequency}"), &[next]);
    }
    assert_continues(
        "[1, 2]",
        "start=2024-01-01 08:00&frequency=hourly&timezone=+05:30",
        &["2024-01-01T10:00:00+05:30"],
    );
    refused("[1, 2]", "start=soon&frequency=daily", &["`start`", "soon"]);
}
