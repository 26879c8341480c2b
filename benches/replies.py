"""What a reply costs: a small one-call forecast, the command line, and a million rows beside pandas' writers."""

import io
import json
import subprocess
import time
from collections.abc import Callable
from functools import partial

import pandas as pd

from server import BINARY, Server, print_table, wave

KEYS, HORIZON = 2_000, 500


def best_ms(work: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return 1000 * min(times)


def small(server: Server) -> list[tuple[str, str, str]]:
    body = json.dumps({"values": wave(100), "start": "2024-01-01T00:00:00Z", "frequency": "PT1H"}).encode()
    one_call = best_ms(lambda: server.call("POST", "/v1/forecast?horizon=12", body), 500)
    health = best_ms(lambda: server.call("GET", "/healthz"), 500)
    run = partial(subprocess.run, input=body, capture_output=True, check=True)
    command = best_ms(lambda: run([BINARY, "forecast", "-", "--horizon", "12"]), 50)
    start = best_ms(lambda: run([BINARY, "--version"]), 50)
    return [
        ("POST /v1/forecast, 100 points, 12 steps", f"{one_call:.2f} ms", f"/healthz: {health:.2f} ms"),
        ("`lagcast forecast`, the same", f"{command:.1f} ms", f"`lagcast --version`: {start:.1f} ms"),
    ]


def large(server: Server) -> list[tuple[str, str, str]]:
    """The forecast is computed once, so what is timed is writing it out and reading it over loopback."""
    days = pd.date_range("2024-01-01", periods=30).strftime("%Y-%m-%d")
    lines = (f"k{key},{day},{value}" for key in range(KEYS) for day, value in zip(days, wave(30, key), strict=True))
    server.call("POST", "/v1/series?name=many&by=key", "key,day,value\n" + "\n".join(lines))
    path = f"{server.train(series='many', horizon=7)}/forecast?horizon={HORIZON}&format="
    frame = pd.read_csv(io.BytesIO(server.call("GET", path + "csv")), float_precision="round_trip")
    peers = {
        "csv": ("to_csv", lambda: frame.to_csv(index=False)),
        "rows": ("to_json", lambda: frame.to_json(orient="records", double_precision=15)),
    }
    rows = []
    for name, (writer, write) in peers.items():
        ours, theirs = best_ms(partial(server.call, "GET", path + name), 5), best_ms(write, 2)
        peer = f"pandas' `{writer}`, in process: {theirs:,.0f} ms ({theirs / ours:.1f} times as long)"
        rows.append((f"GET of {len(frame):,} rows, `format={name}`", f"{ours:,.0f} ms", peer))
    return rows


def main() -> None:
    with Server() as server:
        print_table(("work, best time", "lagcast", "beside it"), small(server) + large(server))


if __name__ == "__main__":
    main()
