"""Resident memory over a long mixed load at a fixed rate."""

import argparse
import random
import statistics
import time

from server import WAIT, Server, print_table, wave

NAMES = 200
#: Small, so that the caches are soon full.
MEMORY_BYTES = 32_000_000
MANY_LEVELS = ",".join(map(str, range(70, 90)))


def mixed_request(server: Server, choice: random.Random, histories: list[list[float]]) -> None:
    name, history = f"n{choice.randrange(NAMES)}", choice.choice(histories)
    match choice.randrange(20):
        case 0:
            server.call("DELETE", f"/v1/series/{name}?cascade=true")
            server.call("PUT", f"/v1/series/{name}", history)
            server.call("POST", "/v1/models", {"series": name, "name": name}, WAIT)
        case 1:
            server.call("POST", f"/v1/models/{name}/train", {"lags": choice.randint(2, 6), "repeats": 2})
        case 2 | 3:
            server.call("POST", "/v1/forecast?horizon=24", history[:300])
        case 4 | 5 | 6 | 7:
            server.call("POST", f"/v1/series/{name}/points", [choice.gauss(50, 5)])
        case 8:
            server.call("GET", choice.choice(["/v1/models?limit=20", "/metrics", f"/v1/series/{name}/points"]))
        case 9:
            server.status("POST", "/v1/series", "day,value\n2024-01-01,1\nsoon,2\n2024-01-03,3\n")
        case _:
            shape = choice.choice(["format=json", "format=csv", "format=svg", "history=2000"])
            server.call("GET", f"/v1/models/{name}/forecast?{shape}")


def mixed_load(minutes: int, rate: int) -> None:
    choice, histories = random.Random(1), [wave(2000, seed) for seed in range(10)]
    with Server("--memory-bytes", str(MEMORY_BYTES)) as server:
        for number in range(NAMES):
            server.call("PUT", f"/v1/series/n{number}", choice.choice(histories))
            server.train(series=f"n{number}", name=f"n{number}")
            # These fill the caches of forecasts and of replies, which would otherwise be seen growing to their bounds.
            server.call("GET", f"/v1/models/n{number}/forecast?horizon=1200&format=csv&level={MANY_LEVELS}")
            server.call("GET", f"/v1/models/n{number}/forecast?history=2000")
        began, medians = time.monotonic(), []
        for minute in range(minutes):
            samples = []
            for number in range(minute * 60 * rate, (minute + 1) * 60 * rate):
                time.sleep(max(0, began + number / rate - time.monotonic()))
                mixed_request(server, choice, histories)
                samples.append(server.megabytes())
            medians.append(f"{statistics.median(samples):.0f}")
        print_table(["minute", *map(str, range(1, minutes + 1))], [["median resident MB", *medians]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("--rate", type=int, default=50, help="requests a second")
    arguments = parser.parse_args()
    mixed_load(arguments.minutes, arguments.rate)


if __name__ == "__main__":
    main()
