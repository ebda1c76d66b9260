"""Checks what docs/csv.md says of spreadsheets, with LibreOffice in an English and a German locale."""
import csv
import io
import json
import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

DATA = Path(__file__).resolve().parent.parent / "data"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale"><value>{}</value></prop></item></oor:items>"""

SAFE_NAMES = ["1-2", "1/2", "MAR1", "TRUE", "=x", "+x", "@x", "-x", "=1+1", "résumé", 'f(a, "b"; c)']
# These stay text only in a column that is imported as text.
NUMBER_LIKE_NAMES = ["1e5", "007", "1.10", "2024-01-02"]
TIMINGS = "cores,time,mode,dt\n1,12805.5,café,0.125\n2,6600.125,café,0.125\n1024,35.25,café,0.125\n"

Cell = float | str
Grid = list[list[Cell]]


class Locale(NamedTuple):
    tag: str
    language: int
    separator: str
    options: list[str]


ENGLISH = Locale("en-US", 1033, ",", [])
GERMAN = Locale("de-DE", 1031, ";", ["--decimal-comma"])


def perfmine(*arguments: str | Path) -> str:
    return subprocess.run([sys.argv[1], *arguments, "-q"], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def write_synthetic(path: Path, names: list[str]) -> Path:
    """Long CSV with a trial and an event of each name, and values that are tiny, whole and huge."""
    values = [1e-07, 1.234567891e-07, 3, 1234.125, 123456789012345]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["trial", "rank", "event", "exclusive"])
        writer.writerows([trial, rank, event, values[(e + rank) % len(values)]]
                         for trial in names for rank in range(2) for e, event in enumerate(names))
    return path


def number_or_text(text: str) -> Cell:
    return float(text) if re.fullmatch(r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text) else text


def parse(text: str) -> Grid:
    return [[number_or_text(cell) for cell in row] for row in csv.reader(io.StringIO(text))]


def typed_result(command: list[str | Path]) -> Grid:
    """JSON tells which cells are numbers. Metadata is text there, whatever it spells."""
    rows = json.loads(perfmine(*command, "--format", "json"))
    return [list(rows[0])] + [[number_or_text(cell) if key == "value" else "" if cell is None else cell
                               for key, cell in row.items()] for row in rows]


def cell_value(cell: ElementTree.Element) -> Cell:
    kind = cell.get(OFFICE + "value-type", "string")
    if kind == "float" and TABLE + "formula" not in cell.attrib:
        return float(cell.attrib[OFFICE + "value"])
    text = " ".join("".join(paragraph.itertext()) for paragraph in cell)
    return text if kind == "string" and TABLE + "formula" not in cell.attrib else f"<{kind} {text}>"


def read_sheet(path: Path) -> Grid:
    return [[cell_value(cell) for cell in row for _ in range(int(cell.get(TABLE + "number-columns-repeated", 1)))]
            for row in ElementTree.parse(path).iter(TABLE + "table-row")]


def same(expected: Cell, found: Cell) -> bool:
    """A spreadsheet keeps 15 digits and shows the guard ' of a formula. Runs of blanks are elements of the XML."""
    if isinstance(expected, str) or isinstance(found, str):
        return isinstance(expected, str) and isinstance(found, str) and \
            "".join(found.split()) in ("".join(expected.split()), "'" + "".join(expected.split()))
    return math.isclose(expected, found, rel_tol=1e-14, abs_tol=1e-20)


def differences(name: str, expected: Grid, found: Grid) -> Iterator[str]:
    if len(expected) != len(found):
        yield f"{name}: {len(expected)} rows became {len(found)}"
    for line, (row, found_row) in enumerate(zip(expected, found), 1):
        for cell, found_cell in zip(row, found_row + [""] * len(row)):
            if not same(cell, found_cell):
                yield f"{name}:{line}: {cell!r} became {found_cell!r}"


class Office:
    """LibreOffice with a profile of its own. A start is slow, so each call takes many files."""

    def __init__(self, folder: Path, locale: Locale) -> None:
        self.folder, self.locale = folder, locale
        (folder / "profile/user").mkdir(parents=True)
        (folder / "profile/user/registrymodifications.xcu").write_text(SETTINGS.format(locale.tag))

    def run(self, *arguments: str) -> None:
        profile = f"-env:UserInstallation={(self.folder / 'profile').as_uri()}"
        subprocess.run(["soffice", profile, "--headless", *arguments], cwd=self.folder, check=True, capture_output=True)

    def open(self, texts: dict[str, str], language: Locale, column_types: str = "") -> dict[str, Grid]:
        """As UTF-8, with quoted cells treated like others and without "Detect special numbers"."""
        for name, text in texts.items():
            (self.folder / f"{name}.csv").write_text(text, encoding="utf-8")
        self.run(f"--infilter=CSV:{ord(language.separator)},34,76,1,{column_types},{language.language},false,false",
                 "--convert-to", "fods", *(f"{name}.csv" for name in texts))
        return {name: read_sheet(self.folder / f"{name}.fods") for name in texts}

    def save(self, names: list[str]) -> dict[str, Path]:
        """In the locale's own style, with cells as they are shown."""
        style = f"{ord(self.locale.separator)},34,76,1,,0,false,true,true"
        self.run("--convert-to", f"csv:Text - txt - csv (StarCalc):{style}", "--outdir", "saved",
                 *(f"{name}.fods" for name in names))
        return {name: self.folder / "saved" / f"{name}.csv" for name in names}


def comparisons(folder: Path, locale: Locale) -> Iterator[tuple[str, Grid, Grid]]:
    office = Office(folder, locale)
    names = write_synthetic(folder / "names", SAFE_NAMES)
    timings = folder / "timings"
    timings.write_text(TIMINGS, encoding="utf-8")
    run = DATA / "scaling/p16"
    commands: dict[str, list[str | Path]] = {
        "profile": ["profile", run], "matrix": ["matrix", run], "cluster": ["cluster", run],
        "imbalance": ["imbalance", run], "speedup": ["speedup", DATA / "scaling"],
        "metadata": ["info", run, "--show", "metadata"], "timings-speedup": ["speedup", timings],
        "names-profile": ["profile", names], "names-matrix": ["matrix", names, "--where", "trial=MAR1"],
    }
    sheets = office.open({name: perfmine(*command, *locale.options) for name, command in commands.items()}, locale)
    for name, command in commands.items():
        yield name, typed_result(command), sheets[name]

    exports = {"export": run, "names-export": names, "timings-export": timings}
    texts = {name: perfmine("export", source, *locale.options) for name, source in exports.items()}
    for name, sheet in office.open(texts, locale).items():
        yield name, parse(perfmine("export", exports[name])), sheet

    command = ["profile", write_synthetic(folder / "number-like", NUMBER_LIKE_NAMES)]
    as_text = office.open({"as-text": perfmine(*command, *locale.options)}, locale, column_types="1/2/2/2")
    yield "as-text", typed_result(command), as_text["as-text"]

    for name, saved in office.save(["matrix", "names-matrix", *exports]).items():
        reading = "export" if name in exports else "matrix"
        yield f"saved {name}", parse(perfmine(reading, folder / f"{name}.csv")), parse(perfmine(reading, saved))


def main() -> int:
    print(subprocess.check_output(["soffice", "--version"], text=True).strip())
    failed = False
    for locale in (ENGLISH, GERMAN):
        with tempfile.TemporaryDirectory() as folder:
            results = list(comparisons(Path(folder), locale))
        faults = [fault for result in results for fault in differences(*result)]
        cells = sum(len(row) for _, expected, _ in results for row in expected)
        print(f"{locale.tag}: {len(faults)} of {cells} cells in {len(results)} tables differ", *faults[:20], sep="\n  ")
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
