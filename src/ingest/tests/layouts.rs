use super::*;

fn data() -> String {
    lines(|day, value| format!("{day},{value}"))
}

#[test]
fn titles_comments_and_extra_header_rows_are_passed_over() {
    for top in [
        "",
        "Daily sales 2024,\n,\n Date , Sales \n",
        "Daily sales\n",
        "# Exported: 2024-05-01, by the shop, at noon\n# Source: till\ndate,sales\n",
        "2024-05-01\ndate,sales\n",
        "latitude,longitude,elevation\n52.5,13.4,38\n\ntime,rain (mm)\n",
        "Details,Values\ndate,sales\n",
        "date,sales\n,kg\n",
        "date,sales\nUTC,units\n",
        "# date,sales\n",
        "date,sales\nTotal,41000\n",
        "Price,Close\nTicker,ACME\nDate,\n",
    ] {
        assert_clean(format!("{top}{}", data()), "");
    }
    for top in ["Details,Values\ndate,sales\n", "date,sales\n,kg\n", "Station,12\nWann,Sales\n"] {
        assert_clean(format!("{top}{}", data()), "value=sales");
    }
}

#[test]
fn totals_and_footnotes_are_left_out_and_reported() {
    let total: f64 = (0..40).map(amount).sum();
    for bottom in [
        &format!("Total,{total}\n"),
        &format!(",{total}\n"),
        "2024 Total,5\n",
        "Average,1\n\nSource: the till, 2024\n",
        "(40 rows)\n",
        "Exported at\n2024-03-01 10:00\n",
        "合计,9\n",
    ] {
        assert_clean(clean() + bottom, "");
        assert!(has_warning(&read(clean() + bottom, ""), "rows_skipped"));
    }
    assert_continues(&(csv("year,rain", 2000..2024) + "Mean,120\nStd dev,3\n"), "", &["2024-01-01"]);
    let alone = format!("sales\n{}{total}\n", lines(|_, value| value.to_string()));
    assert_eq!(read(alone, "").tracks[0].values.len(), 40);
}

#[test]
fn subtotals_and_repeated_headers_are_left_out() {
    for inner in ["January total,123", "date,sales", "# checked", ",", "   "] {
        assert_clean(clean().replace("2024-02-01", &format!("{inner}\n2024-02-01")), "");
    }
}

#[test]
fn a_mistyped_first_or_last_row_is_refused_and_not_skipped() {
    refused(clean().replace("2024-01-01", "2024-13-01"), "", &["row 2", "2024-13-01"]);
    refused(clean().replace("2024-02-09", "2024-02-31"), "", &["row 41", "2024-02-31"]);
    refused(clean().replace("2024-01-01,900.25", "2024-01-01,abc"), "", &["row 2", "abc"]);
    refused(clean() + ",77\n", "", &["row 42", "no stamp"]);
    refused("sales\n12o4\n5\n6\n7\n8\n", "", &["row 2", "12o4"]);
    refused("sales\n5\n6\n7\n8\n12o4\n", "", &["row 6", "12o4"]);
}

#[test]
fn index_empty_and_text_columns_are_not_values() {
    let row = |day: Date| i32::from(day.day_of_year());
    assert_clean(format!(",date,sales\n{}", lines(|day, value| format!("{},{day},{value}", row(day) - 1))), "");
    assert_clean(
        format!("No,sales,,date,note,\n{}", lines(|day, value| format!("{},{value},,{day},ok,", row(day) + 41_000))),
        "",
    );
    assert_clean(format!("date,sales\n{}", lines(|day, value| format!("{},{day},{value}", row(day)))), "value=sales");
    assert_clean(
        format!("date,month,year,sales\n{}", lines(|day, value| format!("{day},{},2024,{value}", day.month()))),
        "",
    );
}

#[test]
fn a_separator_inside_a_value_is_refused() {
    refused(clean().replace("1011.25", "1,011.25"), "", &["row 5", "more fields"]);
    refused(clean().replace('.', ","), "", &["row 2", "more fields"]);
}

#[test]
fn several_value_or_date_columns_are_listed() {
    let error = refused(
        format!("Date,Open,Close\n{}", lines(|day, value| format!("{day},{value},{value}"))),
        "",
        &["Open", "Close"],
    );
    assert_eq!(error.choices[0].values, ["Open", "Close", "*"]);
    refused(
        format!("ordered,shipped,n\n{}", lines(|day, value| format!("{day},{},{value}", day + 2.days()))),
        "",
        &["`time`", "shipped"],
    );
    refused(clean(), "value=price", &["price", "sales"]);
}

#[test]
fn dates_are_joined_from_their_parts() {
    assert_clean(
        format!("year,month,day,sales\n{}", lines(|day, value| format!("{},{value}", day.strftime("%Y,%-m,%-d")))),
        "",
    );
    assert_clean(
        format!("a,b,c,sales\n{}", lines(|day, value| format!("{},{value}", day.strftime("%d,%b,%Y")))),
        "time=c,b,a",
    );
    assert_clean(format!("year,day,sales\n{}", lines(|day, value| format!("2024,{},{value}", day.day_of_year()))), "");
    assert_continues(
        &csv("Year,Month,n", months(14).map(|month| month.strftime("%Y,%B").to_string())),
        "",
        &["2022-03-01"],
    );
    assert_continues(&csv("年,月,量", ["2023年,11月", "2023年,12月", "2024年,1月"]), "", &["2024-02-01"]);
    assert_continues(
        &csv("Date,Time,kW", ["2024-01-01,00:00-01:00", "2024-01-01,01:00-02:00"]),
        "",
        &["2024-01-01T02:00:00"],
    );
    assert_continues(&csv("year,n", ["98", "99", "00"]), "", &["2001-01-01"]);
    assert_continues(&csv("Year,Quarter,n", ["2022,3", ",4", "2023,1", ",2"]), "", &["2023-07-01"]);
    assert_continues(&csv("year,week,n", ["2020,52", "2020,53", "2021,1"]), "", &["2021-01-11"]);
    let hours = |stamp: fn(Date, i32) -> String| days(2).flat_map(move |day| (0..24).map(move |hour| stamp(day, hour)));
    assert_continues(&csv("Date,Time,kW", hours(|day, hour| format!("{day},{hour}:00"))), "", &["2024-01-03T00:00:00"]);
    assert_continues(
        &csv("Date,Hour,kW", hours(|day, hour| format!("{day},{}", hour + 1))),
        "",
        &["2024-01-03T01:00:00"],
    );
}

#[test]
fn a_year_a_row_and_a_month_a_column_is_one_series() {
    let year =
        |year: i32| format!("{year},{}\n", (1..=12).map(|month| month.to_string()).collect::<Vec<_>>().join(","));
    let text =
        format!("Year,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec\n{}{}{}", year(2021), year(2022), year(2023));
    assert_continues(&text, "", &["2024-01-01"]);
    assert_continues("date,00:00,08:00,16:00\n2024-01-01,1,2,3\n2024-01-02,4,5,6\n", "", &["2024-01-03T00:00:00"]);
    assert_continues("month,2024-01,2024-02,2024-03\nsales,5,6,7\n", "", &["2024-04-01"]);
}

#[test]
fn numbered_rows_are_ordered_and_keep_their_gaps() {
    let of = |text: &str| values(&read(text, "").tracks[0]);
    let expected = [Some(7.0), Some(8.0), None, Some(9.0)];
    for text in [
        "week,sales\n4,9\n1,7\n2,8\n",
        "Week,sales\nW1,7\nW2,8\nW4,9\n",
        "week,sales\n51,7\n52,8\n1,\n2,9\n",
        "sales\n7\n8\n\n9\n",
    ] {
        assert_eq!(of(text), expected, "{text}");
    }
    assert_eq!(of("time\n2001\n2002\n2003\n"), [Some(2001.0), Some(2002.0), Some(2003.0)]);
    for text in ["106\n107\n108\n", "1 106\n2 107\n3 108\n", "106, 107, 108\n", ",0\n0,106\n1,107\n2,108\n"] {
        assert_eq!(of(text), [Some(106.0), Some(107.0), Some(108.0)], "{text}");
    }
    assert_eq!(of("1\n\n2\n\n3\n\n").len(), 3);
}

#[test]
fn a_value_is_not_passed_over_for_its_name() {
    for name in ["min", "T", "NO", "hr", "mm", "n", "x"] {
        let text = format!("date,{name},other\n{}", lines(|day, value| format!("{day},{},{value}", value as i64 % 97)));
        refused(text, "", &["`value`", name]);
    }
}

#[test]
fn with_no_plan_the_value_is_guessed_by_its_name_or_its_variety() {
    let rows: String =
        days(20).zip(0..).map(|(day, nth)| format!("{day},{}.5,{},{}\n", nth % 2, nth % 7, nth * nth)).collect();
    for (header, likely) in [("price,Units sold,visits", "Units sold"), ("p,q,r", "r")] {
        let asked = refused(format!("date,{header}\n{rows}"), "", &["`value`"]).preview.unwrap();
        let guessed = asked.columns.iter().find(|column| column.guess == Some(crate::error::ColumnRole::Value));
        assert_eq!(guessed.unwrap().name, likely);
    }
}

#[test]
fn a_column_that_groups_the_keys_is_guessed_to_be_one_of_them() {
    use crate::error::ColumnRole::{Key, PastOnly};
    let row = |day: Date, (sku, kind): (&str, &str)| {
        format!("{day},{sku},{kind},{},{}\n", ["dry", "wet"][day.day() as usize % 2], day.day())
    };
    let rows: String =
        days(20).flat_map(|day| [("A", "tea"), ("B", "tea"), ("C", "cake")].map(|sku| row(day, sku))).collect();
    let series = read(format!("date,sku,kind,weather,units\n{rows}"), "by=sku");
    let guesses: Vec<_> = series.reading.preview.unwrap().columns.iter().map(|column| column.guess).collect();
    assert_eq!(guesses, [None, None, Some(Key), Some(PastOnly), None]);
}

#[test]
fn each_column_is_reported_with_its_role_or_a_guess() {
    use crate::error::ColumnRole::{self, Key, KnownAhead, PastOnly, Unused, Value};
    let row = |day: Date, shop: &str| {
        let (nth, is_past) = (day.day_of_year(), day.month() == 1);
        let past = |value: i16| if is_past { value.to_string() } else { String::new() };
        let (units, visits, promo) =
            (past(nth + shop.len() as i16), past(7 * nth), if nth % 5 == 0 { "x" } else { "" });
        format!("{day},{shop},{}.5,{units},{visits},{promo},EUR,note {nth} {shop}\n", nth % 3)
    };
    let rows: Vec<String> = days(40).flat_map(|day| ["A", "BB"].map(|shop| row(day, shop))).collect();
    let roles =
        |preview: &crate::error::Preview| preview.columns.iter().map(|it| (it.role, it.guess)).collect::<Vec<_>>();
    let could_be = |guess| (Unused, Some(guess));
    for rows in [rows.concat(), rows.iter().rev().cloned().collect()] {
        let text = format!("date,shop,price,units,visits,promo,currency,note\n{rows}");
        let asked = refused(&text, "", &["`value`"]).preview.unwrap();
        assert_eq!(
            roles(&asked)[..4],
            [(ColumnRole::Date, None), could_be(Key), could_be(KnownAhead), could_be(Value)]
        );
        assert_eq!(asked.rows[0].join(","), rows.lines().next().unwrap());

        let series = read(&text, "value=units&by=shop&covariates=price");
        let rest = [could_be(PastOnly), could_be(KnownAhead), (Unused, None), (Unused, None)];
        let given = [ColumnRole::Date, Key, KnownAhead, Value].map(|role| (role, None));
        assert_eq!(roles(series.reading.preview.as_ref().unwrap()), [given, rest].concat());
        assert_eq!(series.reading.unused, ["visits", "promo", "currency", "note"]);
        assert!(series.warnings.iter().any(|it| it.code == "columns_skipped" && it.message.contains("visits")));
    }
}
