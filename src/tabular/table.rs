//! Rows of features, held by column.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use crate::error::{Error, Result};

/// Rows of features, held by column.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct DataTable {
    /// All of one length.
    pub columns: Vec<TableColumn>,
}

/// One column of a table.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct TableColumn {
    /// Its header.
    pub name: String,
    /// One for each row.
    pub cells: ColumnCells,
}

/// A column's cells, which are all numbers or all texts.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum ColumnCells {
    /// NaN is missing.
    Numbers(Vec<f64>),
    /// The empty text is missing.
    Texts(Vec<String>),
}

impl DataTable {
    /// How many there are.
    pub(crate) fn rows(&self) -> usize {
        self.columns.first().map_or(0, TableColumn::rows)
    }

    /// Roughly the memory that it takes.
    pub(crate) fn heap_bytes(&self) -> usize {
        let bytes = |column: &TableColumn| match &column.cells {
            ColumnCells::Numbers(numbers) => size_of_val(&numbers[..]),
            ColumnCells::Texts(texts) => texts.len() * (size_of::<String>() + 16),
        };
        self.columns.iter().map(bytes).sum()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// Whether the column only tells the rows apart, which in a table sorted by class would give the class away.
    pub(crate) fn is_row_number(&self, column: &TableColumn) -> bool {
        let ColumnCells::Numbers(numbers) = &column.cells else { return false };
        let name = column.name.to_lowercase();
        let last_word = name.rsplit([' ', '_']).next().unwrap_or_default().trim_end_matches('.');
        // pandas and R write their index under a blank header, which is read as `column 1`.
        let is_blank = name == "column 1" && self.names().nth(1) != Some("column 2") || name.starts_with("unnamed");
        let is_named_so = ["id", "no", "#"].contains(&last_word)
            || ["index", "row"].contains(&name.as_str())
            || ["Id", "ID"]
                .iter()
                .any(|id| column.name.strip_suffix(id).is_some_and(|rest| rest.ends_with(char::is_lowercase)));
        let mut seen = HashSet::default();
        (is_blank || is_named_so) && numbers.iter().all(|number| number.fract() == 0.0 && seen.insert(number.to_bits()))
    }

    /// The first few column names, for a message.
    pub(crate) fn listing(&self) -> String {
        const SHOWN: usize = 30;
        let more = if self.columns.len() > SHOWN { ", …" } else { "" };
        self.names().take(SHOWN).map(brief).collect::<Vec<_>>().join(", ") + more
    }

    /// The columns with these names. `role` says why they are wanted.
    pub(crate) fn find<'a>(&self, names: impl IntoIterator<Item = &'a str>, role: &str) -> Result<Vec<&TableColumn>> {
        let by_name: HashMap<_, _> = self.names().zip(&self.columns).collect();
        let find = |name| {
            by_name.get(name).copied().ok_or_else(|| {
                let detail = format!("{role} {} is not among the columns, which are: {}", brief(name), self.listing());
                Error::invalid("unknown_column", detail)
            })
        };
        names.into_iter().map(find).collect()
    }
}

/// A user's text, quoted and cut short, for a message.
pub(crate) fn brief(text: &str) -> String {
    format!("`{}`", text.chars().take(60).collect::<String>())
}

fn parse(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

impl TableColumn {
    fn rows(&self) -> usize {
        match &self.cells {
            ColumnCells::Numbers(numbers) => numbers.len(),
            ColumnCells::Texts(texts) => texts.len(),
        }
    }

    pub(crate) fn is_missing(&self, row: usize) -> bool {
        match &self.cells {
            ColumnCells::Numbers(numbers) => !numbers[row].is_finite(),
            ColumnCells::Texts(texts) => texts[row].is_empty(),
        }
    }

    /// Empty if it is missing.
    pub(crate) fn text(&self, row: usize) -> Cow<'_, str> {
        match &self.cells {
            ColumnCells::Texts(texts) => texts[row].as_str().into(),
            // Adding zero turns −0 into 0.
            ColumnCells::Numbers(numbers) if numbers[row].is_finite() => (numbers[row] + 0.0).to_string().into(),
            ColumnCells::Numbers(_) => "".into(),
        }
    }

    /// Not finite where a cell is missing.
    pub(crate) fn numbers(&self) -> Result<Cow<'_, [f64]>> {
        let number = |(row, text): (usize, &String)| {
            parse(text).or(text.is_empty().then_some(f64::NAN)).ok_or_else(|| {
                let (name, text, row) = (brief(&self.name), brief(text), row + 1);
                Error::invalid(
                    "not_a_number",
                    format!("{name} is {text} in data row {row}; give a number or leave it empty"),
                )
            })
        };
        match &self.cells {
            ColumnCells::Numbers(numbers) => Ok(numbers.into()),
            ColumnCells::Texts(texts) => texts.iter().enumerate().map(number).collect(),
        }
    }

    /// Whether it holds quantities. Many different numbers with a stray word among them are not categories.
    pub(crate) fn is_numeric(&self) -> bool {
        const MOST_CODES: usize = 10;
        let ColumnCells::Texts(texts) = &self.cells else { return true };
        let mut numbers: Vec<f64> = texts.iter().filter_map(|text| parse(text)).collect();
        if numbers.len() * 5 < texts.iter().filter(|text| !text.is_empty()).count() * 4 {
            return false;
        }
        let has_fractions = numbers.iter().any(|number| number.fract() != 0.0);
        numbers.sort_unstable_by(f64::total_cmp);
        numbers.dedup();
        has_fractions || numbers.len() > MOST_CODES
    }

    /// The different categories in these rows, each in its commonest spelling, the commonest first.
    pub(crate) fn tally(&self, rows: &[usize]) -> Vec<String> {
        let mut counts = HashMap::default();
        for &row in rows.iter().filter(|&&row| !self.is_missing(row)) {
            *counts.entry(self.text(row)).or_insert(0) += 1;
        }
        let mut counts: Vec<(_, usize)> = counts.into_iter().collect();
        counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        let mut seen = HashSet::default();
        counts.into_iter().filter(|(text, _)| seen.insert(meaning(text))).map(|(text, _)| text.into_owned()).collect()
    }

    /// Each row's place among `categories`, or NaN.
    pub(crate) fn indexes(&self, categories: &[String]) -> Vec<f64> {
        let by_meaning: HashMap<_, _> = categories.iter().map(|category| meaning(category)).zip(0u32..).collect();
        let mut by_text = HashMap::default();
        let find = |text: &Cow<str>| by_meaning.get(&meaning(text)).map_or(f64::NAN, |&index| index.into());
        (0..self.rows()).map(|row| *by_text.entry(self.text(row)).or_insert_with_key(find)).collect()
    }
}

/// What spellings of one category share: `TRUE` and `true`, or `07` and `7`. In a short code, case is kept.
fn meaning(text: &str) -> String {
    const LONGEST_CODE: usize = 2;
    match text.parse::<i64>() {
        Ok(number) => number.to_string(),
        Err(_) if text.chars().count() <= LONGEST_CODE => text.to_owned(),
        Err(_) => text.to_lowercase(),
    }
}
