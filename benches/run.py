"""Builds lagcast and reruns every benchmark of docs/performance.md on generated data. Name some to run only those.

Needs `pip install -r benches/requirements.txt`, and Debian's r-cran-forecast and wrk. Linux only.
"""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
SCRIPTS = ["peers", "keyed", "sales", "adam", "reading", "replies", "serving", "planning"]
COMMANDS = {name: [sys.executable, f"benches/{name}.py"] for name in SCRIPTS}
COMMANDS["arithmetic"] = ["cargo", "bench", "--quiet", "--bench", "arithmetic"]


def main() -> None:
    subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    for name in sys.argv[1:] or COMMANDS:
        print(f"\n## {name}\n", flush=True)
        subprocess.run(COMMANDS[name], cwd=ROOT, check=True)


if __name__ == "__main__":
    main()
