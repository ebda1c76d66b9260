"""How often `perfmine cluster` finds the groups of synthetic MPI programs: cluster_groups.py [SEED]

A case passes with an adjusted Rand index of 0.95 or more, or with one cluster where there are no groups. A case with
groups is kept only if an oracle that knows their centres labels every thread correctly, and if every two groups lie
8 standard deviations apart in some routine.
"""
import csv
import io
import itertools
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import adjusted_rand_score

from harness import PERFMINE, heading, row, words

Array = NDArray[np.float64]
Labels = NDArray[np.int64]
Rng = np.random.Generator
KINDS = ["none-gauss", "none-lognormal", "none-heavy", "none-gradient", "master", "faces", "slow-node",
         "straggler", "roles", "nested", "hybrid", "small-event"]
SIZES = [16, 64, 256, 1024, 4096]
GRIDS = {16: (4, 4, 1), 64: (4, 4, 4), 256: (8, 8, 4), 1024: (16, 8, 8), 4096: (16, 16, 16)}
WAITS = ["MPI_Waitall()", "MPI_Allreduce()", "MPI_Barrier()"]


@dataclass
class Design:
    kind: str
    labels: Labels
    work: Array  # seconds without noise, threads by routines, largest routine first
    noise: Array  # relative, by routine
    network: float  # waiting that every thread has, as a part of the mean work
    scatter: float  # relative noise in the division of the waiting


def design(kind: str, n: int, rng: Rng) -> Design:
    d = int(rng.integers(8, 25))
    base = 40 * np.geomspace(1, rng.uniform(1e-4, 1e-3), d) * rng.uniform(0.85, 1.15, d)
    work, labels, rank = np.tile(base, (n, 1)), np.zeros(n, int), np.arange(n)
    noise = np.minimum(rng.uniform(0.005, 0.02) * (base[0] / base) ** 0.25, 0.15)  # short timers are noisier
    network, scatter = rng.uniform(0.03, 0.12), rng.uniform(0.05, 0.15)

    def sized(share: float) -> int:
        return int(np.argmin(abs(np.log(base / base.sum() / share))))

    if kind == "none-lognormal":
        noise, scatter = np.full(d, rng.uniform(0.1, 0.3)), 0.3
    elif kind == "none-gradient":
        work[:, :2] *= 1 + rng.uniform(0.2, 0.8) * rank[:, None] / n
    elif kind == "master":
        labels[0] = 1
        work[0, :d // 2] *= rng.choice([0.0, 1.0])  # it only manages, or it also works
        work[0, -2] += rng.uniform(0.05, 0.2) * base.sum()
    elif kind == "faces":
        grid = GRIDS[n]
        labels = np.sum([(c == 0) | (c == g - 1) for c, g in zip(np.unravel_index(rank, grid), grid)], axis=0)
        work[:, sized(0.04)] *= 0.02 + labels  # boundary conditions
        work[:, sized(0.01)] *= (6 - labels) / 6  # packing halos
    elif kind == "slow-node":
        width = min(32, n // 4)
        labels = (rank // width == rng.integers(n // width)).astype(int)
        work[labels == 1] *= rng.uniform(1.12, 1.4)
    elif kind == "straggler":
        labels[rng.integers(n)] = 1
        work[labels == 1] *= rng.uniform(1.15, 1.6)
    elif kind == "roles":
        labels = (rank >= n - max(2, int(n * rng.uniform(0.03, 0.3)))).astype(int)
        work[labels == 0, 1::3] = 0
        work[labels == 1, 0::3] = 0
    elif kind == "nested":
        second, special = rank >= n * 5 // 8, rank % 4 == 0
        labels = 2 * second + special
        work[~second, 1::3] = 0
        work[second, 0::3] = 0
        work[special, 2] *= rng.uniform(1.3, 1.8)
    elif kind == "hybrid":
        labels = (rank % rng.choice([4, 8]) == 0).astype(int)
        work[labels == 0, 3::2] = 0
    elif kind == "small-event":
        labels = (rng.permutation(n) < n * rng.uniform(0.15, 0.5)).astype(int)
        work[labels == 1, sized(0.005)] *= rng.uniform(2, 4)
        network, scatter = rng.uniform(0.3, 0.6), rng.uniform(0.15, 0.3)
    return Design(kind, labels, work, noise, network, scatter)


def draw(plan: Design, rng: Rng) -> Array:
    """One run. All threads end together, so each waits for as long as it works less than the slowest."""
    n, d = plan.work.shape
    z = rng.standard_t(3, (n, d)) if plan.kind == "none-heavy" else rng.normal(size=(n, d))
    factor = 1 + plan.noise * z if plan.kind == "none-gauss" else np.exp(plan.noise * z)
    work = plan.work * np.maximum(factor, 0.05) * rng.normal(1, 0.004, (n, 1))
    busy = work.sum(1)
    slack = busy.max() - busy + plan.network * busy.mean()
    shares = np.array([0.55, 0.35, 0.1]) * np.exp(plan.scatter * rng.normal(size=(n, 3)))
    waits = slack[:, None] * shares / shares.sum(1, keepdims=True)
    if plan.kind != "hybrid":
        return np.hstack([work, waits])
    first = plan.labels[:, None] == 1
    return np.hstack([work, waits * first, slack[:, None] * ~first])


def recoverable(plan: Design, x: Array, rng: Rng) -> bool:
    """The oracle learns each group's centre and spread from other runs of the same design."""
    d, groups = plan.work.shape[1], np.unique(plan.labels)
    runs = np.log(1e-3 + np.stack([draw(plan, rng)[:, :d] for _ in range(30)]))
    centre = np.stack([runs[:, plan.labels == g].mean((0, 1)) for g in groups])
    spread = np.stack([runs[:, plan.labels == g].std((0, 1)) for g in groups]).max(0) + 1e-6
    guess = groups[(((np.log(1e-3 + x[:, None, :d]) - centre) / spread) ** 2).sum(2).argmin(1)]
    apart = all((abs(a - b) / spread).max() >= 8 for a, b in itertools.combinations(centre, 2))
    return apart and bool((guess == plan.labels).all())


def as_csv(plan: Design, x: Array) -> str:
    width = int(np.flatnonzero(plan.labels)[1]) if plan.kind == "hybrid" else 1
    names = [f"routine_{i}" for i in range(plan.work.shape[1])] + WAITS + ["OpenMP_Implicit_Barrier"]
    rows = [f"{i // width},{i % width}," + ",".join(f"{v:.6g}" for v in own) for i, own in enumerate(x.tolist())]
    return "\n".join(["rank,thread," + ",".join(names[:x.shape[1]]), *rows, ""])


def by_perfmine(table: str) -> Labels:
    done = subprocess.run(words([PERFMINE, "cluster", "-", "--show", "threads"]), input=table, text=True,
                          capture_output=True, check=True)
    rows = sorted(csv.DictReader(io.StringIO(done.stdout)), key=lambda r: (int(r["rank"]), int(r["thread"])))
    return np.array([int(r["cluster"]) for r in rows])


def passes(kind: str, threads: int, rng: Rng) -> bool:
    while True:
        plan = design(kind, threads, rng)
        x = draw(plan, rng)
        if kind.startswith("none") or recoverable(plan, x, rng):
            return bool(adjusted_rand_score(plan.labels, by_perfmine(as_csv(plan, x))) >= 0.95)


def main() -> None:
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    heading(f"Cases of {2 * len(SIZES)} in which the groups are found", "kind", "found")
    total = 0
    for number, kind in enumerate(KINDS):
        cases = itertools.product(SIZES, range(2))
        found = sum(passes(kind, n, np.random.default_rng([seed, number, n, repeat])) for n, repeat in cases)
        row(kind, found)
        total += found
    row("all", total)


if __name__ == "__main__":
    main()
