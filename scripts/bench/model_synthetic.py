"""How often `perfmine model` finds a synthetic law, and how often its intervals hold: model_synthetic.py [SEED]"""
import math
import re
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from harness import heading, row
from model_harness import model

CASES = 100
COUNTS = (1, 2, 4, 8, 16, 32, 64)
TARGET = 256


@dataclass
class Law:
    name: str
    form: str | None  # as perfmine writes it, with c for each coefficient; None if it has no such law
    time: Callable[[float, float, float], float]  # of the count, and of two numbers from 1 to 5
    axis: str = "strong"


LAWS = [
    Law("perfect", "c/p", lambda p, a, b: a / p),
    Law("Amdahl", "c + c/p", lambda p, a, b: a + 100 / p),
    Law("Amdahl + log", "c + c/p + c*log2(p)", lambda p, a, b: a + 100 / p + b / 2 * math.log2(p)),
    Law("USL", "c + c/p + c*p", lambda p, a, b: a + 100 / p + b / 30 * p),
    Law("surface", "c + c/p^(1/2)", lambda p, a, b: a + 20 / math.sqrt(p)),
    Law("constant, weak", "c", lambda p, a, b: a, "weak"),
    Law("Gustafson, weak", "1/(c + c/p)", lambda p, a, b: b * p / (p - a / 10 * (p - 1)), "weak"),
    Law("log, weak", "c + c*log2(p)", lambda p, a, b: 3 * a + b * math.log2(p), "weak"),
    Law("n log n", "c + c*n*log2(n)", lambda n, a, b: a + b / 10 * n * math.log2(n), "size"),
    Law("n^2", "c + c*n^2", lambda n, a, b: a + b / 10 * n**2, "size"),
    Law("none: any power", None, lambda p, a, b: a + 100 / math.pow(p, 0.5 + b / 10)),
    Law("none: four terms", None, lambda p, a, b: 1 + 100 / p + 3 * a / math.sqrt(p) + b / 200 * p),
    Law("none: slower past 8", None, lambda p, a, b: (a + 100 / p) * (1 + b / 10 * (p > 8))),
    Law("none: late, weak", None, lambda p, a, b: 1 + a / 200 * math.log2(p) + b * math.pow(p, 1.5) / 60000, "weak"),
]


def form_of(formula: str) -> str:
    return re.sub(r"(^|(?<=[+-] )|(?<=^1/\())(?!1/\()[\d.]+(e[+-]\d+)?", "c", formula).replace(" - ", " + ")


def measure(law: Law, noise: float, repeats: int, random: np.random.Generator) -> list[str]:
    """The right form, the median error at TARGET, and the intervals that hold the law and a new run there."""
    shapes = random.uniform(1, 5, (CASES, 2))
    all_series = [
        {float(p): (law.time(p, *shape) * random.lognormal(0, noise, repeats)).tolist() for p in COUNTS}
        for shape in shapes
    ]
    column, options = "size" if law.axis == "size" else "cores", ["--weak"] * (law.axis == "weak")
    right = statistics.mean(form_of(fit["formula"]) == law.form for fit in model(all_series, column, *options))
    rows = model(all_series, column, *options, "--predict", TARGET, "--show", "predictions")
    time, low, high = (np.array([float(cells[name]) for cells in rows]) for name in ("time", "low", "high"))
    truth = np.array([law.time(TARGET, *shape) for shape in shapes])
    run = truth * random.lognormal(0, noise, CASES)
    return [
        f"{right:.0%}" if law.form else "",
        f"{np.median(abs(time / truth - 1)):.1%}",
        *(f"{np.mean((low <= value) & (value <= high)):.0%}" for value in (truth, run)),
        f"{np.median(high / low):.2f}",
    ]


def main() -> None:
    random = np.random.default_rng(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
    for noise, repeats in ((0.01, 1), (0.05, 1), (0.05, 5)):
        title = f"{noise:.0%} noise, {repeats} at each count"
        heading(title, "law", "right form", "median error", "holds the law", "holds a run", "high / low")
        for law in LAWS:
            row(law.name, *measure(law, noise, repeats, random))


if __name__ == "__main__":
    main()
