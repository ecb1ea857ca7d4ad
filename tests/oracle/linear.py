"""Trains each linear model in XGBoost, on one thread, and prints its margins and its file."""

import base64
import json
import sys
import warnings
from typing import Any

import xgboost as xgb
from agreement import Table, floats, margins, matrix


def train(case: dict[str, Any], table: Table) -> dict[str, Any]:
    data, params = matrix(table, case), case["params"] | {"nthread": 1}
    half = xgb.train(params, data, case["rounds"] // 2)
    file = base64.b64encode(half.save_raw("ubj")).decode()
    whole = xgb.train(params, data, case["rounds"])
    return {"half": file, "margins": margins(whole, data).ravel().tolist()}


def main() -> None:
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    table = {name: floats(values) for name, values in request["table"].items()}
    json.dump([train(case, table) for case in request["cases"]], sys.stdout)


if __name__ == "__main__":
    main()
