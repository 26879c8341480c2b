//! The options that say how to read a body.

use encoding_rs::Encoding;
use serde_json::Value;

use super::messages::quoted;
use crate::error::{Error, Result};
use crate::forecast::{ForecastOptions, ModelOptions};
use crate::options::{OptionGroup, OptionShape, OptionValue, TimeSpan, one_of, option_group, option_words, single};
use crate::series::{DateFormat, DecimalMark, Duplicates, Frequency, Gaps, Layout, Separator, Series, Zone};

option_group! {
    /// How a file becomes a series.
    pub struct ReadOptions {} with {
        file: FileOptions,
        series: SeriesOptions,
    }
}

option_group! {
    /// How bytes become a table.
    pub struct FileOptions {
        /// The file to read in a zip archive of several
        entry: String,
        /// The sheet of a workbook
        sheet: String,
        /// The table to read in JSON that holds several, such as `data.prices`
        json_path: String,
        /// `comma`, `semicolon`, `tab`, `pipe`, `space` or `none`; found when absent
        separator: Separator,
        /// The decimal mark, `point` or `comma`; found when absent
        decimal: DecimalMark,
        /// The text encoding, such as `windows-1252`; found when absent
        encoding: &'static Encoding,
        /// The row that names the columns, from 1, which also picks one of several tables; 0 for none
        header_row: usize where 0..=u32::MAX as usize,
    }
}

option_group! {
    /// Which cells hold no value.
    pub struct MissingOptions {
        /// Further marks of a missing value; `none` says that numbers such as -999 are real
        missing: Vec<String>,
    }
}

option_group! {
    /// How a table's rows become points, in an upload, an append or a scenario.
    pub struct RowOptions {
        /// The column of the stamps, or `none`; found when only one fits
        time: Vec<String>,
        /// The column to forecast; found when only one fits. `*` makes each numeric column a key
        value: Vec<String>,
        /// The columns that tell many series apart, such as store and product
        by: Vec<String>,
        /// `wide` is one series a row; inferred when absent
        layout: Layout,
        /// The stamp of the first value, for data that has none
        start: String,
        /// An ISO 8601 duration, or `hourly` to `yearly`; inferred when absent
        frequency: Frequency,
        /// The zone of stamps that have none, such as `Europe/Paris`
        timezone: Zone,
        /// For dates that read in two ways: `dmy`, `mdy`, `ymd`, `epoch_s` and others
        date_format: DateFormat,
        /// For rows that share a stamp; `error` by default
        duplicates: Duplicates,
    } with {
        marks: MissingOptions,
    }
}

option_group! {
    /// What only the first upload of a series says.
    pub struct SeriesOptions {
        /// Columns known ahead; rows after the last value give their future
        covariates: Vec<String>,
        /// Columns that are not known ahead
        past_covariates: Vec<String>,
        /// Covariates whose numbers are labels and not amounts
        categorical: Vec<String>,
        /// What a step with no row means; `missing` by default
        gaps: Gaps,
        /// A duration such as `90d`: points that much older than the latest are dropped
        keep: TimeSpan,
    } with {
        rows: RowOptions,
    }
}

option_group! {
    /// How rows are added to a series.
    pub(crate) struct AppendOptions {
        /// The key that the points belong to, if their rows do not say
        key: String,
    } with {
        rows: RowOptions,
    }
}

option_group! {
    /// Which points to delete.
    pub(crate) struct RemovalOptions {
        /// Only this key's; with no range, the key itself
        key: String,
        /// The first stamp to delete, or the first `index` if the series has no stamps
        from: String,
        /// The last; a date includes its whole day
        to: String,
    }
}

option_words!(Layout { "long" => Long, "wide" => Wide });
option_words!(Gaps { "missing" => Missing, "zero" => Zero });
option_words!(Duplicates { "error" => Error, "sum" => Sum, "mean" => Mean, "last" => Last, "max" => Max, "min" => Min });

/// Stands for no separator, as it cannot occur in text.
pub(crate) const NO_SEPARATOR: u8 = 0xFF;

const SEPARATORS: [(&str, &str, Separator); 6] = [
    ("comma", ",", Separator::Comma),
    ("semicolon", ";", Separator::Semicolon),
    ("tab", "\t", Separator::Tab),
    ("pipe", "|", Separator::Pipe),
    ("space", " ", Separator::Space),
    ("colon", ":", Separator::Colon),
];

/// What rows are being read for.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Goal<'a> {
    New,
    Patch(&'a Series),
    Future(&'a Series),
}

impl<'a> Goal<'a> {
    pub(crate) fn series(self) -> Option<&'a Series> {
        match self {
            Self::New => None,
            Self::Patch(series) | Self::Future(series) => Some(series),
        }
    }
}

impl SeriesOptions {
    /// For rows that come after the upload, whose marks of a missing value hold unless others are given.
    pub(crate) fn following(series: &Series, mut rows: RowOptions) -> Self {
        rows.marks.missing = rows.marks.missing.or_else(|| series.reading.missing.clone());
        Self { rows, ..Self::default() }
    }

    pub(crate) fn gaps(&self) -> Gaps {
        self.gaps.unwrap_or_default()
    }

    pub(crate) fn missing_marks(&self) -> &[String] {
        self.rows.marks.missing.as_deref().unwrap_or_default()
    }

    /// `missing=none` says that numbers such as -999 are real.
    pub(crate) fn finds_placeholders(&self) -> bool {
        self.rows.marks.missing.as_ref().is_none_or(|marks| !marks.is_empty())
    }
}

/// Tells a body that was written for this service from another program's document.
pub(crate) fn is_option(name: &str) -> bool {
    let specs = [ReadOptions::specs(), ModelOptions::specs(), ForecastOptions::specs()];
    let is_named = |option: &str| option.split('.').next() == Some(name);
    ["name", "key", "future", "format", "series", "from", "to", "history", "report"].contains(&name)
        || specs.iter().flatten().any(|spec| is_named(spec.name))
}

/// Tells an option from a column of the same length, in a JSON object that has a list for each column.
pub(crate) fn is_list_option(name: &str) -> bool {
    let mut specs = [SeriesOptions::specs(), ModelOptions::specs(), ForecastOptions::specs()].into_iter().flatten();
    match name {
        // These options are as often the names of columns.
        "time" | "value" | "key" | "group" => false,
        "future" => true,
        _ => specs.any(|spec| spec.name == name && matches!(spec.shape, OptionShape::Texts | OptionShape::Numbers)),
    }
}

impl Separator {
    pub(crate) fn byte(self) -> u8 {
        SEPARATORS.iter().find(|known| known.2 == self).map_or(NO_SEPARATOR, |known| known.1.as_bytes()[0])
    }

    pub(crate) fn of(byte: u8) -> Self {
        SEPARATORS.iter().find(|known| known.1.as_bytes() == [byte]).map_or(Self::None, |known| known.2)
    }
}

impl DecimalMark {
    pub(crate) fn byte(self) -> u8 {
        if self == Self::Comma { b',' } else { b'.' }
    }
}

impl OptionValue for Separator {
    const SHAPE: OptionShape = OptionShape::Text;

    fn parse(name: &str, value: Value) -> Result<Self> {
        let words = SEPARATORS.map(|(word, _, separator)| (word, separator));
        let symbols = SEPARATORS.map(|(_, symbol, separator)| (symbol, separator));
        one_of(name, value, &[&words[..], &[("none", Self::None)], &symbols].concat())
    }
}

impl OptionValue for DecimalMark {
    const SHAPE: OptionShape = OptionShape::Text;

    fn parse(name: &str, value: Value) -> Result<Self> {
        one_of(name, value, &[("point", Self::Point), ("comma", Self::Comma), (".", Self::Point), (",", Self::Comma)])
    }
}

impl OptionValue for &'static Encoding {
    const SHAPE: OptionShape = OptionShape::Text;

    fn parse(name: &str, value: Value) -> Result<Self> {
        let label = single(name, value)?;
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let detail = format!("`{name}` is {}, and must be a label such as utf-8 or gbk", quoted(&label));
            Error::invalid("invalid_option", detail)
        })
    }
}

macro_rules! parsed_from_text {
    ($($value:ty),+) => {$(
        impl OptionValue for $value {
            const SHAPE: OptionShape = OptionShape::Text;

            fn parse(name: &str, value: Value) -> Result<Self> {
                Self::parse(&single(name, value)?)
            }
        }
    )+};
}

parsed_from_text!(Frequency, Zone, DateFormat);
