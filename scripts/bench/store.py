"""The store against the files that it was made from."""
import tempfile
from pathlib import Path

import planted
from harness import BUILD, DATA, EVENTS, MIB, PERFMINE, Command
from harness import cached, heading, measure, measure_once, output, row, trial


def many_trials() -> Path:
    """The names give `speedup` four counts to compare, though every trial has 64 threads."""
    def make(path: Path) -> None:
        for index in range(1000):
            seconds = planted.plant(64, EVENTS, [1], seed=index)[0] / (1 << index % 4)
            planted.write_tau(path / f"p{1 << index % 4}_run{index}", seconds)

    return cached("study-1000x64", make)


def compare(name: str, folder: Path, tasks: dict[str, Command]) -> None:
    with tempfile.TemporaryDirectory(dir=DATA) as scratch:
        store = Path(scratch) / "runs.db"
        profile = measure([[PERFMINE, "profile", folder]], 3)[0]
        importing = measure_once([PERFMINE, "import", store, folder])
        text, stored = sum(path.stat().st_size for path in folder.rglob("profile.*")), store.stat().st_size
        row(name, "size", f"{text / MIB:.0f} MiB", f"{stored / MIB:.0f} MiB", f"{text / stored:.1f}", "")
        cost = f"{importing.seconds:.1f} s, {importing.mebibytes:.0f} MiB"
        row("", "`import`, and its time over `profile`", cost, "", f"{importing.seconds / profile.seconds:.1f}", "")
        for task, command in tasks.items():
            slow, fast = measure([[*command, folder], [*command, store]], 5)
            same = output([*command, folder]) == output([*command, store])
            verdict = "" if command[0] != PERFMINE else "yes" if same else "NO"
            ratio = slow.seconds / fast.seconds
            row("", task, f"{slow.seconds:.3f} s", f"{fast.seconds:.3f} s", f"{ratio:.1f}", verdict)


def store(sizes: list[int]) -> None:
    heading("The store", "input", "what", "files", "store", "ratio", "same output")
    for shuffled in (False, True):
        compare(
            f"{sizes[-1]:,} threads{', shuffled' * shuffled}",
            trial(sizes[-1], shuffled=shuffled),
            {
                "loading for `cluster`": [BUILD / "scripts/bench/loading"],
                "`cluster -k 6`": [PERFMINE, "cluster", "-k", 6],
                "`profile`": [PERFMINE, "profile"],
            },
        )
    compare(
        "1,000 trials of 64 threads",
        many_trials(),
        {
            "`speedup`": [PERFMINE, "speedup", "--by", "name"],
            "`speedup --show events`": [PERFMINE, "speedup", "--by", "name", "--show", "events"],
        },
    )
