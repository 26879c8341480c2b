//! A column that helps to forecast the values.

use foldhash::HashMap;

/// A price, a promotion, the weather.
#[derive(Debug, Clone, PartialEq)]
pub struct Covariate {
    /// Its column's name.
    pub name: String,
    /// Whether its future is given, as a plan is, and not forecast.
    pub known_ahead: bool,
    /// If categorical, its values are indices into these. Appends only add to them.
    pub categories: Option<Vec<String>>,
    /// What its blank cells mean.
    pub blank: BlankMeaning,
}

/// Spreadsheets mark the days of an offer or a holiday and leave the rest blank. The first upload shows whether a
/// column is of that kind, and all later rows are read alike.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum BlankMeaning {
    /// The column has been blank throughout, so its first values will tell.
    Undecided,
    /// The value is not known.
    #[default]
    Missing,
    /// Nothing is on.
    Off,
}

impl Covariate {
    /// The value that a blank stands for, if it means that nothing is on.
    pub fn off(&self) -> Option<f64> {
        // No category has a negative code.
        let code = |names: &Vec<String>| names.iter().position(String::is_empty).map_or(-1.0, |code| code as f64);
        (self.blank == BlankMeaning::Off).then(|| self.categories.as_ref().map_or(0.0, code))
    }
}

impl BlankMeaning {
    /// Whether a column has too many blanks for them to be accidents.
    pub(crate) fn is_common(blanks: usize, cells: usize) -> bool {
        4 * blanks > cells
    }

    /// For a column that holds names, or one mark.
    pub(crate) fn of_marks(blanks: usize, cells: usize) -> Self {
        if Self::is_common(blanks, cells) { Self::Off } else { Self::Missing }
    }

    /// For a column of numbers, each with its key. They are marks if each key has one at most, besides zero.
    pub(crate) fn of_numbers(cells: impl Iterator<Item = (usize, f64)>) -> Self {
        let (mut marks, mut blanks, mut count) = (HashMap::default(), 0, 0);
        for (key, value) in cells {
            count += 1;
            if value.is_nan() {
                blanks += 1;
            } else if value != 0.0 && *marks.entry(key).or_insert(value) != value {
                return Self::Missing;
            }
        }
        if blanks == count { Self::Undecided } else { Self::of_marks(blanks, count) }
    }

    /// For the first values of a column that was blank until now. One number cannot show that it is a mark, unless it
    /// is 1.
    pub(super) fn of_first_values(values: impl Iterator<Item = f64>) -> Self {
        let mut marks = values.filter(|&value| value != 0.0).peekable();
        if marks.peek().is_none() {
            return Self::Undecided;
        }
        if marks.all(|mark| mark == 1.0) { Self::Off } else { Self::Missing }
    }
}
