"""Runs programs for the benchmark, keeps its synthetic inputs, and prints its tables."""
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import planted

BUILD = Path(__file__).resolve().parents[2] / "build"
DATA = Path(os.environ.get("PERFMINE_BENCH_DATA", BUILD / "bench-data"))
PERFMINE = BUILD / "perfmine"
EVENTS = 200
MIB = 1 << 20

Command = Sequence[object]


def words(command: Command) -> list[str]:
    return [str(word) for word in command]


def output(command: Command, environment: dict[str, str] | None = None) -> str:
    return subprocess.run(
        words(command), check=True, stdout=subprocess.PIPE, text=True, env=os.environ | (environment or {})
    ).stdout


@dataclass
class Cost:
    seconds: float
    mebibytes: float


def measure_once(command: Command) -> Cost:
    """GNU time gives the peak memory; a child of this process would inherit the benchmark's own."""
    start = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *words(command)],
        check=True,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    return Cost(time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024)


def measure(commands: Sequence[Command], rounds: int) -> list[Cost]:
    """Whole processes, taking turns after a round that warms the cache: median time and largest memory."""
    costs = [[measure_once(command) for command in commands] for _ in range(rounds + 1)][1:]
    return [
        Cost(statistics.median(cost.seconds for cost in column), max(cost.mebibytes for cost in column))
        for column in zip(*costs)
    ]


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """An input that is made on first use."""
    path = DATA / name
    if not path.exists():
        unfinished = DATA / f"unfinished-{name}"
        DATA.mkdir(parents=True, exist_ok=True)
        subprocess.run(["rm", "-rf", unfinished], check=True)
        make(unfinished)
        unfinished.rename(path)
        os.sync()
    return path


def sized(name: str, make: Callable[[Path, int], None], size: int) -> Path:
    return cached(f"{size}-{name.replace(' ', '-')}", lambda path: make(path, size))


def trial(threads: int, events: int = EVENTS, shuffled: bool = False) -> Path:
    def make(path: Path) -> None:
        planted.write_tau(path, planted.plant(threads, events, planted.LARGE_RUN)[0], shuffled)

    return cached(f"{threads}x{events}{'-shuffled' * shuffled}", make)


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(words(cells))} |", flush=True)
