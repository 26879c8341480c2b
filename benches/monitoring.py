#!/usr/bin/env python3
"""What it takes to pull, judge and scrape many keys, from a stand-in for Prometheus on loopback.

The first part runs at one-minute steps, and counts the server's CPU time. The second runs at one-second steps, so that
`keep` turns over several times in minutes, and watches memory and disk.
"""

import argparse
import math
import random
import statistics
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import ClassVar
from urllib.parse import parse_qs, urlencode

from server import Server, print_table

ALERTS = "/prometheus/federate?" + urlencode({"match[]": '{__name__=~".+:(anomalous|anomaly_score)"}'})
EVERYTHING = "/prometheus/federate"
SHAPES = 101


class Source(BaseHTTPRequestHandler):
    """Generated traffic. The keys share a few shapes, so that making a reply costs little."""

    keys: ClassVar[int]

    def do_POST(self) -> None:
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        start, end, step = (int(form[name][0]) for name in ("start", "end", "step"))
        samples: list[list[str]] = [[] for _ in range(SHAPES)]
        for moment in range(start, end + 1, step):
            noise, level = random.Random(moment), 2 + math.sin(math.tau * moment / 86_400)
            for nth, shape in enumerate(samples):
                shape.append(f'[{moment},"{(10 + nth) * level * noise.gauss(1, 0.03):.6g}"]')
        shapes = [",".join(shape) for shape in samples]
        lines = (
            f'{{"metric":{{"pod":"pod-{key}","service":"service-{key % 50}"}},"values":[{shapes[key % SHAPES]}]}}'
            for key in range(self.keys)
        )
        body = f'{{"status":"success","data":{{"resultType":"matrix","result":[{",".join(lines)}]}}}}'.encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def watch(server: Server, frequency: str, keep: str) -> None:
    server.call("PUT", "/v1/series/rate", {"query": "rate", "frequency": frequency, "keep": keep})
    while not (pull := server.json("GET", "/v1/series/rate")["pull"])["current"]:
        if pull["error"]:
            raise RuntimeError(pull["error"])
        time.sleep(1)
    print(f"pulling {keep} of history took {server.cpu_seconds():.1f} CPU seconds", flush=True)
    server.train(series="rate", name="rate", horizon=10, backtest={"windows": 0})


def disk_megabytes(server: Server) -> float:
    return sum(file.stat().st_size for file in server.folder.glob("lagcast.db*")) / 1e6


def cpu(server: Server, minutes: int, keep: str) -> None:
    watch(server, "PT1M", keep)
    rows = []
    for name, path in ("incidents", ALERTS), ("every metric", EVERYTHING):
        while b"# warning" in (page := server.call("GET", path)):
            pass
        began, used, waits = time.monotonic(), server.cpu_seconds(), []
        for minute in range(1, minutes + 1):
            time.sleep(max(0, began + 60 * minute - time.monotonic()))
            asked = time.monotonic()
            page = server.call("GET", path)
            waits.append(time.monotonic() - asked)
        share = (server.cpu_seconds() - used) / (time.monotonic() - began)
        samples = sum(not line.startswith(b"#") for line in page.splitlines())
        sizes = f"{server.megabytes():.0f}", f"{disk_megabytes(server):.0f}"
        rows.append((name, f"{samples:,}", f"{share:.1%}", f"{statistics.median(waits):.2f} s", *sizes))
    print_table(("scraped", "samples", "of one core", "a scrape", "resident MB", "disk MB"), rows)


def growth(server: Server, turns: int, keep_seconds: int) -> None:
    watch(server, "PT1S", f"{keep_seconds}s")
    memory, disk = [], []
    for _ in range(turns):
        until, seen = time.monotonic() + keep_seconds, []
        while time.monotonic() < until:
            server.call("GET", ALERTS)
            seen.append((server.megabytes(), disk_megabytes(server)))
            time.sleep(5)
        memory.append(f"{statistics.median(size for size, _ in seen):.0f}")
        disk.append(f"{max(size for _, size in seen):.0f}")
    header = ("turns of `keep`", *map(str, range(1, turns + 1)))
    print_table(header, [("median resident MB", *memory), ("most disk MB", *disk)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keys", type=int, default=10_000)
    parser.add_argument("--keep", default="24h", help="for the first part")
    parser.add_argument("--minutes", type=int, default=4, help="for each kind of scrape; 0 skips the first part")
    parser.add_argument("--turns", type=int, default=6, help="of `keep`; 0 skips the second part")
    args = parser.parse_args()
    Source.keys = args.keys
    with ThreadingHTTPServer(("127.0.0.1", 0), Source) as source:
        threading.Thread(target=source.serve_forever, daemon=True).start()
        flags = "--prometheus", f"http://127.0.0.1:{source.server_port}"
        if args.minutes:
            with Server(*flags) as server:
                cpu(server, args.minutes, args.keep)
        if args.turns:
            with Server(*flags) as server:
                growth(server, args.turns, 60)
        source.shutdown()


if __name__ == "__main__":
    main()
