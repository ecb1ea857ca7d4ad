"""Trains CatBoost in many ways, and prints each model's JSON export with what it predicts."""

import base64
import json
import pickle
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import catboost as cb
import numpy as np
import pandas as pd
from import_cases import Case, at_edges, columns_of, emit, flat, make_rows

QUIET = {"verbose": 0, "thread_count": 1, "allow_writing_files": False, "iterations": 6, "depth": 4}
CATEGORICAL = ["city", "size", "shop", "member", "side"]
NUMBERS = ["plain", "with gaps", "tenths"]
# With fewer rounds, CatBoost combines no columns unless it is told to.
COMBINED = {"iterations": 40, "max_ctr_complexity": 4, "model_size_reg": 0}


def saved(model: Any, **options: Any) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        model.save_model(str(Path(folder, "model")), **options)
        return Path(folder, "model").read_bytes()


def pool_of(frame: pd.DataFrame, label: Any = None, **more: Any) -> Any:
    categorical = [at for at, kind in enumerate(frame.dtypes) if kind != np.float64]
    return cb.Pool(frame, label, cat_features=categorical, thread_count=1, **more)


def case(name: str, model: Any, frame: pd.DataFrame, **options: Any) -> Case:
    file = saved(model, format="json", **options).decode()
    features = json.loads(file)["features_info"]
    floats = features.get("float_features", [])
    rows = at_edges(
        frame, {frame.columns[it["flat_feature_index"]]: it["borders"] for it in floats}
    )
    with np.errstate(over="ignore"):
        pool = pool_of(rows)
    found = {"name": name, "files": [file], "columns": columns_of(rows)}
    found["margins"] = flat(cb.CatBoost.predict(model, pool, prediction_type="RawFormulaVal"))
    predictions = model.predict(pool)
    if isinstance(model, cb.CatBoostClassifier):
        if predictions.size == len(rows):
            found["labels"] = predictions.ravel().tolist()
        predictions = model.predict_proba(pool)
        if len(found["margins"]) == len(rows):
            predictions = predictions[:, 1]
    # CatBoost's SHAP values refuse a scale, leave out the variance, and for Lossguide do not sum
    # to the margin.
    is_plain = "oblivious_trees" in file and model.get_scale_and_bias()[0] == 1
    if is_plain and "categorical_features" not in features and name != "RMSEWithUncertainty":
        found["shap"] = flat(model.get_feature_importance(pool, type="ShapValues"))
    return found | {"predictions": flat(predictions)}


def regressor(frame: pd.DataFrame, label: Any, **params: Any) -> Any:
    return cb.CatBoostRegressor(**QUIET | params).fit(pool_of(frame, label))


def classifier(frame: pd.DataFrame, label: Any, **params: Any) -> Any:
    return cb.CatBoostClassifier(**QUIET | params).fit(pool_of(frame, label))


def loss_cases(frame: pd.DataFrame, real: Any, scored: pd.DataFrame) -> Iterator[Case]:
    positive, grade = np.exp(real / 4), np.digitize(real, [0, 2])
    losses = ["RMSE", "MAE", "Quantile:alpha=0.8", "Huber:delta=1", "Poisson", "Cox"]
    losses += ["Tweedie:variance_power=1.3", "RMSEWithUncertainty", "MultiQuantile:alpha=0.49,0.5"]
    for loss in losses:
        yield case(loss, regressor(frame, positive, loss_function=loss), scored)
    both = np.column_stack([real, positive])
    yield case("MultiRMSE", regressor(frame, both, loss_function="MultiRMSE"), scored)
    labels = {
        "Logloss": np.where(real > 1, "yes", "no"),
        "CrossEntropy": positive / (1 + positive),
        "Focal:focal_alpha=0.3;focal_gamma=2": real > 1,
        "MultiClass": np.array(["low", "mittelgroß", "high"])[grade],
        "MultiClassOneVsAll": grade * 5 - 1,
        "MultiLogloss": (both > 1).astype(int),
    }
    for loss, label in labels.items():
        yield case(loss, classifier(frame, label, loss_function=loss), scored)
    queries = pool_of(frame, grade, group_id=np.arange(len(frame)) // 20)
    yield case("YetiRank", cb.CatBoostRanker(**QUIET).fit(queries), scored)

    model = classifier(frame, real > 1)
    model.set_probability_threshold(0.47)
    yield case("a threshold", model, scored)
    model.set_scale_and_bias(-30, [15])
    yield case("a scale, and a bias that is no f32 probability", model, scored)
    parts = [regressor(frame, real, random_seed=seed) for seed in (1, 2)]
    yield case("a sum of models", cb.sum_models(parts, weights=[0.3, 0.7]), scored)


def tree_cases(frame: pd.DataFrame, real: Any, scored: pd.DataFrame) -> Iterator[Case]:
    grade = np.digitize(real, [0, 2])
    yield case("missing above all", regressor(frame, real, nan_mode="Max"), scored)
    yield case("Depthwise", classifier(frame, grade, grow_policy="Depthwise"), scored)
    yield case("Lossguide", regressor(frame, real, grow_policy="Lossguide", depth=8), scored)
    yield case("no splits", regressor(frame, real, depth=0), scored)


def category_cases(frame: pd.DataFrame, real: Any, scored: pd.DataFrame) -> Iterator[Case]:
    grade = np.digitize(real, [0, 2])
    model = classifier(frame, np.where(real > 1, "yes", "no"), iterations=200, depth=6)
    yield case("default statistics", model, scored)
    yield case("saved with its pool", model, scored, pool=pool_of(frame))
    yield case("statistics of classes", classifier(frame, grade, **COMBINED), scored)
    kinds = [
        "Borders:TargetBorderCount=3:Prior=3",
        "Buckets:TargetBorderCount=2",
        "BinarizedTargetMeanValue:TargetBorderCount=4",
        "Counter:Prior=1",
    ]
    model = regressor(frame, real, simple_ctr=kinds, combinations_ctr=kinds, **COMBINED)
    yield case("every kind of statistic", model, scored)
    model = regressor(frame, real, nan_mode="Max", grow_policy="Depthwise", **COMBINED)
    yield case("statistics in trees that are not symmetric", model, scored)
    model = regressor(frame, real, nan_mode="Max", **COMBINED)
    yield case("statistics with missing above all", model, scored)
    yield case("one-hot", regressor(frame, real, one_hot_max_size=20, iterations=20), scored)
    yield case("only categories", regressor(frame[CATEGORICAL], real), scored[CATEGORICAL])
    nameless = frame.set_axis(range(frame.shape[1]), axis=1)
    found = case("no names", regressor(nameless, real), scored.set_axis(nameless.columns, axis=1))
    yield found | {"columns": {f"f{at}": cells for at, cells in found["columns"].items()}}


def spelled(frame: pd.DataFrame, real: Any) -> Case:
    """Trained on what `astype(str)` once made of gaps, floats and booleans; scored on the cells."""
    cells = frame[["shop", "member", "size"]].assign(shop=frame["shop"].where(real < 2))
    texts = cells.map(str)
    model = regressor(texts, real, one_hot_max_size=0, iterations=20)
    return {
        "name": "categories that Python spelled",
        "files": [saved(model, format="json").decode()],
        "columns": columns_of(cells[:80]),
        "predictions": flat(model.predict(texts[:80])),
    }


def main() -> None:
    frame, real = make_rows(400, 1)
    scored, _ = make_rows(40, 2)
    scored.loc[:1, ["city", "side"]] = "never seen"
    scored.loc[1:3, "shop"] = 99
    numbers = (frame[NUMBERS], real, scored[NUMBERS])
    cases = [*loss_cases(*numbers), *tree_cases(*numbers), *category_cases(frame, real, scored)]
    twice = ["Borders:TargetBorderCount=1", "Borders:TargetBorderCount=5"]
    model = regressor(frame, real, simple_ctr=twice, iterations=30)
    emit(
        {
            "cases": [*cases, spelled(frame, real)],
            "sharedTables": saved(model, format="json").decode(),
            "cbm": base64.b64encode(saved(model)).decode(),
            "pickle": base64.b64encode(pickle.dumps(model)).decode(),
        }
    )


if __name__ == "__main__":
    main()
