"""`perfmine model` on real strong scaling, predicting the largest count from those up to half of it:
model_timings.py TIMINGS.csv, a file with the columns input, series, cores and mean_time."""
import csv
import sys

import numpy as np

from harness import heading, row
from model_harness import Series, model

FEWEST_COUNTS = 4


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    all_series: dict[tuple[str, str], Series] = {}
    with open(sys.argv[1], newline="") as file:
        for run in csv.DictReader(file):
            all_series.setdefault((run["input"], run["series"]), {})[float(run["cores"])] = [float(run["mean_time"])]
    errors, covered = [], 0
    for series in all_series.values():
        last = max(series)
        known, truth = {count: times for count, times in series.items() if count <= last / 2}, series[last][0]
        if len(known) >= FEWEST_COUNTS:
            predicted = model([known], "cores", "--predict", last, "--show", "predictions")[0]
            errors.append(abs(float(predicted["time"]) / truth - 1))
            covered += float(predicted["low"]) <= truth <= float(predicted["high"])
    heading("Error at the largest count", "series", "median", "worst", "within the interval")
    row(len(errors), f"{np.median(errors):.1%}", f"{max(errors):.1%}", covered)


if __name__ == "__main__":
    main()
