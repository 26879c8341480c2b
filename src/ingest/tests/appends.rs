use super::*;

pub(super) fn append(series: &mut Series, text: &str, query: &str) -> Result<()> {
    let patch = read_patch(&body(text), &mut Options::from_query(query)?, series, &Limits::DEFAULT)?;
    series.apply(&patch);
    Ok(())
}

#[test]
fn a_point_is_appended_in_any_form() {
    for text in [
        "[7]",
        "7",
        r#"{"values": [7]}"#,
        r#"{"values": [7], "start": "2024-02-10"}"#,
        r#"{"timestamp": "2024-02-10", "value": 7}"#,
        r#"{"rows": [{"date": "2024-02-10T00:00:00Z", "sales": 7}]}"#,
        r#"[{"index": 41, "value": 7}]"#,
        r#"[["2024-02-10", 7]]"#,
        "2024-02-10,7",
        "date,sales\n2024-02-10,7\n",
        "sales\n7\n",
    ] {
        let mut series = read(clean(), "");
        append(&mut series, text, "").unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(series.tracks[0].values[39..], [amount(39), 7.0], "{text}");
    }
}

#[test]
fn a_correction_replaces_and_only_null_erases() {
    let mut series = read(clean(), "");
    append(&mut series, "date,sales\n2024-01-01,1\n2024-01-02,\n2024-02-12,-9999\n2023-12-30,2\n", "").unwrap();
    append(&mut series, r#"[{"timestamp": "2024-01-03", "value": null}]"#, "").unwrap();
    assert_eq!(values(&series.tracks[0])[..5], [Some(2.0), None, Some(1.0), Some(amount(1)), None]);
    assert_eq!((series.summary().length, series.missing()), (42, 2));
}

#[test]
fn an_append_is_read_as_the_upload_was() {
    let mut series = read(csv("date,sales", days(40).map(|day| day.strftime("%d/%m/%Y").to_string())), "");
    append(&mut series, "10/02/2024,7\n", "").unwrap();
    assert_eq!(series.tracks[0].values.len(), 41);

    let mut ends = read(csv("month,n", months(5).map(Date::last_of_month)), "");
    append(&mut ends, "month,n\n2021-06,7\n", "").unwrap();
    assert_eq!(next_stamps(&ends, 1), ["2021-07-31"]);

    let mut orders =
        read("time,n\n2024-01-01 09:10,1\n2024-01-01 17:00,2\n2024-01-02 08:30,3\n", "frequency=daily&duplicates=sum");
    append(&mut orders, "time,n\n2024-01-02 23:00,4\n2024-01-03 01:00,5\n", "").unwrap();
    append(&mut orders, "time,n\n2024-01-01,9\n", "duplicates=last").unwrap();
    assert_eq!(orders.tracks[0].values, [9.0, 7.0, 5.0]);
}

#[test]
fn an_append_follows_a_clock_change_but_not_another_offset() {
    let mut series = read("[1, 2]", "start=2023-10-29T01:00:00%2B02:00&frequency=hourly");
    append(&mut series, "2023-10-29T02:00:00+01:00,3", "").unwrap();
    append(&mut series, "2023-10-29T10:00:02+08:00,4", "").unwrap();
    let summary = series.summary();
    assert_eq!(
        (summary.start.unwrap(), summary.end.unwrap()),
        ("2023-10-29T01:00:00+02:00".into(), "2023-10-29T03:00:00+01:00".into())
    );
}

#[test]
fn a_wrong_append_is_refused_with_its_cause() {
    let mut weekly = read(csv("date,kg", days(70).step_by(7)), "");
    for (text, word) in [
        ("2024-03-13,5", "nearest is 2024-03-11"),
        ("2204-03-12,5", "far from"),
        ("04/03/2024,5", "date_format"),
        ("2024-03-11,5\n2024-03-11,6\n", "duplicates"),
        ("2024-03-11,52024-03-18,6", "--data-binary"),
        ("[]", "no values"),
        (r#"{"values": [1], "frequency": "P1D"}"#, "P1W"),
        (r#"{"values": [1], "key": "a"}"#, "no keys"),
    ] {
        let error = append(&mut weekly, text, "").expect_err(text);
        assert!(error.detail.contains(word), "{text}: {error}");
    }
    assert!(append(&mut read("[1, 2]", ""), "2024-01-01,5", "").unwrap_err().detail.contains("no stamps"));
}

#[test]
fn an_append_reaches_any_key_in_any_layout() {
    let long = ("date,shop,n\n2024-01-01,A,1\n2024-01-02,A,2\n2024-01-01,B,x1\n", "by=shop");
    let columns = ("date,A,B\n2024-01-01,1,3\n2024-01-02,2,4\n", "value=*");
    let wide = ("shop,2024-01-01,2024-01-02\nA,1,2\nB,3,4\n", "by=shop");
    for ((upload, query), own) in
        [(long, "2024-01-03,B,9"), (columns, "date,B\n2024-01-03,9\n"), (wide, "shop,2024-01-03\nB,9\n")]
    {
        for text in [
            own,
            r#"[{"key": "B", "timestamp": "2024-01-03", "value": 9}]"#,
            r#"{"key": "B", "start": "2024-01-03", "values": [9]}"#,
        ] {
            let mut series = read(upload, query);
            append(&mut series, text, "").unwrap_or_else(|error| panic!("{text}: {error}"));
            assert_eq!((series.tracks[1].values[2], &series.tracks[1].error), (9.0, &None), "{text}");
        }
        let mut series = read(upload, query);
        assert!(append(&mut series, "[5]", "").unwrap_err().detail.contains("`key`"));
        append(&mut series, "[5]", "key=C").unwrap();
        assert_eq!((series.find("C"), series.tracks[2].start), (Some(2), 2));
    }
}

fn promotions() -> Series {
    read(
        "date,shop,n,price,sky\n2024-01-01,A,1,2,sun\n2024-01-02,A,2,3,rain\n2024-01-02,B,2,3,sun\n",
        "by=shop&covariates=price,sky",
    )
}

#[test]
fn covariates_are_appended_with_or_without_values() {
    let mut series = promotions();
    append(&mut series, "date,shop,sky\n2024-01-03,A,snow\n", "").unwrap();
    append(&mut series, "date,shop,n\n2024-01-03,A,5\n", "").unwrap();
    assert_eq!((series.tracks[0].values[2], series.tracks[0].covariates[1][2]), (5.0, 2.0));
    assert_eq!(series.covariates[1].categories.as_ref().unwrap()[2], "snow");
}

#[test]
fn a_scenario_is_for_one_key_or_for_all() {
    let series = promotions();
    let future = |text: &str| read_future(&body(text), &mut Options::default(), &series, &Limits::DEFAULT);
    let mixed = future(r#"{"horizon": 1, "future": [{"timestamp": "2024-01-03", "price": 4}, {"timestamp": "2024-01-03", "shop": "B", "price": 5}]}"#).unwrap();
    assert_eq!((mixed.get(0, 0, 2), mixed.get(1, 0, 2), mixed.get(0, 1, 2)), (Some(4.0), Some(5.0), None));
    assert_eq!(future("date,sky\n2024-01-03,sun\n").unwrap().get(1, 1, 2), Some(1.0));
    assert_eq!(future(r#"{"future": [{"price": 1}, {"price": 2}]}"#).unwrap().get(0, 0, 3), Some(2.0));
    assert!(future(r#"{"horizon": 3}"#).unwrap().is_empty() && future("").unwrap().is_empty());
    for (text, word) in [
        ("date,sky\n2024-01-03,hail\n", "hail"),
        ("date,shop,price\n2024-01-03,Z,1\n", "Z"),
        ("date,price,skye\n2024-01-03,1,sun\n", "skye"),
    ] {
        assert!(future(text).expect_err(text).detail.contains(word), "{text}");
    }
}

#[test]
fn one_body_may_hold_a_series_and_its_future() {
    let text = r#"{"rows": [{"timestamp": "2024-01-01", "value": 1, "price": 2}, {"timestamp": "2024-01-02", "value": 1, "price": 2}],
                   "covariates": ["price"], "future": [{"timestamp": "2024-01-03", "price": 7}]}"#;
    let mut options = Options::default();
    let series = read_series(&body(text), &mut options, &Limits::DEFAULT).unwrap();
    assert_eq!(read_future(&Body::default(), &mut options, &series, &Limits::DEFAULT).unwrap().get(0, 0, 2), Some(7.0));
    options.finish().unwrap();
}
