//! A page of a model's keys.

use std::ops::Range;
use std::sync::Arc;

use super::cells::{Cell, CellKind, ReplyColumn, RowSource, add_labels, shown_labels};
use super::envelope::{KeysReply, ModelVersion};
use super::reply::Reply;
use super::view::{FormatOptions, ReplyFormat, View};
use crate::error::{Error, Result};
use crate::forecast::evaluate::keys::{KEY_NUMBERS, KeyChoice, KeyTable};
use crate::limits::Need;
use crate::options::option_group;
use crate::progress::Task;
use crate::series::Calendar;

const USUAL_PAGE: usize = 100;

option_group! {
    pub(crate) struct KeyListOptions {
        /// Keys to list. By default 100 as `json`, which has `next`, and all in any other format
        limit: usize where 1..=usize::MAX,
        /// How many keys to pass over: the `next` of the page before
        after: usize,
    } with {
        choice: KeyChoice,
    }
}

option_group! {
    pub(crate) struct KeysQuery {} with {
        list: KeyListOptions,
        format: FormatOptions,
    }
}

struct KeySheet {
    table: Arc<KeyTable>,
    /// Positions in the table.
    chosen: Arc<[u32]>,
    page: Range<usize>,
    given: usize,
}

impl KeyListOptions {
    fn limit(&self, format: ReplyFormat) -> usize {
        self.limit.unwrap_or(if format == ReplyFormat::Json { USUAL_PAGE } else { usize::MAX })
    }

    /// What listing them takes, among this many keys.
    pub(crate) fn need(&self, keys: usize, labels: usize, format: ReplyFormat) -> Result<Need> {
        if format == ReplyFormat::Svg {
            return Err(Error::invalid("invalid_option", "keys make no chart; choose another `format`"));
        }
        let scanned = if self.choice.is_filter() { keys as f64 } else { 0.0 };
        let choosing = Need::new(scanned * 3e-8, scanned * 8.0);
        Ok(choosing.then(format.need(self.limit(format).min(keys), 7 + labels)?))
    }

    pub(crate) fn reply(
        &self,
        table: Arc<KeyTable>,
        source: Option<ModelVersion>,
        view: &View,
        task: Task,
    ) -> Result<Reply> {
        let chosen = table.choose(&self.choice);
        let (count, first) = (chosen.len(), self.after.unwrap_or(0).min(chosen.len()));
        let end = first.saturating_add(self.limit(view.format)).min(count);
        let envelope =
            KeysReply { source, count, next: (end < count).then(|| end.to_string()), warnings: table.warnings.clone() };
        Reply::of_rows(KeySheet { table, chosen, page: first..end, given: 0 }, view, &envelope, task)
    }
}

impl RowSource for KeySheet {
    fn columns(&self) -> Vec<ReplyColumn> {
        let mut columns = vec![ReplyColumn::new("key", CellKind::Text)];
        columns.extend(KEY_NUMBERS.map(|name| ReplyColumn::new(name, CellKind::Number)));
        columns.push(ReplyColumn::new("flags", CellKind::Words));
        // Last, so that they yield to the other names; and then moved to after the key.
        add_labels(&mut columns, &self.table.by);
        columns[1..].rotate_right(shown_labels(&self.table.by).len());
        columns
    }

    fn row_count(&self) -> usize {
        self.page.len()
    }

    fn calendar(&self) -> &Calendar {
        &self.table.calendar
    }

    fn next_row(&mut self, mut cell: impl FnMut(Cell)) -> bool {
        let Some(&row) = self.chosen[self.page.clone()].get(self.given) else { return false };
        let row = &self.table.rows[row as usize];
        self.given += 1;
        cell(Cell::Text(&row.key));
        row.labels.iter().take(shown_labels(&self.table.by).len()).for_each(|label| cell(Cell::Text(label)));
        row.numbers.into_iter().for_each(|number| cell(Cell::Number(number)));
        cell(Cell::Words(&row.flags));
        true
    }

    fn rewind(&mut self) {
        self.given = 0;
    }
}
