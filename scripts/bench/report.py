"""The whole report against one of its analyses."""
import tempfile
from pathlib import Path

from harness import MIB, PERFMINE, heading, measure, row, trial


def report(sizes: list[int]) -> None:
    heading("The report", "threads", "`cluster`", "`report`", "ratio", "page")
    for threads in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            page, folder = Path(scratch) / "report.html", trial(threads)
            one, whole = measure([[PERFMINE, "cluster", folder], [PERFMINE, "report", folder, "-o", page]], 3)
            costs = [f"{cost.seconds:.2f} s, {cost.mebibytes:.0f} MiB" for cost in (one, whole)]
            row(f"{threads:,}", *costs, f"{whole.seconds / one.seconds:.1f}", f"{page.stat().st_size / MIB:.1f} MiB")
