"""Nixtla's own client, unchanged."""

from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
from nixtla import NixtlaClient
from nixtla.nixtla_client import ApiError
from pandas.tseries.frequencies import to_offset

from conftest import KEY

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


@pytest.fixture
def client(url: str) -> NixtlaClient:
    return NixtlaClient(base_url=f"{url}/nixtla", api_key=KEY, max_retries=1, timeout=600)


def cycles(sizes: list[int], freq: str = "h", period: int = 24, start: str = "2025-01-06") -> pd.DataFrame:
    """Series of different scales, each starting a few steps after the one before."""
    random, parts = np.random.default_rng(0), []
    for key, size in enumerate(sizes):
        steps = np.arange(size) + 3 * key
        values = (key + 1) * (100 + 20 * np.sin(2 * np.pi * steps / period) + random.normal(0, 1, size))
        stamps = pd.date_range(start, periods=steps[-1] + 1, freq=freq)[steps]
        parts.append(pd.DataFrame({"unique_id": f"s{key}", "ds": stamps, "y": values}))
    return pd.concat(parts, ignore_index=True)


def shop(sizes: list[int]) -> pd.DataFrame:
    """With a price and an offer that matter, and weather that does not."""
    frame, random = cycles(sizes, "D", 7), np.random.default_rng(1)
    frame["price"] = random.choice([1.0, 2.0], len(frame))
    frame["offer"] = random.choice(["flyer", None], len(frame))
    frame["weather"] = random.normal(size=len(frame))
    frame["y"] *= np.where(frame.price == 1, 1.3, 1) * np.where(frame.offer == "flyer", 1.6, 1)
    return frame


def held_out(frame: pd.DataFrame, steps: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    future = frame.groupby("unique_id").tail(steps)
    return frame.drop(future.index), future


def error(rows: Any) -> float:
    return float((rows["TimeGPT"] - rows["y"]).abs().sum() / rows["y"].sum())


@pytest.mark.parametrize(
    ("freq", "period"),
    [("15min", 96), ("h", 24), ("D", 7), ("B", 5), ("bh", 8), ("W-TUE", 52), ("SMS", 24), ("ME", 12), ("QS-OCT", 4)],
)
def test_series_of_unequal_lengths_and_ends_go_on_from_their_own(client: NixtlaClient, freq: str, period: int) -> None:
    past, future = held_out(cycles([8 * period + 30, 5 * period + 9, 6 * period + 20], freq, period), 4)
    forecast = client.forecast(past.sample(frac=1, random_state=0), 4, freq=to_offset(freq)).merge(future)
    assert len(forecast) == 12
    assert error(forecast) < 0.025


@pytest.mark.parametrize(("alias", "freq", "period"), [("30m", "30min", 48), ("1d", "D", 7), ("1mo", "MS", 12)])
def test_polars_frames_and_aliases(client: NixtlaClient, alias: str, freq: str, period: int) -> None:
    past, future = held_out(cycles([8 * period, 6 * period], freq, period), 4)
    forecast = client.forecast(pl.from_pandas(past), 4, freq=alias, level=[80]).join(
        pl.from_pandas(future), ["unique_id", "ds"]
    )
    assert len(forecast) == 8
    assert error(forecast) < 0.025


def test_integer_times_find_their_own_season(client: NixtlaClient) -> None:
    frame = cycles([150, 120], period=17)
    past, future = held_out(frame.assign(ds=frame.groupby("unique_id").cumcount()), 17)
    assert error(client.forecast(past, 17, freq=1).merge(future)) < 0.025


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Asia/Kolkata"])
def test_time_zones(client: NixtlaClient, zone: str) -> None:
    frame = cycles([300])
    past, future = held_out(frame.assign(ds=frame.ds.dt.tz_localize(zone)), 24)
    assert error(client.forecast(past, 24).merge(future)) < 0.025


def test_series_years_apart_share_a_call(client: NixtlaClient) -> None:
    old = cycles([3000], start="1999-01-04").assign(unique_id="old")
    past, future = held_out(pd.concat([old, cycles([3000])], ignore_index=True), 24)
    assert error(client.forecast(past, 24).merge(future)) < 0.025


def test_levels_nest_and_keep_their_spelling(client: NixtlaClient) -> None:
    forecast = client.forecast(cycles([200, 100]), 24, level=[99.5, 50, 80.0])
    names = ["lo-99.5", "lo-80.0", "lo-50", "hi-50", "hi-80.0", "hi-99.5"]
    assert (np.diff(forecast[[f"TimeGPT-{name}" for name in names]]) > 0).all()


def test_quantiles_of_sparse_counts_are_quantiles_and_not_the_mean(client: NixtlaClient) -> None:
    frame = cycles([300], "D").assign(y=np.random.default_rng(0).poisson(0.3, 300))
    forecast = client.forecast(frame, 7, quantiles=[step / 100 for step in range(1, 100)])
    assert (np.diff(forecast.filter(like="-q-")) >= 0).all()
    assert forecast["TimeGPT-q-50"].eq(0).all()
    assert forecast["TimeGPT-q-95"].ge(1).all()
    assert 0.15 < client.forecast(frame, 7).TimeGPT.mean() < 0.45


@pytest.mark.parametrize("num_partitions", [None, 2])
def test_features_of_every_kind_and_their_contributions(client: NixtlaClient, num_partitions: int | None) -> None:
    past, future = held_out(shop([200, 150]), 14)
    forecast = client.forecast(
        past,
        14,
        X_df=future[["unique_id", "ds", "price", "offer"]],
        hist_exog_list=["weather"],
        categorical_exog_list=["offer"],
        feature_contributions=True,
        add_history=True,
        level=[80],
        num_partitions=num_partitions,
    )
    assert len(forecast) == 200 + 150 - 2 * 12
    assert error(forecast.merge(future)) < 0.025
    assert error(forecast.merge(past)) < 0.04
    parts = client.feature_contributions
    plan = parts.merge(future, on=["unique_id", "ds"], suffixes=("_effect", ""))
    effects = plan.groupby(["price", plan.offer.notna()])[["price_effect", "offer_effect"]].mean()
    assert effects.price_effect[1, True] > effects.price_effect[2, True] + 20
    assert effects.offer_effect[1, True] > effects.offer_effect[1, False] + 20
    assert np.allclose(parts[["price", "offer", "weather", "base_value"]].sum(axis=1), forecast.TimeGPT)
    for weights in client.weights_x if num_partitions else [client.weights_x]:
        shares = weights.set_index("features").weights
        assert shares.weather < 0.02 < min(shares.price, shares.offer)


def test_a_very_short_series_has_a_history_too(client: NixtlaClient) -> None:
    assert len(client.forecast(pl.from_pandas(cycles([8])), 3, freq="1h", add_history=True, num_partitions=1)) == 7 + 3


def test_date_features(client: NixtlaClient) -> None:
    past, future = held_out(cycles([400, 300], "D", 7), 14)
    for one_hot in (False, True):
        assert (
            error(client.forecast(past, 14, date_features=True, date_features_to_one_hot=one_hot).merge(future)) < 0.025
        )


def test_model_parameters_are_options_of_the_model(client: NixtlaClient) -> None:
    assert client.forecast(cycles([100]), 24, model_parameters={"cap": 105}).TimeGPT.max() == 105


def test_a_body_large_enough_to_be_compressed(client: NixtlaClient) -> None:
    past, future = held_out(cycles([45_000] * 3), 24)
    assert error(client.forecast(past, 24).merge(future)) < 0.025


@pytest.mark.parametrize("step", [5, 12, 30])
def test_cross_validation_is_a_forecast_from_each_cutoff(client: NixtlaClient, step: int) -> None:
    frame = cycles([300, 200])
    rows = client.cross_validation(frame, 12, n_windows=3, step_size=step, level=[80], num_partitions=2)
    assert len(rows) == 2 * 3 * 12
    first = rows[rows.unique_id == "s1"]
    assert first.cutoff.drop_duplicates().diff().dropna().eq(pd.Timedelta(hours=step)).all()
    assert first.ds.max() == frame[frame.unique_id == "s1"].ds.max()
    alone = client.forecast(frame[(frame.unique_id == "s1") & (frame.ds <= first.cutoff.min())], 12, level=[80])
    assert np.allclose(first.head(12).filter(like="TimeGPT"), alone.filter(like="TimeGPT"))


@pytest.mark.parametrize("refit", [True, False])
def test_cross_validation_sees_only_the_features_that_are_known_ahead(client: NixtlaClient, refit: bool) -> None:
    frame = shop([250, 200]).drop(columns="weather")
    frame = frame.assign(offer=frame.offer.notna().astype(float))
    assert error(client.cross_validation(frame, 14, n_windows=2, refit=refit)) < 0.025
    assert error(client.cross_validation(frame, 14, n_windows=2, refit=refit, hist_exog_list=["offer"])) > 0.1
    assert error(client.cross_validation(frame, 14, n_windows=2, refit=refit, categorical_exog_list=["offer"])) > 0.1


def test_anomalies_of_the_whole_history(client: NixtlaClient) -> None:
    frame = shop([200, 150]).drop(columns="weather")
    # The second is the day before Easter.
    frame.loc[[120, 300], "y"] *= [0.6, 1.5]
    found = client.detect_anomalies(frame, categorical_exog_list=["offer"], num_partitions=2)
    assert len(found) == 350 - 2 * 12
    assert {frame.y[120], frame.y[300]} <= set(found.y[found.anomaly])
    assert found.anomaly.mean() < 0.05
    assert found.anomaly.eq(~found.y.between(found["TimeGPT-lo-99"], found["TimeGPT-hi-99"])).all()


@pytest.mark.parametrize(("h", "step"), [(1, None), (12, None), (12, 5), (48, None)])
def test_anomalies_among_the_latest_points(client: NixtlaClient, h: int, step: int | None) -> None:
    frame = cycles([400, 300])
    frame.loc[[390, 685], "y"] *= [2, 0.5]
    frame.loc[395, "y"] = np.nan
    found = client.detect_anomalies_online(frame, h=h, detection_size=30, step_size=step)
    assert found.ds.tolist() == frame.groupby("unique_id").tail(30).ds.tolist()
    assert found.anomaly.sum() <= 5
    assert found.y[found.anomaly_score.idxmax()] == frame.y[390]
    assert found.y[found.anomaly_score.idxmin()] == frame.y[685]
    assert found.anomaly.eq(found.anomaly_score.abs() > 2.576).all()


def test_refusals_name_their_cause(client: NixtlaClient, url: str) -> None:
    with pytest.raises(ApiError, match=r"series 2 .* has 20 rows.*lower `n_windows`"):
        client.cross_validation(cycles([100, 20]), 12, n_windows=2)
    with pytest.raises(ApiError, match="no stored fine-tuning"):
        client.finetune(cycles([100]))
    stranger = NixtlaClient(base_url=f"{url}/nixtla", api_key="wrong", max_retries=1)
    assert client.validate_api_key()
    assert not stranger.validate_api_key()
    with pytest.raises(ApiError, match="send a valid key"):
        stranger.forecast(cycles([100]), 12)
