"""Trains small models of every kind with the installed XGBoost, 1.7 or later.

Prints, as JSON, each model's files and what XGBoost makes of some rows that it has not seen.
"""

import base64
import json
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import xgboost as xgb

VERSION = tuple(int(part) for part in xgb.__version__.split(".")[:2])
TRAINING_ROWS = 240
SCORED_ROWS = 12
ROUNDS = 3
NUMBERS = ["a", "größe", "重量"]
CITIES = [f"city {index:02}" for index in range(40)]
IMPORTANCE_TYPES = ["weight", "gain", "cover", "total_gain", "total_cover"]


@dataclass
class Case:
    name: str
    params: dict[str, Any]
    label: str = "real"
    columns: list[str] = field(default_factory=lambda: NUMBERS)
    since: tuple[int, int] = (1, 7)
    named: bool = True


def make_frame() -> pd.DataFrame:
    random = np.random.RandomState(0)
    count = TRAINING_ROWS + SCORED_ROWS
    values = random.normal(size=(count, len(NUMBERS))).round(2)
    city, size = random.randint(len(CITIES), size=count), random.randint(3, size=count)
    real = values[:, 0] + values[:, 1] * values[:, 2] + city % 3 - size / 2
    values[random.rand(*values.shape) < 0.15] = np.nan
    city[random.rand(count) < 0.1] = -1
    return pd.DataFrame(values, columns=NUMBERS).assign(
        city=pd.Categorical.from_codes(city, CITIES),
        size=pd.Categorical.from_codes(size, pd.Index([300, -5, 20], dtype="int32")),
        flag=real + random.normal(size=count) > 0,
        real=real,
        positive=np.exp(real / 2),
        binary=(real > 1).astype(int),
        low=(real < 0).astype(int),
        grade=np.digitize(real, [0, 1]),
    )


def objective_cases() -> Iterator[Case]:
    by_label = {
        "real": ["reg:squarederror", "reg:pseudohubererror", "reg:absoluteerror"],
        "positive": ["reg:squaredlogerror", "reg:gamma", "reg:tweedie", "count:poisson"],
        "binary": ["reg:logistic", "binary:logistic", "binary:logitraw", "binary:hinge"],
    }
    by_label["positive"] += ["survival:cox", "survival:aft"]
    by_label["binary"] += ["rank:pairwise", "rank:ndcg", "rank:map"]
    for label, names in by_label.items():
        for name in names:
            yield Case(name, {"objective": name, "min_child_weight": 0.1}, label)
    for name in ["multi:softprob", "multi:softmax"]:
        yield Case(name, {"objective": name, "num_class": 3}, "grade")
    quantiles = {"objective": "reg:quantileerror", "quantile_alpha": np.array([0.2, 0.8])}
    yield Case("reg:quantileerror", quantiles, since=(2, 0))
    for alphas in [[0.7], [0.2, 0.5, 0.8]]:
        expectiles = {"objective": "reg:expectileerror", "expectile_alpha": np.array(alphas)}
        yield Case(f"expectiles {alphas}", expectiles, since=(3, 4))


def structure_cases() -> Iterator[Case]:
    classes = {"objective": "multi:softprob", "num_class": 3}
    vectors = {"multi_strategy": "multi_output_tree"}
    linear = {"booster": "gblinear", "updater": "coord_descent"}
    mixed = [*NUMBERS, "city", "size", "flag"]
    yield Case("categories", {"max_depth": 4}, columns=mixed)
    yield Case("one-hot categories", {"max_cat_to_onehot": 64}, columns=mixed)
    yield Case("unnamed", {}, named=False)
    yield Case("dart", {"booster": "dart", "rate_drop": 0.5, "one_drop": 1})
    yield Case("forest", {**classes, "num_parallel_tree": 2, "subsample": 0.7}, "grade")
    yield Case("pruned", {"tree_method": "exact", "max_depth": 4, "gamma": 12})
    yield Case("stumps", {"gamma": 1e9})
    yield Case("lossguide", {"grow_policy": "lossguide", "max_depth": 0, "max_leaves": 14})
    yield Case("targets", {}, "real positive")
    yield Case("labels", {"objective": "binary:logistic"}, "binary low")
    yield Case("vector targets", vectors, "real positive", since=(2, 0))
    yield Case("vector classes", {**vectors, **classes}, "grade", since=(2, 0))
    yield Case("vector categories", vectors, "real positive", mixed, since=(3, 4))
    yield Case("vector dropout", {**vectors, **classes, "rate_drop": 0.5}, "grade", since=(3, 4))
    yield Case("vector forest", {**vectors, "num_parallel_tree": 2}, "real positive", since=(3, 4))
    yield Case("dropout", {"rate_drop": 0.5, "num_parallel_tree": 2}, since=(3, 4))
    clicks = {"objective": "rank:ndcg", "lambdarank_unbiased": True, "min_child_weight": 0.1}
    yield Case("rank:ndcg of clicks", clicks, "binary", since=(3, 4))
    yield Case("linear targets", linear, "real positive", since=(3, 4))
    yield Case("linear", linear)
    yield Case("linear classes", {**linear, **classes}, "grade")


def to_matrix(frame: pd.DataFrame, case: Case) -> xgb.DMatrix:
    features = frame[case.columns]
    return xgb.DMatrix(features if case.named else features.to_numpy(), enable_categorical=True)


def train(frame: pd.DataFrame, case: Case) -> xgb.Booster:
    data = to_matrix(frame, case)
    label = frame[case.label.split()].to_numpy().squeeze()
    data.set_label(label)
    if case.name == "survival:aft":
        data.set_info(label_lower_bound=label, label_upper_bound=label * 2)
    if case.name.startswith("rank:"):
        data.set_group([20] * (len(frame) // 20))
    params = {"tree_method": "hist", "max_depth": 2, "nthread": 1, "verbosity": 0, **case.params}
    return xgb.train(params, data, ROUNDS)


def expectations(booster: xgb.Booster, rows: xgb.DMatrix, case: Case) -> dict[str, Any]:
    """All that this kind of model can give."""
    requests: dict[str, dict[str, Any]] = {"value": {}, "margin": {"output_margin": True}}
    is_linear = case.params.get("booster") == "gblinear"
    has_vectors = "multi_strategy" in case.params
    if not is_linear:
        requests["leaf"] = {"pred_leaf": True}
        requests["firstRound"] = {"iteration_range": (0, 1)}
    if not has_vectors:
        requests["contributions"] = {"pred_contribs": True}
    if not has_vectors and not is_linear:
        requests["interactions"] = {"pred_interactions": True}
    expected: dict[str, Any] = {
        name: encode(booster.predict(rows, **options).astype("<f4").tobytes())
        for name, options in requests.items()
    }
    if not has_vectors and not is_linear:
        expected["importance"] = {it: booster.get_score("", it) for it in IMPORTANCE_TYPES}
    return expected


def encode(data: bytes | bytearray) -> str:
    return base64.b64encode(data).decode()


def main() -> None:
    warnings.simplefilter("ignore")
    frame = make_frame()
    training, scored = frame[:TRAINING_ROWS], frame[TRAINING_ROWS:]
    cases = []
    for case in [*objective_cases(), *structure_cases()]:
        if case.since <= VERSION:
            booster = train(training, case)
            cases.append(
                {
                    "name": case.name,
                    "ubj": encode(booster.save_raw("ubj")),
                    "json": booster.save_raw("json").decode(),
                    "expected": expectations(booster, to_matrix(scored, case), case),
                }
            )
    features = scored[[*NUMBERS, "city", "size", "flag"]]
    result = {
        "version": xgb.__version__,
        "rows": json.loads(features.to_json(orient="records")),
        "categories": {name: features[name].cat.categories.tolist() for name in ["city", "size"]},
        "cases": cases,
    }
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main()
