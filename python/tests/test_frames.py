"""The module, on this machine and against a server."""

import datetime
import pickle
import socket
import subprocess
import sys
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest

import lagcast
from conftest import KEY

BANDS = ["value", "lo_80", "hi_80", "lo_95", "hi_95"]
HOURS = pd.date_range("2025-03-26", periods=90, freq="h")
DAYS = pd.date_range("2025-01-06", periods=60)


@pytest.fixture(params=["here", "server"])
def place(request: pytest.FixtureRequest, url: str) -> dict[str, Any]:
    return {"url": url, "api_key": KEY} if request.param == "server" else {}


def line(count: int, level: float = 100) -> np.ndarray:
    return level + 1.5 * np.arange(count) + np.random.default_rng(0).normal(0, 0.01, count)


def keyed(keys: Any) -> pd.DataFrame:
    """Each key is a thousand above the one before, and the rows are by time."""
    keys = pd.Series(keys)
    values = np.add.outer(line(len(DAYS)), 1000 * np.arange(len(keys))).ravel()
    column = keys.take(np.tile(np.arange(len(keys)), len(DAYS))).reset_index(drop=True)
    return pd.DataFrame({"shop": column, "day": DAYS.repeat(len(keys)), "sold": values})


def test_a_frame_comes_back_with_its_own_keys_and_times(place: dict[str, Any]) -> None:
    forecast = lagcast.forecast(keyed(["b", "a"]), horizon=2, by="shop", **place)
    assert list(forecast.columns) == ["shop", "day", *BANDS]
    assert forecast.shop.tolist() == ["b", "b", "a", "a"]
    assert forecast.day.tolist() == list(pd.to_datetime(["2025-03-07", "2025-03-08"])) * 2
    assert np.allclose(forecast.value, [190, 191.5, 1190, 1191.5], atol=1)


@pytest.mark.parametrize(
    "keys",
    [
        pd.Series(["007", "7", " padded ", "e\u0301", "a/b,c", None], dtype="string"),
        pd.Series([10, 9, -1], dtype="int8"),
        pd.Series([2**63 + 2, 2**63 + 1], dtype="uint64"),
        pd.Series([2, None], dtype="Int32"),
        pd.Series([0.1, 2.0], dtype="float32"),
        pd.Series([True, False]),
        pd.Series([datetime.date(2024, 1, 1), datetime.date(2023, 1, 1)]),
        pd.Categorical(["z", "a"], categories=["unused", "z", "a"], ordered=True),
        pd.Categorical([5, 3]),
    ],
    ids=lambda keys: str(keys.dtype),
)
def test_keys_keep_their_type(keys: Any) -> None:
    forecast = lagcast.forecast(keyed(keys), horizon=1, by="shop", time="day", value="sold")
    pd.testing.assert_series_equal(forecast.shop, pd.Series(keys, name="shop"))
    assert np.allclose(forecast.value, 190 + 1000 * np.arange(len(keys)), atol=2)


@pytest.mark.parametrize(
    "times",
    [
        HOURS.as_unit("s"),
        HOURS.as_unit("ns"),
        pd.date_range("2025-03-26 12:00", periods=90, freq="h", tz="Europe/Berlin"),
        pd.date_range("2025-01-01", periods=90, tz="Europe/Berlin"),
        HOURS.tz_localize(datetime.timezone(datetime.timedelta(hours=5, minutes=30))),
        pd.date_range("2020-01-31", periods=40, freq="ME"),
        pd.period_range("2015Q1", periods=40, freq="Q"),
        pd.Index(DAYS.date),
        pd.Index(range(1980, 2025), dtype="int16"),
        pd.Index(range(10, 300, 5), dtype="int32"),
    ],
    ids=lambda times: str(times.dtype),
)
def test_times_go_on_in_their_type_and_zone(times: pd.Index) -> None:
    whole = pd.DataFrame({"ds": times, "y": line(len(times))})
    forecast = lagcast.forecast(whole[:-6], horizon=6)
    pd.testing.assert_series_equal(forecast.ds, whole.ds[-6:].reset_index(drop=True))


def test_integer_times_go_on_from_each_keys_own() -> None:
    frame = pd.DataFrame({"unique_id": [1] * 30 + [2] * 20, "ds": [*range(30), *range(5, 25)], "y": line(50)})
    assert lagcast.forecast(frame, 2).ds.tolist() == [30, 31, 25, 26]
    rows = lagcast.backtest(frame, 2, windows=1)
    assert (rows.ds.tolist(), rows.origin.tolist()) == ([28, 29, 23, 24], [27, 27, 22, 22])


def test_an_index_comes_back_as_one() -> None:
    times = pd.date_range("2025-03-26 12:00", periods=90, freq="h", tz="Europe/Berlin")
    forecast = lagcast.forecast(pd.Series(line(80), times[:80]), 10)
    pd.testing.assert_series_equal(pd.Series(forecast.index), pd.Series(times[80:].tolist(), dtype=times.dtype))
    assert lagcast.forecast(keyed([2, 1]).set_index(["shop", "day"]), 1, by="shop").index.names == ["shop", "day"]
    assert lagcast.forecast(pd.Series(line(30), range(100, 130)), 1)["index"].tolist() == [31]


def test_columns_that_are_named_like_the_answers() -> None:
    frame = keyed([1, 2]).rename(columns={"shop": "key"})
    assert lagcast.forecast(frame, 1, by="key").key.tolist() == [1, 2]
    forecast = lagcast.forecast(frame.assign(value="x"), 1, by=["key", "value"], value="sold")
    assert list(forecast.columns) == ["key", "value_", "day", *BANDS]
    wide = keyed(["a", "b"]).pivot(index="day", columns="shop", values="sold")
    assert lagcast.forecast(wide, 1, value="*").series.tolist() == ["a", "b"]


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical, pl.Enum(["9", "2", "1"]), pl.UInt16])
@pytest.mark.parametrize("clock", [pl.Date, pl.Datetime("ms"), pl.Datetime("ns", "America/New_York")])
def test_polars_keeps_its_types(kind: Any, clock: Any) -> None:
    days = pl.col("day").cast(pl.Datetime).dt.replace_time_zone(getattr(clock, "time_zone", None)).cast(clock)
    whole = pl.from_pandas(keyed(["2", "1"])).with_columns(pl.col("shop").cast(kind), days)
    forecast = lagcast.forecast(whole[:-10], 5, by="shop")
    assert forecast.schema == {"shop": whole.schema["shop"], "day": clock, **dict.fromkeys(BANDS, pl.Float64)}
    both = forecast.join(whole, ["shop", "day"])
    assert len(both) == 10
    assert (both["value"] - both["sold"]).abs().max() < 2


def test_covariates_take_their_future_from_a_frame_or_from_later_rows(place: dict[str, Any]) -> None:
    frame = keyed(["a", "b"]).astype({"shop": "category"})
    frame["offer"] = np.random.default_rng(0).integers(0, 2, len(frame))
    frame["sold"] *= 1 + frame.offer
    past, plan = frame[:-10], frame[-10:].drop(columns="sold")
    options = {"by": "shop", "covariates": ["offer"], "explain": True, **place}
    forecast = lagcast.forecast(past, 5, future=plan.astype({"shop": str, "offer": float}), **options)
    assert np.allclose(forecast.value, forecast.merge(frame).sold, rtol=0.05)
    pd.testing.assert_frame_equal(forecast, lagcast.forecast(pd.concat([past, plan]), 5, **options))


def test_options_are_written_as_python_writes_them(place: dict[str, Any]) -> None:
    frame = keyed(["a"]).drop(columns="shop").rename(columns={"sold": "--sold & =gone"})
    forecast = lagcast.forecast(
        frame,
        datetime.timedelta(weeks=1),
        value="--sold & =gone",
        level=[],
        quantiles=np.array([0.9]),
        lags=[7],
        trainer={"algorithm": "lm"},
        cap=None,
        from_=datetime.date(2025, 3, 10),
        **place,
    )
    assert (list(forecast.columns), len(forecast)) == (["day", "actual", "value", "q_0.9"], 4)


def test_sums_by_group_and_period() -> None:
    frame = pd.concat([keyed([1, 2]).assign(item=item) for item in "xy"])
    frame["day"] = frame.day.dt.tz_localize("Europe/Berlin")
    sums = lagcast.forecast(frame, "17d", by=["shop", "item"], group="shop", per="week")
    assert list(sums.columns[:2]) == ["shop", "day"]
    assert sums.shop.tolist() == [1, 1, 1, 2, 2, 2]
    assert sums.day[0] == pd.Timestamp("2025-03-03", tz="Europe/Berlin")


def test_a_backtest_gives_each_window_beside_what_happened(place: dict[str, Any]) -> None:
    frame = keyed([2, 1])
    rows = lagcast.backtest(frame, 4, windows=3, step=2, by="shop", **place)
    assert list(rows.columns) == ["shop", "origin", "day", "actual", *BANDS]
    assert rows.origin.tolist() == DAYS[[-9, -7, -5]].repeat(4).tolist() * 2
    assert rows.actual.tolist() == rows.merge(frame, how="left").sold.tolist()
    assert np.allclose(rows.value[:4], lagcast.forecast(frame[frame.day <= DAYS[-9]], 4, by="shop").value[:4])

    scores = lagcast.evaluate(frame, 4, windows=3, step=2, by="shop", **place).set_index("method")
    assert scores.mae["lagcast"] == pytest.approx((rows.value - rows.actual).abs().mean(), abs=1e-3)
    assert scores.mae["naive"] == pytest.approx(3.75, abs=0.05)


def test_an_ambiguous_frame_is_refused_with_what_would_settle_it(place: dict[str, Any]) -> None:
    with pytest.raises(lagcast.InputError, match="try value='a' or value='b'") as caught:
        lagcast.forecast(pd.DataFrame({"day": DAYS, "a": line(60), "b": line(60)}), **place)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.choices["value"][:2]) == ("ambiguous_value", ["a", "b"])
    with pytest.raises(ValueError, match="`horizn` is not an option"):
        lagcast.forecast(pd.Series(line(30)), horizn=3, **place)


def test_a_key_that_fails_is_warned_of_and_fails_no_other(place: dict[str, Any]) -> None:
    frame = keyed(["a", "b"])
    frame.loc[frame.shop == "b", "sold"] = np.nan
    with pytest.warns(lagcast.LagcastWarning) as caught:
        assert lagcast.forecast(frame, 1, by="shop", **place).shop.tolist() == ["a"]
    [failed] = [warning for warning in caught if warning.message.code == "keys_failed"]
    assert (list(failed.message.errors), failed.filename) == (["b"], __file__)


def test_what_keeps_it_from_answering_has_a_code(url: str, monkeypatch: pytest.MonkeyPatch) -> None:
    def code(frame: Any, **given: Any) -> str:
        with pytest.raises(lagcast.LagcastError) as caught:
            lagcast.forecast(frame, **given)
        return caught.value.code

    small, large = pd.Series(line(30)), pd.Series(line(3_000_000))
    assert code(small, url=url, api_key="wrong") == code(large, url=url, api_key="wrong") == "unauthorized"
    assert code(small, url="file:///nowhere") == "invalid_option"
    assert code(small, timeout=1e-4) == "timeout"
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert code(small, url=address) == "unreachable"
        silent.listen()
        assert code(small, url=address, timeout=0.05) == "timeout"
    monkeypatch.setenv("LAGCAST_API_KEY", KEY)
    assert len(lagcast.forecast(small, 3, url=url)) == 3
    with pytest.raises(TypeError, match="this is a list"):
        lagcast.forecast([1, 2, 3])


def test_polars_needs_neither_pandas_nor_a_path() -> None:
    program = """if True:
        import sys
        sys.modules["pandas"] = None
        import lagcast, polars
        assert len(lagcast.forecast(polars.DataFrame({"y": [float(n % 7) for n in range(40)]}), 3)) == 3
    """
    subprocess.run([sys.executable, "-W", "ignore", "-c", program], check=True, env={"PATH": ""})
