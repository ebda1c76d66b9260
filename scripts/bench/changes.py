"""`perfmine regress` and `diff` on real benchmark noise, with and without a planted slowdown.

HISTORIES.csv has the columns kind and values. The values are the times of one unchanged program, parted by blanks.
Those of a kind with the word `shuffled` are put in random order first, so that no change in them can be real."""
import argparse
import csv
import io
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from harness import PERFMINE, heading, row

Logs = NDArray[np.float64]
Changes = dict[int, float]  # by the first run of a level, the logarithm of its ratio to the level before

THRESHOLD = float(np.log(1.05))
SHORT = 20
SHUFFLES = 199


def gate(*arguments: str, table: str = "") -> tuple[str, bool]:
    """The output, and whether the gate fails."""
    done = subprocess.run([str(PERFMINE), *arguments], input=table, text=True, capture_output=True)
    if done.returncode not in (0, 3):
        raise SystemExit(done.stderr)
    return done.stdout, done.returncode == 3


def as_table(key: str, logs: Logs) -> str:
    return f"{key},time\n" + "".join(f"{key}{i},{value:.7g}\n" for i, value in enumerate(np.exp(logs)))


def by_regress(logs: Logs) -> tuple[Changes, bool]:
    levels, fails = gate("regress", "-", "--show", "levels", table=as_table("commit", logs))
    steps = np.diff(np.log([float(run["level"]) for run in csv.DictReader(io.StringIO(levels))]))
    return {int(i) + 1: steps[i] for i in np.flatnonzero(steps)}, fails


def energy_distances(logs: Logs) -> Logs:
    """Between the two sides of each cut that leaves three runs on both."""
    n, k = len(logs), np.arange(3, len(logs) - 2)
    gaps = np.tril(abs(logs[:, None] - logs))
    left, right = gaps.sum(1).cumsum()[k - 1], gaps.sum(0)[::-1].cumsum()[::-1][k]
    across = (gaps.sum() - left - right) / k / (n - k)
    return np.asarray(k * (n - k) * (across - left / k / (k - 1) - right / (n - k) / (n - k - 1)))


def energy_cuts(logs: Logs, random: np.random.Generator) -> list[int]:
    """E-divisive cuts where the energy distance is greatest, unless some shuffle does as well."""
    if len(logs) < 6:
        return []
    distances = energy_distances(logs)
    if any(energy_distances(random.permutation(logs)).max() >= distances.max() for _ in range(SHUFFLES)):
        return []
    cut = 3 + int(distances.argmax())
    return energy_cuts(logs[:cut], random) + [cut] + [cut + later for later in energy_cuts(logs[cut:], random)]


def by_e_divisive(logs: Logs) -> Changes:
    cuts = energy_cuts(logs, np.random.default_rng(0))
    return dict(zip(cuts, np.diff([part.mean() for part in np.split(logs, cuts)])))


def slowdown_for(logs: Logs) -> float:
    return float(max(np.log(1.1), 4 * logs.std()))


def histories(rows: list[dict[str, str]], random: np.random.Generator) -> Iterator[Logs]:
    for history in rows:
        logs = np.log(np.array(history["values"].split(), float))
        logs = random.permutation(logs) if "shuffled" in history["kind"] else logs
        start = random.integers(len(logs) - SHORT + 1)
        yield logs
        yield logs[start:start + SHORT]


def score_regress(logs: Logs, random: np.random.Generator) -> list[bool]:
    at = int(random.integers(5, len(logs) - 4))
    slowed = logs + slowdown_for(logs) * (np.arange(len(logs)) >= at)
    (in_clean, clean_fails), (in_slowed, slowed_fails) = by_regress(logs), by_regress(slowed)
    alarms = [any(abs(size) >= THRESHOLD for size in found.values()) for found in (in_clean, by_e_divisive(logs))]
    hits = [
        any(abs(first - at) <= 1 and size > 0 for first, size in found.items())
        for found in (in_slowed, by_e_divisive(slowed))
    ]
    return [True, *alarms, *hits, clean_fails, slowed_fails]


def by_diff(before: Logs, after: Logs) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write(as_table("run", before))
        file.flush()
        return gate("diff", file.name, "-", "--threshold", "5", table=as_table("run", after))[1]


def by_mann_whitney(before: Logs, after: Logs) -> bool:
    return bool(np.median(after) - np.median(before) > THRESHOLD and stats.mannwhitneyu(before, after).pvalue <= 0.05)


def score_diff(logs: Logs, repeats: int, random: np.random.Generator) -> list[bool]:
    before, after = random.choice(logs, (2, repeats), replace=False)
    return [True] + [
        fails(before, after + shift) for shift in (0, slowdown_for(logs)) for fails in (by_diff, by_mann_whitney)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path, metavar="HISTORIES.csv")
    parser.add_argument("seeds", type=int, nargs="+", metavar="SEED")
    arguments = parser.parse_args()
    with arguments.histories.open(newline="") as file:
        rows = list(csv.DictReader(file))
    heading("regress", "seed", "histories", "false alarms", "E-divisive", "steps found", "E-divisive",
            "fails a clean one", "fails a slowed one")
    for seed in arguments.seeds:
        random = np.random.default_rng(seed)
        row(seed, *np.sum([score_regress(logs, random) for logs in histories(rows, random)], axis=0))
    heading("diff, with the first seed", "repeats", "comparisons", "fails a clean one", "Mann-Whitney",
            "fails a slowed one", "Mann-Whitney")
    for repeats in 3, 5, 7, 10:
        random = np.random.default_rng(arguments.seeds[0])
        row(repeats, *np.sum([score_diff(logs, repeats, random) for logs in histories(rows, random)], axis=0))


if __name__ == "__main__":
    main()
