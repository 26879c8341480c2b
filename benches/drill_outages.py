"""A full disk, a lost database, a dead replica, and a backup restored. Run it as root: it mounts a small disk."""

import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from postgres import Postgres
from server import Server, adam, print_table, wave

FORECAST = "/v1/models/kept/forecast"


def expect(holds: object, what: str) -> None:
    if not holds:
        raise SystemExit(f"failed: {what}")


def seconds_until(holds: Callable[[], object]) -> float:
    began = time.monotonic()
    while not holds():
        expect(time.monotonic() - began < 90, "something within 90 seconds")
        time.sleep(0.05)
    return time.monotonic() - began


@contextmanager
def small_disk() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", folder], check=True)


def stock(server: Server) -> bytes:
    server.call("PUT", "/v1/series/kept", wave(2000))
    server.train(series="kept", name="kept")
    return server.call("GET", FORECAST)


def outage(server: Server, begin: Callable[[], object], end: Callable[[], object]) -> str:
    """Begins with a training running, and lasts until that has had time to end."""
    forecast, large = stock(server), wave(500_000)
    server.call("POST", "/v1/models", {"series": "kept", "name": "running", **adam(300)})
    seconds_until(lambda: server.metric("trainings_running"))
    begin()
    expect(server.status("PUT", "/v1/series/refused", large) == 503, "a write gives 503")
    expect(server.status("GET", "/healthz") == 200, "the server lives")
    time.sleep(5)
    reads = server.status("GET", FORECAST)
    end()
    recovery = seconds_until(lambda: server.status("PUT", "/v1/series/accepted", large) == 200)
    expect(server.status("GET", "/v1/series/refused") == 404, "the refused write left nothing")
    expect(server.wait("/v1/models/running")["version"] == 1, "the training commits once")
    server.kill()
    server.start()
    expect(server.call("GET", FORECAST) == forecast, "the forecast is as it was")
    return f"writes 503, forecasts {reads}; a large upload succeeded {recovery:.1f} s after it ended"


def full_disk(disk: Path, database: str) -> str:
    filler = disk / "filler"

    def fill() -> None:
        with suppress(OSError):
            filler.write_bytes(bytes(shutil.disk_usage(disk).total))

    with Server(database=database) as server:
        return outage(server, fill, filler.unlink)


def takeover(postgres: Postgres, cause: signal.Signals) -> str:
    with Server(database=postgres.url) as first:
        first.call("PUT", "/v1/series/long", wave(2000))
        first.call("POST", "/v1/models", {"series": "long", "name": "long", **adam(1_000_000)})
        seconds_until(lambda: first.metric("trainings_running"))
        with Server(database=postgres.url) as second:
            first.process.send_signal(cause)
            seconds = seconds_until(lambda: second.metric("trainings_running"))
            second.call("DELETE", "/v1/series/long?cascade=true")
    return f"another replica had its training after {seconds:.1f} s"


def restored(forecast: bytes, database: str) -> str:
    with Server(database=database) as server:
        expect(server.call("GET", FORECAST) == forecast, "the restored forecast is the same")
        server.train(series="kept")
    return "the same forecast, byte for byte; training works"


def sqlite_backup() -> str:
    with Server() as server:
        forecast = stock(server)
        with closing(sqlite3.connect(server.folder / "lagcast.db")) as database:
            database.execute("VACUUM INTO ?", [str(server.folder / "backup.db")])
        return restored(forecast, f"sqlite://{server.folder}/backup.db")


def postgres_backup() -> str:
    with Postgres() as old, Postgres() as new, Server(database=old.url) as server:
        forecast = stock(server)
        old.run("pg_dump", "--format=custom", "--file", old.folder / "backup", old.url)
        new.run("pg_restore", "--no-owner", "--dbname", new.url, old.folder / "backup")
        return restored(forecast, new.url)


def drills() -> Iterator[tuple[str, str]]:
    with small_disk() as disk:
        yield "SQLite's disk fills", full_disk(disk, f"sqlite://{disk}/lagcast.db")
    with small_disk() as disk, Postgres(disk) as postgres:
        yield "PostgreSQL's disk fills", full_disk(disk, postgres.url)
    with Postgres() as postgres:
        with Server(database=postgres.url) as server:
            yield "PostgreSQL crashes", outage(server, postgres.crash, postgres.start)
        for cause in (signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM):
            yield f"a replica gets {cause.name}", takeover(postgres, cause)
    yield "SQLite is backed up while serving, and restored", sqlite_backup()
    yield "PostgreSQL is backed up while serving, and restored", postgres_backup()


def main() -> None:
    print_table(("drill", "result"), drills())


if __name__ == "__main__":
    main()
