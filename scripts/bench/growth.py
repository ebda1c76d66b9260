"""Every command at N and 10 N along each axis of its input."""
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import inputs
import planted
import traces
from harness import MIB, PERFMINE, Cost, heading, measure_once, row, sized

# OUT stands for a new path.
COMMANDS = """diagnose; info; info --show metadata; profile; profile --level path; matrix; tree; timeline; speedup;
    speedup --show events; efficiency; breakdown; model; diff --before trial=*0 --after trial=*1; regress; cluster; pca;
    correlate; counters; overhead; imbalance; gpu; histogram; scatter; report -o OUT.html; import OUT.db;
    export -o OUT.csv; export -o OUT.ppk"""

# Below this, the start of the program hides the growth.
LEAST_SECONDS = 0.3

Maker = Callable[[Path, int], None]


def run_of(path: Path, threads: int, events: int) -> None:
    planted.write_tau(path, planted.plant(threads, events, planted.LARGE_RUN)[0])


def study(path: Path, trials: int) -> None:
    for index in range(trials):
        ranks = 1 << index % 4
        planted.write_tau(path / f"run{index}", planted.plant(ranks, 20, [1], seed=index)[0] / ranks)


def trace(path: Path, mebibytes: int) -> None:
    path.symlink_to(traces.synthetic(2, mebibytes * MIB))


AXES: list[tuple[str, int, Maker]] = [
    ("threads", 3200, lambda path, n: run_of(path, n, 50)),
    ("events", 2000, lambda path, n: run_of(path, 64, n)),
    ("metrics", 400, lambda path, n: inputs.long_csv(path, 160 * n, 20, n)),
    ("metadata keys", 6000, inputs.many_keys),
    ("counters", 2000, inputs.many_counters),
    ("call paths", 10000, inputs.folded),
    ("calls in a stack", 999, inputs.deep_stack),
    ("files of ranks", 1000, inputs.rank_files),
    ("trials", 400, study),
    ("rows of a timing table", 5000, inputs.timing_table),
    ("runs of a history", 10000, inputs.history),
    ("MiB of a trace", 10, trace),
]


def run(command: str, path: Path) -> Cost | None:
    """None if the command does not apply to such an input."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return measure_once([PERFMINE, *command.replace("OUT", f"{scratch}/out").split(), path])
        except subprocess.CalledProcessError:
            return None


def costs(axis: str, size: int, make: Maker) -> Iterator[tuple[str, Cost, Cost]]:
    small, large = sized(axis, make, size), sized(axis, make, 10 * size)
    run("info", large)
    for command in COMMANDS.split(";"):
        if (before := run(command, small)) and (after := run(command, large)):
            yield command.strip().replace("OUT", "x"), before, after


def growth(sizes: list[int]) -> None:
    columns = "commands that apply", "steepest in time", "its times", "ratio", "largest ratio of memory"
    heading("Ten times the input", "what grows", *columns)
    for axis, size, make in AXES:
        found = list(costs(axis, size, make))
        command, small, large = max(found, key=lambda c: min(c[2].seconds, LEAST_SECONDS) * c[2].seconds / c[1].seconds)
        row(
            f"{size:,} to {10 * size:,} {axis}",
            len(found),
            f"`{command}`",
            f"{small.seconds:.2f} s, {large.seconds:.2f} s",
            f"{large.seconds / small.seconds:.1f}",
            f"{max(after.mebibytes / before.mebibytes for _, before, after in found):.1f}",
        )
