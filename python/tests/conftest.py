"""Servers on loopback, run from the installed wheel."""

import contextlib
import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

KEY = "secret"
ROOT = Path(__file__).parents[2]


@contextlib.contextmanager
def serving(*flags: str) -> Iterator[str]:
    """Gives the server's URL."""
    command = shutil.which("lagcast", path=sysconfig.get_path("scripts"))
    assert command, "install the wheel first"
    settings = {name: value for name, value in os.environ.items() if not name.startswith("LAGCAST_")}
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as stream:
        arguments = [command, "serve", "--listen", "127.0.0.1:0", "--log-format", "json", *flags]
        with subprocess.Popen(arguments, cwd=folder, env=settings, stderr=stream) as process:
            try:
                while not (listening := re.search(r'listening on (http://[^"]+)"', log.read_text())):
                    assert process.poll() is None, log.read_text()
                    time.sleep(0.02)
                yield listening[1]
            finally:
                process.kill()


@pytest.fixture(scope="session")
def url() -> Iterator[str]:
    with serving("--api-key", KEY) as address:
        yield address
