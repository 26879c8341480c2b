"""Has a release's binary fill a database on each engine, and saves both with the replies that it gave.

    LAGCAST_TEST_POSTGRES=postgres://… python3 tests/releases/write.py BINARY

It needs `psql` and `pg_dump`, and writes the folder of the binary's version. tests/api/release.rs reads it.
"""

import gzip
import http.client
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import samples

ANSWERS = ("/forecast", "/weights")
DIVERGING = {"lags": 3, "activation": "linear", "trainer": {"algorithm": "batch", "learning_rate": 1000}}
HUGE = {"lags": 24, "hidden": [64, 64], "repeats": 4, "backtest": {"windows": 0}}
ENDLESS = HUGE | {"trainer": {"algorithm": "adam", "epochs": 1_000_000, "goal": 0, "patience": 1_000_000}}
#: Its estimate puts it in the lane of the endless ones, and yet it stops at once.
BRIEF = HUGE | {"trainer": {"algorithm": "adam", "epochs": 1_000_000, "goal": 10}}


class Client:
    def __init__(self, address: str) -> None:
        self.connection = http.client.HTTPConnection(address, timeout=120)

    def ask(self, method: str, path: str, body: object = "", key: str | None = None) -> dict[str, Any]:
        """A request and its reply, as the test replays them."""
        text = body if isinstance(body, str) else json.dumps(body)
        headers = {"Idempotency-Key": key} if key else {}
        self.connection.request(method, path, text.encode(), headers)
        response = self.connection.getresponse()
        reply = json.loads(response.read())
        if response.status >= 400:
            raise RuntimeError(f"{method} {path}: {reply}")
        return {"method": method, "path": path, "body": text, "key": key, "status": response.status, "reply": reply}

    def until(self, path: str, status: str) -> None:
        deadline = time.monotonic() + 120
        while (state := self.ask("GET", path)["reply"])["status"] != status:
            if state["status"] not in ("queued", "training") or time.monotonic() > deadline:
                raise RuntimeError(f"{path} is {state['status']} and not {status}: {state['error']}")
            time.sleep(0.01)

    def train(self, name: str, options: dict[str, Any], status: str = "ready") -> None:
        self.ask("POST", "/v1/models", {"name": name, "horizon": 3} | options)
        self.until(f"/v1/models/{name}", status)

    def train_again(self, name: str, options: dict[str, Any], status: str) -> None:
        self.ask("POST", f"/v1/models/{name}/train", {"reset": True} | options)
        self.until(f"/v1/models/{name}", status)


@contextmanager
def serving(binary: str, database: str) -> Iterator[Client]:
    """Ends by killing the server, which leaves its running trainings interrupted."""
    with tempfile.NamedTemporaryFile("r") as log:
        command = [binary, "serve", "--listen", "127.0.0.1:0", "--threads", "2", "--database", database]
        process = subprocess.Popen(command, stderr=log)
        try:
            while not (found := re.search(r"listening on http://([\d.:]+)", text := Path(log.name).read_text())):
                if process.poll() is not None:
                    raise RuntimeError(text)
                time.sleep(0.01)
            yield Client(found[1])
        finally:
            process.kill()
            process.wait()


def fill(client: Client) -> dict[str, Any]:
    for name, (query, body) in samples.series().items():
        client.ask("PUT", f"/v1/series/{name}?{query}", body)
    for name, options in (samples.AUTOMATIC | samples.SUPERSEDED | samples.EXPLICIT).items():
        client.train(name, options)
    for name, query in samples.NETWORKS.items():
        client.ask("POST", f"/v1/networks?name={name}&repeats=2&{query}", "\n".join(samples.table()))
        client.until(f"/v1/networks/{name}", "ready")
    for name, body in samples.PATCHES:
        client.ask("POST", f"/v1/series/{name}/points", body)
    receipts = [
        client.ask("POST", "/v1/series?name=once", [1, 2, 3], key="upload"),
        client.ask("POST", "/v1/series/once/points", [4], key="append"),
    ]
    fill_queue(client)

    questions = [client.ask("GET", "/v1/series")]
    questions += [client.ask("GET", f"/v1/series/{name}/points") for name in [*samples.series(), "once"]]
    for name in samples.EXPLICIT:
        path = f"/v1/models/{name}"
        questions += [client.ask("GET", path + part) for part in ("", "/backtest")]
        # A key that fell back to the prior is forecast by that of the release that opens it.
        totals = client.ask("GET", f"{path}/forecast")["reply"]["totals"]
        for key in [total.get("key") for total in totals if total["method"] != "prior"]:
            questions += [client.ask("GET", path + part + (f"?key={key}" if key else "")) for part in ANSWERS]
    questions.append(client.ask("GET", "/v1/models/lagged/anomalies?level=80"))
    questions.append(client.ask("GET", "/v1/models/interrupted-serving/forecast"))
    questions += [client.ask("GET", f"/v1/models/{name}") for name in ("failed", "canceled")]
    for name in samples.NETWORKS:
        questions += [client.ask("GET", f"/v1/networks/{name}{part}") for part in ("", "/weights")]
        questions.append(client.ask("POST", f"/v1/networks/{name}/predict", samples.PREDICTED))

    automatic = {
        name: {
            "options": {"horizon": 3} | options,
            "state": client.ask("GET", f"/v1/models/{name}")["reply"],
            **{part: client.ask("GET", f"/v1/models/{name}/{part}")["reply"] for part in ("forecast", "backtest")},
        }
        for name, options in (samples.AUTOMATIC | samples.SUPERSEDED).items()
    }
    return {"receipts": receipts, "questions": questions, "automatic": automatic}


def fill_queue(client: Client) -> None:
    """Trainings in every state, with and without a version that serves, and schedules that are due and not."""
    client.train("failed", {"series": "wave"} | DIVERGING, "failed")
    client.train_again("failed-serving", DIVERGING, "failed")
    client.train("interrupted-serving", samples.SMALL)
    client.train("queued-serving", {"series": "wave"})
    client.train("scheduled", samples.SMALL | {"series": "scheduled", "retrain": "daily"})
    client.train("scheduled-idle", samples.SMALL | {"retrain": "daily"})
    client.ask("POST", "/v1/series/scheduled/points", [55])

    client.train("interrupted", {"series": "wave"} | ENDLESS, "training")
    client.train_again("interrupted-serving", ENDLESS, "training")
    client.train("queued", {"series": "wave"} | BRIEF, "queued")
    client.train_again("queued-serving", BRIEF, "queued")
    client.train("canceled", {"series": "wave"} | BRIEF, "queued")
    client.train_again("canceled-serving", BRIEF, "queued")
    for name in ("canceled", "canceled-serving"):
        client.ask("POST", f"/v1/models/{name}/cancel")


def go_on(client: Client) -> list[dict[str, Any]]:
    """What the release makes of further appends, which need what the uploads decided."""
    questions = []
    for name, body in samples.LATER_APPENDS:
        appended = client.ask("POST", f"/v1/series/{name}/points", body)
        questions += [appended | {"reply": {}}, client.ask("GET", f"/v1/series/{name}/points")]
    return questions


def record(binary: str, database: str, dump: Callable[[], bytes]) -> tuple[bytes, dict[str, Any]]:
    with serving(binary, database) as client:
        replies = fill(client)
    saved = dump()
    with serving(binary, database) as client:
        return saved, replies | {"later": go_on(client)}


def on_sqlite(binary: str) -> tuple[bytes, dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:

        def dump() -> bytes:
            with closing(sqlite3.connect(f"{folder}/lagcast.db")) as database:
                database.execute("VACUUM INTO ?", [f"{folder}/copy.db"])
            return Path(folder, "copy.db").read_bytes()

        return record(binary, f"sqlite://{folder}/lagcast.db", dump)


def on_postgres(binary: str, admin: str) -> tuple[bytes, dict[str, Any]]:
    name = f"lagcast_test_{uuid.uuid4().hex}"
    url = urlsplit(admin)._replace(path=f"/{name}").geturl()

    def dump() -> bytes:
        lines = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", "--no-privileges", url]).splitlines()
        # Lines that begin with a backslash are for psql, which the test does not use.
        return b"\n".join(line for line in lines if not line.startswith((b"\\", b"--")))

    subprocess.run(["psql", "-qc", f"CREATE DATABASE {name}", admin], check=True)
    try:
        return record(binary, url, dump)
    finally:
        subprocess.run(["psql", "-qc", f"DROP DATABASE {name} WITH (FORCE)", admin], check=True)


def main(binary: str) -> None:
    sqlite, replies = on_sqlite(binary)
    postgres, same_replies = on_postgres(binary, os.environ["LAGCAST_TEST_POSTGRES"])
    if replies != same_replies:
        raise RuntimeError("the two engines gave different replies")
    folder = Path(__file__).parent / subprocess.check_output([binary, "--version"], text=True).split()[-1]
    folder.mkdir(exist_ok=True)
    files = {"sqlite.db": sqlite, "postgres.sql": postgres, "replies.json": json.dumps(replies).encode()}
    for name, content in files.items():
        (folder / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main(sys.argv[1])
