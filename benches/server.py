"""Runs the built server on loopback with a database of its own, and talks to it."""

import http.client
import json
import math
import os
import random
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

BINARY = Path(os.environ.get("LAGCAST_BIN", Path(__file__).parent.parent / "target/release/lagcast")).resolve()
WAIT = {"Prefer": "wait=55"}
#: What a request raises when the server is down.
UNREACHABLE = (OSError, http.client.HTTPException)


class Refused(Exception):
    """A reply with a status of 400 or more."""

    def __init__(self, status: int, body: bytes) -> None:
        super().__init__(f"{status}: {body[:300].decode(errors='replace')}")
        self.status = status


class Server:
    """A context manager. Any thread may call it; each keeps one connection."""

    def __init__(self, *flags: str, database: str | None = None) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._local = threading.local()
        self.folder = Path(self._folder.name)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.flags = ["--database", database or f"sqlite://{self.folder}/lagcast.db", *flags]

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._folder.cleanup()

    def spawn(self) -> None:
        with (self.folder / "log").open("ab") as log:
            command = [str(BINARY), "serve", "--listen", f"127.0.0.1:{self.port}", *self.flags]
            self.process = subprocess.Popen(command, cwd=self.folder, stderr=log)

    def start(self) -> None:
        """Returns once it answers."""
        self.spawn()
        while self.status("GET", "/healthz") is None:
            if self.process.poll() is not None:
                raise RuntimeError(f"the server ended: {(self.folder / 'log').read_text()[-500:]}")
            time.sleep(0.001)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def call(self, method: str, path: str, body: object = None, headers: Mapping[str, str] | None = None) -> bytes:
        """Bytes and text go as they are, and anything else as JSON."""
        if not hasattr(self._local, "connection"):
            self._local.connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=900)
        connection: http.client.HTTPConnection = self._local.connection
        text = body if body is None or isinstance(body, bytes | str) else json.dumps(body)
        try:
            connection.request(method, path, text.encode() if isinstance(text, str) else text, headers or {})
            response = connection.getresponse()
            content = response.read()
        except UNREACHABLE:
            connection.close()
            raise
        if response.status >= 400:
            connection.close()
            raise Refused(response.status, content)
        return content

    def json(self, method: str, path: str, body: object = None, headers: Mapping[str, str] | None = None) -> Any:
        return json.loads(self.call(method, path, body, headers))

    def status(self, method: str, path: str, body: object = None) -> int | None:
        """200 for any success, the status of a refusal, or None if there is no reply."""
        try:
            self.call(method, path, body)
        except Refused as refusal:
            return refusal.status
        except UNREACHABLE:
            return None
        return 200

    def wait(self, path: str) -> Any:
        """The state of a model or a network, once it is ready."""
        while (state := self.json("GET", path, headers=WAIT))["status"] in ("queued", "training"):
            pass
        if state["status"] != "ready":
            raise RuntimeError(f"{path} is {state['status']}: {state['error']}")
        return state

    def train(self, **options: object) -> str:
        """Trains to the end, and gives the model's path."""
        path = f"/v1/models/{self.json('POST', '/v1/models', options)['name']}"
        self.wait(path)
        return path

    def metric(self, name: str) -> float:
        lines = self.call("GET", "/metrics").decode().splitlines()
        return next((float(line.split()[-1]) for line in lines if line.startswith(f"lagcast_{name} ")), 0.0)

    def megabytes(self, field: str = "VmRSS") -> float:
        return megabytes(self.process.pid, field)

    def cpu_seconds(self) -> float:
        """User and system time so far. Linux only."""
        # This is how Linux names a process's CPU clock, which is finer than the ticks in /proc.
        return time.clock_gettime(~self.process.pid << 3 | 2)


def megabytes(process: int | str, field: str) -> float:
    """Resident memory with `VmRSS`, or with `VmHWM` its peak. Linux only."""
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wave(length: int, seed: int = 0) -> list[float]:
    """A noisy cycle of 24 steps."""
    noise = random.Random(seed)
    return [round(50 + 10 * math.sin(math.tau * step / 24) + noise.gauss(0, 1), 2) for step in range(length)]


def hourly(length: int, seed: int = 0) -> dict[str, object]:
    """The same, as a body with stamps."""
    return {"values": wave(length, seed), "start": "1900-01-01T00:00:00Z", "frequency": "PT1H"}


def adam(epochs: int, repeats: int = 1) -> dict[str, object]:
    """Options for a training whose length is set by its epochs."""
    trainer = {"algorithm": "adam", "epochs": epochs, "goal": 0, "patience": epochs}
    return {"lags": 48, "hidden": [64, 64], "repeats": repeats, "trainer": trainer}


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
