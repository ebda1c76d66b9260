"""Each text format against the released build, and against a general tool where there is one."""
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import inputs
from harness import BUILD, MIB, PERFMINE, Command, cached, heading, measure, row, sized

RELEASE = "1496ea9"

# The name, the maker with its size, the command, and the general tool.
CASES: list[tuple[str, Callable[[Path, int], None], int, str, str]] = [
    ("long CSV", inputs.long_csv, 6000000, "profile", "DuckDB"),
    ("matrix CSV", inputs.matrix_csv, 32768, "profile", "Polars"),
    ("folded stacks", inputs.folded, 400000, "profile", ""),
    ("perf script", inputs.perf_script, 150000, "profile", ""),
    ("callgrind", inputs.callgrind, 100000, "profile -m Ir", ""),
    ("Caliper .cali", inputs.cali, 5000, "profile", ""),
    ("GPTL", inputs.gptl, 2500, "profile", ""),
    ("Caliper JSON", inputs.caliper_json, 6000, "profile", ""),
    ("Extra-P text", inputs.extrap_text, 25000, "speedup", ""),
    ("Extra-P JSON", inputs.extrap_json, 25000, "speedup", ""),
    ("Extra-P JSON Lines", inputs.extrap_lines, 15000, "speedup", ""),
    ("timing table", inputs.timing_table, 100000, "speedup", ""),
    ("GPTL files of ranks", inputs.rank_files, 10000, "profile", "wc"),
    ("TAU counters", inputs.many_counters, 20000, "counters", ""),
    ("LAMMPS log", inputs.lammps_log, 2000000, "info", ""),
    ("own output", inputs.program_output, 400000, "info", ""),
]


def build_release(path: Path) -> None:
    script = 'git -C "$1" archive "$2" | tar -x && cmake -B build -DBUILD_TESTING=OFF && make -j4 -C build perfmine'
    path.mkdir()
    subprocess.run(["sh", "-c", script, "-", BUILD.parent, RELEASE], cwd=path, check=True, stdout=subprocess.DEVNULL)


def general_tool(name: str, path: Path) -> Command | None:
    if name == "wc":
        return ["sh", "-c", 'cd "$1" && wc -- *', "-", path]
    python = os.environ.get("PERFMINE_BENCH_PEERS")
    return [python, Path(__file__).with_name("table_peer.py"), name.lower(), path] if name and python else None


def formats(sizes: list[int]) -> None:
    release = cached(f"release-{RELEASE}", build_release) / "build/perfmine"
    columns = "size", "command", "time", "peak MiB", "times as fast as 0.1.0", "times as fast as a general tool"
    heading("Other formats", "input", *columns)
    for name, make, size, command, tool in CASES:
        path = sized(name, make, size)
        peers = {"old": [release, *command.split(), path], tool: general_tool(tool, path)}
        if subprocess.run([release, "info", path], capture_output=True).returncode:
            del peers["old"]
        rivals = {key: peer for key, peer in peers.items() if peer}
        own, *costs = measure([[PERFMINE, *command.split(), path], *rivals.values()], 3)
        ratios = {key: f"{cost.seconds / own.seconds:.1f}" for key, cost in zip(rivals, costs)}
        size_mib = sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path])) / MIB
        cells = f"{size_mib:.0f} MiB", f"`{command.split()[0]}`", f"{own.seconds:.2f} s", f"{own.mebibytes:.0f}"
        row(name, *cells, ratios.get("old", ""), f"{ratios[tool]} ({tool})" if tool in ratios else "")
