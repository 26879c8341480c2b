"""What a planner's requests cost on 50,000 keys: sums beside the plain forecast, and a page of keys beside /healthz.

Times are the server's CPU seconds. Linux only.
"""

import random
from collections.abc import Iterable
from datetime import date, timedelta

from server import Server, print_table

KEYS, WEEKS, HORIZON, REQUESTS = 50_000, 20, 13, 2_000
READING = "by=store,sku&value=units"
SUMS = "group=store&per=month"


def sales(keys: int, weeks: int = WEEKS) -> str:
    source, days = random.Random(1), [date(2025, 1, 6) + timedelta(weeks=week) for week in range(weeks)]
    rows = (f"{day},s{key % 100},p{key // 100},{source.randint(20, 60)}\n" for key in range(keys) for day in days)
    return "week,store,sku,units\n" + "".join(rows)


def forecast(keys: int, horizon: int, query: str) -> tuple[float, float]:
    """CPU seconds, and the peak in megabytes."""
    body = sales(keys)
    with Server() as server:
        server.call("POST", f"/v1/forecast?{READING}&horizon={horizon}&format=csv&{query}", body)
        return server.cpu_seconds(), server.megabytes("VmHWM")


def microseconds_each(server: Server, paths: Iterable[str]) -> float:
    before = server.cpu_seconds()
    count = sum(bool(server.call("GET", path)) for path in paths)
    return 1e6 * (server.cpu_seconds() - before) / count


def main() -> None:
    cases = [
        ("plain", KEYS, HORIZON, ""),
        (SUMS, KEYS, HORIZON, SUMS),
        ("per=month", KEYS, HORIZON, "per=month"),
        (SUMS, KEYS // 10, HORIZON, SUMS),
        (SUMS, KEYS // 10, 10 * HORIZON, SUMS),
    ]
    costs = (
        (name, keys, steps, *(f"{n:.1f}" for n in forecast(keys, steps, query))) for name, keys, steps, query in cases
    )
    print_table(["forecast", "keys", "steps", "CPU seconds", "peak MB"], costs)

    with Server() as server:
        # A page costs the same whatever forecasts its keys, so they are too short to need training.
        server.call("PUT", f"/v1/series/sales?{READING}", sales(KEYS, weeks=3))
        page = server.train(series="sales", horizon=1, backtest={"windows": 1}) + "/keys?sort=-wape&limit=50"
        server.call("GET", page)
        requests = {
            "/healthz": ["/healthz"] * REQUESTS,
            "one page of 50 keys": [page] * REQUESTS,
            "a new page each time": [f"{page}&after={20 * number + 1}" for number in range(REQUESTS)],
        }
        times = {name: microseconds_each(server, paths) for name, paths in requests.items()}
    print()
    rates = ((name, f"{time:.0f}", f"{times['/healthz'] / time:.0%}") for name, time in times.items())
    print_table(["GET", "CPU µs", "rate beside /healthz"], rates)


if __name__ == "__main__":
    main()
