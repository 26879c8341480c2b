//! The options of routes that do not yet declare theirs with `Routes::taking`.

use crate::options::OptionShape::*;
use crate::options::OptionSpec;

pub struct Group {
    pub options: &'static [OptionSpec],
}

macro_rules! groups {
    ($($constant:ident $group:literal { $($name:literal, $shape:expr $(=> $least:literal)?, $help:literal;)+ })+) => {
        $(pub const $constant: Group =
            Group { options: &[$(OptionSpec { group: concat!($group, "Options"), name: $name, shape: $shape, least: [$(Some($least as f64),)? None][0], help: $help }),+] };)+
        pub(super) const ALL: &[&Group] = &[$(&$constant),+];
    };
}

/// What `POST /v1/forecast` and `lagcast forecast` take.
pub const ONE_CALL: [&Group; 11] =
    [&HORIZON, &FORECAST, &KEY, &VIEW, &ROWS, &SERIES, &MISSING, &FILE, &LABEL, &MODEL, &NETWORK];

const ACTIVATIONS: &[&str] = &["tanh", "sigmoid", "relu", "linear", "tansig", "logsig", "purelin"];
const ALGORITHMS: &[&str] = &["lm", "bayesian", "adam", "batch", "online", "genetic", "perceptron"];
const SCHEDULES: &[&str] = &["ga_then_bp", "bp_then_ga", "interleaved", "ga_only"];

groups! {
    NAME "Name" {
        "name", Name, "Letters, digits, `_`, `-` and `.`; generated when absent";
    }
    LABEL "Label" {
        "name", Text, "What the series is called, which may say that it is a temperature";
    }
    FILE "File" {
        "sheet", Text, "The sheet of a workbook";
        "separator", Text, "`comma`, `semicolon`, `tab`, `pipe`, `space` or `none`; found when absent";
        "decimal", Text, "The decimal mark, `point` or `comma`; found when absent";
        "encoding", Text, "The text encoding, such as `windows-1252`; found when absent";
        "header_row", Count => 0, "The row that names the columns, from 1; 0 for none";
    }
    MISSING "Missing" {
        "missing", Texts, "Further marks of a missing value; `none` says that numbers such as -999 are real";
    }
    ROWS "Rows" {
        "time", Texts, "The column of the stamps, or `none`; found when only one fits";
        "value", Texts, "The column to forecast; found when only one fits. `*` makes each numeric column a key";
        "by", Texts, "The columns that tell many series apart, such as store and product";
        "layout", OneOf(&["long", "wide"]), "`wide` is one series a row; inferred when absent";
        "start", Text, "The stamp of the first value, for data that has none";
        "frequency", Text, "An ISO 8601 duration, or `hourly` to `yearly`; inferred when absent";
        "timezone", Text, "The zone of stamps that have none, such as `Europe/Paris`";
        "date_format", Text, "For dates that read in two ways: `dmy`, `mdy`, `ymd`, `epoch_s` and others";
        "duplicates", OneOf(&["error", "sum", "mean", "last", "max", "min"]), "For rows that share a stamp; `error` by default";
    }
    SERIES "Series" {
        "covariates", Texts, "Columns known ahead; rows after the last value give their future";
        "past_covariates", Texts, "Columns that are not known ahead";
        "categorical", Texts, "Covariates whose numbers are labels and not amounts";
        "gaps", OneOf(&["missing", "zero"]), "What a step with no row means; `missing` by default";
        "keep", Text, "A duration such as `90d`: points that much older than the latest are dropped";
    }
    APPEND "Append" {
        "key", Text, "The key that the points belong to, if their rows do not say";
    }
    CASCADE "Cascade" {
        "cascade", Flag, "Delete the series' models too";
    }
    POINTS "Points" {
        "limit", Count => 1, "Points in the page: 100,000 by default, a million at most";
        "after", Text, "The `next` of the page before";
        "key", Text, "Only this key";
        "last", Count => 1, "Only this many of each key's latest points";
    }
    OF_SERIES "OfSeries" {
        "series", Name, "The series to train on; required";
    }
    HORIZON "Horizon" {
        "horizon", Count => 1, "Steps to forecast. By default the model's, or a season (two for days), or 10";
    }
    MODEL "Model" {
        "lags", Numbers, "A count such as `3`, for the last three, or a list such as `1,2,24`";
        "seasonality", Numbers, "`auto`, `none`, or periods such as `24,168`";
        "floor", NumberOrWord, "The least forecast, or `none`; 0 for data with no negatives, bar temperatures";
        "cap", NumberOrWord, "The greatest forecast, or `none`";
        "grid", Texts, "The `by` columns that are a map's row and column, so that cells read their neighbours";
        "backtest.horizon", Count => 1, "Steps in each backtest window";
        "backtest.windows", Count => 0, "Consecutive windows that end at the last point; up to 4 by default";
        "backtest.refit", Flag, "`false` fits once, on what precedes the first window";
    }
    RETRAIN "Retrain" {
        "retrain", Text, "Train again this often when new points have come: `PT15M`, `6h`, `daily`, or `none`";
    }
    RESET "Reset" {
        "reset", Flag, "Start from the defaults, and not from the last training's options";
    }
    TABLE "Table" {
        "target", Text, "The column to predict";
        "features", Texts, "The columns to predict it from; all the others by default";
        "task", OneOf(&["classify", "regress"]), "By default only a text or 0/1 target is classified";
        "loss", Text, "`cross_entropy` or `squared_error`, for classification";
        "test_fraction", Number, "The share of the rows held out for the report";
    }
    NETWORK "Network" {
        "hidden", Numbers, "Layer sizes such as `16,8`; `none` for a linear model; or `search`";
        "activation", OneOf(ACTIVATIONS), "Of the hidden layers; `tanh` by default";
        "output_activation", OneOf(ACTIVATIONS), "`linear` by default";
        "steepness", Number, "The sigmoid's; 1 by default";
        "repeats", Count => 1, "Networks to average";
        "seed", Count => 0, "The same data, options and seed give the same numbers";
        "check_gradient", Flag, "Compare back-propagation with central differences";
        "trainer.algorithm", OneOf(ALGORITHMS), "How the weights are found";
        "trainer.epochs", Count => 1, "The most epochs, or generations";
        "trainer.goal", Number, "Stop at this mean squared error";
        "trainer.patience", Count => 1, "Stop after this many epochs with no better validation error";
        "trainer.validation", Number, "The share of the data kept for early stopping";
        "trainer.decay", Number, "L2 weight decay, which spares biases";
        "trainer.learning_rate", Numbers, "One rate, or one for each layer";
        "trainer.momentum", Number, "For `batch` and `online`";
        "trainer.batch_size", Count => 1, "For `adam`";
        "trainer.damping", Number, "The first damping, for `lm` and `bayesian`";
        "trainer.schedule", OneOf(SCHEDULES), "How `genetic` takes turns with back-propagation";
        "trainer.population", Count => 2, "For `genetic`";
        "trainer.crossover_rate", Number, "For `genetic`";
        "trainer.mutation_rate", Number, "For `genetic`";
        "trainer.stall_window", Count => 1, "Generations with no gain, after which `genetic` raises its rates";
        "trainer.rounds", Count => 1, "Turns of a `genetic` schedule that repeats";
        "trainer.backprop", OneOf(ALGORITHMS.split_at(5).0), "The trainer that `genetic` takes turns with";
        "trainer.backprop_epochs", Count => 1, "Its epochs in each turn";
    }
    FORECAST "Forecast" {
        "level", Numbers, "The bands' levels in per cent; `80,95` by default";
        "history", Count => 0, "Past points to include";
    }
    ANOMALIES "Anomalies" {
        "level", Number, "The level of the band, in per cent; 99.5 by default";
        "last", Count => 1, "How many of each key's latest points to examine";
    }
    KEY "Key" {
        "key", Texts, "Only these keys";
    }
    VIEW "View" {
        "format", OneOf(&["json", "rows", "csv", "svg", "table"]), "`rows` is the bare array, and `svg` a chart";
        "from", Text, "The first time to include, in epoch milliseconds or RFC 3339";
        "to", Text, "The last time to include";
    }
}
