"""Has schemathesis generate requests from openapi.yaml, and check each reply against it. Needs it on the PATH."""

import argparse
import subprocess

from server import WAIT, Server, wave

KEY = "drill"
#: A request can fit the schema and still name a column that is not there, so a 422 is no fault.
EXCLUDED_CHECKS = "positive_data_acceptance"
#: Half the requests are aimed at things that exist, so that they get past 404.
CONFIG = """
[dictionaries.names]
values = ["known"]

[parameters]
"path.name" = { dictionary = "names", probability = 0.5 }
"query.series" = { dictionary = "names", probability = 0.5 }
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=100, help="for each operation")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    headers = {"Authorization": f"Bearer {KEY}", **WAIT}
    rows = [{"x": x, "y": x * x} for x in range(30)]
    # Low limits keep generated requests from ordering hours of work.
    with Server("--api-key", KEY, "--max-weights", "2000", "--max-points", "100000") as server:
        server.call("PUT", "/v1/series/known?start=2024-01-01&frequency=daily", wave(200), headers)
        server.call("POST", "/v1/models", {"series": "known", "name": "known"}, headers)
        server.call("POST", "/v1/networks", {"name": "known", "rows": rows, "target": "y"}, headers)
        (server.folder / "schemathesis.toml").write_text(CONFIG)
        command = ["schemathesis", "run", f"{server.url}/openapi.yaml", "--header", f"Authorization: Bearer {KEY}"]
        command += ["--checks", "all", "--exclude-checks", EXCLUDED_CHECKS, "--no-shrink", "--no-color"]
        command += ["--max-examples", str(arguments.examples), "--seed", str(arguments.seed)]
        # Deletions go last, or they would take away what the rest is aimed at.
        runs = [["--exclude-method", "DELETE"], ["--include-method", "DELETE"]]
        failures = [subprocess.run(command + run, cwd=server.folder, check=False).returncode for run in runs]
    raise SystemExit(any(failures))


if __name__ == "__main__":
    main()
