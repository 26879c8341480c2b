"""Reading a CSV file beside pandas.read_csv with its dates parsed.

lagcast's figures are the server's, for a whole upload: receiving, reading, finding the calendar and storing. pandas
only reads bytes that are already in memory. Time is CPU time, the best of several fresh processes, and memory is how
far the peak rose, the file's own bytes included. Linux only.
"""

import io
import multiprocessing
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path

import pandas as pd

from server import Server, megabytes, print_table, wave

ROUNDS = 3
CLOCK = [f"{minute // 60:02}:{minute % 60:02}" for minute in range(24 * 60)]
VALUES = wave(10_007)


def minutes(rows: int, line: Callable[[date, str, float], str]) -> Iterator[str]:
    days = [date(2000, 1, 1) + timedelta(day) for day in range(rows // len(CLOCK) + 1)]
    for row in range(rows):
        day, minute = divmod(row, len(CLOCK))
        yield line(days[day], CLOCK[minute], VALUES[row % len(VALUES)])


def iso(rows: int) -> Iterator[str]:
    yield "time,load\n"
    yield from minutes(rows, lambda day, clock, value: f"{day} {clock}:00,{value}\n")


def european(rows: int) -> Iterator[str]:
    yield "time;load\n"
    yield from minutes(
        rows,
        lambda day, clock, value: f"{day:%d.%m.%Y} {clock};{str(value).replace('.', ',')}\n",
    )


def keyed(keys: int) -> Iterator[str]:
    weeks = [str(date(2021, 1, 4) + timedelta(7 * week)) for week in range(156)]
    yield "sku,time,load\n"
    for key in range(keys):
        yield from (f"{key:05},{week},{VALUES[(key + at) % len(VALUES)]:.0f}\n" for at, week in enumerate(weeks))


def with_lagcast(path: Path, query: str) -> tuple[float, float]:
    with Server("--max-body-bytes", str(1 << 30)) as server:
        # The id of another process's CPU clock, as clock_getcpuclockid makes it.
        clock = (~server.process.pid << 3) | 2
        began, idle = time.clock_gettime(clock), server.megabytes()
        stored = server.json("POST", f"/v1/series?{query}", path.read_bytes())
        if stored["missing"] or not stored["frequency"]:
            raise RuntimeError(f"{path} was misread: {stored}")
        return time.clock_gettime(clock) - began, server.megabytes("VmHWM") - idle


def with_pandas(path: Path, options: dict[str, object]) -> tuple[float, float]:
    idle = megabytes("self", "VmRSS")
    text = io.BytesIO(path.read_bytes())
    began = time.process_time()
    frame = pd.read_csv(text, parse_dates=["time"], **options)
    seconds = time.process_time() - began
    if frame["time"].dtype.kind != "M":
        raise RuntimeError(f"pandas did not parse the dates of {path}")
    return seconds, megabytes("self", "VmHWM") - idle


def compare(name: str, lines: Iterator[str], query: str = "", **options: object) -> list[str]:
    with (
        tempfile.NamedTemporaryFile("w") as file,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        file.writelines(lines)
        file.flush()
        path = Path(file.name)
        rounds = [(with_lagcast(path, query), pool.apply(with_pandas, (path, options))) for _ in range(ROUNDS)]
        size = path.stat().st_size / 1e6
    ours, theirs = min(pair[0] for pair in rounds), min(pair[1] for pair in rounds)
    costs = [f"{seconds:.3f} s, {peak:.0f} MB" for seconds, peak in (ours, theirs)]
    return [name, f"{size:.0f} MB", *costs, f"{theirs[0] / ours[0]:.1f}×"]


def main() -> None:
    rows = [
        compare("1 million rows", iso(1_000_000)),
        compare("10 million rows", iso(10_000_000)),
        compare(
            "1 million, day first, decimal commas",
            european(1_000_000),
            sep=";",
            decimal=",",
            dayfirst=True,
        ),
        compare("5,000 keys × 156 weeks", keyed(5_000), "by=sku", dtype={"sku": str}),
        compare("50,000 keys × 156 weeks", keyed(50_000), "by=sku", dtype={"sku": str}),
    ]
    print_table(
        ["file", "size", "lagcast: upload and store", "pandas: read_csv", "speed-up"],
        rows,
    )


if __name__ == "__main__":
    main()
