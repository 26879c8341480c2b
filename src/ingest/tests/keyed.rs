use super::*;

fn shops() -> String {
    format!(
        "date,shop,sku,sales\n{}",
        lines(|day, value| format!("{day},B,00042,{value}\n{day},A,00042,1\n{day},A,7,2"))
    )
}

fn keys(series: &Series) -> Vec<&str> {
    series.tracks.iter().map(|track| track.key.as_str()).collect()
}

#[test]
fn keys_join_their_cells_and_may_start_and_end_apart() {
    let series = read(shops() + "2024-02-05,C,1,9\n", "by=shop,sku");
    assert_eq!(keys(&series), ["A/7", "A/00042", "B/00042", "C/1"]);
    assert_eq!((series.tracks[3].start, series.tracks[3].end(), series.summary().length), (35, 36, 40));
    assert_eq!(series.tracks[2].labels, ["B", "00042"]);
}

#[test]
fn a_missing_key_column_is_named() {
    assert_eq!(refused(shops(), "value=sales", &["`by`", "shop"]).choices[0].values, ["shop"]);
    assert_eq!(
        refused(shops().replace(",B,", ",A,").replace("A,00042,1\n", "A,8,1\n"), "by=shop&value=sales", &["sku"])
            .choices[0]
            .values,
        ["shop,sku"]
    );
    refused(shops(), "", &["`value`", "`by`"]);
    refused(
        format!("date,shop,n\n{}", lines(|day, value| format!("{day},A,{value}\n{day},B,{value}"))),
        "",
        &["`by`", "shop"],
    );
    refused("shop,sales\nA,1\nA,2\nA,3\nB,7\nB,8\nB,9\n", "", &["`by`", "shop"]);
}

#[test]
fn a_broken_key_has_its_own_error_and_the_rest_go_on() {
    for (row, word) in [
        ("2024-01-02,C,1,12o4", "12o4"),
        ("2024-31-31,C,1,5", "2024-31-31"),
        ("2024-01-01,C,1,6", "duplicates"),
        ("9024-01-01,C,1,6", "9024"),
    ] {
        let series = read(format!("{}2024-01-01,C,1,5\n{row}\n", shops()), "by=shop,sku");
        assert!(series.tracks[3].error.as_ref().is_some_and(|error| error.contains(word)), "{row}");
        assert!(
            series.summary().broken_keys == 1
                && has_warning(&series, "broken_keys")
                && series.tracks[0].values.len() == 40
        );
    }
    assert!(read(shops() + "2024-01-01,C,1,\n", "by=shop,sku").tracks[3].error.is_some());
}

#[test]
fn each_column_may_be_a_series() {
    let series = read(format!("date,north,101,note\n{}", lines(|day, value| format!("{day},{value},5,ok"))), "value=*");
    assert_eq!(
        (keys(&series), series.tracks[0].values[1], series.tracks[1].values.len()),
        (vec!["north", "101"], amount(1), 40)
    );
}

#[test]
fn each_row_may_be_a_series() {
    let rows = "P1,1,2,3,6\nP2,,5,6,11\nTotal,1,7,9,17\n";
    for (header, next) in [
        ("sku,W0,W1,W2,Total", ""),
        ("sku,1,2,3,Total", ""),
        ("sku,Jan,Feb,Mar,Total", ""),
        ("sku,W52,W1,W2,Total", ""),
        ("sku,2021,2022,2023,Total", "2024-01-01"),
        ("sku,45292,45299,45306,Total", "2024-01-22"),
        ("sku,Nov-23,Dec-23,Jan-24,Total", "2024-02-01"),
        ("sku,2024-01-01,2024-01-08,2024-01-15,Total", "2024-01-22"),
        (",2023,,2024,\nsku,Nov,Dec,Jan,Total", "2024-02-01"),
    ] {
        let series = read(format!("{header}\n{rows}"), "by=sku");
        assert_eq!((keys(&series), next_stamps(&series, 1)[0].as_str()), (vec!["P1", "P2"], next), "{header}");
        assert_eq!(values(&series.tracks[1]), [None, Some(5.0), Some(6.0)], "{header}");
        assert_eq!(refused(format!("{header}\n{rows}"), "", &["`by`"]).choices[0].values[0], "sku");
    }
    let numbered = read("code,2021,2022,2023\n007,1,2,3\n008,4,oops,6\n009,7,8,9\n", "by=code");
    assert_eq!((keys(&numbered), numbered.summary().broken_keys), (vec!["007", "008", "009"], 1));
    assert_eq!(read("sku,a,b\nP1,1,2\nP2,3,4\n", "by=sku&layout=wide").tracks[1].values, [3.0, 4.0]);
}

#[test]
fn a_label_written_once_covers_the_rows_below_it() {
    let series = read("shop,date,n\nA,2024-01-01,1\n,2024-01-02,2\nB,2024-01-01,3\n,2024-01-02,4\n", "by=shop");
    assert_eq!((keys(&series), &series.tracks[1].values[..]), (vec!["A", "B"], &[3.0, 4.0][..]));
}

#[test]
fn an_accent_makes_the_same_key_however_it_is_stored() {
    assert_eq!(keys(&read("shop,n\nCafé,1\nCafe\u{301},2\n", "by=shop")), ["Café"]);
}

#[test]
fn covariates_keep_their_trailing_rows() {
    let text = "date,sales,price,weather,holiday,promo\n2024-01-01,5,$1.50,sun,New Year,1\n2024-01-02,6,$2,rain,,\n2024-01-03,,$3,sun,,\n";
    let series = read(text, "covariates=price,holiday,promo&past_covariates=weather");
    assert_eq!(series.tracks[0].values, [5.0, 6.0]);
    assert_eq!(series.tracks[0].covariates, [[1.5, 2.0, 3.0], [1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.0, 1.0]]);
    assert_eq!(series.covariates[3].categories.as_deref(), Some(&["rain".to_owned(), "sun".to_owned()][..]));
    assert_eq!(series.summary().past_covariates, ["weather"]);
    let typo =
        format!("date,sales,price\n{}", lines(|day, value| format!("{day},1,{value}"))).replace("937.25", "9e7.25");
    refused(typo, "covariates=price", &["row 3", "price"]);
}

#[test]
fn a_rare_spelling_joins_its_key_unless_both_have_the_same_stamp() {
    let text = format!("date,shop,n\n{}", lines(|day, value| format!("{day},north,{value}\n{day},south,1")));
    for slip in ["NORTH", "north.", "ｎｏｒｔｈ"] {
        let series = read(text.replacen("north", slip, 1), "by=shop");
        assert_eq!((keys(&series), series.tracks[0].values.len()), (vec!["north", "south"], 40));
    }
    assert_eq!(read(text + "2024-01-01,NORTH,5\n", "by=shop").tracks.len(), 3);
}

#[test]
fn a_last_row_is_a_total_by_its_label_or_its_sum() {
    let with = |last: &str| read(format!("sku,W1,W2,W3\nA,1,2,3\nB,5,5,5\n{last}\n"), "by=sku").tracks.len();
    assert_eq!(["Total Care,2,3,4", "Total sales,6,7,8", "Grand Total,9,9,9"].map(with), [3, 2, 2]);
}

#[test]
fn a_weekly_key_among_daily_ones_has_its_own_error() {
    let weekly: String = days(140).step_by(7).map(|day| format!("{day},C,1,70\n")).collect();
    let series = read(shops() + &weekly, "by=shop,sku");
    assert!(series.summary().broken_keys == 1 && series.tracks[3].error.as_ref().unwrap().contains("frequency"));
}
