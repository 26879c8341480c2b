"""Resident memory over a long mixed load at a fixed rate, and its peak under many large uploads at once."""

import argparse
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from server import WAIT, Server, print_table, wave

NAMES = 200
#: Small enough that the load's series and models do not fit.
REGISTRY_BYTES = 2_000_000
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
    with Server("--registry-bytes", str(REGISTRY_BYTES)) as server:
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


def peak_under_uploads(clients: int, body: bytes) -> str:
    """With a budget for two at a time."""
    with Server("--registry-bytes", str(REGISTRY_BYTES), "--upload-bytes", str(2 * len(body) + 4096)) as server:

        def upload(_: int) -> None:
            while (status := server.status("POST", "/v1/series", body)) != 200:
                if status != 429:
                    raise RuntimeError(f"an upload gave {status}")

        with ThreadPoolExecutor(clients) as pool:
            list(pool.map(upload, range(clients)))
        return f"{server.megabytes('VmHWM'):.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("--rate", type=int, default=50, help="requests a second")
    arguments = parser.parse_args()
    mixed_load(arguments.minutes, arguments.rate)
    print()
    body, crowds = b"value\n" + "".join(f"{value}\n" for value in wave(100_000)).encode() * 20, (2, 8, 32)
    header = [f"uploads of {len(body) / 1e6:.0f} MB at once", *map(str, crowds)]
    print_table(header, [["peak resident MB", *(peak_under_uploads(clients, body) for clients in crowds)]])


if __name__ == "__main__":
    main()
