"""Writes small Parquet and Arrow files, as pandas and pyarrow do, into the given folder."""

import sys
from datetime import date, time
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

folder = Path(sys.argv[1])


def write(name, table):
    pq.write_table(table, folder / f"{name}.parquet")
    with pa.ipc.new_file(folder / f"{name}.arrow", table.schema) as writer:
        writer.write_table(table)


frame = pd.DataFrame(
    {
        "zone": pd.Categorical([30, 10, None]),
        "grade": pd.Categorical(["", "a", None]),
        "city": ["Bern", "Graz", "Linz"],
        "wait": pd.to_timedelta([1.5, None, 90], unit="s"),
    },
    index=[7, 3, 5],
)
write("pandas", pa.Table.from_pandas(frame))

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
clock = [time(1, 2, 3), None, time(0, 0, 0)]
times = {
    **{
        f"duration_{unit}": pa.array([90 * ticks, None, -2 * ticks], pa.duration(unit))
        for unit, ticks in PER_SECOND.items()
    },
    **{f"time_{unit}": pa.array(clock, pa.time32(unit)) for unit in ["s", "ms"]},
    **{f"time_{unit}": pa.array(clock, pa.time64(unit)) for unit in ["us", "ns"]},
    "instant": pa.array([1_999_999, None, -1], pa.timestamp("ns")),
}
write("times", pa.table(times))

dictionaries = {
    "day": pa.array([date(2024, 3, 1), None, date(1969, 12, 31)]),
    "money": pa.array([Decimal("-12.25"), None, Decimal("0.10")], pa.decimal128(20, 2)),
    "wait": pa.array([2, None, 2], pa.duration("s")),
    "zone": pa.array([30, None, 10]),
}
encoded = {name: cells.dictionary_encode() for name, cells in dictionaries.items()}
write("dictionaries", pa.table(encoded))

nested = {
    "list": [[1, 2], [], None],
    "struct": [{"a": 1}, {"a": 2}, None],
    "map": pa.array([[("a", 1)], [], None], pa.map_(pa.string(), pa.int32())),
    "binary": [b"ab", b"\xff", None],
    "fixed": pa.array([b"ab", b"cd", None], pa.binary(2)),
    "x": [1, 2, 3],
    "y": [1, 2, 3],
}
write("nested", pa.table(nested))

bare = pa.table({"words": ["Zürich".encode(), None], "noise": [b"\xff", b"\xfe"]})
pq.write_table(bare, folder / "bare.parquet", store_schema=False)

nulls = pa.table({"number": pa.nulls(2, pa.float64()), "text": pa.nulls(2, pa.string())})
for codec in ["snappy", "gzip", "brotli", "lz4", "zstd"]:
    pq.write_table(nulls, folder / f"nulls-{codec}.parquet", compression=codec)

gaps = pa.table({"y": [1.5, None, 2.5]})
pq.write_table(gaps, folder / "second-version.parquet", data_page_version="2.0")

random = np.random.default_rng(1)
wide = {f"x{column}": random.random(8_000) for column in range(40)}
wide["y"] = wide["x0"].round()
pq.write_table(pa.table(wide), folder / "wide.parquet", row_group_size=4_000, use_dictionary=False)
