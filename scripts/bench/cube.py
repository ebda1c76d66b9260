"""A large synthetic CUBE file against a plain reading of it, at two sizes."""
import io
import struct
import tarfile
from pathlib import Path

import numpy as np

from harness import MIB, PERFMINE, cached, heading, measure, row

CALLS = 400
METRICS = [("visits", "EXCLUSIVE", "UINT64"), ("time", "INCLUSIVE", "DOUBLE")]
METRICS += [(f"COUNTER_{number}", "EXCLUSIVE", "UINT64") for number in range(2)]


def anchor(ranks: int) -> str:
    """`main` calls all the other routines, and a node holds 64 ranks."""
    metrics = "".join(
        f'<metric id="{number}" type="{flavour}"><uniq_name>{name}</uniq_name><dtype>{dtype}</dtype></metric>\n'
        for number, (name, flavour, dtype) in enumerate(METRICS)
    )
    names = ["main", *(f"routine_{i}" for i in range(1, CALLS))]
    regions = "".join(f'<region id="{i}"><name>{name}</name></region>\n' for i, name in enumerate(names))
    calls = "".join(f'<cnode id="{i}" calleeId="{i}"/>\n' for i in range(1, CALLS))
    nodes = "".join(
        f'<systemtreenode Id="{first}"><name>node {first // 64}</name>\n'
        + "".join(
            f'<locationgroup Id="{i}"><name>MPI Rank {i}</name><rank>{i}</rank><type>process</type>\n'
            f'<location Id="{i}"><name>Master thread</name><rank>0</rank><type>thread</type></location>'
            "</locationgroup>\n"
            for i in range(first, min(first + 64, ranks))
        )
        + "</systemtreenode>\n"
        for first in range(0, ranks, 64)
    )
    return (
        f'<cube version="4.4"><attr key="Creator" value="synthetic"/><metrics>{metrics}</metrics>'
        f'<program>{regions}<cnode id="0" calleeId="0">{calls}</cnode></program><system>{nodes}</system></cube>'
    )


def synthetic(ranks: int) -> Path:
    def make(path: Path) -> None:
        random = np.random.default_rng(1)
        index = b"CUBEX.INDEX" + struct.pack(f"<IHBI{CALLS}I", 1, 0, 1, CALLS, *range(CALLS))
        path.mkdir()
        with tarfile.open(path / "profile.cubex", "w", format=tarfile.USTAR_FORMAT) as archive:

            def add(name: str, content: bytes) -> None:
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))

            for number, (_, _, dtype) in enumerate(METRICS):
                values = random.integers(1, 1000, (CALLS, ranks)).astype("<f8" if dtype == "DOUBLE" else "<u8")
                values[0] = values.sum(axis=0)
                add(f"{number}.data", b"CUBEX.DATA" + values.tobytes())
                add(f"{number}.index", index)
            add("anchor.xml", anchor(ranks).encode())

    return cached(f"cube-{ranks}x{CALLS}", make) / "profile.cubex"


def cube(sizes: list[int]) -> None:
    title = f"CUBE: {CALLS} call paths, {len(METRICS)} metrics"
    heading(title, "ranks", "file", "`cat`", "`profile`", "ratio", "memory", "time against the row above")
    previous = 0.0
    for ranks in (sizes[-1] // 10, sizes[-1] // 10 * 10):
        path = synthetic(ranks)
        peer, own = measure([["cat", path], [PERFMINE, "profile", path]], 5)
        times = f"{peer.seconds:.3f} s", f"{own.seconds:.3f} s", f"{own.seconds / peer.seconds:.1f}"
        growth = f"{own.seconds / previous:.1f}" if previous else ""
        row(f"{ranks:,}", f"{path.stat().st_size / MIB:.0f} MiB", *times, f"{own.mebibytes:.0f} MiB", growth)
        previous = own.seconds
