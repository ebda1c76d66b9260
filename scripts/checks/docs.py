"""Runs the commands that README.md and docs/ show, and compares what they print: docs.py BUILD [PAGE...]

The commands of a page run in order in a scratch folder, which has data/ and what stand-ins.sh gives the page.
One must end with status 0, unless a comment says "exits with N" or the page shows its error.
"""
import os
import pty
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from fcntl import ioctl
from pathlib import Path
from termios import TIOCSWINSZ

from examples import OURS, Example, page_examples

ROOT = Path(__file__).resolve().parents[2]
STAND_INS = Path(__file__).resolve().with_name("stand-ins.sh")
WIDTHS = (80, 100, 110, 120, 200)
SKIPPED = 77

USAGE = re.compile(r"\[OPTIONS\]|INPUT\.\.\.| \[--")
HELPER = re.compile(r"(cat|echo|printf|sqlite3) ")
MISSING = re.compile(r"(dot|sqlite3|perfmine-mpi): (command not found|No such file)|built without libotf2")
REMARK = "perfmine: "
OFFER = "    perfmine "
FAILURE = re.compile(REMARK + r"(warning: regression|(?!note:|warning:))")


@dataclass
class Result:
    status: int
    out: str
    err: str


def run(command: str, folder: Path, width: int = WIDTHS[-1]) -> Result:
    """Standard output is a terminal, as it is for the reader."""
    screen, terminal = pty.openpty()
    ioctl(terminal, TIOCSWINSZ, struct.pack("4H", 50, width, 0, 0))
    with tempfile.TemporaryFile("w+", errors="replace") as err:
        shell = ["bash", "-o", "pipefail", "-c", f'source "$0"\n{command}', str(STAND_INS)]
        process = subprocess.Popen(shell, cwd=folder, stdin=subprocess.DEVNULL, stdout=terminal, stderr=err)
        os.close(terminal)
        out = b""
        with suppress(OSError):  # how a terminal ends
            while chunk := os.read(screen, 65536):
                out += chunk
        os.close(screen)
        status = process.wait()
        err.seek(0)
        return Result(status, out.decode(errors="replace"), err.read())


def pattern_of(lines: list[str]) -> re.Pattern[str]:
    """Spacing does not count, and ... stands for anything."""
    return re.compile(".*?".join(re.escape(" ".join(part.split())) for part in " ".join(lines).split("...")))


def prints_as_shown(example: Example, result: Result) -> bool:
    """A page may leave out notes and warnings."""
    remarks = [line for line in example.shown if line.startswith((REMARK, OFFER))]
    table = [line for line in example.shown if line not in remarks]
    return bool(pattern_of(table).fullmatch(" ".join(result.out.split()))) and all(
        pattern_of([remark]).search(" ".join(result.err.split())) for remark in remarks
    )


def ends_as_said(example: Example, status: int) -> bool:
    if said := re.search(r"#.*exits with (\d)", example.command):
        return status == int(said[1])
    return status in (1, 2, 3) if any(map(FAILURE.match, example.shown)) else status == 0


def try_example(example: Example, folder: Path) -> tuple[str, str]:
    """The outcome, and the details of one that needs attention."""
    if USAGE.search(example.command):
        return "usage lines, not run", ""
    if not OURS.search(example.command) and not HELPER.match(example.command):
        return "commands of other tools, not run", ""
    needed = max((len(line) for line in example.shown if not line.startswith(REMARK)), default=0)
    for width in [width for width in WIDTHS if width >= needed] or [needed]:
        result = run(example.command, folder, width)
        if missing := MISSING.search(result.err):
            return "skipped", missing[0]
        if not ends_as_said(example, result.status):
            return "failed", f"ended with {result.status}\n{result.err}"
        if not example.shown:
            return "ran", ""
        if prints_as_shown(example, result):
            return "ran and printed what is shown", ""
    return "failed", f"prints something else:\n{result.out}{result.err}"


def unpack_samples(folder: Path) -> None:
    """Some samples are folders, in the notation of tests/fuzz/targets.h."""
    for sample in ROOT.glob("tests/inputs/*/sample*"):
        content, place = sample.read_bytes(), folder / sample.parent.name / sample.name
        parts = re.split(rb"(?:\A|\n)-- (.+) --\n", content)
        files = {place: content} if parts[0] else {place / os.fsdecode(n): c for n, c in zip(parts[1::2], parts[2::2])}
        for path, body in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(body)


def check_page(page: Path, build: Path, scratch: Path) -> Counter[str]:
    name = os.path.relpath(page, ROOT)
    folder = Path(tempfile.mkdtemp(dir=scratch))
    (folder / "data").symlink_to(ROOT / "data")
    (folder / "build").symlink_to(build)
    prepared = run(f"set -e; stand_in {name}", folder)
    if prepared.status:
        print(f"{name}: its stand-ins cannot be made\n{prepared.err}")
        return Counter(failed=1)
    outcomes: Counter[str] = Counter()
    for example in page_examples(page.read_text(encoding="utf-8")):
        outcome, details = try_example(example, folder)
        outcomes[outcome] += 1
        if details:
            print(f"{name}:{example.line}: {outcome}: {example.command}\n{details}")
    return outcomes


def main() -> int:
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    if not shutil.which("gnuplot"):
        print("skipped: gnuplot is not installed")
        return SKIPPED
    build, *pages = (Path(argument).resolve() for argument in sys.argv[1:])
    outcomes = Counter(failed=0, skipped=0)
    with tempfile.TemporaryDirectory() as scratch:
        unpack_samples(Path(scratch, "samples"))
        os.environ["PATH"] = f"{build}:{os.environ['PATH']}"
        for page in pages or [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
            outcomes.update(check_page(page, build, Path(scratch)))
    for outcome, count in outcomes.items():
        print(f"{count:4} {outcome}")
    return 1 if outcomes["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
