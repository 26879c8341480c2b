//! What banks, statistics offices, meters and analytics put around and into their tables.

use serde_json::json;

use super::*;

fn hours(count: usize) -> impl Iterator<Item = jiff::civil::DateTime> {
    date(2024, 1, 13).at(0, 0, 0, 0).series(1.hour()).take(count)
}

#[test]
fn facts_and_other_tables_around_the_series_are_left_out() {
    for (top, bottom) in [
        ("Account,DE12 3456\nFrom,2024-01-01\nTo,2024-02-09\n\n", "\nOpening,2024-01-01,5\n"),
        ("From,2024-01-01\nTo,2024-02-09\nRows,40\n", ""),
        ("Channel,Sessions\nSearch,9\nMail,2\nDirect,4\n\n", ""),
        ("", "\nChannel,Sessions\nSearch,9\nMail,2\nDirect,4\n"),
    ] {
        assert_clean(format!("{top}{}{bottom}", clean()), "");
    }
    for inner in ["\nSales report, page 2\n".replace(',', "") + "date,sales", "The till was moved here".to_owned()] {
        assert_clean(clean().replace("2024-02-01", &format!("{inner}\n2024-02-01")), "");
    }
    assert_clean(clean().replace("sales\n", "sales\n,2015=100\n"), "value=sales");
    let station = format!(
        "A star shows an estimate, as in 2021.\nday sales\nkg\n{}",
        lines(|day, value| format!("{day} {value}*"))
    );
    assert_clean(station.trim_end().to_owned() + " Provisional\n", "");
}

#[test]
fn one_of_several_tables_is_picked_by_its_header() {
    let text = format!("North\n{}\nSouth\n{}", clean().replace(".25", ""), clean());
    assert_eq!(refused(&text, "", &["several tables"]).choices[0].values, ["2", "45"]);
    assert_clean(&text, "header_row=45");
    assert_eq!(
        read(&text, "header_row=2").tracks[0].values[..],
        (0..40).map(|row| amount(row) - 0.25).collect::<Vec<_>>()
    );
}

#[test]
fn dates_are_found_by_their_cells_under_any_name() {
    assert_clean(
        format!("stn,when,sales\n{}", lines(|day, value| format!("7,{},{value}", day.strftime("%Y%m%d")))),
        "value=sales",
    );
    assert_clean(lines(|day, value| format!("{},{value}", day.strftime("%Y,%m,%d"))), "");
    let old = || date(1749, 1, 1).series(1.month()).take(30);
    for pattern in ["%Y,%-m", "%Y,%B", "%Y%m"] {
        let text = csv("", old().map(|month| month.strftime(pattern).to_string()));
        assert_continues(&text, "", &["1751-07-01"]);
    }
    assert_continues(&csv("land,AD,n", (1659..1700).map(|year| format!("England,{year}"))), "", &["1700-01-01"]);
    for eras in [
        ["H31.4.29", "H31.4.30", "R1.5.1"],
        ["平成31年4月29日", "平成31年4月30日", "令和元年5月1日"],
        ["108/04/29", "108/04/30", "108/05/01"],
    ] {
        assert_continues(&csv("基準日,n", eras), "", &["2019-05-02"]);
    }
}

#[test]
fn an_interval_is_its_start() {
    for (start, end) in [("%F %R", "-%R"), ("%d.%m.%Y %R", " - %d.%m.%Y %R"), ("%FT%R", "/%FT%R"), ("%F %R", ",%F %R")]
    {
        let header = if end.starts_with(',') { "a,b,kWh" } else { "time,kWh" };
        let cells = hours(30).map(|hour| format!("{}{}", hour.strftime(start), (hour + 1.hour()).strftime(end)));
        assert_continues(&csv(header, cells), "", &["2024-01-14T06:00:00"]);
    }
    for (start, end) in [("%F", " to %F"), ("%d.%m.%Y", " – %d.%m.%Y"), ("%b %-d", " - %b %-d %Y"), ("%F", ",%F")] {
        let header = if end.starts_with(',') { "Week start,Week end,n" } else { "week,n" };
        let weeks = date(2023, 12, 30).series(1.week()).take(5);
        let cells = weeks.map(|day| format!("{}{}", day.strftime(start), (day + 6.days()).strftime(end)));
        assert_continues(&csv(header, cells), "", &["2024-02-03"]);
    }
    let wide = "day,00:00-08:00,08:00-16:00,16:00-00:00\n2024-01-01,1,2,3\n2024-01-02,4,5,6\n";
    assert_continues(wide, "", &["2024-01-03T00:00:00"]);
}

#[test]
fn a_merged_date_covers_the_rows_below_it() {
    let series = read(format!("date,shop,n\n{}", lines(|day, value| format!("{day},A,1\n,B,{value}"))), "by=shop");
    assert_eq!(series.tracks[1].values[..], (0..40).map(amount).collect::<Vec<_>>());
    let cell =
        |hour: jiff::civil::DateTime| hour.strftime(if hour.hour() == 0 { "%F,%-H" } else { ",%-H" }).to_string();
    assert_continues(&csv("date,hour,kWh", hours(48).map(cell)), "", &["2024-01-15T00:00:00"]);
}

#[test]
fn years_quarters_and_months_are_read_one_at_a_time() {
    let quarters = (0..8).map(|at| format!("{} Q{}", 2021 + at / 4, at % 4 + 1));
    let labels = ["2021", "2022"].map(String::from).into_iter().chain(quarters);
    let text = csv("Title,Rate", labels.chain(months(24).map(|month| month.strftime("%Y %b").to_string())));
    assert_eq!(refused(&text, "", &["2021 Q1", "`frequency`"]).choices[0].values, ["P1M", "P3M", "P1Y"]);
    for (frequency, rows) in [("yearly", 0..2), ("quarterly", 2..10), ("monthly", 10..34)] {
        let series = read(&text, &format!("frequency={frequency}"));
        assert_eq!(series.tracks[0].values[..], rows.map(amount).collect::<Vec<_>>());
    }
}

#[test]
fn one_session_on_a_sunday_is_left_out_of_a_working_week() {
    let open = days(89).filter(|day| day.weekday().to_monday_one_offset() < 6 || *day == date(2024, 2, 4));
    let text = csv("date,close", open);
    assert_continues(&text, "", &["2024-04-01"]);
    assert!(read(&text, "").warnings[0].message.contains("2024-02-04"));
    assert_eq!(read(&text, "frequency=daily").tracks[0].values[34], amount(25));
}

#[test]
fn a_shop_that_has_begun_to_open_on_saturdays_keeps_them() {
    let open =
        days(700).filter(|day| day.weekday().to_monday_one_offset() < if *day < date(2025, 11, 10) { 6 } else { 7 });
    let series = read(csv("date,sales", open), "");
    assert_eq!(series.summary().end.unwrap(), "2025-11-29");
}

#[test]
fn a_list_in_another_column_does_not_turn_thousands_into_decimals() {
    let text = lines(|day, _| format!("{day},\"9,5{:02}\",\"1,2\"", day.day()));
    refused(format!("date,visits,sites\n{text}"), "value=visits", &["`decimal`"]);
}

#[test]
fn a_late_change_of_step_is_named() {
    let text = |first: i64, then: i64| {
        let minutes = (0..910).map(|row: i64| first * row.min(900) + then * (row - 900).max(0));
        csv("time,wh", minutes.map(|minutes| date(2024, 1, 1).at(0, 0, 0, 0) + minutes.minutes()))
    };
    for text in [text(60, 15), text(15, 60)] {
        assert_eq!(refused(&text, "", &["15 minutes", "1 hour", "row 903"]).choices[0].values, ["PT1H"]);
        assert_eq!(read(&text, "frequency=PT1H&duplicates=mean").summary().start.unwrap(), "2024-01-01T00:00:00");
    }
}

#[test]
fn a_time_that_drifts_by_milliseconds_is_whole() {
    let drifting = hours(48).enumerate().map(|(row, hour)| hour - (row as i64 / 20).milliseconds());
    assert_continues(&csv("time,load", drifting), "", &["2024-01-15T00:00:00"]);
}

#[test]
fn decimal_commas_beside_a_column_make_its_points_thousands() {
    let with = |change: &str| format!("date,last,change\n{}", lines(|day, _| format!("{day},118.087,\"{change}\"")));
    assert_eq!(read(with("-0,47%"), "value=last").tracks[0].values[0], 118_087.0);
    assert_eq!(read(with("-0.47%"), "value=last").tracks[0].values[0], 118.087);
}

#[test]
fn symbols_in_windows_1252_do_not_sway_the_decoding() {
    for cell in ["1\u{a0}201,50\u{a0}€", "£1201.50", "¥1201.50"] {
        let text = format!("date;Quantité\n{}", lines(|day, _| format!("{day};{cell}")));
        assert_eq!(read(encoding_rs::WINDOWS_1252.encode(&text).0, "value=Quantité").tracks[0].values[0], 1201.5);
    }
}

#[test]
fn a_table_is_found_at_any_depth_of_json() {
    let each = |item: &dyn Fn(usize, String, f64) -> serde_json::Value| {
        days(40).enumerate().map(|(row, day)| item(row, day.to_string(), amount(row))).collect::<Vec<_>>()
    };
    let indexed = |items: &[serde_json::Value]| {
        items.iter().enumerate().map(|(row, item)| (row.to_string(), item.clone())).collect::<serde_json::Value>()
    };
    let (stamps, amounts) = (each(&|_, day, _| json!(day)), each(&|_, _, value| json!(value)));
    let (rows, pairs) =
        (each(&|_, day, value| json!({"day": day, "n": value})), each(&|_, day, value| json!([day, value])));
    let by_day: serde_json::Value =
        days(40).zip(&amounts).map(|(day, value)| (day.to_string(), json!({"USD": value}))).collect();
    for shape in [
        json!({"energy": {"unit": "Wh", "values": rows}}),
        json!({"status": "ok", "frequency": "Daily, 7-Day", "count": 40, "data": {"items": rows}}),
        json!([{"page": 1}, rows]),
        json!({"latitude": 52.5, "daily": {"time": stamps, "rain": amounts}}),
        json!({"chart": [{"timestamp": stamps, "quote": [{"close": amounts}]}]}),
        json!({"base": "EUR", "rates": by_day}),
        json!([{"target": "a", "datapoints": pairs}]),
        json!(each(&|_, day, value| json!({"period": {"start": day}, "metrics": [{"amount": value}]}))),
        json!({"ds": indexed(&stamps), "sold": indexed(&amounts)}),
        indexed(&rows),
        json!({"columns": ["sold"], "index": stamps, "data": each(&|_, _, value| json!([value]))}),
    ] {
        assert_clean(shape.to_string(), "");
    }
    let two = json!({"data": {"prices": pairs, "volumes": pairs[..9]}}).to_string();
    assert_eq!(refused(&two, "", &["several tables"]).choices[0].values, ["data.prices", "data.volumes"]);
    assert_clean(&two, "json_path=data.prices");
    assert!(try_read(json!({"data": rows, "gaps": "zero", "keep": "9d", "gapz": 1}).to_string(), "").is_err());
}

#[test]
fn a_file_that_is_no_table_is_called_what_it_is() {
    for (file, word) in [
        (&b"\x89PNG\r\n\x1a\n"[..], "picture"),
        (b"%PDF-1.7\n", "PDF"),
        (b"Dear all,\n\nthe figures for 2024 follow next week, as we agreed.\nBest regards\n", "letter"),
    ] {
        assert!(refused(file, "", &[word]).choices.is_empty());
    }
}

#[test]
fn a_refusal_quotes_stamps_as_the_file_has_them() {
    let text = csv("date,n", days(40).map(|day| day.strftime("%d.%m.%Y").to_string()));
    refused(text.replace("21.01.2024", "20.01.2024"), "", &["20.01.2024"]);
    refused(text.replace("21.01.2024", "21.01.2204"), "", &["21.01.2204"]);
}
