"""Python's values, written as the API's options."""

import datetime
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real


def pairs(options: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    """None is absent, a dict is nested options, and `from_` is `from`."""
    for name, value in options.items():
        if isinstance(value, Mapping):
            yield from pairs(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name.removesuffix("_"), text(value)


def text(value: object) -> str:
    if isinstance(value, datetime.timedelta):
        days, rest = divmod(value, datetime.timedelta(days=1))
        return f"PT{value.total_seconds():f}S" if rest else f"P{days}D"
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, str) or not isinstance(value, Iterable):
        return str(value)
    items = list(value)
    # `lags=24,` is one lag, and `lags=24` is a count.
    end = "," if len(items) == 1 and isinstance(items[0], Real) else ""
    return ",".join(map(text, items)) + end if items else "none"
