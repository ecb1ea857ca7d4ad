"""Scores prepared columns with XGBoost and with ONNX Runtime, and tries the raw frame too."""

import base64
import json
import sys
from typing import Any

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import xgboost as xgb


def run(job: dict[str, Any]) -> dict[str, Any]:
    booster = xgb.Booster(
        params={"nthread": 1}, model_file=bytearray(base64.b64decode(job["file"]))
    )
    frame = pd.DataFrame(job["prepared"], dtype=np.float32)
    margins = frame.filter(regex=r"^base_margin(_\d+)?$")
    features = frame[booster.feature_names]
    data = xgb.DMatrix(features, base_margin=margins if margins.size else None, nthread=1)
    try:
        booster.inplace_predict(pd.DataFrame(job["rows"]).select_dtypes("number"))
        refusal = None
    except ValueError as error:
        refusal = str(error)

    by_onnx = []
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    for file in map(base64.b64decode, job["onnx"]):
        model = onnx.load_from_string(file)
        onnx.checker.check_model(model, full_check=True)
        metadata = {entry.key: entry.value for entry in model.metadata_props}
        names = [feature["name"] for feature in json.loads(metadata["features"])]
        session = onnxruntime.InferenceSession(file, options)
        by_onnx.append(session.run(["prediction"], {"input": frame[names].to_numpy()})[0])

    return {
        "xgboost": booster.predict(data).ravel().tolist(),
        "onnx": [values.ravel().tolist() for values in by_onnx],
        "refusal": refusal,
        "saved": base64.b64encode(booster.save_raw("json")).decode(),
        "cut": base64.b64encode(booster[:1].save_raw("ubj")).decode(),
    }


if __name__ == "__main__":
    json.dump([run(job) for job in json.load(sys.stdin)], sys.stdout)
