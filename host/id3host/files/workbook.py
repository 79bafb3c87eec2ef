"""Spreadsheets: one sheet of an Excel or OpenDocument workbook.

Calamine is quick, but holds the whole rectangle from the first cell to the last. So a sheet is measured
before it is loaded, and one with a stray cell far from its table is streamed by openpyxl instead.
"""

import datetime
import io
import posixpath
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from id3host.files.source import MAX_ROWS, TOO_MANY_ROWS, FileError, Record, Source

_FAR_ROWS = 1000  # so many empty rows or columns end the table
_FAR_COLUMNS = 100
_PIECE = 1 << 20
# OpenDocument writes a run of empty cells or rows as one, with a count.
_EMPTY_CELLS = re.compile(rb'(number-columns-repeated=")\d{3,}("(?: table:style-name="[^"]*")?/>)')
_EMPTY_ROWS = re.compile(
    rb'(number-rows-repeated=")\d{4,}("[^>]*>'
    rb'(?:\s*<table:table-cell(?: table:[\w-]+="[^"]*")*/>)*\s*</table:table-row>)'
)

Rows = Iterable[Sequence[object]]


@dataclass
class _Size:
    values: int = 0
    rows: int = 0
    area: int = 0


def open_workbook(path: Path, wanted: str | None) -> Source:
    try:
        name, rows, others = _read(path, wanted)
    except (CalamineError, zipfile.BadZipFile, zlib.error, KeyError, ElementTree.ParseError) as error:
        raise FileError(path, f"this cannot be read as a workbook ({error})") from None
    notes = [f"sheet {name} is read, not {', '.join(others)}; --sheet names another"] if others else []
    source = Source.of(path, _table(rows, notes))
    source.notes = notes
    return source


def _read(path: Path, wanted: str | None) -> tuple[str, Rows, list[str]]:
    """Return the wanted sheet or else the largest (covers and notes are small), and the others in use."""
    kind = path.suffix.lower()
    with CalamineWorkbook.from_object(_without_gaps(path) if kind == ".ods" else path) as workbook:
        if wanted is None:
            names = [
                each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible
            ]
        else:
            names = [name for name in workbook.sheet_names if name.casefold() == wanted.casefold()]
        if not names:
            raise FileError(
                path, f"there is no sheet {wanted}; the sheets are {', '.join(workbook.sheet_names)}"
            )
        with warnings.catch_warnings():
            # It asks for an argument that the releases for Python 3.10 do not take.
            warnings.simplefilter("ignore", DeprecationWarning)
            if kind in (".xlsx", ".xlsm"):
                sizes = _measure(path, names)
            else:
                sheets = map(workbook.get_sheet_by_name, names)
                sizes = {sheet.name: _Size(sheet.height * sheet.width) for sheet in sheets}
            name = max(names, key=lambda name: sizes[name].values)
            others = [other for other in names if other != name and sizes[other].values]
            size = sizes[name]
            if size.rows > MAX_ROWS + 1:
                raise FileError(path, TOO_MANY_ROWS)
            if size.area > 1_000_000 + 30 * size.values:
                return name, _streamed(path, name), others
            sheet = workbook.get_sheet_by_name(name)
    return name, sheet.iter_rows() if sheet.height else (), others


def _measure(path: Path, names: list[str]) -> dict[str, _Size]:
    with zipfile.ZipFile(path) as archive:
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        parts = {link.get("Id"): posixpath.join("/xl", link.get("Target", ""))[1:] for link in links}
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        ids = {
            each.get("name"): next(each.get(key) for key in each.attrib if key.endswith("}id"))
            for each in sheets
        }
        sizes = {}
        for name in names:
            with archive.open(parts[ids[name]]) as stream:
                sizes[name] = _measure_sheet(iter(partial(stream.read, _PIECE), b""))
    return sizes


def _measure_sheet(pieces: Iterable[bytes]) -> _Size:
    """Count tags in the XML, which is many times quicker than parsing it."""
    values = rows = height = 0
    width, rest = 26, b""
    for piece in pieces:
        piece, _, rest = (rest + piece).rpartition(b"<")
        rest = b"<" + rest
        values += sum(map(piece.count, (b"</v>", b"</is>", b"</x:v>", b"</x:is>")))
        rows += piece.count(b"</row>") + piece.count(b"</x:row>")
        if min(rows, values // 2) > MAX_ROWS + 1:
            break
        height = max([height, *map(int, re.findall(rb'row r="(\d+)', piece[piece.rfind(b'row r="') :]))])
        for letters in set(re.findall(rb' r="([A-Z]{2,3})\d', piece)):
            width = max(width, (letters[0] - 63) * 26 ** (len(letters) - 1))
    return _Size(values, min(rows, values // 2), height * width)


def _streamed(path: Path, name: str) -> Iterator[Sequence[object]]:
    import openpyxl  # slow to import

    with path.open("rb") as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of styles and extensions that it does not know
        sheet = openpyxl.load_workbook(stream, read_only=True, data_only=True)[name]
        sheet.reset_dimensions()
        yield from sheet.iter_rows(values_only=True)


def _without_gaps(path: Path) -> io.BytesIO:
    """Return an OpenDocument workbook with its long runs of nothing shortened, yet still far."""
    shortened = io.BytesIO()
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(shortened, "w") as copy:
        content = _EMPTY_ROWS.sub(rb"\g<1>%d\2" % _FAR_ROWS, archive.read("content.xml"))
        copy.writestr("content.xml", _EMPTY_CELLS.sub(rb"\g<1>%d\2" % _FAR_COLUMNS, content))
        for name in ("mimetype", "META-INF/manifest.xml"):
            copy.writestr(name, archive.read(name))
    shortened.seek(0)
    return shortened


def _table(rows: Rows, notes: list[str]) -> Iterator[Record]:
    """Yield the rows at one width, without the cells that lie far from the others."""
    filled = (
        (line, cells) for line, row in enumerate(rows, 1) if row and any(cells := list(map(_text, row)))
    )
    first = list(islice(filled, 300))
    width = 0
    for place in sorted({place for _, cells in first for place, cell in enumerate(cells) if cell}):
        if not width or place < width + _FAR_COLUMNS:
            width = place + 1
    previous, strays = 0, []
    for line, cells in chain(first, filled):
        is_far = previous and line > previous + _FAR_ROWS
        if any(cells[width:]) or (is_far and sum(map(bool, cells)) == 1):
            strays.append(line)
            if is_far or not any(cells[:width]):
                continue
        if previous and not is_far:
            yield from ((empty, [""] * width) for empty in range(previous + 1, line))
        yield line, (cells + [""] * width)[:width] if len(cells) != width else cells
        previous = line
    if strays:
        notes.append(
            f"cells outside the table are skipped in {len(strays)} of the rows, from row {strays[0]}"
        )


def _text(value: object) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"  # as the spreadsheet shows it and saves it to CSV
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)
