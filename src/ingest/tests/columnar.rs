use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::*;
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::{WriterProperties, WriterVersion};

use super::*;
use crate::error::Kind;
use crate::progress::Progress;

const FIRST_DAY: i32 = 19_723;

fn array(array: impl Array + 'static) -> ArrayRef {
    Arc::new(array)
}

fn dates(count: i32) -> ArrayRef {
    array(Date32Array::from_iter_values(FIRST_DAY..FIRST_DAY + count))
}

fn amounts() -> ArrayRef {
    array(Float64Array::from_iter_values((0..40).map(amount)))
}

/// The columns in each container, compressed in some and in batches in others.
fn files(columns: &[(&str, ArrayRef)]) -> Vec<Vec<u8>> {
    let batch = RecordBatch::try_from_iter(columns.iter().cloned()).unwrap();
    let halves = [batch.slice(0, 1), batch.slice(1, batch.num_rows() - 1)];
    let parquet = |codec, version, has_dictionaries| {
        let properties = WriterProperties::builder().set_compression(codec).set_writer_version(version);
        let properties = properties.set_dictionary_enabled(has_dictionaries).build();
        let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
        halves.iter().for_each(|half| writer.write(half).and_then(|()| writer.flush()).unwrap());
        writer.into_inner().unwrap()
    };
    let packed = IpcWriteOptions::default().try_with_compression(Some(CompressionType::ZSTD)).unwrap();
    let mut file = FileWriter::try_new_with_options(Vec::new(), &batch.schema(), packed).unwrap();
    file.write(&batch).unwrap();
    let mut stream = StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    halves.iter().for_each(|half| stream.write(half).unwrap());
    vec![
        parquet(Compression::ZSTD(Default::default()), WriterVersion::PARQUET_1_0, true),
        parquet(Compression::GZIP(Default::default()), WriterVersion::PARQUET_2_0, false),
        file.into_inner().unwrap(),
        parquet(Compression::UNCOMPRESSED, WriterVersion::PARQUET_2_0, false),
        stream.into_inner().unwrap(),
    ]
}

#[test]
fn dates_and_numbers_of_any_type_read_as_their_text_does() {
    let seconds = || (0..40).map(|day| i64::from(FIRST_DAY + day) * 86_400);
    let cents = Decimal128Array::from_iter_values((0..40).map(|row| (amount(row) * 100.0) as i128));
    for (stamps, values) in [
        (dates(40), amounts()),
        (
            array(TimestampSecondArray::from_iter_values(seconds())),
            array(cents.with_precision_and_scale(12, 2).unwrap()),
        ),
        (
            array(TimestampNanosecondArray::from_iter_values(seconds().map(|second| second * 1_000_000_000))),
            array(Float32Array::from_iter_values((0..40).map(|row| amount(row) as f32))),
        ),
        (array(StringViewArray::from_iter_values(days(40).map(|day| day.to_string()))), amounts()),
    ] {
        let lists = ListArray::from_iter_primitive::<Int8Type, _, _>((0..40).map(|_| Some([Some(1)])));
        for file in files(&[("tags", array(lists)), ("when", stamps), ("sold", values)]) {
            assert_clean(file, "");
        }
    }
}

#[test]
fn a_zone_comes_with_its_stamps() {
    // The day before Berlin's clocks go forward, which offsets alone could not foretell.
    let hours = TimestampMillisecondArray::from_iter_values((0..24).map(|hour| (1_711_760_400 + 3_600 * hour) * 1_000));
    let values = array(Int32Array::from_iter_values(0..24));
    for file in files(&[("time", array(hours.with_timezone("Europe/Berlin"))), ("load", values)]) {
        let series = read(file, "");
        assert_eq!(next_stamps(&series, 1), ["2024-03-31T03:00:00+02:00"]);
        assert!(series.warnings.is_empty() && series.reading.timezone.as_deref() == Some("Europe/Berlin"));
    }
}

#[test]
fn nulls_flags_and_keys_keep_their_meaning() {
    let sold = Float64Array::from(vec![Some(1.0), None, Some(f64::NAN), Some(4.0)]);
    let sky: DictionaryArray<Int8Type> = [Some("sun"), Some("rain"), None, Some("sun")].into_iter().collect();
    for file in files(&[
        ("unique_id", array(UInt64Array::from(vec![u64::MAX; 4]))),
        ("ds", dates(4)),
        ("y", array(sold)),
        ("promo", array(BooleanArray::from(vec![true, false, false, true]))),
        ("sky", array(sky)),
        ("price", array(Int8Array::from(vec![3, 4, 5, 6]))),
    ]) {
        let series = read(file, "covariates=promo,sky");
        let track = series.track("18446744073709551615").unwrap();
        assert_eq!(values(track), [Some(1.0), None, None, Some(4.0)]);
        assert_eq!(format!("{:?}", track.covariates), "[[1.0, 0.0, 0.0, 1.0], [1.0, 0.0, NaN, 1.0]]");
    }
    let infinite = array(Float64Array::from(vec![1.0, f64::INFINITY, 3.0]));
    refused(&files(&[("date", dates(3)), ("n", infinite)])[0], "", &["row 2", "inf"]);
}

#[test]
fn a_unique_id_that_only_numbers_the_rows_is_no_key() {
    assert_clean(format!("unique_id,date,sales\n{}", lines(|day, value| format!("r{day}x,{day},{value}"))), "");
}

#[test]
fn a_small_file_cannot_inflate_past_the_limits() {
    let zeros = array(Int64Array::from(vec![0; 40_000]));
    let note = DictionaryArray::new(Int8Array::from(vec![0; 40]), array(StringArray::from(vec!["x".repeat(100_000)])));
    let (long, repeated) = (files(&[("n", zeros)]), files(&[("n", amounts()), ("note", array(note))]));
    for (files, limits) in [
        (&long[..3], Limits { max_points: 10_000, ..Limits::DEFAULT }),
        (&long[..3], Limits { max_memory_bytes: 1_000_000, ..Limits::DEFAULT }),
        (&long[2..3], Limits { max_body_bytes: 100_000, ..Limits::DEFAULT }),
        (&repeated[..3], Limits { max_body_bytes: 1_000_000, ..Limits::DEFAULT }),
    ] {
        for file in files {
            assert!(file.len() < 10_000 && try_read(file, "").is_ok());
            let error = read_series(&body(file), &mut Options::default(), &limits).unwrap_err();
            assert!(matches!(error.kind, Kind::TooLarge | Kind::NeedsMemory(_)), "{error}");
        }
    }
}

#[test]
fn a_damaged_file_is_the_senders_fault() {
    let mut random = fastrand::Rng::with_seed(1);
    let shops = array(StringArray::from(vec!["north"; 40]));
    let limits = Limits { max_points: 10_000, max_memory_bytes: 50 << 20, ..Limits::DEFAULT };
    for file in files(&[("date", dates(40)), ("shop", shops), ("sales", amounts())]) {
        assert_eq!(refused(&file[..file.len() - 30], "", &["cut short"]).kind, Kind::Malformed);
        for _ in 0..150 {
            let mut file = file.clone();
            let at = random.usize(8..file.len());
            file[at] = random.u8(..);
            let outcome = read_series(&body(file), &mut Options::default(), &limits);
            assert!(outcome.err().is_none_or(|error| error.kind != Kind::Internal));
        }
    }
}

#[test]
fn reading_stops_when_nobody_waits_for_it() {
    let progress = Progress::default();
    progress.cancel();
    let json = br#"[{"date": "2024-01-01", "n": 1}]"#.to_vec();
    for file in files(&[("date", dates(40)), ("sales", amounts())]).into_iter().chain([clean().into_bytes(), json]) {
        let error = read_series(&body(file), &mut Options::default(), (&Limits::DEFAULT, &progress)).unwrap_err();
        assert_eq!(error.kind, Kind::Canceled);
    }
}
