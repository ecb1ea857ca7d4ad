"""Writes workbooks into the folder that is named. The rows of shop.xlsx come on stdin."""

import datetime as dt
import json
import sys
from pathlib import Path

from openpyxl import Workbook
from openpyxl.chart import BarChart, Reference

folder = Path(sys.argv[1])
rows = json.load(sys.stdin)

book = Workbook()
cover = book.worksheets[0]
cover.title = "Cover"
for row in [["Shop report"], ["Author", "Ada"], ["Year", 2024]]:
    cover.append(row)

old = book.create_sheet("Old")
old.sheet_state = "hidden"
for row in [["a", "b", "c"], [1, 2, 3], [4, 5, 6]]:
    old.append(row)

orders = book.create_sheet("Orders")
orders.append(["Orders of 2024"])
orders.merge_cells("A1:E1")
orders.append([])
orders.append(list(rows[0]))
for index, row in enumerate(rows):
    if index == 50:
        orders.append([])
    orders.append(list({**row, "day": dt.date.fromisoformat(row["day"])}.values()))
orders.cell(5000, 40).number_format = "0.00"

chart = BarChart()
chart.add_data(Reference(orders, min_col=1, min_row=4, max_row=9))
book.create_chartsheet("Chart", 0).add_chart(chart)
book.save(folder / "shop.xlsx")

for name, is_iso in [("serial", False), ("iso", True)]:
    book = Workbook(iso_dates=is_iso)
    sheet = book.worksheets[0]
    sheet.append(["day", "moment", "clock", "lap"])
    lap = dt.timedelta(hours=27, minutes=15, seconds=3.5)
    sheet.append([dt.date(2024, 3, 31), dt.datetime(2024, 3, 31, 2, 30), dt.time(19, 5), lap])
    book.save(folder / f"{name}.xlsx")
