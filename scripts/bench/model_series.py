"""`perfmine model` on real scaling series, predicting the last two counts of each from the others:
model_series.py SERIES.csv, a file with the columns id, mode (strong or weak), cores and time."""
import csv
import itertools
import sys

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from harness import heading, row
from model_harness import model

Array = NDArray[np.float64]


def by_powers(counts: Array, times: Array, ahead: Array, powers: list[int]) -> Array:
    """A sum of powers of the count with no negative coefficient, by least relative squares."""
    terms = (counts[:, None] / counts[-1]) ** powers / times[:, None]
    return np.asarray((ahead[:, None] / counts[-1]) ** powers @ nnls(terms, np.ones(len(counts)))[0])


def by_slope(counts: Array, times: Array, ahead: Array) -> Array:
    return np.asarray(np.exp(np.polyval(np.polyfit(np.log(counts), np.log(times), 1), np.log(ahead))))


def by_simple_fits(counts: Array, times: Array, ahead: Array, weak: bool) -> Array:
    """The median of Amdahl's law on all counts and on the last three, the USL, and the slopes of the last two and
    three. In a weak study the work grows with the count, so the powers are one higher."""
    amdahl = [0, 1] if weak else [-1, 0]
    fits = [
        by_powers(counts, times, ahead, amdahl),
        by_powers(counts[-3:], times[-3:], ahead, amdahl),
        by_powers(counts, times, ahead, [*amdahl, amdahl[-1] + 1]),
        *(by_slope(counts[-last:], times[-last:], ahead) for last in (2, 3)),
    ]
    return np.asarray(np.median(fits, axis=0))


def score(runs: list[dict[str, str]]) -> Array:
    """For each hidden run: whether it is weak, both errors, whether the interval holds it, and its width."""
    counts, times = np.array([[float(run[key]) for run in runs] for key in ("cores", "time")])
    mode, truth = runs[0]["mode"], times[-2:]
    known = {float(count): [float(time)] for count, time in zip(counts[:-2], times[:-2])}
    rows = model([known], "cores", f"--{mode}", "--predict", "{},{}".format(*counts[-2:]), "--show", "predictions")
    time, low, high = np.array([[float(cells[key]) for cells in rows] for key in ("time", "low", "high")])
    simple = by_simple_fits(counts[:-2], times[:-2], counts[-2:], mode == "weak")
    errors = [abs(guess / truth - 1) for guess in (time, simple)]
    return np.column_stack([[mode == "weak"] * 2, *errors, (low <= truth) & (truth <= high), high / low])


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    with open(sys.argv[1], newline="") as file:
        all_series = itertools.groupby(csv.DictReader(file), lambda run: run["id"])
        scores = np.vstack([score(list(runs)) for _, runs in all_series])
    heading("Hidden runs", "scaling", "runs", "median error", "of simple fits", "within the interval", "high / low")
    for name, kept in ("strong", scores[scores[:, 0] == 0]), ("weak", scores[scores[:, 0] == 1]), ("all", scores):
        _, error, simple, _, width = np.median(kept, axis=0)
        row(name, len(kept), f"{error:.1%}", f"{simple:.1%}", f"{kept[:, 3].mean():.0%}", f"{width:.2f}")


if __name__ == "__main__":
    main()
