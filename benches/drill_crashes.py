"""Kills the server at random moments under concurrent writes and trainings, and counts what was lost."""

import argparse
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from postgres import Postgres
from server import UNREACHABLE, Server, print_table, wave


@dataclass
class Ledger:
    """What the server has acknowledged."""

    server: Server
    retried: list[int] = field(default_factory=list)
    appended: list[int] = field(default_factory=list)
    uploaded: list[int] = field(default_factory=list)
    deleted: list[int] = field(default_factory=list)
    ordered: list[int] = field(default_factory=list)

    def append_with_retries(self, number: int) -> None:
        """Each must be there exactly once, though a retry cannot know whether the first try got through."""
        while True:
            try:
                self.server.call("POST", "/v1/series/retried/points", [number], {"Idempotency-Key": f"n{number}"})
                return self.retried.append(number)
            except UNREACHABLE:
                time.sleep(0.02)

    def append(self, number: int) -> None:
        self.server.call("POST", "/v1/series/appended/points", [number])
        self.appended.append(number)

    def upload_or_delete(self, number: int) -> None:
        # One in twenty is large enough to be stored in several parts.
        self.server.call("PUT", f"/v1/series/s{number}", [number] * length_of(number))
        if number % 3:
            return self.uploaded.append(number)
        self.server.call("DELETE", f"/v1/series/s{number}")
        self.deleted.append(number)

    def order(self, number: int) -> None:
        self.server.call("POST", "/v1/models", {"series": "history", "name": f"m{number}", "lags": 6, "repeats": 2})
        self.ordered.append(number)
        time.sleep(0.02)

    def values(self, name: str, query: str = "limit=1000000") -> list[float]:
        return [point["value"] for point in self.server.json("GET", f"/v1/series/{name}/points?{query}")["points"]]

    def faults(self) -> int:
        def is_whole(number: int) -> bool:
            [last] = self.server.json("GET", f"/v1/series/s{number}/points?last=1")["points"]
            return bool((last["index"], last["value"]) == (length_of(number), number))

        def outcome(number: int) -> tuple[int, bytes]:
            version = self.server.wait(f"/v1/models/m{number}")["version"]
            return version, self.server.call("GET", f"/v1/models/m{number}/forecast?format=rows")

        # The same data and seed give the same forecast, however often a training was interrupted.
        expected = self.server.call("GET", "/v1/models/undisturbed/forecast?format=rows")
        return (
            (self.values("retried") != [0, *self.retried])
            + len(set(self.appended) - set(self.values("appended")))
            + sum(not is_whole(number) for number in self.uploaded)
            + sum(self.server.status("GET", f"/v1/series/s{number}") != 404 for number in self.deleted)
            + sum(outcome(number) != (1, expected) for number in self.ordered)
        )


def length_of(number: int) -> int:
    return 50 if number % 20 else 80_000


def repeat(write: Callable[[int], None], done: threading.Event) -> None:
    number = 0
    while not done.is_set():
        number += 1
        try:
            write(number)
        except UNREACHABLE:
            time.sleep(0.02)
        time.sleep(0.003)


def drill(kills: int, database: str | None) -> tuple[object, ...]:
    moments, done = random.Random(1), threading.Event()
    with Server(database=database) as server, ThreadPoolExecutor(4) as clients:
        for name, values in (("retried", [0]), ("appended", [0]), ("history", wave(1000))):
            server.call("PUT", f"/v1/series/{name}", values)
        server.train(series="history", name="undisturbed", lags=6, repeats=2)
        ledger = Ledger(server)
        writes = (ledger.append_with_retries, ledger.append, ledger.upload_or_delete, ledger.order)
        running = [clients.submit(repeat, write, done) for write in writes]
        try:
            for _ in range(kills):
                # From the spawn, so that some kills fall in start-up and recovery.
                time.sleep(moments.uniform(0, 0.5))
                server.kill()
                server.spawn()
        finally:
            done.set()
            server.kill()
            server.start()
        for client in running:
            client.result()
        appends, series = len(ledger.retried + ledger.appended), len(ledger.uploaded + ledger.deleted)
        return kills, appends, series, len(ledger.ordered), ledger.faults()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    kills = parser.parse_args().kills
    with Postgres() as postgres:
        rows = [("SQLite", *drill(kills, None)), ("PostgreSQL", *drill(kills, postgres.url))]
    print_table(("database", "kills", "appends", "uploads", "trainings", "lost, doubled or wrong"), rows)
    raise SystemExit(any(row[-1] for row in rows))


if __name__ == "__main__":
    main()
