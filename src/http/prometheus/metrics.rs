//! The Prometheus series that one model stands for, and their labels.

use promql_parser::label::METRIC_NAME;

use super::promql::Selector;
use crate::error::Result;
use crate::progress::Task;
use crate::series::Series;

const KEY: &str = "key";
/// The label, and its values, that Grafana's own forecasts use.
const PART: &str = "ml_forecast";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Curve {
    Actual,
    Anomalous,
    Score,
    Value,
    Lower,
    Upper,
    Crossing,
    EarliestCrossing,
    LatestCrossing,
}

impl Curve {
    /// Each in its own place, with that of its metric in [`KINDS`], and its `ml_forecast`.
    const ALL: [(Self, usize, &str); 9] = [
        (Self::Actual, 0, ""),
        (Self::Anomalous, 1, ""),
        (Self::Score, 2, ""),
        (Self::Value, 3, "yhat"),
        (Self::Lower, 3, "yhat_lower"),
        (Self::Upper, 3, "yhat_upper"),
        (Self::Crossing, 4, ""),
        (Self::EarliestCrossing, 5, ""),
        (Self::LatestCrossing, 6, ""),
    ];

    pub(crate) fn is_judged(self) -> bool {
        matches!(self, Self::Anomalous | Self::Score)
    }

    pub(crate) fn is_predicted(self) -> bool {
        matches!(self, Self::Value | Self::Lower | Self::Upper)
    }

    pub(crate) fn is_crossing(self) -> bool {
        matches!(self, Self::Crossing | Self::EarliestCrossing | Self::LatestCrossing)
    }
}

/// The ending of each of a model's metrics, and its help.
pub(crate) const KINDS: [(&str, &str); 7] = [
    ("actual", "The series as it is stored."),
    ("anomalous", "1 while an incident is open, and else 0."),
    ("anomaly_score", "Over 1 where a point would open or prolong an incident."),
    ("predicted", "The forecast, and the bounds of its 95% band."),
    ("seconds_until_threshold", "Until the forecast reaches the model's threshold; +Inf if not within its horizon."),
    ("earliest_seconds_until_threshold", "Until the nearer edge of the 95% band reaches the model's threshold."),
    ("latest_seconds_until_threshold", "Until the whole of the 95% band is past the model's threshold."),
];
/// How many of those a model with no threshold has.
pub(crate) const USUAL_KINDS: usize = 4;

pub(crate) fn names(stem: &str) -> [String; KINDS.len()] {
    KINDS.map(|(kind, _)| format!("{stem}:{kind}"))
}

/// One Prometheus series.
#[derive(Debug, Clone, Copy)]
pub(crate) struct MetricLine {
    pub track: usize,
    pub curve: Curve,
}

pub(crate) struct ModelMetrics<'a> {
    series: &'a Series,
    names: [String; KINDS.len()],
    /// One for each `by` column.
    label_names: Vec<String>,
}

impl<'a> ModelMetrics<'a> {
    pub(crate) fn new(stem: &str, series: &'a Series) -> Self {
        Self { series, names: names(stem), label_names: label_names(&series.by) }
    }

    /// The name and the help of a curve's metric.
    pub(crate) fn describe(&self, curve: Curve) -> (&str, &'static str) {
        let (_, kind, _) = Curve::ALL[curve as usize];
        (&self.names[kind], KINDS[kind].1)
    }

    /// The lines that any of the selectors matches, curve by curve.
    pub(crate) fn matching(&self, selectors: &[Selector], has_threshold: bool, task: Task) -> Result<Vec<MetricLine>> {
        let is_named = |&curve: &Curve| selectors.iter().any(|one| one.admits_name(self.describe(curve).0));
        let tracks = 0..self.series.tracks.len();
        let lines = Curve::ALL
            .into_iter()
            .map(|(curve, ..)| curve)
            .filter(|curve| has_threshold || !curve.is_crossing())
            .filter(is_named)
            .flat_map(|curve| tracks.clone().map(move |track| MetricLine { track, curve }));
        let is_match = |&line: &MetricLine| {
            let labels = self.labels(line);
            selectors.iter().any(|selector| selector.matches(&labels))
        };
        let lines = lines.take_while(|_| task.check().is_ok()).filter(is_match).collect();
        task.check().map(|()| lines)
    }

    /// Sorted by name. Prometheus has no empty labels.
    pub(crate) fn labels(&self, line: MetricLine) -> Vec<(&str, &str)> {
        let track = &self.series.tracks[line.track];
        let (_, kind, part) = Curve::ALL[line.curve as usize];
        let own = [(METRIC_NAME, self.names[kind].as_str()), (KEY, &track.key), (PART, part)];
        let columns = self.label_names.iter().zip(&track.labels).map(|(name, value)| (name.as_str(), value.as_str()));
        let mut labels: Vec<_> = own.into_iter().chain(columns).filter(|(_, value)| !value.is_empty()).collect();
        labels.sort_unstable();
        labels.dedup();
        labels
    }
}

/// Column names as label names that are valid, distinct and not reserved.
fn label_names(columns: &[String]) -> Vec<String> {
    let mut names = Vec::new();
    for column in columns {
        let mut name = column.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if name.is_empty() || name.starts_with("__") || name.starts_with(|c: char| c.is_ascii_digit()) {
            name.insert_str(0, "by_");
        }
        // A lone column called `key` holds the key itself, so the two labels are one.
        while name == PART || name == KEY && columns.len() > 1 || names.contains(&name) {
            name.push('_');
        }
        names.push(name);
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_columns_make_valid_and_distinct_labels() {
        let columns = ["Store name", "Store-name", "key", "2nd", "店铺", "__name__"].map(String::from);
        assert_eq!(label_names(&columns), ["Store_name", "Store_name_", "key_", "by_2nd", "by___", "by___name__"]);
        assert_eq!(label_names(&["key".into()]), ["key"]);
    }
}
