use crate::ingest::{self, Body};
use crate::limits::Limits;
use crate::options::Options;
use crate::series::{Patch, Series};
use crate::store::format::envelope::Encoded;

/// A series and three patches, as format 1's release wrote them. It has a flag, a category, day-first dates, decimal
/// commas, `duplicates=mean` and `gaps=zero`. The patches add a row, a covariate before the start, and a null past the end.
const FORMAT_1: [&str; 4] = [
    "01000200000200d4b40200010000000105756e6974730000020570726f6d6f010003736b79010102047261696e0373756e010000000d00\
     0000000000f83f000000000000004000000000000000000000000000000000000000000000000000000000000000000000000000000000\
     000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000840020d0000000000\
     00f03f0000000000000000000000000000f87f000000000000f87f000000000000f87f000000000000f87f000000000000f87f00000000\
     0000f87f000000000000f87f000000000000f87f000000000000f87f000000000000f87f00000000000000000d000000000000f03f0000\
     000000000000000000000000f87f000000000000f87f000000000000f87f000000000000f87f000000000000f87f000000000000f87f00\
     0000000000f87f000000000000f87f000000000000f87f000000000000f87f000000000000f03f000363737601055554462d3801097365\
     6d69636f6c6f6e00010103000004046461746505756e6974730570726f6d6f03736b790104646174650105756e6974730103646d790001\
     05636f6d6d61000002010000c83411b665a71f54",
    "0101010000011c000000000000104002011c000000000000f03f011c000000000000004002000104736e6f7700d501c6b7b56671d6",
    "010101000000020103000000000000f03f0002000000bdcad61e611d6bb2",
    "01010100000122000000000000f87f02000002000000ecb8919427bb0d27",
];

fn from_hex(hex: &str) -> Encoded {
    Encoded((0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect())
}

fn body(text: &str) -> Body {
    Body { bytes: text.to_owned().into() }
}

fn patch(series: &Series, text: &str) -> Patch {
    ingest::read_patch(&body(text), &mut Options::default(), series, &Limits::DEFAULT).unwrap()
}

/// All that it holds, but for its index of keys.
fn state(series: &Series) -> String {
    let Series { calendar, value_name, unit, by, covariates, tracks, reading, warnings, .. } = series;
    format!("{:?}", (calendar, value_name, unit, by, covariates, tracks, reading, warnings, series.missing()))
}

#[test]
fn format_1_opens_with_its_patches_and_takes_appends_as_its_upload_was_read() {
    let mut series: Series = from_hex(FORMAT_1[0]).read().unwrap();
    FORMAT_1[1..].iter().for_each(|hex| series.apply(&from_hex(hex).read().unwrap()));
    let mut expected = [0.0; 19];
    (expected[2], expected[3], expected[14], expected[16]) = (1.5, 2.0, 3.0, 4.0);
    assert_eq!(series.tracks[0].values, expected);
    assert_eq!((series.summary().start.unwrap(), series.missing()), ("2024-01-30".to_owned(), 0));
    assert_eq!(series.covariates[1].categories.as_ref().unwrap(), &["rain", "sun", "snow"]);

    series.apply(&patch(&series, "02/02/2024;1,000;;sun\n03/02/2024;8;;sun\n"));
    let track = &series.tracks[0];
    assert_eq!((&track.values[3..5], &track.covariates[0][3..5]), (&[1.5, 8.0][..], &[0.0, 0.0][..]));
}

#[test]
fn what_a_write_decided_comes_back_from_a_snapshot_and_from_a_patch() {
    let reply = r#"{"status": "success", "data": {"resultType": "matrix", "result": [
        {"metric": {"job": "api"}, "values": [[1767225600, "1"], [1767225660, "2"]]}]}}"#;
    let orders = "time;shop;n;promo\n01.01.2024 09:10;a;1,5;1\n01.01.2024 17:00;a;2;\n02.01.2024 08:30;a;3;\n";
    for (upload, query, later) in [
        (reply, "", "[3, null]"),
        (
            "day,n\n2024-01-07,1\n2024-01-08,1\n2024-01-09,1\n2024-01-12,1\n2024-01-15,1\n",
            "frequency=weekly&duplicates=sum",
            "2024-01-16,1\n",
        ),
        ("[1, 2]", "start=2026-01-01T00:00:00Z&frequency=PT1M", reply),
        (
            orders,
            "by=shop&value=n&covariates=promo&frequency=daily&duplicates=mean&gaps=zero&keep=P1M&timezone=Europe/Paris",
            "02.01.2024 10:00;a;5;\n04.01.2024 10:00;a;4;1\n06.01.2024 10:00;a;-9999;\n06.01.2024 10:00;b;1;\n",
        ),
    ] {
        let mut options = Options::from_query(query).unwrap();
        let mut live = ingest::read_series(&body(upload), &mut options, &Limits::DEFAULT).unwrap();
        live.reading.preview = None;
        let mut stored: Series = Encoded::whole(&live).unwrap().read().unwrap();
        let patch = patch(&live, later);
        live.apply(&patch);
        stored.apply(&Encoded::patch(&patch).unwrap().read().unwrap());
        assert_eq!(state(&stored), state(&live));
        assert_eq!(state(&Encoded::whole(&live).unwrap().read().unwrap()), state(&live));
    }
}
