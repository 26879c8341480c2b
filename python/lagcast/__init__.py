"""Time-series forecasts for pandas and polars frames, made by the `lagcast` command or by a server."""

from importlib.metadata import version

from lagcast._api import backtest, evaluate, forecast
from lagcast._errors import InputError, LagcastError, LagcastWarning

__all__ = ["InputError", "LagcastError", "LagcastWarning", "backtest", "evaluate", "forecast"]
__version__ = version("lagcast")
