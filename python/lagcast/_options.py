"""Python's values, written as the API's options."""

import datetime
from collections.abc import Iterable, Iterator, Mapping


def pairs(options: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    """None is absent, a dict is nested options, and `from_` is `from`."""
    for name, value in options.items():
        if isinstance(value, Mapping):
            yield from pairs(value, f"{prefix}{name}.")
        elif value is not None:
            written = text(value)
            # `lags=24,` is one lag, and `lags=24` is a count.
            is_list = isinstance(value, Iterable) and not isinstance(value, str)
            is_one_number = name == "lags" and is_list and written.isdigit()
            yield prefix + name.removesuffix("_"), written + "," * is_one_number


def text(value: object) -> str:
    if isinstance(value, datetime.timedelta):
        days, rest = divmod(value, datetime.timedelta(days=1))
        return f"PT{value.total_seconds():f}S" if rest else f"P{days}D"
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, str) or not isinstance(value, Iterable):
        return str(value)
    items = list(value)
    return ",".join(map(text, items)) if items else "none"
