"""How much faster two single-thread replicas on one PostgreSQL clear a queue than one does."""

import argparse
import time
from contextlib import ExitStack

from postgres import Postgres
from server import Server, adam, print_table, wave


def clear_queue(replicas: int, trainings: int, epochs: int) -> tuple[float, list[int]]:
    """Seconds from the first order to the last model, and how many each replica trained."""
    with Postgres() as postgres, ExitStack() as stack:
        servers = [stack.enter_context(Server("--threads", "1", database=postgres.url)) for _ in range(replicas)]
        front = servers[0]
        front.call("PUT", "/v1/series/load", wave(2000))
        began = time.perf_counter()
        for number in range(trainings):
            front.call("POST", "/v1/models", {"series": "load", "name": f"m{number}", "seed": number, **adam(epochs)})
        versions = {front.wait(f"/v1/models/m{number}")["version"] for number in range(trainings)}
        seconds = time.perf_counter() - began
        if versions != {1}:
            raise RuntimeError(f"a training was committed more than once: {versions}")
        return seconds, [int(server.metric('training_duration_seconds_count{outcome="ready"}')) for server in servers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trainings", type=int, default=200)
    parser.add_argument("--epochs", type=int, default=150, help="which sets the length of each")
    arguments = parser.parse_known_args()[0]
    results = [clear_queue(replicas, arguments.trainings, arguments.epochs) for replicas in (1, 2)]
    rows = [
        (len(shares), " + ".join(map(str, shares)), f"{seconds:.1f}", f"{results[0][0] / seconds:.2f}×")
        for seconds, shares in results
    ]
    print_table(("replicas", "trainings", "seconds", "speed"), rows)


if __name__ == "__main__":
    main()
