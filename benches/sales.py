"""Generated daily sales with prices, offers and holidays: error and CPU time beside mlforecast's LightGBM.

Needs mlforecast and lightgbm. Both get the same history and plan, on one thread. LightGBM is one untuned model over all
keys, with lags, rolling means and date parts; its time leaves out reading the file, and lagcast's does not. Linux only.
"""

import time

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from mlforecast import MLForecast
from mlforecast.lag_transforms import RollingMean

from server import Server, print_table

KEYS, DAYS, HORIZON = 100, 1050, 42


def sales() -> pd.DataFrame:
    source = np.random.default_rng(1)
    days = pd.date_range("2022-01-01", periods=DAYS + HORIZON)
    advent = np.where(days.month == 12, np.interp(days.day, [1, 23, 27], [1.1, 1.8, 1.0]), 1.0)
    is_open = ~((days.month == 12) & (days.day == 25))
    tables = []
    for key in range(KEYS):
        offer = np.repeat(source.random(len(days) // 7) < 0.2, 7)
        price = np.round(source.uniform(2, 20) * np.where(offer, source.uniform(0.7, 0.9, len(days)), 1), 2)
        level = 200 ** source.uniform(0.3, 1) * np.exp(np.cumsum(source.normal(0, 0.01, len(days))))
        week = 1 + source.uniform(0, 0.5) * (days.dayofweek >= 5)
        rate = level * week * advent * is_open * (price / price.max()) ** -source.uniform(1, 3)
        columns = {"price": price, "offer": offer.astype(int), "open": is_open.astype(int), "y": source.poisson(rate)}
        tables.append(pd.DataFrame({"unique_id": f"k{key:03}", "ds": days, **columns}))
    return pd.concat(tables, ignore_index=True)


def lagcast(past: pd.DataFrame, plan: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    body = pd.concat([past, plan]).to_csv(index=False).encode()
    query = f"by=unique_id&time=ds&value=y&covariates=price,offer,open&holidays=DE&horizon={HORIZON}&format=rows"
    with Server("--threads", "1") as server:
        began = server.cpu_seconds()
        rows = pd.DataFrame(server.json("POST", f"/v1/forecast?{query}", body))
        seconds = server.cpu_seconds() - began
    return pd.DataFrame({"unique_id": rows.key, "ds": pd.to_datetime(rows.timestamp), "value": rows.value}), seconds


def lightgbm(past: pd.DataFrame, plan: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    began = time.process_time()
    model = MLForecast(
        {"value": LGBMRegressor(n_jobs=1, verbosity=-1)},
        freq="D",
        lags=[1, 7, 14, 28, 364],
        lag_transforms={1: [RollingMean(7), RollingMean(28)]},
        date_features=["dayofweek", "day", "dayofyear"],
    )
    rows = model.fit(past, static_features=[], dropna=False).predict(HORIZON, X_df=plan)
    return rows, time.process_time() - began


def main() -> None:
    table = sales()
    is_past = table.ds < table.ds.unique()[DAYS]
    results = []
    for method in lagcast, lightgbm:
        rows, seconds = method(table[is_past], table[~is_past].drop(columns="y"))
        scored = table.merge(rows)
        wape = 100 * (scored.value - scored.y).abs().sum() / scored.y.sum()
        results.append((method.__name__, f"{wape:.1f}", f"{seconds:.2f}"))
    print_table(("", "WAPE, %", "CPU seconds"), results)


if __name__ == "__main__":
    main()
