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
    Value,
    Lower,
    Upper,
}

impl Curve {
    const ALL: [Self; 5] = [Self::Actual, Self::Anomalous, Self::Value, Self::Lower, Self::Upper];

    /// Its place in [`KINDS`], and its `ml_forecast`.
    fn identity(self) -> (usize, &'static str) {
        match self {
            Self::Actual => (0, ""),
            Self::Anomalous => (1, ""),
            Self::Value => (2, "yhat"),
            Self::Lower => (2, "yhat_lower"),
            Self::Upper => (2, "yhat_upper"),
        }
    }
}

/// The ending of each of a model's metrics, and its help.
pub(crate) const KINDS: [(&str, &str); 3] = [
    ("actual", "The series as it is stored."),
    ("anomalous", "1 where a point fell outside the 99.5% band forecast for it, and 0 where it did not."),
    ("predicted", "The forecast, and the bounds of its 95% band."),
];

pub(crate) fn names(stem: &str) -> [String; 3] {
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
    names: [String; 3],
    /// One for each `by` column.
    label_names: Vec<String>,
}

impl<'a> ModelMetrics<'a> {
    pub(crate) fn new(stem: &str, series: &'a Series) -> Self {
        Self { series, names: names(stem), label_names: label_names(&series.by) }
    }

    /// The lines that any of the selectors matches.
    pub(crate) fn matching(&self, selectors: &[Selector], task: Task) -> Result<Vec<MetricLine>> {
        let is_named = |curve: &Curve| selectors.iter().any(|one| one.admits_name(&self.names[curve.identity().0]));
        let tracks = 0..self.series.tracks.len();
        let lines = Curve::ALL
            .into_iter()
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
        let (kind, part) = line.curve.identity();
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
