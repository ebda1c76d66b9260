"""`perfmine model` against Extra-P's method, on a last point that both are denied: model_extrap.py MODELS.csv

MODELS.csv lists Extra-P's own models, with the columns input, metric, event, c0, c1, poly_exponent and
log_exponent. It lies in ROOT/expected/extrap, and its inputs are relative to ROOT: Extra-P text or JSON, or a folder
of CUBE runs, whose exclusive times are read from the flat profiles that ROOT/expected/index.csv lists.
Extra-P's method is written out here, and must first give each listed model from the whole series.
"""
import csv
import json
import re
import statistics
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import numpy.typing as npt

from harness import heading, row
from model_harness import Row, Series, model

Vector = npt.NDArray[np.float64]

TERMS = [
    (float(Fraction(term.split(",")[0])), int(term.split(",")[1]))
    for term in """0,1 0,2 1/4,0 1/3,0 1/4,1 1/3,1 1/4,2 1/3,2 1/2,0 1/2,1 1/2,2 2/3,0 3/4,0 2/3,1 3/4,1 4/5,0 2/3,2
    3/4,2 1,0 1,1 1,2 5/4,0 5/4,1 4/3,0 4/3,1 3/2,0 3/2,1 3/2,2 5/3,0 7/4,0 2,0 2,1 2,2 9/4,0 7/3,0 5/2,0 5/2,1 5/2,2
    8/3,0 11/4,0 3,0 3,1""".split()
]
NEGLIGIBLE = 0.0005


@dataclass
class Law:
    c0: float
    c1: float = 0
    power: float = 0
    logs: float = 0

    def at(self, x: Vector) -> Vector:
        return np.asarray(self.c0 + self.c1 * x**self.power * np.log2(x) ** self.logs)


def smape(predicted: Vector, measured: Vector) -> float:
    return float(np.mean(2 * abs(predicted - measured) / (abs(predicted) + abs(measured))))


def least_squares(x: Vector, y: Vector, power: float, logs: int) -> Law:
    c1, c0 = np.polyfit(Law(0, 1, power, logs).at(x), y, 1)
    return Law(c0, c1, power, logs)


def left_out(x: Vector, y: Vector, point: int, power: float, logs: int) -> float:
    law = least_squares(np.delete(x, point), np.delete(y, point), power, logs)
    if abs(law.c0 / np.delete(y, point).min()) < NEGLIGIBLE:
        law.c0 = 0
    return float(law.at(x)[point])


def extrap(series: Series) -> Law:
    x, y = np.array(list(series)), np.array([statistics.mean(times) for times in series.values()])
    best = Law(float(y.mean()))
    best_score = smape(best.at(x), y)
    for power, logs in TERMS:
        if logs and x.min() < 1:
            continue
        score = smape(np.array([left_out(x, y, point, power, logs) for point in range(len(x))]), y)
        law = least_squares(x, y, power, logs)
        if score < best_score and (abs((law.at(x) - law.c0) / y) >= NEGLIGIBLE).any():
            best, best_score = law, score
    return best


def read_csv(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def read_text(path: Path, metric: str, region: str) -> Series:
    counts: list[float] = []
    repeats = []
    current = {"METRIC": "", "REGION": ""}
    for line in path.read_text().splitlines():
        keyword, _, rest = " ".join(line.split()).partition(" ")
        if keyword == "POINTS":
            counts += map(float, re.findall(r"[^\s()]+", rest))
        elif keyword in current:
            current[keyword] = rest
        elif keyword == "DATA" and current == {"METRIC": metric, "REGION": region}:
            repeats.append([float(word) for word in rest.split()])
    return dict(zip(counts, repeats, strict=True))


def read_runs(root: Path, listed: Row) -> Series:
    series = {}
    for run in read_csv(root / "expected/index.csv"):
        count = re.match(rf"{re.escape(listed['input'])}/[^/]*?\.{listed['parameter']}(\d+)", run["input"])
        if not count:
            continue
        for event in read_csv(root / run["expected"]):
            if (event["metric"], event["event"]) == (listed["metric"], listed["event"].split(" => ")[-1]):
                series[float(count[1])] = [float(event["exclusive_sum"]) / int(run["threads"])]
    return series


def read_series(root: Path, listed: Row) -> Series:
    path, region = root / listed["input"], listed["event"].replace(" => ", "->")
    if path.is_dir():
        series = read_runs(root, listed)
    elif path.suffix == ".json":
        points = json.loads(path.read_text())["measurements"][region][listed["metric"]]
        series = {float(point["point"][0]): point["values"] for point in points}
    else:
        series = read_text(path, listed["metric"], region)
    return dict(sorted(series.items()))


def reproduces(series: Series, listed: Row) -> bool:
    law = Law(*(float(Fraction(listed[name] or "0")) for name in ("c0", "c1", "poly_exponent", "log_exponent")))
    x = np.array([*series, 4 * max(series)])
    return bool(np.allclose(extrap(series).at(x), law.at(x), rtol=1e-5, atol=0))


@dataclass
class Errors:
    ours: float
    theirs: float
    covered: bool


def hold_back(series: Series, listed: Row) -> Errors:
    last = max(series)
    known, truth = {x: times for x, times in series.items() if x != last}, statistics.mean(series[last])
    column, options = ("cores", ["--weak"]) if listed["parameter"] == "p" else ("size", [])
    ours = model([known], column, *options, "--predict", last, "--show", "predictions")[0]
    theirs = float(extrap(known).at(np.array([last]))[0])
    covered = float(ours["low"]) <= truth <= float(ours["high"])
    return Errors(abs(float(ours["time"]) / truth - 1), abs(theirs / truth - 1), covered)


def summarise(name: str, errors: list[Errors]) -> None:
    ours, theirs = [error.ours for error in errors], [error.theirs for error in errors]
    row(
        name,
        len(errors),
        f"{np.median(ours):.1%}, {np.median(theirs):.1%}",
        f"{np.mean(ours):.1%}, {np.mean(theirs):.1%}",
        f"{max(ours):.1%}, {max(theirs):.1%}",
        f"{sum(a < b - 0.001 for a, b in zip(ours, theirs))}, {sum(b < a - 0.001 for a, b in zip(ours, theirs))}",
        sum(error.covered for error in errors),
    )


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    path = Path(sys.argv[1]).resolve()
    seen: list[Series] = []
    groups: dict[str, list[Errors]] = {}
    for listed in read_csv(path):
        series = read_series(path.parents[2], listed)
        if not series or not reproduces(series, listed):
            raise SystemExit(f"{listed['input']}: {listed['event']}: Extra-P's listed model is not reproduced")
        if float(listed["c1"]) > 0 and series not in seen:
            seen.append(series)
            group = Path(listed["input"]).name if (path.parents[2] / listed["input"]).is_dir() else "text and JSON"
            groups.setdefault(group, []).append(hold_back(series, listed))
    title = "Error at the last point of each distinct growing series: perfmine, Extra-P"
    heading(title, "input", "series", "median", "mean", "worst", "closer by 0.1% or more", "within our interval")
    for name, errors in groups.items():
        summarise(name, errors)
    summarise("all", [error for errors in groups.values() for error in errors])


if __name__ == "__main__":
    main()
