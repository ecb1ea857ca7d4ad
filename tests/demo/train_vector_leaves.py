"""Saves an XGBoost classifier with vector leaves beside the named table."""

import sys
from pathlib import Path

import pandas as pd
import xgboost

path = Path(sys.argv[1])
rows = pd.read_csv(path)
label = rows.pop("y")
model = xgboost.XGBClassifier(
    n_estimators=4, max_depth=4, n_jobs=1, multi_strategy="multi_output_tree"
)
model.fit(rows, label).save_model(path.with_name("vectors.ubj"))
