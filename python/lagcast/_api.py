"""The module's functions. They carry a frame to lagcast and its answer back, and forecast nothing themselves."""

from __future__ import annotations

import io
import json
import warnings
from datetime import timedelta
from typing import TYPE_CHECKING, Any, TypeVar, cast

import pyarrow as pa
import pyarrow.parquet as pq

from lagcast import _engine, _options
from lagcast._errors import InputError, LagcastWarning
from lagcast._frames import Column, opened
from lagcast._rows import plain, restored

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Frame = TypeVar("Frame", "pd.DataFrame", "pl.DataFrame")
Steps = int | str | timedelta


def forecast(
    frame: Frame,
    horizon: Steps | None = None,
    *,
    future: Frame | None = None,
    url: str | None = None,
    api_key: str | None = None,
    timeout: float | None = None,
    **options: object,
) -> Frame:
    """Forecasts each series in a frame.

    Args:
        frame: A row for each time and key. A pandas index of times or keys counts as columns.
        horizon: Steps, or a duration such as `"13w"`. By default a season.
        future: Rows of the `covariates` for the steps ahead, unless `frame` has them after its last value.
        url: A server's address. Without it, the work is done on this machine.
        api_key: The server's key; by default `LAGCAST_API_KEY`.
        timeout: Seconds to wait for the answer.
        **options: Any that `lagcast forecast --help` lists, such as `value="sales"`, `by=["store", "item"]`,
            `covariates=["price"]`, `level=[80, 95]`, `quantiles=[0.9]` or `holidays="DE"`.

    Returns:
        A frame of the same library, with the key and time columns as they came, `value`, and bands such as `lo_80`.

    Raises:
        InputError: The frame or an option is wrong or ambiguous.
        LagcastError: Anything else kept it from answering.
    """
    source = opened(frame)
    table = source.table
    if future is not None:
        if not options.get("covariates"):
            raise InputError("`future` needs `covariates`, to name its columns that are known ahead", "missing_option")
        table = _followed_by(table, opened(future).table)
    rows, report = _ask("forecast", table, {"horizon": horizon, **options}, url, api_key, timeout)
    return cast("Frame", source.like(restored(rows, report["series"], source.table)))


def backtest(
    frame: Frame,
    horizon: Steps | None = None,
    *,
    windows: int | None = None,
    step: Steps | None = None,
    refit: bool | None = None,
    url: str | None = None,
    api_key: str | None = None,
    timeout: float | None = None,
    **options: object,
) -> Frame:
    """Forecasts the end of each series from what came before, as `forecast` would have.

    Args:
        windows: How many forecasts of `horizon` steps, of which the last ends with the frame; up to 4 by default.
        step: From one window's start to the next; by default `horizon`.
        refit: False fits once, before the first window.

    Returns:
        The columns of `forecast`, with `origin` (the last time that the window saw) and `actual`.
    """
    source = opened(frame)
    options |= _backtest_options(horizon, windows, step, refit)
    rows, report = _ask("backtest", source.table, options, url, api_key, timeout)
    return cast("Frame", source.like(restored(rows, report["series"], source.table)))


def evaluate(
    frame: Frame,
    horizon: Steps | None = None,
    *,
    windows: int | None = None,
    step: Steps | None = None,
    refit: bool | None = None,
    url: str | None = None,
    api_key: str | None = None,
    timeout: float | None = None,
    **options: object,
) -> Frame:
    """The errors of `backtest` over all keys, beside those of simple forecasts.

    Returns:
        A row for each `method` (`lagcast`, `naive`, `seasonal_naive`, `linear`), with `mae`, `wape`, `mase` and so on.
    """
    source = opened(frame)
    options |= _backtest_options(horizon, windows, step, refit)
    _, report = _ask("backtest", source.table, options, url, api_key, timeout)
    methods = {"lagcast": report["metrics"], **report["baselines"]}
    columns = {"method": Column(pa.chunked_array([list(methods)]))}
    for name in report["metrics"]:
        columns[name] = Column(pa.chunked_array([[scores.get(name) for scores in methods.values()]], pa.float64()))
    return cast("Frame", source.like(columns))


def _backtest_options(
    horizon: Steps | None, windows: int | None, step: Steps | None, refit: bool | None
) -> dict[str, object]:
    # Left to itself, a backtest shortens windows that do not fit.
    return {"horizon": horizon, "backtest": {"horizon": horizon, "windows": windows, "step": step, "refit": refit}}


def _followed_by(table: pa.Table, future: pa.Table) -> pa.Table:
    if strays := [name for name in future.column_names if name not in table.column_names]:
        raise InputError(f"`future` has columns that the frame lacks: {', '.join(strays)}", "unknown_column")
    # A column may be a category in one and text in the other, or hold whole numbers in one and fractions in the other.
    parts = [pa.table(list(map(plain, part.columns)), part.column_names) for part in (table, future)]
    try:
        return pa.concat_tables(parts, promote_options="permissive")
    except pa.ArrowException as cause:
        raise InputError(f"`future` must have the frame's types: {cause}", "invalid_option") from cause


def _ask(
    subject: str,
    table: pa.Table,
    options: dict[str, object],
    url: str | None,
    api_key: str | None,
    timeout: float | None,
) -> tuple[pa.Table, dict[str, Any]]:
    """The rows, and what a JSON reply would say beside them."""
    body = io.BytesIO()
    pq.write_table(table, body, write_statistics=False)
    pairs = [*_options.pairs(options), ("report", subject), ("format", "parquet")]
    if url is None:
        reply = _engine.run_here(body.getvalue(), pairs, timeout)
    else:
        reply = _engine.run_at(url, api_key, body.getvalue(), pairs, timeout)
    file = pq.ParquetFile(pa.BufferReader(reply), pre_buffer=False)
    report: dict[str, Any] = json.loads(file.metadata.metadata[b"lagcast"])
    errors = {error["key"]: error["message"] for error in report.get("errors", [])}
    for warning in report["warnings"]:
        code = warning["code"]
        warnings.warn(LagcastWarning(warning["message"], code, errors if code == "keys_failed" else None), stacklevel=3)
    # A thread of Arrow's that lets go of Python's bytes while the program ends would abort it.
    return file.read(use_threads=False), report
