//! The ways in which a column can spell its stamps.

use std::fmt;

/// How the cells of a time column are read.
#[derive(Debug, Clone, PartialEq)]
pub enum DateFormat {
    /// Dates and periods in any usual spelling, with their fields in this order.
    Order(DateOrder),
    /// `202401`, the first ISO week.
    YearWeek,
    /// `2024-1` or `2024 IV`, a quarter.
    YearQuarter,
    /// `2023/24`
    YearSpan,
    /// `2024.25`
    DecimalYear,
    /// Excel's serial numbers.
    Excel,
    /// In units of this many nanoseconds.
    Epoch(i64),
    /// Plain numbers, or labels such as `W3`, which order the rows and are not dates.
    Count,
    /// For `strptime`.
    Pattern(String),
}

/// The order of a date's fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    /// Year first.
    Ymd,
    /// Day first.
    Dmy,
    /// Month first.
    Mdy,
}

impl DateFormat {
    pub(crate) const NAMED: [(&str, Self); 13] = [
        ("ymd", Self::Order(DateOrder::Ymd)),
        ("dmy", Self::Order(DateOrder::Dmy)),
        ("mdy", Self::Order(DateOrder::Mdy)),
        ("year_week", Self::YearWeek),
        ("year_quarter", Self::YearQuarter),
        ("year_span", Self::YearSpan),
        ("decimal_year", Self::DecimalYear),
        ("excel", Self::Excel),
        ("epoch_s", Self::Epoch(1_000_000_000)),
        ("epoch_ms", Self::Epoch(1_000_000)),
        ("epoch_us", Self::Epoch(1_000)),
        ("epoch_ns", Self::Epoch(1)),
        ("count", Self::Count),
    ];
}

/// As the `date_format` option takes it.
impl fmt::Display for DateFormat {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Pattern(pattern) => out.write_str(pattern),
            _ => out.write_str(Self::NAMED.iter().find(|(_, format)| format == self).map_or("", |(name, _)| name)),
        }
    }
}
