"""Scores converted models with XGBoost and with ONNX Runtime, on the columns that the trees see."""

import base64
import json
import sys
from typing import Any

import numpy as np
import onnx
import onnxruntime
import xgboost as xgb


def run(job: dict[str, Any]) -> dict[str, Any]:
    booster = xgb.Booster({"nthread": 1}, model_file=bytearray(base64.b64decode(job["file"])))
    columns = [np.frombuffer(base64.b64decode(it), np.float32) for it in job["prepared"]]
    rows = np.column_stack(columns)
    file = base64.b64decode(job["onnx"])
    onnx.checker.check_model(file, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    by_onnx = onnxruntime.InferenceSession(file, options).run(["prediction"], {"input": rows})[0]
    return {
        "xgboost": booster.inplace_predict(rows).ravel().tolist(),
        "onnx": by_onnx.ravel().tolist(),
        "saved": base64.b64encode(booster.save_raw("json")).decode(),
    }


if __name__ == "__main__":
    json.dump([run(job) for job in json.load(sys.stdin)], sys.stdout)
