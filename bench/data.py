"""Writes a workload's rows as raw little-endian arrays, which we and the peers both read.

Usage: data.py KIND ROWS COLUMNS CLASSES FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float32]

MOST_HELD_OUT = 100_000
SPARSE_SHARE = 0.005


def draw_labels(score: Floats, random: np.random.Generator) -> Floats:
    margin = 2.5 * (score - score.mean()) / score.std()
    return np.asarray(random.random(len(score)) < 1 / (1 + np.exp(-margin)), dtype=np.float32)


def draw_score(values: Floats, random: np.random.Generator) -> Floats:
    """Every column counts: by itself, through a wave, and times its neighbour."""
    linear, wave, product = random.standard_normal((3, values.shape[1]), dtype=np.float32)
    score: Floats = values @ linear + np.sin(2 * values) @ wave
    score += 0.5 * (values * np.roll(values, 1, axis=1)) @ product
    return score


def dense(rows: int, columns: int, random: np.random.Generator) -> tuple[Floats, Floats]:
    values = random.standard_normal((rows, columns), dtype=np.float32)
    return values, draw_labels(draw_score(values, random), random)


def mixed(
    rows: int, columns: int, classes: int, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """A third of the columns have 2 to 20 values, a third are skewed, and a quarter have gaps."""
    values = random.standard_normal((rows, columns), dtype=np.float32)
    if classes > 2:
        scores = np.column_stack([draw_score(values, random) for _ in range(classes)])
        margins = 2.5 * (scores - scores.mean(axis=0)) / scores.std(axis=0)
        label = (margins + random.gumbel(size=margins.shape)).argmax(axis=1).astype(np.float32)
    else:
        label = draw_labels(draw_score(values, random), random)
    for column in range(0, columns, 3):
        edges = np.sort(random.standard_normal(random.integers(1, 20)))
        values[:, column] = np.searchsorted(edges, values[:, column])
    values[:, 1::3] = np.exp(2 * values[:, 1::3])
    for column in range(0, columns, 4):
        values[random.random(rows) < random.uniform(0.05, 0.4), column] = np.nan
    return values, label


def sparse(
    rows: int, columns: int, random: np.random.Generator
) -> dict[str, npt.NDArray[np.generic]]:
    """Cells are present independently; a few columns matter much more than the rest."""
    gaps = random.geometric(SPARSE_SHARE, int(rows * columns * SPARSE_SHARE * 1.1) + 1000)
    cells = np.cumsum(gaps) - 1
    row_of, indices = np.divmod(cells[cells < rows * columns], columns)
    values = random.standard_normal(len(indices), dtype=np.float32)
    presence, slope = random.standard_t(3, (2, columns))
    effects = presence[indices] + slope[indices] * np.tanh(values)
    score = np.bincount(row_of, effects, rows).astype(np.float32)
    return {
        "values.f32": values,
        "indices.i32": indices.astype(np.int32),
        "indptr.i32": np.searchsorted(row_of, np.arange(rows + 1)).astype(np.int32),
        "label.f32": draw_labels(score, random),
    }


def main(kind: str, rows: int, columns: int, classes: int, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    # The held-out rows follow the training rows in the same arrays.
    total = rows + min(max(rows, 10_000), MOST_HELD_OUT)
    if kind == "sparse":
        for name, array in sparse(total, columns, random).items():
            array.tofile(folder / name)
    elif kind in ("dense", "mixed"):
        values, label = (
            dense(total, columns, random)
            if kind == "dense"
            else mixed(total, columns, classes, random)
        )
        values.tofile(folder / "values.f32")
        label.tofile(folder / "label.f32")
    else:
        header = ",".join([*(f"f{column}" for column in range(columns)), "label"])
        table = np.column_stack(dense(rows, columns, random))
        np.savetxt(folder / "rows.csv", table, "%.6g", ",", header=header, comments="")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]), Path(sys.argv[5]))
