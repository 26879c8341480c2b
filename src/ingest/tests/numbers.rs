use super::*;

/// The cells as the second column of a file with this separator.
fn file(separator: char, cells: &[&str]) -> String {
    let rows = days(99).zip(cells).map(|(day, cell)| format!("{day}{separator}\"{cell}\"\n"));
    format!("date{separator}sales\n{}", rows.collect::<String>())
}

#[track_caller]
fn assert_numbers(separator: char, cells: &[&str], expected: &[f64]) {
    assert_eq!(read(file(separator, cells), "").tracks[0].values, expected, "{cells:?}");
}

#[test]
fn marks_signs_and_symbols_are_understood() {
    assert_numbers(';', &["1.234,5", "12,5", "1.234", "-1 234,50"], &[1234.5, 12.5, 1234.0, -1234.5]);
    assert_numbers(
        ',',
        &["1,234.5", "12,34,567", "1'234", "1\u{a0}234", ".5"],
        &[1234.5, 1234567.0, 1234.0, 1234.0, 0.5],
    );
    assert_numbers(',', &["$1,200", "($5.50)", "-$3", "$-4", "$ -", "7"], &[1200.0, -5.5, -3.0, -4.0, 0.0, 7.0]);
    assert_numbers(',', &["\u{2212}3", "4-", "+5", "１２", "1.5E3", "2e-2"], &[-3.0, -4.0, 5.0, 12.0, 1500.0, 0.02]);
    assert_numbers(';', &["12,5 %", "3%", "0"], &[12.5, 3.0, 0.0]);
    assert_numbers(';', &["12,50 €", "(3,00 €)", "1.000,00 €"], &[12.5, -3.0, 1000.0]);
    assert_numbers(',', &["12.1 p", "13 (e)", "14*", "15 bep", "16[1]", "17²"], &[12.1, 13.0, 14.0, 15.0, 16.0, 17.0]);
    assert_numbers(',', &["2000 m", "2001 m", "15 m"], &[2000.0, 2001.0, 15.0]);
    assert_numbers(
        ',',
        &["94.79799999999999", "0.1", "12345678901234567890"],
        &[94.79799999999999, 0.1, 12345678901234567890.0],
    );
}

#[test]
fn three_digits_after_a_mark_are_settled_by_evidence_or_refused() {
    assert_numbers(',', &["1.234", "2.345"], &[1.234, 2.345]);
    assert_numbers(',', &["1,234", "2,345"], &[1234.0, 2345.0]);
    assert_numbers(';', &["1.234", "0.345"], &[1.234, 0.345]);
    assert_numbers(';', &["1.012", "987"], &[1012.0, 987.0]);
    assert_numbers(';', &["1,012", "987"], &[1012.0, 987.0]);
    for (separator, cells) in [(';', ["1.234", "2.345"]), ('\t', ["1,234", "2,345"])] {
        assert_eq!(refused(file(separator, &cells), "", &[cells[0], "`decimal`"]).choices[0].option, "decimal");
    }
    assert_eq!(read(file(';', &["1.234", "2.345"]), "decimal=comma").tracks[0].values, [1234.0, 2345.0]);
    refused(file(';', &["1,5", "2,5", "3.5"]), "", &["row 4", "3.5"]);
}

#[test]
fn one_column_of_decimal_commas_is_never_two_columns() {
    assert_eq!(read("sales\n10,5\n11,5\n12,5\n", "").tracks[0].values, [10.5, 11.5, 12.5]);
    assert_eq!(read("10,5\n11\n12,5\n", "").tracks[0].values, [10.5, 11.0, 12.5]);
    refused("10,5\n11,5\n12,5\n", "", &["`separator`"]);
    assert_eq!(read("10,5\n11,5\n12,5\n", "separator=none").tracks[0].values, [10.5, 11.5, 12.5]);
    assert_continues("1990,123\n1991,130\n1992,128\n", "", &["1993-01-01"]);
}

#[test]
fn one_unit_is_kept_and_mixed_units_are_refused() {
    assert_eq!(read(file(',', &["1.5 °C", "-2°C", "3 ℃"]), "").unit.as_deref(), Some("°C"));
    for cells in [
        ["1 kg", "2 kg", "900 g"],
        ["$1", "$2", "€3"],
        ["950", "980", "1.2k"],
        ["5%", "6%", "0.07"],
        ["900 ms", "800 ms", "1.2 s"],
    ] {
        refused(file(',', &cells), "", &[cells[2], "unit"]);
    }
    for cell in ["<5", "about 12", "1-2", "inf", "1.2.3", "12o"] {
        refused(file(',', &["1", cell, "3", "4", "5"]), "", &["row 3", cell]);
    }
}

#[test]
fn marks_for_a_missing_value_are_gaps() {
    for mark in ["", "NA", "n/a", "#N/A", "#DIV/0!", ".", "..", "-", ":", "null", "NaN", "?", "—"] {
        assert_eq!(values(&read(file(',', &["1", mark, "3"]), "").tracks[0]), [Some(1.0), None, Some(3.0)], "{mark}");
    }
    assert_eq!(read(file(',', &["1", "closed", "-1", "3"]), "missing=closed,-1").missing(), 2);
}

#[test]
fn placeholders_are_missing_only_where_they_stand_out() {
    for mark in ["-999.99", "-9999", "-99.9", "9999.9", "999"] {
        let text = file(',', &["12", "-3", mark, "20", "15"]);
        assert!(read(&text, "").missing() == 1 && has_warning(&read(&text, ""), "placeholder"), "{mark}");
        assert_eq!(read(&text, "missing=none").missing(), 0);
    }
    for cells in [
        ["900", "1100", "999", "950"],
        ["-800", "400", "-999", "20"],
        ["0", "0", "999", "0"],
        ["500", "20", "-99", "900"],
    ] {
        assert_eq!(read(file(',', &cells), "").missing(), 0, "{cells:?}");
    }
    assert_eq!(read("[5, 6, -999, 7]", "").missing(), 1);
    assert_eq!(read(file(',', &["5", "6", "-999", "7"]), "frequency=weekly&duplicates=mean").tracks[0].values, [6.0]);
}

#[test]
fn a_far_value_that_comes_again_is_a_placeholder_unless_it_could_be_real() {
    let with = |far: f64, rows: &[i16], least: i16| {
        let cell =
            |day: Date| if rows.contains(&day.day_of_year()) { far } else { f64::from(least + i16::from(day.day())) };
        read(lines(|day, _| format!("{day},{}", cell(day))), "")
    };
    for far in [-200.0, -50.0, 65_535.0, 255.0, 1e6] {
        let mut series = with(far, &[5, 6, 20], 0);
        assert!(series.missing() == 3 && has_warning(&series, "placeholder"), "{far}");
        super::appends::append(&mut series, &format!("[{far}, 7]"), "").unwrap();
        assert_eq!(series.missing(), 4, "{far}");
    }
    for (far, rows, least) in [
        (0.0, &[5, 6, 20][..], 900),
        (-1.0, &[5, 6, 20], -1),
        (-1.0, &[5, 6, 20], 20),
        (5000.0, &[5, 6, 20], 20),
        (-200.0, &[5], 0),
        (-200.0, &[7, 14, 21, 28], 0),
        (400.0, &[5, 6, 20], 0),
        (-60.0, &[5, 6, 20], -15),
    ] {
        assert_eq!(with(far, rows, least).missing(), 0, "{far}");
    }
}
