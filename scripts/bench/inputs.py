"""Synthetic inputs in the text formats. Each function takes the path to write and how many items it holds."""
import json
import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

import planted

ROUTINES = [f"solver::{word}_{n}" for word in ("assemble", "apply_stencil", "exchange", "reduce") for n in range(500)]


def write(path: Path, pieces: Iterable[str]) -> None:
    with open(path, "w") as file:
        file.writelines(pieces)


def tree(size: int, deepest: int = 12) -> list[list[str]]:
    """The call paths of a random tree, each after its parent."""
    draw = random.Random(1)
    paths = [["main"]]
    known = set()
    while len(paths) < size:
        path = [*draw.choice(paths[-50:] if draw.random() < 0.5 else paths), draw.choice(ROUTINES)]
        if len(path) <= deepest and tuple(path) not in known:
            known.add(tuple(path))
            paths.append(path)
    return paths


def long_csv(path: Path, rows: int, events: int = 200, metrics: int = 1) -> None:
    seconds = planted.plant(max(rows // events // metrics, 1), events, [1])[0]
    column = "metric," * (metrics > 1)
    labels = [f"event_{e}," + f"counter_{m}," * (metrics > 1) for m in range(metrics) for e in range(events)]
    lines = (
        "".join([f"{rank},0,{label}{value:.8g},100\n" for label, value in zip(labels, row.tolist() * metrics)])
        for rank, row in enumerate(seconds)
    )
    write(path, [f"rank,thread,event,{column}exclusive,calls\n", *lines])


def matrix_csv(path: Path, threads: int, events: int = 200) -> None:
    planted.write_csv(path, planted.plant(threads, events, planted.LARGE_RUN)[0])


def folded(path: Path, stacks: int) -> None:
    draw = random.Random(2)
    write(path, sorted(f"{';'.join(frames)} {draw.randrange(1, 500)}\n" for frames in tree(stacks, 20)))


def perf_script(path: Path, samples: int) -> None:
    draw = random.Random(3)
    stacks = [
        "".join(f"\t{0x401000 + 64 * len(name):16x} {name}+0x{draw.randrange(999):x} (/opt/app)\n" for name in p[::-1])
        for p in tree(5000)
    ]
    heading = "app {0}/{1} [{2:03}] {3:.6f}:     250000 cpu-clock:u: \n"
    write(
        path,
        (heading.format(900, 900 + i % 8, i % 8, 10 + i / 4e4) + draw.choice(stacks) + "\n" for i in range(samples)),
    )


def callgrind(path: Path, blocks: int) -> None:
    """A block is twenty lines of a routine's own costs, and a call."""
    draw = random.Random(4)
    costs = [[draw.randrange(10**digits) for digits in (6, 5, 4, 2)] for _ in range(1000)]
    lines = [f"+{draw.randrange(1, 9)} +1 {' '.join(map(str, cost))}\n" for cost in costs]
    firsts = [draw.randrange(980) for _ in range(blocks)]
    sums = np.cumsum([[0] * 4, *costs], axis=0)
    totals = (sums[np.array(firsts) + 20] - sums[firsts]).sum(axis=0)

    def pieces() -> Iterator[str]:
        yield "# callgrind format\nversion: 1\ncreator: callgrind-3\ncmd: ./app\npositions: instr line\n"
        yield "events: Ir Dr Dw D1mr\nob=(1) /opt/app\nfl=(1) app.cpp\n"
        yield from (f"fn=({n + 1}) {name}\n" for n, name in enumerate(ROUTINES))
        for first in firsts:
            caller = draw.randrange(1, len(ROUTINES))
            callee = draw.randrange(caller + 1, min(caller + 20, len(ROUTINES)) + 1)
            yield f"fn=({caller})\n{''.join(lines[first:first + 20])}cfn=({callee})\ncalls=3 0x40 9\n{lines[first]}\n"
        yield f"totals: {' '.join(map(str, totals))}\n"

    write(path, pieces())


def parents(paths: list[list[str]]) -> list[int]:
    number = {tuple(frames): n for n, frames in enumerate(paths)}
    return [number.get(tuple(frames[:-1]), -1) for frames in paths]


def cali(path: Path, ranks: int) -> None:
    draw = random.Random(5)
    paths = tree(200)
    attributes = [("region", 20), ("mpi.rank", 1), ("sum#time.duration.ns", 5), ("sum#region.count", 5)]

    def pieces() -> Iterator[str]:
        yield "__rec=node,id=20,attr=10,data=268,parent=3\n"
        for n, (name, parent) in enumerate([*attributes, ("mpi.world.size", 1)]):
            yield f"__rec=node,id={21 + n},attr=8,data={name},parent={parent}\n"
        for n, parent in enumerate(parents(paths)):
            yield f"__rec=node,id={30 + n},attr=21,data={paths[n][-1]}{f',parent={30 + parent}' * (parent >= 0)}\n"
        for rank in range(ranks):
            for n in range(len(paths)):
                yield f"__rec=ctx,ref={30 + n},attr=22=23=24,data={rank}={draw.randrange(10**9)}=100\n"
        yield f"__rec=globals,attr=25,data={ranks}\n"

    write(path, pieces())


def caliper_json(path: Path, ranks: int) -> None:
    draw = random.Random(6)
    paths = tree(200)
    rows = (
        f"    [ {draw.randrange(10**6)}.000000, {rank}, {draw.randrange(10**6)}.000000, {n} ]"
        for n in range(len(paths))
        for rank in range(ranks)
    )
    rest = {
        "columns": ["inclusive#sum#time.duration", "mpi.rank", "sum#time.duration", "path"],
        "column_metadata": [{"is_value": True}] * 3 + [{"is_value": False}],
        "nodes": [
            {"label": frames[-1], "column": "path"} | ({"parent": parent} if parent >= 0 else {})
            for frames, parent in zip(paths, parents(paths))
        ],
    }
    write(path, ['{\n  "data": [\n', ",\n".join(rows), "\n  ],\n", json.dumps(rest)[1:], "\n"])


def gptl_table(draw: random.Random, paths: list[list[str]]) -> str:
    """The paths are in the order of a walk through the tree. Each level takes a hundredth of the one above."""
    rows = (
        f"{'  ' * len(frames) + f'{frames[-1]}_{n}':60} {100:8} {'-':>6} "
        f"{draw.uniform(1e8, 2e8) / 100 ** len(frames):12.6f} {0.5:12.6f} {0.1:12.6f} {0.001:12.6f}\n"
        for n, frames in enumerate(paths)
    )
    header = f"Stats for thread 0:\n{'':60}   Called  Recurse    Wallclock   max   min   UTR Overhead\n"
    return f"{header}{''.join(rows)}\nTotal calls = {100 * len(paths)}\n\n"


def gptl(path: Path, ranks: int) -> None:
    draw = random.Random(7)
    paths = sorted(tree(200, 4))
    write(path, (f"************ PROCESS {r:6} ************\n\n{gptl_table(draw, paths)}" for r in range(ranks)))


def rank_files(path: Path, ranks: int, timers: int = 20) -> None:
    draw = random.Random(8)
    paths = sorted(tree(timers, 4))
    path.mkdir()
    for rank in range(ranks):
        (path / f"timing.{rank}").write_text(gptl_table(draw, paths))


def large_rank_files(path: Path, ranks: int) -> None:
    rank_files(path, ranks, 200)


COUNTS = [2, 4, 8, 16, 32, 64, 128, 256]


def extrap_series(paths: int) -> Iterator[tuple[str, str, list[list[float]]]]:
    """A call path, a metric, and five repetitions at each count."""
    random = np.random.default_rng(9)
    for frames in tree(paths, 6):
        for metric in "time", "visits", "bytes_sent":
            values = random.uniform(1, 1.1, (len(COUNTS), 5)) * 100 / np.array(COUNTS)[:, None]
            yield "->".join(frames), metric, np.round(values, 6).tolist()


def extrap_text(path: Path, paths: int) -> None:
    blocks = (
        f"REGION {name}\nMETRIC {metric}\n" + "".join(f"DATA {' '.join(map(str, row))}\n" for row in values)
        for name, metric, values in extrap_series(paths)
    )
    write(path, [f"PARAMETER p\nPOINTS {' '.join(map(str, COUNTS))}\n", *blocks])


def extrap_json(path: Path, paths: int) -> None:
    measurements: dict[str, dict[str, object]] = {}
    for name, metric, values in extrap_series(paths):
        measurements.setdefault(name, {})[metric] = [{"point": [p], "values": v} for p, v in zip(COUNTS, values)]
    path.write_text(json.dumps({"parameters": ["p"], "measurements": measurements}))


def extrap_lines(path: Path, paths: int) -> None:
    write(
        path,
        (
            f'{{"params": {{"p": {count}}}, "callpath": "{name}", "metric": "{metric}", "value": {row}}}\n'
            for name, metric, values in extrap_series(paths)
            for count, row in zip(COUNTS, values)
        ),
    )


def timing_table(path: Path, rows: int) -> None:
    draw = random.Random(10)
    runs = ((COUNTS[i % 8], ("gcc", "clang", "icx", "nvhpc")[i // 8 % 4], 1000 << i // 32 % 5) for i in range(rows))
    lines = (f"{p},{compiler},{size},{size / p * draw.uniform(1, 1.1):.4f}\n" for p, compiler, size in runs)
    write(path, ["cores,compiler,size,time\n", *lines])


def history(path: Path, runs: int) -> None:
    """The time rises by a tenth in the middle."""
    draw = random.Random(11)
    write(path, ["build,time\n", *(f"{i},{draw.gauss(10 + (2 * i > runs), 0.1):.4f}\n" for i in range(runs))])


def deep_stack(path: Path, depth: int) -> None:
    path.write_text(";".join(f"f{i}" for i in range(depth)) + " 1\n")


def small_run(path: Path, metadata: Callable[[int], str], counters: int) -> None:
    planted.write_tau(path, planted.plant(8, 20, [1])[0])
    listed = "".join(f'"Counter {n}" 4 {n + 2} {n} {n + 1} {4 * (n + 1) ** 2 + 2}\n' for n in range(counters))
    for rank in range(8):
        file = path / f"profile.{rank}.0.0"
        text = file.read_text().replace("</metadata>", f"{metadata(rank)}</metadata>")
        file.write_text(f"{text}{counters} userevents\n# eventname numevents max min mean sumsqr\n{listed}")


def many_keys(path: Path, keys: int) -> None:
    """Every other key differs between the ranks."""
    pair = "<attribute><name>Key {}</name><value>{}</value></attribute>"
    small_run(path, lambda rank: "".join(pair.format(k, rank * (k % 2)) for k in range(keys)), 0)


def many_counters(path: Path, counters: int) -> None:
    small_run(path, lambda rank: "", counters)


def lammps_log(path: Path, lines: int) -> None:
    """The sample log, with rows of numbers before its report."""
    sample = (Path(__file__).resolve().parents[2] / "data/logs/slurm-4101.out").read_text()
    start, report = sample.split("Loop time", 1)
    rows = (f"{step:9} 0.7594175 -5.7617824 0 -4.6226910 0.20729575\n" for step in range(lines))
    write(path, [start, *rows, "Loop time", report])


def program_output(path: Path, lines: int) -> None:
    steps = (f"step {step}: residual {1 / (step + 1):.6e}, {step % 50} iterations\n" for step in range(lines))
    write(path, ["Running on 8 processes\n", *steps, "Total time: 81.5 s\n"])
