"""A reply's rows in the terms of the table that was sent: its keys, and its time column's name and type."""

import unicodedata
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from lagcast._frames import Column

#: What the API calls an empty key.
_BLANK = "(blank)"
_LAST_YEAR = 9999


def restored(rows: pa.Table, series: Mapping[str, Any], sent: pa.Table) -> dict[str, Column]:
    """Keys, then times, then the rest; sorted by key as they first came, and then by time."""
    labels = _label_columns(rows, series["by"])
    keys = {name: _key_column(rows[shown], name, sent) for name, shown in labels.items()}
    times = {name: rows[name] for name in ("origin", "timestamp") if name in rows.column_names}
    rest = {name: Column(rows[name]) for name in rows.column_names if name not in ("key", *times, *labels.values())}
    source = time[0] if len(time := series["read"]["time"]) == 1 and time[0] in sent.column_names else None

    if series["start"] is not None:
        stamps = {name: _stamp_column(values, source, sent) for name, values in times.items()}
        rest.pop("index", None)
    elif source is not None and pa.types.is_integer(sent[source].type):
        times["timestamp"] = rest.pop("index").values
        stamps = _counted_columns(times, keys, source, sent)
    else:
        stamps = {name: Column(values) for name, values in times.items() if name != "timestamp"}
    if source is not None and "timestamp" in stamps and source not in (*stamps, *rest):
        stamps[source] = stamps.pop("timestamp")

    order = [column.values for column in (*keys.values(), *stamps.values())]
    named = {labels[name] if name in (*stamps, *rest) else name: column for name, column in keys.items()}
    columns = named | stamps | rest
    if order:
        by_order = pa.table(order, names=list(map(str, range(len(order)))))
        positions = pc.sort_indices(by_order, [(name, "ascending") for name in by_order.column_names])
        for column in columns.values():
            column.values = column.values.take(positions)
    return columns


def _key_column(labels: pa.ChunkedArray, name: str, sent: pa.Table) -> Column:
    """The API gives each key as text. This finds a row of the table that has it, or else keeps the text."""
    if name not in sent.column_names:
        return Column(labels)
    source, distinct = plain(sent[name]), labels.unique()
    values = source.unique()
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        by_label = {unicodedata.normalize("NFC", (text or "").strip()) or _BLANK: text for text in values.to_pylist()}
        meant = pa.array([by_label.get(label, label) for label in distinct.to_pylist()], values.type)
    else:
        try:
            meant = pc.if_else(pc.equal(distinct, _BLANK), None, distinct).cast(values.type)
        except pa.ArrowException:
            return Column(labels)
    firsts = pc.index_in(meant, source)
    if firsts.null_count:
        return Column(labels)
    return Column(pc.take(firsts, pc.index_in(labels, distinct)), name, is_positions=True)


def _label_columns(rows: pa.Table, by: list[str]) -> dict[str, str]:
    """The reply's column for each `by` column that it has. One whose name was taken got underscores."""
    if by == ["key"]:
        return {"key": "key"} if "key" in rows.column_names else {}
    texts = [field.name for field in rows.schema if pa.types.is_string(field.type) and field.name != "key"]
    return {name: shown for name in by for shown in (f"{name}_", name) if shown in texts}


def plain(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """A category as its values."""
    return values.cast(values.type.value_type) if pa.types.is_dictionary(values.type) else values


def _stamp_column(stamps: pa.ChunkedArray, source: str | None, sent: pa.Table) -> Column:
    """Stamps that came as text, or as a count of seconds, go back as real ones."""
    if source is None:
        return Column(stamps)
    kind = plain(sent[source].slice(0, 0)).type
    if isinstance(kind, pa.ExtensionType):
        return Column(stamps, source)
    if pa.types.is_integer(kind) and pc.max(plain(sent[source])).as_py() <= _LAST_YEAR:
        return Column(pc.year(stamps).cast(kind), source)
    if not (pa.types.is_timestamp(kind) or pa.types.is_date(kind)):
        return Column(stamps)
    zone, sent_zone = getattr(stamps.type, "tz", None), getattr(kind, "tz", None)
    if zone and not sent_zone:
        stamps = pc.local_timestamp(stamps)
    elif sent_zone and not zone:
        stamps = pc.assume_timezone(stamps.cast(pa.timestamp("us")), sent_zone, "earliest", "latest")
    return Column(stamps.cast(kind), source)


def _counted_columns(
    places: Mapping[str, pa.ChunkedArray], keys: Mapping[str, Column], source: str, sent: pa.Table
) -> dict[str, Column]:
    """The API counts each key's steps from 1. This gives the numbers that the table's own column would go on to."""
    numbers = sent[source].cast(pa.int64())
    step = pc.min(pc.pairwise_diff(numbers.unique().drop_null().sort())).as_py() or 1
    by = [name for name, column in keys.items() if column.is_positions]
    table = pa.table([*(plain(sent[name]) for name in by), numbers], [*by, source])
    starts = table.group_by(by, use_threads=False).aggregate([(source, "min")])
    firsts = starts[f"{source}_min"]
    if by:
        place = {key: at for at, key in enumerate(zip(*(starts[name].to_pylist() for name in by), strict=True))}
        wanted = zip(*(table[name].take(keys[name].values).to_pylist() for name in by), strict=True)
        firsts = firsts.take(pa.array([place[key] for key in wanted], pa.int64()))
    else:
        firsts = firsts[0]
    counted = {name: pc.add(pc.multiply(pc.subtract(at, 1), step), firsts) for name, at in places.items()}
    return {name: Column(values.cast(sent[source].type), source) for name, values in counted.items()}
