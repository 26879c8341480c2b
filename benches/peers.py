"""Forecasts over HTTP beside other forecasters, on generated series: one thread each, one after another.

Needs statsforecast, augurs and chronos-forecasting, and R with its forecast package. The peers run in process, and
their first series is not timed, so that loading costs them nothing. Name peers to run only those.
"""

import json
import math
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean, geometric_mean, median

from server import Server, print_table

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass
class Kind:
    name: str
    frequency: str
    period: int
    length: int
    horizon: int
    count: int

    def series(self) -> list[list[float]]:
        """A wandering level with a drift, a season and noise."""

        def one(seed: int) -> list[float]:
            source, level, values = random.Random(seed), 200.0, []
            for step in range(self.length):
                level += source.gauss(20 / self.length, 10 / math.sqrt(self.length))
                values.append(round(level + 15 * math.sin(math.tau * step / self.period) + source.gauss(0, 3), 2))
            return values

        return [one(seed) for seed in range(self.count + 1)]


KINDS = [
    Kind("yearly, 25 points", "P1Y", 1, 25, 6, 20),
    Kind("monthly, 120", "P1M", 12, 120, 18, 10),
    Kind("daily, 365", "P1D", 7, 365, 28, 6),
    Kind("hourly, 720", "PT1H", 24, 720, 48, 3),
]


def seconds_each(kind: Kind, forecast: Callable[[list[float]], object]) -> float:
    times = []
    for values in kind.series():
        began = time.perf_counter()
        forecast(values)
        times.append(time.perf_counter() - began)
    return fmean(times[1:])


def with_lagcast(server: Server, kind: Kind) -> float:
    path = f"/v1/forecast?start=1990-01-01T00:00:00Z&frequency={kind.frequency}&horizon={kind.horizon}"
    return seconds_each(kind, partial(server.call, "POST", path))


def with_statsforecast(name: str, kind: Kind) -> float:
    import numpy as np
    from statsforecast import models

    model = getattr(models, name)(season_length=kind.period)
    return seconds_each(kind, lambda values: model.forecast(np.array(values), kind.horizon, level=[80, 95]))


def with_augurs(kind: Kind) -> float | None:
    import numpy as np
    from augurs import MSTL

    def forecast(values: list[float]) -> object:
        model = MSTL.ets([kind.period])
        model.fit(np.array(values))
        return model.predict(kind.horizon, level=0.95)

    return seconds_each(kind, forecast) if kind.period > 1 else None


def with_chronos(kind: Kind) -> float:
    import torch
    from chronos import BaseChronosPipeline

    torch.set_num_threads(1)
    model = BaseChronosPipeline.from_pretrained("amazon/chronos-2", device_map="cpu")
    return seconds_each(kind, lambda values: model.predict([torch.tensor(values)], prediction_length=kind.horizon))


def in_r(script: str, rows: list[list[float]]) -> list[list[float]]:
    """Runs `script` on each row as `y`. It gives numbers, and `timed` gives an expression's seconds."""
    program = f"""
        suppressMessages(library(forecast)); set.seed(1)
        timed <- function(work) {{ began <- Sys.time(); work; as.numeric(Sys.time() - began, units = "secs") }}
        for (line in readLines("stdin")) {{ y <- scan(text = line, quiet = TRUE); cat({{ {script} }}, "\\n") }}"""
    lines = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    output = subprocess.run(["Rscript", "-e", program], input=lines, text=True, capture_output=True, check=True).stdout
    return [[float(number) for number in line.split()] for line in output.splitlines()]


def with_nnetar(kind: Kind) -> float:
    script = f"timed(forecast(nnetar(ts(y, frequency = {kind.period}), MaxNWts = 1e5), h = {kind.horizon}))"
    return fmean(seconds for [seconds] in in_r(script, kind.series())[1:])


PEERS: dict[str, Callable[[Kind], float | None]] = {
    "nnetar": with_nnetar,
    "Chronos-2": with_chronos,
    "AutoETS": partial(with_statsforecast, "AutoETS"),
    "AutoTheta": partial(with_statsforecast, "AutoTheta"),
    "augurs": with_augurs,
}


def defaults(server: Server, names: list[str]) -> None:
    ours = [with_lagcast(server, kind) for kind in KINDS]
    rows = [["lagcast, ms", *(f"{1000 * seconds:.2f}" for seconds in ours), ""]]
    for name in names:
        ratios = [(theirs := PEERS[name](kind)) and theirs / own for kind, own in zip(KINDS, ours, strict=True)]
        typical = geometric_mean(ratio for ratio in ratios if ratio)
        rows.append([name, *(f"{ratio:.0f}×" if ratio else "" for ratio in [*ratios, typical])])
    print_table(["times faster than", *(kind.name for kind in KINDS), "geometric mean"], rows)


def same_network(server: Server, path: Path) -> None:
    """Twenty 3-8-1 networks on the first 480 values of a file, scored one step ahead on the rest."""
    values = [float(line.split(",")[1]) for line in path.read_text().splitlines()[1:]]
    script = """seconds <- timed({ fit <- nnetar(y[1:480], p = 3, P = 0, size = 8, repeats = 20); forecast(fit, h = 24) })
        c(seconds, mean(abs(residuals(nnetar(y, model = fit))[-(1:480)])))"""
    runs = in_r(script, [values] * 6)[1:]
    theirs = median(seconds for seconds, _ in runs)
    rows = [["nnetar", f"{1000 * theirs:.1f}", "", f"{fmean(error for _, error in runs):.3f}"]]
    series = {"start": "2026-04-01T00:00:00Z", "frequency": "PT1H"}
    server.call("PUT", "/v1/series/hours", series | {"values": values})
    for seasonality in ("auto", "none"):
        network = {"lags": 3, "hidden": [8], "repeats": 20, "seasonality": seasonality}
        body, times = json.dumps(series | network | {"values": values[:480]}), []
        for _ in range(15):
            began = time.perf_counter()
            server.call("POST", "/v1/forecast", body)
            times.append(time.perf_counter() - began)
        backtest = {"horizon": 1, "windows": len(values) - 480, "refit": False}
        model = server.train(series="hours", backtest=backtest, **network)
        error, ours = server.json("GET", f"{model}/backtest")["metrics"]["mae"], median(times)
        rows.append(
            [f"lagcast, seasonality={seasonality}", f"{1000 * ours:.1f}", f"{theirs / ours:.0f}×", f"{error:.3f}"]
        )
    print_table(["20 networks of 3-8-1", "ms", "times faster", "test MAE"], rows)


def main() -> None:
    with Server("--threads", "1") as server:
        same_network(server, Path(__file__).parent.parent / "examples/temperature.csv")
        print()
        defaults(server, sys.argv[1:] or list(PEERS))


if __name__ == "__main__":
    main()
