//! What the first upload decided, which holds for every later write.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::calendar::DateFormat;
use super::coverage::Coverage;
use crate::error::Preview;
use crate::options::TimeSpan;

/// The labels of a Prometheus reply, each with its value if all the lines have the same.
pub(crate) type SourceLabels = BTreeMap<String, Option<String>>;

/// How the upload was read. An append is read the same way where it leaves something open.
#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(as = Reading))]
pub struct ReadingRules {
    /// The kind of file.
    pub format: Container,
    /// The text's encoding.
    pub encoding: Option<String>,
    /// What stood between the fields.
    pub separator: Option<Separator>,
    /// The workbook's sheet.
    pub sheet: Option<String>,
    /// The row that names the columns, from 1.
    pub header_row: Option<u64>,
    /// Rows of data.
    pub rows: u64,
    /// Titles, totals, footnotes and the like.
    pub skipped_rows: u64,
    /// How keys and periods were laid out.
    pub layout: Layout,
    /// Every column, in order. Empty when the periods are columns.
    pub columns: Vec<String>,
    /// Those that were left out.
    #[cfg_attr(feature = "server", schema(required = false))]
    pub unused: Vec<String>,
    /// The columns that the stamps came from.
    pub time: Vec<String>,
    /// The column that the values came from, or `*` for several.
    pub value: Option<String>,
    /// `ymd`, `dmy`, `mdy`, `epoch_s`, `excel` and so on: a value for the option of that name.
    #[serde(serialize_with = "format_name")]
    #[cfg_attr(feature = "server", schema(value_type = Option<String>))]
    pub date_format: Option<DateFormat>,
    /// The zone, if it has a name.
    pub timezone: Option<String>,
    /// The decimal mark, if the numbers showed one.
    pub decimal: Option<DecimalMark>,
    /// Further marks of a missing value; null unless the option was given.
    pub missing: Option<Vec<String>>,
    /// How stamps were put on steps.
    pub snap: Snap,
    /// What becomes of rows that share a step.
    pub duplicates: Duplicates,
    /// What a step with no row means.
    pub gaps: Gaps,
    /// An ISO 8601 duration: points this much older than the latest are dropped. Absent unless the option was given.
    #[serde(serialize_with = "iso_duration", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "server", schema(value_type = Option<String>))]
    pub keep: Option<TimeSpan>,
    /// Only in the reply to the upload itself, since the cells of unused columns are not stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "server", schema(value_type = Option<Preview>))]
    pub(crate) preview: Option<Arc<Preview>>,
    /// Those that the upload showed, beyond the usual ones.
    #[serde(skip)]
    pub(crate) placeholders: Vec<f64>,
    #[serde(skip)]
    pub(crate) coverage: Option<Coverage>,
    #[serde(skip)]
    pub(crate) source_labels: Option<SourceLabels>,
}

fn format_name<S: Serializer>(format: &Option<DateFormat>, serializer: S) -> Result<S::Ok, S::Error> {
    format.as_ref().map(DateFormat::to_string).serialize(serializer)
}

fn iso_duration<S: Serializer>(keep: &Option<TimeSpan>, serializer: S) -> Result<S::Ok, S::Error> {
    keep.map(|keep| keep.span().to_string()).serialize(serializer)
}

/// The kind of file that rows came in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Container {
    /// Delimited text.
    Csv,
    /// An Excel workbook.
    Xlsx,
    /// One JSON value.
    #[default]
    Json,
    /// JSON Lines.
    Jsonl,
    /// The reply to a range query.
    Prometheus,
    /// Apache Parquet.
    Parquet,
    /// Apache Arrow's file or stream.
    Arrow,
    /// An Excel workbook from before 2007.
    Xls,
    /// An OpenDocument spreadsheet.
    Ods,
}

/// What stands between the fields of delimited text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Separator {
    /// `,`
    Comma,
    /// `;`
    Semicolon,
    /// A tab.
    Tab,
    /// `|`
    Pipe,
    /// Spaces.
    Space,
    /// `:`
    Colon,
    /// Each line is one cell.
    None,
}

/// What stands before a number's fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    /// `1.5`
    Point,
    /// `1,5`
    Comma,
}

/// How a table holds keys and periods.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// A value a row.
    #[default]
    Long,
    /// A series a column.
    Columns,
    /// A series a row.
    Wide,
}

/// How stamps were put on the calendar's steps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Snap {
    /// They were on them.
    #[default]
    Exact,
    /// Each went to the nearest.
    Nearest,
    /// Each went to the period that holds it.
    Period,
}

/// What becomes of rows that share a step.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Duplicates {
    /// They must agree, but a later write corrects an earlier one.
    #[default]
    Error,
    /// They are added.
    Sum,
    /// They are averaged.
    Mean,
    /// The last holds.
    Last,
    /// The greatest holds.
    Max,
    /// The least holds.
    Min,
}

impl Duplicates {
    /// Whether every row counts, so that a later one joins its step and does not replace it.
    pub(crate) fn gathers(self) -> bool {
        !matches!(self, Self::Error | Self::Last)
    }
}

/// What a step with no row means.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Gaps {
    /// Its value is not known.
    #[default]
    Missing,
    /// Nothing happened in it.
    Zero,
}
