//! Rows mean the same appended as uploaded.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::appends::append;
use super::*;
use crate::ingest::{ReadOptions, RemovalOptions, remove_points};
use crate::series::{BlankMeaning, Track};

const HEADER: &str = "time,shop,units,price,promo,event,temp\n";
const COLUMNS: &str = "by=shop&value=units&covariates=price,promo,event&past_covariates=temp&frequency=daily";
/// Enough for the upload to show its calendar and which columns are flags.
const FIRST_DAYS: usize = 25;

/// Each key's start and cells, as far as its rows went, with categories by name.
fn contents(series: &Series) -> Vec<(String, Option<String>, Vec<Vec<String>>)> {
    let cells = |track: &Track, column: usize| {
        let names = column.checked_sub(1).and_then(|nth| series.covariates[nth].categories.as_ref());
        let show = |&cell: &f64| match names {
            Some(names) if !cell.is_nan() => names[cell as usize].clone(),
            _ => cell.to_string(),
        };
        track.column(column).iter().map(show).collect()
    };
    let of_track = |track: &Track| {
        let columns = (0..=series.covariates.len()).map(|column| cells(track, column)).collect();
        (track.key.clone(), series.calendar.stamp(track.start), columns)
    };
    let mut contents: Vec<_> = series.tracks.iter().map(of_track).collect();
    contents.sort();
    let missing = series.tracks.iter().flat_map(|track| &track.values).filter(|value| value.is_nan());
    assert_eq!(series.missing(), missing.count() as u64);
    contents
}

/// Rows by day, with absent days, blank cells, placeholders, a late key, a late category and a plan at the end.
fn shop_rows(seed: u64, rows_a_day: usize) -> Vec<(usize, String)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut rows = Vec::new();
    for (nth, day) in days(45).enumerate() {
        let is_late = nth >= FIRST_DAYS;
        for shop in ["north", "south", "new"].into_iter().take(if nth >= 32 { 3 } else { 2 }) {
            let count = match nth {
                0 => rows_a_day,
                42.. => 1,
                _ if random.u8(..5) == 0 => 0,
                _ => random.usize(1..=rows_a_day),
            };
            for row in 0..count {
                let mut cell = |may_lack: bool| match random.u8(..12) {
                    0 if may_lack => String::new(),
                    1 if may_lack && is_late && shop != "new" => "-9999".to_owned(),
                    2 => "0".to_owned(),
                    _ => (f64::from(random.i32(-50..400)) / 10.0).to_string(),
                };
                let (units, price, temp) = (cell(row == 0 && nth > 0), cell(true), cell(true));
                let units = if nth >= 42 { "" } else { &units };
                let promo = if nth == 0 || random.u8(..4) == 0 { "1" } else { "" };
                let event = match random.u8(..8) {
                    0 if is_late => "Carnival",
                    choice if choice < 2 || nth == 0 => "Fair",
                    _ => "",
                };
                let time =
                    if rows_a_day == 1 { String::new() } else { format!(" {:02}:{:02}", 8 + 3 * row, random.u8(..60)) };
                rows.push((nth, format!("{day}{time},{shop},{units},{price},{promo},{event},{temp}\n")));
            }
        }
    }
    rows
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn appended_equals_uploaded(
        seed: u64,
        duplicates in select(vec!["error", "sum", "mean", "last", "max", "min"]),
        gaps in select(vec!["missing", "zero"]),
        rows_an_append in select(vec![1, 1, 7, 1_000]),
        header in select(vec![HEADER, ""]),
    ) {
        let query = format!("{COLUMNS}&duplicates={duplicates}&gaps={gaps}");
        let (days, rows): (Vec<_>, Vec<_>) = shop_rows(seed, if duplicates == "error" { 1 } else { 3 }).into_iter().unzip();
        let (first, later) = rows.split_at(days.partition_point(|&day| day < FIRST_DAYS));
        let mut series = read(HEADER.to_owned() + &first.concat(), &query);
        for rows in later.chunks(rows_an_append) {
            let text = header.to_owned() + &rows.concat();
            append(&mut series, &text, "").unwrap_or_else(|error| panic!("{text}: {error}"));
        }
        prop_assert_eq!(contents(&series), contents(&read(HEADER.to_owned() + &rows.concat(), &query)));
    }

    #[test]
    fn plain_values_appended_one_at_a_time_equal_their_upload(
        later in prop::collection::vec(select(vec!["7", "0", "12.5", "null", "-9999"]), 1..40),
        gaps in select(vec!["missing", "zero"]),
        keep in select(vec!["", "&keep=20d"]),
    ) {
        let query = format!("start=2024-01-01&frequency=daily&gaps={gaps}{keep}");
        let mut series = read("[5, 6, 7, null]", &query);
        later.iter().for_each(|value| append(&mut series, &format!("[{value}]"), "").unwrap());
        prop_assert_eq!(contents(&series), contents(&read(format!("[5, 6, 7, null, {}]", later.join(",")), &query)));
    }
}

#[test]
fn each_rule_joins_a_later_row_in_any_form() {
    for (rule, expected) in [("sum", 120.0), ("mean", 40.0), ("max", 90.0), ("min", 10.0), ("last", 90.0)] {
        for later in ["2024-01-02 20:00,90\n", r#"{"values": [90], "start": "2024-01-02"}"#] {
            let rows = "time,v\n2024-01-01 09:10,1\n2024-01-02 08:30,10\n2024-01-02 12:30,20\n";
            let mut series = read(rows, &format!("frequency=daily&duplicates={rule}"));
            append(&mut series, later, "").unwrap();
            assert_eq!(series.tracks[0].values, [1.0, expected], "{rule}: {later}");
        }
    }
}

#[test]
fn a_plan_is_replaced_and_not_averaged() {
    let rows = "time,n,price\n2024-01-01 09:10,1,2\n2024-01-01 17:00,1,4\n2024-01-02 08:30,1,3\n2024-01-03 00:00,,8\n";
    let mut series = read(rows, "value=n&covariates=price&frequency=daily&duplicates=sum");
    for (text, expected) in [
        ("time,n,price\n2024-01-03,,6\n", [3.0, 3.0, 6.0]),
        ("2024-01-03 09:00,1,5\n", [3.0, 3.0, 5.0]),
        ("2024-01-03 10:00,1,7\n", [3.0, 3.0, 6.0]),
        ("time,price\n2024-01-01,9\n", [9.0, 3.0, 6.0]),
    ] {
        append(&mut series, text, "").unwrap();
        assert_eq!(series.tracks[0].covariates[0], expected, "{text}");
    }
}

#[test]
fn values_with_no_stamps_do_not_skip_a_plan_of_nulls() {
    let rows = r#"[{"date": "2024-01-01", "value": 1, "price": 2}, {"date": "2024-01-02", "value": 2, "price": 3},
                   {"date": "2024-01-03", "value": null, "price": 4}]"#;
    let mut series = read(rows, "value=value&covariates=price");
    append(&mut series, "[3]", "").unwrap();
    assert_eq!(series.tracks[0].values, [1.0, 2.0, 3.0]);
}

#[test]
fn a_flag_that_was_blank_throughout_is_told_by_its_first_value() {
    for (first, blank, cells) in
        [("1", BlankMeaning::Off, "[0.0, 0.0, 1.0, 0.0]"), ("15", BlankMeaning::Missing, "[NaN, NaN, 15.0, NaN]")]
    {
        let mut series = read("date,n,x\n2024-01-01,1,\n2024-01-02,2,\n", "value=n&covariates=x");
        append(&mut series, &format!("2024-01-03,3,{first}\n"), "").unwrap();
        append(&mut series, "2024-01-04,4,\n", "").unwrap();
        assert_eq!((series.covariates[0].blank, &*format!("{:?}", series.tracks[0].covariates[0])), (blank, cells));
    }
}

#[test]
fn a_scenario_is_cleaned_as_an_upload_is() {
    let rows = lines(|day, units| format!("{day},{units},{},{}", day.day(), if day.day() % 5 == 0 { "1" } else { "" }));
    let series = read(format!("date,units,price,promo\n{rows}"), "value=units&covariates=price,promo");
    let future = |rows: &str, query: &str| {
        let text = format!("date,price,promo\n{rows}");
        read_future(&body(text), &mut Options::from_query(query).unwrap(), &series, &Limits::DEFAULT)
    };
    assert_eq!(future("2024-02-10,5,\n", "").unwrap().get(0, 1, 40), Some(0.0));
    assert_eq!(future("2204-02-10,5,1\n", "").unwrap_err().code, "stray_stamp");
    assert!(future("2024-02-10,-9999,1\n", "").unwrap_err().detail.contains("placeholder"));
    assert_eq!(future("2024-02-10,-9999,1\n", "missing=none").unwrap().get(0, 0, 40), Some(-9999.0));
}

#[test]
fn a_mistyped_year_is_refused_in_any_form_but_a_long_batch_is_not() {
    let mut series = read("date,shop,n\n2024-01-01,A,1\n2024-01-02,A,2\n", "by=shop&gaps=zero");
    for text in [
        "2025-01-03,A,5\n",
        "2023-01-03,A,5\n",
        "2024-01-03,A,5\n2204-01-04,A,5\n2204-01-05,A,5\n",
        "2204-01-03,B,5\n2204-01-04,B,5\n",
        r#"{"key": "A", "values": [5, 6], "start": "2204-01-03"}"#,
    ] {
        assert_eq!(append(&mut series, text, "").expect_err(text).code, "stray_stamp", "{text}");
    }
    append(&mut series, &format!("{:?}", [1; 2_000]), "key=A").unwrap();
    append(&mut series, "2060-01-01,A,5\n", "frequency=daily").unwrap();
    assert_eq!(series.summary().end.unwrap(), "2060-01-01");
}

#[test]
fn covariates_count_towards_the_limit_of_an_append() {
    let limits = Limits { max_points: 100, ..Limits::DEFAULT };
    let names: Vec<String> = (0..20).map(|nth| format!("x{nth}a")).collect();
    let row = |day: &str| format!("{day},1{}\n", ",2".repeat(20));
    let text = format!("date,n,{}\n{}{}", names.join(","), row("2024-01-01"), row("2024-01-02"));
    let series = read(text, &format!("value=n&covariates={}", names.join(",")));
    let patch = |day| read_patch(&body(row(day)), &mut Options::default(), &series, &limits);
    assert!(patch("2024-01-25").is_ok());
    assert_eq!(patch("2024-01-26").unwrap_err().code, "too_large");
}

#[test]
fn under_keep_memory_stays_flat_while_keys_come_and_go() {
    let limits = Limits { max_points: 200, max_keys: 6, ..Limits::DEFAULT };
    let mut series = read("date,pod,n\n2024-01-01,p0,0\n2024-01-01,all,0\n", "by=pod&frequency=daily&keep=30d");
    let mut sizes = Vec::new();
    for (nth, day) in days(1_000).enumerate().skip(1) {
        let rows = body(format!("{day},p{},{nth}\n{day},all,{}\n", nth / 10, nth % 7));
        series.apply(&read_patch(&rows, &mut Options::default(), &series, &limits).unwrap());
        sizes.push(series.heap_bytes());
    }
    let keys: Vec<_> = series.tracks.iter().map(|track| (&*track.key, track.values.len())).collect();
    assert_eq!(keys, [("all", 30), ("p97", 10), ("p98", 10), ("p99", 10)]);
    assert!(sizes[500..].iter().max() <= sizes[..500].iter().max());
    assert_eq!(refused("[1, 2]", "keep=30d", &["`frequency`"]).code, "no_frequency");
}

#[test]
fn a_deleted_date_is_its_whole_day_and_unstamped_points_go_by_index() {
    let remove = |series: &mut Series, from: &str, to: &str| {
        let [from, to] = [from, to].map(|text| (!text.is_empty()).then(|| text.to_owned()));
        remove_points(series, &RemovalOptions { key: None, from, to })
    };
    let mut series = read("[1, 2, 3, 4, 5, 6, 7, 8]", "start=2024-01-30T00:00:00&timezone=Asia/Tokyo&frequency=PT12H");
    remove(&mut series, "2024-02-01", "2024-02-01").unwrap();
    assert_eq!(values(&series.tracks[0])[3..7], [Some(4.0), None, None, Some(7.0)]);
    remove(&mut series, "", "2024-01").unwrap();
    remove(&mut series, "2024-02-02T03:00:00Z", "").unwrap();
    assert_eq!((values(&series.tracks[0]), series.missing()), (vec![None, None, Some(7.0)], 2));

    let mut series = read("[1, 2, 3, 4, null]", "");
    remove(&mut series, "3", "").unwrap();
    append(&mut series, "[9]", "").unwrap();
    assert_eq!(series.tracks[0].values, [1.0, 2.0, 9.0]);
    assert!(remove(&mut series, "2024-01-01", "").unwrap_err().detail.contains("`index`"));
    assert!(remove(&mut series, "3", "1").unwrap_err().detail.contains("earlier"));
}

#[test]
fn typed_options_read_as_a_query_does() {
    let text = "date;n\n01/02/2024;1,5\n01/02/2024;2\n02/02/2024;3\n";
    let options: ReadOptions = Options::from_query("date_format=dmy&duplicates=max").unwrap().into_group().unwrap();
    assert_eq!(crate::ingest::read(text, &options, &Limits::DEFAULT).unwrap().tracks[0].values, [2.0, 3.0]);
}

#[test]
fn a_part_period_is_withheld_until_the_rest_is_appended() {
    let rows: Vec<String> = days(400).map(|day| format!("{day},100\n")).collect();
    for gaps in ["missing", "zero"] {
        let query = format!("frequency=monthly&duplicates=sum&gaps={gaps}");
        let mut series = read(rows[19..364].concat(), &query);
        let sums = values(&series.tracks[0]);
        assert_eq!((sums.len(), sums[0], sums[1], sums[10]), (11, None, Some(2900.0), Some(3000.0)));
        assert!(has_warning(&series, "partial_period"));
        for rest in rows[364..].chunks(2).chain([&rows[..19]]) {
            append(&mut series, &rest.concat(), "").unwrap();
            assert!(values(&series.tracks[0]).into_iter().flatten().all(|sum| sum >= 2800.0));
        }
        assert_eq!(contents(&series), contents(&read(rows.concat(), &query)));
        assert_eq!((series.tracks[0].values.len(), series.missing()), (13, 0));
        append(&mut series, "2025-02-01,2800\n", "duplicates=last").unwrap();
        assert_eq!(series.tracks[0].values[13], 2800.0);
    }
    let working = days(182).filter(|day| day.weekday().to_monday_one_offset() < 6);
    assert!(read(csv("date,n", working), "frequency=monthly&duplicates=sum").warnings.is_empty());
}

#[test]
fn a_category_is_one_in_any_case() {
    let offers = ["flyer", "Coupon", "FLYER", "flyer", "coupon", "Coupon"];
    let rows: String = days(6).zip(offers).map(|(day, offer)| format!("{day},5,{offer}\n")).collect();
    let mut series = read(format!("date,n,offer\n{rows}"), "covariates=offer");
    append(&mut series, "2024-01-07,5,COUPON\n2024-01-08,5,TV\n2024-01-09,5,tv\n", "").unwrap();
    assert_eq!(series.covariates[0].categories.as_ref().unwrap(), &["Coupon", "flyer", "TV"]);
    assert_eq!(series.tracks[0].covariates[0], [1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 2.0, 2.0]);
}
