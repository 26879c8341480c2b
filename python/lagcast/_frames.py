"""A frame as an Arrow table, and columns back in its library and types. Neither library is imported unless it is used."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


@dataclass
class Column:
    """A column of the answer. With a `source`, it gets the type of that column of the frame."""

    values: pa.ChunkedArray
    source: str | None = None
    #: `values` are positions of the source's rows, which keeps any type whole, down to unused categories.
    is_positions: bool = False


class PandasFrame:
    def __init__(self, frame: pd.DataFrame) -> None:
        import pandas as pd

        index = frame.index
        is_time = isinstance(index, pd.DatetimeIndex | pd.PeriodIndex) or index.inferred_type == "date"
        has_labels = is_time or index.nlevels > 1 or index.name is not None
        unnamed = "timestamp" if is_time else "level"
        levels = [str(name) if name is not None else unnamed + "_" * at for at, name in enumerate(index.names)]
        #: The index's names, by those of its columns. A level that is also a column is read once.
        self.levels = {
            level: name
            for level, name in zip(levels, index.names, strict=True)
            if has_labels and level not in frame.columns
        }
        columns = {level: index.get_level_values(levels.index(level)).array for level in self.levels}
        self.frame = frame.reset_index(drop=True).rename(columns=str).assign(**columns)
        self.table = pa.Table.from_pandas(self.frame, preserve_index=False).replace_schema_metadata()

    def like(self, columns: dict[str, Column]) -> pd.DataFrame:
        import pandas as pd

        frame = pd.DataFrame({name: self._series(column) for name, column in columns.items()})
        if levels := [level for level in self.levels if level in columns and columns[level].source == level]:
            frame = frame.set_index(levels).rename_axis([self.levels[level] for level in levels])
        return frame

    def _series(self, column: Column) -> Any:
        import pandas as pd

        if column.source is None:
            return column.values.to_pandas(date_as_object=False)
        source = self.frame[column.source]
        if column.is_positions:
            return source.take(column.values.to_numpy()).reset_index(drop=True)
        if isinstance(source.dtype, pd.PeriodDtype):
            return column.values.to_pandas(date_as_object=False).dt.to_period(source.dtype.freq)
        values = column.values.to_pandas()
        return values if isinstance(source.dtype, pd.CategoricalDtype) else values.astype(source.dtype)


class PolarsFrame:
    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame
        self.table = frame.to_arrow()

    def like(self, columns: dict[str, Column]) -> pl.DataFrame:
        import polars as pl

        def series(column: Column) -> pl.Series:
            values = pl.Series(column.values)
            return self.frame[column.source].gather(values) if column.source and column.is_positions else values

        return pl.DataFrame({name: series(column) for name, column in columns.items()})


def opened(frame: object) -> PandasFrame | PolarsFrame:
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(frame, pandas.Series):
        return PandasFrame(frame.to_frame("value" if frame.name is None else frame.name))
    if pandas and isinstance(frame, pandas.DataFrame):
        return PandasFrame(frame)
    if polars and isinstance(frame, polars.DataFrame):
        return PolarsFrame(frame)
    raise TypeError(f"lagcast takes a pandas or polars DataFrame, and this is a {type(frame).__name__}")
