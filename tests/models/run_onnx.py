"""Checks ONNX files and runs them on rows, which it encodes from each file's metadata alone."""

import base64
import json
import sys
from typing import Any

import numpy as np
import onnx
import onnxruntime


def encode(value: Any, feature: dict[str, Any]) -> float:
    if value is None:
        return np.nan
    if "categories" not in feature:
        return float(value)
    names = feature["categories"]
    return float(names.index(str(value))) if str(value) in names else np.nan


def run(file: bytes, rows: list[dict[str, Any]], base_margin: str | None) -> dict[str, Any]:
    model = onnx.load_from_string(file)
    onnx.checker.check_model(model, full_check=True)
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    features = json.loads(metadata["features"])
    cells = [[encode(row[feature["name"]], feature) for feature in features] for row in rows]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file, options)
    inputs = {"input": np.array(cells, dtype=np.float32)}
    if base_margin:
        inputs["base_margin"] = np.array([[row[base_margin]] for row in rows], dtype=np.float32)
    prediction, margin = session.run(["prediction", "margin"], inputs)
    return {
        "prediction": prediction.ravel().tolist(),
        "margin": margin.ravel().tolist(),
        "opsets": {entry.domain: entry.version for entry in model.opset_import},
        "operators": [node.op_type for node in model.graph.node],
        "classes": json.loads(metadata["classes"]),
    }


def main() -> None:
    jobs = json.load(sys.stdin)
    results = [run(base64.b64decode(it["file"]), it["rows"], it.get("baseMargin")) for it in jobs]
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
