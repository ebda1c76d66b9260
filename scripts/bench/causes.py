"""How often `perfmine diagnose` names the cause that was planted in a simulated scaling study.

The true gain is what the largest run saves when it is simulated again, with the same noise, without the cause.
A study passes if the first finding has the right place and rule, and seconds within 25% of that gain. A healthy
one passes if nothing is critical. The baseline names the event whose mean lies furthest above ideal scaling.
"""
import argparse
import csv
import io
import re
import tempfile
from pathlib import Path

import numpy as np

from causes_program import CORES, Case, Run, calibrate, simulate, write_tau
from harness import PERFMINE, heading, output, row

VARIANTS = 12
# The rules that may report each cause.
RULES: dict[str, set[str]] = {
    "serial": {"serial"},
    "imbalance": {"imbalance"},
    "slow-node": {"slow_host"},
    "collective": {"growth", "communication"},
    "latency": {"small_messages"},
    "replicated": {"serial", "poor_scaling"},
    "io": {"io"},
    "bandwidth": {"poor_scaling", "growth"},
    "openmp": {"serial"},
    "startup": {"startup", "growth"},
    "healthy": set(),
}


def draw_case(seed: int, kind: str, variant: int, team: int, unrecorded: bool) -> tuple[Case, float]:
    """A case whose cause costs 15% to 35% of the largest run, and the true gain."""
    rng, gain = np.random.default_rng([seed, list(RULES).index(kind), variant]), 0.0
    weak, threads = variant // 4 == 1 and kind != "replicated", team if variant > 8 or kind == "openmp" else 1
    while not gain:
        case = Case(kind, int(rng.integers(2 ** 31)), variant, weak, threads, unrecorded)
        case, gain = (case, 1.0) if kind == "healthy" else calibrate(case, rng.uniform(0.15, 0.35))
    return case, gain


def baseline_is_right(case: Case, first: Run, last: Run) -> bool:
    shrink = 1 if case.weak else CORES[0] / CORES[-1]
    loss = {event: time.mean() - shrink * np.mean(first.time.get(event, 0)) for event, time in last.time.items()}
    worst = max(loss, key=loss.__getitem__)
    return bool(loss[worst] < 0.2 * last.clock.max()) if case.kind == "healthy" else worst in last.places


def diagnose(case: Case, runs: list[Run]) -> list[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        for run in runs:
            write_tau(run, Path(folder) / f"p{run.clock.size * case.threads}")
        return list(csv.DictReader(io.StringIO(output([PERFMINE, "diagnose", "-q", folder] + ["--weak"] * case.weak))))


def judge(case: Case, gain: float, places: list[str], findings: list[dict[str, str]]) -> list[bool]:
    """Whether the place is right, the rule too, and the seconds too."""
    if case.kind == "healthy":
        return [all(finding["severity"] != "critical" for finding in findings)] * 3
    if not findings:
        return [False] * 3
    first = findings[0]
    place = places[0] in first["evidence"] if case.kind == "slow-node" else first["event"] in places
    rule = place and first["rule"] in RULES[case.kind]
    if case.kind == "bandwidth":
        rule = rule and bool(re.search("memory|bandwidth", first["evidence"] + first["advice"]))
    return [place, rule, rule and abs(float(first["seconds"] or 0) / gain - 1) <= 0.25]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=[1], metavar="SEED")
    parser.add_argument("--threads", type=int, default=4, choices=(2, 4), help="of a rank that has several")
    parser.add_argument("--unrecorded", action="store_true", help="leave the workers' idle time out of the profiles")
    arguments = parser.parse_args()
    scores = {name: np.zeros(5, int) for name in [*RULES, "MPI only", "MPI and threads", "all"]}
    for seed in arguments.seeds:
        for kind in RULES:
            for variant in range(VARIANTS):
                case, gain = draw_case(seed, kind, variant, arguments.threads, arguments.unrecorded)
                runs = [simulate(case, cores) for cores in CORES]
                baseline = baseline_is_right(case, runs[0], runs[-1])
                right = judge(case, gain, runs[-1].places, diagnose(case, runs))
                for name in kind, "MPI and threads" if case.threads > 1 else "MPI only", "all":
                    scores[name] += [1, *right, baseline]
    heading("Planted causes", "cause", "studies", "place", "and rule", "and seconds", "baseline's place")
    for name, score in scores.items():
        row(name, *score)


if __name__ == "__main__":
    main()
