"""Reading a synthetic trace in the layout of PyTorch's profiler, against Python's json.load."""
import random
import sys
from pathlib import Path

from harness import MIB, PERFMINE, cached, heading, measure, row

LOAD = "import json, os, sys\nfor path in sys.argv[1:]: trace = json.load(open(path))\nos._exit(0)"


def event(category: str, name: str, ids: tuple[int, int], start: float, length: float, arguments: str) -> str:
    return (
        f'  {{\n    "ph": "X", "cat": "{category}", "name": "{name}", "pid": {ids[0]}, "tid": {ids[1]},\n'
        f'    "ts": {start:.3f}, "dur": {length:.3f},\n    "args": {{\n      {arguments}\n    }}\n  }},\n'
    )


def launch(number: int, kind: int, length: float) -> tuple[str, str]:
    """Two nested operators; and their launch, its kernel and the arrows between these."""
    start = 4.4e12 + 60.0 * number
    ids = f'"External id": {number}'
    operator = f'{ids},"Record function id": {number}, "Sequence number": {number}, "Ev Idx": {number}'
    kernel = (
        f'{ids}, "queued": 0, "device": 0, "context": 1, "stream": 7, "correlation": {number}, '
        '"registers per thread": 32, "shared memory": 0, "grid": [512, 1, 1], "block": [128, 1, 1]'
    )
    name = f"void at::native::vectorized_elementwise_kernel<4, at::native::Functor{kind}<float>>(int, float*)"
    arrow = f'"id": {number}, "pid": 0, "tid": 7, "ts": {start + 20:.3f}, "cat": "ac2g", "name": "ac2g"'
    return (
        event("cpu_op", f"aten::layer{kind % 20}", (4711, 4711), start, 50, operator)
        + event("cpu_op", f"aten::op{kind}", (4711, 4711), start + 5, 40, operator),
        event("kernel", name, (0, 7), start + 20, length, kernel)
        + event("cuda_runtime", "cudaLaunchKernel", (4711, 4711), start + 9, 7, f'{ids}, "correlation": {number}')
        + f'  {{\n    "ph": "f", {arrow}\n  }},\n  {{\n    "ph": "s", {arrow}\n  }},\n',
    )


def synthetic(ranks: int, size: int) -> Path:
    def make(path: Path) -> None:
        path.mkdir()
        count = size // ranks // len("".join(launch(100000, 10, 10)))
        for rank in range(ranks):
            with open(path / f"worker{rank}.pt.trace.json", "w") as file:
                file.write(f'{{"distributedInfo": {{"rank": {rank}, "world_size": {ranks}}}, "traceEvents": [\n')
                for half in 0, 1:
                    draw = random.Random(rank)
                    file.writelines(launch(i + 1, draw.randrange(200), draw.uniform(2, 55))[half] for i in range(count))
                file.write("{}]}\n")

    return cached(f"trace-{ranks}x{size // ranks // MIB}", make)


def traces(sizes: list[int]) -> None:
    heading("Traces", "files", "size", "`json.load`", "command", "time", "times as fast", "memory", "of the size")
    for ranks in 1, 8:
        folder = synthetic(ranks, sizes[-1] * 8192)
        files = sorted(folder.iterdir())
        size = sum(file.stat().st_size for file in files) / MIB
        commands = "profile", "gpu", "timeline"
        peer, *costs = measure([[sys.executable, "-c", LOAD, *files], *([PERFMINE, c, folder] for c in commands)], 3)
        for command, own in zip(commands, costs):
            speed = f"{own.seconds:.2f} s", f"{peer.seconds / own.seconds:.1f}"
            memory = f"{own.mebibytes:.0f} MiB", f"{own.mebibytes / size:.0%}"
            row(ranks, f"{size:,.0f} MiB", f"{peer.seconds:.1f} s", f"`{command}`", *speed, *memory)
