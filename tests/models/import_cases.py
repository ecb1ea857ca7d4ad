"""What lightgbm_cases.py and catboost_cases.py share: rows, and how a case is printed."""

import json
import sys
from typing import Any

import numpy as np
import pandas as pd

Case = dict[str, Any]


def make_rows(count: int, seed: int) -> tuple[pd.DataFrame, Any]:
    """Columns of every kind, and a real label that depends on them all."""
    random = np.random.default_rng(seed)
    # The names' lengths reach every branch of CatBoost's hash.
    cities = ["Oslo", "Köln", " padded", "東京", "a", "New York City"]
    cities += [f"{size}" + "x" * size for size in (18, 40, 70, 200)]
    frame = pd.DataFrame(
        {
            "plain": random.normal(size=count),
            "city": random.choice(cities, count),
            "with gaps": np.where(random.random(count) < 0.2, np.nan, random.normal(size=count)),
            "tenths": random.choice([-0.3, -0.1, 0.0, 0.1, 0.3, 0.7], count),
            "size": random.choice(["low", "mid", "high"], count),
            "shop": random.choice([3, 7, 20, 41, 300], count),
            "member": random.random(count) < 0.4,
            "side": random.choice(["left", "right"], count),
        }
    )
    city = frame["city"].map(cities.index)
    label = (
        frame["plain"] * (1 + city % 2)
        + city % 3 * (frame["shop"] > 10)
        + frame["with gaps"].fillna(2) * (1 + (frame["size"] == "mid"))
        + 2 * (frame["tenths"] == 0)
        + 3 * frame["tenths"]
        + (frame["side"] == "left") * (city % 4)
        + frame["member"]
    )
    return frame, label.to_numpy() - 3


def at_edges(frame: pd.DataFrame, thresholds: dict[str, list[float]]) -> pd.DataFrame:
    """The rows, and then copies whose numbers lie on and beside thresholds, or at extremes."""
    random = np.random.default_rng(0)
    copies = pd.concat([frame] * 3, ignore_index=True)
    for name, exact in thresholds.items():
        values = np.array([*(it for it in exact if abs(it) < 1e30), 0, 1e-35, -1e-35])
        singles = values.astype(np.float32)
        near = [
            np.nextafter(it, it.dtype.type(towards))
            for it in (values, singles)
            for towards in (-np.inf, np.inf)
        ]
        extremes = [np.nan, np.inf, -np.inf, 1e39, -1e-40] * (1 + len(values) // 8)
        copies[name] = random.choice(np.hstack([values, singles, *near, extremes]), len(copies))
    return pd.concat([frame, copies], ignore_index=True)


def columns_of(frame: pd.DataFrame) -> dict[str, list[Any]]:
    return {
        str(name): [None if pd.isna(cell) else cell for cell in column.astype(object)]
        for name, column in frame.items()
    }


def flat(values: Any) -> list[float]:
    return [float(it) for it in np.ravel(values)]


def emit(cases: Any) -> None:
    def plain(value: Any) -> Any:
        return value.item()

    # JavaScript reads this number as infinity.
    sys.stdout.write(json.dumps(cases, default=plain).replace("Infinity", "1e999"))
