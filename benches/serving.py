"""What serving costs: a polled forecast, latency under training, appends, and an idle server. Needs wrk."""

import argparse
import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator

from server import Server, adam, hourly, print_table, wave

Row = tuple[str, str, str, str, str]
ROUNDS = 3


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def polled_forecast(server: Server, forecast: str, duration: int) -> Row:
    def wrk(path: str) -> float:
        command = ["wrk", "-t1", "-c32", f"-d{duration}s", server.url + path]
        report = subprocess.run(command, check=True, text=True, capture_output=True).stdout
        if "Non-2xx" in report:
            raise RuntimeError(report)
        return float(re.findall(r"Requests/sec:\s+([\d.]+)", report)[0])

    health, polled = map(max, zip(*((wrk("/healthz"), wrk(forecast)) for _ in range(ROUNDS)), strict=True))
    ratio = f"{polled / health:.0%}"
    return "GET of a 24-step forecast, against /healthz", f"{polled:,.0f}/s", f"{health:,.0f}/s", ratio, "70% or more"


def latency_under_training(server: Server, forecast: str, duration: int, rate: int = 500) -> Row:
    def latencies() -> Iterator[float]:
        began = time.perf_counter()
        for number in range(duration * rate):
            due = began + number / rate
            # A request that is late because of the one before it counts from when it was due.
            backlog = time.perf_counter() - due
            time.sleep(max(0, -backlog))
            yield max(0, backlog) + seconds(lambda: server.call("GET", forecast))

    cores = os.cpu_count() or 1
    server.call("PUT", "/v1/series/long", wave(20_000))
    idle, busy = list[float](), list[float]()
    for _ in range(ROUNDS):
        idle += latencies()
        server.call("POST", "/v1/models", {"series": "long", "name": "long", **adam(100_000, repeats=cores)})
        time.sleep(0.5)
        busy += latencies()
        if server.json("GET", "/v1/models/long")["status"] != "training":
            raise RuntimeError("the training ended early")
        server.call("DELETE", "/v1/models/long")
    calm, loaded = (statistics.quantiles(sample, n=100)[98] * 1e3 for sample in (idle, busy))
    work = f"its p99 at {rate}/s while every core trains, against idle"
    return work, f"{loaded:.2f} ms", f"{calm:.2f} ms", f"{loaded / calm:.2f}×", "3× or less"


def append_then_forecast(server: Server) -> Row:
    names = {"million": 1_000_000, "thousand": 1_000}
    for name, length in names.items():
        server.call("PUT", f"/v1/series/{name}", hourly(length))
        server.train(series=name, name=name)

    def step(name: str) -> float:
        appending = seconds(lambda: server.call("POST", f"/v1/series/{name}/points", [50]))
        return appending + seconds(lambda: server.call("GET", f"/v1/models/{name}/forecast"))

    samples = zip(*([step(name) for name in names] for _ in range(300)), strict=True)
    large, small = (statistics.median(sample) * 1e3 for sample in samples)
    work = "append a point, then forecast: a million points against a thousand"
    return work, f"{large:.2f} ms", f"{small:.2f} ms", f"{large / small:.2f}×", "2× or less"


def idle_server(models: int) -> Iterator[Row]:
    with Server() as server:
        for number in range(models):
            server.call("PUT", f"/v1/series/s{number}", wave(48, number))
            server.call("POST", "/v1/models", {"series": f"s{number}", "name": f"m{number}"})
        server.wait(f"/v1/models/m{models - 1}")
        starts = []
        for _ in range(5):
            server.kill()
            starts.append(seconds(server.start) + seconds(lambda: server.call("GET", "/v1/models/m0/forecast")))
        time.sleep(3)
        start = f"{statistics.median(starts) * 1e3:.0f} ms"
        yield f"from start to first forecast, with {models:,} models stored", start, "", "", "100 ms or less"
        yield "resident memory when idle after that", f"{server.megabytes():.1f} MB", "", "", "30 MB or less"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=4, help="of each timed round")
    parser.add_argument("--models", type=int, default=10_000)
    arguments = parser.parse_known_args()[0]
    with Server() as server:
        server.call("PUT", "/v1/series/polled", hourly(720))
        forecast = f"{server.train(series='polled', horizon=24)}/forecast"
        rows = [
            polled_forecast(server, forecast, arguments.seconds),
            latency_under_training(server, forecast, arguments.seconds),
            append_then_forecast(server),
        ]
    print_table(("work", "measured", "against", "ratio", "target"), [*rows, *idle_server(arguments.models)])


if __name__ == "__main__":
    main()
