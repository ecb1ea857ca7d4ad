"""Usage: cases.py list FILE | cases.py write FOLDER TABLE SEED THREADS"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import pandas as pd
from catboost_peer import run_catboost
from suite import TABLES, write_split


def write_case(folder: Path, name: str, seed: int, threads: int) -> None:
    table = next(table for table in TABLES if table.name == name)
    train, test = folder / "train.csv", folder / "test.csv"
    write_split(table, seed, train, test)
    pd.read_csv(test).to_json(folder / "test.json", orient="records", double_precision=15)
    (folder / "peer.json").write_text(json.dumps(run_catboost(table, train, test, threads)))


match sys.argv[1:]:
    case ["list", file]:
        Path(file).write_text(json.dumps([asdict(table) for table in TABLES]))
    case ["write", folder, name, seed, threads]:
        write_case(Path(folder), name, int(seed), int(threads))
    case _:
        sys.exit(__doc__)
