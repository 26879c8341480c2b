"""A throwaway PostgreSQL on loopback, from Debian's package."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Self

from server import free_port


class Postgres:
    """A context manager. `disk` holds the tables, if given; the write-ahead log is always in a temporary folder."""

    def __init__(self, disk: Path | None = None) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self.folder = Path(self._folder.name)
        self.data = (disk or self.folder) / "postgres"
        self.port = free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"

    def __enter__(self) -> Self:
        self.data.mkdir(mode=0o700)
        if os.geteuid() == 0:
            for path in (self.folder, self.data):
                shutil.chown(path, "postgres")
        self.run("initdb", "-D", self.data, "--waldir", self.folder / "wal", "-A", "trust", "-U", "postgres")
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        self._folder.cleanup()

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder}"
        self.run("pg_ctl", "start", "--wait", "-D", self.data, "--log", self.folder / "log", "-o", options)

    def crash(self) -> None:
        """Stops it with no checkpoint and no goodbye."""
        self.run("pg_ctl", "stop", "-m", "immediate", "-D", self.data)

    def run(self, program: str, *arguments: object) -> str:
        newest = max(Path("/usr/lib/postgresql").iterdir(), key=lambda version: float(version.name))
        command = [str(part) for part in (newest / "bin" / program, *arguments)]
        # PostgreSQL refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        return subprocess.run(command, cwd=self.folder, user=user, check=True, text=True, stdout=subprocess.PIPE).stdout
