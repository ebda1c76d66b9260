"""What a user writes without perfmine: read a TAU directory, then cluster it with scikit-learn.

usage: python_peer.py DIRECTORY K
"""
import os
import sys

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans


def load(folder: str) -> NDArray[np.float64]:
    columns: dict[str, int] = {}
    rows = []
    for name in sorted(os.listdir(folder), key=lambda name: int(name.split(".")[1])):
        with open(os.path.join(folder, name)) as file:
            count = int(file.readline().split()[0])
            file.readline()
            events, values = [], []
            for _ in range(count):
                event, rest = file.readline()[1:].split('" ', 1)
                events.append(columns.setdefault(event, len(columns)))
                values.append(float(rest.split(" ", 3)[2]))
        rows.append((np.array(events), np.array(values)))
    seconds = np.zeros((len(rows), len(columns)))
    for thread, (positions, microseconds) in enumerate(rows):
        seconds[thread, positions] = microseconds / 1e6
    return seconds


if __name__ == "__main__":
    print(KMeans(int(sys.argv[2]), n_init=10, random_state=0).fit(load(sys.argv[1])).inertia_)
