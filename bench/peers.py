"""Times a native library on one job, read as JSON from stdin. See workloads.mjs.

Imports, reading the arrays and starting the thread pool are not timed.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import hessboost
import lightgbm as lgb
import numpy as np
import pandas as pd
import scipy.sparse
import xgboost as xgb
from sklearn.metrics import log_loss

Job = dict[str, Any]
Result = dict[str, float]

# As in page/tasks.mjs.
FOLDS = 5
ROW_CALLS = 5_000
EXPLAINED_ROWS = 2_000


def load(job: Job) -> tuple[Any, Any, Any, Any]:
    """The training rows and labels, then the held-out ones."""
    folder, data = Path(job["folder"]), job["data"]
    rows, columns = data["rows"], data["columns"]
    if data["kind"] == "flights":
        parts = [pd.read_csv(folder / "train.csv", nrows=rows), pd.read_csv(folder / "test.csv")]
        table = pd.concat(parts, ignore_index=True)
        label = table.pop("late").to_numpy(np.float32)
        text = ["carrier", "origin", "dest"]
        table = table.astype({name: "category" if name in text else "float32" for name in table})
    else:
        label = np.fromfile(folder / "label.f32", np.float32)
        table = np.fromfile(folder / "values.f32", np.float32)
        if data["kind"] == "sparse":
            index = [
                np.fromfile(folder / f"{name}.i32", np.int32) for name in ("indices", "indptr")
            ]
            table = scipy.sparse.csr_matrix((table, *index), shape=(len(label), columns))
        else:
            table = table.reshape(-1, columns)
    return table[:rows], label[:rows], table[rows:], label[rows:]


def quantize(job: Job, table: Any, label: Any) -> xgb.QuantileDMatrix:
    max_bin, threads = job["params"]["max_bin"], job["threads"]
    return xgb.QuantileDMatrix(
        table, label, max_bin=max_bin, nthread=threads, enable_categorical=True
    )


def xgboost_params(job: Job) -> dict[str, Any]:
    """hessboost takes the same."""
    return {**job["params"], "tree_method": "hist", "nthread": job["threads"]}


def lightgbm_params(job: Job) -> dict[str, Any]:
    """With XGBoost's defaults, so that all grow trees of the same size."""
    given = job["params"]
    return {
        "objective": "multiclass" if "num_class" in given else "binary",
        "num_class": given.get("num_class", 1),
        "learning_rate": given["eta"],
        "max_depth": given["max_depth"],
        "num_leaves": 2 ** given["max_depth"],
        # Its own default, which leaves room in a byte for the missing bin.
        "max_bin": given["max_bin"] - 1,
        "lambda_l2": 1,
        "min_sum_hessian_in_leaf": 1,
        "min_data_in_leaf": 1,
        "bagging_fraction": given.get("subsample", 1),
        "bagging_freq": int("subsample" in given),
        "feature_fraction": given.get("colsample_bytree", 1),
        "num_threads": job["threads"],
        "verbosity": -1,
    }


def fit_xgboost(job: Job, table: Any, label: Any) -> xgb.Booster:
    return xgb.train(xgboost_params(job), quantize(job, table, label), job["rounds"])


def fit_lightgbm(job: Job, table: Any, label: Any) -> lgb.Booster:
    params = {**lightgbm_params(job), "metric": "none"}
    return lgb.train(params, lgb.Dataset(table, label), job["rounds"], keep_training_booster=True)


def fit_hessboost(job: Job, table: Any, label: Any) -> hessboost.Booster:
    return hessboost.train(xgboost_params(job), hessboost.DMatrix(table, label), job["rounds"])


def folds_xgboost(job: Job, table: Any, label: Any) -> Any:
    data = xgb.DMatrix(table, label, nthread=job["threads"])
    history = xgb.cv(xgboost_params(job), data, job["rounds"], nfold=FOLDS, as_pandas=False)
    return history["test-logloss-mean"]


def folds_lightgbm(job: Job, table: Any, label: Any) -> Any:
    history = lgb.cv(lightgbm_params(job), lgb.Dataset(table, label), job["rounds"], nfold=FOLDS)
    return history["valid binary_logloss-mean"]


def folds_hessboost(job: Job, table: Any, label: Any) -> Any:
    data = hessboost.DMatrix(table, label)
    return hessboost.cv(xgboost_params(job), data, job["rounds"], nfold=FOLDS)["test-logloss-mean"]


Work = Callable[[Job, Any, Any], Any]
FIT: dict[str, Work] = {
    "XGBoost": fit_xgboost,
    "LightGBM": fit_lightgbm,
    "hessboost": fit_hessboost,
}
FOLD: dict[str, Work] = {
    "XGBoost": folds_xgboost,
    "LightGBM": folds_lightgbm,
    "hessboost": folds_hessboost,
}


def timed(job: Job, work: Callable[[], Any]) -> tuple[float, Any]:
    if job.get("warm"):
        work()
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def timed_training(job: Job, work: Work, table: Any, label: Any) -> tuple[float, Any]:
    """A few rounds first, which start the threads."""
    work({**job, "rounds": 2}, table[:500], label[:500])
    return timed(job, lambda: work(job, table, label))


def train(job: Job) -> Result:
    table, label, held_out, truth = load(job)
    seconds, model = timed_training(job, FIT[job["name"]], table, label)
    predict = model.inplace_predict if job["name"] == "XGBoost" else model.predict
    return {"seconds": seconds, "loss": float(log_loss(truth, predict(held_out)))}


def cross_validate(job: Job) -> Result:
    table, label, _, _ = load(job)
    seconds, losses = timed_training(job, FOLD[job["name"]], table, label)
    return {"seconds": seconds, "loss": float(losses[-1])}


def save_model(job: Job) -> Result:
    """The model that both sides use in the prediction tasks."""
    table, label, _, _ = load(job)
    fit_xgboost(job, table, label).save_model(Path(job["folder"]) / "model.ubj")
    return {}


def score(job: Job, work: Callable[[xgb.Booster, Any], Any], calls: int = 1) -> Result:
    table = load(job)[0]
    model = xgb.Booster(model_file=Path(job["folder"]) / "model.ubj")
    model.set_param({"nthread": job["threads"]})
    seconds, output = timed(job, lambda: work(model, table))
    return {"seconds": seconds / calls, "meanOutput": float(np.abs(output).mean(dtype=np.float64))}


def predict_rows(model: xgb.Booster, table: Any) -> Any:
    return [model.inplace_predict(table[call % len(table), None]) for call in range(ROW_CALLS)]


def explain(model: xgb.Booster, table: Any) -> Any:
    return model.predict(xgb.DMatrix(table[:EXPLAINED_ROWS], nthread=1), pred_contribs=True)


def read_csv(job: Job) -> Result:
    def work() -> xgb.QuantileDMatrix:
        table = pd.read_csv(Path(job["folder"]) / "rows.csv")
        label = table.pop("label")
        return quantize(job, table, label)

    seconds, matrix = timed(job, work)
    return {"seconds": seconds, "rows": matrix.num_row()}


TASKS: dict[str, Callable[[Job], Result]] = {
    "train": train,
    "crossValidate": cross_validate,
    "saveModel": save_model,
    "predict": lambda job: score(job, xgb.Booster.inplace_predict),
    "predictRow": lambda job: score(job, predict_rows, ROW_CALLS),
    "explain": lambda job: score(job, explain),
    "readCsv": read_csv,
}

if __name__ == "__main__":
    request = json.load(sys.stdin)
    print(json.dumps(TASKS[request["task"]](request)))
