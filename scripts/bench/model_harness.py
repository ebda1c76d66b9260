"""Runs `perfmine model` on many series at once."""
import csv
import io
import subprocess
from collections.abc import Sequence

from harness import PERFMINE, words

# The repeats at each count.
Series = dict[float, list[float]]
Row = dict[str, str]


def model(all_series: Sequence[Series], column: str, *options: object) -> list[Row]:
    """The rows of a table, for series named by their positions. `column` is what their counts are called."""
    lines = [f"case,{column},time"] + [
        f"{case},{count:.10g},{time!r}"
        for case, series in enumerate(all_series)
        for count, times in series.items()
        for time in times
    ]
    command = [PERFMINE, "model", "-", "--by", column, "--metric", "time", "--series", "case", *options]
    done = subprocess.run(words(command), input="\n".join(lines) + "\n", capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return list(csv.DictReader(io.StringIO(done.stdout)))
