"""Generated data with one of everything that a database can hold."""

import math
import random
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta

Options = dict[str, object]


def wave(length: int, seed: int = 1, period: int = 12) -> list[float]:
    noise = random.Random(seed)
    return [round(50 + 10 * math.sin(math.tau * step / period) + noise.random(), 2) for step in range(length)]


def day(offset: int) -> date:
    return date(2024, 1, 1) + timedelta(offset)


def dated(stamps: Sequence[object], header: str = "time,value") -> str:
    return "\n".join([header, *(f"{stamp},{value}" for stamp, value in zip(stamps, wave(len(stamps)), strict=True))])


def calendars() -> dict[str, tuple[str, object]]:
    """Each way of laying out steps: its name, its query and its body."""
    days = [day(offset) for offset in range(366)]
    months = [[each for each in days if each.month == month] for month in range(1, 13)]
    working = [[each for each in month if each.weekday() < 5] for month in months]
    hours = [datetime(2024, 3, 30, 12, tzinfo=UTC) + timedelta(hours=hour) for hour in range(24)]
    offsets = [
        f"{hour + timedelta(hours=1 + (hour >= hours[13])):%FT%T}+0{1 + (hour >= hours[13])}:00" for hour in hours
    ]
    wall = [f"{day(88 + step // 4)} {step % 4 * 6:02}:00" for step in range(20)]
    return {
        "plain": ("", wave(12)),
        "counted": ("", dated([f"W{week}" for week in (3, 4, 5, 7, 8, 9)], "week,value")),
        "counted-hours": ("frequency=PT1H", wave(12)),
        "counted-days": ("frequency=P1W", wave(12)),
        "counted-weekdays": ("frequency=weekdays", wave(12)),
        "counted-halves": ("frequency=semimonthly", wave(12)),
        "counted-months": ("frequency=P3M", wave(12)),
        "utc": ("", dated([f"{hour:%FT%T}Z" for hour in hours])),
        "local": ("", dated([f"2024-01-01 08:{minute:02}" for minute in range(0, 60, 5)])),
        "offsets": ("", dated(offsets)),
        "wall-clock": ("timezone=Europe/Berlin", dated(wall)),
        "fixed-offset": ("timezone=-05:00", dated([f"{each} 09:30" for each in days[:12]])),
        "jittered": ("", dated([1700000000 + 60 * step + step * 7 % 3 for step in range(20)])),
        "weekly": ("", dated(days[2:90:7])),
        "weekdays": ("", dated(working[0])),
        "some-weekdays": ("", dated([each for each in days[:42] if each.weekday() in (0, 2, 5)])),
        "half-months": ("", dated([each for each in days[:200] if each.day in (1, 15)])),
        "month-firsts": ("", dated([month[0] for month in months])),
        "month-ends": ("", dated([month[-1] for month in months])),
        "first-working": ("", dated([month[0] for month in working])),
        "last-working": ("", dated([month[-1] for month in working])),
        "third-friday": ("", dated([[each for each in month if each.weekday() == 4][2] for month in months])),
        "quarters": ("", dated([f"{2021 + step // 4}-Q{step % 4 + 1}" for step in range(12)])),
        "years": ("", dated(range(2010, 2022), "year,value")),
    }


def prometheus(first: int, count: int) -> object:
    result = [
        {
            "metric": {"__name__": "requests", "service": "api", "pod": pod},
            "values": [[1700000040 + 60 * step, str(wave(40, seed)[step])] for step in range(first, first + count)],
        }
        for seed, pod in enumerate("ab")
    ]
    return {"status": "success", "data": {"resultType": "matrix", "result": result}}


def shops() -> Iterator[str]:
    """Keys with a category, a price, a flag that is blank when off, a past covariate, and a plan."""
    yield "shop,day,offer,price,fair,visits,sold"
    for seed, shop in enumerate(("north", "south")):
        noise = random.Random(seed)
        for step in range(66):
            offer, price, fair = noise.choice(("full", "full", "half")), noise.choice((4, 4.5, 5)), step % 9 == 0
            visits = noise.randrange(80, 120)
            sold = 70 + 20 * (offer == "half") - 6 * price + 9 * fair + visits / 10 + wave(66, seed, 7)[step]
            past = f"{visits},{sold:.1f}" if step < 60 else ","
            yield f"{shop},{day(step)},{offer},{price},{1 if fair else ''},{past}"


def mixed() -> Iterator[str]:
    """A key for each fallback, and a broken one."""
    yield "item,day,sold"
    keys: dict[str, Sequence[object]] = {
        "long": wave(60, period=7),
        "flat": [4] * 60,
        "short": wave(9),
        "two": [3, 5],
        "sparse": [(step * step) % 11 // 9 * 3 for step in range(60)],
        "negative": [round(value - 50, 2) for value in wave(60, 2, 7)],
        "broken": [*wave(30), "lost", *wave(29)],
    }
    for key, values in keys.items():
        yield from (f"{key},{day(60 - len(values) + step)},{value}" for step, value in enumerate(values))


def cells() -> Iterator[str]:
    """Demand that travels to the next column at each step."""
    yield "row,col,day,rides"
    noise = random.Random(3)
    for row in range(2):
        arrivals = [noise.randrange(20, 80) for _ in range(95)]
        yield from (f"{row},{col},{day(step)},{arrivals[step + 4 - col]}" for col in range(4) for step in range(90))


def alike() -> Iterator[str]:
    """Short keys that follow one chaotic rule, which only a shared network can learn."""
    yield "key,step,value"
    for key in range(16):
        level = 0.1 + key / 21
        for step in range(1, 41):
            level = 3.9 * level * (1 - level)
            yield f"k{key},{step},{100 * level:.1f}"


def series() -> dict[str, tuple[str, object]]:
    twice = "\n".join(["day,value", *(f"{day(step // 2)},{step + 1}" for step in range(16))])
    events = "\n".join(["at,units", *(f"{day(step * step % 17)} {step:02}:10,{step + 1}" for step in range(14))])
    european = ["Tag;Umsatz", *(f"{day(step):%d/%m/%Y};{1000 + step},5 €" for step in range(31))]
    growing = [round(value * 1.02**step * (value / 50) ** 2, 2) for step, value in enumerate(wave(96))]
    return calendars() | {
        "wave": ("", wave(72)),
        "hourly": ("timezone=Europe/Paris&start=2024-03-29T00:00:00&frequency=PT1H", wave(96)),
        "growing": ("start=2016-01-01&frequency=P1M", growing),
        "temperature": ("", wave(40)),
        "shops": ("by=shop&covariates=offer,price,fair&past_covariates=visits", "\n".join(shops())),
        "mixed": ("by=item", "\n".join(mixed())),
        "cells": ("by=row,col", "\n".join(cells())),
        "alike": ("by=key&value=value", "\n".join(alike())),
        "summed": ("duplicates=sum", twice),
        "averaged": ("duplicates=mean", twice),
        "latest": ("duplicates=last", twice),
        "events": ("frequency=P1D&duplicates=sum&gaps=zero", events),
        "european": ("", "\n".join(european)),
        "marked": ("missing=none,lost", "day,value\n2024-01-01,1\n2024-01-02,lost\n2024-01-03,-999\n2024-01-04,2"),
        "columns": ("value=*", "day,north,south\n2024-01-01,1,4\n2024-01-02,2,5\n2024-01-03,3,6"),
        "wide": ("by=sku", "sku,2024-01,2024-02,2024-03\nA/1,1,2,3\nB,4,,6"),
        "coded": ("covariates=plan&categorical=plan&value=sold", "plan,sold\n7,1\n9,2\n7,3"),
        "scraped": ("", prometheus(0, 30)),
        "scheduled": ("", wave(40)),
    }


#: Appends that are still patches when the database is saved.
PATCHES: list[tuple[str, object]] = [
    ("hourly", [50.5, None, 59]),
    ("hourly", "time,value\n2024-03-29T05:00:00+01:00,55"),
    ("offsets", "time,value\n2024-03-31T13:00:00+01:00,7"),
    ("summed", "day,value\n2024-01-08,100\n2024-01-09,1"),
    ("events", "at,units\n2024-01-20 10:00,2"),
    ("coded", "plan,sold\n11,4"),
    ("columns", "day,north,east\n2024-01-04,4,9"),
    ("scraped", prometheus(30, 2)),
]

#: Appends to the saved database, which must be read as the uploads were.
LATER_APPENDS: list[tuple[str, object]] = [
    ("european", "01/02/2024;1.234,5 €"),
    ("summed", "day,value\n2024-01-09,2"),
    ("latest", "day,value\n2024-01-09,2\n2024-01-09,3"),
    ("events", "at,units\n2024-01-23 10:00,2"),
    ("coded", "plan,sold\n9,5"),
    ("scraped", prometheus(32, 2)),
    ("month-ends", [7]),
    ("wall-clock", [7]),
]

AUTOMATIC: dict[str, Options] = {
    "automatic": {"series": "hourly"},
    "automatic-logs": {"series": "growing"},
    "automatic-shops": {"series": "shops"},
    "automatic-mixed": {"series": "mixed"},
    "automatic-shared": {"series": "alike", "backtest": {"windows": 1}},
    "automatic-grid": {"series": "cells", "grid": ["row", "col"]},
    "automatic-signed": {"series": "temperature", "check_gradient": True},
}

#: Each of these serves, while a later training with other options has failed or was canceled.
SUPERSEDED: dict[str, Options] = {
    "failed-serving": {
        "series": "wave",
        "horizon": 5,
        "seasonality": [6, 12],
        "floor": 42,
        "cap": 59,
        "seed": 7,
        "repeats": 2,
        "backtest": {"horizon": 4, "windows": 2, "refit": False},
    },
    "canceled-serving": {"series": "cells", "grid": ["row", "col"], "floor": "none", "seasonality": "none"},
}

SMALL: Options = {"series": "wave", "lags": 3, "hidden": [3], "repeats": 1}
EXPLICIT: dict[str, Options] = {
    "lagged": {"series": "hourly", "lags": [1, 2, 12], "repeats": 2, "check_gradient": True},
    "lagged-logs": SMALL | {"series": "growing", "floor": 10, "cap": 900},
    "lagged-shops": SMALL | {"series": "shops", "lags": 2},
    "lagged-mixed": SMALL | {"series": "mixed", "lags": 10},
    "lagged-search": SMALL | {"hidden": "search", "backtest": {"windows": 0}},
    "lagged-linear": SMALL | {"hidden": [], "seasonality": "none", "floor": "none"},
    "lagged-sigmoid": SMALL | {"activation": "sigmoid", "output_activation": "sigmoid", "steepness": 2},
    "lagged-relu": SMALL | {"activation": "relu", "hidden": [3, 2], "backtest": {"refit": False}},
    **{
        f"lagged-{algorithm}": SMALL | {"trainer": {"algorithm": algorithm, "epochs": 20, "goal": 1e-9}}
        for algorithm in ("lm", "bayesian", "adam", "batch", "online")
    },
    **{
        f"lagged-{schedule}": SMALL | {"trainer": {"schedule": schedule, "epochs": 4}}
        for schedule in ("ga_then_bp", "bp_then_ga", "interleaved", "ga_only")
    },
    **{f"lagged-{name}": SMALL | {"series": name, "lags": 1, "hidden": []} for name in calendars()},
}

NETWORKS = {
    "number": "target=size&features=x,y,soil",
    "two-classes": "target=wet&features=x,y,soil",
    "classes": "target=soil&features=x,y,size&loss=squared_error",
    "numbered-classes": "target=grade&task=classify&features=x,y",
    "perceptron": "target=wet&features=x,y&trainer.algorithm=perceptron",
}
PREDICTED = "x,y,soil,size\n0.2,0.9,clay,3\n0.8,,peat,1"


def table() -> Iterator[str]:
    yield "x,y,soil,size,wet,grade"
    noise = random.Random(5)
    for row in range(60):
        x, y = round(noise.random(), 2), round(noise.random(), 2)
        soil = ("sand", "clay", "loam")[int(x * 2.99)]
        yield f"{x},{'' if row % 13 == 0 else y},{soil},{3 * x + y * y:.2f},{int(x + y > 1)},{2 + int(y * 2.99)}"
