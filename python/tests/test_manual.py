"""The manual's Python, run as it is written but for its addresses."""

import contextlib
import re
import shutil
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from dask.distributed import LocalCluster

from conftest import KEY, ROOT, serving

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "default::lagcast.LagcastWarning")


def blocks(page: str, language: str) -> str:
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL))


def call(url: str, body: bytes | None = None) -> str:
    headers = {"Authorization": f"Bearer {KEY}", "Prefer": "wait=55"}
    with urllib.request.urlopen(urllib.request.Request(url, body, headers)) as reply:
        return reply.read().decode()


@contextlib.contextmanager
def balancing(replicas: list[str], folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = blocks("python.md", "nginx").replace("10.0.0.3:8090", f"127.0.0.1:{port}")
    for number, replica in enumerate(replicas, 1):
        config = config.replace(f"10.0.0.{number}:8080", replica.removeprefix("http://"))
    assert "10.0.0." not in config
    paths = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    whole = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {paths} {config} }}"
    (folder / "nginx.conf").write_text(whole)
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not (folder / "pid").exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield f"127.0.0.1:{port}"
        finally:
            process.kill()


def test_the_python_page_and_dask_on_two_replicas(url: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("LAGCAST_API_KEY", KEY)
    names: dict[str, Any] = {}
    with (
        serving("--api-key", KEY) as first,
        serving("--api-key", KEY) as second,
        balancing([first, second], tmp_path) as balancer,
        LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
    ):
        code = blocks("python.md", "python").replace("http://127.0.0.1:8080", url).replace('"KEY"', repr(KEY))
        code = code.replace("10.0.0.3:8090", balancer).replace("tcp://10.0.0.3:8786", cluster.scheduler_address)
        assert "10.0.0." not in code
        exec(code, names)  # noqa: S102
        for replica in (first, second):
            assert "/nixtla/" in call(f"{replica}/metrics")
        whole = names["client"].forecast(names["shops"], h=14)
    both = names["spread"].astype(whole.dtypes).merge(whole, on=["unique_id", "ds"])
    assert len(both) == len(names["spread"]) == 40 * 14
    assert np.allclose(both.TimeGPT_x, both.TimeGPT_y, rtol=0.1)


def test_a_models_forecast_is_indexed_by_time_across_a_clock_change() -> None:
    hours = pd.date_range("2025-03-26", periods=90, freq="h", tz="Europe/Berlin")
    names: dict[str, Any] = {}
    with serving() as url:
        call(f"{url}/v1/series?name=sales", pd.DataFrame({"t": hours, "y": hours.hour + 0.5}).to_parquet())
        call(f"{url}/v1/models?series=sales&name=sales", b"")
        while '"ready"' not in (state := call(f"{url}/v1/models/sales")):
            assert '"failed"' not in state
        exec(blocks("dashboards.md", "python").replace("http://127.0.0.1:8080", url), names)  # noqa: S102
    index = names["frame"].index
    assert str(index.tz) == "Europe/Berlin"
    assert index[0].utcoffset() != index[-1].utcoffset()
