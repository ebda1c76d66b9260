"""`perfmine model` on synthetic laws of two and three parameters: model_parameters.py [SEED]"""
import csv
import io
import itertools
import subprocess
import sys
from collections.abc import Callable

import numpy as np

from harness import PERFMINE, heading, row, words

CASES = 10
VALUES = {"ranks": (2, 4, 8, 16, 32), "size": (1000, 2000, 4000, 8000, 16000), "steps": (10, 20, 30, 40, 50)}
TARGET = (128, 64000, 100)

Terms = Callable[..., list[float]]
LAWS: dict[str, tuple[int, Terms]] = {
    "n/p + log p": (2, lambda p, n: [n / p, np.log2(p)]),
    "n^3/p + n^2/p^(1/2)": (2, lambda p, n: [n**3 / p, n**2 / p**0.5]),
    "n/p + (n/p)^(2/3) + log p": (2, lambda p, n: [n / p, (n / p) ** (2 / 3), np.log2(p)]),
    "n^2 s/p + s log p": (3, lambda p, n, s: [n**2 * s / p, s * np.log2(p)]),
    "n s/p + s (n/p)^(1/2) + s log p": (3, lambda p, n, s: [n * s / p, s * (n / p) ** 0.5, s * np.log2(p)]),
}


def measure(parameters: int, terms: Terms, noise: float, random: np.random.Generator) -> str:
    """The median error at TARGET, and how many of the intervals hold a run there."""
    keys, target = list(VALUES)[:parameters], TARGET[:parameters]
    places = list(itertools.product(*(VALUES[key] for key in keys)))
    design = np.array([[1, *terms(*place)] for place in places])
    # Each term is about as large as the constant in the middle of the grid.
    coefficients = random.uniform(0.3, 3, (CASES, design.shape[1])) / np.exp(np.log(design).mean(0))
    times = coefficients @ design.T * random.lognormal(0, noise, (CASES, len(places)))
    lines = [",".join(["case", *keys, "time"])] + [
        ",".join(map(str, [case, *place, time])) for case in range(CASES) for place, time in zip(places, times[case])
    ]
    at = ",".join(f"{key}={value}" for key, value in zip(keys, target))
    command = [PERFMINE, "model", "-", *(f"--by={key}" for key in keys), "--series=case", "--at", at]
    done = subprocess.run(
        words([*command, "--show=predictions"]), input="\n".join(lines), capture_output=True, text=True, check=True
    )
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    time, low, high = np.array([[float(cells[name]) for cells in rows] for name in ("time", "low", "high")])
    truth = coefficients @ np.array([1, *terms(*target)])
    run = truth * random.lognormal(0, noise, CASES)
    held = (low <= run * (1 + 1e-6)) & (run * (1 - 1e-6) <= high)
    return f"{np.median(abs(time / truth - 1)):.1%}, {held.sum()}"


def main() -> None:
    random = np.random.default_rng(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
    heading(f"Median error, and intervals of {CASES} that hold", "a constant and", "no noise", "2% noise")
    for name, law in LAWS.items():
        row(name, *(measure(*law, noise, random) for noise in (0, 0.02)))


if __name__ == "__main__":
    main()
