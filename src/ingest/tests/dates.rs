use super::*;

fn spelled(dates: impl Iterator<Item = Date>, pattern: &str) -> String {
    csv("date,sales", dates.map(|day| format!("\"{}\"", day.strftime(pattern))))
}

#[test]
fn every_usual_spelling_of_a_day_is_read() {
    for pattern in [
        "%d.%m.%Y",
        "%-m/%-d/%Y",
        "%d/%m/%y",
        "%m-%d-%y",
        "%y/%m/%d",
        "%Y%m%d",
        "%d%m%Y",
        "%y%m%d",
        "%Y/%-m/%-d",
        "%d-%b-%Y",
        "%d-%b-%y",
        "%d%b%Y",
        "%B %-d, %Y",
        "%A, %-d %B %Y",
        "%a %b %d %Y",
        "%Y年%m月%d日",
        "%Y년 %-m월 %-d일",
        "%Y. %m. %d.",
        "%G-W%V-%u",
        "%Y-%j",
        "%-dth of %B %Y",
    ] {
        assert_clean(spelled(days(40), pattern), "");
    }
    assert_clean(spelled(days(40), "%-d. %B %Y").replace("January", "Januar").replace("February", "février"), "");
    assert_clean(spelled(days(40), "%d~%m~%Y"), "date_format=%25d~%25m~%25Y");
    assert_clean(csv("date,sales", 45_292..45_332), "");
    assert_continues(
        &csv("日期,量", ["二〇二四年一月十九日 星期五", "二〇二四年一月二十日 星期六"]),
        "",
        &["2024-01-21"],
    );
}

#[test]
fn every_usual_spelling_of_a_time_is_read() {
    let hours = || date(2024, 1, 13).at(0, 0, 0, 0).series(1.hour()).take(30);
    let text = |pattern: &str| csv("time,load", hours().map(|hour| format!("\"{}\"", hour.strftime(pattern))));
    for pattern in [
        "%F %H:%M",
        "%-m/%-d/%Y %-I:%M:%S %p",
        "%d.%m.%Y, %H:%M",
        "%Y%m%d%H",
        "%Y%m%d%H%M%S",
        "%Y%m%dT%H%M%S",
        "%F %T.000",
        "%a %b %e %T %Y",
        "%Y年%m月%d日 %H时%M分",
        "%F %H",
    ] {
        assert_continues(&text(pattern), "", &["2024-01-14T06:00:00"]);
    }
    for pattern in [
        "%FT%T+0800",
        "%F %T+08",
        "%d/%b/%Y:%T +0800",
        "%a %b %d %Y %T GMT+0800 (China Standard Time)",
        "%FT%T+08:00[Asia/Shanghai]",
    ] {
        assert_continues(&text(pattern), "", &["2024-01-14T06:00:00+08:00"]);
    }
    for pattern in ["%FT%TZ", "%F %T UTC", "%a, %d %b %Y %T GMT"] {
        assert_continues(&text(pattern), "", &["2024-01-14T06:00:00Z"]);
    }
}

#[test]
fn labels_stand_for_the_first_day_of_their_period() {
    for pattern in [
        "%Y-%m",
        "%YM%m",
        "%b %Y",
        "%b-%y",
        "%y-%b",
        "%m/%Y",
        "%m.%Y",
        "%Y.%m",
        "%Y%m",
        "%Y年%-m月",
        "01/%m/%Y",
        "%m/01/%y",
    ] {
        assert_continues(&spelled(months(36), pattern), "", &["2024-01-01", "2024-02-01"]);
    }
    assert_continues(
        &csv("time,n", (0..24).map(|month| format!("{:.3}", 2022.0 + f64::from(month) / 12.0))),
        "",
        &["2024-01-01"],
    );
    let quarters: [fn(i32, i32) -> String; 8] = [
        |year, part| format!("{year}.{part}"),
        |year, part| format!("{year} {}", ["I", "II", "III", "IV"][part as usize - 1]),
        |year, part| format!("{year}-Q{part}"),
        |year, part| format!("Q{part} {year}"),
        |year, part| format!("{part}Q{}", year % 100),
        |year, part| format!("{year}年第{}季度", ["一", "二", "三", "四"][part as usize - 1]),
        |year, part| format!("{}", f64::from(year) + f64::from(part - 1) / 4.0),
        |year, part| format!("{year}q{part}"),
    ];
    for spell in quarters {
        assert_continues(
            &csv("quarter,n", (0..8).map(|at| spell(2022 + at / 4, at % 4 + 1))),
            "",
            &["2024-01-01", "2024-04-01"],
        );
    }
    for years in [
        ["2021", "2022*", "2023 (p)"],
        ["2021", "2022", "2023"],
        ["FY2021", "FY2022", "FY2023"],
        ["2021年", "2022年", "2023年"],
        ["2021/22", "2022/23", "2023/24"],
    ] {
        assert_continues(&csv("year,n", years), "", &["2024-01-01"]);
    }
    for weeks in [
        ["2020-W52", "2020-W53", "2021-W01"],
        ["202052", "202053", "202101"],
        ["KW 52/2020", "KW 53/2020", "KW 1/2021"],
        ["2020-52", "2020-53", "2021-01"],
    ] {
        assert_continues(&csv("week,n", weeks), "", &["2021-01-11"]);
    }
}

#[test]
fn epochs_are_read_in_any_unit() {
    for zeros in ["", ".0", "000", "000000", "000000000"] {
        assert_continues(
            &csv("at,cpu", (0..9).map(|at| format!("{}{zeros}", 1_704_067_200 + 300 * at))),
            "",
            &["2024-01-01T00:45:00Z"],
        );
    }
}

#[test]
fn day_or_month_first_is_refused_when_nothing_tells() {
    let text = spelled(days(12), "%d/%m/%Y");
    assert_eq!(refused(&text, "", &["02/01/2024", "`date_format`"]).choices[0].values, ["dmy", "mdy"]);
    for format in ["dmy", "DD/MM/YYYY", "%25d/%25m/%25Y"] {
        assert_continues(&text, &format!("date_format={format}"), &["2024-01-13"]);
    }
    assert_continues(&text, "date_format=mdy", &["2025-01-01"]);
    assert_continues(&spelled(days(12), "%a %d/%m/%Y"), "", &["2024-01-13"]);
    assert_continues(&spelled(days(31), "%d/%m/%y"), "", &["2024-02-01"]);
    assert_continues(&spelled(days(366), "%d/%m/%y"), "", &["2025-01-01"]);
}

#[test]
fn a_column_has_one_format() {
    refused(clean().replace("2024-01-05", "05/01/2024"), "", &["row 6", "05/01/2024"]);
    refused(spelled(days(40), "%d/%m/%Y").replace("20/01/2024", "01/20/2024"), "", &["row 21", "01/20/2024"]);
    refused(csv("month,n", ["2023-11", "2023-12", "2023", "2024-01"]), "", &["row 4"]);
    refused(csv("time,n", ["2024-01-01T00:00Z", "2024-01-01T01:00Z", "2024-01-01T02:00"]), "", &["row 4"]);
}

#[test]
fn two_digit_years_are_one_stretch_of_time() {
    let from = |year: i16, count: usize| spelled(date(year, 1, 1).series(1.month()).take(count), "%b-%y");
    assert_continues(&from(1949, 144), "", &["1961-01-01"]);
    assert_continues(&from(1960, 768), "", &["2024-01-01"]);
    assert_continues(&from(1998, 48), "", &["2002-01-01"]);
}

#[test]
fn dates_with_no_year_are_not_taken_for_months() {
    for pattern in ["%b %d", "%d-%b", "%m/%d", "%b %-d"] {
        refused(spelled(days(90), pattern), "", &["`time`"]);
    }
    assert!(!read(spelled(days(90), "%b %d"), "time=none&value=sales").calendar.is_stamped());
}

#[test]
fn a_mistyped_year_is_refused() {
    refused(clean().replace("2024-01-20", "2204-01-20"), "", &["row 21", "2204-01-20"]);
    refused(clean().replace("2024-01-20", "2014-01-20"), "", &["row 21", "2014-01-20"]);
}

#[test]
fn epochs_may_be_small_or_negative() {
    let millis = (1950..1980).map(|year| date(year, 1, 1).in_tz("UTC").unwrap().timestamp().as_millisecond());
    assert_continues(&csv("date,n", millis), "", &["1980-01-01T00:00:00Z"]);
}

#[test]
fn dates_that_cannot_be_read_are_not_passed_over() {
    refused(csv("Okres,n", ["maj 2023", "kwi 2023", "lut 2023", "sty 2023", "gru 2022"]), "", &["Okres", "kwi 2023"]);
}
