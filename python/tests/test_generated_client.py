"""A client that openapi-python-client makes from openapi.yaml."""

import importlib
import io
import subprocess
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import pytest
from ruamel.yaml import YAML

from conftest import KEY, ROOT

SALES = (ROOT / "examples/sales.csv").read_bytes()


@pytest.fixture(scope="module")
def models(tmp_path_factory: pytest.TempPathFactory) -> Iterator[ModuleType]:
    folder = tmp_path_factory.mktemp("client")
    (folder / "config.yaml").write_text("post_hooks: []")
    flags = ["--meta", "none", "--config", "config.yaml", "--output-path", "generated", "--fail-on-warning"]
    command = [sys.executable, "-m", "openapi_python_client", "generate", "--path", ROOT / "openapi.yaml", *flags]
    subprocess.run(command, cwd=folder, check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module("generated.models")


@pytest.fixture
def call(models: ModuleType, url: str) -> Any:
    client = importlib.import_module("generated").AuthenticatedClient(url, KEY, raise_on_unexpected_status=True)
    return lambda operation, **given: importlib.import_module(f"generated.api.{operation}").sync(client=client, **given)


def file() -> Any:
    return importlib.import_module("generated.types").File(io.BytesIO(SALES), "sales.csv")


def test_no_schema_or_operation_is_dropped(models: ModuleType) -> None:
    spec = YAML(typ="safe").load(ROOT / "openapi.yaml")
    objects = {name for name, schema in spec["components"]["schemas"].items() if schema.get("type") == "object"}
    assert objects <= {name.rstrip("_") for name in dir(models)}
    for operation in (operation for path in spec["paths"].values() for operation in path.values()):
        importlib.import_module(f"generated.api.{operation['tags'][0].lower()}.{operation['operationId']}")


def test_it_uploads_trains_and_forecasts(models: ModuleType, call: Any) -> None:
    assert call("series.put_series", name="made", body=models.PutSeriesJsonBody(values=[1, None, 3])).points == 3
    assert call("series.put_series", name="made", body=models.PutSeriesFilesBody(file=file())).points == 36
    assert call("series.put_series", name="made", body=file()).points == 36
    assert call("series.append_points", name="made", body=models.AppendPointsJsonBody(values=[131])).points == 37

    body = models.CreateModelBody(series="made", name="made", horizon=4, lags=2)
    model = call("models.create_model", body=body, prefer="wait=55")
    while model.status in (models.Status.QUEUED, models.Status.TRAINING):
        model = call("models.get_model", name="made", prefer="wait=55")
    assert (model.status, model.lags, model.trainer.algorithm) == (models.Status.READY, [1, 2], models.Algorithm.LM)
    assert not model.additional_properties

    rows = call("forecasts.get_forecast", name="made").forecast
    assert [row.index for row in rows] == [38, 39, 40, 41]
    assert rows[0].lo_80 < rows[0].value < rows[0].hi_80
    assert call("forecasts.get_backtest", name="made").metrics.mae > 0
    assert call("models.get_model_weights", name="made").networks
    assert call("models.get_model", name="absent").code == "not_found"


@pytest.mark.parametrize("options", [{}, {"lags": "2"}])
def test_it_forecasts_in_one_call(call: Any, options: dict[str, str]) -> None:
    reply = call("forecasts.forecast_once", body=file(), horizon=3, **options)
    assert (len(reply.forecast), reply.model.horizon, reply.series.points) == (3, 3, 36)
    assert not reply.additional_properties
    assert not reply.model.additional_properties
