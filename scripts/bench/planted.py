"""Synthetic trials with known groups of threads."""
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Labels = NDArray[np.int64]

# Six groups, the first of them a single thread.
LARGE_RUN = (0, 0.02, 0.08, 0.2, 0.3, 0.4)

SETTINGS = "".join(
    f"<attribute><name>Setting {i}</name><value>value of setting {i}</value></attribute>" for i in range(30)
)


def plant(
    threads: int, events: int, shares: Sequence[float], seed: int = 1, contrast: float = 0.5, noise: float = 0.03
) -> tuple[Matrix, Labels]:
    """Seconds by thread and event, and each thread's group. A share of 0 is a group of one thread.

    A group's events differ from a common profile by a log-normal factor of width `contrast`, and its threads
    from the group by `noise`.
    """
    random = np.random.default_rng(seed)
    profile = 100 / np.arange(1, events + 1) ** 1.1
    sizes = [max(1, int(share * threads)) for share in shares]
    sizes[int(np.argmax(sizes))] += threads - sum(sizes)
    labels = random.permutation(np.repeat(np.arange(len(shares)), sizes))
    centres = profile * np.exp(contrast * random.standard_normal((len(shares), events)))
    return np.abs(centres[labels] * (1 + noise * random.standard_normal((threads, events)))), labels


def event_name(event: int) -> str:
    if event % 10 == 3:
        return f"MPI_Call{event}()"
    lines = f"{{{event * 40},1}}-{{{event * 40 + 30},1}}"
    return f"void solver::kernel_{event}(double *, int) [{{solver.cpp}} {lines}]"


def write_tau(folder: Path, seconds: Matrix, shuffled: bool = False) -> None:
    """With `shuffled` each file has its own order of rows."""
    folder.mkdir(parents=True)
    events = seconds.shape[1]
    random = np.random.default_rng(0)
    names = [event_name(event) for event in range(events)]
    tails = [f' 0 GROUP="{"MPI" if event % 10 == 3 else "TAU_USER"}" \n' for event in range(events)]
    for rank, row in enumerate(seconds):
        microseconds = np.round(row * 1e6, 3)
        cells = [f"{value:.16G}" for value in microseconds.tolist()]
        rows = [f'"{names[e]}" {100 + e} 0 {cells[e]} {cells[e]}{tails[e]}' for e in range(events)]
        if shuffled:
            rows = [rows[e] for e in random.permutation(events).tolist()]
        (folder / f"profile.{rank}.0.0").write_text(
            f"{events + 1} templated_functions_MULTI_TIME\n"
            "# Name Calls Subrs Excl Incl ProfileCalls # <metadata>"
            "<attribute><name>Metric Name</name><value>TIME</value></attribute>"
            f"<attribute><name>Hostname</name><value>node{rank // 64:05}</value></attribute>"
            f"{SETTINGS}</metadata>\n"
            f'".TAU application" 1 {events} 1000 {microseconds.sum() + 1000:.16G} 0 GROUP="TAU_DEFAULT" \n'
            f'{"".join(rows)}0 aggregates\n'
        )


def write_csv(path: Path, seconds: Matrix) -> None:
    header = "rank," + ",".join(f"event_{event}" for event in range(seconds.shape[1]))
    table = np.column_stack([np.arange(len(seconds)), seconds])
    np.savetxt(path, table, fmt="%.8g", delimiter=",", header=header, comments="")
