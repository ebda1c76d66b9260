"""The numeric kernels against scikit-learn and NumPy, and how often the planted groups are found."""
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

import planted
from harness import BUILD, EVENTS, PERFMINE, heading, output, row
from planted import Matrix

K = 6
COMPONENTS = 10
DATA_SETS = 40


def sklearn_kmeans(values: Matrix) -> float:
    return float(KMeans(K, n_init=10, random_state=0).fit(values).inertia_)


def sklearn_pca(values: Matrix) -> float:
    pca = PCA(COMPONENTS, random_state=0)
    pca.fit_transform(values)
    return float(pca.explained_variance_[0])


def numpy_correlation(values: Matrix) -> float:
    return float(np.corrcoef(values, rowvar=False).sum())


def overlapping_groups(threads: int, seed: int = 1) -> Matrix:
    return np.sqrt(planted.plant(threads, EVENTS, [1 / K] * K, seed, contrast=0.1, noise=0.15)[0])


def run_kernel(name: str, values: Matrix, count: int, turns: int) -> tuple[float, float]:
    """The least seconds, and the result."""
    with tempfile.NamedTemporaryFile() as file:
        values.tofile(file.name)
        command = [BUILD / "scripts/bench/kernels", name, file.name, values.shape[1], count]
        runs = [output(command, {"OPENBLAS_NUM_THREADS": "1"}).split() for _ in range(turns)]
    return min(float(run[0]) for run in runs), float(runs[0][1])


def compare(name: str, data: str, values: Matrix, count: int, peer: Callable[[Matrix], float]) -> None:
    """The best of three runs each, or of fewer for a peer that takes long."""
    ours, result = run_kernel(name, values, count, turns=3)
    times: list[float] = []
    while len(times) < 3 and sum(times) < 5:
        start = time.perf_counter()
        expected = peer(values)
        times.append(time.perf_counter() - start)
    row(
        name,
        f"{len(values):,} x {values.shape[1]:,}{data}",
        f"{ours:.3f} s",
        f"{min(times):.3f} s",
        f"{min(times) / ours:.1f}",
        f"{100 * (result / expected - 1):+.4f}%",
    )


def kernels(sizes: list[int]) -> None:
    heading("Kernels", "kernel", "data", "perfmine", "peer", "peer over ours", "our result over the peer's")
    for threads in sizes:
        separated = planted.plant(threads, EVENTS, planted.LARGE_RUN)[0]
        compare("kmeans", ", separated", np.sqrt(separated), K, sklearn_kmeans)
        compare("kmeans", ", overlapping", overlapping_groups(threads), K, sklearn_kmeans)
        compare("pca", "", separated, COMPONENTS, sklearn_pca)
        compare("correlation", "", separated, 0, numpy_correlation)
    compare("pca", "", planted.plant(16, 5000, [0.5, 0.5])[0], COMPONENTS, sklearn_pca)


def optima(_sizes: list[int]) -> None:
    """One data set cannot show how often k-means ends in a worse local optimum than the peer's."""
    heading("Inertia over scikit-learn's, on overlapping groups", "threads", "at most +0.1%", "least", "most")
    for threads in (2048, 4096, 16384):
        excess = []
        for seed in range(1, DATA_SETS + 1):
            values = overlapping_groups(threads, seed)
            excess.append(run_kernel("kmeans", values, K, turns=1)[1] / sklearn_kmeans(values) - 1)
        close = sum(share <= 0.001 for share in excess)
        row(f"{threads:,}", f"{close} of {DATA_SETS}", f"{min(excess):+.2%}", f"{max(excess):+.2%}")


def shares_of(groups: int, shape: str, random: np.random.Generator) -> list[float]:
    shares = np.ones(groups) / groups if shape == "even" else random.dirichlet(np.full(groups, 0.3))
    if shape == "with a lone thread" and groups > 1:
        shares[np.argmin(shares)] = 0
    return [float(share) for share in shares]


def finds_exactly(seconds: Matrix, truth: planted.Labels, scratch: Path) -> bool:
    planted.write_csv(scratch, seconds)
    lines = output([PERFMINE, "cluster", scratch, "--show", "threads"]).splitlines()[1:]
    found = [line.split(",")[2] for line in lines]
    return len(set(zip(found, truth.tolist()))) == len(set(found)) == len(set(truth.tolist()))


def groups(sizes: list[int]) -> None:
    shapes = ("even", "very uneven", "with a lone thread")
    heading("Planted groups found exactly, without -k", "threads", *shapes)
    random = np.random.default_rng(2)
    with tempfile.TemporaryDirectory() as scratch:
        for threads in (200, 1000, 4096, *sizes):
            exact: Counter[str] = Counter()
            cases = 8 * (8 if threads <= 4096 else 2 if threads < 50000 else 1)
            for shape in shapes:
                for case in range(cases):
                    events = int(random.choice([10, 30, 200] if threads < 50000 else [10, 30]))
                    shares = shares_of(1 + case % 8, shape, random)
                    seconds, truth = planted.plant(threads, events, shares, seed=int(random.integers(1 << 30)))
                    exact[shape] += finds_exactly(seconds, truth, Path(scratch) / "matrix.csv")
            row(f"{threads:,}", *(f"{exact[shape]} of {cases}" for shape in shapes))
