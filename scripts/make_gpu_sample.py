"""Writes data/gpu, a synthetic trace in the form of PyTorch's profiler: make_gpu_sample.py FOLDER

Four ranks train for ten steps. All times are microseconds, and data/README.md lists what is planted.
"""
import gzip
import json
import random
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

RANKS, STEPS, LAYERS, TENSORS = 4, 10, 4, 40
SLOW_RANK = 2
COMPUTE_STREAM, NCCL_STREAM = 7, 20
LAUNCH, LATENCY, TRANSFER = 8, 2, 2500
GEMM = "ampere_sgemm_128x64_{}"
ELEMENTWISE = "void at::native::vectorized_elementwise_kernel<4, at::native::{0}<float>>(int, at::native::{0}<float>)"
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*, unsigned long, ncclWork*)"


class Rank:
    def __init__(self, number: int) -> None:
        self.number = number
        self.pid = self.thread = 1000 + 10 * number
        self.now = 0
        self.free = {COMPUTE_STREAM: 0, NCCL_STREAM: 0}
        self.links = 0
        self.noise = random.Random(number)
        self.events: list[dict[str, object]] = []

    def vary(self, length: int) -> int:
        return round(length * (0.98 + 0.04 * self.noise.random()))

    @contextmanager
    def call(self, name: str, category: str = "cpu_op", **args: int) -> Iterator[None]:
        start = self.now
        self.now += 1
        yield
        self.events.append({"ph": "X", "cat": category, "name": name, "pid": self.pid, "tid": self.thread,
                            "ts": start, "dur": self.now - start, "args": args})

    def launch(self, name: str = "cudaLaunchKernel", length: int = LAUNCH) -> None:
        self.links += 1
        with self.call(name, "cuda_runtime", correlation=self.links):
            self.now += length

    def run(self, name: str, stream: int, start: int, end: int, category: str = "kernel", **args: int) -> None:
        self.free[stream] = end
        self.events.append({"ph": "X", "cat": category, "name": name, "pid": self.number, "tid": stream,
                            "ts": start, "dur": end - start,
                            "args": {"device": self.number, "stream": stream, "correlation": self.links, **args}})

    def operator(self, name: str, kernel: str, length: int) -> None:
        with self.call(name):
            self.now += self.vary(50)
            self.launch()
        start = max(self.now, self.free[COMPUTE_STREAM]) + LATENCY
        self.run(kernel, COMPUTE_STREAM, start, start + self.vary(length))

    def load(self, step: int) -> None:
        with self.call("DataLoader.__next__", "user_annotation"):
            self.now += self.vary(3000 + 600 * step if self.number == SLOW_RANK else 1500)
        with self.call("aten::copy_"):
            length = self.vary(1600)
            self.launch("cudaMemcpyAsync", length + 20)
        self.run("Memcpy HtoD (Pageable -> Device)", COMPUTE_STREAM, self.now - length, self.now, "gpu_memcpy",
                 bytes=16_000_000)

    def all_reduce(self) -> Generator[int, int, None]:
        """Yields when this rank is ready, and is sent when the last one is."""
        with self.call("nccl:all_reduce", "user_annotation"):
            self.launch()
        start = max(self.now, *self.free.values()) + LATENCY
        self.run(ALL_REDUCE, NCCL_STREAM, start, (yield start) + TRANSFER)

    def train(self, step: int) -> Generator[int, int, None]:
        with self.call(f"ProfilerStep#{step}", "user_annotation"):
            self.load(step)
            with self.call("forward", "user_annotation"):
                for _ in range(LAYERS):
                    self.operator("aten::mm", GEMM.format("nn"), 900)
                    self.operator("aten::relu", ELEMENTWISE.format("ReluFunctor"), 60)
            with self.call("backward", "user_annotation"):
                self.thread += 1
                for layer in range(LAYERS):
                    self.operator("aten::mm", GEMM.format("nt"), 1700)
                    if layer % 2:
                        yield from self.all_reduce()
                self.thread -= 1
            self.free[COMPUTE_STREAM] = self.free[NCCL_STREAM]
            with self.call("Optimizer.step", "user_annotation"):
                for _ in range(TENSORS):
                    self.operator("aten::add_", ELEMENTWISE.format("AddFunctor"), 5)
            with self.call("aten::item"):
                self.launch("cudaStreamSynchronize", max(self.free[COMPUTE_STREAM] - self.now, 0) + 5)

    def write(self, folder: Path) -> None:
        trace = {"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": "synthetic GPU"}],
                 "distributedInfo": {"backend": "nccl", "rank": self.number, "world_size": RANKS},
                 "traceEvents": self.events}
        text = json.dumps(trace).replace('{"ph"', '\n{"ph"')
        (folder / f"rank{self.number}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def main() -> None:
    ranks = [Rank(number) for number in range(RANKS)]
    for step in range(STEPS):
        running = [rank.train(step) for rank in ranks]
        ready = [next(steps) for steps in running]
        while ready:
            last, ready = max(ready), []
            for steps in running:
                try:
                    ready.append(steps.send(last))
                except StopIteration:
                    pass
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for rank in ranks:
        rank.write(folder)


if __name__ == "__main__":
    main()
