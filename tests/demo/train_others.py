"""Saves a model from each of three libraries beside the named table, and prints its predictions."""

import json
import sys
from pathlib import Path

import catboost
import lightgbm
import pandas as pd
import xgboost

path = Path(sys.argv[1])
rows = pd.read_csv(path)
label = rows.pop("y")
models = {
    "xgboost.ubj": xgboost.XGBClassifier(n_estimators=8, max_depth=2, n_jobs=1),
    "lightgbm.txt": lightgbm.LGBMClassifier(n_estimators=8, num_leaves=4, n_jobs=1, verbose=-1),
    "catboost.json": catboost.CatBoostClassifier(
        iterations=8, depth=2, thread_count=1, verbose=False, allow_writing_files=False
    ),
}
for model in models.values():
    model.fit(rows, label)
models["xgboost.ubj"].save_model(path.with_name("xgboost.ubj"))
models["lightgbm.txt"].booster_.save_model(path.with_name("lightgbm.txt"))
models["catboost.json"].save_model(str(path.with_name("catboost.json")), format="json")
json.dump({name: it.predict_proba(rows)[:, 1].tolist() for name, it in models.items()}, sys.stdout)
