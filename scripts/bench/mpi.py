"""perfmine-mpi against perfmine: on one machine, and over TCP between two hosts."""
import subprocess
import tempfile
from pathlib import Path

import inputs
from harness import BUILD, PERFMINE, Command, cached, heading, measure, measure_once, output, row, sized, trial

LOCAL: Command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
TWO_HOSTS: Command = [Path(__file__).with_name("two-hosts")]


def large_store(threads: int) -> Path:
    def make(path: Path) -> None:
        path.mkdir()
        inputs.matrix_csv(path / "run.csv", threads, 50)
        output([PERFMINE, "import", "-q", path / "runs.db", path / "run.csv"])
        (path / "run.csv").unlink()

    return cached(f"store-{threads}", make) / "runs.db"


def labels(table: Path) -> list[str]:
    """Without the last column, a distance that may differ by rounding."""
    return [line.rsplit(",", 1)[0] for line in table.read_text().splitlines()]


def mpi(sizes: list[int]) -> None:
    program = BUILD / "perfmine-mpi"
    if not program.exists():
        print("\nMPI was not found, so perfmine-mpi is not measured.")
        return
    launches: list[tuple[str, Command]] = [(f"{n} processes", [*LOCAL, "-np", n]) for n in (2, 4, 8)]
    if subprocess.run([*map(str, TWO_HOSTS), "-np", "2", "true"], capture_output=True).returncode == 0:
        launches.append(("4 processes on two hosts", [*TWO_HOSTS, "-np", 4]))
    runs = {
        f"TAU, {sizes[-1]:,} threads": trial(sizes[-1]),
        f"GPTL, {sizes[-1] // 8:,} files": sized("large files of ranks", inputs.large_rank_files, sizes[-1] // 8),
        f"a store, {sizes[-1] * 8:,} threads of 50 events": large_store(sizes[-1] * 8),
    }
    heading("`cluster` with MPI", "input", "run as", "time", "peak MiB of a process", "same clusters")
    for name, path in runs.items():
        with tempfile.TemporaryDirectory() as scratch:
            table, peaks = Path(scratch) / "threads.csv", Path(scratch) / "peaks"
            arguments: Command = ["cluster", path, "-q", "--show", "threads", "-o", table]
            cost = measure([[PERFMINE, *arguments]], 1)[0]
            serial = labels(table)
            row(name, "`perfmine`", f"{cost.seconds:.1f} s", f"{cost.mebibytes:.0f}", "")
            for how, launch in launches:
                table.unlink()
                peaks.write_text("")
                cost = measure_once([*launch, "/usr/bin/time", "-f", "%M", "-a", "-o", peaks, program, *arguments])
                peak = max(map(int, peaks.read_text().split())) / 1024
                row("", how, f"{cost.seconds:.1f} s", f"{peak:.0f}", "yes" if labels(table) == serial else "NO")
