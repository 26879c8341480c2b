"""Where the CPU time of `lagcast.forecast` goes, for many keys. Needs the wheel, pandas and polars."""

import argparse
import contextlib
import os

import numpy as np
import pandas as pd
import polars as pl

import lagcast


def spent(before: os.times_result) -> tuple[float, float]:
    """CPU seconds since then, in Python and in the binary."""
    user, system, child_user, child_system, _ = (now - then for now, then in zip(os.times(), before, strict=True))
    return user + system, child_user + child_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=5000)
    parser.add_argument("--days", type=int, default=730)
    arguments = parser.parse_args()
    random, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=arguments.days)
    names = [f"item {key}" for key in range(arguments.keys)]
    frame = pd.MultiIndex.from_product([names, days], names=["unique_id", "ds"]).to_frame(index=False)
    rates = np.outer(random.lognormal(2, 1, arguments.keys), 1 + 0.3 * np.sin(days.day_of_week))
    frame["y"] = random.poisson(rates).ravel()

    # An unknown option is refused once the frame has been read.
    before = os.times()
    with contextlib.suppress(lagcast.InputError):
        lagcast.forecast(frame, unknown=1)
    reading = spent(before)[1]
    for library, given in [("pandas", frame), ("polars", pl.from_pandas(frame))]:
        before = os.times()
        lagcast.forecast(given, 28)
        python, binary = spent(before)
        share = (binary - reading) / (python + binary)
        print(
            f"{library}: Python {python:.2f} s, reading {reading:.2f} s, the rest {binary - reading:.2f} s ({share:.0%})"
        )


if __name__ == "__main__":
    main()
