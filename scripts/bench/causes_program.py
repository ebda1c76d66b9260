"""A simulated bulk-synchronous program with one planted cause of lost time, and its synthetic TAU profiles."""
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
NAMES = "advec calc3 drv_b eos fluxk gradq hydro kern2 lagr mixup pdv remap smooth tend upd_v visc".split()
CORES, HOST, STEPS, FOLD = [4, 8, 16, 32, 64, 128], 16, 24, 25  # a simulated step stands for FOLD real ones
# Idle OpenMP workers are booked to either of these, as the runtime ends its barrier late or at once.
BARRIER, WORKER = "OpenMP_Sync_Region_Barrier_Implicit", "OpenMP_Thread_Type_ompt_thread_worker"


@dataclass(frozen=True)
class Case:
    kind: str
    seed: int
    variant: int
    weak: bool
    threads: int
    unrecorded: bool  # the workers' idle time is left out of the profile, as Score-P does
    strength: float = 0.0


class Run:
    """A clock for each rank, and the seconds and calls that each thread has spent in each event."""

    def __init__(self, ranks: int, threads: int, sync: bool, idle: str) -> None:
        self.clock, self.sync, self.idle, self.sizes = np.zeros(ranks), sync, idle, [(0, 0.0)]
        self.time: dict[str, Array] = defaultdict(lambda: np.zeros((ranks, threads)))
        self.calls: dict[str, int] = defaultdict(int)
        self.inside = {BARRIER}  # the events of parallel regions
        self.places: list[str] = []  # right answers

    def alone(self, event: str, seconds: Array | float, calls: int = FOLD) -> None:
        """The first thread of each rank spends the time, and the others idle."""
        self.time[event][:, 0] += seconds
        if self.idle:
            self.time[self.idle][:, 1:] += np.reshape(seconds, (-1, 1))
        self.calls[event] += calls
        self.clock = self.clock + seconds

    def parallel(self, event: str, seconds: Array) -> None:
        self.time[event] += seconds
        self.time[BARRIER] += seconds.max(1, keepdims=True) - seconds
        self.calls[event] += FOLD
        self.calls[BARRIER] += FOLD
        self.inside.add(event)
        self.clock = self.clock + seconds.max(1)

    def halo(self, seconds: Array) -> None:
        width = 2 ** (len(self.clock).bit_length() // 2)
        ready = np.max([np.roll(self.clock, s) for s in (0, 1, -1, width, -width)], axis=0)
        self.alone("MPI_Waitall()", ready - self.clock + 0.85 * seconds)
        self.alone("MPI_Isend()", 0.1 * seconds, 4 * FOLD)
        self.alone("MPI_Irecv()", 0.05 * seconds, 4 * FOLD)
        self.sizes.append((4 * FOLD, 65536.0))

    def collective(self, event: str, seconds: Array | float, calls: int = FOLD) -> None:
        apart = self.sync and "File" not in event
        self.alone("MPI Collective Sync" if apart else event, self.clock.max() - self.clock, calls * apart)
        self.alone(event, seconds, calls)


def simulate(case: Case, cores: int) -> Run:
    plan, rng = np.random.default_rng(case.seed), np.random.default_rng([case.seed, cores])
    kind, s, p, part = case.kind, case.strength, cores // case.threads, cores / CORES[-1]
    names = [str(name) for name in plan.permutation(NAMES)]
    step = plan.uniform(0.5, 3)  # seconds of computing in a step of the largest run
    shares = plan.dirichlet(np.full(6, 2.0))
    target = int(np.argsort(-shares)[plan.integers(2)])
    work = step * shares * part ** (plan.uniform(-0.015, 0.025, 6) - (not case.weak))
    jitter, network, slow = plan.uniform(0.005, 0.025), plan.uniform(0.01, 0.04), plan.integers(8)
    sync, idle = plan.random() < 0.5, str(plan.choice([WORKER, BARRIER]))
    run = Run(p, case.threads, sync, "" if case.unrecorded else idle)
    place, host = (np.arange(p) + 0.5) / p, np.arange(p) * case.threads // HOST
    load = rng.normal(1, 0.01, (6, p)) * rng.normal(1, 0.007, 8)[host] * rng.normal(1, 0.01)
    first = np.arange(p) == 0

    def noisy(sigma: float) -> Array:
        return np.array(np.exp(rng.normal(0, sigma, p)))

    run.places = [names[target]] if kind in ("imbalance", "bandwidth") else [names[6]]
    if kind == "imbalance":
        shape = [place ** 2, np.exp(-((place - 0.4) / 0.1) ** 2), rng.gamma(2, 1, p), place < 0.25][case.variant % 4]
        load[target] *= (1 + s * shape) / np.mean(1 + s * shape)
    elif kind == "slow-node":  # a throttled clock slows all routines alike; bad memory does not
        load *= 1 + s * np.outer(plan.uniform(0.3, 1.3, 6) if case.variant % 2 else np.ones(6), host == slow)
        run.places = [f"node{slow:03}"]
    elif kind == "bandwidth":  # four cores do not yet fill a host's memory channels
        load[target] *= 1 + s * (min(cores, HOST) - 4) / (HOST - 4)
    elif kind in ("collective", "latency", "io", "startup"):
        run.places = {"collective": [["MPI_Alltoall()"], ["MPI_Allgather()"], ["MPI_Alltoallv()"]][case.variant % 3],
                      "latency": ["MPI_Send()", "MPI_Recv()", ""], "startup": ["MPI_Init()"],
                      "io": [["MPI_File_write_all()"], ["write()"]][case.variant % 2]}[kind]

    cost = s * step
    launch = 0.2 * step * part ** 0.3 + (kind == "startup") * cost * STEPS * part ** (0.5 * (case.variant % 3))
    run.alone("MPI_Init()", launch * noisy(0.01), 1)
    run.alone(names[7], first * 0.1 * step, 1)
    run.collective("MPI_Bcast()", 1e-3, 1)
    for i in range(STEPS):
        for k in range(6):
            detour = rng.exponential(0.01 * step, (p, 1)) * (rng.random((p, 1)) < 0.003)
            scatter = np.exp(rng.normal(0, jitter, (p, case.threads)))
            run.parallel(names[k], work[k] * load[k][:, None] * scatter + detour)
            if k % 2:
                run.halo(network * step / 3 * part ** (0 if case.weak else -2 / 3) * noisy(0.2) * (p > 1))
            if k != 2:
                continue
            grown = cost * (part if case.weak else 1)
            if kind == "serial" and s:
                run.alone(names[6], first * grown)
            elif kind == "replicated" and s:
                run.parallel(names[6], cost * np.outer(load[0], np.ones(case.threads)))
            elif kind == "openmp" and s:
                run.alone(names[6], cost * (1 if case.weak else 1 / part) * load[0])
            elif kind == "collective":
                run.collective(run.places[0], cost * part ** (1, 0.7)[case.variant % 2] * noisy(0.03))
            elif kind == "latency":
                each = (1.5e-6, 3e-6, 6e-6)[case.variant % 3]
                messages = int(cost / each * part ** 0.3) * (p > 1)
                run.alone("MPI_Send()", 0.35 * each * messages * noisy(0.03), messages)
                run.alone("MPI_Recv()", 0.65 * each * messages * noisy(0.03), messages)
                run.sizes.append((messages, 64.0))
            elif kind == "io" and i % 6 == 5:
                write = run.collective if "MPI" in run.places[0] else run.alone
                write(run.places[0], 6 * grown * noisy(0.02 if "MPI" in run.places[0] else 0.15), 10)
        run.collective("MPI_Allreduce()", 4e-4 * step * np.log2(p) * noisy(0.1))
    run.collective("MPI_Finalize()", 0.01 * step, 1)
    return run


def calibrate(case: Case, share: float) -> tuple[Case, float]:
    """The strength at which the cause costs about this share of the largest run, and the gain from mending it."""
    base, low, high = simulate(case, CORES[-1]).clock.max(), 0.03, 60.0
    for _ in range(8):
        case = replace(case, strength=(low * high) ** 0.5)
        total = simulate(case, CORES[-1]).clock.max()
        sharers = {"openmp": case.threads, "serial": CORES[-1], "replicated": CORES[-1]}.get(case.kind, np.inf)
        mended = base + (total - base) / sharers  # needed work is shared out, not dropped
        low, high = (case.strength, high) if 1 - mended / total < share else (low, case.strength)
    return case, (total - mended) * (0.15 <= 1 - mended / total <= 0.35)


def write_tau(run: Run, folder: Path) -> None:
    folder.mkdir(parents=True)
    top = run.time.pop(WORKER, 0 * run.time[BARRIER])
    count, size = np.array(run.sizes[1:]).T
    for rank, thread in np.ndindex(top.shape):
        lines = []
        for event, seconds in run.time.items():
            group = "MPI" if event[:3] == "MPI" else {"write()": "TAU_IO", BARRIER: "TAU_OPENMP"}.get(event, "TAU_USER")
            if (micros := seconds[rank, thread] * 1e6) > 0:
                lines.append(f'"{event}" {run.calls[event]} 0 {micros:.0f} {micros:.0f} 0 GROUP="{group}" ')
        idle = top[rank, thread] * 1e6
        whole = idle + sum(seconds[rank, thread] for seconds in run.time.values()) * 1e6
        if top.shape[1] > 1:  # the timers of TAU's OMPT interface, around the parallel routines
            inside = whole - idle if thread else sum(run.time[e][rank, 0] for e in run.inside) * 1e6
            outer = WORKER if thread else "OpenMP_Parallel_Region step"
            regions = run.calls[BARRIER]
            lines += [f'"OpenMP_Implicit_Task" {regions} {2 * regions} 10 {inside + 10:.0f} 0 GROUP="TAU_OPENMP" ',
                      f'"{outer}" {1 if thread else regions} {regions} {idle + 10:.0f} {inside + idle + 20:.0f} 0 '
                      'GROUP="TAU_OPENMP" ']
        lines.insert(0, f'".TAU application" 1 {len(lines)} 50 {whole + 70:.0f} 0 GROUP="TAU_DEFAULT" ')
        pairs = {"Metric Name": "TIME", "Hostname": f"node{rank * top.shape[1] // HOST:03}"}
        meta = "".join(f"<attribute><name>{k}</name><value>{v}</value></attribute>" for k, v in pairs.items())
        counters = ["0 userevents"] if thread else [
            "1 userevents", "# eventname numevents max min mean sumsqr",
            f'"Message size sent to all nodes" {count.sum():.0f} {size.max()} {size.min()} '
            f"{count @ size / count.sum()} {count @ size ** 2}"]
        (folder / f"profile.{rank}.0.{thread}").write_text("\n".join([
            f"{len(lines)} templated_functions_MULTI_TIME",
            f"# Name Calls Subrs Excl Incl ProfileCalls # <metadata>{meta}</metadata>",
            *lines, "0 aggregates", *counters, ""]))
