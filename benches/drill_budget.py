"""Seeded random requests, legal and oversized, from clients that also hang up, stall and leave replies unread.

It passes if nothing gives a 5xx, resident memory stays under its cap, /healthz answers promptly throughout, and
SIGTERM ends the busy server within 25 seconds.
"""

import argparse
import gzip
import json
import random
import socket
import statistics
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from urllib.parse import urlencode

from server import WAIT, Server, adam, print_table, wave

START = 1_704_067_200
KEYS = (1, 30, 1000)
#: As the default budget, which is half of the container, leaves it.
CAP_IN_BUDGETS = 2
SLOWEST_HEALTH_SECONDS = 1.0

#: A method, a path and a body.
Request = tuple[str, str, bytes]


@cache
def keyed(keys: int, hours: int, covariates: int = 0) -> bytes:
    rest, values = ",1" * covariates, wave(hours)
    rows = (f"{START + 3600 * t},k{k},{values[t] + k % 7:.2f}{rest}\n" for k in range(keys) for t in range(hours))
    return f"time,k,v{''.join(f',c{n}' for n in range(covariates))}\n{''.join(rows)}".encode()


@cache
def packed(head: bytes, piece: bytes, count: int) -> bytes:
    return gzip.compress(head + piece * count, 1)


def size(choice: random.Random, least: int, most: int) -> int:
    """Every order of magnitude is as likely, in steps of two so that bodies can be kept."""
    return min(most, least << choice.randint(0, (most // least).bit_length()))


def upload(choice: random.Random) -> Request:
    path = choice.choice([f"/v1/series/up{choice.randrange(12)}", "/v1/forecast"])
    method = "POST" if path == "/v1/forecast" else "PUT"
    match choice.randrange(4):
        case 0:
            return method, f"{path}?by=k", keyed(size(choice, 1, 4000), 100)
        case 1:
            piece = choice.choice([b"1\n", b"12.25\n", b",", b"a,1\n", b'"",'])
            return method, path, packed(b"v\n", piece, size(choice, 1000, 40_000_000))
        case 2:
            return method, path, b"[" + b"1.5," * size(choice, 100, 8_000_000) + b"2]"
        case _:
            last = START + 60 * size(choice, 100, 30_000_000)
            return method, f"{path}?frequency=PT1M", f"time,v\n{START},1\n{START + 60},2\n{last},3\n".encode()


def append(choice: random.Random) -> Request:
    row = f"{START + 3600 * size(choice, 100, 3_000_000)},k0,1" + ",1" * 40
    return "POST", "/v1/series/wide/points?frequency=PT1H", keyed(0, 0, 40) + row.encode() + b"\n"


def training(choice: random.Random) -> Request:
    width = size(choice, 4, 950)
    network = adam(choice.choice([1, 1_000_000]), size(choice, 1, 20)) | {"lags": 3, "hidden": [width, width]}
    automatic: dict[str, object] = {"horizon": size(choice, 1, 10_000)}
    options = choice.choice([network, network, automatic]) | {"reset": True}
    return "POST", f"/v1/models/spare{choice.choice(KEYS)}/train", json.dumps(options).encode()


def rows(choice: random.Random) -> Request:
    levels = ",".join(str(50 + level) for level in range(size(choice, 1, 20)))
    shape = choice.choice(["json", "csv", "svg", "table"])
    forecast = f"forecast?horizon={size(choice, 1, 10_000)}&level={levels}&history={size(choice, 1, 100)}&"
    route = choice.choice([forecast, forecast, f"anomalies?last={size(choice, 1, 500)}&", "backtest?"])
    return "GET", f"/v1/models/m{choice.choice(KEYS)}/{route}format={shape}", b""


def points(choice: random.Random) -> Request:
    name = choice.choice(["wide", f"up{choice.randrange(12)}"])
    return "GET", f"/v1/series/{name}/points?limit={size(choice, 1000, 1_000_000)}", b""


def prometheus(choice: random.Random) -> Request:
    patterns = r'k!~"\\w{90}",' * choice.choice([0, 0, 0, 1, 10, 100])
    query = f"m{choice.choice(KEYS)}:{choice.choice(['actual', 'predicted'])}{{{patterns}}}"
    form = {"query": query, "start": START, "end": START + 80_000, "step": size(choice, 8, 4000)}
    return "GET", f"/prometheus/api/v1/query_range?{urlencode(form)}", b""


def prediction(choice: random.Random) -> Request:
    body = packed(b"x\n", choice.choice([b"NA\n", b"1.5\n"]), size(choice, 100, 9_900_000))
    return "POST", "/v1/networks/n/predict", body


KINDS: list[Callable[[random.Random], Request]] = [
    upload,
    upload,
    append,
    training,
    rows,
    rows,
    points,
    prometheus,
    prediction,
]


def prepare(server: Server) -> None:
    for keys in KEYS:
        server.call("PUT", f"/v1/series/s{keys}?by=k", keyed(keys, 30))
        for name in ("m", "spare"):
            server.train(series=f"s{keys}", name=f"{name}{keys}", horizon=3)
    server.call("PUT", f"/v1/series/wide?by=k&covariates={','.join(f'c{n}' for n in range(40))}", keyed(1, 50, 40))
    server.call(
        "POST", "/v1/networks?name=n&target=y", "x,y\n" + "".join(f"{t / 7},{t * 2.5}\n" for t in range(99)), WAIT
    )


def send(server: Server, choice: random.Random) -> str:
    """The status, or how the client left."""
    method, path, body = choice.choice(KINDS)(choice)
    manner = choice.choice(["reads"] * 5 + ["hangs up", "stalls", "does not read"])
    coding = choice.choice(["identity", "gzip"])
    head = f"{method} {path} HTTP/1.1\r\nConnection: close\r\nAccept-Encoding: {coding}\r\nContent-Length: {len(body)}"
    patience = choice.uniform(0, 0.5) if manner == "hangs up" else 5
    with suppress(TimeoutError), socket.create_connection(("127.0.0.1", server.port), patience) as connection:
        connection.sendall(f"{head}\r\n\r\n".encode() + (body[: len(body) // 2] if manner == "stalls" else body))
        if manner in ("stalls", "does not read"):
            time.sleep(choice.uniform(0, 3))
            return "left"
        status = connection.recv(12, socket.MSG_WAITALL)[9:].decode()
        while connection.recv(1 << 20):
            pass
        return status or "closed"
    return "left"


def client(server: Server, seed: int, stopping: threading.Event) -> Counter[str]:
    choice, outcomes = random.Random(seed), Counter[str]()
    while not stopping.is_set():
        try:
            outcome = send(server, choice)
        except OSError:
            outcome = "closed"
        if not stopping.is_set():
            outcomes[outcome] += 1
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--clients", type=int, default=12)
    parser.add_argument("--megabytes", type=int, default=400, help="the server's budget")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    cap, stopping, waits, peak = CAP_IN_BUDGETS * arguments.megabytes, threading.Event(), [], 0.0
    flags = ["--memory-bytes", f"{arguments.megabytes}000000", "--threads", "2"]
    with Server(*flags) as server, ThreadPoolExecutor(arguments.clients) as pool:
        prepare(server)
        clients = [pool.submit(client, server, 1000 * arguments.seed + n, stopping) for n in range(arguments.clients)]
        try:
            deadline = time.monotonic() + arguments.seconds
            while time.monotonic() < deadline and peak < cap:
                began = time.monotonic()
                server.call("GET", "/healthz")
                waits.append(time.monotonic() - began)
                peak = server.megabytes("VmHWM")
                time.sleep(0.02)
            # This also counts the replies that no client read.
            failures = server.call("GET", "/metrics").decode().count('status="5')
        finally:
            stopping.set()
        began = time.monotonic()
        server.process.terminate()
        server.process.wait(60)
        exit_seconds = time.monotonic() - began
        outcomes = sum((done.result() for done in clients), Counter[str]())
        failures += (server.folder / "log").read_text().count(" ERROR ")

    print_table(["outcome", *sorted(outcomes)], [["requests", *(outcomes[outcome] for outcome in sorted(outcomes))]])
    print()
    health = f"{1000 * statistics.median(waits):.1f} ms, {1000 * max(waits):.0f} ms"
    header = ["peak resident MB", "/healthz: median, slowest", "exit", "failures"]
    print_table(header, [[f"{peak:.0f}", health, f"{exit_seconds:.1f} s", failures]])
    sys.exit(
        bool(failures or outcomes["closed"] or peak >= cap or max(waits) > SLOWEST_HEALTH_SECONDS or exit_seconds > 25)
    )


if __name__ == "__main__":
    main()
