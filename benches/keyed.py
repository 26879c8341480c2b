"""Many series in one upload: a catalogue beside statsforecast's AutoETS, its scaling, and demand on a map.

Needs statsforecast. AutoETS is timed on a sample of the keys, on one core, and credited with a perfect spread over
all cores. lagcast is timed from the first byte of the upload to the last of the CSV, backtest included. Linux only.
"""

import math
import os
import random
import time
from datetime import date, timedelta

from server import Server, print_table

WEEKS = [str(date(2023, 1, 2) + timedelta(weeks=week)) for week in range(156)]
HORIZON = 13
SAMPLE = 40


def sales(key: int) -> list[int]:
    source = random.Random(key)
    level, swing, peak = 400 ** source.random(), source.random() / 2, source.randrange(52)
    rates = (level * (1 + swing * math.cos(math.tau * (week - peak) / 52)) for week in range(len(WEEKS)))
    return [max(0, round(source.gauss(rate, math.sqrt(rate)))) for rate in rates]


def catalogue(keys: int) -> bytes:
    lines = (f"{key:06},{week},{units}\n" for key in range(keys) for week, units in zip(WEEKS, sales(key), strict=True))
    return ("sku,week,units\n" + "".join(lines)).encode()


def whole_job(file: bytes, threads: int) -> tuple[float, float, float]:
    """Seconds in all and in training, and peak megabytes."""
    with Server("--threads", str(threads)) as server:
        began = time.perf_counter()
        server.call("POST", "/v1/series?name=skus&by=sku", file)
        uploaded = time.perf_counter()
        model = server.train(series="skus", horizon=HORIZON)
        trained = time.perf_counter()
        server.call("GET", f"{model}/forecast?format=csv")
        return time.perf_counter() - began, trained - uploaded, server.megabytes("VmHWM")


def ets_seconds_a_key() -> float:
    import numpy as np
    from statsforecast.models import AutoETS

    def forecast(key: int) -> object:
        return AutoETS(season_length=52).forecast(np.array(sales(key), float), HORIZON, level=[80, 95])

    forecast(0)
    began = time.perf_counter()
    for key in range(SAMPLE):
        forecast(key)
    return (time.perf_counter() - began) / SAMPLE


def travelling_demand(side: int = 10, hours: int = 500) -> str:
    """Crowds appear at random, drift one cell east an hour and thin out, over a daily cycle."""
    source, crowd, lines = random.Random(1), [[0.0] * side for _ in range(side)], ["time,row,col,rides"]
    for hour in range(hours):
        for row in range(side):
            moved = [0.0, *crowd[row][:-1]]
            crowd[row] = [0.9 * people + (source.random() < 0.05) * source.uniform(20, 60) for people in moved]
            for col, people in enumerate(crowd[row]):
                rate = 20 + 8 * math.sin(math.tau * hour / 24) + people
                lines.append(f"{1767225600 + 3600 * hour},{row},{col},{max(0, round(source.gauss(rate, rate**0.5)))}")
    return "\n".join(lines)


def on_a_map() -> None:
    with Server() as server:
        server.call("POST", "/v1/series?name=map&by=row,col", travelling_demand())

        def error(horizon: int, grid: list[str] | None) -> float:
            model = server.train(series="map", horizon=horizon, grid=grid, backtest={"windows": 24, "refit": False})
            return float(server.json("GET", f"{model}/backtest")["metrics"]["mae"])

        errors = {horizon: (error(horizon, None), error(horizon, ["row", "col"])) for horizon in (1, 3)}
    rows = [
        [hours, f"{alone:.2f}", f"{grid:.2f}", f"{1 - grid / alone:.0%}"] for hours, (alone, grid) in errors.items()
    ]
    print_table(["hours ahead", "MAE without `grid`", "with", "less error"], rows)


def main() -> None:
    cores, ets = os.cpu_count() or 1, ets_seconds_a_key()
    small, rows = catalogue(5000), []
    for keys, threads in ((5000, 1), (5000, cores), (50_000, cores)):
        seconds, training, megabytes = whole_job(small if keys == 5000 else catalogue(keys), threads)
        faster = ets * keys / threads / seconds
        rows.append([f"{keys:,}", threads, f"{seconds:.1f}", f"{training:.1f}", f"{megabytes:.0f}", f"{faster:.0f}×"])
    print_table(["keys", "threads", "seconds", "of which training", "peak MB", "times faster than AutoETS"], rows)
    print()
    on_a_map()


if __name__ == "__main__":
    main()
