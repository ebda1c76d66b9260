"""Whole processes: against the limit of reading and against Python, and as the input grows."""
import sys
import tempfile
from pathlib import Path

import planted
from harness import BUILD, EVENTS, MIB, PERFMINE, Command, cached, heading, measure, measure_once, output, row, trial


def reading(sizes: list[int]) -> None:
    heading(
        "Reading and clustering",
        *("threads", "rows", "limit", "`profile`", "over the limit", "`cluster -k 6`", "Python", "Python over ours"),
        *("choosing k, over `-k 6`", "peak MiB: `profile`, `cluster`, bound"),
    )
    for threads in sizes:
        for shuffled in (False, True):
            folder = trial(threads, shuffled=shuffled)
            commands: list[Command] = [
                [BUILD / "scripts/bench/read_limit", folder],
                [PERFMINE, "profile", folder],
                [PERFMINE, "cluster", "-k", 6, folder],
                [PERFMINE, "cluster", folder],
            ]
            limit, profile, fixed, chosen = measure(commands, 9 if threads < 50000 else 5)
            python = measure_once([sys.executable, Path(__file__).with_name("python_peer.py"), folder, 6])
            bound = 2 * threads * (EVENTS + 1) * 8 / MIB + 64
            row(
                f"{threads:,}",
                "shuffled" if shuffled else "in order",
                f"{limit.seconds:.3f} s",
                f"{profile.seconds:.3f} s",
                f"{profile.seconds / limit.seconds:.2f}",
                f"{fixed.seconds:.3f} s",
                f"{python.seconds:.1f} s",
                f"{python.seconds / fixed.seconds:.1f}",
                f"{chosen.seconds / fixed.seconds:.2f}",
                f"{profile.mebibytes:.0f}, {max(fixed.mebibytes, chosen.mebibytes):.0f}, {bound:.0f}",
            )


def study(trials: int) -> Path:
    def make(path: Path) -> None:
        for index in range(trials):
            ranks = 1 << index % 4
            planted.write_tau(path / f"run{index}", planted.plant(ranks, 20, [1], seed=index)[0] / ranks)

    return cached(f"study-{trials}", make)


def growth(sizes: list[int]) -> None:
    heading("Ten times the input", "what grows", "command", "smaller", "larger", "ratio", "peak MiB of the larger")
    threads = sizes[-1]
    cases = [
        (f"{threads // 10:,} to {threads:,} threads", trial(threads // 10), trial(threads), ["profile", "cluster"]),
        ("200 to 2,000 events, 4,096 threads", trial(4096), trial(4096, 2000), ["profile", "cluster"]),
        ("1,000 to 10,000 trials", study(1000), study(10000), ["speedup"]),
        (
            "1,638 to 16,384 threads, each with 20 events of its own",
            trial(1638, 20, private=True),
            trial(16384, 20, private=True),
            ["profile"],
        ),
    ]
    for what, smaller, larger, commands in cases:
        for command in commands:
            small, large = measure([[PERFMINE, command, smaller], [PERFMINE, command, larger]], 5)
            row(
                what,
                f"`{command}`",
                f"{small.seconds:.3f} s",
                f"{large.seconds:.3f} s",
                f"{large.seconds / small.seconds:.1f}",
                f"{large.mebibytes:.0f}",
            )


def plots(sizes: list[int]) -> None:
    heading(f"Plots of {sizes[-1]:,} threads", "command", "whole run", "SVG", "script", "peak MiB")
    commands = ["matrix", "cluster", "pca --show scores", "correlate --pair .*kernel_0 --pair .*kernel_1"]
    with tempfile.TemporaryDirectory() as scratch:
        picture = Path(scratch) / "plot.svg"
        for command in commands:
            cost = measure_once([PERFMINE, *command.split(), trial(sizes[-1]), "--plot", picture])
            sizes_kb = [f"{path.stat().st_size / 1000:.0f} kB" for path in (picture, picture.with_suffix(".gp"))]
            row(f"`{command.split(' --pair')[0]}`", f"{cost.seconds:.1f} s", *sizes_kb, f"{cost.mebibytes:.0f}")


def mpi(sizes: list[int]) -> None:
    program = BUILD / "perfmine-mpi"
    if not program.exists():
        print("\nMPI was not found, so perfmine-mpi is not measured.")
        return
    heading(f"`perfmine-mpi cluster` on {sizes[-1]:,} threads", "ranks", "time", "peak MiB a rank", "same clusters")
    arguments: Command = ["cluster", trial(sizes[-1]), "-q", "--show", "threads", "--format", "csv"]
    serial = [line.rsplit(",", 1)[0] for line in output([PERFMINE, *arguments]).splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        for ranks in (1, 2, 4):
            launch: Command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-np", ranks]
            table = Path(scratch) / "threads.csv"
            cost = measure([[*launch, program, *arguments, "-o", table]], 3)[0]
            same = serial == [line.rsplit(",", 1)[0] for line in table.read_text().splitlines()]
            row(ranks, f"{cost.seconds:.2f} s", f"{cost.mebibytes:.0f}", "yes" if same else "NO")
