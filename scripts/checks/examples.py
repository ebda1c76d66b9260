"""The commands that a Markdown page shows, in fenced or indented blocks."""
import re
import subprocess
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

BLOCK = re.compile(
    r"^ *```.*\n(?P<fenced>(?:.*\n)*?) *```$|(?<=\n\n)(?P<indented> {4}.*\n(?:\n*(?: {4}.*\n))*)", re.MULTILINE
)
OURS = re.compile(
    r"(^|[|;&(]) *((\w+=\S*|do|then|if|time) +)*((mpirun -np? \d+ )?(build/)?perfmine(-mpi)?|scripts/run) "
)
PROMPT = "$ "


@dataclass
class Example:
    line: int
    command: str
    shown: list[str] = field(default_factory=list)


def is_unfinished(command: str) -> bool:
    """bash objects to an open quote, pipe or here-document."""
    if command.endswith("\\"):
        return True
    return bool(subprocess.run(["bash", "-n"], input=command, text=True, capture_output=True).stderr)


def block_examples(first_line: int, block: str) -> Iterator[Example]:
    """A block that starts with a prompt is a transcript, whose other lines are output."""
    is_transcript = block.startswith(PROMPT)
    if not is_transcript and not any(OURS.search(line) or "<<" in line for line in block.splitlines()):
        return
    examples: list[Example] = []
    unfinished = False
    for number, line in enumerate(block.splitlines(), first_line):
        if unfinished:
            examples[-1].command += "\n" + line
        elif is_transcript and not line.startswith(PROMPT):
            examples[-1].shown.append(line)
            continue
        elif line.strip() and not line.startswith("#"):
            examples.append(Example(number, line.removeprefix(PROMPT)))
        else:
            continue
        unfinished = is_unfinished(examples[-1].command)
    yield from examples


def page_examples(page: str) -> Iterator[Example]:
    for block in BLOCK.finditer(page):
        kind = "indented" if block["indented"] else "fenced"
        yield from block_examples(page.count("\n", 0, block.start(kind)) + 1, textwrap.dedent(block[kind]))
