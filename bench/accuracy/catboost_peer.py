"""CatBoost with its defaults, on one split of a table."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from suite import Table


def run_catboost(table: Table, train: Path, test: Path, threads: int) -> dict[str, object]:
    """The held-out predictions, and the time from the training file to the model."""
    classify = table.task == "classes"
    learner = CatBoostClassifier if classify else CatBoostRegressor
    model = learner(thread_count=threads, verbose=False, allow_writing_files=False)

    started, started_cpu = time.perf_counter(), time.process_time()
    rows = pd.read_csv(train)
    labels = rows.pop(table.label)
    categories = [name for name in rows.select_dtypes("str") if name not in table.dates]
    model.fit(features(rows, categories, table.dates), labels, cat_features=categories)
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - started_cpu

    held_out = features(pd.read_csv(test)[rows.columns], categories, table.dates)
    predictions = model.predict_proba(held_out) if classify else model.predict(held_out)
    return {
        "seconds": seconds,
        "cpuSeconds": cpu_seconds,
        "classes": model.classes_.tolist() if classify else None,
        "predictions": np.ravel(predictions).tolist(),
    }


def features(rows: pd.DataFrame, categories: list[str], dates: tuple[str, ...]) -> pd.DataFrame:
    rows = rows.copy()
    for name in categories:
        # CatBoost refuses a missing category.
        rows[name] = rows[name].astype("str").fillna("")
    for name in dates:
        elapsed = pd.to_datetime(rows[name], utc=True) - pd.Timestamp(0, tz="UTC")
        rows[name] = elapsed.dt.total_seconds()
    return rows
