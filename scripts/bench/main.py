"""perfmine's benchmark, on synthetic data. It prints the tables of docs/performance.md and accuracy/clusters.md."""
import argparse
import os

import numpy as np
import sklearn

import cube
import formats
import growth
import mpi
import numerics
import report
import store
import traces
import whole_runs

PARTS = {
    "reading": whole_runs.reading,
    "formats": formats.formats,
    "kernels": numerics.kernels,
    "optima": numerics.optima,
    "growth": growth.growth,
    "groups": numerics.groups,
    "plots": whole_runs.plots,
    "mpi": mpi.mpi,
    "store": store.store,
    "cube": cube.cube,
    "traces": traces.traces,
    "report": report.report,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--quick", action="store_true", help="leave out 131,072 threads")
    arguments = parser.parse_args()
    for part in set(arguments.parts) - set(PARTS):
        parser.error(f"no part '{part}'; choose from {', '.join(PARTS)}")
    print(f"{len(os.sched_getaffinity(0))} cores, NumPy {np.__version__}, scikit-learn {sklearn.__version__}")
    for part in arguments.parts or PARTS:
        PARTS[part]([16384] if arguments.quick else [16384, 131072])


if __name__ == "__main__":
    main()
