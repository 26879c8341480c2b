"""What one stored series of 1,000 hourly points and its automatic model cost, for planning capacity."""

from collections.abc import Callable

from server import WAIT, Server, hourly, print_table

COUNT = 1000


def main() -> None:
    with Server() as server:

        def cpu(action: Callable[[str, int], object]) -> str:
            before = server.cpu_seconds()
            for number in range(COUNT):
                action(f"s{number}", number)
            return f"{(server.cpu_seconds() - before) / COUNT * 1e3:.2f} ms"

        def forecast(name: str, _: int) -> bytes:
            return server.call("GET", f"/v1/models/{name}/forecast")

        costs = {
            "upload": cpu(lambda name, seed: server.call("PUT", f"/v1/series/{name}", hourly(1000, seed))),
            "training": cpu(lambda name, _: server.call("POST", "/v1/models", {"series": name, "name": name}, WAIT)),
            "append": cpu(lambda name, _: server.call("POST", f"/v1/series/{name}/points", [50])),
            "new forecast": cpu(forecast),
        }
        # A clean stop folds the write-ahead log into the file.
        server.process.terminate()
        server.process.wait()
        disk = (server.folder / "lagcast.db").stat().st_size
        server.start()
        costs["forecast from disk"] = cpu(forecast)
        costs["on disk"] = f"{disk / COUNT / 1e3:.0f} kB"
        costs["in the registry"] = f"{server.metric('registry_bytes') / COUNT / 1e3:.0f} kB"
    print_table(list(costs), [list(costs.values())])


if __name__ == "__main__":
    main()
