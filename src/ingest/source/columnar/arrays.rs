//! One column's Arrow arrays to its cells.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrowPrimitiveType};
use arrow_schema::{DataType, Field, TimeUnit};
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::ingest::messages::quoted;
use crate::ingest::table::{NULL, TextColumn, TypedValues, WholeMeaning, trim};
use crate::series::Zone;
use crate::series::civil::{DAY, HOUR, MILLISECOND, MINUTE, SECOND, first_day_of};

/// Identifiers and hashes are no longer than this.
const LONGEST_FIXED_BYTES: i32 = 64;

type ValueAt<'a, T> = Box<dyn Fn(usize) -> T + 'a>;

pub(super) enum ColumnSink {
    Text(TextColumn),
    Floats(Vec<f64>),
    Whole(Vec<i64>, WholeMeaning, StoredCount),
}

/// How a stored integer becomes the whole number that it means.
#[derive(Clone, Copy)]
pub(super) enum StoredCount {
    /// Units of this size, from a first one.
    Units {
        size: i64,
        first: i64,
    },
    Nanoseconds,
    Months {
        size: i64,
        first: i64,
    },
}

/// Lists, structs and the like are no part of a series, and are left undecoded.
pub(super) fn is_flat(kind: &DataType) -> bool {
    match kind {
        DataType::Dictionary(_, values) => !matches!(**values, DataType::Dictionary(..)) && is_flat(values),
        DataType::FixedSizeBinary(bytes) => *bytes <= LONGEST_FIXED_BYTES,
        DataType::Interval(_) => false,
        kind => is_text(kind) || kind.is_primitive() || *kind == DataType::Boolean,
    }
}

pub(super) fn is_text(kind: &DataType) -> bool {
    use DataType::*;
    matches!(kind, Utf8 | LargeUtf8 | Utf8View | Binary | LargeBinary | BinaryView)
}

pub(super) fn value_type(kind: &DataType) -> &DataType {
    if let DataType::Dictionary(_, values) = kind { values } else { kind }
}

impl ColumnSink {
    /// For a field that [`is_flat`].
    pub(super) fn new(field: &Field, rows: usize) -> Result<Self> {
        use DataType::*;
        let whole = |meaning, count| Ok(Self::Whole(Vec::with_capacity(rows), meaning, count));
        let units = |size| StoredCount::Units { size, first: 0 };
        let time = |unit: &TimeUnit| match unit {
            TimeUnit::Second => units(SECOND),
            TimeUnit::Millisecond => units(MILLISECOND),
            TimeUnit::Microsecond => units(1),
            TimeUnit::Nanosecond => StoredCount::Nanoseconds,
        };
        match value_type(field.data_type()) {
            Int64 if field.extension_type_name() == Some("pandas.period") => whole(WholeMeaning::Wall, periods(field)?),
            Boolean => whole(WholeMeaning::Flag, units(1)),
            UInt64 => whole(WholeMeaning::Unsigned, units(1)),
            kind if kind.is_integer() => whole(WholeMeaning::Signed, units(1)),
            Date32 => whole(WholeMeaning::Wall, units(DAY)),
            Date64 => whole(WholeMeaning::Wall, units(MILLISECOND)),
            Time32(unit) | Time64(unit) => whole(WholeMeaning::TimeOfDay, time(unit)),
            Timestamp(unit, Some(zone)) if !zone.is_empty() => {
                let unknown = |_| refusal(field, &format!("is in the zone {}, which is not known", quoted(zone)));
                whole(WholeMeaning::Instant(Zone::parse(zone).map_err(unknown)?), time(unit))
            }
            Timestamp(unit, _) => whole(WholeMeaning::Wall, time(unit)),
            // Warehouses give identifiers this type, with more digits than a float keeps.
            Decimal128(_, 0) => Ok(Self::Text(TextColumn::default())),
            kind if kind.is_primitive() => Ok(Self::Floats(Vec::with_capacity(rows))),
            _ => Ok(Self::Text(TextColumn::default())),
        }
    }

    /// `spend` is told of text before it is kept, since a dictionary can repeat a long one any number of times.
    pub(super) fn extend(&mut self, array: &dyn Array, spend: impl Fn(usize) -> Result<()>) -> Result<()> {
        let dictionary = array.as_any_dictionary_opt();
        let values = dictionary.map_or(array, |dictionary| dictionary.values());
        let keys = dictionary.filter(|_| !values.is_empty()).map(|dictionary| dictionary.normalized_keys());
        let nulls = array.logical_nulls();
        let places = (0..array.len()).map(|row| {
            let is_valid = nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
            is_valid.then(|| keys.as_ref().map_or(row, |keys| keys[row]))
        });
        match self {
            Self::Floats(floats) => {
                let value = float_at(values);
                floats.extend(places.map(|at| at.map_or(f64::NAN, &value)));
            }
            Self::Whole(whole, _, count) => {
                let value = integer_at(values);
                whole.extend(places.map(|at| at.map_or(NULL, |at| count.apply(value(at)))));
            }
            Self::Text(column) if let Some(numbers) = values.as_primitive_opt::<Decimal128Type>() => {
                spend(40 * array.len())?;
                places.for_each(|at| column.push(&at.map_or(String::new(), |at| numbers.value(at).to_string())));
            }
            Self::Text(column) if let Some(text) = text_at(values) => {
                spend(places.clone().flatten().map(|at| text(at).len()).sum())?;
                places.for_each(|at| column.push(at.map_or("", |at| trim(text(at)))));
            }
            Self::Text(column) => {
                let bytes = bytes_at(values);
                spend(places.clone().flatten().map(|at| 2 * bytes(at).len()).sum())?;
                for cell in places.map(|at| at.map_or(&[][..], &bytes)) {
                    match str::from_utf8(cell) {
                        Ok(text) => column.push(trim(text)),
                        Err(_) => column.push(&cell.iter().map(|byte| format!("{byte:02x}")).collect::<String>()),
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> TextColumn {
        match self {
            Self::Text(column) => column,
            Self::Floats(values) => TextColumn::typed(TypedValues::Floats(values)),
            Self::Whole(values, meaning, _) => TextColumn::typed(TypedValues::Whole(values, meaning)),
        }
    }
}

impl StoredCount {
    #[inline]
    fn apply(self, stored: i64) -> i64 {
        // pandas keeps the least integer for NaT. What overflows is out of any calendar, and is not a null.
        let scaled = |size: i64, first: i64| stored.saturating_mul(size).saturating_add(first).max(NULL + 1);
        match self {
            _ if stored == NULL => NULL,
            Self::Units { size, first } => scaled(size, first),
            Self::Nanoseconds => stored.div_euclid(1_000),
            Self::Months { size, first } => first_day_of(scaled(size, first)) * DAY,
        }
    }
}

fn refusal(field: &Field, cause: &str) -> Error {
    Error::invalid("unsupported_format", format!("column {} {cause}", quoted(field.name())))
}

/// pandas counts periods from the one that holds 1 January 1970, and names each frequency by where its years or weeks end.
fn periods(field: &Field) -> Result<StoredCount> {
    #[derive(Deserialize)]
    struct PeriodType {
        freq: String,
    }

    let described = field.extension_type_metadata().and_then(|text| serde_json::from_str::<PeriodType>(text).ok());
    let frequency = described.map(|described| described.freq).unwrap_or_default();
    let (unit, end) = frequency.split_once('-').unwrap_or((&frequency, ""));
    let place = |names: &str| names.split(' ').position(|name| name == end).map(|at| at as i64);
    let months = |size| {
        let last = place("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")?;
        Some(StoredCount::Months { size, first: 1970 * 12 + last - 11 })
    };
    let units = |size| Some(StoredCount::Units { size, first: 0 });
    let count = match unit {
        "Y" | "A" => months(12),
        "Q" => months(3),
        "M" => Some(StoredCount::Months { size: 1, first: 1970 * 12 }),
        "W" => place("SUN MON TUE WED THU FRI SAT")
            .map(|last| StoredCount::Units { size: 7 * DAY, first: (last - 10) * DAY }),
        "D" => units(DAY),
        "h" | "H" => units(HOUR),
        "min" | "T" => units(MINUTE),
        "s" | "S" => units(SECOND),
        _ => None,
    };
    count.ok_or_else(|| refusal(field, &format!("holds periods of {}; turn them into timestamps", quoted(&frequency))))
}

fn mapped<'a, T: ArrowPrimitiveType, U>(
    array: &'a dyn Array,
    map: impl Fn(T::Native) -> U + 'a,
) -> Option<ValueAt<'a, U>> {
    let values = array.as_primitive_opt::<T>()?.values();
    Some(Box::new(move |at| map(values[at])))
}

fn integer_at(array: &dyn Array) -> ValueAt<'_, i64> {
    macro_rules! any_of {
        ($($kind:ty),+) => { None$(.or_else(|| mapped::<$kind, _>(array, i64::from)))+ };
    }
    let signed = any_of!(Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt16Type, UInt32Type)
        .or(any_of!(Date32Type, Date64Type, Time32SecondType, Time32MillisecondType))
        .or(any_of!(Time64MicrosecondType, Time64NanosecondType, TimestampSecondType, TimestampMillisecondType))
        .or(any_of!(TimestampMicrosecondType, TimestampNanosecondType, DurationSecondType, DurationMillisecondType))
        .or(any_of!(DurationMicrosecondType, DurationNanosecondType));
    signed.or_else(|| mapped::<UInt64Type, _>(array, u64::cast_signed)).unwrap_or_else(|| {
        let flags = array.as_boolean();
        Box::new(|at| flags.value(at).into())
    })
}

/// A duration is its seconds.
fn float_at(array: &dyn Array) -> ValueAt<'_, f64> {
    let exponent = match *array.data_type() {
        DataType::Decimal32(_, scale)
        | DataType::Decimal64(_, scale)
        | DataType::Decimal128(_, scale)
        | DataType::Decimal256(_, scale) => scale,
        DataType::Duration(TimeUnit::Millisecond) => 3,
        DataType::Duration(TimeUnit::Microsecond) => 6,
        DataType::Duration(TimeUnit::Nanosecond) => 9,
        _ => 0,
    };
    let scale = 10f64.powi(exponent.into());
    let wide = move |(low, high): (u128, i128)| match high {
        0 | -1 if (low.cast_signed() < 0) == (high < 0) => low.cast_signed() as f64 / scale,
        _ => (high as f64 * 2f64.powi(128) + low as f64) / scale,
    };
    mapped::<Float64Type, _>(array, f64::from)
        .or_else(|| mapped::<Float32Type, _>(array, f64::from))
        .or_else(|| mapped::<Float16Type, _>(array, f64::from))
        .or_else(|| mapped::<Decimal32Type, _>(array, move |value| f64::from(value) / scale))
        .or_else(|| mapped::<Decimal64Type, _>(array, move |value| value as f64 / scale))
        .or_else(|| mapped::<Decimal128Type, _>(array, move |value| value as f64 / scale))
        .or_else(|| mapped::<Decimal256Type, _>(array, move |value| wide(value.to_parts())))
        .unwrap_or_else(|| {
            let count = integer_at(array);
            Box::new(move |at| count(at) as f64 / scale)
        })
}

fn text_at<'a>(array: &'a dyn Array) -> Option<ValueAt<'a, &'a str>> {
    if let Some(texts) = array.as_string_view_opt() {
        Some(Box::new(|at| texts.value(at)))
    } else if let Some(texts) = array.as_string_opt::<i32>() {
        Some(Box::new(|at| texts.value(at)))
    } else {
        let texts = array.as_string_opt::<i64>()?;
        Some(Box::new(|at| texts.value(at)))
    }
}

fn bytes_at<'a>(array: &'a dyn Array) -> ValueAt<'a, &'a [u8]> {
    match array.data_type() {
        DataType::Binary => Box::new(|at| array.as_binary::<i32>().value(at)),
        DataType::LargeBinary => Box::new(|at| array.as_binary::<i64>().value(at)),
        DataType::BinaryView => Box::new(|at| array.as_binary_view().value(at)),
        _ => Box::new(|at| array.as_fixed_size_binary().value(at)),
    }
}
