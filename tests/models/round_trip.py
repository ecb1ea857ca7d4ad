"""Takes models that wasmboost saved through XGBoost: predicts, trains further and saves again."""

import base64
import json
import sys
from typing import Any

import numpy as np
import pandas as pd
import xgboost as xgb


def to_frame(rows: list[dict[str, Any]], booster: xgb.Booster) -> pd.DataFrame:
    """pandas numbers the categories in sorted order, which is not the model's."""
    names, types = booster.feature_names or [], booster.feature_types or []
    dtypes = {"c": "category", "i": "bool", "float": "float32"}
    frame = pd.DataFrame(rows)[list(names)]
    return frame.astype({name: dtypes[kind] for name, kind in zip(names, types, strict=True)})


def to_training_matrix(job: dict[str, Any], rows: Any, booster: xgb.Booster) -> xgb.DMatrix:
    options, table = job["options"], pd.DataFrame(rows)
    data = xgb.DMatrix(to_frame(rows, booster), enable_categorical=True)
    if "labelLower" in options:
        lower, upper = table[options["labelLower"]], table[options["labelUpper"]]
        data.set_info(label_lower_bound=lower, label_upper_bound=upper)
    elif "labelColumns" in options:
        data.set_label(table[options["labelColumns"]])
    else:
        classes = json.loads(booster.attr("wasmboost") or "")["classes"]
        label = table[options["label"]]
        data.set_label(label.map(classes.index) if classes else label)
    if "group" in options:
        data.set_info(qid=table[options["group"]])
    return data


def flat(values: Any) -> list[float]:
    return [float(value) for value in np.ravel(values)]


def round_trip(job: dict[str, Any], training: Any, scored: Any) -> dict[str, Any]:
    booster = xgb.Booster(model_file=bytearray(base64.b64decode(job["file"])))
    frame = to_frame(scored, booster)
    matrix = xgb.DMatrix(frame, enable_categorical=True)
    result: dict[str, Any] = {
        "value": flat(booster.predict(matrix)),
        "contributions": flat(booster.predict(matrix, pred_contribs=True)),
    }
    if job["options"]["params"].get("booster") != "gblinear":
        result["inPlace"] = flat(booster.inplace_predict(frame))
        result["leaf"] = flat(booster.predict(matrix, pred_leaf=True))
    data = to_training_matrix(job, training, booster)
    params = {"nthread": 1, **job["options"]["params"]}
    further = xgb.train(params, data, 2, xgb_model=booster)
    result["furtherValue"] = flat(further.predict(matrix))
    result["furtherFile"] = base64.b64encode(further.save_raw(job["format"])).decode()
    return result


def main() -> None:
    # On tables this small, more threads only spin.
    xgb.set_config(nthread=1)
    request = json.load(sys.stdin)
    results = [round_trip(job, request["training"], request["scored"]) for job in request["jobs"]]
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
