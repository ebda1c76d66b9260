"""Whole processes on a large TAU run: against the limit of reading, against Python, and with plots."""
import sys
import tempfile
from pathlib import Path

from harness import BUILD, EVENTS, MIB, PERFMINE, Command, heading, measure, measure_once, row, trial


def reading(sizes: list[int]) -> None:
    heading(
        "Reading and clustering",
        *("threads", "rows", "limit", "`profile`", "over the limit", "`cluster -k 6`", "over the limit", "Python"),
        *("Python over ours", "choosing k, over `-k 6`", "peak MiB: `profile`, `cluster`, bound"),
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
                f"{fixed.seconds / limit.seconds:.2f}",
                f"{python.seconds:.1f} s",
                f"{python.seconds / fixed.seconds:.1f}",
                f"{chosen.seconds / fixed.seconds:.2f}",
                f"{profile.mebibytes:.0f}, {max(fixed.mebibytes, chosen.mebibytes):.0f}, {bound:.0f}",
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
