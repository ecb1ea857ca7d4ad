"""Trains LightGBM in many ways, and prints each model's files with what it predicts."""

import json
from collections.abc import Iterator
from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd
from import_cases import Case, at_edges, columns_of, emit, flat, make_rows

QUIET = {"verbose": -1, "num_threads": 1, "num_leaves": 12, "min_data_in_leaf": 5}
QUIET |= {"min_data_per_group": 5, "cat_smooth": 1}


def typed(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.astype(dict.fromkeys(["city", "size", "shop", "member", "side"], "category"))


def thresholds_of(node: dict[str, Any]) -> Iterator[tuple[int, float]]:
    if "split_feature" in node:
        if node["decision_type"] == "<=":
            yield node["split_feature"], node["threshold"]
        yield from thresholds_of(node["left_child"])
        yield from thresholds_of(node["right_child"])


def fit(frame: Any, label: Any, params: dict[str, Any], rounds: int = 6, **data: Any) -> Any:
    return lgb.train(QUIET | params, lgb.Dataset(frame, label, **data), rounds)


def case(name: str, booster: Any, frame: pd.DataFrame) -> Case:
    dump = booster.dump_model()
    splits = [it for tree in dump["tree_info"] for it in thresholds_of(tree["tree_structure"])]
    thresholds = {
        column: [threshold for feature, threshold in splits if feature == index]
        for index, column in enumerate(frame.columns)
        if frame[column].dtype == np.float64
    }
    rows = at_edges(frame, thresholds)
    # What turns a raw score into the margin that the link takes.
    scale = booster.params.get("sigmoid", 1)
    scale /= booster.current_iteration() if dump["average_output"] else 1
    return {
        "name": name,
        "files": [booster.model_to_string(), json.dumps(dump)],
        "columns": columns_of(rows),
        "margins": flat(scale * booster.predict(rows, raw_score=True)),
        "predictions": flat(booster.predict(rows)),
        "shap": flat(scale * booster.predict(rows, pred_contrib=True)),
    }


def objective_cases(frame: pd.DataFrame, real: Any, scored: pd.DataFrame) -> Iterator[Case]:
    positive, grade = np.exp(real / 4), np.digitize(real, [0, 2])
    labels = {
        "regression regression_l1 huber fair quantile mape": real,
        "poisson gamma tweedie": positive,
        "binary": real > 1,
        "cross_entropy cross_entropy_lambda": positive / (1 + positive),
    }
    for names, label in labels.items():
        for name in names.split():
            yield case(name, fit(frame, label, {"objective": name}), scored)
    for name in ["lambdarank", "rank_xendcg"]:
        yield case(name, fit(frame, grade, {"objective": name}, group=[20] * 30), scored)

    def squared_error(margins: Any, _: Any) -> tuple[Any, Any]:
        return margins - real, np.ones_like(real)

    three = {"num_class": 3}
    forest = {"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.6}
    others: dict[str, tuple[Any, dict[str, Any]]] = {
        "multiclass": (grade, three | {"objective": "multiclass"}),
        "multiclassova": (grade, three | {"objective": "multiclassova", "sigmoid": 0.7}),
        "a steeper sigmoid": (real > 1, {"objective": "binary", "sigmoid": 2.5}),
        "square roots": (real, {"objective": "regression", "reg_sqrt": True}),
        "a custom objective": (real, {"objective": squared_error}),
        "a forest": (real > 1, forest | {"objective": "binary"}),
        "a forest of classes": (grade, forest | three | {"objective": "multiclass"}),
        "dart": (real, {"boosting": "dart", "drop_rate": 0.5, "skip_drop": 0}),
        "zero as missing": (real, {"zero_as_missing": True, "num_leaves": 40}),
        "no missing values": (real, {"use_missing": False}),
        "no splits": (real, {"min_data_in_leaf": 1000}),
    }
    for name, (label, params) in others.items():
        yield case(name, fit(frame, label, params), scored)
    yield case("many rounds of large labels", fit(frame, 1e5 + 1e4 * real, {}, 300), scored)


def column_cases(frame: pd.DataFrame, real: Any, scored: pd.DataFrame) -> Iterator[Case]:
    def mixed(rows: pd.DataFrame) -> pd.DataFrame:
        """Its pandas categories are not its categorical features."""
        size = pd.Categorical(rows["size"], ["low", "mid", "high"], ordered=True)
        shop = rows["shop"].astype(int)
        return rows.assign(size=size, shop=shop, constant=pd.Categorical(["same"] * len(rows)))

    declared = ["city", "shop", "member", "side"]
    booster = fit(mixed(frame), real, {"num_leaves": 40}, categorical_feature=declared)
    yield case("ordered and declared categories", booster, mixed(scored))

    def crowded(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(plain=1.7e12 + (rows["plain"] * 50).round(), tenths=rows["tenths"] + 3e7)

    yield case("numbers that f32 merges", fit(crowded(frame), real, {}), crowded(scored))

    def bare(rows: pd.DataFrame) -> pd.DataFrame:
        numbers = rows[["plain", "with gaps", "tenths"]].assign(city=rows["city"].cat.codes)
        return numbers.set_axis(["f0", "f1", "f2", "f3"], axis=1)

    booster = fit(bare(frame).to_numpy(), real, {}, categorical_feature=[3])
    yield case("a bare array", booster, bare(scored))


def main() -> None:
    frame, real = make_rows(600, 1)
    scored, _ = make_rows(40, 2)
    scored.loc[:3, "city"] = ["never seen", None, "never seen", None]
    scored.loc[2:5, "shop"] = 99
    frame, scored = typed(frame), typed(scored)
    linear = fit(frame, real, {"linear_tree": True})
    # The second list fits both flags equally well.
    flags = frame[["city", "side"]].assign(side=frame["side"].cat.as_ordered(), flag=real > 2)
    emit(
        {
            "cases": [*objective_cases(frame, real, scored), *column_cases(frame, real, scored)],
            "linear": [linear.model_to_string(), json.dumps(linear.dump_model())],
            "ambiguous": fit(flags, real, {}).model_to_string(),
        }
    )


if __name__ == "__main__":
    main()
