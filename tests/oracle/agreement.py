"""Trains each case in XGBoost, and measures how far wasmboost's model is from the result.

When a split flips, the two gains are reported, the rows outside that node are still compared, and
XGBoost goes on from wasmboost's model, so that every later round is checked as well.
"""

import base64
import json
import sys
import warnings
from typing import Any

import numpy as np
import numpy.typing as npt
import xgboost as xgb
from ties import Routed, describe, flips, forest_in, forest_of, regained

Floats = npt.NDArray[np.float32]
Table = dict[str, Floats]

CATEGORIES = {"colour", "region", "product", "shop"}


def log_cosh(margins: Floats, data: xgb.DMatrix) -> tuple[Floats, Floats]:
    slope = np.tanh(margins.astype(float) - data.get_label()).astype(np.float32)
    return slope, (1.1 - slope.astype(float) ** 2).astype(np.float32)


def matrix(table: Table, case: dict[str, Any]) -> xgb.DMatrix:
    def column(option: str) -> Floats | None:
        return table[case[option]] if option in case else None

    def stacked(names: list[str]) -> Floats:
        return np.column_stack([table[name] for name in names])

    weight, query = column("weight"), column("group")
    if weight is not None and query is not None:
        weight = weight[np.unique(query, return_index=True)[1]]
    return xgb.DMatrix(
        stacked(case["features"]),
        label=stacked(case["labelColumns"]) if "labelColumns" in case else column("label"),
        weight=weight,
        qid=query,
        base_margin=column("baseMargin"),
        label_lower_bound=column("labelLower"),
        label_upper_bound=column("labelUpper"),
        missing=case.get("missing", np.nan),
        feature_names=case["features"],
        feature_types=["c" if name in CATEGORIES else "float" for name in case["features"]],
        nthread=1,
    )


def floats(encoded: str) -> Floats:
    return np.frombuffer(base64.b64decode(encoded), dtype=np.float32)


def load(encoded: str) -> xgb.Booster:
    """Drops the category names, without which XGBoost goes on training from a matrix of codes."""
    saved = xgb.Booster(model_file=bytearray(base64.b64decode(encoded)))
    document = json.loads(saved.save_raw("json"))
    forest_in(document).pop("cats")
    return xgb.Booster({"nthread": 1}, model_file=bytearray(json.dumps(document).encode()))


def margins(booster: xgb.Booster, data: xgb.DMatrix, rounds: int = 0) -> Floats:
    values = booster.predict(data, output_margin=True, iteration_range=(0, rounds))
    return np.asarray(values).reshape(data.num_row(), -1)


def distance(ours: Floats, theirs: Floats, rows: Any = slice(None)) -> float:
    """The largest difference, as a share of the spread of XGBoost's margins."""
    return float(np.abs(ours - theirs)[rows].max(initial=0) / np.ptp(theirs))


class Comparison:
    def __init__(self, case: dict[str, Any], data: xgb.DMatrix, tolerance: float) -> None:
        self.case, self.data, self.tolerance = case, data, tolerance
        self.params = case["params"] | {"nthread": 1}
        self.ours = load(case["model"])
        self.ties: list[dict[str, Any]] = []
        self.distances: list[float] = []

    def train(self, rounds: int, start: xgb.Booster | None) -> xgb.Booster:
        objective = log_cosh if "custom" in self.case else None
        return xgb.train(self.params, self.data, rounds, obj=objective, xgb_model=start)

    def run(self) -> xgb.Booster:
        """Returns XGBoost's model, which after a flip shares its first rounds with ours."""
        start = load(self.case["start"]) if "start" in self.case else None
        theirs = self.train(self.case["rounds"], start)
        reported = floats(self.case["margins"]).reshape(self.data.num_row(), -1)
        while distance(reported, margins(theirs, self.data)) > self.tolerance:
            done = self.explain_first_flips(theirs)
            if done is None:
                break
            theirs = self.train(self.ours.num_boosted_rounds() - done, self.ours[:done])
        self.distances.append(distance(reported, margins(theirs, self.data)))
        return theirs

    def explain_first_flips(self, theirs: xgb.Booster) -> int | None:
        """Records the flips of the first round that has any, and returns the rounds so far."""
        routes = Routed(self.ours, self.data), Routed(theirs, self.data)
        ends = forest_of(self.ours)["iteration_indptr"]
        for done in range(1, len(ends)):
            trees = range(ends[done - 1], ends[done])
            if found := [flip for tree in trees for flip in flips(*routes, tree, (0, 0))]:
                pair = self.ours[:done], theirs[:done]
                forests = [regained(model, self.params, self.data) for model in pair]
                self.ties += [describe(flip, forests, self.params) for flip in found]
                elsewhere = ~np.any([flip.rows for flip in found], axis=0)
                own, other = (margins(model, self.data) for model in pair)
                self.distances.append(distance(own, other, elsewhere))
                return done
        return None


def scores(model: xgb.Booster, params: dict[str, Any], data: xgb.DMatrix) -> dict[str, float]:
    """XGBoost's metrics for wasmboost's model."""
    model = xgb.Booster(params | {"process_type": "default"}, [data], model_file=model)
    fields = model.eval_set([(data, "")], output_margin=False).split("\t")[1:]
    return {name[1:]: float(value) for name, value in (field.split(":") for field in fields)}


def total(model: xgb.Booster, kind: str) -> float:
    return float(np.sum([*model.get_score(importance_type=kind).values()]))


def check(case: dict[str, Any], tables: list[Table], tolerance: float) -> dict[str, Any]:
    data, fresh = (matrix(table, case) for table in tables)
    comparison = Comparison(case, data, tolerance)
    theirs = comparison.run()
    ours = comparison.ours
    if case.get("comparesFreshRows"):
        comparison.distances.append(distance(margins(ours, fresh), margins(theirs, fresh)))
    return {
        "distance": max(comparison.distances),
        "ties": comparison.ties,
        "rounds": theirs.num_boosted_rounds(),
        "metrics": scores(ours, comparison.params, fresh),
        "totals": {kind: total(theirs, kind) for kind in ("total_gain", "total_cover")},
    }


def main() -> None:
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    tables = [
        {name: floats(values) for name, values in table.items()} for table in request["tables"]
    ]
    results = []
    for case in request["cases"]:
        try:
            results.append(check(case, tables, request["tolerance"]))
        except (xgb.core.XGBoostError, ValueError) as error:
            results.append({"error": str(error)})
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
